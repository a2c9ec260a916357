"""Turning bitmaps back into user ids. The server only hands over bytes, a shard at a time."""

import operator
from collections.abc import Iterable, Iterator
from datetime import date
from functools import reduce

from redis.client import NEVER_DECODE

from helpers._core.batches import batch
from helpers._core.client import Client
from helpers.checkins._layout import SHARD_IDS, Layout, check_id

MAX_LISTED = 1_000_000


def active(r: Client, layout: Layout, days: list[date], on: str, ids: range) -> list[int]:
    wanted = range(ids.start // SHARD_IDS, (ids.stop - 1) // SHARD_IDS + 1)
    return [
        user_id
        for shard in _shards(r, layout, days)
        if shard in wanted
        for user_id in _users(r, layout, days, on, shard)
        if user_id in ids
    ]


def inactive(r: Client, layout: Layout, days: list[date], population: Iterable[int]) -> list[int]:
    absent = {check_id("population", each) for each in batch("population", population, MAX_LISTED)}
    wanted = {user_id // SHARD_IDS for user_id in absent}
    for shard in wanted.intersection(_shards(r, layout, days)):
        absent.difference_update(_users(r, layout, days, "any", shard))
    return sorted(absent)


def _shards(r: Client, layout: Layout, days: list[date]) -> list[int]:
    return sorted(map(int, r.sunion([layout.index(day) for day in days])))


def _users(r: Client, layout: Layout, days: list[date], on: str, shard: int) -> Iterator[int]:
    keys = [layout.shard(day, shard) for day in days]
    # A bitmap is not text, so a decoding client must leave this reply alone.
    bitmaps = [reply or b"" for reply in r.execute_command("MGET", *keys, **{NEVER_DECODE: True})]
    size = max(map(len, bitmaps))
    numbers = (int.from_bytes(bitmap.ljust(size, b"\0"), "big") for bitmap in bitmaps)
    combined = reduce(operator.or_ if on == "any" else operator.and_, numbers)
    # Redis numbers bits from the left, just as the binary digits are written.
    digits = format(combined, f"0{size * 8}b")
    bit = digits.find("1")
    while bit != -1:
        yield shard * SHARD_IDS + bit
        bit = digits.find("1", bit + 1)
