"""A copy of each window's board, which one reader refreshes while the others use the old one."""

import logging
import math
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from threading import Lock
from typing import NamedTuple, Protocol

from .._core import checks
from .._core.client import REDIS_FAILURES
from .._core.entry import Entry
from .._core.times import ClockFn, check_clock
from .._core.windows import MAX_TOP, check_window

PERIODS = {300: 5, 3600: 10, 86400: 60}
RETRY_AFTER = 1

log = logging.getLogger(__spec__.parent)


class Boards(Protocol):
    windows: tuple[int, ...]

    def top(self, window: int, n: int) -> list[Entry]: ...


class Board(NamedTuple):
    """A cached board, which was read ``age`` seconds ago and is due in ``fresh_for`` more."""

    entries: list[Entry]
    age: float
    fresh_for: float


class Unavailable(ConnectionError):
    """Redis has failed, and the cache has no earlier copy of the board."""


@dataclass
class _CachedWindow:
    copy: tuple[list[Entry], float] | None = None  # The entries, and when they were read.
    tried: float = -math.inf
    due: float = -math.inf
    refreshing: Lock = field(default_factory=Lock)

    def is_due(self, now: float) -> bool:
        # After a clock steps back, the copy would otherwise stay for as long as the step.
        return not self.tried <= now < self.due


class BoardCache:
    """The top ``n`` of each window, read from ``shares`` once a period however many ask.

    :param periods: seconds between refreshes, by window. The default is 5 for the five-minute
        window, 10 for the hour and 60 for the day.
    :param clock: returns seconds. ``None`` means this computer's monotonic clock.
    """

    def __init__(
        self,
        shares: Boards,
        periods: Mapping[int, float] | None = None,
        n: int = 10,
        clock: ClockFn | None = None,
    ) -> None:
        if not hasattr(shares, "windows") or not hasattr(shares, "top"):
            raise TypeError(f"shares must be a board such as Trending, not {type(shares).__name__}")
        self._shares = shares
        self.periods = _check_periods(periods, shares.windows)
        self.n = checks.whole("n", n, 1, MAX_TOP)
        self._clock = check_clock(clock) or time.monotonic
        self._windows = {window: _CachedWindow() for window in self.periods}

    def get(self, window: int) -> Board:
        """The window's board. While Redis fails, that is the last copy, however old."""
        window = check_window(window, tuple(self.periods))
        cached = self._windows[window]
        # One reader wins the lock. The rest wait for it only if there is no copy to give them.
        if cached.is_due(self._clock()) and cached.refreshing.acquire(blocking=cached.copy is None):
            try:
                if cached.is_due(self._clock()):  # The lock's last holder may have just done it.
                    self._refresh(window, cached)
            finally:
                cached.refreshing.release()
        if cached.copy is None:
            raise Unavailable(f"Redis has not yet answered for the window {window}")
        entries, read_at = cached.copy
        age = max(0, self._clock() - read_at)
        return Board(list(entries), age, max(0, self.periods[window] - age))

    def _refresh(self, window: int, cached: _CachedWindow) -> None:
        started = cached.tried = self._clock()
        try:
            cached.copy = (self._shares.top(window, self.n), started)
            cached.due = started + self.periods[window]
        except REDIS_FAILURES as error:
            # Without a pause, every reader would try a server that is already in trouble.
            cached.due = self._clock() + RETRY_AFTER
            log.warning("Redis failed, so the window %d is not refreshed: %s", window, error)


def _check_periods(
    periods: Mapping[int, float] | None, windows: tuple[int, ...]
) -> dict[int, float]:
    if periods is None:
        if unusual := [window for window in windows if window not in PERIODS]:
            raise ValueError(f"periods must be given: the window {unusual[0]} has no default")
        periods = {window: PERIODS[window] for window in windows}
    checks.instance("periods", periods, Mapping, "a dict such as {300: 5}")
    if not periods or not set(periods) <= set(windows):
        raise ValueError(f"periods must name some of the windows {windows}, not {list(periods)}")
    return {int(w): checks.positive("each of periods", seconds) for w, seconds in periods.items()}
