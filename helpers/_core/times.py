"""Clocks, calendar days and time zones."""

import math
from collections.abc import Callable
from datetime import date, datetime, timedelta, tzinfo
from typing import TypeAlias
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from . import checks
from .client import Client
from .sending import in_turn

HOUR, DAY = 3_600, 86_400
MAX_DAYS = 3_660
# The years 1843 to 2223. The latest, plus twenty years, is under 2**53 microseconds.
EARLIEST, LATEST = -4e9, 8e9

ClockFn: TypeAlias = Callable[[], float]


def check_clock(clock: ClockFn | None) -> ClockFn | None:
    if clock is not None and not callable(clock):
        raise TypeError(f"clock must be a callable or None, not {type(clock).__name__}")
    return clock


def read_clock(clock: ClockFn) -> float:
    now = checks.number("clock()", clock())
    # One reading in milliseconds would age every share out, and refill every bucket.
    if not EARLIEST <= now <= LATEST:
        raise ValueError(f"clock() must return Unix seconds (not milliseconds), not {now}")
    return now


def current_second(r: Client, clock: ClockFn | None) -> int:
    """The clock's time, floored. Without a clock, that takes a round trip to the server."""
    return int(in_turn(r, r.time)[0]) if clock is None else math.floor(read_clock(clock))


def garbage_ttl(seconds: float, clock: ClockFn | None) -> float:
    """A given clock may run slower than the server's, so its keys live for at least a day."""
    return seconds if clock is None else max(seconds, DAY)


def zone(tz: str | tzinfo) -> tzinfo:
    if isinstance(tz, tzinfo):
        # Attached to a datetime, a pytz zone gives its earliest offset, such as 53 minutes.
        if hasattr(tz, "localize") and tz.utcoffset(None) is None:
            return ZoneInfo(str(tz))
        return tz
    if not isinstance(tz, str):
        raise TypeError(f"tz must be a time zone or its name, not {type(tz).__name__}")
    try:
        return ZoneInfo(tz)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError(f"tz must name a time zone, such as 'Europe/Oslo', not {tz!r}") from None


def check_day(argument: str, day: object) -> date:
    # A datetime is a date too, but which one depends on the time zone.
    if isinstance(day, datetime) or not isinstance(day, date):
        raise TypeError(f"{argument} must be a date, not {type(day).__name__}")
    return day


def day_range(first_day: object, last_day: object) -> list[date]:
    """Every day from the first to the last, both included."""
    first, last = check_day("first_day", first_day), check_day("last_day", last_day)
    count = (last - first).days + 1
    if count < 1:
        raise ValueError(f"last_day ({last}) is before first_day ({first})")
    if count > MAX_DAYS:
        raise ValueError(f"first_day to last_day may span {MAX_DAYS:,} days, not {count:,}")
    return [first + timedelta(days=offset) for offset in range(count)]
