"""What round trips cost a dashboard.

One screen is `GET`, `PFCOUNT`, `ZRANGE` for the top five and `BITCOUNT`, over a day of 10,000
players, sent one by one or as one transaction. The server is on loopback. Distance is simulated:
the client sleeps for the stated delay before each request. Each figure is the median of 41 screens,
with the two ways taking turns. The server's own time is from `INFO commandstats`.
"""

import statistics
import time
from collections.abc import Callable
from typing import Any

import redis

from helpers._core.client import Client

DELAYS_MS = (0, 1, 2, 5, 10)
PLAYERS = 10_000
COMMANDS = ("get", "pfcount", "zrevrange", "bitcount")


def measure(r: Client, scale: float = 1.0) -> list[dict[str, Any]]:
    r.set("orders", 600)
    r.pfadd("visitors", *range(PLAYERS))
    r.zadd("points", {f"player{n}": n for n in range(PLAYERS)})
    r.setbit("checkins", PLAYERS - 1, 1)
    return [_one_delay(r, delay, screens=max(1, round(41 * scale))) for delay in DELAYS_MS]


def _one_delay(r: Client, delay_ms: int, screens: int) -> dict[str, Any]:
    class Distant(redis.Connection):
        def send_packed_command(self, command: Any, check_health: bool = True) -> None:
            if delay_ms:
                time.sleep(delay_ms / 1000)
            super().send_packed_command(command, check_health)

    address = r.get_connection_kwargs()
    pool = redis.ConnectionPool(Distant, host=address["host"], port=address["port"])
    with redis.Redis.from_pool(pool) as far:
        _ask(far)  # connects
        r.config_resetstat()
        apart, together = [], []
        for _ in range(screens):
            apart.append(_milliseconds(lambda: _ask(far)))
            together.append(_milliseconds(lambda: _ask(far.pipeline()).execute()))
    stats = r.info("commandstats")
    inside = sum(stats[f"cmdstat_{command}"]["usec_per_call"] for command in COMMANDS) / 1000
    return {
        "network delay (ms)": delay_ms,
        "four trips (ms)": round(statistics.median(apart), 2),
        "one trip (ms)": round(statistics.median(together), 2),
        "work in Redis (ms)": round(inside, 3),
    }


def _ask(client: Client) -> Client:
    client.get("orders")
    client.pfcount("visitors")
    client.zrevrange("points", 0, 4, withscores=True)
    client.bitcount("checkins")
    return client


def _milliseconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return (time.perf_counter() - started) * 1000
