"""Windows of time: checking their lengths, and building them from buckets."""

from collections.abc import Iterable, Sequence

from helpers._core import checks
from helpers._core.client import Client
from helpers._core.entry import Entry, rank_replies
from helpers._core.lua import Script
from helpers._core.times import DAY

MAX_WINDOWS = 8
MAX_SECONDS = 366 * DAY
MAX_TOP = 10_000

TOP_OF_SUM = Script(__file__, "top_of_sum.lua")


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


def top_of_sum(r: Client, scratch: str, groups: Sequence[Sequence[str]], n: int) -> list[Entry]:
    """The best ``n`` of several buckets added up.

    A group is a bucket's key, then any smaller buckets that stand in while it does not exist.
    """
    if n == 0:
        return []
    keys = [scratch, *(bucket for group in groups for bucket in group)]
    return rank_replies([TOP_OF_SUM(r, keys, [n, len(groups[0])])], n)
