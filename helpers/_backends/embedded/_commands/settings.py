"""CONFIG, for a server that is full, and the other settings that it can keep its word on."""

import re
from typing import Any

from fakeredis._helpers import OK, SimpleString, compile_pattern

from helpers._backends.embedded._commands.arguments import integer
from helpers._backends.embedded._commands.base import Peer, command
from helpers._backends.embedded._errors import SYNTAX, CommandError, Limit

#: An empty Redis uses more than this, so under such a limit it is always full.
ALWAYS_FULL = 512 * 1024
DEFAULTS = {b"maxmemory": b"0", b"maxmemory-policy": b"noeviction"}
_POLICIES = (
    b"volatile-lru, volatile-lfu, volatile-random, volatile-ttl, allkeys-lru, allkeys-lfu, "
    b"allkeys-random, noeviction"
)
_UNITS = {b"": 1, b"b": 1, b"k": 10**3, b"m": 10**6, b"g": 10**9}
_UNITS |= {b"kb": 2**10, b"mb": 2**20, b"gb": 2**30}


@command("config|set")
def change(c: Peer, *args: bytes) -> SimpleString:
    if len(args) % 2:
        raise CommandError(SYNTAX)
    pairs = zip(map(bytes.lower, args[::2]), map(bytes.lower, args[1::2]), strict=True)
    c._server.settings.update({name: _checked(name, value) for name, value in pairs})
    c._server.is_full = c._server.settings[b"maxmemory"] != b"0"
    return OK


@command("config|get")
def read(c: Peer, *patterns: bytes) -> Any:
    found = {}
    for pattern in patterns:
        names = list(filter(compile_pattern(pattern.lower()).match, DEFAULTS))
        if not names:
            raise _no_such_setting()
        found.update({name: c._server.settings[name] for name in names})
    return c.mapping(found.items())


@command("wait")
def wait_for_replicas(_: Peer, replicas: bytes, timeout: bytes) -> int:
    if integer(replicas) > 0:
        raise Limit("the embedded Redis can have no replicas to wait for")
    if integer(timeout, "ERR timeout is not an integer or out of range") < 0:
        raise CommandError("ERR timeout is negative")
    return 0


def evict(c: Peer) -> None:
    """A server that can never get under its limit drops every key that its policy lets it."""
    policy = c._server.settings[b"maxmemory-policy"]
    for db in c._server.dbs.values() if policy != b"noeviction" else ():
        for key, item in list(db._dict.items()):
            if policy.startswith(b"allkeys") or item.expireat is not None:
                del db[key]
                db.notify_watch(key)


def _checked(name: bytes, value: bytes) -> bytes:
    if name not in DEFAULTS:
        raise _no_such_setting()
    failed = f"ERR CONFIG SET failed (possibly related to argument '{name.decode()}') - argument"
    if name == b"maxmemory-policy":
        if value not in _POLICIES.split(b", "):
            raise CommandError(f"{failed}(s) must be one of the following: {_POLICIES.decode()}")
        return value
    size = re.fullmatch(rb"(\d{0,20})([a-z]*)", value)
    if not size or size[2] not in _UNITS:
        raise CommandError(f"{failed} must be a memory value")
    if (limit := int(size[1] or 0) * _UNITS[size[2]]) > ALWAYS_FULL:
        raise Limit(
            "the embedded Redis cannot weigh its data, so maxmemory is either 0, "
            f"or at most {ALWAYS_FULL // 1024}kb for a server that is always full"
        )
    return b"%d" % limit


def _no_such_setting() -> Limit:
    return Limit("the embedded Redis has no settings but maxmemory and maxmemory-policy")
