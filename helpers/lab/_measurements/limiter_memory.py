"""What a rate limiter keeps for one caller.

Bytes by `MEMORY USAGE ... SAMPLES 0`, summed over one caller's keys, when that caller has used the
whole of a limit of 100, and of 10,000, calls a minute. The first four rows are the layouts that
lesson 5 builds; its log's members are ids of 32 characters. The last is `helpers.ratelimit`'s log.
"""

import random
from collections.abc import Callable
from typing import Any

from helpers._core.client import Client
from helpers.lab._clock import Clock
from helpers.ratelimit import SlidingLog

LIMITS = (100, 10_000)
START = 1_772_409_600.123456
MINUTE = int(START // 60)


def measure(r: Client, scale: float = 1.0) -> list[dict[str, Any]]:
    layouts: dict[str, Callable[[Client, int], None]] = {
        "fixed window": _fixed_window,
        "sliding counter": _sliding_counter,
        "token bucket": _token_bucket,
        "sliding log, sorted set": _sorted_set_log,
        "sliding log, list": _list_log,
    }
    rows = []
    for name, fill in layouts.items():
        row: dict[str, Any] = {"limiter": name}
        for limit in LIMITS:
            fill(r, max(1, round(limit * scale)))
            keys = r.keys()
            row[f"bytes, limit {limit:,}"] = sum(r.memory_usage(key, samples=0) for key in keys)
            r.delete(*keys)
        rows.append(row)
    return rows


def _fixed_window(r: Client, limit: int) -> None:
    r.incrby(f"calls:gull:{MINUTE}", limit)


def _sliding_counter(r: Client, limit: int) -> None:
    for minute in (MINUTE - 1, MINUTE):
        r.incrby(f"counter:gull:{minute}", limit)


def _token_bucket(r: Client, limit: int) -> None:
    r.hset("bucket:gull", mapping={"tokens": 1 / 3, "at": START})


def _sorted_set_log(r: Client, limit: int) -> None:
    rng = random.Random(limit)
    r.zadd("log:gull", {rng.randbytes(16).hex(): START + 59 * i / limit for i in range(limit)})


def _list_log(r: Client, limit: int) -> None:
    clock = Clock(START)
    log = SlidingLog(r, "api", limit, 60, clock)
    for _ in range(limit):
        log.hit("gull")
        clock.advance(59 / limit)
