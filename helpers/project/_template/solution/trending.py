"""The most shared articles, from buckets of time. Stages 10 to 12.

shares:WIDTH:N   sorted set of articles, by their shares in the Nth minute or hour since 1970
"""

from collections import Counter

from common import HOUR, MINUTE, Json, field, now, query_number, r, text, texts, whole
from flask import Blueprint, abort, request

routes = Blueprint("trending", __name__)
# The width of a bucket, and how many of them make the window.
WINDOWS = {"5m": (MINUTE, 5), "1h": (MINUTE, 60), "24h": (HOUR, 24)}
LIFETIMES = {MINUTE: HOUR, HOUR: 24 * HOUR}

# No other request can see the scratch key. Nothing is left behind, so a full Redis may run this.
TOP_OF_SUM = r.register_script("""#!lua flags=allow-oom
local scratch, n = KEYS[1], tonumber(ARGV[1])
redis.call('ZUNIONSTORE', scratch, #KEYS - 1, unpack(KEYS, 2))
local rows = redis.call('ZREVRANGE', scratch, 0, n - 1, 'WITHSCORES')
redis.call('DEL', scratch)
return rows
""")


def bucket(width: int, moment: int) -> str:
    return f"shares:{width}:{moment // width}"


@routes.post("/shares")
def share() -> Json:
    # Counted here first, a thousand shares of one article are one ZINCRBY for each bucket.
    counts = Counter(texts(field("articles"))).items()
    pipe = r.pipeline()
    for width, lifetime in LIFETIMES.items():
        key = bucket(width, now())
        for article, count in counts:
            pipe.zincrby(key, count, article)
        pipe.expire(key, lifetime)
    pipe.execute()
    return {}


@routes.post("/unshares")
def unshare() -> Json:
    article, shared_at = text(field("article")), whole(field("shared_at"), 0, now())
    pipe = r.pipeline()
    for width in LIFETIMES:
        key = bucket(width, shared_at)
        pipe.zincrby(key, -1, article)
        # This drops an article with no shares left, and so a bucket that had expired.
        pipe.zremrangebyscore(key, "-inf", 0)
    pipe.execute()
    return {}


@routes.get("/trending")
def trending() -> Json:
    window, n = request.args.get("window", ""), query_number("n", 10, 1, 100)
    if window not in WINDOWS:
        abort(400, "window is 5m, 1h or 24h")
    width, count = WINDOWS[window]
    keys = [bucket(width, now() - ago * width) for ago in range(count)]
    rows = TOP_OF_SUM(["scratch", *keys], [n])
    best = zip(rows[::2], rows[1::2], strict=True)
    return {"articles": [{"article": name, "shares": int(shares)} for name, shares in best]}
