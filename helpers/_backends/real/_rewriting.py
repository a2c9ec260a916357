"""Turns the commands that involve time or list keys into scripts that run after layers.lua.

Only requests change. Replies stay the same, so pipelines and transactions work as they are.
"""

import hashlib

from helpers._backends.real._guard import REFUSED
from helpers._core.lua import Script

# With a clock, a key due at t is told to expire at t plus this: about a thousand years, in ms.
DEADLINE_OFFSET = 32_000_000_000_000

_REFUSED_IN_LUA = ",".join(f"{name.decode()}=true" for name in sorted(REFUSED))
_LINES = Script(__file__, "frozen_time.lua", "guard.lua", "layers.lua").source.splitlines()
# One line with no comments, so that a script after it keeps its own line numbers.
_LAYERS = " ".join(line.strip() for line in _LINES if not line.strip().startswith("--"))
_PRELUDE = (
    f"local redis = (function() {_LAYERS} "
    f"return layered({DEADLINE_OFFSET}, {{{_REFUSED_IN_LUA}}}) end)() "
    "local server = redis; "
).encode()
_ONE_COMMAND = _PRELUDE + b"return redis.pcall(unpack(ARGV))"
_NO_SUCH_SCRIPT = b"0" * 40

# Each command with its fewest and most words. Any other length is left for Redis to reject.
_TIMED = {
    **dict.fromkeys(b"EXPIRE PEXPIRE EXPIREAT PEXPIREAT".split(), (3, 9)),
    **dict.fromkeys(b"TTL PTTL EXPIRETIME PEXPIRETIME".split(), (2, 2)),
    **dict.fromkeys(b"SETEX PSETEX".split(), (4, 4)),
    b"SET": (5, 12),
    b"GETEX": (4, 9),
    b"TIME": (1, 1),
}
_WOULD_SEE_OWNED_KEYS = {
    b"KEYS": (2, 2),
    b"SCAN": (2, 99),
    b"DBSIZE": (1, 1),
    b"RANDOMKEY": (1, 1),
    b"FLUSHDB": (1, 99),
}


class Rewriter:
    def __init__(self, owned_keys: str, db: int) -> None:
        """``owned_keys`` names the set of the course's keys. It is empty for a private server."""
        self._settings = [owned_keys.encode(), b"%d" % db]
        self._is_shared = bool(owned_keys)
        self._scripts: dict[bytes, bytes] = {}

    def rewrite(self, command: list[bytes], now_ms: int | None) -> list[bytes]:
        name = command[0].upper()
        settings = [b"" if now_ms is None else b"%d" % now_ms, *self._settings]
        if name == b"SCRIPT" and len(command) > 1:
            return self._script_cache(command)
        if name in (b"EVAL", b"EVAL_RO", b"EVALSHA", b"EVALSHA_RO") and _is_whole_eval(command):
            if b"SHA" not in name:
                source = self._remember(command[1])
            elif command[1].lower() in self._scripts:
                source = self._scripts[command[1].lower()]
            else:
                # The server may know it, but without the layers. The client sends it on NOSCRIPT.
                return [name, _NO_SUCH_SCRIPT, *command[2:]]
            if now_ms is None and not self._is_shared:
                return command
            return [name.replace(b"SHA", b""), _with_prelude(source), *command[2:], *settings]
        lengths = _TIMED.get(name) if now_ms is not None else None
        lengths = lengths or (_WOULD_SEE_OWNED_KEYS.get(name) if self._is_shared else None)
        if lengths and lengths[0] <= len(command) <= lengths[1]:
            return [b"EVAL", _ONE_COMMAND, b"0", *command, *settings]
        return command

    def _script_cache(self, command: list[bytes]) -> list[bytes]:
        action, rest = command[1].upper(), command[2:]
        if action == b"LOAD" and rest:
            self._remember(rest[0])
        elif action == b"FLUSH":
            self._scripts.clear()
        elif action == b"EXISTS" and rest:
            # The server's own cache does not matter: a known script is always sent in full.
            known = ",".join(str(int(sha.lower() in self._scripts)) for sha in rest)
            return [b"EVAL", b"return {%b}" % known.encode(), b"0"]
        return command

    def _remember(self, source: bytes) -> bytes:
        self._scripts[hashlib.sha1(source, usedforsecurity=False).hexdigest().encode()] = source
        return source


def _is_whole_eval(command: list[bytes]) -> bool:
    return len(command) > 2 and command[2].isdigit() and int(command[2]) <= len(command) - 3


def _with_prelude(source: bytes) -> bytes:
    if source.startswith(b"#!"):
        shebang, _, body = source.partition(b"\n")
        return shebang + b"\n" + _PRELUDE + body
    return _PRELUDE + source
