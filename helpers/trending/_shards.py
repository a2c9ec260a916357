"""Splitting articles between shards, and merging the shards' boards."""

import heapq
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from helpers._core.client import as_text
from helpers._core.entry import Entry
from helpers.trending._shares import SHARES_PER_STEP, Share

MAX_SHARDS = 1024


def shard_of(article: str, shards: int) -> int:
    # Not hash(), which differs from one Python process to the next.
    return zlib.crc32(article.encode()) % shards


def steps(shares: Sequence[Share], shards: int) -> Iterator[tuple[int, list[int]]]:
    """Yield (shard, positions in ``shares``), a script's worth at a time."""
    by_shard = defaultdict(list)
    for position, share in enumerate(shares):
        by_shard[shard_of(share.article, shards)].append(position)
    for shard, positions in by_shard.items():
        for start in range(0, len(positions), SHARES_PER_STEP):
            yield shard, positions[start : start + SHARES_PER_STEP]


def merge_top(replies: Iterable[Sequence[Any]], n: int) -> list[Entry]:
    """Rank the best ``n`` of several replies to ``ZRANGE ... REV WITHSCORES``.

    This is exact because an article's whole count is in one shard: to be in the top ``n``
    overall, it must be in the top ``n`` there.
    """
    rows = [
        (int(float(score)), as_text(article))
        for reply in replies
        for article, score in zip(reply[::2], reply[1::2], strict=True)
    ]
    entries: list[Entry] = []
    for place, (score, article) in enumerate(heapq.nlargest(n, rows), start=1):
        tied = entries and entries[-1].score == score
        entries.append(Entry(article, score, entries[-1].rank if tied else place))
    return entries
