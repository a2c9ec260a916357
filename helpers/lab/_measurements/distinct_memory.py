"""The memory of a set and of a HyperLogLog that hold the same visitors.

Visitors are random ids of 12 hexadecimal digits, like the story's. Each figure is
`MEMORY USAGE key SAMPLES 0`, which includes the key itself and the allocator's rounding.
"""

import random
from typing import Any

from helpers._core.client import Client

SIZES = (10, 100, 1_000, 10_000, 100_000, 1_000_000)
BATCH = 10_000


def measure(r: Client, scale: float = 1.0) -> list[dict[str, Any]]:
    return [_both_ways(r, max(1, round(size * scale))) for size in SIZES]


def _both_ways(r: Client, size: int) -> dict[str, Any]:
    visitors = [f"{number:012x}" for number in random.Random(size).sample(range(16**12), size)]
    for first in range(0, size, BATCH):
        r.sadd("set", *visitors[first : first + BATCH])
        r.pfadd("sketch", *visitors[first : first + BATCH])
    row = {
        "visitors": size,
        "set (bytes)": r.memory_usage("set", samples=0),
        "HyperLogLog (bytes)": r.memory_usage("sketch", samples=0),
    }
    r.delete("set", "sketch")
    return row
