"""What a ceiling on memory costs in accuracy.

A day of 480,000 shares, 20,000 an hour, over a million articles whose k-th is picked in proportion
to 1 / k, goes into `BoundedTrending` at four capacities. The exact row is one sorted set of the
day's totals, without the log that would make it roll. Memory is by `MEMORY USAGE ... SAMPLES 0`,
without remembered ids. The worst error is over the true top 100, with an absent article as 0, and
the bound is `error()`.
"""

from collections import Counter
from itertools import islice
from typing import Any

from helpers._core.client import Client
from helpers._core.times import DAY
from helpers.followups import BoundedTrending
from helpers.lab._clock import Clock
from helpers.lab._measurements._traffic import share_ids, skewed_articles, stored_bytes
from helpers.trending import Share

PER_HOUR = 20_000


def measure(r: Client, scale: float = 1.0) -> list[dict[str, Any]]:
    picks = skewed_articles(12)
    hours = [list(islice(picks, max(1, round(PER_HOUR * scale)))) for _ in range(24)]
    truth = Counter(article for hour in hours for article in hour)
    r.zadd("exact", truth)
    totals = dict(r.zrange("exact", 0, -1, desc=True, withscores=True))
    rows = [_row("exact", len(truth), stored_bytes(r, "exact"), truth, totals, 0)]
    r.delete("exact")
    for capacity in (30, 100, 300, 1000):
        clock, ids = Clock(), share_ids()
        board = BoundedTrending(r, "news", clock, capacity=capacity)
        for number, hour in enumerate(hours):
            clock.advance(3600 if number else 0)
            board.record([Share(next(ids), article, clock()) for article in hour])
        r.delete(*r.keys("*:recorded"), *r.keys("*:options"))
        scores = {entry.member: entry.score for entry in board.top(DAY, 10_000)}
        kept, size = sum(map(r.zcard, r.keys())), stored_bytes(r, "*")
        rows.append(_row(f"{capacity:,} an hour", kept, size, truth, scores, board.error()))
        r.delete(*r.keys())
    return rows


def _row(
    board: str, kept: int, size: int, truth: Counter[str], scores: dict[str, float], bound: int
) -> dict[str, Any]:
    """``scores`` is in the board's own order, best first."""
    best = sorted(truth, key=lambda article: (truth[article], article), reverse=True)[:100]
    found = list(scores)
    return {
        "board": board,
        "entries": kept,
        "memory (KB)": round(size / 1000),
        "top 10 found": len(set(best[:10]) & set(found[:10])),
        "top 100 found": len(set(best) & set(found[:100])),
        "worst error": int(max(abs(scores.get(article, 0) - truth[article]) for article in best)),
        "bound": bound,
    }
