"""Scores: awards, purchases and the boards. Stages 2 to 5 and 13 to 15.

board:all       sorted set of players, by all-time score
board:week:T    the same for the week that began at time T, until it is too old to be last week's
"""

from collections.abc import Iterable

from common import ALL_TIME, WEEK, Json, field, now, query_number, r, text, weekly, whole
from flask import Blueprint, abort, request
from ledger import change_score, read  # Before stage 18, import these from redis_only.

routes = Blueprint("boards", __name__)

# The position, the rows and the count are read in one step, so they are all of one moment.
# Returns the first row's position, how many players have a higher score than it, and the rows.
AROUND = r.register_script("""
local board, player, reach = KEYS[1], ARGV[1], tonumber(ARGV[2])
local position = redis.call('ZREVRANK', board, player)
if not position then return nil end
local start = math.max(position - reach, 0)
local rows = redis.call('ZREVRANGE', board, start, position + reach, 'WITHSCORES')
return {start, redis.call('ZCOUNT', board, '(' .. rows[2], '+inf'), rows}
""")


def ranked(entries: Iterable[tuple[str, float]], start: int = 0, higher: int = 0) -> list[Json]:
    """Rows with ranks that ties share. The first is at position `start`, below `higher` scores."""
    found: list[Json] = []
    rank = 1 + higher
    for position, (player, score) in enumerate(entries, start):
        if found and score < found[-1]["score"]:
            rank = 1 + position
        found.append({"player": player, "score": int(score), "rank": rank})
    return found


@routes.post("/awards")
def award() -> Json:
    player, points = text(field("player")), whole(field("points"), 1, 1_000_000)
    return {"score": change_score(player, points, text(field("id")))}


@routes.post("/purchases")
def purchase() -> Json:
    player, price = text(field("player")), whole(field("points"), 1, 1_000_000)
    score = change_score(player, -price)
    if score is None:
        abort(409, "not enough points")
    return {"score": score}


@routes.get("/players/<player>")
def player_score(player: str) -> Json:
    score = read(lambda r: r.zscore(ALL_TIME, player))
    if score is None:
        abort(404, "no such player")
    return {"score": int(score)}


@routes.get("/top")
def top() -> Json:
    boards = {"all": ALL_TIME, "week": weekly(now()), "last-week": weekly(now() - WEEK)}
    period, n = request.args.get("period", "all"), query_number("n", 10, 1, 100)
    if period not in boards:
        abort(400, "period is all, week or last-week")
    entries = read(lambda r: r.zrevrange(boards[period], 0, n - 1, withscores=True))
    return {"players": ranked(entries)}


@routes.get("/players/<player>/around")
def around(player: str) -> Json:
    reach = query_number("reach", 2, 0, 10)
    strip = read(lambda r: AROUND([ALL_TIME], [player, reach], client=r))
    if strip is None:
        abort(404, "no such player")
    start, higher, rows = strip
    entries = zip(rows[::2], map(float, rows[1::2]), strict=True)
    return {"players": ranked(entries, start, higher)}
