"""Exercises 8. Web hits

The site is public, so anything at all may arrive. Here are five jobs, easiest first. None needs
Flask: each function is the part of a hook or a view that talks to Redis, and gets what it needs
from the request as arguments.
"""

import math
from urllib.parse import unquote

from helpers.practice.authoring import (
    NOW,
    Exercise,
    ZSet,
    call,
    crash,
    given,
    meanwhile,
    resend,
    together,
    wait,
)

PAGES = ["/", "/play", "/shop", "/help"]

# ---------------------------------------------------------------------------------------------
hit = Exercise(
    "count_request",
    title="A name that strangers can't choose",
    prompt="""
        Write `count_request(r, address, pages)`. The `address` is a path, perhaps with a query
        string, and `pages` lists the paths that exist.

        Add 1 in the sorted set `hits`: to the path without its query string if that is one of
        `pages`, and otherwise to `"(unknown)"`. Return that member's new count. Two requests may
        arrive together.
    """,
    example="""
        >>> pages = ["/", "/shop"]
        >>> [count_request(r, address, pages) for address in ["/shop", "/shop?click=7", "/x.php"]]
        [1, 2, 1]
        >>> r.zrange("hits", 0, -1)
        ['(unknown)', '/shop']
    """,
    hints=[
        "Work out the member in Python first. Then one command does the rest.",
        'The path is everything before the first `?`: `address.partition("?")[0]`.',
        "Look the path up in `pages` after cutting the query off, and return what `zincrby` does.",
    ],
)


@hit.starter
def _(r, address, pages):
    raise NotImplementedError


@hit.solution
def _(r, address, pages):
    """
    Whatever arrives, the member is one that we chose, so the set can never hold more than one
    member for each page and one for everything else.

    The query string comes off first. Otherwise every visitor who followed an advert would be
    counted as unknown.
    """
    path = address.partition("?")[0]
    return int(r.zincrby("hits", 1, path if path in pages else "(unknown)"))


@hit.model
def _(db, address, pages):
    path = address.split("?")[0]
    member, hits = path if path in pages else "(unknown)", db.zset("hits")
    hits[member] = hits.get(member, 0) + 1
    return hits[member]


@hit.check(cases=4)
def _(draw):
    """Pages that exist.

    Cut the query string off at the first question mark, before you look the path up.
    """
    page = draw.choice(PAGES)
    for query in ["", f"?click={draw.integer(1, 99)}", "?next=/help?from=ad"]:
        yield call(page + query, PAGES)


@hit.check(cases=3)
def _(draw):
    """Pages that don't.

    All of them share one member, even those that begin like a real page.
    """
    for address in [f"/old/{draw.integer(1, 99)}.php", "/shop/admin", "/x?next=/shop"]:
        yield call(address, PAGES)


@hit.check(cases=1)
def _(draw):
    """Two requests at once."""
    yield together(call("/shop", PAGES), call(draw.each(["/shop", "/x"]), PAGES))


@hit.check(cases=1)
def _(draw):
    """Paths that only look like a page.

    Cut off the query string and nothing else. A path that needs tidying is not one of the pages.
    """
    nearly = ["//x/shop", "/shop/", "/Shop", "/shop#top", "/shop;a=1", "/%73hop", "/shop ", "/sho"]
    for address in [*nearly, "/shop?", "/?a"]:
        yield call(address, PAGES)
    page = f"/{draw.any_name()}"
    for pages in [[page], ["/shop"], []]:
        yield call(f"{page}?a=/shop", pages)


@hit.also_right
def _(r, address, pages):
    found = [page for page in pages if f"{address}?".startswith(f"{page}?")]
    member = found[0] if found else "(unknown)"
    return r.zadd("hits", {member: 1}, incr=True)


@hit.wrong("before you look the path up")
def _(r, address, pages):
    return int(r.zincrby("hits", 1, address if address in pages else "(unknown)"))


@hit.wrong("All of them share one member")
def _(r, address, pages):
    return int(r.zincrby("hits", 1, address.partition("?")[0]))


@hit.wrong("needs tidying")
def _(r, address, pages):
    path = unquote(address.partition("?")[0])
    return int(r.zincrby("hits", 1, path if path in pages else "(unknown)"))


# ---------------------------------------------------------------------------------------------
slow = Exercise(
    "slowest_pages",
    title="Find the bugs: the slowest pages",
    prompt="""
        The sorted set `seconds` holds how long each page takes to load. `slowest_pages(r, n)` is
        the view for `/slowest?n=...`, so `n` is **text**, typed by anybody.

        - If `n` is a whole number from 0 to 50, return `(200, rows)`. The rows are the `n` slowest
          pages, slowest first, as `(path, milliseconds)`, to the nearest whole millisecond. Ties
          stay in Redis's order.
        - For anything else, return `(400, [])`.

        Fetch no more pages than you return. This version is right for `"2"`, on a day when every
        page takes a whole number of seconds.
    """,
    example="""
        >>> r.zadd("seconds", {"/shop": 2.9, "/play": 0.8, "/help": 0.1})
        3
        >>> slowest_pages(r, "2")
        (200, [('/shop', 2900), ('/play', 800)])
        >>> slowest_pages(r, "0"), slowest_pages(r, "lots")
        ((200, []), (400, []))
    """,
    hints=[
        'Try it with `"0"`, `"-1"`, `"51"` and `"lots"`. Then with a page that takes 0.8 seconds.',
        "`score_cast_func=int` has cut the fraction off before you get to multiply.",
        "Catch `ValueError`, check the range, answer 0 without Redis, and use `round`, not `int`.",
    ],
    points=2,
)


@slow.starter
def _(r, n):
    rows = r.zrange("seconds", 0, int(n) - 1, desc=True, withscores=True, score_cast_func=int)
    return 200, [(path, seconds * 1000) for path, seconds in rows]


@slow.solution
def _(r, n):
    """
    Everything about `n` is settled before Redis is asked. Zero is a fair request, but it has to be
    answered in Python, because the range `0 -1` means every member.

    The scores stay as floats until they have been multiplied. Even then `int` would be wrong:
    `1.001 * 1000` comes out a hair under 1001, and would be cut down to 1000.
    """
    try:
        n = int(n)
    except ValueError:
        return 400, []
    if not 0 <= n <= 50:
        return 400, []
    rows = r.zrange("seconds", 0, n - 1, desc=True, withscores=True) if n > 0 else []
    return 200, [(path, round(seconds * 1000)) for path, seconds in rows]


@slow.model
def _(db, n):
    if n not in [str(number) for number in range(51)]:
        return 400, []
    rows = db.zset("seconds").descending()[: int(n)]
    return 200, [(path, round(seconds * 1000)) for path, seconds in rows]


@slow.check(cases=1, fetch_only_result=True)
def _(draw):
    """Parts of a second.

    Multiply first, and then round. int() cuts a fraction off, wherever you use it.
    """
    seconds = draw.each([1.001, 0.8, 0.0126, 0.0124, 0.0004, 0, 4000.0006])
    yield given("seconds", ZSet({"/": 0.1, "/play": 0.1, f"/{draw.any_name()}": seconds}))
    for n in ["1", "2", "3"]:
        yield call(n)


@slow.check(cases=1, fetch_only_result=True)
def _(draw):
    """Asking for no pages.

    Zero is allowed, and needs nothing from Redis.
    """
    yield given("seconds", ZSet({"/": 1, "/play": 2}))
    yield call("0")


@slow.check(cases=1, fetch_only_result=True)
def _(draw):
    """Whatever people type.

    Only a whole number from 0 to 50 gets status 200. If int() refuses the text, the status
    is 400, whatever isdigit() says.
    """
    yield call("5")
    yield given("seconds", ZSet({f"/{number}": number / 8 for number in range(52)}))
    for n in ["50", "9", "51", "100", "-1", "-50", "lots", "", "1.5", "²", "1e1", "nan", "2 pages"]:
        yield call(n)


@slow.also_right
def _(r, n):
    if not n.isdecimal() or int(n) > 50:
        return 400, []
    rows = r.zrevrangebyscore("seconds", "+inf", "-inf", start=0, num=int(n), withscores=True)
    return 200, [(path, int(seconds * 1000 + 0.5)) for path, seconds in rows]


@slow.wrong("Zero is allowed")
def _(r, n):
    if not n.isdecimal() or int(n) > 50:
        return 400, []
    rows = r.zrange("seconds", 0, int(n) - 1, desc=True, withscores=True)
    return 200, [(path, round(seconds * 1000)) for path, seconds in rows]


@slow.wrong("wherever you use it")
def _(r, n):
    if not n.isdecimal() or int(n) > 50:
        return 400, []
    rows = r.zrange("seconds", 0, int(n) - 1, desc=True, withscores=True) if int(n) else []
    return 200, [(path, int(seconds * 1000)) for path, seconds in rows]


@slow.wrong("Only a whole number from 0 to 50")
def _(r, n):
    if not n.isdecimal():
        return 400, []
    rows = r.zrange("seconds", 0, int(n) - 1, desc=True, withscores=True) if int(n) else []
    return 200, [(path, round(seconds * 1000)) for path, seconds in rows]


# ---------------------------------------------------------------------------------------------
move = Exercise(
    "move_counter",
    title="Moving house",
    prompt="""
        Tomo's first counters, at `hits:<path>`, hold months of history. The site now counts in the
        sorted set `hits`, and he wants the old figures added in while it keeps running.

        Write `move_counter(r, path)`. It adds the old counter to the path's score, deletes the
        counter, and returns how many hits it moved. If there is no counter, it changes nothing and
        returns 0.

        No hit may be lost or counted twice, even if the job crashes, a request is delivered twice,
        or two copies of the job run together.
    """,
    example="""
        >>> r.set("hits:/hats", 500), r.zadd("hits", {"/hats": 7})
        (True, 1)
        >>> move_counter(r, "/hats"), move_counter(r, "/hats"), r.zscore("hits", "/hats")
        (500, 0, 507.0)
    """,
    hints=[
        "Delete first, and a crash loses the hits. Add first, and they may be added again.",
        "The amount to add is the reply to a read, so a plain transaction can't do it. What can?",
        "In a script: `GET` the counter, return 0 if that is false, then `ZINCRBY` and `DEL`.",
    ],
    points=2,
)


@move.starter
def _(r, path):
    raise NotImplementedError


@move.solution
def _(r, path):
    """
    The script takes the hits out of one key and puts them in the other in a single step. It needs
    no id to be safe to repeat: the counter is its own record of work still to do, and a second run
    finds it gone.

    It must be `ZINCRBY`. `ZADD` would overwrite the hits that the site has counted since.
    """
    script = """
        local old = redis.call('GET', KEYS[1])
        if not old then
            return 0
        end
        redis.call('ZINCRBY', KEYS[2], old, ARGV[1])
        redis.call('DEL', KEYS[1])
        return tonumber(old)
    """
    return r.eval(script, 2, f"hits:{path}", "hits", path)


@move.model
def _(db, path):
    old = db.pop(f"hits:{path}", 0)
    if old:
        db.zset("hits")[path] = db.zset("hits").get(path, 0) + old
    return old


@move.check(cases=4)
def _(draw):
    """Old hits join new ones.

    Add to the score that is there. A path with no old counter must not gain a member.
    """
    path = draw.choice(PAGES)
    yield given(f"hits:{path}", draw.integer(1, 900))
    yield given("hits", ZSet({path: draw.integer(1, 9)}))
    yield call(path)
    yield call(path)
    yield call("/burrow")


@move.check(cases=1)
def _(draw):
    """A crash part way."""
    yield given("hits:/shop", draw.integer(1, 900))
    yield crash(call("/shop"))


@move.check(cases=1)
def _(draw):
    """Two copies of the job."""
    yield given("hits:/shop", draw.integer(1, 900))
    yield given("hits:/play", 5)
    yield together(call("/shop"), call(draw.each(["/shop", "/play"])))


@move.check(cases=1)
def _(draw):
    """A request is delivered twice.

    Whatever adds the hits must first see for itself that the counter is still there.
    """
    yield given("hits:/shop", draw.integer(1, 900))
    yield resend(call("/shop"))


@move.check(cases=1)
def _(draw):
    """Any path, and any count.

    Move just this path's counter, with all its digits. A counter on 0 is deleted too.
    """
    path = f"/{draw.any_name()}"
    yield given(f"hits:{path}/more", 3)
    for old in [draw.each([1, 123_456_789_012_345]), 0]:
        yield given(f"hits:{path}", old)
        yield call(path)


@move.check(cases=1)
def _(draw):
    """The site keeps running.

    A hit may land on the path's score at any moment. Add to the score, and never replace it.
    """

    def hit(db):
        db.zset("hits")["/shop"] += 1

    yield given("hits:/shop", draw.integer(1, 900))
    yield given("hits", ZSet({"/shop": 7}))
    yield meanwhile(call("/shop"), hit)


@move.also_right
def _(r, path):
    script = """
        local old = tonumber(redis.call('GETDEL', KEYS[1])) or 0
        if old > 0 then redis.call('ZADD', KEYS[2], 'INCR', old, ARGV[1]) end
        return old
    """
    return r.register_script(script)([f"hits:{path}", "hits"], [path])


@move.wrong("left the job half done")
def _(r, path):
    old = int(r.getdel(f"hits:{path}") or 0)
    if old:
        r.zincrby("hits", old, path)
    return old


@move.wrong("Another client can run between")
def _(r, path):
    old = int(r.get(f"hits:{path}") or 0)
    if old:
        r.pipeline().zincrby("hits", old, path).delete(f"hits:{path}").execute()
    return old


@move.wrong("never replace it")
def _(r, path):
    def move(pipe):
        old, score = int(pipe.get(f"hits:{path}") or 0), pipe.zscore("hits", path) or 0
        pipe.multi()
        if old:
            pipe.zadd("hits", {path: score + old})
        pipe.delete(f"hits:{path}")
        return old

    return r.transaction(move, f"hits:{path}", value_from_callable=True)


# ---------------------------------------------------------------------------------------------
admit = Exercise(
    "admit",
    title="One round trip: limit, then count",
    prompt="""
        A gull has been reloading the shop all day, and the shop now tops the chart of hits. Write
        `admit(r, caller, path, now)`, to run before every page, with `now` in Unix seconds.

        - A caller's first 3 requests in each minute of the clock get `(200, None)`. Only these add
          1 to `path` in the sorted set `hits`.
        - Later ones get `(429, wait)`: the seconds until the next minute, rounded up.
        - Tomo wants to see who keeps knocking. So `calls:<caller>:<minute>` counts all of their
          requests, refused or not, and expires 60 seconds after the latest. `<minute>` is the
          number of whole minutes in `now`.

        Every page waits for this, so use **one round trip**, which a crash can't cut in half.
    """,
    example="""
        >>> [admit(r, "gull", "/play", now) for now in [0, 1, 2, 2.5, 60]]
        [(200, None), (200, None), (200, None), (429, 58), (200, None)]
        >>> r.zscore("hits", "/play"), r.get("calls:gull:0")
        (4.0, '4')
    """,
    hints=[
        "Write it first with as many trips as you like. Which command depends on an earlier reply?",
        "In a pipeline, the `ZINCRBY` would be sent before you knew whether to send it.",
        "Move the commands and the `if` into a script that returns the count. The status and the "
        "wait can stay in Python.",
    ],
    points=3,
)


@admit.starter
def _(r, caller, path, now):
    raise NotImplementedError


@admit.solution
def _(r, caller, path, now):
    """
    One write depends on the reply to another, so the decision has to be made in Redis. Only that
    much moves into Lua. The wait needs nothing from Redis, and in Python its fraction is safe until
    we round it up.

    The path goes in `ARGV`. It is a stranger's text, and must never become part of the script.
    """
    script = """
        local count = redis.call('INCR', KEYS[1])
        redis.call('EXPIRE', KEYS[1], 60)
        if count <= 3 then
            redis.call('ZINCRBY', KEYS[2], 1, ARGV[1])
        end
        return count
    """
    count = r.eval(script, 2, f"calls:{caller}:{int(now // 60)}", "hits", path)
    return (200, None) if count <= 3 else (429, math.ceil(60 - now % 60))


@admit.model
def _(db, caller, path, now):
    key = f"calls:{caller}:{int(now // 60)}"
    db[key] = db.get(key, 0) + 1
    db.expire(key, 60)
    if db[key] > 3:
        return 429, math.ceil(60 - now % 60)
    db.zset("hits")[path] = db.zset("hits").get(path, 0) + 1
    return 200, None


@admit.check(cases=1, round_trips=1)
def _(draw):
    """Three a minute.

    A refused request is not a hit, and its wait is rounded up. As a minute opens, that is 60.
    """
    second = draw.each([10.75, 0, 0.25, 30, 59, 59.75])
    yield wait(second)
    for _ in range(4):
        yield call("gull", draw.choice(PAGES), NOW)
    yield call("ada", "/", NOW)
    for pause in [(60 - second) / 2] * 2:
        yield wait(pause)
        yield call("gull", "/", NOW)


@admit.check(cases=1)
def _(draw):
    """A path with quotes, which must travel in ARGV and not in the script's text."""
    yield call(draw.any_name(), f"/{draw.any_name()}", NOW)


@admit.check(cases=1)
def _(draw):
    """A crash part way."""
    yield crash(call("ada", "/", NOW))


@admit.check(cases=1, round_trips=1)
def _(draw):
    """The time that you are told.

    Go by the argument now, even near 0. The server's own clock may disagree with it.
    """
    for now in [0, 0, 0, 0, 59.999, 60]:
        yield call("gull", "/", now)


@admit.also_right
def _(r, caller, path, now):
    script = """
        local before = tonumber(redis.call('GET', KEYS[1])) or 0
        redis.call('SET', KEYS[1], before + 1, 'EX', 60)
        if before >= 3 then return math.ceil(60 - ARGV[2] % 60) end
        redis.call('ZINCRBY', KEYS[2], 1, ARGV[1])
    """
    seconds = r.eval(script, 2, f"calls:{caller}:{int(now // 60)}", "hits", path, now)
    return 429 if seconds else 200, seconds


@admit.wrong("A refused request is not a hit")
def _(r, caller, path, now):
    key = f"calls:{caller}:{int(now // 60)}"
    count, _, _ = r.pipeline().incr(key).expire(key, 60).zincrby("hits", 1, path).execute()
    return (200, None) if count <= 3 else (429, math.ceil(60 - now % 60))


@admit.wrong("too many round trips")
def _(r, caller, path, now):
    key = f"calls:{caller}:{int(now // 60)}"
    if r.pipeline().incr(key).expire(key, 60).execute()[0] > 3:
        return 429, math.ceil(60 - now % 60)
    r.zincrby("hits", 1, path)
    return 200, None


@admit.wrong("must travel in ARGV")
def _(r, caller, path, now):
    script = f"""
        local count = redis.call('INCR', KEYS[1])
        redis.call('EXPIRE', KEYS[1], 60)
        if count <= 3 then redis.call('ZINCRBY', KEYS[2], 1, '{path}') end
        return count
    """
    count = r.eval(script, 2, f"calls:{caller}:{int(now // 60)}", "hits")
    return (200, None) if count <= 3 else (429, math.ceil(60 - now % 60))


@admit.wrong("As a minute opens")
def _(r, caller, path, now):
    script = """
        local count = redis.call('INCR', KEYS[1])
        redis.call('EXPIRE', KEYS[1], 60)
        return count > 3 or not redis.call('ZINCRBY', KEYS[2], 1, ARGV[1])
    """
    refused = r.eval(script, 2, f"calls:{caller}:{int(now // 60)}", "hits", path)
    return (429, math.ceil(-now % 60)) if refused else (200, None)


# ---------------------------------------------------------------------------------------------
capped = Exercise(
    "count_with_bounds",
    title="How sure is that count?",
    prompt="""
        Space-Saving can overcount, and Ines wants to know by how much, path by path. Write
        `count_with_bounds(r, path, capacity)`, which counts a hit in the sorted set `hits`.

        - A path that is in the set gains 1. So does a new one, while there is room.
        - If the set already has `capacity` members, a new path replaces the one that `ZPOPMIN`
          would take, and gets that member's score plus 1.
        - The hash `inherited` records the score that a path took over. It has fields only for paths
          that inherited something *and are still in the set*, or it would grow without bound.

        Return `(at_least, at_most)`: the hits that this path has certainly had, and the most that
        it can have had. Use **one round trip**. Two requests may arrive together. `HDEL key field`
        removes a field from a hash.
    """,
    example="""
        >>> gone = r.delete("hits")  # Start afresh.
        >>> [count_with_bounds(r, path, 2) for path in ["/a", "/a", "/a", "/b", "/c", "/c"]]
        [(1, 1), (2, 2), (3, 3), (1, 1), (1, 2), (2, 3)]
        >>> r.hgetall("inherited")
        {'/c': '1'}
    """,
    hints=[
        "Start from the lesson's script. The score is `at_most`. How much of it was earned?",
        "When you pop a member, `HDEL` its field, and `HSET` the newcomer's to the popped score.",
        "On later hits, the inherited part has to come from `HGET`, with `tonumber(...) or 0`. "
        "Return `{score - inherited, score}`.",
    ],
    points=4,
)


@capped.starter
def _(r, path, capacity):
    raise NotImplementedError


@capped.solution
def _(r, path, capacity):
    """
    A score has two parts. What the path has earned since it last came in is certain. What it
    inherited may or may not have been its own, from an earlier stay. A popular page that has never
    been dropped inherited nothing, so its count is known to be exact.

    The `HDEL` is easy to forget, since no reply depends on it. Without it, the hash would keep a
    field for each path that was ever dropped: the very leak that the capacity is there to stop.
    """
    script = """
        local hits, inherited = KEYS[1], KEYS[2]
        local path, capacity = ARGV[1], tonumber(ARGV[2])
        if not redis.call('ZSCORE', hits, path) and redis.call('ZCARD', hits) >= capacity then
            local quietest = redis.call('ZPOPMIN', hits)  -- member, score
            redis.call('HDEL', inherited, quietest[1])
            redis.call('HSET', inherited, path, tonumber(quietest[2]))
            redis.call('ZADD', hits, quietest[2], path)
        end
        local score = tonumber(redis.call('ZINCRBY', hits, 1, path))
        local doubtful = tonumber(redis.call('HGET', inherited, path)) or 0
        return {score - doubtful, score}
    """
    return tuple(r.eval(script, 2, "hits", "inherited", path, capacity))


@capped.model
def _(db, path, capacity):
    hits, inherited = db.zset("hits"), db.setdefault("inherited", {})
    if path not in hits and len(hits) >= capacity:
        quietest, _ = hits.ascending()[0]
        inherited.pop(quietest, None)
        hits[path] = inherited[path] = hits.pop(quietest)
    hits[path] = hits.get(path, 0) + 1
    return hits[path] - inherited.get(path, 0), hits[path]


@capped.check(cases=3, round_trips=1)
def _(draw):
    """The set fills up.

    A path that is already in a full set replaces nobody.
    """
    paths = draw.sample(PAGES, 2, 3)
    for path in paths + paths[::-1]:
        yield call(path, len(paths))


@capped.check(cases=3, round_trips=1)
def _(draw):
    """A newcomer, and its next hit.

    It takes over the lowest score, and that part of its count stays in doubt on later hits.
    """
    yield given("hits", ZSet({"/": 20, "/help": draw.integer(1, 9)}))
    yield call("/shop", 2)
    yield call("/shop", 2)


@capped.check(cases=1, round_trips=1)
def _(draw):
    """A crawler.

    When a path leaves the sorted set, its field must leave the hash.
    """
    capacity, prefix = draw.each([1, 2, 3]), f"/{draw.any_name()}"
    for n in range(2 * capacity + 1):
        yield call(f"{prefix}{n}", capacity)
    yield call(f"{prefix}0", capacity)


@capped.check(cases=1)
def _(draw):
    """Two newcomers, and room for one."""
    yield given("hits", ZSet({"/": draw.integer(2, 9)}))
    yield together(call("/shop", 2), call(draw.each(["/help", "/shop"]), 2))


@capped.check(cases=1, round_trips=1)
def _(draw):
    """A larger set, and larger counts.

    Compare the capacity as a number, and keep every digit of what is inherited.
    """
    lowest = draw.each([9, 123_456_789_012_345])
    yield given("hits", ZSet({f"/p{n}": lowest + n // 2 for n in range(9)}))
    for path in ["/shop", "/help", "/help", "/play", "/p8"]:
        yield call(path, 10)


@capped.also_right
def _(r, path, capacity):
    script = """
        local score = redis.call('ZADD', KEYS[1], 'XX', 'INCR', 1, ARGV[1])
        if score then return {score, redis.call('HGET', KEYS[2], ARGV[1]) or 0} end
        local base = 0
        if redis.call('ZCARD', KEYS[1]) >= tonumber(ARGV[2]) then
            local last = redis.call('ZRANGE', KEYS[1], 0, 0, 'WITHSCORES')
            base = tonumber(last[2])
            redis.call('ZREM', KEYS[1], last[1])
            redis.call('HDEL', KEYS[2], last[1])
            redis.call('HSET', KEYS[2], ARGV[1], base)
        end
        redis.call('ZADD', KEYS[1], base + 1, ARGV[1])
        return {base + 1, base}
    """
    score, base = map(float, r.eval(script, 2, "hits", "inherited", path, capacity))
    return score - base, score


@capped.wrong("its field must leave the hash")
def _(r, path, capacity):
    script = """
        local path, full = ARGV[1], redis.call('ZCARD', KEYS[1]) >= tonumber(ARGV[2])
        if full and not redis.call('ZSCORE', KEYS[1], path) then
            local base = tonumber(redis.call('ZPOPMIN', KEYS[1])[2])
            redis.call('HSET', KEYS[2], path, base)
            redis.call('ZADD', KEYS[1], base, path)
        end
        local score = tonumber(redis.call('ZINCRBY', KEYS[1], 1, path))
        return {score - (redis.call('HGET', KEYS[2], path) or 0), score}
    """
    return tuple(r.eval(script, 2, "hits", "inherited", path, capacity))


@capped.wrong("stays in doubt on later hits")
def _(r, path, capacity):
    script = """
        local path, base = ARGV[1], 0
        local full = redis.call('ZCARD', KEYS[1]) >= tonumber(ARGV[2])
        if full and not redis.call('ZSCORE', KEYS[1], path) then
            local quietest = redis.call('ZPOPMIN', KEYS[1])
            base = tonumber(quietest[2])
            redis.call('HDEL', KEYS[2], quietest[1])
            redis.call('HSET', KEYS[2], path, base)
        end
        local score = tonumber(redis.call('ZINCRBY', KEYS[1], base + 1, path))
        return {score - base, score}
    """
    return tuple(r.eval(script, 2, "hits", "inherited", path, capacity))
