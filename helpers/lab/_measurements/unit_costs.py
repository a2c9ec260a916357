"""What one share and one article cost a trending board.

`Trending` takes 116 shares for each second of a moved clock, over a million articles whose k-th is
picked in proportion to 1 / k. Names have 13 characters and ids 16. Its three windows are cut to
150, 300 and 600 seconds and filled first, so that shares age out of all three as others arrive.
The totals hold tens of thousands of articles; larger ones are slower. Rates are shares for each
second of the server's CPU time, by `INFO cpu`. Bytes are by `MEMORY USAGE ... SAMPLES 0`. Receipts
are those of users with three each. The read is the median, seen by an idle client on loopback.
"""

import statistics
import time
from typing import Any

from helpers._core.client import Client
from helpers.followups import Receipts
from helpers.lab._clock import Clock
from helpers.lab._measurements._traffic import (
    server_cpu_seconds,
    share_ids,
    skewed_articles,
    stored_bytes,
)
from helpers.trending import Share, Trending

PER_SECOND, LONGEST = 116, 600


def measure(r: Client, scale: float = 1.0) -> list[dict[str, Any]]:
    clock, articles, ids = Clock(), skewed_articles(12), share_ids()
    board = Trending(r, "news", (LONGEST // 4, LONGEST // 2, LONGEST), clock)

    def next_share() -> Share:
        clock.advance(1 / PER_SECOND)
        return Share(next(ids), next(articles), clock())

    def rate(shares: int, batch: int) -> float:
        calls, before = max(1, round(shares * scale / batch)), server_cpu_seconds(r)
        for _ in range(calls):
            board.record([next_share() for _ in range(batch)])
        return round(calls * batch / max(server_cpu_seconds(r) - before, 1e-6), -2)

    def bytes_each(pattern: str, items: float) -> int:
        return round(stored_bytes(r, pattern) / items)

    rate(PER_SECOND * LONGEST, 250)
    batched, singly = rate(100_000, 250), rate(10_000, 1)
    [totals], [recorded] = r.keys(f"*:{LONGEST}:totals"), r.keys("*:recorded")
    logged = sum(score for _, score in r.zrange(totals, 0, -1, withscores=True))
    figures: dict[str, float] = {
        "bytes per article": bytes_each(f"*:{LONGEST}:totals", r.zcard(totals)),
        "bytes per logged share": bytes_each(f"*:{LONGEST}:log", logged),
        "bytes per remembered id": bytes_each("*:recorded", r.zcard(recorded)),
    }
    receipts, users = Receipts(r, "news", board, clock), max(1, round(500 * scale))
    for number in range(3 * users):
        receipts.record(f"user{number // 3:07}", next_share())
    figures |= {
        "bytes per receipt": bytes_each("ks:receipts:*", 3 * users),
        "shares a second, one to a call": singly,
        "shares a second, 250 to a call": batched,
        "µs to read the top ten": round(statistics.median(_read_us(board) for _ in range(200))),
    }
    return [{"figure": figure, "value": int(value)} for figure, value in figures.items()]


def _read_us(board: Trending) -> float:
    started = time.perf_counter()
    board.top(LONGEST, 10)
    return (time.perf_counter() - started) * 1e6
