"""How long adding up a day of buckets blocks the server.

Each day's shares fall evenly into 24 hourly sorted sets, and are drawn from a million articles with
Zipf popularity: the k-th is shared in proportion to 1/k. The buckets are filled with their final
counts. *Entries* is the sum of their sizes. *Union* is the server's own time for one `ZUNIONSTORE`
of all 24 into a new key, from `INFO commandstats`. *PING waits* is the longest that a second client
waited for a reply meanwhile. Both are medians of 3. *Totals top 10* is the server's mean time for
1,000 reads of one sorted set with the whole day's counts, which is what running totals keep. It
leaves out the cost of keeping them up to date.
"""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from helpers._core.client import Client

SHARES_A_DAY = (10_000, 100_000, 1_000_000, 10_000_000)
ARTICLES = 1_000_000
BUCKETS = [f"hour:{hour}" for hour in range(24)]
MEMBERS_PER_ZADD = 10_000


def measure(r: Client, scale: float = 1.0) -> list[dict[str, Any]]:
    articles = max(1, round(ARTICLES * scale))
    return [_one_day(r, max(1, round(shares * scale)), articles) for shares in SHARES_A_DAY]


def _one_day(r: Client, shares: int, articles: int) -> dict[str, Any]:
    _fill_buckets(r, shares, articles)
    unions, waits = zip(*(_union_and_wait_ms(r) for _ in range(3)), strict=True)
    row = {
        "shares a day": shares,
        "entries": sum(r.zcard(bucket) for bucket in BUCKETS),
        "union (ms)": round(statistics.median(unions), 1),
        "PING waits (ms)": round(statistics.median(waits), 1),
        "totals top 10 (ms)": round(_top_ten_ms(r), 4),
    }
    r.delete("day", *BUCKETS)
    return row


def _fill_buckets(r: Client, shares: int, articles: int) -> None:
    rng = np.random.default_rng(shares)
    appeal = 1 / np.arange(1, articles + 1)
    for hour, bucket in enumerate(BUCKETS):
        this_hour = len(range(hour, shares, len(BUCKETS)))
        counts = rng.multinomial(this_hour, appeal / appeal.sum())
        shared = np.flatnonzero(counts)
        for first in range(0, len(shared), MEMBERS_PER_ZADD):
            some = shared[first : first + MEMBERS_PER_ZADD]
            pairs = zip(some.tolist(), counts[some].tolist(), strict=True)
            r.zadd(bucket, {f"article{number}": count for number, count in pairs})


def _union_and_wait_ms(r: Client) -> tuple[float, float]:
    r.delete("day")
    r.config_resetstat()
    longest_wait = 0.0
    with ThreadPoolExecutor(1) as other_client:
        union = other_client.submit(r.zunionstore, "day", BUCKETS)
        while not union.done():
            sent = time.perf_counter()
            r.ping()
            longest_wait = max(longest_wait, time.perf_counter() - sent)
        union.result()
    return _server_ms(r, "zunionstore"), longest_wait * 1000


def _top_ten_ms(r: Client) -> float:
    pipe = r.pipeline(transaction=False)
    for _ in range(1000):
        pipe.zrevrange("day", 0, 9, withscores=True)
    pipe.execute()
    return _server_ms(r, "zrevrange")


def _server_ms(r: Client, command: str) -> float:
    return float(r.info("commandstats")[f"cmdstat_{command}"]["usec_per_call"]) / 1000
