"""Exercises 6. Rolling windows

The Burrow's boards are on the front page, where every mistake has an audience. The first four
exercises use buckets, and the last two use running totals. Times are whole Unix seconds. To keep
the sums easy, the examples take place soon after second 0. An article's name may be any text.
"""

from collections import Counter

import redis

from helpers.practice.authoring import (
    NOW,
    Exercise,
    ZSet,
    call,
    crash,
    given,
    resend,
    together,
    wait,
)

HOUR = 3600
DAY = 86400
MONDAY = 1_772_409_600  # midnight, where the checker's clock starts
ARTICLES = ["eels", "gulls", "hats", "tips:dive"]


def some_counts(draw, fewest=1):
    return ZSet({article: draw.integer(1, 9) for article in draw.sample(ARTICLES, fewest, 3)})


# ---------------------------------------------------------------------------------------------
starts = Exercise(
    "bucket_starts",
    title="Which buckets?",
    prompt="""
        Every read begins by working out which buckets to add up. A bucket lasts `size` seconds,
        and starts at a multiple of `size`.

        Write `bucket_starts(now, size, count)`. It returns a list of the starts of the `count`
        newest buckets, oldest first. The newest is the one that holds the second `now`, even if it
        has only just opened. `count` is at least 1. This one needs no Redis.
    """,
    example="""
        >>> bucket_starts(1000, 300, 3)
        [300, 600, 900]
        >>> bucket_starts(7200, 3600, 2)
        [3600, 7200]
    """,
    hints=[
        "Find the newest bucket first. `now % size` is how long it has been open.",
        "The newest starts at `now - now % size`. How many steps back from there is the oldest?",
        "It is `count - 1` steps back, because the newest is one of the `count`.",
    ],
)


@starts.starter
def _(now, size, count):
    raise NotImplementedError


@starts.solution
def _(now, size, count):
    """
    Taking off the remainder rounds down, so a time on a boundary belongs to the bucket that it
    opens. The oldest bucket is only `count - 1` steps before the newest. That is the lesson's
    second myth in one line: twelve buckets are sure to cover only eleven buckets' worth of time.
    """
    newest = now - now % size
    return [newest - age * size for age in reversed(range(count))]


@starts.model
def _(now, size, count):
    return [(now // size - count + 1 + step) * size for step in range(count)]


@starts.check
def _(draw):
    """Part way through a bucket.

    Round the time down to a multiple of size. That bucket is the last in the list.
    """
    size = draw.choice([300, 60, HOUR])
    yield call(24 * size + draw.integer(1, size - 1), size, draw.integer(1, 12))


@starts.check(cases=1)
def _(draw):
    """On a boundary.

    A bucket holds the second at which it starts, so it counts from the moment that it opens.
    """
    size, count = draw.each([(300, 12), (60, 1), (HOUR, 24), (7, 2), (1, 3)])
    for opens in [30 * size, MONDAY // size * size]:
        for now in [opens, opens - 1, opens + 1]:
            yield call(now, size, count)


@starts.check(cases=1)
def _(draw):
    """Soon after second 0.

    There are always count starts, even if the oldest are below 0.
    """
    yield call(draw.each([0, 299, 300]), 300, 3)


@starts.also_right
def _(now, size, count):
    return [number * size for number in range(now // size + 1 - count, now // size + 1)]


@starts.wrong("Round the time down")
def _(now, size, count):
    return [now - age * size for age in reversed(range(count))]


@starts.wrong("opposite order")
def _(now, size, count):
    return [now - now % size - age * size for age in range(count)]


@starts.wrong("the moment that it opens")
def _(now, size, count):
    return [second for second in range(now - count * size, now) if second % size == 0]


@starts.wrong("even if the oldest are below 0")
def _(now, size, count):
    newest = now - now % size
    return list(range(max(0, newest - (count - 1) * size), newest + 1, size))


# ---------------------------------------------------------------------------------------------
record = Exercise(
    "record_share",
    title="Find the bugs: the late share",
    prompt="""
        A phone that was in a tunnel reports its shares when it comes out. So
        `record_share(r, article, at, now)` is told both when the share happened, `at`, and the time
        `now`, which is never earlier. It returns nothing.

        - It adds 1 to the article in the five-minute bucket that holds `at`. The bucket's key is
          `5m:<start>`, such as `5m:900`.
        - A bucket expires two hours after its **start**, whenever it was written to. If that
          moment has come, the share leaves nothing behind.
        - If the process dies part way, no bucket is left without a time to live.

        The code below has three bugs.
    """,
    example="""
        >>> record_share(r, "gulls", at=1000, now=1500)
        >>> r.zrange("5m:900", 0, -1, withscores=True), r.ttl("5m:900")
        ([('gulls', 1.0)], 6600)
    """,
    hints=[
        "Which bucket does the code choose in the example? And when would that bucket expire?",
        "`EXPIRE` counts from now, so the time to live is the deadline minus `now`.",
        "A crash can come between any two commands, unless they are in one transaction.",
    ],
    points=2,
)


@record.starter
def _(r, article, at, now):
    start = now - now % 300
    r.zincrby(f"5m:{start}", 1, article)
    r.expire(f"5m:{start}", 2 * HOUR)


@record.solution
def _(r, article, at, now):
    """
    - The bucket comes from `at`. Going by `now` would make old news look fresh whenever a backlog
      arrives.
    - The deadline is fixed by the bucket's start, so every write works out the same one.
    - The transaction means that there is never a bucket with no time to live.

    A share that is too late needs no `if`. Given zero or less, `EXPIRE` deletes the key, and inside
    the transaction nobody can see that it was ever there.
    """
    start = at - at % 300
    pipe = r.pipeline()
    pipe.zincrby(f"5m:{start}", 1, article)
    pipe.expire(f"5m:{start}", start + 2 * HOUR - now)
    pipe.execute()


@record.model
def _(db, article, at, now):
    start = at - at % 300
    if now < start + 2 * HOUR:
        bucket = db.zset(f"5m:{start}")
        bucket[article] = bucket.get(article, 0) + 1
        db.expire(f"5m:{start}", start + 2 * HOUR - now)


@record.check(cases=6)
def _(draw):
    """A share that arrives late.

    Choose the bucket by when the share happened. It expires two hours after its start.
    """
    yield wait(draw.choice([300, 450, HOUR]))
    yield call(draw.choice(ARTICLES), MONDAY + draw.integer(0, 299), NOW)


@record.check(cases=8)
def _(draw):
    """Several shares, some too late.

    Shares in one bucket add up, and its deadline never moves. After that, nothing is stored.
    """
    yield wait(300)
    for _ in draw.repeat(2, 4):
        yield call(draw.choice(ARTICLES[:2]), MONDAY + draw.choice([0, 299, 300]), NOW)
        yield wait(draw.choice([1, 600, HOUR]))
    yield wait(2 * HOUR)
    yield call("eels", MONDAY, NOW)


@record.check(cases=1)
def _(draw):
    """A bucket's last second.

    The deadline goes by the bucket's start and not by the share's time, and is exact.
    """
    article, at = draw.any_name(), MONDAY + draw.each([0, 299])
    yield wait(draw.around(2 * HOUR))
    yield call(article, at, NOW)
    yield call(article, at + 300, NOW)
    yield call(article, at + 300, NOW)
    yield call(article, NOW, NOW)


@record.check(cases=1)
def _(draw):
    """The time that you are told.

    Go by the argument now. The server's own clock may disagree with it.
    """
    yield call("eels", draw.each([1000, 0]), 1500)


@record.check(cases=2)
def _(draw):
    """A crash part way.

    Send the count and the time to live in one transaction.
    """
    yield crash(call(draw.choice(ARTICLES), NOW, NOW))


@record.also_right
def _(r, article, at, now):
    start = at // 300 * 300
    left = 2 * HOUR - (now - start)
    if left > 0:
        key = f"5m:{start}"
        r.pipeline().zadd(key, {article: 1}, incr=True).expire(key, left, nx=True).execute()


@record.wrong("by when the share happened")
def _(r, article, at, now):
    start = now - now % 300
    key = f"5m:{start}"
    r.pipeline().zincrby(key, 1, article).expire(key, start + 2 * HOUR - now).execute()


@record.wrong("has the wrong TTL")
def _(r, article, at, now):
    key = f"5m:{at - at % 300}"
    r.pipeline().zincrby(key, 1, article).expire(key, 2 * HOUR, nx=True).execute()


@record.wrong("left the job half done")
def _(r, article, at, now):
    start = at - at % 300
    r.zincrby(f"5m:{start}", 1, article)
    r.expire(f"5m:{start}", start + 2 * HOUR - now)


# ---------------------------------------------------------------------------------------------
hour_top = Exercise(
    "top_of_hour",
    title="Make it one round trip: the hour's board",
    prompt="""
        `top_of_hour(r, now, n)` adds up the twelve newest buckets `5m:<start>`, including the one
        that holds `now`. It returns the top `n` as `(article, shares)` pairs, with ties in the
        order that Redis gives. `n` is at least 1.

        The code below is right, but it makes twelve trips and brings every bucket back to Python.
        Make it **one round trip** that fetches only the rows it returns. Leave no new key behind,
        and make sure that two readers can't disturb each other.
    """,
    example="""
        >>> r.zadd("5m:3300", {"eels": 3, "hats": 1}), r.zadd("5m:3600", {"hats": 4})
        (2, 1)
        >>> top_of_hour(r, 3700, 2)
        [('hats', 5.0), ('eels', 3.0)]
    """,
    hints=[
        "Let Redis do the adding, with `ZUNIONSTORE` into a scratch key.",
        "Queue three commands on one pipeline: add up, read the top `n`, delete the scratch key.",
        "`execute()` returns three replies, and you want the middle one. Keep the pipeline a "
        "transaction, or another reader could delete your scratch key before you read it.",
    ],
    points=2,
)


@hour_top.starter
def _(r, now, n):
    counts = Counter()
    for age in range(12):
        key = f"5m:{now - now % 300 - age * 300}"
        counts.update(dict(r.zrange(key, 0, -1, withscores=True)))
    return sorted(counts.items(), key=lambda pair: (pair[1], pair[0]), reverse=True)[:n]


@hour_top.solution
def _(r, now, n):
    """
    The scratch key is born and deleted inside one transaction, so no other client ever sees it, and
    every reader can use the same name.

    It is tempting to save work by fetching only each bucket's own top `n`. But an article that
    comes second in all twelve buckets can be first for the hour. To be sure of the leaders, you
    have to add up everything, which is why this read gets slow.
    """
    keys = [f"5m:{now - now % 300 - age * 300}" for age in range(12)]
    pipe = r.pipeline()
    pipe.zunionstore("scratch", keys)
    pipe.zrange("scratch", 0, n - 1, desc=True, withscores=True)
    pipe.delete("scratch")
    return pipe.execute()[1]


@hour_top.model
def _(db, now, n):
    total = ZSet()
    for start in range(now // 300 * 300 - 3300, now + 1, 300):
        for article, count in db.get(f"5m:{start}", {}).items():
            total[article] = total.get(article, 0) + count
    return total.descending()[:n]


@hour_top.check(round_trips=1, cases=1)
def _(draw):
    """Twelve buckets, in one trip.

    Add up the bucket that holds now and the eleven before it, and tidy up in the same pipeline.
    """
    newest = draw.each([HOUR, MONDAY, 3300])
    for age in range(-1, 13):
        if age != 12 or newest >= HOUR:
            yield given(f"5m:{newest - 300 * age}", ZSet({"eels": 2 ** (age + 1), "hats": 3}))
    for later in [0, 1, 299]:
        yield call(newest + later, draw.integer(1, 3))


@hour_top.check(round_trips=1, max_fetched=10, fetch_only_result=True, cases=2)
def _(draw):
    """Only the leaders are fetched.

    Keep the sum in Redis, and read just its first n rows.
    """
    for start in [300, 600]:
        crowd = {f"quiz-{start + number}": 3 for number in range(draw.each([8, 120]))}
        yield given(f"5m:{start}", ZSet({**crowd, "eels": 2}))
    yield call(HOUR, draw.integer(1, 2))


@hour_top.check(cases=1)
def _(draw):
    """Two readers at once.

    Inside a transaction, nobody else can touch your scratch key.
    """
    yield given("5m:300", ZSet({"eels": 2, "hats": 1}))
    yield given("5m:3900", ZSet({"gulls": 3}))
    yield together(call(HOUR, 2), call(*draw.each([(HOUR, 2), (HOUR + 300, 1)])))


@hour_top.check(round_trips=1, fetch_only_result=True, cases=1)
def _(draw):
    """Ties, and a quiet hour.

    Leave ties as Redis orders them from the top. An hour with no shares gives an empty list.
    """
    board = draw.any_board()
    yield given("5m:900", ZSet({article: int(abs(n)) + 1 for article, n in board.items()}))
    for n in [1, 2, 20]:
        yield call(HOUR, n)


@hour_top.also_right
def _(r, now, n):
    script = """
        redis.call('ZUNIONSTORE', KEYS[1], 12, unpack(KEYS, 2))
        local best = redis.call('ZRANGE', KEYS[1], 0, ARGV[1], 'REV', 'WITHSCORES')
        redis.call('DEL', KEYS[1])
        return best
    """
    keys = [f"5m:{(now // 300 - age) * 300}" for age in range(12)]
    best = r.register_script(script)(["sum", *keys], [n - 1])
    return list(zip(best[::2], map(float, best[1::2]), strict=True))


@hour_top.wrong("leftover key")
def _(r, now, n):
    keys = [f"5m:{now - now % 300 - age * 300}" for age in range(12)]
    pipe = r.pipeline().zunionstore("scratch", keys)
    return pipe.zrange("scratch", 0, n - 1, desc=True, withscores=True).execute()[1]


@hour_top.wrong("just its first n rows")
def _(r, now, n):
    keys = [f"5m:{now - now % 300 - age * 300}" for age in range(12)]
    return r.zunion(keys, withscores=True)[::-1][:n]


@hour_top.wrong("Another client can run between")
def _(r, now, n):
    keys = [f"5m:{now - now % 300 - age * 300}" for age in range(12)]
    pipe = r.pipeline(transaction=False).zunionstore("scratch", keys)
    pipe.zrange("scratch", 0, n - 1, desc=True, withscores=True)
    return pipe.delete("scratch").execute()[1]


# ---------------------------------------------------------------------------------------------
roll = Exercise(
    "roll_up",
    title="A roll-up that can run twice",
    prompt="""
        In the lesson, running the roll-up again erased an hour. Write one that can be trusted.

        `roll_up(r, hour)` is given the start of a finished hour. It adds that hour's twelve buckets
        `5m:<start>` into `1h:<hour>`, with a time to live of one day, and returns nothing. It
        leaves the twelve to expire by themselves. If they are all empty, it stores nothing.

        - If `1h:<hour>` exists, the hour has been done. Change nothing, not even its time to live.
        - If the process dies part way, the hour is either done, with its time to live, or not done.
    """,
    example="""
        >>> r.zadd("5m:7200", {"eels": 3}), r.zadd("5m:10500", {"eels": 4})
        (1, 1)
        >>> roll_up(r, 7200)
        >>> r.delete("5m:7200")  # as if it had expired
        1
        >>> roll_up(r, 7200)
        >>> r.zscore("1h:7200", "eels"), r.ttl("1h:7200")
        (7.0, 86400)
    """,
    hints=[
        "The parts start at `hour`, `hour + 300`, and so on. The last is `hour + 3300`.",
        "The hourly key is its own record that the job was done. Look for it first.",
        "That record must never exist without its time to live, since no later run will mend it. "
        "Send `ZUNIONSTORE` and `EXPIRE` in one transaction or one script.",
    ],
    points=2,
)


@roll.starter
def _(r, hour):
    raise NotImplementedError


@roll.solution
def _(r, hour):
    """
    The hourly key doubles as the note that says "done", so a late run can't replace a whole hour
    with the few parts that are left. That makes the transaction essential: a key that lost its
    `EXPIRE` to a crash would be skipped by every later run, and stay for ever.

    There is a gap between `EXISTS` and the union, and for once we can live with it. Two jobs that
    both find the key missing add up the same parts a moment apart, and the second replaces the
    first's answer with its own. A gap is dangerous when doing the work twice *adds* twice.

    No code can save a *first* run that comes after the parts have expired. Give them a time to live
    that is longer than the job could ever be late.
    """
    key = f"1h:{hour}"
    if r.exists(key):
        return
    pipe = r.pipeline()
    pipe.zunionstore(key, [f"5m:{start}" for start in range(hour, hour + HOUR, 300)])
    pipe.expire(key, DAY)
    pipe.execute()


@roll.model
def _(db, hour):
    if f"1h:{hour}" not in db:
        total = db.zset(f"1h:{hour}")
        for start in range(hour, hour + HOUR, 300):
            for article, count in db.get(f"5m:{start}", {}).items():
                total[article] = total.get(article, 0) + count
        db.expire(f"1h:{hour}", DAY)


@roll.check(cases=1)
def _(draw):
    """The twelve parts, and no others.

    The bucket that starts at hour + 3600 belongs to the next hour.
    """
    hour = draw.each([HOUR, MONDAY])
    for part in range(-1, 13):
        counts = ZSet({"eels": 2 ** (part + 1), draw.choice(ARTICLES[1:]): 1})
        yield given(f"5m:{hour + 300 * part}", counts, ttl=2 * HOUR)
    yield call(hour)
    yield call(hour + 5 * HOUR)
    yield given(f"5m:{hour + 5 * HOUR}", some_counts(draw))
    yield call(hour + 5 * HOUR)


@roll.check(cases=5)
def _(draw):
    """Run again, after some parts have expired.

    If the hourly key exists, leave both its counts and its time to live alone.
    """
    yield given("5m:3600", some_counts(draw), ttl=600)
    yield given("5m:6900", some_counts(draw), ttl=HOUR)
    yield call(HOUR)
    yield wait(draw.each([900, 2 * HOUR, DAY - 1]))
    yield call(HOUR)
    yield given("1h:0", some_counts(draw))
    yield given("5m:0", some_counts(draw))
    yield call(0)


@roll.check(cases=2)
def _(draw):
    """A crash part way.

    Store the sum and its time to live in one transaction.
    """
    yield given("5m:3600", some_counts(draw))
    yield crash(call(HOUR))


@roll.also_right
def _(r, hour):
    script = """
        if redis.call('EXISTS', KEYS[1]) == 1 then return end
        redis.call('ZUNIONSTORE', KEYS[1], 12, unpack(KEYS, 2))
        redis.call('EXPIRE', KEYS[1], ARGV[1])
    """
    parts = [f"5m:{hour + 300 * step}" for step in range(12)]
    r.register_script(script)([f"1h:{hour}", *parts], [DAY])


@roll.wrong("belongs to the next hour")
def _(r, hour):
    if not r.exists(f"1h:{hour}"):
        parts = [f"5m:{start}" for start in range(hour, hour + HOUR + 1, 300)]
        r.pipeline().zunionstore(f"1h:{hour}", parts).expire(f"1h:{hour}", DAY).execute()


@roll.wrong("If the hourly key exists")
def _(r, hour):
    parts = [f"5m:{start}" for start in range(hour, hour + HOUR, 300)]
    r.pipeline().zunionstore(f"1h:{hour}", parts).expire(f"1h:{hour}", DAY).execute()


@roll.wrong("left the job half done")
def _(r, hour):
    if not r.exists(f"1h:{hour}"):
        r.zunionstore(f"1h:{hour}", [f"5m:{start}" for start in range(hour, hour + HOUR, 300)])
        r.expire(f"1h:{hour}", DAY)


# ---------------------------------------------------------------------------------------------
unshare = Exercise(
    "unshare",
    title="Find the bugs: taking a share back",
    prompt="""
        Now for running totals, stored as in the lesson. The sorted set `totals` has each article's
        count, and `log` has a member `<share id>:<article>` for each share in those counts.

        A reader has shared the wrong article. `unshare(r, share_id, article)` should take that
        share out of both sets and return `True`. If it isn't in the log, because it has aged out or
        was already taken back, nothing changes and the result is `False`. An article whose count
        reaches zero leaves `totals`.

        Readers double-click, so two calls can come at once, and a process can die part way. With
        the code below, Tomo has seen an article on −1 shares.
    """,
    example="""
        >>> r.zadd("totals", {"eels": 1}), r.zadd("log", {"s1:eels": 1000})
        (1, 1)
        >>> unshare(r, "s1", "eels"), unshare(r, "s1", "eels")
        (True, False)
        >>> r.zrange("totals", 0, -1)
        []
    """,
    hints=[
        "The code subtracts from the total and leaves the share in the log. What happens when that "
        "share ages out? And what if two calls both see it there?",
        "`ZREM` replies 1 to the caller that removed the member, and 0 to everyone else.",
        "Subtract only if `ZREM` replied 1. A crash must not come between the two, and a "
        "transaction can't make a decision half way, so use a script (or `WATCH`).",
    ],
    points=3,
)


@unshare.starter
def _(r, share_id, article):
    if r.zscore("log", f"{share_id}:{article}") is None:
        return False
    r.zincrby("totals", -1, article)
    return True


@unshare.solution
def _(r, share_id, article):
    """
    One rule keeps running totals right: *whoever removes a share from the log subtracts it, in the
    same atomic step*. The old code left the entry there, so it was subtracted again when it aged
    out. It also let two callers both pass the test, and it kept articles on zero.

    `if r.zrem(...)` in Python would settle the race, since only one caller gets the 1. But a crash
    just after it would leave a share in the total that nothing will ever subtract. The script
    closes both gaps.
    """
    script = r.register_script("""
        local totals, log, entry, article = KEYS[1], KEYS[2], ARGV[1], ARGV[2]
        if redis.call('ZREM', log, entry) == 0 then return 0 end
        redis.call('ZINCRBY', totals, -1, article)
        redis.call('ZREMRANGEBYSCORE', totals, '-inf', 0)
        return 1
    """)
    return script(keys=["totals", "log"], args=[f"{share_id}:{article}", article]) == 1


@unshare.model
def _(db, share_id, article):
    if db.zset("log").pop(f"{share_id}:{article}", None) is None:
        return False
    db["totals"][article] -= 1
    if db["totals"][article] == 0:
        del db["totals"][article]
    return True


def counted(*shares):
    """Running totals that hold these (id, article, at) shares."""
    yield given("log", ZSet({f"{share_id}:{article}": at for share_id, article, at in shares}))
    yield given("totals", ZSet(Counter(article for _, article, _ in shares)))


@unshare.check(cases=5)
def _(draw):
    """A share is taken back once.

    Remove it from the log as well as from the total. If it is not in the log, change nothing.
    """
    article = draw.choice(ARTICLES)
    yield from counted(("s1", article, 1000), ("s2", article, 1000))
    yield call("s1", article)
    yield call(draw.choice(["s1", "s9"]), article)


@unshare.check(cases=1)
def _(draw):
    """An article's last share.

    An article on zero must leave the totals.
    """
    share_id, article = draw.any_name(without=":"), draw.any_name()
    at = draw.each([1000, 0, MONDAY])
    yield from counted((share_id, article, at), ("s2", "storms", at), ("s22", "storms", at))
    yield call(share_id, "storms")
    yield call("s2", "storms")
    yield call(share_id, article)
    yield call(share_id, article)


@unshare.check(cases=2)
def _(draw):
    """A double click.

    Test, remove and subtract in one atomic step: a script, or a transaction guarded by WATCH.
    """
    article = draw.choice(ARTICLES)
    yield from counted(("s1", article, 1000), ("s2", article, 1001))
    yield together(call("s1", article), call("s1", article))


@unshare.check(cases=2)
def _(draw):
    """A crash part way.

    A share that leaves the log but not the total will never be subtracted. Do both in one step.
    """
    article = draw.choice(ARTICLES)
    yield from counted(("s1", article, 1000))
    yield crash(call("s1", article))


@unshare.check(cases=1)
def _(draw):
    """Two readers at once.

    The log can change because of somebody else's share. Both of these must still be taken back.
    """
    other = draw.each(["eels", "hats"])
    yield from counted(("s1", "eels", 1000), ("s2", other, 1001))
    yield together(call("s1", "eels"), call("s2", other))


@unshare.also_right
def _(r, share_id, article):
    entry = f"{share_id}:{article}"
    with r.pipeline() as pipe:
        while True:
            try:
                pipe.watch("log")
                if pipe.zscore("log", entry) is None:
                    return False
                pipe.multi()
                pipe.zrem("log", entry).zincrby("totals", -1, article)
                pipe.zremrangebyscore("totals", "-inf", 0).execute()
                return True
            except redis.WatchError as error:
                if isinstance(error.__context__, redis.RedisError):
                    raise  # The connection was lost, and EXEC may have run.


@unshare.wrong("on zero must leave")
def _(r, share_id, article):
    if not r.zrem("log", f"{share_id}:{article}"):
        return False
    r.zincrby("totals", -1, article)
    return True


@unshare.wrong("Another client can run between")
def _(r, share_id, article):
    if r.zscore("log", f"{share_id}:{article}") is None:
        return False
    pipe = r.pipeline().zrem("log", f"{share_id}:{article}").zincrby("totals", -1, article)
    pipe.zremrangebyscore("totals", "-inf", 0).execute()
    return True


@unshare.wrong("left the job half done")
def _(r, share_id, article):
    if not r.zrem("log", f"{share_id}:{article}"):
        return False
    r.pipeline().zincrby("totals", -1, article).zremrangebyscore("totals", "-inf", 0).execute()
    return True


@unshare.wrong("must still be taken back")
def _(r, share_id, article):
    lock, entry = r.lock("unsharing", timeout=5), f"{share_id}:{article}"
    if not lock.acquire(blocking=False):
        return False
    if found := r.zscore("log", entry) is not None:
        pipe = r.pipeline().zrem("log", entry).zincrby("totals", -1, article)
        pipe.zremrangebyscore("totals", "-inf", 0).execute()
    lock.release()
    return found


# ---------------------------------------------------------------------------------------------
count = Exercise(
    "count_share",
    title="Exact, whatever happens",
    prompt="""
        The share button is going to show "12 shares in the last five minutes", and Ines wants it
        right. Use `totals` and `log` as in the last exercise. A share's score in the log is its
        time. Ids have no colons in them, but an article's name may.

        Write `count_share(r, share_id, article, at, now)`, where `at` is never later than `now`.

        1. It ages out every share that is 300 seconds old or more. (There will be only a few, so
           you need no `LIMIT`.) An article on zero leaves `totals`.
        2. It counts the new share, unless that is itself too old, or is in the log already, where
           it keeps the time that it has.
        3. It returns the article's count, which may be 0.

        Two calls can run at once, a process can die part way, and a request whose reply was lost
        can be sent again. Each call must take effect exactly once, or not at all if it dies.
    """,
    example="""
        >>> count_share(r, "s1", "eels", at=1000, now=1000)
        1
        >>> count_share(r, "s1", "eels", at=1000, now=1005)  # the same share again
        1
        >>> count_share(r, "s2", "eels", at=1100, now=1299)
        2
        >>> count_share(r, "s3", "eels", at=900, now=1300)  # too old, and now so is s1
        1
    """,
    hints=[
        "Every step depends on what the one before it found, so put them all in one script. The "
        "lesson's `AGE_OUT` is most of step 1.",
        "The log can tell you whether a share is new: `ZADD` replies with the number of members "
        "that it added. Add to the total only if that is 1.",
        "Arguments reach Lua as text, so compare `tonumber(at) > tonumber(edge)`. And `ZSCORE` "
        "gives `false` for a missing member, so end with `tonumber(... or 0)`.",
    ],
    points=4,
)


@count.starter
def _(r, share_id, article, at, now):
    raise NotImplementedError


@count.solution
def _(r, share_id, article, at, now):
    """
    The totals change only when the log does: up when `ZADD` really adds an entry, and down when one
    is removed. In a script nothing can separate the two, so the totals always equal the log.

    That also makes a repeat harmless, with no list of ids to keep. While the share is in the
    window, the log has it and `ZADD` replies 0. Once it has left the log, it is too old to count.
    The two tests must use the same edge, or a share on the boundary could slip between them.
    """
    script = r.register_script("""
        local totals, log, entry, article = KEYS[1], KEYS[2], ARGV[1], ARGV[2]
        local at, edge = tonumber(ARGV[3]), tonumber(ARGV[4])

        for _, old in ipairs(redis.call('ZRANGE', log, '-inf', edge, 'BYSCORE')) do
            redis.call('ZINCRBY', totals, -1, string.match(old, ':(.*)'))
            redis.call('ZREM', log, old)
        end
        redis.call('ZREMRANGEBYSCORE', totals, '-inf', 0)

        if at > edge and redis.call('ZADD', log, 'NX', at, entry) == 1 then
            redis.call('ZINCRBY', totals, 1, article)
        end
        return tonumber(redis.call('ZSCORE', totals, article) or 0)
    """)
    return script(keys=["totals", "log"], args=[f"{share_id}:{article}", article, at, now - 300])


@count.model
def _(db, share_id, article, at, now):
    db["log"] = ZSet({entry: time for entry, time in db.zset("log").items() if time > now - 300})
    if at > now - 300:
        db["log"].setdefault(f"{share_id}:{article}", at)
    db["totals"] = ZSet(Counter(entry.split(":", 1)[1] for entry in db["log"]))
    return db["totals"].get(article, 0)


@count.check(cases=8)
def _(draw):
    """Shares come and go.

    A share leaves when it is exactly 300 seconds old, and an article on zero leaves with it.
    The article is everything after the first colon of the log's member.
    """
    now = 1000
    yield call("s0", draw.choice(["eels", "tips:dive"]), now, now)
    for number, _ in enumerate(draw.repeat(1, 4), 1):
        now += draw.choice([0, 1, 299, 300])
        yield call(f"s{number}", draw.choice(["eels", "tips:dive"]), now, now)
    yield call("s8", "tips:dive", now, now)
    yield call("s9", "hats", now + 300, now + 300)


@count.check(cases=1)
def _(draw):
    """Late shares.

    Log a share under its own time. One that is already 300 seconds old is not counted.
    """
    now = draw.each([1000, 1299, 300, MONDAY])
    for number, age in enumerate([300, 299, 1, min(now, 900)]):
        yield call(f"s{number}", "eels", now - age, now)
    yield call("s9", "eels", now - 300, now + 1)


@count.check(cases=1)
def _(draw):
    """The same share twice.

    Add to the total only when the share was not in the log already, and leave its time alone.
    """
    yield call("s0", "hats", 900, 1000)
    yield call("s1", "eels", 1000, 1000)
    again = draw.each([(1000, 1000), (1000, 1299), (1000, 1300), (1100, 1100), (950, 1000)])
    yield call("s1", "eels", *again)


@count.check(cases=1)
def _(draw):
    """Any id and any article, ageing out together.

    An id may hold anything but a colon, and an article anything at all. Subtract each old share.
    """
    share_id, article = draw.any_name(without=":"), draw.any_name()
    start = draw.each([0, 1000, MONDAY])
    for suffix, later in [("", 0), ("2", 0), ("3", 1), ("4", 2)]:
        yield call(share_id + suffix, article, start + later, start + later)
    yield call("s8", "hats", start + 301, start + 301)
    yield call("s9", article, start, start + 9000)
    yield from counted(*[(f"s{n}", ARTICLES[n % 3], start) for n in range(12)])
    yield call("s20", "eels", start + 9000, start + 9000)


@count.check(cases=2)
def _(draw):
    """Two calls at once.

    Both may find the same old share, or bring the same new one. Make the whole call one step.
    """
    yield from counted(("s1", "eels", 700), ("s2", "eels", 900))
    other = draw.each(["s4", "s3"])
    yield together(call("s3", "eels", 1000, 1000), call(other, "eels", 1000, 1000))


@count.check(cases=1)
def _(draw):
    """A crash part way.

    Age out and count in the same script or transaction.
    """
    yield from counted(("s1", "eels", 700), ("s2", "eels", 900))
    yield crash(call("s3", "hats", 1000, 1000))


@count.check(cases=1)
def _(draw):
    """A request sent again.

    Decide what to add and subtract inside Redis, so that a second copy finds nothing left to do.
    """
    yield from counted(("s1", "eels", 700), ("s2", "eels", 900))
    yield resend(call("s3", "hats", 1000, 1000))


@count.also_right
def _(r, share_id, article, at, now):
    script = """
        redis.call('ZREMRANGEBYSCORE', KEYS[2], '-inf', ARGV[4])
        if ARGV[3] - ARGV[4] > 0 then redis.call('ZADD', KEYS[2], 'NX', ARGV[3], ARGV[1]) end
        redis.call('DEL', KEYS[1])
        for _, entry in ipairs(redis.call('ZRANGE', KEYS[2], 0, -1)) do
          redis.call('ZINCRBY', KEYS[1], 1, string.match(entry, ':(.*)'))
        end
        return redis.call('ZSCORE', KEYS[1], ARGV[2])
    """
    args = [f"{share_id}:{article}", article, at, now - 300]
    return float(r.register_script(script)(["totals", "log"], args) or 0)


@count.wrong("exactly 300 seconds old")
def _(r, share_id, article, at, now):
    for old in r.zrange("log", "-inf", f"({now - 300}", byscore=True):
        r.pipeline().zrem("log", old).zincrby("totals", -1, old.split(":", 1)[1]).execute()
    r.zremrangebyscore("totals", "-inf", 0)
    if at >= now - 300 and r.zadd("log", {f"{share_id}:{article}": at}):
        r.zincrby("totals", 1, article)
    return r.zscore("totals", article) or 0


@count.wrong("not in the log already")
def _(r, share_id, article, at, now):
    r.pipeline().zadd("log", {f"{share_id}:{article}": at}).zincrby("totals", 1, article).execute()
    for old in r.zrange("log", "-inf", now - 300, byscore=True):
        r.pipeline().zrem("log", old).zincrby("totals", -1, old.split(":", 1)[1]).execute()
    r.zremrangebyscore("totals", "-inf", 0)
    return r.zscore("totals", article) or 0


@count.wrong("Another client can run between")
def _(r, share_id, article, at, now):
    for old in r.zrange("log", "-inf", now - 300, byscore=True):
        r.pipeline().zrem("log", old).zincrby("totals", -1, old.split(":", 1)[1]).execute()
    r.zremrangebyscore("totals", "-inf", 0)
    if at > now - 300 and r.zadd("log", {f"{share_id}:{article}": at}, nx=True):
        r.zincrby("totals", 1, article)
    return r.zscore("totals", article) or 0


@count.wrong("leave its time alone")
def _(r, share_id, article, at, now):
    script = """
        for _, old in ipairs(redis.call('ZRANGE', KEYS[2], '-inf', ARGV[4], 'BYSCORE')) do
            redis.call('ZINCRBY', KEYS[1], -1, string.match(old, ':(.*)'))
            redis.call('ZREM', KEYS[2], old)
        end
        redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', 0)
        local fresh = tonumber(ARGV[3]) > tonumber(ARGV[4])
        if fresh and redis.call('ZADD', KEYS[2], 'LT', ARGV[3], ARGV[1]) == 1 then
            redis.call('ZINCRBY', KEYS[1], 1, ARGV[2])
        end
        return tonumber(redis.call('ZSCORE', KEYS[1], ARGV[2]) or 0)
    """
    return r.eval(script, 2, "totals", "log", f"{share_id}:{article}", article, at, now - 300)
