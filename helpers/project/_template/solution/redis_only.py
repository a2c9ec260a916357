"""Scores in Redis alone. This is enough for stages 2 to 17, and ledger.py then replaces it.

award:ID   exists for a day after an award has been counted
"""

from collections.abc import Callable
from typing import Any

from common import ALL_TIME, DAY, WEEK, now, r, weekly
from redis import Redis

# The id and both boards change in one step, so no crash or race can come between them.
AWARD = r.register_script("""
local receipt, all_time, weekly = KEYS[1], KEYS[2], KEYS[3]
local player, points, receipt_ttl, weekly_ttl = ARGV[1], ARGV[2], ARGV[3], ARGV[4]
if redis.call('SET', receipt, 1, 'NX', 'EX', receipt_ttl) then
  redis.call('ZINCRBY', all_time, points, player)
  redis.call('ZINCRBY', weekly, points, player)
  redis.call('EXPIRE', weekly, weekly_ttl)
end
return redis.call('ZSCORE', all_time, player) or 0
""")

SPEND = r.register_script("""
local board, player, price = KEYS[1], ARGV[1], tonumber(ARGV[2])
if tonumber(redis.call('ZSCORE', board, player) or 0) < price then return nil end
return redis.call('ZINCRBY', board, -price, player)
""")


def change_score(player: str, points: int, award_id: str | None = None) -> int | None:
    """The new score, or None if the player cannot pay. A purchase has no id."""
    if award_id is None:
        price = -points
        score = SPEND([ALL_TIME], [player, price])
    else:
        keys = [f"award:{award_id}", ALL_TIME, weekly(now())]
        score = AWARD(keys, [player, points, DAY, 2 * WEEK])
    return None if score is None else int(score)


def read(command: Callable[[Redis], Any]) -> Any:
    return command(r)
