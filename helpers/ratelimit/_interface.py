"""What every limiter does the same way: check the call, tell the time, ask Redis, answer."""

import logging
import math
import time
from abc import ABC, abstractmethod
from typing import Any

from helpers._core import checks
from helpers._core.client import REDIS_FAILURES, Client, check_client
from helpers._core.times import ClockFn, check_clock, garbage_ttl, read_clock
from helpers.ratelimit._decision import Decision, Degraded
from helpers.ratelimit._microseconds import MILLION, microseconds, seconds_to_wait

MAX_LIMIT = 10**15
OUTAGE_RETRY_SECONDS = 1.0
SECONDS_BETWEEN_WARNINGS = 60

log = logging.getLogger("helpers.ratelimit")


class Limiter(ABC):
    """The interface of the four algorithms and of :class:`AllOf`."""

    def __init__(
        self, r: Client, name: str, limit: int, clock: ClockFn | None, on_error: str
    ) -> None:
        self._r = check_client(r)
        self._name = checks.text("name", name)
        self._limit = checks.whole("limit", limit, 1, MAX_LIMIT)
        self._clock = check_clock(clock)
        self._on_error = checks.one_of("on_error", on_error, ("raise", "allow", "refuse"))
        self._spare_ms = round(garbage_ttl(1, clock) * 1000)
        self._warned_at = -math.inf

    @property
    def limit(self) -> int:
        """The largest cost that can ever fit."""
        return self._limit

    @property
    def on_error(self) -> str:
        """What happens when Redis fails: ``"raise"``, ``"allow"`` or ``"refuse"``."""
        return self._on_error

    def hit(self, identity: str, cost: int = 1) -> Decision:
        """Spend ``cost`` of this identity's allowance if all of it fits, and nothing if not."""
        return self._decide(identity, cost, b"hit")

    def peek(self, identity: str, cost: int = 1) -> Decision:
        """Say whether ``cost`` would fit, and what remains now. Writes nothing."""
        return self._decide(identity, cost, b"peek")

    def reset(self, identity: str) -> None:
        """Give this identity its whole allowance back. Raises if Redis fails."""
        self._r.delete(*self._keys(checks.text("identity", identity)))

    @abstractmethod
    def _keys(self, identity: str) -> list[bytes]:
        """Where this identity's state is kept."""

    @abstractmethod
    def _run(self, identity: str, call: tuple[Any, ...]) -> list[int]:
        """Run the script, whose last arguments are ``call``."""

    def _decide(self, identity: str, cost: int, mode: bytes) -> Decision:
        checks.text("identity", identity)
        if type(cost) is not int or not 1 <= cost <= MAX_LIMIT:
            cost = _unusual_cost(cost)
        call: tuple[Any, ...]
        if self._clock is None:
            now = None
            # The scripts assume the usual call, because each argument takes time to send.
            call = () if cost == 1 and mode == b"hit" else (cost, mode)
        else:
            now = read_clock(self._clock)
            call = (cost, mode, microseconds(now), self._spare_ms)

        try:
            remaining, retry, reset = self._run(identity, call)
        except REDIS_FAILURES as error:
            if self._on_error == "raise":
                raise
            return self._decide_without_redis(cost, error)

        if now is None:
            retry_after, reset_after = retry / MILLION, reset / MILLION
        else:
            retry_after, reset_after = seconds_to_wait(retry, now), seconds_to_wait(reset, now)
        return Decision(retry == 0, remaining, None if retry < 0 else retry_after, reset_after)

    def _decide_without_redis(self, cost: int, error: Exception) -> Decision:
        if time.monotonic() - self._warned_at >= SECONDS_BETWEEN_WARNINGS:
            self._warned_at = time.monotonic()
            log.warning("Redis failed, so %r will %s calls: %s", self._name, self._on_error, error)
        if cost > self._limit:
            return Degraded(False, 0, None, 0.0)
        if self._on_error == "allow":
            return Degraded(True, 0, 0.0, 0.0)
        return Degraded(False, 0, OUTAGE_RETRY_SECONDS, OUTAGE_RETRY_SECONDS)


def _unusual_cost(cost: int) -> int:
    """A cost above every limit is no mistake: it is refused, like any other that cannot fit."""
    if type(cost) is int and cost > MAX_LIMIT:
        return MAX_LIMIT + 1
    return checks.whole("cost", cost, 1)
