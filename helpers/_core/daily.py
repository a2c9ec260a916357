"""What the classes that keep one set of keys per calendar day have in common."""

import time
from collections.abc import Iterable
from datetime import UTC, date, datetime, tzinfo
from itertools import islice
from typing import TypeVar

from helpers._core import checks
from helpers._core.times import DAY, ClockFn, check_clock, local_day, zone

MAX_BATCH = 10_000
MAX_DAYS = 3_660

Item = TypeVar("Item")


class Calendar:
    """Says which day a moment belongs to, and how long a day's keys are kept."""

    def __init__(self, tz: str | tzinfo, keep_days: int | None, clock: ClockFn | None) -> None:
        self.zone = zone(tz)
        self._clock = check_clock(clock) or time.time
        self.keep_seconds = 0  # the scripts read 0 as "for ever"
        if keep_days is not None:
            self.keep_seconds = checks.whole("keep_days", keep_days, 1, 36_600) * DAY

    def now(self) -> datetime:
        return datetime.fromtimestamp(self._clock(), UTC)

    def day_of(self, when: datetime | None) -> date:
        return local_day("when", self.now() if when is None else when, self.zone)


def batch(argument: str, values: Iterable[Item], most: int = MAX_BATCH) -> list[Item]:
    """Read one call's worth of items. An endless iterator is refused like any other long one."""
    # Text is iterable too, and "ada" must not turn into three visitors.
    if isinstance(values, str | bytes | bytearray) or not isinstance(values, Iterable):
        raise TypeError(f"{argument} must be a list or other iterable, not {type(values).__name__}")
    items = list(islice(values, most + 1))
    if len(items) > most:
        raise ValueError(f"{argument} may hold {most:,} items: pass the rest in another call")
    return items
