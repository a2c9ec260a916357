"""The top 100 and one player's rank, from SQL and from Redis.

The same totals, all different, in a SQLite table and in a sorted set. SQL finds the top 100 with
`ORDER BY ... LIMIT`, and a rank by counting the higher totals, first with no index on the points
and then with one. Redis uses `ZREVRANGE` and `ZREVRANK`. The rank is that of the middle player, and
the answers are checked to be equal. Each time is the median of up to 200 calls from Python.

SQLite runs inside the Python process, with its whole table in memory, so it pays for no network and
no disk. "Redis" includes a round trip over loopback and redis-py's work, as a database server such
as PostgreSQL would need too. "Redis, server only" leaves those out: it is the mean from
`INFO commandstats`.
"""

import random
import sqlite3
import statistics
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import Any

from helpers._core.client import Client

SIZES = (1_000, 100_000, 1_000_000)
TOP, RANK = "top 100", "one rank"
QUERIES = {
    TOP: "SELECT player, points FROM standings ORDER BY points DESC LIMIT 100",
    RANK: "SELECT 1 + COUNT(*) FROM standings"
    " WHERE points > (SELECT points FROM standings WHERE player = :player)",
}


def measure(r: Client, scale: float = 1.0) -> list[dict[str, Any]]:
    rows = []
    for size in SIZES:
        with closing(sqlite3.connect(":memory:")) as database:
            rows += _one_board(r, database, max(1, round(size * scale)), seconds=0.5 * scale)
    return sorted(rows, key=lambda row: row["question"] != TOP)


def _one_board(
    r: Client, database: sqlite3.Connection, size: int, seconds: float
) -> list[dict[str, Any]]:
    middle = _fill(r, database, size)

    def ask_sql(question: str) -> list[Any]:
        return database.execute(QUERIES[question], {"player": middle}).fetchall()

    ask_redis: dict[str, tuple[str, Callable[[], object]]] = {
        TOP: ("zrevrange", lambda: r.zrevrange("standings", 0, 99, withscores=True)),
        RANK: ("zrevrank", lambda: [(1 + r.zrevrank("standings", middle),)]),
    }
    unindexed = {each: _microseconds(partial(ask_sql, each), seconds) for each in QUERIES}
    database.execute("CREATE INDEX by_points ON standings (points, player)")

    rows = []
    for question, (command, ask) in ask_redis.items():
        if ask() != ask_sql(question):
            raise RuntimeError(f"SQLite and Redis disagree about the {question}")
        r.config_resetstat()
        rows.append(
            {
                "question": question,
                "players": size,
                "SQLite, no index (µs)": unindexed[question],
                "SQLite, index (µs)": _microseconds(partial(ask_sql, question), seconds),
                "Redis (µs)": _microseconds(ask, seconds),
                "Redis, server only (µs)": round(
                    r.info("commandstats")[f"cmdstat_{command}"]["usec_per_call"], 1
                ),
            }
        )
    r.delete("standings")
    return rows


def _fill(r: Client, database: sqlite3.Connection, size: int) -> str:
    """Give both stores the same totals. Returns the player in the middle."""
    points = random.Random(size).sample(range(size), size)
    totals = [(f"player{i:07}", total) for i, total in enumerate(points)]
    database.execute("CREATE TABLE standings (player TEXT PRIMARY KEY, points INTEGER)")
    database.executemany("INSERT INTO standings VALUES (?, ?)", totals)
    for first in range(0, size, 10_000):
        r.zadd("standings", dict(totals[first : first + 10_000]))
    return totals[points.index(size // 2)][0]


def _microseconds(ask: Callable[[], object], seconds: float) -> int:
    """The median of 200 calls, or of as few as 5 if they take longer than ``seconds``."""
    times: list[float] = []
    while len(times) < 5 or (len(times) < 200 and sum(times) < seconds):
        started = time.perf_counter()
        ask()
        times.append(time.perf_counter() - started)
    return round(statistics.median(times) * 1e6)
