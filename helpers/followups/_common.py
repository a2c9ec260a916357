"""What several of the follow-ups need: the time, and a ranking of counts held in Python."""

from collections.abc import Mapping

from helpers._core.client import Client
from helpers._core.entry import Entry
from helpers._core.times import ClockFn
from helpers.trending._shards import merge_top
from helpers.trending._shares import read_clock


def current_second(r: Client, clock: ClockFn | None) -> int:
    return int(r.time()[0]) if clock is None else read_clock(clock)


def ranked(counts: Mapping[str, int | float], n: int) -> list[Entry]:
    """The best ``n``, with ties ranked and ordered as ``Trending`` does it."""
    return merge_top(counts.items(), n)  # Each pair reads as a reply of one row.
