"""Windows of time: their lengths and their buckets."""

from collections.abc import Iterable

from . import checks
from .lua import EVICTION_LUA, Script
from .times import DAY

MAX_WINDOWS = 8
MAX_SECONDS = 366 * DAY
MAX_TOP = 10_000

READ_RANGE = Script(__file__, EVICTION_LUA, "read_range.lua")
CHECK_KEY = Script(__file__, EVICTION_LUA, "check_key.lua")


def check_windows(windows: Iterable[int]) -> tuple[int, ...]:
    if not isinstance(windows, Iterable):
        raise TypeError(f"windows must be a tuple of seconds, such as (300,), not {windows!r}")
    checked = [checks.whole("each of windows", window, 1, MAX_SECONDS) for window in windows]
    if not 1 <= len(checked) <= MAX_WINDOWS or len(set(checked)) < len(checked):
        raise ValueError(f"windows must be 1 to {MAX_WINDOWS} different lengths, not {checked}")
    return tuple(sorted(checked))


def check_window(window: int, windows: tuple[int, ...]) -> int:
    window = checks.whole("window", window, 1)
    if window not in windows:
        raise ValueError(f"window must be one of {windows}, not {window}")
    return window


def bucket_start(at: float, size: int) -> int:
    return int(at - at % size)


def bucket_starts(now: int, size: int, window: int) -> range:
    """When each bucket of a window began, oldest first. The newest one is still filling."""
    return range(bucket_start(now, size) - window + size, now + 1, size)
