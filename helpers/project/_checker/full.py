"""A connection that can refuse commands as Redis 7.0 does when it has reached ``maxmemory``.

The embedded Redis has no memory limit, and newer servers refuse less. Doing it here gives the same
verdict on all of them.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

from helpers._backends import EmbeddedServer, Error, Session

OOM = Error("OOM command not allowed when used memory > 'maxmemory'.")
_ABORTED = Error("EXECABORT Transaction discarded because of previous errors.")
# For a script with no #!lua line. The judge's prelude follows, and sends every call to pcall.
_PRELUDE = (
    b"local redis = (function(grows, writes, has_written) return setmetatable({"
    b"pcall = function(name, ...) local command = tostring(name):lower() "
    b'if grows[command] and not has_written then return {err = "%b"} end '
    b"has_written = has_written or writes[command] return redis.pcall(name, ...) end"
    b"}, {__index = redis}) end)({%b}, {%b}) "
)


class FullSession:
    def __init__(self, session: Session, is_full: Callable[[], bool]) -> None:
        self._session, self._is_full = session, is_full
        self._in_multi = self._has_refused = False

    def execute(self, command: list[bytes]) -> Any:
        name = command[0].upper()
        if name in (b"EXEC", b"DISCARD"):
            has_refused, self._in_multi, self._has_refused = self._has_refused, False, False
            if name == b"EXEC" and has_refused:
                self._session.execute([b"DISCARD"])
                return _ABORTED
        elif self._is_full():
            if self._in_multi:  # Even a read is refused, because a queued command takes memory.
                self._has_refused = True
                return OOM
            if name in (b"EVAL", b"EVAL_RO") and len(command) > 1:
                return self._run_script(command)
            if name.lower() in _commands_with(b"denyoom"):
                return OOM
        self._in_multi |= name == b"MULTI"
        return self._session.execute(command)

    def close(self) -> None:
        self._session.close()

    def _run_script(self, command: list[bytes]) -> Any:
        name, source, *rest = command
        if not source.startswith(b"#!"):
            grows, writes = (
                b",".join(b"['%b']=true" % each for each in _commands_with(flag))
                for flag in (b"denyoom", b"write")
            )
            source = _PRELUDE % (OOM.text.encode(), grows, writes) + source
        elif not any(flag in source.partition(b"\n")[0] for flag in (b"allow-oom", b"no-writes")):
            return OOM
        return self._session.execute([name, source, *rest])


@cache
def _commands_with(flag: bytes) -> list[bytes]:
    table: Any = EmbeddedServer(lambda: 0).session().execute([b"COMMAND"])
    return [name for name, _, flags, *_ in table if flag in flags]
