"""A leaderboard as lessons 1 and 2 build it: one sorted set, whose scores are the players' own.

Copy this file and make it yours. Each write is one command or one transaction, so two processes
never lose each other's points. ``Leaderboard`` adds shared ranks, tie-breaks, event ids, merging,
and a guard against a client that sends a write twice.
"""

from datetime import datetime
from typing import Any

from redis import Redis

LEAGUE = "league"  # everyone's total
BEST = "best"  # everyone's best run
KEEP_WEEK_SECONDS = 14 * 24 * 60 * 60


def add_points(r: Redis, player: str, points: float) -> Any:
    """Add to the player's total, which starts at 0, and return it.

    Redis does the sum. If Python read the total, added and wrote it back, an award that came in
    between would be lost.
    """
    return r.zincrby(LEAGUE, points, player)


def record_best(r: Redis, player: str, score: float) -> None:
    """Keep the player's best score. With GT, a worse one changes nothing."""
    r.zadd(BEST, {player: score}, gt=True)


def week_key(when: datetime) -> str:
    """Each ISO week has a board. Its year is %G, which around New Year is not %Y."""
    return f"week:{when:%G-W%V}"


def record_weekly(r: Redis, player: str, score: float, when: datetime) -> None:
    """The same on that week's board, which clears itself away."""
    with r.pipeline() as pipe:  # one transaction, so that no board is left without a TTL
        pipe.zadd(week_key(when), {player: score}, gt=True)
        pipe.expire(week_key(when), KEEP_WEEK_SECONDS, nx=True)
        pipe.execute()


def place(r: Redis, key: str, player: str) -> int | None:
    """Where the player is listed: 1 for the leader, and ``None`` if they are not on the board."""
    position: Any = r.zrevrank(key, player)
    return None if position is None else position + 1


def page(r: Redis, key: str, number: int, size: int = 10) -> Any:
    """The (player, score) pairs on one page, best first. Pages count from 1."""
    if number < 1 or size < 1:  # Redis would count a negative position from the other end
        raise ValueError(f"number and size must be 1 or more, not {number} and {size}")
    start = (number - 1) * size
    return r.zrange(key, start, start + size - 1, desc=True, withscores=True)


def around(r: Redis, key: str, player: str, size: int = 5) -> Any:
    """The pairs around the player, who is as near the middle as the board's ends allow."""
    if size < 1:
        raise ValueError(f"size must be 1 or more, not {size}")
    start = 0
    while True:
        with r.pipeline() as pipe:  # one transaction, so that all three see the same board
            pipe.zrange(key, start, start + size - 1, desc=True, withscores=True)
            pipe.zrevrank(key, player)
            pipe.zcard(key)
            rows, position, members = pipe.execute()
        if position is None:
            return []
        right_start = max(0, min(position - (size - 1) // 2, members - size))
        if start == right_start:
            return rows
        start = right_start  # read from there, and check that the player has not moved meanwhile
