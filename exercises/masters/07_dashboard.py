"""Exercises 7. A dashboard

The monitor is on the wall, and now everybody wants something added to it. Here are five jobs,
easiest first. A name or an id may be any text.
"""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from helpers.practice.authoring import (
    Bits,
    Exercise,
    Sketch,
    ZSet,
    call,
    crash,
    given,
    meanwhile,
    resend,
    together,
    wait,
)

DAYS = ["2026-03-02", "2026-03-03", "2026-03-04", "2026-03-05"]
WEEK = 7 * 24 * 60 * 60

# ---------------------------------------------------------------------------------------------
trend = Exercise(
    "order_counts",
    title="The last few days",
    prompt="""
        Ines wants a little chart of recent orders. Each day has a counter at `<day>:orders`, unless
        it had no orders.

        Write `order_counts(r, days)`. It returns a list of whole numbers, one for each day in the
        list `days` and in the same order, using at most **one round trip**. `days` may be empty.
    """,
    example="""
        >>> r.set("2026-03-02:orders", 60)
        True
        >>> order_counts(r, ["2026-03-01", "2026-03-02"])
        [0, 60]
    """,
    hints=[
        "A pipeline can fetch several keys at once, and so can one command from lesson 0.",
        "Each reply is text, or `None` for a day with no counter.",
        "Queue a `get` for each day, then apply `int(reply or 0)` to what `execute` returns.",
    ],
)


@trend.starter
def _(r, days):
    raise NotImplementedError


@trend.solution
def _(r, days):
    """
    The replies come back in the order of the commands, so a quiet day keeps its place in the list
    and only needs turning from `None` into 0.

    `MGET` is as good. With no days, an empty pipeline sends nothing, and returns an empty list.
    """
    pipe = r.pipeline()
    for day in days:
        pipe.get(f"{day}:orders")
    return [int(reply or 0) for reply in pipe.execute()]


@trend.model
def _(db, days):
    return [db.get(f"{day}:orders", 0) for day in days]


@trend.check(round_trips=1, cases=6)
def _(draw):
    """A number for each day."""
    days = draw.sample(DAYS, 2, 4)
    for day in days:
        yield given(f"{day}:orders", draw.integer(1, 99))
    yield call(days)


@trend.check(round_trips=1, cases=1)
def _(draw):
    """A day with no orders, and no days at all.

    A day with no counter keeps its place in the list, as 0. No days give an empty list.
    """
    yield given(f"{draw.each(DAYS)}:orders", draw.each([7, 0, 123_456_789_012_345]))
    yield call(DAYS)
    yield call([*DAYS[::-1], *DAYS[:2]])
    yield call(DAYS[:1])
    yield call([])


@trend.also_right
def _(r, days):
    replies = r.mget([f"{day}:orders" for day in days]) if days else []
    return [0 if reply is None else int(reply) for reply in replies]


@trend.wrong("too many round trips")
def _(r, days):
    return [int(r.get(f"{day}:orders") or 0) for day in days]


@trend.wrong("keeps its place")
def _(r, days):
    return [int(reply) for reply in r.mget([f"{day}:orders" for day in days]) if reply]


# ---------------------------------------------------------------------------------------------
screen = Exercise(
    "personal_screen",
    title="Make it one round trip: a player's own screen",
    prompt="""
        Players want a dashboard too. `personal_screen(r, day, player, user_id)` reads the lesson's
        keys for `day`, which the code below names, and returns a dictionary:

        - `"visitors"`: the day's estimate;
        - `"checked_in"`: `True` or `False`, for `user_id`;
        - `"points"`: the player's points, or 0;
        - `"place"`: their position from the top, counting from 1, or `None` if they have not
          played. A player who has played and scored 0 has a place, and ties go as in `ZREVRANK`.

        The code below is right, and makes up to four trips. Make it **one round trip**.
    """,
    example="""
        >>> r.zadd("2026-03-02:points", {"ada": 900, "ben": 700})
        2
        >>> personal_screen(r, "2026-03-02", "ben", 1)
        {'visitors': 0, 'checked_in': False, 'points': 700.0, 'place': 2}
    """,
    hints=[
        "The `if` needs a reply before the next command is sent. Does that command need the `if`?",
        "It does no harm to ask for the rank of somebody who isn't there. The reply is `None`.",
        "Queue all four reads, unpack `execute()`, and only then decide. Compare the rank with "
        "`None`, because the leader's is 0.",
    ],
    points=2,
)


@screen.starter
def _(r, day, player, user_id):
    points, place = r.zscore(f"{day}:points", player), None
    if points is not None:
        place = r.zrevrank(f"{day}:points", player) + 1
    return {
        "visitors": r.pfcount(f"{day}:visitors"),
        "checked_in": r.getbit(f"{day}:checkins", user_id) == 1,
        "points": points or 0,
        "place": place,
    }


@screen.solution
def _(r, day, player, user_id):
    """
    The old code looked as if it needed one reply before it could send the next command. But a read
    changes nothing, so we can ask for everything that we might want, and decide afterwards.

    The transaction brings a second gain. The points and the place now describe the same instant.
    """
    pipe = r.pipeline()
    pipe.pfcount(f"{day}:visitors")
    pipe.getbit(f"{day}:checkins", user_id)
    pipe.zscore(f"{day}:points", player)
    pipe.zrevrank(f"{day}:points", player)
    visitors, bit, points, position = pipe.execute()
    return {
        "visitors": visitors,
        "checked_in": bit == 1,
        "points": points or 0,
        "place": None if position is None else position + 1,
    }


@screen.model
def _(db, day, player, user_id):
    board = db.zset(f"{day}:points")
    order = [name for name, _ in board.descending()]
    return {
        "visitors": len(db.get(f"{day}:visitors", ())),
        "checked_in": user_id in db.get(f"{day}:checkins", ()),
        "points": board.get(player, 0),
        "place": order.index(player) + 1 if player in board else None,
    }


@screen.check(round_trips=1, cases=5)
def _(draw):
    """A player in the middle of the board."""
    day = draw.choice(DAYS)
    yield given(f"{day}:points", ZSet(ada=900, ben=draw.integer(100, 800), cleo=50, dev=40))
    yield given(f"{day}:visitors", Sketch(draw.sample(["a", "b", "c"], 1, 3)))
    yield given(f"{day}:checkins", Bits({1, 9}))
    yield call(day, "ben", draw.choice([1, 2, 9]))


@screen.check(round_trips=1, cases=2)
def _(draw):
    """Zero is not the same as nothing.

    The leader's position is 0, a player may have 0 points, and only an absent player has no place.
    """
    yield given("2026-03-02:points", ZSet(ada=draw.integer(1, 900), ben=0))
    for player in ["ada", "ben", "zoe"]:
        yield call("2026-03-02", player, 0)


@screen.check(round_trips=1, cases=1)
def _(draw):
    """Any board, and any day's check-ins.

    Points keep their sign and their fraction, and tied players have different places.
    """
    day, board = draw.each(DAYS), draw.any_board()
    yield given(f"{day}:points", board)
    yield given(f"{day}:checkins", draw.any_bits())
    for player, user_id in zip([*board, "zoe"], [0, 7, 8, 1001, 1, 2, 999_999], strict=False):
        yield call(day, player, user_id)


@screen.also_right
def _(r, day, player, user_id):
    script = """
        return {
            redis.call('PFCOUNT', KEYS[1]),
            redis.call('GETBIT', KEYS[2], ARGV[2]),
            redis.call('ZSCORE', KEYS[3], ARGV[1]) or '0',
            (redis.call('ZREVRANK', KEYS[3], ARGV[1]) or -1) + 1,
        }
    """
    keys = [f"{day}:{figure}" for figure in ["visitors", "checkins", "points"]]
    seen, bit, points, place = r.eval(script, 3, *keys, player, user_id)
    return {
        "visitors": seen,
        "checked_in": bit == 1,
        "points": float(points),
        "place": place or None,
    }


@screen.wrong("The leader's position is 0")
def _(r, day, player, user_id):
    pipe = r.pipeline().pfcount(f"{day}:visitors").getbit(f"{day}:checkins", user_id)
    pipe.zscore(f"{day}:points", player).zrevrank(f"{day}:points", player)
    seen, bit, points, position = pipe.execute()
    place = position + 1 if position else None
    return {"visitors": seen, "checked_in": bit == 1, "points": points or 0, "place": place}


@screen.wrong("too many round trips")
def _(r, day, player, user_id):
    pipe = r.pipeline().pfcount(f"{day}:visitors").getbit(f"{day}:checkins", user_id)
    seen, bit, points = pipe.zscore(f"{day}:points", player).execute()
    place = None if points is None else r.zrevrank(f"{day}:points", player) + 1
    return {"visitors": seen, "checked_in": bit == 1, "points": points or 0, "place": place}


# ---------------------------------------------------------------------------------------------
order = Exercise(
    "count_order",
    title="Find the bugs: orders on the wrong day",
    prompt="""
        The hat shop has opened abroad, and each branch wants its own midnight.
        `count_order(r, at, zone)` counts an order that was placed at the Unix time `at`, in a time
        zone such as `"America/New_York"`. It returns that day's total.

        - The counter is `<zone>:<day>:orders`, where the day is the order's date *in that zone*.
        - Each order sets its counter's time to live to one week, counted from now.
        - If the process dies part way, the order is counted with its time to live, or not at all.

        New York's evening orders are turning up on the next day, and a few counters never expire.
    """,
    example="""
        >>> count_order(r, 1772425800, "America/New_York")  # 04:30 UTC on 2 March
        1
        >>> r.keys("America/*")
        ['America/New_York:2026-03-01:orders']
    """,
    hints=[
        "In which zone is the date worked out? And what is left if only the first command is sent?",
        "`from zoneinfo import ZoneInfo`. `ZoneInfo(zone)` can stand wherever `UTC` does.",
        "Use `datetime.fromtimestamp(at, ZoneInfo(zone))`, and send both commands in a pipeline.",
    ],
    points=2,
)


@order.starter
def _(r, at, zone):
    day = datetime.fromtimestamp(at, UTC).date()
    total = r.incr(f"{zone}:{day}:orders")
    r.expire(f"{zone}:{day}:orders", WEEK)
    return total


@order.solution
def _(r, at, zone):
    """
    A moment has no date until you say where. `ZoneInfo` knows each zone's summer time as well,
    which a fixed number of hours does not.

    The day comes from the order's own time, so an order that is reported late still lands on the
    right day. The transaction leaves no gap between the count and its time to live.
    """
    day = datetime.fromtimestamp(at, ZoneInfo(zone)).date()
    key = f"{zone}:{day}:orders"
    total, _ = r.pipeline().incr(key).expire(key, WEEK).execute()
    return total


@order.model
def _(db, at, zone):
    key = f"{zone}:{datetime.fromtimestamp(at, ZoneInfo(zone)):%Y-%m-%d}:orders"
    db[key] = db.get(key, 0) + 1
    db.expire(key, WEEK)
    return db[key]


@order.check(cases=1)
def _(draw):
    """Either side of a branch's midnight.

    Take the date in the branch's own zone, and remember that clocks change in summer.
    """
    zone = draw.each(["America/New_York", "Europe/Oslo", "Asia/Kolkata", "Pacific/Auckland"])
    # Winter, summer, the midnights on each side of New York's changes of clock, and a New Year.
    for month, day in [(2, draw.integer(1, 28)), (7, 1), (3, 9), (3, 10), (11, 2), (11, 3), (1, 1)]:
        midnight = int(datetime(2025, month, day, tzinfo=ZoneInfo(zone)).timestamp())
        for at in [midnight - 1, midnight, midnight - 0.25]:
            yield call(at, zone)


@order.check(cases=2)
def _(draw):
    """A second order that day.

    Every order starts the week again.
    """
    yield call(1772409600, "UTC")
    yield wait(draw.any_pause(WEEK))
    yield call(1772410000, "UTC")


@order.check(cases=1)
def _(draw):
    """A crash part way."""
    yield crash(call(1772409600, "UTC"))
    yield wait(60)
    yield crash(call(1772409660, "UTC"))


@order.also_right
def _(r, at, zone):
    script = "local n = redis.call('INCR', KEYS[1]) redis.call('EXPIRE', KEYS[1], ARGV[1]) return n"
    local = datetime.fromtimestamp(at, UTC).astimezone(ZoneInfo(zone))
    return r.eval(script, 1, f"{zone}:{local.date()}:orders", WEEK)


@order.wrong("left the job half done")
def _(r, at, zone):
    key = f"{zone}:{datetime.fromtimestamp(at, ZoneInfo(zone)).date()}:orders"
    total = r.incr(key)
    r.expire(key, WEEK)
    return total


@order.wrong("clocks change in summer")
def _(r, at, zone):
    offset = datetime(2026, 3, 2, tzinfo=ZoneInfo(zone)).utcoffset()
    key = f"{zone}:{(datetime.fromtimestamp(at, UTC) + offset).date()}:orders"
    return r.pipeline().incr(key).expire(key, WEEK).execute()[0]


@order.wrong("clocks change in summer")
def _(r, at, zone):
    utc = datetime.fromtimestamp(at, UTC).replace(tzinfo=None)
    key = f"{zone}:{(utc + ZoneInfo(zone).utcoffset(utc)).date()}:orders"
    return r.pipeline().incr(key).expire(key, WEEK).execute()[0]


# ---------------------------------------------------------------------------------------------
till = Exercise(
    "close_till",
    title="Closing the till",
    prompt="""
        The shop adds each sale to two counters, `till:orders` and `till:pence`. A missing counter
        counts as 0.

        Write `close_till(r)`, which returns `(orders, pence)` as whole numbers and deletes both
        counters. Ines and Tomo may press the button at the same moment. Then one of them must get
        both figures, and the other `(0, 0)`. A crash must not leave one counter without the other.
        The shop stays open, and every sale must be in this report or the next.
    """,
    example="""
        >>> r.mset({"till:orders": 3, "till:pence": 1497})
        True
        >>> close_till(r), close_till(r)
        ((3, 1497), (0, 0))
    """,
    hints=[
        "What becomes of a sale that lands after you have read, but before you delete?",
        "The delete doesn't depend on what was read, so reads and writes can share a transaction.",
        "Queue `get`, `get` and `delete` on `r.pipeline()`, and convert the first two replies.",
    ],
    points=2,
)


@till.starter
def _(r):
    raise NotImplementedError


@till.solution
def _(r):
    """
    Reading and clearing are one step, so each sale falls either before it, and is in this report,
    or after it, and is in the next. None can be deleted unread, or reported twice.

    `GETDEL` does that for one key. Two of them are still two steps, even in a single round trip
    with `transaction=False`, and the orders could go to Ines while the money went to Tomo.
    """
    pipe = r.pipeline()
    pipe.get("till:orders")
    pipe.get("till:pence")
    pipe.delete("till:orders", "till:pence")
    orders, pence, _ = pipe.execute()
    return int(orders or 0), int(pence or 0)


@till.model
def _(db):
    return db.pop("till:orders", 0), db.pop("till:pence", 0)


def some_sales(draw):
    yield given("till:orders", draw.integer(1, 9))
    yield given("till:pence", draw.integer(199, 999))


@till.check(cases=3)
def _(draw):
    """Closing twice.

    The second time there are no counters, and the answer is (0, 0).
    """
    yield from some_sales(draw)
    yield call()
    yield call()


@till.check(cases=1)
def _(draw):
    """Two people at once.

    One round trip is not enough. Reading both counters and deleting them must be one step.
    """
    yield from some_sales(draw)
    yield together(call(), call())


@till.check(cases=1)
def _(draw):
    """A crash part way."""
    yield from some_sales(draw)
    yield crash(call())


@till.check(cases=1)
def _(draw):
    """One counter without the other.

    Each missing counter counts as 0 by itself, and a counter on 0 or below is deleted too.
    """
    figures = draw.each([(3, None), (None, 499), (0, 0), (1, -499), (2, 123_456_789_012_345)])
    for name, figure in zip(["orders", "pence"], figures, strict=True):
        if figure is not None:
            yield given(f"till:{name}", figure)
    yield given("till:float", 5000)
    yield call()


@till.check(cases=1)
def _(draw):
    """A sale while the till is closing.

    A sale that lands after you have read the counters must not be deleted with them.
    """

    def sell(db):
        for key, amount in [("till:orders", 1), ("till:pence", 499)]:
            db[key] = int(db.get(key, 0)) + amount

    yield from some_sales(draw)
    yield meanwhile(call(), sell)


@till.also_right
def _(r):
    script = "return {redis.call('GETDEL', KEYS[1]) or 0, redis.call('GETDEL', KEYS[2]) or 0}"
    return tuple(map(int, r.eval(script, 2, "till:orders", "till:pence")))


@till.wrong("Another client can run between")
def _(r):
    orders, pence = r.mget("till:orders", "till:pence")
    r.delete("till:orders", "till:pence")
    return int(orders or 0), int(pence or 0)


@till.wrong("One round trip is not enough")
def _(r):
    pipe = r.pipeline(transaction=False)
    orders, pence = pipe.getdel("till:orders").getdel("till:pence").execute()
    return int(orders or 0), int(pence or 0)


@till.wrong("must not be deleted with them")
def _(r):
    orders, pence = r.mget("till:orders", "till:pence")
    if not r.delete("till:orders", "till:pence"):
        return 0, 0
    return int(orders or 0), int(pence or 0)


# ---------------------------------------------------------------------------------------------
batch = Exercise(
    "record_batch",
    title="A batch that is safe to send again",
    prompt="""
        Write `record_batch(r, day, batch_id, sales)`. Each sale is a pair `(hat, user_id)`. It adds
        1 to the counter `<day>:orders`, adds 1 to the hat in the sorted set `<day>:hats`, and sets
        the user's bit in `<day>:buyers`. There is always at least one sale.

        - If any `user_id` is outside 0 to 999,999, raise `ValueError` and write nothing.
        - Keep the ids of recorded batches in the set `<day>:batches`. Return `True` for a new
          batch. For one that is already there, change nothing and return `False`.
        - A batch counts whole and once, even if the process crashes, the request is delivered
          twice, or two servers send it together.

        Use **one round trip**. No key needs a time to live.
    """,
    example="""
        >>> sales = [("crown", 7), ("top hat", 7), ("crown", 2)]
        >>> record_batch(r, "mon", "b1", sales), record_batch(r, "mon", "b1", sales)
        (True, False)
        >>> r.get("mon:orders"), r.zscore("mon:hats", "crown"), r.bitcount("mon:buyers")
        ('3', 2.0, 2)
    """,
    hints=[
        "Redis has no rollback, so check every sale in Python before you send anything.",
        "Whether to write depends on the reply of `SADD`, so this needs a script, as in lesson 5.",
        "Pass the batch's id and then hat, user, hat, user as `ARGV`. In Lua, "
        "`for i = 2, #ARGV, 2 do ... end` steps through the pairs, as `ARGV[i]` and `ARGV[i + 1]`.",
    ],
    points=4,
)


@batch.starter
def _(r, day, batch_id, sales):
    raise NotImplementedError


@batch.solution
def _(r, day, batch_id, sales):
    """
    `SADD` both asks whether the batch is new and notes that it has been seen. The writes are in the
    same script, so there is no moment at which a batch is marked but not counted.

    A script is no better at undoing than a transaction. A bad id found half way would leave half a
    batch counted, and its id in the set would then turn the corrected batch away. So all of the
    checking comes first.
    """
    if not all(0 <= user_id <= 999_999 for _, user_id in sales):
        raise ValueError("each user_id must be from 0 to 999,999")
    script = """
        local batches, orders, hats, buyers = KEYS[1], KEYS[2], KEYS[3], KEYS[4]
        if redis.call('SADD', batches, ARGV[1]) == 0 then
            return 0
        end
        for i = 2, #ARGV, 2 do
            redis.call('INCR', orders)
            redis.call('ZINCRBY', hats, 1, ARGV[i])
            redis.call('SETBIT', buyers, ARGV[i + 1], 1)
        end
        return 1
    """
    keys = [f"{day}:{name}" for name in ["batches", "orders", "hats", "buyers"]]
    flat = [part for sale in sales for part in sale]
    return r.eval(script, 4, *keys, batch_id, *flat) == 1


@batch.model
def _(db, day, batch_id, sales):
    if any(user_id not in range(1_000_000) for _, user_id in sales):
        raise ValueError("user_id")
    if batch_id in db.setdefault(f"{day}:batches", set()):
        return False
    db[f"{day}:batches"].add(batch_id)
    db[f"{day}:orders"] = db.get(f"{day}:orders", 0) + len(sales)
    hats = db.zset(f"{day}:hats")
    for hat, user_id in sales:
        hats[hat] = hats.get(hat, 0) + 1
        db.setdefault(f"{day}:buyers", Bits()).add(user_id)
    return True


def some_hats(draw):
    return [(draw.choice(["crown", "top hat"]), draw.integer(0, 20)) for _ in draw.repeat(1, 3)]


@batch.check(cases=4)
def _(draw):
    """New batches, and a repeat.

    Every sale of a new batch counts, even two that look alike. A repeated batch changes nothing.
    """
    day, sales = draw.choice(DAYS), some_hats(draw)
    yield call(day, "b1", sales)
    yield call(day, "b2", sales + sales)
    yield call(day, "b1", sales)
    yield call(day, "b2", [("beret", 30)])
    yield call("another day", "b1", sales)


@batch.check(cases=2)
def _(draw):
    """A bad sale among good ones.

    Check the whole batch before anything is written. Redis will not undo the sales before it.
    """
    sales, bad = some_hats(draw), ("crown", draw.each([-1, 1_000_000]))
    for faulty in [[*sales, bad], [bad, *sales], [*sales, bad, *sales]]:
        yield call("mon", "b1", faulty)
    yield call("mon", "b1", sales)
    yield call("mon", "b1", [bad])


@batch.check(cases=1)
def _(draw):
    """The lowest id and the highest.

    Both 0 and 999,999 are allowed.
    """
    yield call("mon", "b1", [("crown", 0), ("crown", 999_999)])


@batch.check(cases=1)
def _(draw):
    """A crash part way.

    A batch that is marked as seen but not counted can never be sent again.
    """
    same = call("mon", "b1", some_hats(draw))
    if draw.each([False, True]):  # A repeat that counts and then undoes can die in between.
        yield same
    yield crash(same)


@batch.check(cases=1)
def _(draw):
    """The request is delivered twice."""
    yield resend(call("mon", "b1", some_hats(draw)))


@batch.check(cases=1)
def _(draw):
    """Two servers send a batch, the same or not."""
    sales = some_hats(draw)
    yield together(call("mon", "b1", sales), call("mon", draw.each(["b1", "b2"]), sales))


@batch.check(round_trips=1, cases=1)
def _(draw):
    """One round trip, whatever the hats are called.

    Names travel as arguments. Joined into one text, or into the script, they can break it.
    """
    batch_id, hat = draw.any_name(), draw.any_name()
    sales = [(hat, 7), *some_hats(draw), (hat, 8)]
    yield call("mon", batch_id, sales * draw.each([1, 20]))
    yield call("mon", batch_id, sales)


@batch.check(round_trips=1, cases=1)
def _(draw):
    """A long batch.

    However many sales there are, all of them go in the one request.
    """
    yield call("mon", "b1", [(f"hat {number % 7}", number) for number in range(1010)])


@batch.also_right
def _(r, day, batch_id, sales):
    hats, users = zip(*sales, strict=True)
    if min(users) < 0 or max(users) >= 10**6:
        raise ValueError("bad user_id")
    script = """
        if redis.call('SISMEMBER', KEYS[1], ARGV[1]) == 1 then return false end
        local n = (#ARGV - 1) / 2
        for i = 2, n + 1 do
            redis.call('ZADD', KEYS[3], 'INCR', 1, ARGV[i])
            redis.call('SETBIT', KEYS[4], ARGV[i + n], 1)
        end
        redis.call('INCRBY', KEYS[2], n)
        return redis.call('SADD', KEYS[1], ARGV[1])
    """
    keys = [f"{day}:{name}" for name in ["batches", "orders", "hats", "buyers"]]
    return bool(r.register_script(script)(keys, [batch_id, *hats, *users]))


@batch.wrong("marked as seen but not counted")
def _(r, day, batch_id, sales):
    if not all(0 <= user_id <= 999_999 for _, user_id in sales):
        raise ValueError("bad user_id")
    if not r.sadd(f"{day}:batches", batch_id):
        return False
    pipe = r.pipeline().incrby(f"{day}:orders", len(sales))
    for hat, user_id in sales:
        pipe.zincrby(f"{day}:hats", 1, hat).setbit(f"{day}:buyers", user_id, 1)
    return bool(pipe.execute())


@batch.wrong("arrived twice")
def _(r, day, batch_id, sales):
    if not all(0 <= user_id <= 999_999 for _, user_id in sales):
        raise ValueError("bad user_id")
    if r.sismember(f"{day}:batches", batch_id):
        return False
    pipe = r.pipeline().sadd(f"{day}:batches", batch_id).incrby(f"{day}:orders", len(sales))
    for hat, user_id in sales:
        pipe.zincrby(f"{day}:hats", 1, hat).setbit(f"{day}:buyers", user_id, 1)
    return bool(pipe.execute())


@batch.wrong("Check the whole batch before")
def _(r, day, batch_id, sales):
    if not r.sadd(f"{day}:batches", batch_id):
        return False
    for hat, user_id in sales:
        if not 0 <= user_id <= 999_999:
            raise ValueError("bad user_id")
        pipe = r.pipeline().incr(f"{day}:orders").zincrby(f"{day}:hats", 1, hat)
        pipe.setbit(f"{day}:buyers", user_id, 1).execute()
    return True


@batch.wrong("Names travel as arguments")
def _(r, day, batch_id, sales):
    if not all(0 <= user_id <= 999_999 for _, user_id in sales):
        raise ValueError("bad user_id")
    script = """
        if redis.call('SADD', KEYS[1], ARGV[1]) == 0 then return 0 end
        for i = 2, #ARGV do
            local hat, user_id = string.match(ARGV[i], '(.-):(.*)')
            redis.call('INCR', KEYS[2])
            redis.call('ZINCRBY', KEYS[3], 1, hat)
            redis.call('SETBIT', KEYS[4], user_id, 1)
        end
        return 1
    """
    keys = [f"{day}:{name}" for name in ["batches", "orders", "hats", "buyers"]]
    return r.eval(script, 4, *keys, batch_id, *[f"{hat}:{who}" for hat, who in sales]) == 1
