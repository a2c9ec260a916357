"""Check-ins, streaks and unique visitors. Stages 6 to 8.

checkins:DAY        bitmap with a bit for each account
visitors:DAY:PAGE   HyperLogLog
"""

from common import DAY, Json, field, now, query_number, r, text, texts, whole
from flask import Blueprint, request

routes = Blueprint("counting", __name__)
LAST_ACCOUNT = 99_999
LONGEST_STREAK = 30

# No other request can see the scratch key. Nothing is left behind, so a full Redis may run this.
COUNT_UNION = r.register_script("""#!lua flags=allow-oom
local scratch = KEYS[1]
redis.call('BITOP', 'OR', scratch, unpack(KEYS, 2))
local count = redis.call('BITCOUNT', scratch)
redis.call('DEL', scratch)
return count
""")


def last_days(count: int) -> list[int]:
    """Today first. A day is a number, counted from 1970 in UTC."""
    return [now() // DAY - ago for ago in range(count)]


@routes.post("/checkins")
def check_in() -> Json:
    account, key = whole(field("account"), 0, LAST_ACCOUNT), f"checkins:{now() // DAY}"
    # SETBIT returns the bit that was there, so only one of two racing taps sees a 0.
    was_set, _ = r.pipeline().setbit(key, account, 1).expire(key, 32 * DAY).execute()
    return {"first": not was_set}


@routes.get("/active")
def active() -> Json:
    keys = [f"checkins:{day}" for day in last_days(query_number("days", 1, 1, 7))]
    return {"accounts": COUNT_UNION(["scratch", *keys])}


@routes.get("/accounts/<int:account>/streak")
def streak(account: int) -> Json:
    # A full Redis may refuse a transaction. None is needed, because only today's bit can change.
    pipe = r.pipeline(transaction=False)
    for day in last_days(LONGEST_STREAK + 1):
        pipe.getbit(f"checkins:{day}", whole(account, 0, LAST_ACCOUNT))
    came = pipe.execute()
    if not came[0]:  # Today is not over, so it breaks nothing yet.
        came = came[1:]
    return {"streak": min([*came, 0].index(0), LONGEST_STREAK)}


@routes.post("/visits")
def visit() -> Json:
    key, visitors = f"visitors:{now() // DAY}:{text(field('page'))}", texts(field("visitors"))
    r.pipeline().pfadd(key, *visitors).expire(key, 8 * DAY).execute()
    return {}


@routes.get("/visitors")
def visitors() -> Json:
    page, days = text(request.args.get("page")), query_number("days", 1, 1, 7)
    keys = [f"visitors:{day}:{page}" for day in last_days(days)]
    return {"visitors": r.pfcount(*keys)}  # Given several keys, it counts their union.
