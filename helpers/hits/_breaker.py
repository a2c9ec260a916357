"""A circuit breaker: a Redis that is down or hung must not hold up the app."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from helpers._core.client import REDIS_FAILURES
from helpers._core.times import ClockFn

Result = TypeVar("Result")

# A client with no timeout of its own leaves each trial call hanging, and each holds a thread.
MAX_HUNG_TRIALS = 8

log = logging.getLogger("helpers.hits")


class Unavailable(Exception):
    """Redis failed, took too long, or failed so recently that it was not asked."""


CALL_FAILURES = (*REDIS_FAILURES, TimeoutError, Unavailable)


class Breaker:
    """Gives each call ``timeout`` seconds. After a failure, tries one call every ``pause``."""

    def __init__(self, timeout: float, pause: float, clock: ClockFn) -> None:
        self._timeout, self._pause, self._clock = timeout, pause, clock
        self._lock = threading.Lock()
        self._paused_at: float | None = None
        self._trials: list[Future] = []

    def call(self, work: Callable[[], Result]) -> Result:
        outcome: Future[Result] = Future()
        if not self._admit(outcome):
            raise Unavailable
        # The client is the app's, and may wait and retry for minutes. A thread can be left to it.
        threading.Thread(target=_settle, args=(outcome, work), daemon=True).start()
        try:
            result = outcome.result(self._timeout)
        except CALL_FAILURES as error:
            with self._lock:
                if self._paused_at is None:
                    log.warning("Redis is unavailable, so hits go uncounted: %r", error)
                self._paused_at = self._clock()
            raise Unavailable from error
        with self._lock:
            if self._paused_at is not None:
                log.warning("Redis is back, and hits are counted again")
            self._paused_at = None
        return result

    def _admit(self, outcome: Future) -> bool:
        with self._lock:
            if self._paused_at is None:
                return True
            now = self._clock()
            self._trials = [trial for trial in self._trials if not trial.done()]
            if 0 <= now - self._paused_at < self._pause or len(self._trials) >= MAX_HUNG_TRIALS:
                return False
            self._paused_at = now  # while this call tries Redis, the others go on without it
            self._trials.append(outcome)
            return True


def _settle(outcome: Future[Result], work: Callable[[], Result]) -> None:
    try:
        outcome.set_result(work())
    except Exception as error:
        outcome.set_exception(error)
