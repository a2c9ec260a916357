"""The four algorithms. Each is a name for a key, and a ``.lua`` file that does the deciding."""

from typing import Any, ClassVar

from redis.exceptions import NoScriptError

from helpers._core import checks
from helpers._core.client import Client
from helpers._core.keys import escape, key
from helpers._core.lua import Script
from helpers._core.times import DAY, ClockFn
from helpers.ratelimit._interface import Limiter
from helpers.ratelimit._microseconds import microseconds

MIN_PER, MAX_PER = 0.001, 3660 * DAY


def _script(algorithm_file: str) -> Script:
    return Script(__file__, "shared.lua", algorithm_file, "one_limit.lua")


class Algorithm(Limiter):
    """One limit, enforced by one algorithm."""

    _kind: ClassVar[str]
    _script: ClassVar[Script]

    def __init__(
        self,
        r: Client,
        name: str,
        limit: int = 100,
        per: float = 60,
        clock: ClockFn | None = None,
        *,
        on_error: str = "raise",
    ) -> None:
        super().__init__(r, name, limit, clock, on_error)
        self._per = checks.number("per", per)
        if not MIN_PER <= self._per <= MAX_PER:
            raise ValueError(f"per must be from {MIN_PER} to {MAX_PER:,} seconds, not {per}")
        period = microseconds(self._per)
        # Whatever is the same for every call is made once. The limit is no part of the key, so
        # changing it keeps what was spent. The period is, so one name can have several periods.
        self._rule = (b"%d" % self._limit, b"%d" % period)
        self._sha = self._script.sha.encode()
        self._before, _, self._after = key("limit", (name, ""), self._kind, period).partition("}")

    @property
    def per(self) -> float:
        """The period, in seconds."""
        return self._per

    def _keys(self, identity: str) -> list[bytes]:
        return [f"{self._before}{escape(identity)}}}{self._after}".encode()]

    def _run(self, identity: str, call: tuple[Any, ...]) -> list[int]:
        keys, args = self._keys(identity), self._rule + call
        try:  # redis-py sends bytes soonest, and this line runs for every request an app serves
            return self._r.execute_command("EVALSHA", self._sha, b"1", *keys, *args)
        except NoScriptError:
            return self._script(self._r, keys, args)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._name!r}, limit={self._limit}, per={self._per})"


class FixedWindow(Algorithm):
    """Allows ``limit`` in each window of ``per`` seconds. Windows align to the Unix epoch.

    The simplest of the four, but twice the limit can pass around the end of a window.
    """

    _kind = "fixed"
    _script = _script("fixed_window.lua")


class SlidingLog(Algorithm):
    """Allows ``limit`` in any ``per`` seconds, exactly, by remembering each allowed call."""

    _kind = "log"
    _script = _script("sliding_log.lua")


class SlidingCounter(Algorithm):
    """Allows about ``limit`` in any ``per`` seconds, judging by two fixed windows' counts."""

    _kind = "counter"
    _script = _script("sliding_counter.lua")


class TokenBucket(Algorithm):
    """Holds up to ``limit`` tokens, starts full, and refills evenly in ``per`` seconds."""

    _kind = "bucket"
    _script = _script("token_bucket.lua")
