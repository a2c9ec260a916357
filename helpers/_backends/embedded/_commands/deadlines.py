"""TTLs, and the commands that set a string with one. Everything is in whole milliseconds."""

from collections.abc import Sequence
from typing import Any

from fakeredis._helpers import OK

from helpers._backends.embedded._commands.arguments import LARGEST, integer, options
from helpers._backends.embedded._commands.base import Peer, command
from helpers._backends.embedded._errors import SYNTAX, CommandError

_UNITS = {b"EX": 1000, b"PX": 1, b"EXAT": 1000, b"PXAT": 1}
_KINDS = {
    **dict.fromkeys(["expire", "ttl", "setex"], b"EX"),
    **dict.fromkeys(["pexpire", "pttl", "psetex"], b"PX"),
    **dict.fromkeys(["expireat", "expiretime"], b"EXAT"),
    **dict.fromkeys(["pexpireat", "pexpiretime"], b"PXAT"),
}
_SET_OPTIONS = {**dict.fromkeys(_UNITS, 1), b"NX": 0, b"XX": 0, b"GET": 0, b"KEEPTTL": 0}
_GETEX_OPTIONS = {**dict.fromkeys(_UNITS, 1), b"PERSIST": 0}
_CONDITIONS = dict.fromkeys([b"NX", b"XX", b"GT", b"LT"], 0)


@command("time")
def tell_time(c: Peer) -> list[bytes]:
    seconds, milliseconds = divmod(c._db.time, 1000)
    return [b"%d" % seconds, b"%d" % (milliseconds * 1000)]


@command("ttl", "pttl", "expiretime", "pexpiretime")
def read_deadline(c: Peer, key: bytes) -> Any:
    if c.read(key) is None:
        return -2
    if (deadline := c._db._dict[key].expireat) is None:
        return -1
    kind = _KINDS[c.name]
    return (deadline - _origin(c, kind) + _UNITS[kind] // 2) // _UNITS[kind]


@command("expire", "pexpire", "expireat", "pexpireat")
def expire(c: Peer, key: bytes, amount: bytes, *args: bytes) -> int:
    only_if = {option for option, _ in options(args, _CONDITIONS, "ERR Unsupported option {}")}
    if b"NX" in only_if and len(only_if) > 1:
        raise CommandError("ERR NX and XX, GT or LT options at the same time are not compatible")
    if only_if >= {b"GT", b"LT"}:
        raise CommandError("ERR GT and LT options at the same time are not compatible")
    new = _deadline(c, _KINDS[c.name], amount, least=-LARGEST - 1)
    if (value := c.read(key)) is None:
        return 0
    if (old := c._db._dict[key].expireat) is None:
        holds = {b"NX", b"LT"}
    else:
        holds = {b"XX", b"GT" if new > old else b"LT" if new < old else b"XX"}
    if not only_if <= holds:
        return 0
    _store(c, key, value, new)
    return 1


@command("get")
def get(c: Peer, key: bytes) -> Any:
    return c.read(key, bytes)


@command("getex")
def get_and_expire(c: Peer, key: bytes, *args: bytes) -> Any:
    given = _string_options(args, _GETEX_OPTIONS)
    if (value := c.read(key, bytes)) is not None and given:
        deadline = _given_deadline(c, given)
        if deadline is not None or c._db._dict[key].expireat is not None:
            _store(c, key, value, deadline)
    return value


@command("set")
def set_string(c: Peer, key: bytes, value: bytes, *args: bytes) -> Any:
    given = _string_options(args, _SET_OPTIONS) if args else {}
    deadline = _given_deadline(c, given)
    old = c.read(key, bytes) if b"GET" in given else c.read(key)
    is_held_back = (b"XX" if old is None else b"NX") in given
    if not is_held_back and b"KEEPTTL" in given:
        c.update(key, value)
    elif not is_held_back:
        _store(c, key, value, deadline)
    return old if b"GET" in given else None if is_held_back else OK


@command("setex", "psetex")
def set_for_a_while(c: Peer, key: bytes, amount: bytes, value: bytes) -> Any:
    return set_string(c, key, value, _KINDS[c.name], amount)


def _string_options(args: Sequence[bytes], known: dict[bytes, int]) -> dict[bytes, Sequence[bytes]]:
    given = dict(options(args, known))
    if len(given.keys() - {b"NX", b"XX", b"GET"}) > 1 or given.keys() >= {b"NX", b"XX"}:
        raise CommandError(SYNTAX)
    return given


def _given_deadline(c: Peer, given: dict[bytes, Sequence[bytes]]) -> int | None:
    for kind, values in given.items():
        if values:
            return _deadline(c, kind, values[0], least=1)
    return None


def _origin(c: Peer, kind: bytes) -> Any:
    return 0 if kind.endswith(b"AT") else c._db.time


def _deadline(c: Peer, kind: bytes, amount: bytes, least: int) -> int:
    span = integer(amount) * _UNITS[kind]
    deadline: int = span + _origin(c, kind)
    if span < least or deadline > LARGEST:
        raise CommandError(f"ERR invalid expire time in '{c.name}' command")
    return deadline


def _store(c: Peer, key: bytes, value: Any, deadline: int | None) -> None:
    if deadline is not None and deadline <= c._db.time:
        c.update(key, None)
        return
    c.update(key, value)
    c._db._dict[key].expireat = deadline
    c._db.schedule_expiry(key, deadline)
