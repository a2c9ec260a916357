"""Exercises 12. The design interview

This is Tomo's take-home test: a warm-up, and then a piece of each follow-up. As in the interview,
getting the right answer on a quiet day is only the start. Times are whole Unix seconds, and a name
may be any text.
"""

from collections import Counter

import redis

from helpers.practice.authoring import Exercise, ZSet, call, crash, given, resend, together, wait

DAY = 86400
WINDOWS = [300, 3600, 86400]
ARTICLES = ["eels", "gulls", "hats", "tips:dive"]

# ---------------------------------------------------------------------------------------------
marks = Exercise(
    "mark_filter",
    title="Mark a filter",
    prompt="""
        `refused` is the set of share ids that a filter refused, and `spam` is the set that really
        were spam. Write `mark_filter(refused, spam)`, which returns `(precision, recall)` as
        fractions from 0 to 1.

        A filter that refused nothing has no precision, and a day with no spam gives no recall.
        Return `None` in that place. This one needs no Redis.
    """,
    example="""
        >>> mark_filter({"s1", "s2"}, {"s2", "s3", "s4", "s5"})
        (0.5, 0.25)
        >>> mark_filter(set(), {"s1"})
        (None, 0.0)
    """,
    hints=[
        "Both fractions have the same top: the shares that are in both sets.",
        "Precision divides `len(refused & spam)` by the number refused, and recall by the number "
        "of spam shares. Look out for an empty set before you divide.",
    ],
)


@marks.starter
def _(refused, spam):
    raise NotImplementedError


@marks.solution
def _(refused, spam):
    """
    The same catch is held against two different totals. `None` is not 0: a filter that refuses
    nothing has never been wrong about a refusal, and never been right either.
    """
    caught = len(refused & spam)
    return (caught / len(refused) if refused else None, caught / len(spam) if spam else None)


@marks.model
def _(refused, spam):
    return tuple(len(refused & spam) / len(whole) if whole else None for whole in (refused, spam))


@marks.check(cases=10)
def _(draw):
    """Some right and some wrong.

    Precision comes first, and is out of the refused shares. Recall is out of the spam.
    """
    ids = ["s1", "s2", "s3", "s4", "s5"]
    yield call(set(draw.sample(ids, 1, 5)), set(draw.sample(ids, 1, 5)))
    yield call(
        {"s1", "s2", "s3"}, draw.each([{"s1"}, {"s4"}, {"s1", "s2", "s3"}, {*ids, "s6", "s7"}])
    )


@marks.check(cases=1)
def _(draw):
    """Nothing to divide by.

    Only the fraction whose bottom is zero becomes None.
    """
    yield call(set(), {"s1"})
    yield call({"s1"}, set())
    yield call(set(), set())


@marks.also_right
def _(refused, spam):
    def part(these, those):
        return sum(share in those for share in these) / len(these) if these else None

    return part(refused, spam), part(spam, refused)


@marks.wrong("Precision comes first")
def _(refused, spam):
    caught = len(refused & spam)
    return (caught / len(spam) if spam else None, caught / len(refused) if refused else None)


@marks.wrong("becomes None")
def _(refused, spam):
    caught = len(refused & spam)
    return caught / max(1, len(refused)), caught / max(1, len(spam))


# ---------------------------------------------------------------------------------------------
rush = Exercise(
    "add_batch",
    title="Make it one round trip: the rush",
    prompt="""
        `add_batch(r, articles)` gets a list with an article's name for each share, and adds them
        to the sorted set `totals`. It returns nothing. The list may be empty.

        The code below is right, until an article goes viral. Make it **one round trip**, in which
        Redis sends at most one reply for each *different* article. If the consumer dies part way,
        the batch must be counted whole or not at all.
    """,
    example="""
        >>> add_batch(r, ["eels", "hats", "eels", "eels"])
        >>> r.zrange("totals", 0, -1, withscores=True)
        [('hats', 1.0), ('eels', 3.0)]
    """,
    hints=[
        "A pipeline saves the trips, but Redis still runs a command for every share.",
        "Add up in Python first, with `Counter(articles)`.",
        "Queue one `ZINCRBY` for each article, by its count, and keep the pipeline a transaction.",
    ],
)


@rush.starter
def _(r, articles):
    for article in articles:
        r.zincrby("totals", 1, article)


@rush.solution
def _(r, articles):
    """
    The pipeline saves the waiting, and the `Counter` saves the server's work, which now follows the
    number of articles and not the number of shares. A rush is the best case.

    This batch still counts twice if it is delivered twice. For that it needs an id.
    """
    pipe = r.pipeline()
    for article, count in Counter(articles).items():
        pipe.zincrby("totals", count, article)
    pipe.execute()


@rush.model
def _(db, articles):
    totals = db.zset("totals")
    for article in articles:
        totals[article] = totals.get(article, 0) + 1


@rush.check(round_trips=1, cases=8)
def _(draw):
    """Batches add up.

    Add each article's count to the score that it already has, all in one pipeline.
    """
    yield given("totals", ZSet(eels=draw.integer(1, 9)))
    yield call([draw.choice(ARTICLES) for _ in draw.repeat(0, 6)])
    yield call(["eels", "eels"])
    odd = draw.any_name()
    yield call([odd, "hats", odd, "Hats"])
    yield call([])


@rush.check(round_trips=1, max_fetched=2, cases=2)
def _(draw):
    """A rush on one article.

    Add the shares up in Python, and send one command for each different article.
    """
    yield call(["eels"] * draw.integer(5, 30) + ["hats", "eels", "hats"])


@rush.check(round_trips=1, max_fetched=4, cases=1)
def _(draw):
    """A very long batch.

    However many shares there are, add them all up first, and send them in one request.
    """
    yield call(ARTICLES * 510)


@rush.check(cases=1)
def _(draw):
    """A crash part way.

    Send the batch as one transaction.
    """
    yield crash(call(["eels", "hats", "eels"]))


@rush.also_right
def _(r, articles):
    script = "for i = 1, #ARGV, 2 do redis.call('ZINCRBY', KEYS[1], ARGV[i + 1], ARGV[i]) end"
    r.eval(script, 1, "totals", *[part for pair in Counter(articles).items() for part in pair])


@rush.wrong("Add the shares up in Python")
def _(r, articles):
    pipe = r.pipeline()
    for article in articles:
        pipe.zincrby("totals", 1, article)
    pipe.execute()


@rush.wrong("the score that it already has")
def _(r, articles):
    if articles:
        r.zadd("totals", Counter(articles))


@rush.wrong("left the job half done")
def _(r, articles):
    pipe = r.pipeline(transaction=False)
    for article, count in Counter(articles).items():
        pipe.zincrby("totals", count, article)
    pipe.execute()


@rush.wrong("A very long batch")
def _(r, articles):
    for start in range(0, len(articles), 1000):
        pipe = r.pipeline()
        for article, count in Counter(articles[start : start + 1000]).items():
            pipe.zincrby("totals", count, article)
        pipe.execute()


# ---------------------------------------------------------------------------------------------
network = Exercise(
    "friends_top",
    title="Among friends",
    prompt="""
        Each user has a sorted set `shared:<user>` of articles, scored by when they shared them.
        Write `friends_top(r, friends, now, n)`. It returns the `n` articles that the most friends
        shared in the last hour, as `(article, friends)` pairs.

        - A share counts when `now - 3600 < at <= now`.
        - The most votes come first. Ties run from A to Z.
        - A friend who is in the list twice still has one vote. The list may be empty, and `n` may
          be 0.
        - It takes **one round trip**, and fetches no shares from outside the hour.
    """,
    example="""
        >>> r.zadd("shared:ada", {"eels": 5000, "hats": 4000, "gulls": 100})
        3
        >>> r.zadd("shared:ben", {"hats": 4500})
        1
        >>> friends_top(r, ["ada", "ben", "cleo"], 5000, 3)
        [('hats', 2), ('eels', 1)]
    """,
    hints=[
        "Queue a `ZRANGE ... BYSCORE` for each different friend, and count the replies in Python.",
        'The lower bound is left out, so it is `f"({now - 3600}"`.',
        "`most_common` leaves ties as they came. Sort by `(-votes, article)` instead.",
    ],
    points=2,
)


@network.starter
def _(r, friends, now, n):
    raise NotImplementedError


@network.solution
def _(r, friends, now, n):
    """
    This is fan-out on read. Redis picks out each friend's hour, so the work follows what the
    friends did lately, and not their whole history. The reads need no transaction, which leaves
    the friends' keys free to live on different nodes.
    """
    pipe = r.pipeline(transaction=False)
    for friend in sorted(set(friends)):
        pipe.zrange(f"shared:{friend}", f"({now - 3600}", now, byscore=True)
    votes = Counter(article for articles in pipe.execute() for article in articles)
    return sorted(votes.items(), key=lambda pair: (-pair[1], pair[0]))[:n]


@network.model
def _(db, friends, now, n):
    votes = Counter()
    for friend in set(friends):
        shared = db.get(f"shared:{friend}", {})
        votes.update(article for article, at in shared.items() if now - 3600 < at <= now)
    return sorted(sorted(votes.items()), key=lambda pair: -pair[1])[:n]


@network.check(round_trips=1, cases=12)
def _(draw):
    """Votes, in one trip.

    Count only the friends in the list. Put the most votes first, and ties from A to Z.
    """
    for user in ["ada", "ben", "cleo"]:
        yield given(f"shared:{user}", ZSet(dict.fromkeys(draw.sample(ARTICLES, 0, 3), 4000)))
    yield call(draw.sample(["ada", "ben", "cleo", "dev"], 0, 4), 5000, draw.integer(0, 4))


@network.check(round_trips=1, fetch_only_result=True, cases=1)
def _(draw):
    """The edges of the hour.

    A share that is exactly an hour old has left. Let Redis choose the shares, by score.
    """
    now, friend, article = draw.each([5000, 3599, 1_772_409_600]), draw.any_name(), draw.any_name()
    ages = {"older": 3601, "old": 3600, article: 3599, "x": 0, "later": -1}
    yield given(f"shared:{friend}", ZSet({name: now - age for name, age in ages.items()}))
    yield given("shared:zoe", ZSet({article: now}))
    yield call([friend, "zoe"], now, 9)


@network.check(cases=1)
def _(draw):
    """A friend who is listed twice.

    Ask about each friend once.
    """
    yield given("shared:ada", ZSet(eels=4000))
    yield call(["ada", "ada"], 5000, 1)


@network.check(cases=1)
def _(draw):
    """A tie.

    Equal votes go from A to Z. most_common leaves them in the order in which they came.
    """
    yield given("shared:ada", ZSet(hats=4000, eels=4100, gulls=4200))
    yield call(["ada"], 5000, 2)


@network.check(round_trips=1, cases=1)
def _(draw):
    """A dozen friends, and none.

    The winner need not be anybody's newest or oldest share, so every share in the hour has a vote.
    """
    friends = [f"f{number}" for number in range(12)]
    for number, friend in enumerate(friends):
        common = {"hats": 4500} | ({"eels": 4600} if number < 9 else {})
        yield given(f"shared:{friend}", ZSet({f"a{number}": 4000, **common, f"z{number}": 5000}))
    for n in [1, 2, 0]:
        yield call(friends, 5000, n)
    yield call([], 5000, 3)


@network.also_right
def _(r, friends, now, n):
    pipe = r.pipeline()
    for friend in dict.fromkeys(friends):
        pipe.zrangebyscore(f"shared:{friend}", now - 3599, now)
    shared = sorted(article for articles in pipe.execute() for article in articles)
    return Counter(shared).most_common(n)


@network.wrong("exactly an hour old")
def _(r, friends, now, n):
    pipe = r.pipeline()
    for friend in set(friends):
        pipe.zrangebyscore(f"shared:{friend}", now - 3600, now)
    return Counter(sorted(a for articles in pipe.execute() for a in articles)).most_common(n)


@network.wrong("from A to Z")
def _(r, friends, now, n):
    pipe = r.pipeline()
    for friend in sorted(set(friends)):
        pipe.zrangebyscore(f"shared:{friend}", now - 3599, now)
    return Counter(a for articles in pipe.execute() for a in articles).most_common(n)


@network.wrong("each friend once")
def _(r, friends, now, n):
    pipe = r.pipeline()
    for friend in friends:
        pipe.zrangebyscore(f"shared:{friend}", now - 3599, now)
    return Counter(sorted(a for articles in pipe.execute() for a in articles)).most_common(n)


# ---------------------------------------------------------------------------------------------
vote = Exercise(
    "vote",
    title="Find the bugs: one reader, one vote",
    prompt="""
        `vote(r, user, article)` adds 1 to the article in the sorted set `totals` and returns
        `True`, unless this user's vote for it was counted less than a day ago. Then it changes
        nothing, and returns `False`.

        A counted vote is remembered in the key `voted:<user>:<article>`, which holds `1` and lives
        for 86,400 seconds. Bots send many requests at once, and a process can die part way.

        With the code below, a bot has got two votes in, and a loyal reader who shares the same
        guide every morning and evening has only ever been counted once.
    """,
    example="""
        >>> vote(r, "ada", "tips"), vote(r, "ada", "tips"), vote(r, "ben", "tips")
        (True, False, True)
        >>> r.zscore("totals", "tips"), r.ttl("voted:ada:tips")
        (2.0, 86400)
    """,
    hints=[
        "What does a refused vote do to the key's time to live? And what if two calls both run "
        "`EXISTS` before either runs `SET`?",
        "`SET key 1 NX EX 86400` looks and marks in one command, and leaves an old key alone.",
        "A crash after that `SET` would use up the vote without counting it. Put both commands in "
        "a script, where a refused `SET` gives `false`.",
    ],
    points=2,
)


@vote.starter
def _(r, user, article):
    seen = r.exists(f"voted:{user}:{article}")
    r.set(f"voted:{user}:{article}", 1, ex=DAY)
    if not seen:
        r.zincrby("totals", 1, article)
    return not seen


@vote.solution
def _(r, user, article):
    """
    `NX` mends two bugs at once: only one of two racing calls can make the key, and a refused vote
    no longer restarts the day. The script mends a third that nobody had noticed, the crash between
    marking and counting. As a bonus, the mark acts as an id, so a resent request counts once.
    """
    script = """
        if not redis.call('SET', KEYS[1], 1, 'NX', 'EX', ARGV[2]) then return 0 end
        redis.call('ZINCRBY', KEYS[2], 1, ARGV[1])
        return 1
    """
    return r.eval(script, 2, f"voted:{user}:{article}", "totals", article, DAY) == 1


@vote.model
def _(db, user, article):
    mark = f"voted:{user}:{article}"
    if mark in db:
        return False
    db[mark] = 1
    db.expire(mark, DAY)
    db.zset("totals")[article] = db.zset("totals").get(article, 0) + 1
    return True


@vote.check(cases=1)
def _(draw):
    """Morning and evening.

    The day runs from the vote that was counted. A refused vote must not start it again.
    """
    user, article = draw.any_name(), draw.any_name()
    yield call(user, article)
    yield wait(DAY // 2)
    for asked in [(user, article), ("zoe", article), (user, "hats")]:
        yield call(*asked)
    yield wait(draw.any_pause(DAY // 2))
    yield call(user, article)


@vote.check(cases=1)
def _(draw):
    """Two requests at once.

    Look for the mark and make it in one step.
    """
    yield together(call("ada", "eels"), call(draw.each(["ada", "ben"]), "eels"))


@vote.check(cases=1)
def _(draw):
    """A crash part way.

    Make the mark and count the vote in one step.
    """
    if draw.each([False, True]):  # A repeat that counts and then undoes can die in between.
        yield call("ada", "eels")
    yield crash(call("ada", "eels"))


@vote.also_right
def _(r, user, article):
    mark = f"voted:{user}:{article}"

    while True:
        with r.pipeline() as pipe:
            pipe.watch(mark)
            if pipe.exists(mark):
                return False
            pipe.multi()
            pipe.set(mark, 1, ex=DAY).zincrby("totals", 1, article)
            try:
                pipe.execute()
                return True
            except redis.WatchError as error:
                if isinstance(error.__context__, redis.RedisError):
                    raise  # The connection was lost, and EXEC may have run.


@vote.wrong("Another client can run between")
def _(r, user, article):
    if r.exists(f"voted:{user}:{article}"):
        return False
    r.pipeline().set(f"voted:{user}:{article}", 1, ex=DAY).zincrby("totals", 1, article).execute()
    return True


@vote.wrong("left the job half done")
def _(r, user, article):
    if not r.set(f"voted:{user}:{article}", 1, nx=True, ex=DAY):
        return False
    r.zincrby("totals", 1, article)
    return True


@vote.wrong("Morning and evening")
def _(r, user, article):
    script = """
        if redis.call('TTL', KEYS[1]) > 0 then return 0 end
        redis.call('SET', KEYS[1], 1, 'EX', ARGV[2])
        redis.call('ZINCRBY', KEYS[2], 1, ARGV[1])
        return 1
    """
    return r.eval(script, 2, f"voted:{user}:{article}", "totals", article, DAY) == 1


# ---------------------------------------------------------------------------------------------
bounded = Exercise(
    "add_bounded",
    title="Space-Saving, a batch at a time",
    prompt="""
        The consumers now add shares up before sending them, and Space-Saving has to follow. Write
        `add_bounded(r, article, shares, capacity)`, which adds `shares` to the article in the
        sorted set `board`. The board never holds more than `capacity` articles.

        A newcomer to a full board replaces the article that `ZPOPMIN` would take, and starts from
        that article's score. Return `(score, inherited)`: the article's new score, and how much of
        it was inherited in this call. Both are whole numbers.

        `shares` and `capacity` are at least 1. Two consumers can call at once, and either can die.
    """,
    example="""
        >>> add_bounded(r, "eels", 9, 2), add_bounded(r, "hats", 3, 2)
        ((9, 0), (3, 0))
        >>> add_bounded(r, "gulls", 5, 2)
        (8, 3)
        >>> r.zrange("board", 0, -1)
        ['gulls', 'eels']
    """,
    hints=[
        "There are three cases: already on the board, new with room to spare, and new when full.",
        "The decision and the writes must be one step. Start from the lesson's script.",
        "A script returns a list as `{a, b}`. Scores reach Lua as text, so use `tonumber`.",
    ],
    points=3,
)


@bounded.starter
def _(r, article, shares, capacity):
    raise NotImplementedError


@bounded.solution
def _(r, article, shares, capacity):
    """
    Adding five at once leaves the board as five single shares would: the first makes room, and the
    rest find the article there. So the scores still sum to the number of shares, and the bound on
    the error stands.

    Outside a script, two newcomers could both see one free place, and a crash after `ZPOPMIN` would
    lose the score that was to be inherited.
    """
    script = """
        local board, article, inherited = KEYS[1], ARGV[1], 0
        local full = redis.call('ZCARD', board) >= tonumber(ARGV[3])
        if full and not redis.call('ZSCORE', board, article) then
          inherited = tonumber(redis.call('ZPOPMIN', board)[2])
        end
        local score = redis.call('ZINCRBY', board, inherited + tonumber(ARGV[2]), article)
        return {tonumber(score), inherited}
    """
    return tuple(r.eval(script, 1, "board", article, shares, capacity))


@bounded.model
def _(db, article, shares, capacity):
    board, inherited = db.zset("board"), 0
    if article not in board and len(board) >= capacity:
        inherited = board.pop(board.ascending()[0][0])
    board[article] = board.get(article, 0) + inherited + shares
    return board[article], inherited


@bounded.check(cases=2)
def _(draw):
    """An article that is already on a full board.

    Only a newcomer pushes another article out.
    """
    yield given("board", ZSet(eels=5, hats=2))
    yield call(draw.each(["eels", "hats"]), draw.integer(1, 9), 2)


@bounded.check(cases=6)
def _(draw):
    """Newcomers.

    A newcomer to a full board starts from the score of the lowest article, which leaves.
    """
    capacity = draw.integer(1, 3)
    for article in [*ARTICLES, draw.choice(ARTICLES)]:
        yield call(article, draw.integer(1, 5), capacity)


@bounded.check(cases=1)
def _(draw):
    """Two newcomers, and one free place.

    Count the places and take one in a single step.
    """
    yield given("board", ZSet(eels=5))
    yield together(call("hats", 2, 2), call(draw.each(["gulls", "hats"]), 3, 2))


@bounded.check(cases=1)
def _(draw):
    """A crash part way.

    Remove the lowest article and add the newcomer in a single step.
    """
    yield given("board", ZSet(eels=5, hats=2))
    yield crash(call("gulls", 1, 2))


@bounded.check(cases=1)
def _(draw):
    """A larger board, with ties and large counts.

    Compare the capacity as a number, and keep every digit of a score. ZPOPMIN settles a tie.
    """
    lowest, article = draw.each([9, 123_456_789_012_345]), draw.any_name()
    yield given("board", ZSet({f"p{n}": lowest + n // 2 for n in range(9)}))
    for name, shares in [("hats", lowest + 9), (article, 1), (article, 1), ("eels", 100)]:
        yield call(name, shares, 10)
    yield given("board", ZSet(eels=lowest))
    yield call(article, 1, 1)
    yield call("hats", 1, 1)


@bounded.also_right
def _(r, article, shares, capacity):
    while True:
        with r.pipeline() as pipe:
            pipe.watch("board")
            board, inherited = dict(pipe.zrange("board", 0, -1, withscores=True)), 0
            pipe.multi()
            if article not in board and len(board) >= capacity:
                lowest, inherited = next(iter(board.items()))
                pipe.zrem("board", lowest)
            try:
                score = pipe.zincrby("board", inherited + shares, article).execute()[-1]
                return int(score), int(inherited)
            except redis.WatchError as error:
                if isinstance(error.__context__, redis.RedisError):
                    raise  # The connection was lost, and EXEC may have run.


@bounded.wrong("Only a newcomer")
def _(r, article, shares, capacity):
    inherited = r.zpopmin("board")[0][1] if r.zcard("board") >= capacity else 0
    return r.zincrby("board", inherited + shares, article), inherited


@bounded.wrong("starts from the score of the lowest")
def _(r, article, shares, capacity):
    pipe = r.pipeline().zincrby("board", shares, article)
    return pipe.zremrangebyrank("board", 0, -capacity - 1).execute()[0], 0


@bounded.wrong("Another client can run between")
def _(r, article, shares, capacity):
    inherited = 0
    if r.zscore("board", article) is None and r.zcard("board") >= capacity:
        inherited = r.zpopmin("board")[0][1]
    return r.zincrby("board", inherited + shares, article), inherited


@bounded.wrong("A larger board")
def _(r, article, shares, capacity):
    def add(pipe):
        old, lowest, inherited = pipe.zscore("board", article), None, 0
        if old is None and pipe.zcard("board") >= capacity:
            ((lowest, inherited),) = pipe.zrange("board", 0, 0, withscores=True)
        pipe.multi()
        if lowest:  # An empty name is false too.
            pipe.zrem("board", lowest)
        pipe.zincrby("board", inherited + shares, article)
        return (old or 0) + inherited + shares, inherited

    return r.transaction(add, "board", value_from_callable=True)


# ---------------------------------------------------------------------------------------------
unshare = Exercise(
    "unshare_everywhere",
    title="Out of every window",
    prompt="""
        This time everything is on one server. Each window of 300, 3600 and 86400 seconds has
        running totals in `totals:<window>`, and a log in `log:<window>` with a member
        `<user>:<article>` for each share that those totals include. The sorted set `shared:<user>`
        has a receipt for each article that the user shared. A user shares an article only once.

        Write `unshare_everywhere(r, user, article)`. With no receipt, it changes nothing and
        returns `None`. Otherwise it removes the receipt, takes the share out of the log and the
        totals of each window **whose log still has it**, and returns a list of those windows,
        shortest first. An article on zero leaves the totals.

        It must be right when two calls come at once, when the process dies part way, and when a
        request is delivered twice.
    """,
    example="""
        >>> r.zadd("shared:dev", {"eels": 1000}), r.zadd("log:86400", {"dev:eels": 1000})
        (1, 1)
        >>> r.zadd("totals:86400", {"eels": 1})
        1
        >>> unshare_everywhere(r, "dev", "eels"), unshare_everywhere(r, "dev", "eels")
        ([86400], None)
        >>> r.exists("shared:dev", "log:86400", "totals:86400")
        0
    """,
    hints=[
        "You don't need the time. `ZREM` replies 1 if the member was there, for the receipt and "
        "for each log.",
        "Every write depends on an earlier reply, and there must be no gap. That calls for a "
        "script, with all seven keys passed in `KEYS`.",
        "Loop over the windows in Lua, and collect them with `table.insert`. `return nil` "
        "reaches Python as `None`, and an empty table as `[]`.",
    ],
    points=4,
)


@unshare.starter
def _(r, user, article):
    raise NotImplementedError


@unshare.solution
def _(r, user, article):
    """
    Ask the log, and not the clock. A share that is six minutes old may still be in the five-minute
    totals if nobody has tidied them yet, and the log is what knows. Whoever removes the log's entry
    does the subtracting, so it happens once, whether by un-sharing or by ageing out.

    Removing the receipt is also the test for it, so a second call or a second delivery stops at the
    first line. The lesson removed the receipt last because it had two servers and no single step.
    """
    script = """
        local article, entry, left = ARGV[1], ARGV[2], {}
        if redis.call('ZREM', KEYS[1], article) == 0 then return nil end
        for i = 1, #ARGV - 2 do
          local log, totals = KEYS[2 * i], KEYS[2 * i + 1]
          if redis.call('ZREM', log, entry) == 1 then
            if tonumber(redis.call('ZINCRBY', totals, -1, article)) <= 0 then
              redis.call('ZREM', totals, article)
            end
            table.insert(left, tonumber(ARGV[2 + i]))
          end
        end
        return left
    """
    keys = [f"shared:{user}"]
    for window in WINDOWS:
        keys += [f"log:{window}", f"totals:{window}"]
    return r.register_script(script)(keys, [article, f"{user}:{article}", *WINDOWS])


@unshare.model
def _(db, user, article):
    if db.zset(f"shared:{user}").pop(article, None) is None:
        return None
    left = [w for w in WINDOWS if db.zset(f"log:{w}").pop(f"{user}:{article}", None) is not None]
    for window in left:
        totals = db.zset(f"totals:{window}")
        totals[article] -= 1
        if totals[article] == 0:
            del totals[article]
    return left


def shared_by(**windows_of):
    """Each user has shared eels, and the share is still in the windows given for them."""
    for user in windows_of:
        yield given(f"shared:{user}", ZSet(eels=1000))
    for window in WINDOWS:
        log = ZSet({f"{user}:eels": 1000 for user in windows_of if window in windows_of[user]})
        yield given(f"log:{window}", log)
        yield given(f"totals:{window}", ZSet(eels=len(log)) if log else ZSet())


@unshare.check(cases=1)
def _(draw):
    """A share that has left some windows.

    Subtract only where the log still has this share. The rest of the total is other people's.
    """
    yield from shared_by(ada=WINDOWS[1:], ben=WINDOWS, cleo=[])
    yield call("ada", "eels")
    yield call("cleo", "eels")


@unshare.check(cases=1)
def _(draw):
    """Receipts, and the last share.

    With no receipt, return None. An article whose total reaches zero must leave the totals.
    In Lua, ZINCRBY replies with text, so use tonumber before you compare it with 0.
    """
    ada, ben = draw.each([(0, 1), (1, 3), (2, 2), (0, 3)])
    yield from shared_by(ada=WINDOWS[ada:], ben=WINDOWS[ben:])
    for user, article in [("cleo", "eels"), ("ben", "hats"), ("ada", "eels"), ("ada", "eels")]:
        yield call(user, article)


@unshare.check(cases=1)
def _(draw):
    """A double click, or two readers at once.

    Only one of two calls may find the same receipt, and neither may give up on its own.
    """
    yield from shared_by(ada=WINDOWS[1:], ben=WINDOWS)
    yield together(call("ada", "eels"), call(draw.each(["ada", "ben"]), "eels"))


@unshare.check(cases=1)
def _(draw):
    """A crash part way.

    Change the receipt and all the windows in one step.
    """
    yield from shared_by(ada=WINDOWS[1:], ben=WINDOWS)
    yield crash(call("ada", "eels"))


@unshare.check(cases=1)
def _(draw):
    """A request sent again.

    Decide inside Redis, so that a second copy finds the receipt gone.
    """
    yield from shared_by(ada=WINDOWS[1:], ben=WINDOWS)
    yield resend(call("ada", "eels"))


@unshare.check(cases=1)
def _(draw):
    """A reader with other shares.

    Touch only this article's receipt, entries and totals. Ask each window's own log, and do
    nothing at all without a receipt.
    """
    user, article, at = draw.any_name(), draw.any_name(), draw.each([1000, 0])
    has_it = draw.each([WINDOWS, [300], [300, 86400], [3600], []])
    for window in WINDOWS:
        articles = ["hats", "gulls", *[article] * (window in has_it)]
        yield given(f"log:{window}", ZSet({f"{user}:{name}": at for name in articles}))
        yield given(f"totals:{window}", ZSet(dict.fromkeys(articles, 1)))
    yield given(f"shared:{user}", ZSet({article: at, "hats": at}))
    yield call(user, "gulls")
    yield call(user, article)


@unshare.also_right
def _(r, user, article):
    script = """
        if not redis.call('ZSCORE', KEYS[1], ARGV[1]) then return {} end
        local found = {}
        for i = 2, 4 do
          found[i - 1] = redis.call('ZREM', KEYS[i], ARGV[2])
          redis.call('ZINCRBY', KEYS[i + 3], 0 - found[i - 1], ARGV[1])
          redis.call('ZREMRANGEBYSCORE', KEYS[i + 3], '-inf', 0)
        end
        redis.call('ZREM', KEYS[1], ARGV[1])
        return found
    """
    keys = [f"shared:{user}", *(f"{kind}:{w}" for kind in ["log", "totals"] for w in WINDOWS)]
    found = r.eval(script, 7, *keys, article, f"{user}:{article}")
    return [w for w, there in zip(WINDOWS, found, strict=True) if there] if found else None


@unshare.wrong("other people's")
def _(r, user, article):
    if not r.zrem(f"shared:{user}", article):
        return None
    for window in WINDOWS:
        r.zrem(f"log:{window}", f"{user}:{article}")
        r.zincrby(f"totals:{window}", -1, article)
    return WINDOWS


@unshare.wrong("must leave the totals")
def _(r, user, article):
    if not r.zrem(f"shared:{user}", article):
        return None
    left = [window for window in WINDOWS if r.zrem(f"log:{window}", f"{user}:{article}")]
    for window in left:
        r.zincrby(f"totals:{window}", -1, article)
    return left


@unshare.wrong("left the job half done")
def _(r, user, article):
    if not r.zrem(f"shared:{user}", article):
        return None
    left = [window for window in WINDOWS if r.zrem(f"log:{window}", f"{user}:{article}")]
    for window in left:
        r.zincrby(f"totals:{window}", -1, article)
        r.zremrangebyscore(f"totals:{window}", "-inf", 0)
    return left


@unshare.wrong("A reader with other shares")
def _(r, user, article):
    script = """
        if redis.call('ZREM', 'shared:' .. ARGV[1], ARGV[2]) == 0 then return nil end
        local left = {}
        for _, window in ipairs({86400, 3600, 300}) do
          if redis.call('ZREM', 'log:' .. window, ARGV[1] .. ':' .. ARGV[2]) == 0 then break end
          redis.call('ZINCRBY', 'totals:' .. window, -1, ARGV[2])
          redis.call('ZREMRANGEBYSCORE', 'totals:' .. window, 0, 0)
          table.insert(left, 1, window)
        end
        return left
    """
    return r.eval(script, 0, user, article)
