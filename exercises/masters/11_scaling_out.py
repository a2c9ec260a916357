"""Exercises 11. Scaling out

The programme goes out tonight, and these are the pieces of the pipeline that still need work. None
of them needs Kafka or a cluster: Kafka's messages reach you as plain tuples. The braces in key
names are hash tags, and are part of the name. In an f-string, `f"board:{{{shard}}}"` gives
`board:{0}` for shard 0. A name or an id may be any text.
"""

import heapq
from collections import Counter
from itertools import product

import redis

from helpers.practice.authoring import (
    Exercise,
    Stream,
    ZSet,
    call,
    crash,
    given,
    resend,
    together,
    wait,
)

ARTICLES = ["eels", "gulls", "hats", "dives", "nests", "tides", "winds", "beaks"]
PERIODS = {300: 5, 3600: 10, 86400: 60}


# ---------------------------------------------------------------------------------------------
respond = Exercise(
    "reply_to_cdn",
    title="What to tell the CDN",
    prompt="""
        Our copy of a board has the fingerprint `etag`. It is `age` seconds old, and is refreshed
        every `period` seconds. A CDN asks for it, and `theirs` is the ETag of the copy that the CDN
        holds, or `None`.

        Write `reply_to_cdn(etag, theirs, age, period)`, which returns `(status, max_age)`.

        - The status is 304 if the CDN already has this board, and otherwise 200.
        - `max_age` is what is left of the period, but at least 1, even when a refresh is overdue.

        Times are whole seconds. This one needs no Redis.
    """,
    example="""
        >>> reply_to_cdn("a1", None, age=0, period=5)
        (200, 5)
        >>> reply_to_cdn("a1", "a1", age=2, period=5)
        (304, 3)
    """,
    hints=[
        "The two parts are independent: the ETags decide the status, and the times decide the age.",
        "`period - age` can be zero or less. `max` puts a floor under it.",
    ],
)


@respond.starter
def _(etag, theirs, age, period):
    raise NotImplementedError


@respond.solution
def _(etag, theirs, age, period):
    """
    A 304 carries a `max-age` too, which tells the CDN how much longer its copy is good for.

    The floor matters most when a refresh is overdue, because that is when Redis is in trouble.
    With `max-age=0`, the CDN would pass every reader on to us at the worst possible moment.
    """
    return 304 if theirs == etag else 200, max(1, period - age)


@respond.model
def _(etag, theirs, age, period):
    return {etag: 304}.get(theirs, 200), period - min(age, period - 1)


@respond.check(cases=1)
def _(draw):
    """A fresh copy.

    Only a matching ETag earns a 304. Offer what is left of the period, not the whole of it.
    """
    period = draw.each([5, 60, 2])
    for theirs in [None, "a1", "b2", "a", "a12", "A1", ""]:
        yield call("a1", theirs, draw.each([1, 0, period - 1, period - 2]), period)


@respond.check(cases=1)
def _(draw):
    """A refresh is overdue.

    Once the period has run out, offer one second.
    """
    period = draw.each([5, 60, 1])
    for theirs in [None, "a1"]:
        for late in [0, 1, draw.integer(2, 99), period]:
            yield call("a1", theirs, period + late, period)


@respond.also_right
def _(etag, theirs, age, period):
    left = period - age if age < period else 1
    return (200, left) if theirs != etag else (304, left)


@respond.wrong("not the whole of it")
def _(etag, theirs, age, period):
    return 304 if theirs == etag else 200, period


@respond.wrong("Only a matching ETag")
def _(etag, theirs, age, period):
    return 304 if theirs else 200, max(1, period - age)


@respond.wrong("offer one second")
def _(etag, theirs, age, period):
    return 304 if theirs == etag else 200, max(0, period - age)


# ---------------------------------------------------------------------------------------------
bookmarks = Exercise(
    "offsets_to_commit",
    title="Find the bugs: the bookmarks",
    prompt="""
        Some of a batch could not be counted, because one shard was down. `messages` is that batch,
        as `(partition, offset, counted)` tuples. Partitions are mixed together, but each one's
        offsets go up in steps of 1.

        `offsets_to_commit(messages)` returns a dict with a bookmark for each partition in the
        batch: the offset that its next consumer should **start at**. Make it as late as it can be
        without skipping a message that was not counted.

        The code below has two bugs. This one needs no Redis.
    """,
    example="""
        >>> offsets_to_commit([(0, 7, True), (1, 3, False), (0, 8, True), (1, 4, True)])
        {0: 9, 1: 3}
    """,
    hints=[
        "If the bookmark is the last offset that was counted, which message is read first?",
        "A bookmark is one number. It can't say that 4 is done while 3 is not.",
        "Keep a set of the partitions that have met an uncounted message, and stop moving those.",
    ],
    points=2,
)


@bookmarks.starter
def _(messages):
    offsets = {}
    for partition, offset, counted in messages:
        if counted:
            offsets[partition] = offset
    return offsets


@bookmarks.solution
def _(messages):
    """
    A bookmark names the *next* message, so it is one past the last that is finished with. And it
    vouches for everything before it, so it has to stop at the first message that was not counted.

    The counted messages beyond that point will be delivered again. That is harmless when counting
    is idempotent, whereas a skipped message is gone for good.
    """
    offsets, stuck = {}, set()
    for partition, offset, counted in messages:
        if partition not in stuck:
            offsets[partition] = offset + 1 if counted else offset
        if not counted:
            stuck.add(partition)
    return offsets


@bookmarks.model
def _(messages):
    return {
        partition: min(
            [offset for p, offset, counted in messages if p == partition and not counted]
            + [1 + max(offset for p, offset, _ in messages if p == partition)]
        )
        for partition, _, _ in messages
    }


def some_messages(draw, outcomes):
    offsets, messages = [draw.integer(0, 20) for _ in range(3)], []
    for _ in draw.repeat(0, 8):
        partition = draw.integer(0, 2)
        messages.append((partition, offsets[partition], draw.choice(outcomes)))
        offsets[partition] += 1
    return messages


@bookmarks.check(cases=10)
def _(draw):
    """Everything was counted.

    A bookmark is the offset to read next: one past the partition's last message.
    """
    yield call(some_messages(draw, [True]))


@bookmarks.check
def _(draw):
    """Some messages were not counted.

    A partition's bookmark stops at its first uncounted message. Other partitions carry on.
    """
    yield call(some_messages(draw, [True, False]))
    yield call([(0, 5, False), (1, 2, True), (0, 6, True), (0, 7, False), (1, 3, True)])


@bookmarks.check(cases=1)
def _(draw):
    """The edges of a batch.

    An offset can be 0, a partition may have nothing counted, and a batch may be empty.
    """
    first = draw.each([0, 9, 2**40])
    for outcomes in product([True, False], repeat=3):
        mine = [(0, first + step, counted) for step, counted in enumerate(outcomes)]
        yield call([mine[0], (12, first, True), *mine[1:]])
    yield call([])


@bookmarks.also_right
def _(messages):
    offsets = {}
    for partition, offset, counted in messages:
        if offsets.setdefault(partition, offset) == offset and counted:
            offsets[partition] += 1
    return offsets


@bookmarks.wrong("the offset to read next")
def _(messages):
    return {partition: offset for partition, offset, _ in messages}


@bookmarks.wrong("stops at its first uncounted message")
def _(messages):
    return {partition: offset + 1 for partition, offset, counted in messages if counted}


@bookmarks.wrong("Other partitions carry on")
def _(messages):
    offsets = {}
    for partition, offset, counted in messages:
        offsets[partition] = offset + 1 if counted else offset
        if not counted:
            break
    return offsets


# ---------------------------------------------------------------------------------------------
merge = Exercise(
    "top_of_shards",
    title="Make it one round trip: merge the shards",
    prompt="""
        A board is split **by article** into `shards` sorted sets, `board:{0}`, `board:{1}` and so
        on, which for now are all on one server. `top_of_shards(r, shards, n)` returns the top `n`
        as `(article, shares)` pairs, with ties from Z to A as in Redis. `n` is at least 1.

        The code below is right, but it makes a trip for each shard, and fetches everything. Make
        it **one round trip** that fetches at most `n` rows from each shard. The shards will soon
        move to a cluster, so don't use `ZUNION`, `ZUNIONSTORE`, a script or a transaction.
    """,
    example="""
        >>> r.zadd("board:{0}", {"eels": 9, "hats": 7}), r.zadd("board:{1}", {"gulls": 8})
        (2, 1)
        >>> top_of_shards(r, 2, 2)
        [('eels', 9.0), ('gulls', 8.0)]
    """,
    hints=[
        "Could an article be in the top `n` overall, and not in the top `n` of its own shard?",
        "Queue a `ZRANGE` for each shard on `r.pipeline(transaction=False)`. All of the leaders "
        "might be in one shard, so ask each for `n` rows.",
        "`execute()` returns a list for each shard. Join them, and sort as the starter does.",
    ],
    points=2,
)


@merge.starter
def _(r, shards, n):
    rows = []
    for shard in range(shards):
        rows += r.zrange(f"board:{{{shard}}}", 0, -1, withscores=True)
    return sorted(rows, key=lambda row: (row[1], row[0]), reverse=True)[:n]


@merge.solution
def _(r, shards, n):
    """
    Each article's whole count is in one shard, so `n` rows from each are enough. Fewer are not:
    nothing stops all of the leaders from hashing to the same shard.

    A transaction can't span slots, hence `transaction=False`. On a cluster, redis-py then sends
    each node its part of the pipeline.
    """
    pipe = r.pipeline(transaction=False)
    for shard in range(shards):
        pipe.zrange(f"board:{{{shard}}}", 0, n - 1, desc=True, withscores=True)
    rows = [row for reply in pipe.execute() for row in reply]
    return sorted(rows, key=lambda row: (row[1], row[0]), reverse=True)[:n]


@merge.model
def _(db, shards, n):
    whole = ZSet()
    for shard in range(shards):
        whole.update(db.get(f"board:{{{shard}}}", {}))
    return whole.descending()[:n]


SPANS_SLOTS = ["ZUNION", "ZUNIONSTORE", "EVAL", "EVALSHA", "EVAL_RO", "EVALSHA_RO"]


@merge.check(round_trips=1, forbid=SPANS_SLOTS, cases=8)
def _(draw):
    """Any split, in one trip.

    Ask every shard for n rows, since the leaders may all be in one. Sort by score, then by name.
    """
    boards = [ZSet() for _ in range(draw.integer(2, 4))]
    for article in draw.sample(ARTICLES, 0, 8):
        draw.choice(boards)[article] = draw.integer(1, 4)
    for shard, board in enumerate(boards):
        yield given(f"board:{{{shard}}}", board)
    yield call(len(boards), draw.integer(1, 5))


@merge.check(max_fetched=12, cases=1)
def _(draw):
    """All of the leaders are in one shard.

    Ask every shard for n rows: no fewer, and no more.
    """
    yield given("board:{0}", ZSet({"eels": 9, "gulls": 8, "hats": 7, "dives": 1}))
    yield given("board:{1}", ZSet({"nests": 4, "tides": 3, "winds": 2, "beaks": 1}))
    yield call(2, 3)


@merge.check(cases=1)
def _(draw):
    """A tie between shards.

    Sort by score, then by name, both going down. As in Redis, capitals are below small letters.
    """
    for shard, article in enumerate(["gulls", draw.each(["tides", "Tides"]), "eels"]):
        yield given(f"board:{{{shard}}}", ZSet({article: 5}))
    yield call(3, 2)


@merge.check(forbid=["MULTI"], cases=1)
def _(draw):
    """Ready for a cluster.

    A pipeline is a transaction unless you pass transaction=False, and that can't span slots.
    """
    yield given("board:{0}", ZSet({"eels": 2}))
    yield given("board:{1}", ZSet({"hats": 1}))
    yield call(2, 1)


@merge.check(round_trips=1, cases=1)
def _(draw):
    """One shard, or a dozen.

    Ask every shard, the last one too, and no others. Some may be empty.
    """
    shards, board = draw.each([1, 2, 12]), draw.any_board()
    rows = [(article, abs(shares)) for article, shares in board.items()]
    yield given("board:{0}", ZSet(rows[::2]))
    yield given(f"board:{{{max(1, shards - 1)}}}", ZSet(rows[1::2]))
    yield given(f"board:{{{shards + 1}}}", ZSet({"winds": 99}))
    for n in [1, 2, 9]:
        yield call(shards, n)


@merge.also_right
def _(r, shards, n):
    pipe = r.pipeline(transaction=False)
    for shard in range(shards):
        pipe.zrange(f"board:{{{shard}}}", -n, -1, withscores=True)
    rows = [(score, article) for reply in pipe.execute() for article, score in reply]
    return [(article, score) for score, article in heapq.nlargest(n, rows)]


@merge.wrong("Ask every shard for n rows")
def _(r, shards, n):
    pipe = r.pipeline(transaction=False)
    for shard in range(shards):
        pipe.zrange(f"board:{{{shard}}}", 0, (n - 1) // shards, desc=True, withscores=True)
    rows = [row for reply in pipe.execute() for row in reply]
    return sorted(rows, key=lambda row: (row[1], row[0]), reverse=True)[:n]


@merge.wrong("fetches too much")
def _(r, shards, n):
    pipe = r.pipeline(transaction=False)
    for shard in range(shards):
        pipe.zrange(f"board:{{{shard}}}", 0, -1, withscores=True)
    rows = [row for reply in pipe.execute() for row in reply]
    return sorted(rows, key=lambda row: (row[1], row[0]), reverse=True)[:n]


@merge.wrong("transaction=False")
def _(r, shards, n):
    pipe = r.pipeline()
    for shard in range(shards):
        pipe.zrange(f"board:{{{shard}}}", 0, n - 1, desc=True, withscores=True)
    rows = [row for reply in pipe.execute() for row in reply]
    return sorted(rows, key=lambda row: (row[1], row[0]), reverse=True)[:n]


@merge.wrong("too many round trips")
def _(r, shards, n):
    rows = []
    for shard in range(shards):
        rows += r.zrange(f"board:{{{shard}}}", 0, n - 1, desc=True, withscores=True)
    return sorted(rows, key=lambda row: (row[1], row[0]), reverse=True)[:n]


@merge.wrong("by name")
def _(r, shards, n):
    pipe = r.pipeline(transaction=False)
    for shard in range(shards):
        pipe.zrange(f"board:{{{shard}}}", 0, n - 1, desc=True, withscores=True)
    rows = [row for reply in pipe.execute() for row in reply]
    return sorted(rows, key=lambda row: (row[1], row[0].lower()), reverse=True)[:n]


# ---------------------------------------------------------------------------------------------
refresher = Exercise(
    "should_refresh",
    title="Find the bugs: one refresher",
    prompt="""
        Every reader calls `should_refresh(r, window)`, and rebuilds that window's board if the
        answer is `True`. The rest get `False`, and use the old copy.

        - The first caller gets `True`. After that, nobody does until the window's period has
          passed: 5 seconds for the window 300, 10 for 3600, and 60 for 86400.
        - That holds when readers arrive together.
        - Every key that you make expires, even if the process dies part way.

        You may choose the keys. The readers' clocks disagree, so let Redis keep the time. The code
        below has three bugs.
    """,
    example="""
        >>> should_refresh(r, 300), should_refresh(r, 300), should_refresh(r, 3600)
        (True, False, True)
    """,
    hints=[
        "Try the example. Why does the hour's board not get its turn?",
        "What can happen between `EXISTS` and `SET`? And between `SET` and `EXPIRE`?",
        "`SET` with `nx=True` and `ex=` does all three. It returns `True` or `None`.",
    ],
    layout="free",
    points=2,
)


@refresher.starter
def _(r, window):
    if r.exists("fresh"):
        return False
    r.set("fresh", 1)
    r.expire("fresh", PERIODS[window])
    return True


@refresher.solution
def _(r, window):
    """
    Each window needs its own key, or the day's refresh would hold up the others for a minute.

    `NX` makes looking and claiming one step, so only one of a crowd wins. `EX` in the same command
    means that no crash can leave a key with no TTL, which would freeze the board for ever. A
    loser's `SET` changes nothing, so steady traffic can't keep pushing the deadline back.
    """
    return bool(r.set(f"fresh:{window}", 1, nx=True, ex=PERIODS[window]))


@refresher.model
def _(db, window):
    if f"fresh:{window}" in db:
        return False
    db[f"fresh:{window}"] = 1
    db.expire(f"fresh:{window}", PERIODS[window])
    return True


# Any time to live will do, as long as there is one.
YEARS = 10**9


@refresher.check(max_ttl=YEARS, cases=2)
def _(draw):
    """Each window has its own turn.

    Put the window in the key, and return True or False, never None.
    """
    for window in draw.sample(list(PERIODS), 3, 3) * 2:
        yield call(window)


@refresher.check(max_ttl=YEARS, cases=1)
def _(draw):
    """Readers keep coming.

    The period runs from the last refresh. A reader who is told False must not extend it.
    """
    window = draw.each(list(PERIODS))
    yield wait(draw.each([3, 3.5]))
    for _ in range(2):
        for pause in [0, 1, PERIODS[window] - 1.25]:
            yield wait(pause)
            yield call(window)
        yield wait(0.5)
    yield call(window)


@refresher.check(cases=2)
def _(draw):
    """Two readers at once.

    Look and claim in one command.
    """
    window = draw.choice(list(PERIODS))
    yield together(call(window), call(window))


@refresher.check(max_ttl=YEARS, cases=2)
def _(draw):
    """A crash part way.

    Make the key and its time to live in one step.
    """
    window = draw.choice(list(PERIODS))
    yield crash(call(window))
    yield wait(61)
    yield call(window)


@refresher.also_right
def _(r, window):
    key = f"readers:{window}"
    return r.pipeline().incr(key).expire(key, PERIODS[window], nx=True).execute()[0] == 1


@refresher.wrong("Put the window in the key")
def _(r, window):
    return bool(r.set("fresh", 1, nx=True, ex=PERIODS[window]))


@refresher.wrong("Another client can run between")
def _(r, window):
    if r.exists(f"fresh:{window}"):
        return False
    return r.set(f"fresh:{window}", 1, ex=PERIODS[window])


@refresher.wrong("must not extend it")
def _(r, window):
    return r.set(f"fresh:{window}", 1, ex=PERIODS[window], get=True) is None


@refresher.wrong("no TTL")
def _(r, window):
    if not r.set(f"fresh:{window}", 1, nx=True):
        return False
    return r.expire(f"fresh:{window}", PERIODS[window])


# ---------------------------------------------------------------------------------------------
once = Exercise(
    "count_once",
    title="Count once, then forget",
    prompt="""
        The lesson's set of ids grows for ever. Write `count_once(r, shard, share_id, article)`,
        which gives each id a key that expires.

        - For a new share, add 1 to the article in `board:{<shard>}`, set the key
          `seen:{<shard>}:<share_id>` to 1 for 600 seconds, and return `True`.
        - If that key exists, change nothing, not even its TTL, and return `False`.
        - A share counts once if two consumers have it at the same time, or if a request is sent
          twice. A crash leaves both writes or neither.
    """,
    example="""
        >>> count_once(r, 2, "s1", "eels"), count_once(r, 2, "s1", "eels")
        (True, False)
        >>> r.zscore("board:{2}", "eels"), r.ttl("seen:{2}:s1")
        (1.0, 600)
    """,
    hints=[
        "`SET` with `NX` says whether the id is new. What if the process dies straight after it?",
        "The second write depends on the first one's reply, so a plain transaction won't do. Use a "
        "script.",
        "In Lua, `redis.call('SET', KEYS[1], 1, 'NX', 'EX', 600)` is false if the key was there. "
        "Return 1 or 0, and turn it into a `bool` in Python.",
    ],
    points=3,
)


@once.starter
def _(r, shard, share_id, article):
    raise NotImplementedError


@once.solution
def _(r, shard, share_id, article):
    """
    As two separate commands, neither order is safe. Mark first, and a crash leaves a share that is
    remembered but was never counted, so its redelivery is thrown away. Count first, and the
    redelivery counts again. The script makes them one step, and the shared hash tag lets it run on
    a cluster.

    The guarantee now has a limit: a redelivery after more than 600 seconds counts again.
    """
    script = r.register_script("""
        if not redis.call('SET', KEYS[1], 1, 'NX', 'EX', 600) then
            return 0
        end
        redis.call('ZINCRBY', KEYS[2], 1, ARGV[1])
        return 1
    """)
    keys = [f"seen:{{{shard}}}:{share_id}", f"board:{{{shard}}}"]
    return script(keys=keys, args=[article]) == 1


@once.model
def _(db, shard, share_id, article):
    seen = f"seen:{{{shard}}}:{share_id}"
    if seen in db:
        return False
    db[seen] = 1
    db.expire(seen, 600)
    board = db.zset(f"board:{{{shard}}}")
    board[article] = board.get(article, 0) + 1
    return True


@once.check(cases=1)
def _(draw):
    """New shares and repeats.

    Count only when the id is new. It is remembered for 600 seconds from when it was counted.
    The braces are part of each key. In Lua, SET replies OK or false, never 1 or 0.
    """
    shard, share_id, article = draw.each([0, 1, 12]), draw.any_name(), draw.any_name()
    yield call(shard, share_id, article)
    yield wait(draw.any_pause(600))
    yield call(shard, share_id, "hats")
    yield call(shard, "s2", article)
    yield call(shard + 1, share_id, article)


@once.check(cases=2)
def _(draw):
    """Two consumers at once.

    During a rebalance, two consumers can hold the same share. Check and count in one step.
    """
    yield together(call(0, "s1", "eels"), call(0, draw.each(["s1", "s2"]), "eels"))


@once.check(cases=1)
def _(draw):
    """A crash, then a redelivery.

    Remember the id and count the share in one step.
    """
    if draw.each([False, True]):  # A repeat that counts and then undoes can die in between.
        yield call(0, "s1", "eels")
    yield crash(call(0, "s1", "eels"))
    yield call(0, "s1", "eels")


@once.check(cases=1)
def _(draw):
    """A request is sent twice.

    The request that counts must also be the one that checks the id.
    """
    yield resend(call(0, "s1", "eels"))


@once.also_right
def _(r, shard, share_id, article):
    seen = f"seen:{{{shard}}}:{share_id}"

    while True:
        with r.pipeline() as pipe:
            pipe.watch(seen)
            if pipe.exists(seen):
                return False
            pipe.multi()
            pipe.set(seen, 1, ex=600).zincrby(f"board:{{{shard}}}", 1, article)
            try:
                pipe.execute()
                return True
            except redis.WatchError as error:
                if isinstance(error.__context__, redis.RedisError):
                    raise  # The connection was lost, and EXEC may have run.


@once.wrong("left the job half done")
def _(r, shard, share_id, article):
    if not r.set(f"seen:{{{shard}}}:{share_id}", 1, nx=True, ex=600):
        return False
    r.zincrby(f"board:{{{shard}}}", 1, article)
    return True


@once.wrong("Another client can run between")
def _(r, shard, share_id, article):
    seen = f"seen:{{{shard}}}:{share_id}"
    if r.exists(seen):
        return False
    r.pipeline().set(seen, 1, ex=600).zincrby(f"board:{{{shard}}}", 1, article).execute()
    return True


@once.wrong("left the job half done")
def _(r, shard, share_id, article):
    board = f"board:{{{shard}}}"
    pipe = r.pipeline().set(f"seen:{{{shard}}}:{share_id}", 1, nx=True, ex=600)
    new, score = pipe.zincrby(board, 1, article).execute()
    if not new:
        r.zrem(board, article) if score == 1 else r.zincrby(board, -1, article)
    return bool(new)


@once.wrong("Count only when the id is new")
def _(r, shard, share_id, article):
    pipe = r.pipeline().set(f"seen:{{{shard}}}:{share_id}", 1, nx=True, ex=600)
    return bool(pipe.zincrby(f"board:{{{shard}}}", 1, article).execute()[0])


# ---------------------------------------------------------------------------------------------
rescue = Exercise(
    "rescue_one",
    title="What the dead consumer left",
    prompt="""
        The stream `queue` has a consumer group, `counters`, and each entry has one field,
        `article`. A consumer has died, and none of the entries that it left pending was counted.

        Write `rescue_one(r)`. It takes over the oldest pending entry, however briefly that has
        waited, adds 1 to its article in the sorted set `board`, acknowledges it, and returns the
        article. If nothing is pending, it returns `None`.

        - Leave alone the entries that no consumer has been given, and delete none.
        - An entry counts exactly once, even if a rescuer dies part way or a request is sent twice.
          When two rescuers go for the same entry, the one that doesn't count it returns `None`.
        - Keep no ids, and no other key. Unlike Kafka, this queue is on the same server as the
          board.

        Two things will help. `r.xautoclaim(stream, group, consumer, min_idle_time=0, count=1)`
        takes over the oldest pending entry, which stays pending. Item `[1]` of its reply is a list
        of `(entry_id, fields)` pairs. And `XACK stream group entry_id`, which a script can call
        too, replies 1 if the entry was still pending, and otherwise 0.
    """,
    example="""
        >>> r.xadd("queue", {"article": "eels"}, "1-0"), r.xgroup_create("queue", "counters", "0")
        ('1-0', True)
        >>> lost = r.xreadgroup("counters", "doomed", {"queue": ">"})
        >>> rescue_one(r), rescue_one(r)
        ('eels', None)
        >>> r.zscore("board", "eels"), r.xpending("queue", "counters")["pending"]
        (1.0, 0)
    """,
    hints=[
        "Get it working for one rescuer on a quiet day: claim, count, acknowledge.",
        "Claiming changes only the owner, so a crash after it loses nothing. But what does a crash "
        "between `ZINCRBY` and `XACK` do, in either order?",
        "Claim in Python. Then, in a script, call `XACK` first, and count only after a 1.",
    ],
    points=3,
)


@rescue.starter
def _(r):
    raise NotImplementedError


@rescue.solution
def _(r):
    """
    The pending list is already a record of what has not been counted, and `XACK` replies 1 only
    once for each entry. So it does the job that `SADD` did in the lesson, with nothing to forget
    later. A transaction would survive the crash, but two rescuers would then both count.

    This needs the stream and the board on one server, or in one slot. Real code would also claim
    only entries that have waited many seconds, so as not to take work from the living.
    """
    claimed = r.xautoclaim("queue", "counters", "heir", min_idle_time=0, count=1)[1]
    if not claimed:
        return None
    [(entry_id, fields)] = claimed
    script = r.register_script("""
        if redis.call('XACK', KEYS[1], 'counters', ARGV[1]) == 0 then
            return 0
        end
        redis.call('ZINCRBY', KEYS[2], 1, ARGV[2])
        return 1
    """)
    counted = script(keys=["queue", "board"], args=[entry_id, fields["article"]])
    return fields["article"] if counted else None


@rescue.model
def _(db):
    if not db["queue"].pending:
        return None
    article, board = db["queue"].pending.pop(0)["article"], db.zset("board")
    board[article] = board.get(article, 0) + 1
    return article


def left_behind(articles, pending):
    return given("queue", Stream([{"article": name} for name in articles], "counters", pending))


@rescue.check(cases=1)
def _(draw):
    """Pending entries, one at a time.

    Claim the oldest pending entry with XAUTOCLAIM, and XACK it so that it is not claimed again.
    XREADGROUP with > would give you a new entry instead.
    """
    pending, odd = draw.each([2, 0, 1, 11]), draw.any_name()
    waiting = [[odd, "eels", odd, "gulls"][number % 4] for number in range(pending)]
    yield left_behind([*waiting, "hats"], pending)
    for _ in range(pending + 2):
        yield call()
    yield left_behind([odd], 1)
    yield call()


@rescue.check(cases=1)
def _(draw):
    """A crash, then another rescuer.

    Acknowledge and count in one step.
    """
    yield left_behind(["eels"], 1)
    yield crash(call())
    yield call()


@rescue.check(cases=1)
def _(draw):
    """Two rescuers at once.

    Both can claim the same entry, but XACK replies 1 to only one of them.
    """
    yield left_behind(["eels"], 1)
    yield together(call(), call())


@rescue.check(cases=1)
def _(draw):
    """A request is sent twice.

    The request that counts must also be the one that finds the entry still pending.
    """
    yield left_behind(["eels"], 1)
    yield resend(call())


@rescue.also_right
def _(r):
    script = """
        local oldest = redis.call('XPENDING', KEYS[1], 'counters')[2]
        if not oldest then return false end
        local entry = redis.call('XRANGE', KEYS[1], oldest, oldest)[1]
        redis.call('XACK', KEYS[1], 'counters', entry[1])
        redis.call('ZINCRBY', KEYS[2], 1, entry[2][2])
        return entry[2][2]
    """
    return r.eval(script, 2, "queue", "board")


@rescue.wrong("so that it is not claimed again")
def _(r):
    for _entry_id, fields in r.xautoclaim("queue", "counters", "heir", 0, count=1)[1]:
        r.zincrby("board", 1, fields["article"])
        return fields["article"]
    return None


@rescue.wrong("left the job half done")
def _(r):
    for entry_id, fields in r.xautoclaim("queue", "counters", "heir", 0, count=1)[1]:
        if r.xack("queue", "counters", entry_id):
            r.zincrby("board", 1, fields["article"])
            return fields["article"]
    return None


@rescue.wrong("Another client can run between")
def _(r):
    for entry_id, fields in r.xautoclaim("queue", "counters", "heir", 0, count=1)[1]:
        pipe = r.pipeline().zincrby("board", 1, fields["article"])
        pipe.xack("queue", "counters", entry_id).execute()
        return fields["article"]
    return None


# ---------------------------------------------------------------------------------------------
batch = Exercise(
    "count_batch",
    title="Exactly once, with no ids",
    prompt="""
        Redelivery hurts because the count is in Redis and the bookmark is in Kafka. So keep a
        bookmark in Redis as well, and give each partition its own board. One number then does the
        work of all the ids, and never has to be forgotten.

        Write `count_batch(r, partition, messages)`. `messages` is a list of one or more
        `(offset, article)` pairs, in rising order of offset, perhaps with gaps. The string
        `next:{<partition>}` is one past the last offset counted; if it is missing, that is 0.

        - Skip the messages before the bookmark. For each of the others, add 1 to its article in
          `board:{<partition>}`. Move the bookmark past them, and return how many they were.
        - A redelivered batch may be partly old and partly new. The bookmark never goes back.
        - It is safe when two consumers overlap, and when a request is sent twice. A crash leaves
          the whole batch counted or none of it.
        - Undisturbed, it takes at most four round trips, however long the batch.
    """,
    example="""
        >>> count_batch(r, 3, [(0, "eels"), (1, "hats")])
        2
        >>> count_batch(r, 3, [(1, "hats"), (2, "eels")])
        1
        >>> r.get("next:{3}"), r.zrange("board:{3}", 0, -1, withscores=True)
        ('3', [('hats', 1.0), ('eels', 2.0)])
    """,
    hints=[
        "Judge each message by its own offset, not the batch by its first or last.",
        "You read the bookmark, decide, and write. That needs `WATCH` or a script.",
        "For a script, flatten the pairs into `ARGV`, and loop with `for i = 1, #ARGV, 2 do`. "
        "Arguments and `GET` give text, so use `tonumber` before you compare.",
    ],
    points=4,
)


@batch.starter
def _(r, partition, messages):
    raise NotImplementedError


@batch.solution
def _(r, partition, messages):
    """
    The counts and the bookmark change in one step, in one system, so they can't disagree. It no
    longer matters how late a redelivery is, and the memory is one number for each partition.

    It works because a partition is read in order. It also covers less than ids do: if the game
    sends one share to Kafka twice, the copies have different offsets, and both count.
    """
    script = r.register_script("""
        local bookmark, counted = tonumber(redis.call('GET', KEYS[1]) or 0), 0
        for i = 1, #ARGV, 2 do
            local offset = tonumber(ARGV[i])
            if offset >= bookmark then
                redis.call('ZINCRBY', KEYS[2], 1, ARGV[i + 1])
                bookmark, counted = offset + 1, counted + 1
            end
        end
        redis.call('SET', KEYS[1], string.format('%d', bookmark))
        return counted
    """)
    keys = [f"next:{{{partition}}}", f"board:{{{partition}}}"]
    return script(keys=keys, args=[part for message in messages for part in message])


@batch.model
def _(db, partition, messages):
    bookmark = int(db.get(f"next:{{{partition}}}", 0))
    new = [article for offset, article in messages if offset >= bookmark]
    board = db.zset(f"board:{{{partition}}}")
    for article in new:
        board[article] = board.get(article, 0) + 1
    db[f"next:{{{partition}}}"] = max(bookmark, messages[-1][0] + 1)
    return len(new)


def stretch(start, stop):
    return [(offset, ARTICLES[offset % 3]) for offset in range(start, stop)]


@batch.check(round_trips=4, cases=4)
def _(draw):
    """Batches in order.

    Count every message, and leave the bookmark one past the last. Compare offsets as numbers.
    """
    partition, cut = draw.integer(0, 3), draw.integer(2, 9)
    yield call(partition, stretch(0, cut))
    yield call(partition, stretch(cut, 12))


@batch.check(cases=4)
def _(draw):
    """A batch that is partly new.

    Judge each message by its own offset.
    """
    cut = draw.integer(1, 4)
    yield call(0, stretch(0, cut))
    yield call(0, stretch(draw.integer(0, cut - 1), cut + draw.integer(1, 3)))


@batch.check(cases=3)
def _(draw):
    """A consumer wakes up with an old batch.

    Count none of it, and never move the bookmark back.
    """
    yield given("next:{0}", draw.integer(10, 30))
    yield call(0, stretch(2, draw.integer(3, 5)))


@batch.check(cases=1)
def _(draw):
    """Two consumers overlap.

    Nobody may move the bookmark between your reading it and your writing.
    """
    yield together(call(0, stretch(0, 2)), call(0, stretch(0, draw.each([3, 2]))))


@batch.check(cases=1)
def _(draw):
    """A crash, then a redelivery.

    Write the counts and the bookmark in one step.
    """
    if draw.each([False, True]):  # A repeat that counts and then undoes can die in between.
        yield call(0, stretch(0, 1))
    yield crash(call(0, stretch(0, 2)))
    yield call(0, stretch(0, 3))


@batch.check(cases=1)
def _(draw):
    """A request is sent twice.

    The request that counts must also be the one that checks the bookmark.
    """
    yield resend(call(0, stretch(0, 2)))


@batch.check(round_trips=4, cases=1)
def _(draw):
    """Offsets with gaps, and a long batch.

    The bookmark comes from the last offset, not from how many were counted. It keeps every digit.
    """
    first, article = draw.each([5, 0, 98, 123_456_789_012_345]), draw.any_name()
    messages = [(first, article), (first + 2, "hats"), (first + 3, article), (first + 9, "hats")]
    for part in [messages[:2], messages[:2], messages[1:3], messages]:
        yield call(12, part)
    yield call(0, [(offset, f"a{offset % 7}") for offset in range(draw.each([1, 120]))])


@batch.check(round_trips=4, cases=1)
def _(draw):
    """A very long batch.

    However many messages there are, all of them go in the one step.
    """
    yield call(0, stretch(0, 1010))


@batch.also_right
def _(r, partition, messages):
    key = f"next:{{{partition}}}"
    while True:
        with r.pipeline() as pipe:
            try:
                pipe.watch(key)
                bookmark = int(pipe.get(key) or 0)
                new = Counter(article for offset, article in messages if offset >= bookmark)
                pipe.multi()
                for article, shares in new.items():
                    pipe.zincrby(f"board:{{{partition}}}", shares, article)
                pipe.set(key, max(bookmark, messages[-1][0] + 1)).execute()
                return new.total()
            except redis.WatchError as error:
                if isinstance(error.__context__, redis.RedisError):
                    raise  # The connection was lost, and EXEC may have run.


@batch.wrong("by its own offset")
def _(r, partition, messages):
    if messages[0][0] < int(r.get(f"next:{{{partition}}}") or 0):
        return 0
    pipe = r.pipeline()
    for _, article in messages:
        pipe.zincrby(f"board:{{{partition}}}", 1, article)
    pipe.set(f"next:{{{partition}}}", messages[-1][0] + 1).execute()
    return len(messages)


@batch.wrong("never move the bookmark back")
def _(r, partition, messages):
    bookmark = int(r.get(f"next:{{{partition}}}") or 0)
    new = [article for offset, article in messages if offset >= bookmark]
    pipe = r.pipeline()
    for article in new:
        pipe.zincrby(f"board:{{{partition}}}", 1, article)
    pipe.set(f"next:{{{partition}}}", messages[-1][0] + 1).execute()
    return len(new)


@batch.wrong("Another client can run between")
def _(r, partition, messages):
    bookmark = int(r.get(f"next:{{{partition}}}") or 0)
    new = [article for offset, article in messages if offset >= bookmark]
    pipe = r.pipeline()
    for article in new:
        pipe.zincrby(f"board:{{{partition}}}", 1, article)
    pipe.set(f"next:{{{partition}}}", max(bookmark, messages[-1][0] + 1)).execute()
    return len(new)


@batch.wrong("Offsets with gaps")
def _(r, partition, messages):
    script = """
        local counted = 0
        for i = 1, #ARGV, 2 do
            if ARGV[i] == (redis.call('GET', KEYS[1]) or '0') then
                redis.call('ZINCRBY', KEYS[2], 1, ARGV[i + 1])
                redis.call('INCR', KEYS[1])
                counted = counted + 1
            end
        end
        return counted
    """
    flat = [part for message in messages for part in message]
    return r.eval(script, 2, f"next:{{{partition}}}", f"board:{{{partition}}}", *flat)
