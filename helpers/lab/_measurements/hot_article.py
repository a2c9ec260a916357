"""One article with 100,000 shares in a minute.

The shares go to one shard of a `Trending` with its three usual windows, spread evenly over sixty
seconds of a moved clock, in calls of three sizes. The server's CPU time is by `INFO cpu`, and
"busy" is that time as a part of the minute. "Counted" is read back from the five-minute window.
"""

from typing import Any

from helpers._core.client import Client
from helpers.lab._clock import Clock
from helpers.lab._measurements._traffic import server_cpu_seconds, share_ids
from helpers.trending import Share, Trending

SHARES, ARTICLE = 100_000, "secret-level-found"


def measure(r: Client, scale: float = 1.0) -> list[dict[str, Any]]:
    rows = []
    for batch in (1, 10, 250):
        clock, ids = Clock(), share_ids()
        board = Trending(r, "news", clock=clock)
        calls, before = max(1, round(SHARES * scale / batch)), server_cpu_seconds(r)
        for _ in range(calls):
            clock.advance(60 / calls)
            board.record([Share(next(ids), ARTICLE, clock()) for _ in range(batch)])
        spent = server_cpu_seconds(r) - before
        rows.append(
            {
                "shares to a call": batch,
                "counted": board.count(300, ARTICLE),
                "server CPU (s)": round(spent, 2),
                "busy (%)": round(100 * spent / 60, 1),
            }
        )
        board.clear()
    return rows
