"""Trending over a day of shares.

One process records a day of generated shares (Zipf, s = 1) on a simulated clock, as fast as it
can, and then two hours more, in which the day's window is ageing out too. A batch is 116 shares:
one second's worth at full size, ten seconds' at a tenth. One share in 100 is up to ten minutes
late, and each batch repeats two shares of the one before; repeats do not count towards the rate.
All the while a second process reads the top 100 of each window in turn, 10 ms apart.

Every 200 batches, 50 shares are sent as three plain ZINCRBY calls each, to empty sets. Every hour
the top 100 of each window is compared with a brute-force count, and at the end so is every
article. Blocks are from SLOWLOG. The union is the median of three ZUNIONSTORE calls over the first
day in 24 hourly buckets. Memory is the highest `used_memory` seen; an article's name is like
`article:1234`.

Once the day is ageing out, its totals change twice for each share.
"""

import multiprocessing
import statistics
import time
from collections import Counter
from contextlib import contextmanager

import numpy as np
import redis

from helpers.lab._clock import Clock
from helpers.trending import Share, Trending

HOUR, DAY = 3600, 86_400
START = Clock()()
BATCH, SAMPLE_EVERY = 116, 200
NAME = "benchmark"


class Traffic:
    """26 hours of shares, as arrays in order of arrival."""

    def __init__(self, size):
        rng = np.random.default_rng(1)
        self.per_day = max(round(10_000_000 * size), 10 * BATCH)
        self.articles = self.per_day // 10
        total = self.per_day * 26 // 24
        weights = np.cumsum(1 / np.arange(1, self.articles + 1))
        self.article = np.searchsorted(weights, rng.random(total) * weights[-1])
        self.arrival = START + np.arange(total, dtype=np.int64) * DAY // self.per_day
        self.at = self.arrival - (rng.random(total) < 0.01) * rng.integers(1, 600, total)

    def shares(self, first, end):
        rows = zip(self.article[first:end].tolist(), self.at[first:end].tolist(), strict=True)
        return [Share(f"share:{i}", f"article:{a}", at) for i, (a, at) in enumerate(rows, first)]

    def counts(self, sent, after, until):
        """Brute force: each article's count among the first `sent` shares."""
        at = self.at[:sent]
        counts = np.bincount(self.article[:sent][(after < at) & (at <= until)])
        found = np.flatnonzero(counts)
        return {f"article:{a}": int(counts[a]) for a in found.tolist()}


class Blocks:
    """The longest script in SLOWLOG. The threshold rises with it, to keep the log short."""

    def __init__(self, r):
        self.r, self.microseconds = r, 0
        r.config_set("slowlog-max-len", 100_000)
        r.config_set("slowlog-log-slower-than", 10)
        r.slowlog_reset()

    def longest_ms(self):
        for entry in self.r.slowlog_get(100_000):
            if entry["command"][:4] in ("EVAL", b"EVAL"):
                self.microseconds = max(self.microseconds, entry["duration"])
        self.r.config_set("slowlog-log-slower-than", max(self.microseconds, 10))
        self.r.slowlog_reset()
        return self.microseconds / 1000


def read_until_told(address, now, pipe):
    shares = Trending(redis.Redis(*address, decode_responses=True), NAME, clock=lambda: now.value)
    shares.top(DAY, 100)
    pipe.send("ready")
    waits = []
    while not waits or not pipe.poll(0.01):
        started = time.perf_counter()
        shares.top(shares.windows[len(waits) % 3], 100)
        waits.append(time.perf_counter() - started)
    pipe.send(waits)


@contextmanager
def second_reader(r):
    """Yield the reader's clock, and a list that holds its waits once the block has ended."""
    context = multiprocessing.get_context("spawn")
    now, (ours, theirs) = context.RawValue("q", START), context.Pipe()
    options = r.get_connection_kwargs()
    address = options["host"], options["port"]
    process = context.Process(target=read_until_told, args=(address, now, theirs), daemon=True)
    process.start()
    theirs.close()  # so that a reader that dies ends recv() with an error
    waits = []
    try:
        ours.recv()
        yield now, waits
        ours.send("stop")
        waits += ours.recv()
    finally:
        process.kill()
        process.join()


def seconds_for(function, *args):
    started = time.perf_counter()
    function(*args)
    return time.perf_counter() - started


def plain_zincrby(r, shares):
    for share in shares:
        for window in (300, HOUR, DAY):
            r.zincrby(f"plain:{window}", 1, share.article)


def tops_are_exact(shares, traffic, sent, now):
    for window in shares.windows:
        counts = traffic.counts(sent, now - window, now)
        expected = sorted(((count, article) for article, count in counts.items()), reverse=True)
        if [(entry.score, entry.member) for entry in shares.top(window, 100)] != expected[:100]:
            return False
    return True


def totals_are_exact(r, shares, traffic, now):
    for window in shares.windows:
        shares.top(window, 1)
        stored = r.zscan_iter(f"ks:trending:{{{NAME}:0:1}}:{window}:totals", count=2000)
        if dict(stored) != traffic.counts(len(traffic.at), now - window, now):
            return False
    return True


def ingest(r, shares, clock, traffic):
    sent, seconds = Counter(), Counter()
    exact, memory, repeats, next_check = True, 0, [], START + HOUR
    blocks = Blocks(r)
    with second_reader(r) as (readers_now, waits):
        for number, first in enumerate(range(0, len(traffic.at), BATCH)):
            batch = traffic.shares(first, first + BATCH)
            end = first + len(batch)
            clock.advance_to(int(traffic.arrival[end - 1]))
            phase = "filling" if first < traffic.per_day else "ageing"
            seconds[phase] += seconds_for(shares.record, batch + repeats)
            sent[phase] += len(batch)
            repeats, readers_now.value = batch[-2:], clock()

            if number % SAMPLE_EVERY == 0 or end == len(traffic.at):
                seconds["plain"] += seconds_for(plain_zincrby, r, batch[:50])
                sent["plain"] += len(batch[:50])
                r.unlink(*(f"plain:{window}" for window in shares.windows))
                blocks.longest_ms()
                memory = max(memory, r.info("memory")["used_memory"])
            if clock() >= next_check:
                exact &= tops_are_exact(shares, traffic, end, clock())
                next_check += HOUR
    rates = {phase: sent[phase] / seconds[phase] for phase in sent}
    return {**rates, "exact": exact, "memory": memory, "waits": waits, "block": blocks.longest_ms()}


def union_ms(r, traffic):
    buckets = [f"hour:{hour}" for hour in range(24)]
    for hour, bucket in enumerate(buckets):
        after = START + hour * HOUR - 1
        counts = list(traffic.counts(len(traffic.at), after, after + HOUR).items())
        for first in range(0, len(counts), 10_000):
            r.zadd(bucket, dict(counts[first : first + 10_000]))
    times = []
    for _ in range(3):
        times.append(seconds_for(r.zunionstore, "union", buckets))
        r.delete("union")
    r.delete(*buckets)
    return statistics.median(times) * 1000


def run(r, traffic):
    clock = Clock(START)
    # In a very small run, one batch spans more than the usual horizon.
    horizon = max(600, 2 * BATCH * DAY // traffic.per_day)
    shares = Trending(r, NAME, clock=clock, horizon=horizon)
    found = ingest(r, shares, clock, traffic)
    exact = found["exact"] and totals_are_exact(r, shares, traffic, clock())

    blocks = Blocks(r)
    clock.advance(600)
    after_pause = seconds_for(shares.top, DAY, 100) * 1000
    exact &= tops_are_exact(shares, traffic, len(traffic.at), clock())
    clock.advance(DAY)
    after_day = seconds_for(shares.top, DAY, 100) * 1000
    exact &= tops_are_exact(shares, traffic, len(traffic.at), clock())
    idle_block = blocks.longest_ms()
    shares.clear()

    union = union_ms(r, traffic)
    ratio = union / max(found["block"], idle_block)
    filling, ageing = (found[phase] / found["plain"] for phase in ("filling", "ageing"))
    median, p99 = (float(wait) * 1000 for wait in np.percentile(found["waits"], [50, 99]))
    megabytes = found["memory"] / 1e6
    return {
        "Articles": traffic.articles,
        "Equal to brute force": exact,
        "Shares/s, three ZINCRBY calls each": round(found["plain"]),
        "Shares/s, first day": round(found["filling"]),
        "Shares/s, day ageing out": round(found["ageing"]),
        "Times the ZINCRBY rate, first day": round(filling, 1),
        "Times the ZINCRBY rate, day ageing out": round(ageing, 1),
        "Top 100, median (ms)": round(median, 1),
        "Top 100, p99 (ms)": round(p99, 1),
        "First read after ten minutes idle (ms)": round(after_pause, 1),
        "First read after a day idle (ms)": round(after_day, 1),
        "Longest block under load (ms)": round(found["block"], 1),
        "Longest block after idling (ms)": round(idle_block, 1),
        "24-bucket ZUNIONSTORE (ms)": round(union, 1),
        "ZUNIONSTORE ÷ longest block": round(ratio, 1),
        "Memory (MB)": round(megabytes, 1),
    }


def measure(r, scale=1.0):
    columns = {}
    for size in (scale / 10, scale):
        traffic = Traffic(size)
        columns[f"{traffic.per_day:,} shares a day"] = results = run(r, traffic)
    return [
        {"Measure": what, **{heading: column[what] for heading, column in columns.items()}}
        for what in results
    ]
