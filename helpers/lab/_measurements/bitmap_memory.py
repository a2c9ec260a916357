"""One day's players as a set, a bitmap and a HyperLogLog.

A game has a million ids, from 0 up. A random sample of them arrives in random order, and the bitmap
gets one `SETBIT` for each. Memory is `MEMORY USAGE ... SAMPLES 0`, which includes the spare room
that Redis gives a growing string; the bitmap's length is `STRLEN`. A KB is 1,000 bytes.
"""

import random
from typing import Any

from helpers._core.client import Client

IDS = 1_000_000
PLAYERS = (100, 1_000, 10_000, 100_000, 1_000_000)
BATCH = 10_000


def measure(r: Client, scale: float = 1.0) -> list[dict[str, Any]]:
    ids = range(max(1, round(IDS * scale)))
    return [_one_day(r, ids, max(1, round(players * scale))) for players in PLAYERS]


def _one_day(r: Client, ids: range, players: int) -> dict[str, Any]:
    came = random.Random(players).sample(ids, players)
    for first in range(0, players, BATCH):
        batch = came[first : first + BATCH]
        pipe = r.pipeline(transaction=False).sadd("set", *batch).pfadd("sketch", *batch)
        for user_id in batch:
            pipe.setbit("bitmap", user_id, 1)
        pipe.execute()

    def kilobytes(key: str) -> float:
        return round(int(r.memory_usage(key, samples=0)) / 1000, 1)

    row = {
        "players": players,
        "set (KB)": kilobytes("set"),
        "bitmap (KB)": kilobytes("bitmap"),
        "bitmap's length (KB)": round(r.strlen("bitmap") / 1000, 1),
        "HyperLogLog (KB)": kilobytes("sketch"),
    }
    r.delete("set", "bitmap", "sketch")
    return row
