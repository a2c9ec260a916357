"""What a sorted set's size does to its speed.

Boards of random scores. Each figure is the server's own time per command, from
`INFO commandstats`, so the network and Python are left out: the median of 5 rounds of 10,000
commands on random members (the rounds of range reads are 500 commands).
"""

import random
import statistics
from collections.abc import Callable
from typing import Any

from helpers._core.client import Client

SIZES = (1_000, 10_000, 100_000, 1_000_000)


def measure(r: Client, scale: float = 1.0) -> list[dict[str, Any]]:
    return [_one_board(r, max(1, round(size * scale)), scale) for size in SIZES]


def _one_board(r: Client, size: int, scale: float) -> dict[str, Any]:
    rng = random.Random(size)
    for first in range(0, size, 10_000):
        members = range(first, min(size, first + 10_000))
        r.zadd("board", {f"player{i}": rng.randrange(10**7) for i in members})

    def microseconds(command: str, calls: int, queue: Callable[[Any], object]) -> float:
        rounds = []
        for _ in range(5):
            r.config_resetstat()
            pipe = r.pipeline(transaction=False)
            for _ in range(max(1, round(calls * scale))):
                queue(pipe)
            pipe.execute()
            rounds.append(r.info("commandstats")[f"cmdstat_{command}"]["usec_per_call"])
        return round(float(statistics.median(rounds)), 1)

    def anyone() -> str:
        return f"player{rng.randrange(size)}"

    row = {
        "members": size,
        "update (µs)": microseconds(
            "zadd", 10_000, lambda p: p.zadd("board", {anyone(): rng.randrange(10**7)})
        ),
        "top 10 (µs)": microseconds("zrevrange", 500, lambda p: p.zrevrange("board", 0, 9)),
        "top 1,000 (µs)": microseconds("zrevrange", 500, lambda p: p.zrevrange("board", 0, 999)),
    }
    r.delete("board")
    return row
