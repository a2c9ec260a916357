"""Your turn, in lesson 6."""

from helpers.practice.authoring import YourTurn, ZSet, call, crash, given, together, wait

# ---------------------------------------------------------------------------------------------
inside = YourTurn(
    "count_inside",
    hint="Compare each time with both ends of the window. Just one of the ends is included.",
)


@inside.starter
def _(times, window, now):
    return ...


@inside.solution
def _(times, window, now):
    """With both ends included, a window of 300 seconds would hold 301 of them."""
    return sum(now - window < at <= now for at in times)


@inside.model
def _(times, window, now):
    return len([at for at in times if 0 <= now - at < window])


@inside.check(cases=6)
def _(draw):
    """From this very second, to just under one window old."""
    window, now = draw.each([300, 60]), draw.integer(1000, 2000)
    for age in [0, window, window - 1, -1]:
        yield call([now - age], window, now)
    yield call([now - draw.integer(-50, 400) for _ in draw.repeat(0, 5)] * 2, window, now)


@inside.wrong("just under one window old")
def _(times, window, now):
    return sum(now - window <= at <= now for at in times)


# ---------------------------------------------------------------------------------------------
variety = YourTurn(
    "variety",
    hint="The reply to `ZUNIONSTORE` is the answer. Delete `scratch` in the same transaction.",
)


@variety.starter
def _(r, keys):
    return ...


@variety.solution
def _(r, keys):
    """Inside a transaction, nobody else sees the scratch key, and no crash can strand it."""
    pipe = r.pipeline()
    pipe.zunionstore("scratch", keys)
    pipe.delete("scratch")
    return pipe.execute()[0]


@variety.model
def _(db, keys):
    return len({article for key in keys for article in db.zset(key)})


def two_buckets():
    yield given("early", ZSet({"eels": 3, "hats": 1}))
    yield given("late", ZSet({"hats": 2, "gulls": 5, "cliffs": 1}))


@variety.check(cases=1, max_fetched=3)
def _(draw):
    """Each article counts once, and Redis does the counting."""
    yield from two_buckets()
    for keys in [["early", "late"], ["late", "quiet"], ["quiet"]]:
        yield call(keys)


@variety.check(cases=1)
def _(draw):
    """Two readers at once."""
    yield from two_buckets()
    yield together(call(["early", "late"]), call(["early"]))


@variety.check(cases=1)
def _(draw):
    """A crash leaves no key behind."""
    yield from two_buckets()
    yield crash(call(["early", "late"]))


@variety.wrong("leaves no key behind")
def _(r, keys):
    size = r.zunionstore("scratch", keys)
    r.delete("scratch")
    return size


# ---------------------------------------------------------------------------------------------
covered = YourTurn(
    "seconds_covered",
    hint="All but one of the buckets are full. `%` tells you how long the newest has been open.",
)


@covered.starter
def _(now, size, count):
    return count * size  # what we had hoped: change this line


@covered.solution
def _(now, size, count):
    """The newest bucket has been open for `now % size` seconds, which may be none at all."""
    return (count - 1) * size + now % size


@covered.model
def _(now, size, count):
    oldest_start = (now // size - count + 1) * size
    return now - oldest_start


@covered.check(cases=6)
def _(draw):
    """From the start of the oldest bucket until now."""
    size, count = draw.each([(300, 12), (300, 1), (3600, 24), (60, 5)])
    for opened in [0, size - 1, draw.integer(1, size - 1)]:
        yield call(360_000 + opened, size, count)


@covered.wrong("oldest bucket")
def _(now, size, count):
    return count * size - now % size


# ---------------------------------------------------------------------------------------------
cached = YourTurn(
    "cached_top",
    hint="Which readers send the `EXPIRE`? You met this mistake in the lesson's first myth.",
)


@cached.starter
def _(r, keys):
    if not r.exists("cache"):
        r.zunionstore("cache", keys)
    r.expire("cache", 60)
    return r.zrange("cache", 0, 9, desc=True)


@cached.solution
def _(r, keys):
    """`NX` leaves a running TTL alone. It also mends a copy that a crash has left without one."""
    if not r.exists("cache"):
        r.zunionstore("cache", keys)
    r.expire("cache", 60, nx=True)
    return r.zrange("cache", 0, 9, desc=True)


@cached.also_right
def _(r, keys):
    if not r.exists("cache"):
        r.zunionstore("cache", keys)
        r.expire("cache", 60)
    return r.zrange("cache", 0, 9, desc=True)


@cached.model
def _(db, keys):
    if "cache" not in db:
        articles = {article for key in keys for article in db.zset(key)}
        db["cache"] = ZSet({a: sum(db.zset(key).get(a, 0) for key in keys) for a in articles})
        db.expire("cache", 60)
    return [article for article, _ in db.zset("cache").descending()[:10]]


@cached.check(cases=2)
def _(draw):
    """A copy lasts a minute, however often it is read."""
    yield from two_buckets()
    yield call(["early", "late"])
    yield given("late", ZSet({f"tip{n}": 5 + n for n in range(11)}))
    for _ in range(2):
        yield wait(draw.integer(35, 50))
        yield call(["early", "late"])


@cached.wrong("lasts a minute")
def _(r, keys):
    r.zunionstore("cache", keys)
    r.expire("cache", 60, nx=True)
    return r.zrange("cache", 0, 9, desc=True)


# ---------------------------------------------------------------------------------------------
take_off = YourTurn(
    "take_off",
    hint="`r.zincrby` replies with the new total, and `r.zrem(key, member)` removes a member.",
)


@take_off.starter
def _(r, edge):
    for entry in r.zrange("log", "-inf", edge, byscore=True):
        article = entry.split(":", 1)[1]
        print(article, "has aged out")  # your lines here


@take_off.solution
def _(r, edge):
    """An entry left in the log would be subtracted again by the next call."""
    for entry in r.zrange("log", "-inf", edge, byscore=True):
        article = entry.split(":", 1)[1]
        r.zrem("log", entry)
        if r.zincrby("totals", -1, article) == 0:
            r.zrem("totals", article)


@take_off.model
def _(db, edge):
    log, totals = db.zset("log"), db.zset("totals")
    for entry in [entry for entry, at in log.items() if at <= edge]:
        article = entry.partition(":")[2]
        del log[entry]
        totals[article] -= 1
        if not totals[article]:
            del totals[article]


@take_off.check(cases=3)
def _(draw):
    """Each share is subtracted once, and nothing stays on zero."""
    yield given("log", ZSet({"s1:eels": 10, "s2:re:hats": 20, "s3:eels": 20, "s4:eels": 30}))
    yield given("totals", ZSet({"eels": 3, "re:hats": 1}))
    for edge in draw.each([[9, 10, 10, 20], [25, 30], [99]]):
        yield call(edge)


@take_off.wrong("nothing stays on zero")
def _(r, edge):
    for entry in r.zrange("log", "-inf", edge, byscore=True):
        r.zincrby("totals", -1, entry.split(":", 1)[1])
        r.zrem("log", entry)
