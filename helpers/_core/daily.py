"""What the classes that keep one set of keys per calendar day have in common."""

import time
from datetime import UTC, date, datetime, tzinfo

from helpers._core import checks
from helpers._core.times import DAY, ClockFn, check_clock, local_day, read_clock, zone


class Calendar:
    """Says which day a moment belongs to, and how long a day's keys are kept."""

    def __init__(self, tz: str | tzinfo, keep_days: int | None, clock: ClockFn | None) -> None:
        self.zone = zone(tz)
        self._clock = check_clock(clock) or time.time
        self.keep_seconds = 0  # the scripts read 0 as "for ever"
        if keep_days is not None:
            self.keep_seconds = checks.whole("keep_days", keep_days, 1, 36_600) * DAY

    def now(self) -> float:
        return read_clock(self._clock)

    def day_of(self, when: datetime | None) -> date:
        if when is None:
            when = datetime.fromtimestamp(self.now(), UTC)
        return local_day("when", when, self.zone)
