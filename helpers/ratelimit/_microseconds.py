"""The scripts count whole microseconds, which a Lua number holds exactly. Callers use seconds."""

from helpers._core import checks
from helpers._core.times import ClockFn

MILLION = 1_000_000
# The years 1843 to 2223. The latest, plus two of the longest periods, is under 2**53 microseconds.
EARLIEST, LATEST = -4e9, 8e9


def microseconds(seconds: float) -> int:
    return round(seconds * MILLION)


def read_clock(clock: ClockFn) -> float:
    now = checks.number("clock()", clock())
    if not EARLIEST <= now <= LATEST:
        raise ValueError(f"clock() must return Unix seconds (not milliseconds), not {now}")
    return now


def seconds_to_wait(wait: int, now: float) -> float:
    """Turn microseconds into seconds that, added to the float ``now``, do not fall short."""
    due = microseconds(now) + wait
    while microseconds(now + wait / MILLION) < due:
        wait += 1
    return wait / MILLION
