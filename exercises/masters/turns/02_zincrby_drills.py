"""Your turn, in lesson 2."""

import redis

from helpers.practice.authoring import YourTurn, ZSet, call, given, together

DAY = 24 * 60 * 60

# ---------------------------------------------------------------------------------------------
double = YourTurn(
    "double_total",
    hint="`WATCH` notices only the changes that come after it. When is the total read?",
)


@double.starter
def _(r, player):
    while True:
        with r.pipeline() as pipe:
            total = r.zscore("league", player)
            pipe.watch("league")
            pipe.multi()
            pipe.zadd("league", {player: 2 * total})
            try:
                pipe.execute()
                return
            except redis.WatchError as error:
                if isinstance(error.__context__, redis.RedisError):
                    raise


@double.solution
def _(r, player):
    """Watch first, and then read. A change between the read and the `WATCH` goes unnoticed."""
    while True:
        with r.pipeline() as pipe:
            pipe.watch("league")
            total = pipe.zscore("league", player)
            pipe.multi()
            pipe.zadd("league", {player: 2 * total})
            try:
                pipe.execute()
                return
            except redis.WatchError as error:
                if isinstance(error.__context__, redis.RedisError):
                    raise


@double.model
def _(db, player):
    db.zset("league")[player] *= 2


@double.check(cases=1)
def _(draw):
    """Two golden eels at once make four times the total."""
    yield given("league", ZSet({"ada": draw.integer(3, 500), "bo": 70}))
    yield together(call("ada"), call("ada"))


@double.check(cases=1)
def _(draw):
    """Any total is doubled."""
    yield given("league", ZSet({"ada": 70, "bo": draw.each([0, -20, 49.75])}))
    yield call("bo")


@double.wrong("Two golden eels")
def _(r, player):
    r.zincrby("league", r.zscore("league", player), player)


# ---------------------------------------------------------------------------------------------
penalty = YourTurn(
    "penalise",
    hint="One `r.zincrby`, with a negative step. Its reply and the step tell you the old total.",
)


@penalty.starter
def _(r, player, points):
    return ...


@penalty.solution
def _(r, player, points):
    """A separate `ZSCORE` could be out of date by the time of the write. The reply cannot."""
    return r.zincrby("league", -points, player) + points


@penalty.model
def _(db, player, points):
    league = db.zset("league")
    before = league.get(player, 0)
    league[player] = before - points
    return before


@penalty.check(cases=4)
def _(draw):
    """The total before the penalty.

    A new player had 0, and a total may go below that.
    """
    yield given("league", ZSet({"ada": draw.each([100, 0, -20, 49.75])}))
    yield call("ada", draw.integer(1, 200))
    yield call("bo", draw.integer(1, 200))


@penalty.check(cases=2)
def _(draw):
    """Two penalties at once."""
    yield given("league", ZSet({"ada": 100}))
    yield together(call("ada", 50), call("ada", draw.integer(1, 40)))


@penalty.wrong("Two penalties at once")
def _(r, player, points):
    before = r.zscore("league", player) or 0
    r.zincrby("league", -points, player)
    return before


# ---------------------------------------------------------------------------------------------
fastest = YourTurn(
    "keep_fastest",
    hint="The players to keep are at positions 0 to `size - 1`. What is the last position called?",
)


@fastest.starter
def _(r, key, size):
    pass  # your line here


@fastest.solution
def _(r, key, size):
    """Positions count from 0, so the first one to go is `size` itself."""
    r.zremrangebyrank(key, size, -1)


@fastest.model
def _(db, key, size):
    board = db.zset(key)
    for player, _ in board.ascending()[size:]:
        del board[player]


@fastest.check(round_trips=1, cases=8)
def _(draw):
    """The lowest scores stay, and no more of them than size."""
    yield given("laps", draw.any_board())
    for size in [20, 3, 1]:
        yield call("laps", size)


@fastest.wrong("lowest scores stay")
def _(r, key, size):
    r.zremrangebyrank(key, 0, -size - 1)


@fastest.wrong("no more of them")
def _(r, key, size):
    r.zremrangebyrank(key, size + 1, -1)


# ---------------------------------------------------------------------------------------------
unpack = YourTurn(
    "unpack",
    hint="`divmod(score, room)` parts the high digits from the low. The low ones are upside down.",
)


@unpack.starter
def _(score, room=10**6):
    return ...


@unpack.solution
def _(score, room=10**6):
    """Subtracting from the largest value a second time turns the field the right way up."""
    points, rest = divmod(int(score), room)
    return points, room - 1 - rest


@unpack.model
def _(score, room=10**6):
    return score // room, (-score - 1) % room


@unpack.check(cases=5)
def _(draw):
    """The points and the time that went in."""
    points, time = draw.each([900, 0, 1, 123_456]), draw.each([41, 0, 999_999, 500_000])
    yield call(float(points * 10**6 + 999_999 - time))
    yield call(float(points * 1000 + 999 - time % 1000), 1000)


@unpack.wrong("that went in")
def _(score, room=10**6):
    return score // room, room - score % room


# ---------------------------------------------------------------------------------------------
drifting = YourTurn(
    "drifting",
    hint="`byscore=True` and `desc=True`, so the later time goes first. A `(` leaves a bound out.",
)


@drifting.starter
def _(r, now):
    day = 24 * 60 * 60
    return r.zrange("last_seen", now - day, now, byscore=True)  # change this line


@drifting.solution
def _(r, now):
    """A reversed read starts from the greater bound, and the `(` leaves out exactly a week."""
    day = 24 * 60 * 60
    return r.zrange("last_seen", now - day, f"({now - 7 * day}", byscore=True, desc=True)


@drifting.model
def _(db, now):
    return [name for name, at in db.zset("last_seen").descending() if DAY <= now - at < 7 * DAY]


@drifting.check(cases=3)
def _(draw):
    """From a day ago to just under a week ago, latest first.

    Exactly a day counts, and exactly a week does not. Times can have fractions.
    """
    now = 1_773_600_000 + draw.integer(0, DAY)
    ages = [0, DAY - 0.5, DAY, 3 * DAY, 7 * DAY - 0.5, 7 * DAY, 9 * DAY]
    names = ["ada", "zoe", "cy", "mia", "bo", "eve", "dee"]
    yield given("last_seen", ZSet({name: now - age for name, age in zip(names, ages, strict=True)}))
    yield call(now)


@drifting.wrong("exactly a week does not")
def _(r, now):
    return r.zrange("last_seen", now - DAY, now - 7 * DAY, byscore=True, desc=True)
