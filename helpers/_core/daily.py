"""What the classes that keep one set of keys per calendar day have in common."""

import time
from datetime import UTC, date, datetime, tzinfo
from pathlib import Path

from . import checks
from .times import DAY, ClockFn, check_clock, read_clock, zone

DAILY_LUA = Path(__file__).with_name("daily.lua")


class Calendar:
    """Says which day a moment belongs to, and how long a day's keys are kept."""

    def __init__(self, tz: str | tzinfo, keep_days: int | None, clock: ClockFn | None) -> None:
        self.zone = zone(tz)
        self._clock = check_clock(clock) or time.time
        self.keep_seconds = 0  # the scripts read 0 as "for ever"
        if keep_days is not None:
            self.keep_seconds = checks.whole("keep_days", keep_days, 1, 36_600) * DAY
        zone_name = getattr(self.zone, "key", None) or self.zone.tzname(None)
        self.settings = {"keep_days": keep_days, "tz": zone_name}
        #: What ``claim_days`` in daily.lua records, and compares.
        self.options = " ".join(f"{name}={value}" for name, value in self.settings.items())

    def now(self) -> float:
        return read_clock(self._clock)

    def day_of(self, when: datetime | None) -> date:
        if when is None:
            when = datetime.fromtimestamp(self.now(), UTC)
        checks.instance("when", when, datetime, "a datetime")
        if when.utcoffset() is None:
            raise ValueError("when needs a time zone, as in datetime(..., tzinfo=UTC)")
        try:
            return when.astimezone(self.zone).date()
        except OverflowError:
            raise ValueError(f"when must fall in the years 1 to 9999, not at {when}") from None
