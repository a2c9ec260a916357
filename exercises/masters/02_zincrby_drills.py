"""Exercises 2. Adding points

The league is busy now, so anything that can happen between two commands will. In these seven
exercises the checker races your code against itself, kills it half way and repeats its requests.
Unless a prompt says otherwise, a name is any text, and points are any number.
"""

from itertools import product

from redis import RedisError, WatchError

from helpers.practice.authoring import Exercise, ZSet, call, crash, given, resend, together, wait

DAY = 24 * 60 * 60
ROOM = 10**10

# ---------------------------------------------------------------------------------------------
award = Exercise(
    "award",
    title="Find the bug: two banners, one total",
    prompt="""
        After each run, a banner shows the player's new total. `award(r, key, player, points)`
        records the run in the sorted set at `key`, and returns the figure for its banner. A new
        player starts from 0, and a penalty has negative `points`.

        Ada was on 100 when runs of 50 and 20 ended at the same moment. Both counted, as they must.
        But both banners said 170, when the earlier one should have said 150 or 120. Mend it.
    """,
    example="""
        >>> award(r, "cup", "ada", 50)
        50.0
        >>> award(r, "cup", "ada", -20)
        30.0
    """,
    hints=[
        "Write out the commands of Ada's two runs in an order that gives both banners 170.",
        "The total has to come from the same step that adds the points. Is a reply going to waste?",
    ],
)


@award.starter
def _(r, key, player, points):
    r.zincrby(key, points, player)
    return r.zscore(key, player)


@award.solution
def _(r, key, player, points):
    """
    `ZINCRBY` reads, adds and writes as one command, so no award is lost. Its reply is the total
    that this very award produced. A `ZSCORE` afterwards would cost a second round trip, and might
    include somebody else's award.
    """
    return r.zincrby(key, points, player)


@award.model
def _(db, key, player, points):
    board = db.zset(key)
    board[player] = board.get(player, 0) + points
    return board[player]


@award.check(cases=10)
def _(draw):
    """Awards and penalties add up.

    Add to the sorted set at key, and return the player's new total. A new player starts from 0,
    and a total may go below it.
    """
    key = draw.choice(["league", "cup"])
    yield given(key, draw.board(high=3))
    for _ in draw.repeat(2, 4):
        yield call(key, draw.choice(["ada", "bo"]), draw.choice([10, 50, -20, 0]))


@award.check(cases=3)
def _(draw):
    """Two awards at once.

    One command can both add the points and tell you the new total.
    """
    yield given("cup", ZSet(draw.each([{"ada": 100}, {}])))
    yield together(call("cup", "ada", 50), call("cup", draw.each(["ada", "ada", "bo"]), 20))


@award.check(cases=1)
def _(draw):
    """Any points.

    A total keeps its fraction and all its digits, and a player on 0 stays on the board.
    """
    player, points = draw.any_name(), draw.any_score()
    for step in [points, -points, points, 1]:
        yield call("cup", player, step)


@award.also_right
def _(r, key, player, points):
    return r.zadd(key, {player: points}, incr=True)


@award.wrong("Another client can run between")
def _(r, key, player, points):
    total = (r.zscore(key, player) or 0) + points
    r.zadd(key, {player: total})
    return total


@award.wrong("Another client can run between")
def _(r, key, player, points):
    return (
        r.pipeline(transaction=False).zincrby(key, points, player).zscore(key, player).execute()[1]
    )


@award.wrong("Is a return missing")
def _(r, key, player, points):
    r.zincrby(key, points, player)


# ---------------------------------------------------------------------------------------------
winner = Exercise(
    "next_winner",
    title="Find the bugs: one winner, two hats",
    prompt="""
        Prizes go out best player first. `next_winner(r)` should take the top player off the sorted
        set `prize-queue` and return their name, or return `None` when nobody is left. A tie goes
        to the player whom Redis lists first from the top.

        Two processes hand out prizes. Last week the champion got two hats, and the job ended with
        a traceback. Mend both bugs.
    """,
    example="""
        >>> r.zadd("prize-queue", {"ada": 50, "bo": 80})
        2
        >>> next_winner(r), next_winner(r), next_winner(r)
        ('bo', 'ada', None)
    """,
    hints=[
        "Let two processes both run the first line before either runs the second.",
        "One command reads the highest member and removes it.",
        "`r.zpopmax(key)` returns a list: one `(member, score)` pair, or nothing.",
    ],
)


@winner.starter
def _(r):
    name = r.zrange("prize-queue", 0, 0, desc=True)[0]
    r.zrem("prize-queue", name)
    return name


@winner.solution
def _(r):
    """
    Between `ZRANGE` and `ZREM` the champion is still in the queue, for another process to find.
    `ZPOPMAX` has no such gap. Its reply also tells us whether anyone was left. Asking `ZCARD` first
    would open a new gap, in which the last player could be taken.
    """
    popped = r.zpopmax("prize-queue")
    return popped[0][0] if popped else None


@winner.model
def _(db):
    queue = db.zset("prize-queue")
    if not queue:
        return None
    name, _score = queue.descending()[0]
    del queue[name]
    return name


@winner.check(cases=8)
def _(draw):
    """Best first, until nobody is left.

    Return just the name, and None once the queue is empty.
    """
    board = draw.any_board()
    yield given("prize-queue", board)
    for _ in range(len(board) + 1):
        yield call()


@winner.check(cases=2)
def _(draw):
    """Two processes at once.

    Find the leader and remove them with one command.
    """
    yield given("prize-queue", draw.board(low=2, high=3))
    yield together(call(), call())


@winner.check(cases=2)
def _(draw):
    """Two processes, and one player left.

    The queue can empty between a command that counts it and a command that pops from it.
    """
    yield given("prize-queue", draw.board(low=1, high=1))
    yield together(call(), call())


@winner.also_right
def _(r):
    while top := r.zrange("prize-queue", -1, -1):
        if r.zrem("prize-queue", top[0]):
            return top[0]
    return None


@winner.wrong("Another client can run between")
def _(r):
    top = r.zrange("prize-queue", 0, 0, desc=True)
    if not top:
        return None
    r.zrem("prize-queue", top[0])
    return top[0]


@winner.wrong("one player left")
def _(r):
    return r.zpopmax("prize-queue")[0][0] if r.zcard("prize-queue") else None


@winner.wrong("Return just the name")
def _(r):
    popped = r.zpopmax("prize-queue")
    return popped[0] if popped else None


@winner.wrong("not what the exercise asks for")
def _(r):
    name, _ = (r.zpopmax("prize-queue") or [(None, None)])[0]
    return name or None  # An empty name is false too.


# ---------------------------------------------------------------------------------------------
match = Exercise(
    "score_match",
    title="One round trip: a tournament match",
    prompt="""
        The sorted set `tournament` holds the invited players. A match ends with a list of
        `(player, points)` awards, in which a player may appear more than once.

        `score_match(r, awards)` applies them in order, and returns a list with the player's total
        after each. Anyone who was not invited gets `None`, and stays off the board.

        The code below does that in up to two round trips for each award. Make it **one round
        trip** in all. If the process dies part way, the whole match must count, or none of it.
    """,
    example="""
        >>> r.zadd("tournament", {"ada": 0, "bo": 10})
        2
        >>> score_match(r, [("ada", 50), ("zed", 90), ("ada", 20)])
        [50.0, None, 70.0]
    """,
    hints=[
        "In a pipeline you can't see one reply before sending the next command, so Redis has to "
        "make the decision.",
        "`ZADD` has an option that adds, and another that means only if the member exists.",
        "Queue `pipe.zadd(key, {player: points}, xx=True, incr=True)` for each award, and look at "
        "what `execute()` returns.",
    ],
    points=2,
)


@match.starter
def _(r, awards):
    totals = []
    for player, points in awards:
        if r.zscore("tournament", player) is None:
            totals.append(None)
        else:
            totals.append(r.zincrby("tournament", points, player))
    return totals


@match.solution
def _(r, awards):
    """
    `ZADD XX INCR` moves the `if` into Redis: it replies with the new total, or with nil for a
    stranger. No command then depends on an earlier reply, so all can travel together, and the list
    of replies is already the answer. The pipeline is a transaction, so a crash can't split a match.
    """
    pipe = r.pipeline()
    for player, points in awards:
        pipe.zadd("tournament", {player: points}, xx=True, incr=True)
    return pipe.execute()


@match.model
def _(db, awards):
    board, totals = db.zset("tournament"), []
    for player, points in awards:
        if player in board:
            board[player] += points
        totals.append(board.get(player))
    return totals


def a_match(draw, players, fewest):
    return [(draw.choice(players), 10 * draw.integer(1, 5)) for _ in draw.repeat(fewest, 4)]


@match.check(cases=12)
def _(draw):
    """A total for each award.

    A player who appears twice gets both awards. A player on 0 is invited. A stranger gets None
    and must not join the board.
    """
    yield given("tournament", ZSet({"ada": 0, "bo": 10 * draw.integer(0, 5)}))
    yield call(a_match(draw, ["ada", "bo", "zed"], fewest=0))
    yield call([("ada", 10), ("zed", 10), ("ada", 20)])


@match.check(round_trips=1, cases=3)
def _(draw):
    """One round trip.

    Let Redis decide who is invited, so that you need not ask first.
    """
    yield given("tournament", ZSet({"ada": 0, "bo": 10}))
    yield call(a_match(draw, ["ada", "bo"], fewest=2))


@match.check(cases=2)
def _(draw):
    """A crash part way.

    A pipeline is a transaction unless you pass transaction=False.
    """
    yield given("tournament", ZSet({"ada": 0, "bo": 10}))
    yield crash(call(a_match(draw, ["ada", "bo"], fewest=2)))


@match.check(round_trips=1, cases=1)
def _(draw):
    """Any points, and no awards at all.

    A total of 0 is a total, and not None. A total keeps its fraction and all its digits.
    """
    player, points = draw.any_name(), draw.any_score()
    yield call([(player, points)])
    yield given("tournament", ZSet({player: 0, "bo": -10}))
    yield call([(player, points), ("zed", points), (player, -points), ("bo", points)])
    yield call([])


@match.also_right
def _(r, awards):
    script = """
        local totals = {}
        for i = 1, #ARGV, 2 do
            totals[#totals + 1] = redis.call('ZSCORE', KEYS[1], ARGV[i])
                and redis.call('ZINCRBY', KEYS[1], ARGV[i + 1], ARGV[i]) or ''
        end
        return totals
    """
    totals = r.eval(script, 1, "tournament", *[part for pair in awards for part in pair])
    return [float(total) if total else None for total in totals]


@match.wrong("must not join the board")
def _(r, awards):
    pipe = r.pipeline()
    for player, points in awards:
        pipe.zincrby("tournament", points, player)
    return pipe.execute()


@match.wrong("need not ask first")
def _(r, awards):
    invited = r.zrange("tournament", 0, -1)
    pipe = r.pipeline()
    for player, points in awards:
        if player in invited:
            pipe.zincrby("tournament", points, player)
    totals = iter(pipe.execute())
    return [next(totals) if player in invited else None for player, _ in awards]


@match.wrong("left the job half done")
def _(r, awards):
    pipe = r.pipeline(transaction=False)
    for player, points in awards:
        pipe.zadd("tournament", {player: points}, xx=True, incr=True)
    return pipe.execute()


@match.wrong("A total of 0 is a total")
def _(r, awards):
    pipe = r.pipeline()
    for player, points in awards:
        pipe.zadd("tournament", {player: points}, xx=True, incr=True)
    return [total or None for total in pipe.execute()]


# ---------------------------------------------------------------------------------------------
fame = Exercise(
    "enter_hall",
    title="The hall of fame",
    prompt="""
        The sorted set `hall` holds the personal bests of at most `size` players, where `size` is
        1 or more. Write `enter_hall(r, player, score, size)`. It records a run, drops whoever no
        longer fits, and returns `True` if the player is now in the hall and `False` if not. Ties
        stay in Redis's own order.

        `size` may be smaller than it was last time. The hall must never be left too large, even by
        two runs at the same moment, or by a process that dies part way.
    """,
    example="""
        >>> enter_hall(r, "ada", 300, 2), enter_hall(r, "bo", 150, 2)
        (True, True)
        >>> enter_hall(r, "cy", 100, 2), enter_hall(r, "dee", 200, 2)
        (False, True)
        >>> r.zrange("hall", 0, -1, desc=True)
        ['ada', 'dee']
    """,
    hints=[
        "Don't work out whether the score is good enough. Add it, trim, and see who is left.",
        "To keep 100, the lesson removed positions 0 to -101. What is the end for `size`?",
        "Put `zadd` with `gt=True`, `zremrangebyrank` and `zscore` on one pipeline.",
    ],
    points=2,
)


@fame.starter
def _(r, player, score, size):
    raise NotImplementedError


@fame.solution
def _(r, player, score, size):
    """
    Add first and trim afterwards, and there is nothing to decide in Python. The range includes its
    end, so it stops at `-size - 1`, just below the last player who stays. In a transaction, nobody
    ever sees the extra member, and no crash leaves it behind.

    Trimming loses nothing that matters here, because these are bests and not totals.
    """
    pipe = r.pipeline()
    pipe.zadd("hall", {player: score}, gt=True)
    pipe.zremrangebyrank("hall", 0, -size - 1)
    pipe.zscore("hall", player)
    return pipe.execute()[-1] is not None


@fame.model
def _(db, player, score, size):
    hall = db.zset("hall")
    hall[player] = max(score, hall.get(player, score))
    db["hall"] = ZSet(hall.descending()[:size])
    return player in db["hall"]


@fame.check(cases=15)
def _(draw):
    """Just the best players stay.

    The range to remove includes its end, and position -size is a player who should stay.
    """
    yield given("hall", draw.board(high=5))
    yield call("max", 10 * draw.integer(1, 7), draw.integer(1, 4))


@fame.check(cases=3)
def _(draw):
    """Bad runs.

    A bad run never lowers a personal best, and a player on 0 can be in the hall.
    """
    yield call("ada", 10 * draw.integer(2, 9), 2)
    yield call("ada", 10, 2)
    yield call("bo", 0, 2)


@fame.check(cases=2)
def _(draw):
    """A crash part way.

    Send the write and the trim on one pipeline.
    """
    yield given("hall", draw.board(low=2, high=2))
    yield crash(call("max", 100, 2))


@fame.check(cases=1)
def _(draw):
    """A smaller hall.

    Every call trims the hall to size, even one that brings no new best. A tie for the last place
    goes by Redis's order, and a score can be negative, fractional or huge.
    """
    board = draw.any_board(empty=False)
    ranking = board.descending()
    (best, high), (last, low) = ranking[0], ranking[-1]
    for player, score, size in [
        (last, low - 1, max(1, len(board) - 1)),
        (best, high, 1),
        ("zoe", low, len(board)),
        ("#1", low, len(board)),
        ("zoe", low - 1, len(board) + 1),
        (last, high + 0.5, 2),
    ]:
        yield given("hall", board)
        yield call(player, score, size)


@fame.check(cases=1)
def _(draw):
    """Two runs, and one free place.

    The hall can fill up between a command that counts it and a command that adds to it.
    """
    yield given("hall", ZSet({"ada": 100}))
    yield together(call("bo", 50, 2), call("cy", 70, 2))


@fame.also_right
def _(r, player, score, size):
    pipe = r.pipeline().zadd("hall", {player: score}, gt=True)
    pipe.zrangestore("hall", "hall", -size, -1)
    return pipe.zrank("hall", player).execute()[-1] is not None


@fame.wrong("includes its end")
def _(r, player, score, size):
    pipe = r.pipeline().zadd("hall", {player: score}, gt=True).zremrangebyrank("hall", 0, -size)
    return pipe.zscore("hall", player).execute()[-1] is not None


@fame.wrong("never lowers a personal best")
def _(r, player, score, size):
    pipe = r.pipeline().zadd("hall", {player: score}).zremrangebyrank("hall", 0, -size - 1)
    return pipe.zscore("hall", player).execute()[-1] is not None


@fame.wrong("left the job half done")
def _(r, player, score, size):
    r.zadd("hall", {player: score}, gt=True)
    r.zremrangebyrank("hall", 0, -size - 1)
    return r.zscore("hall", player) is not None


@fame.wrong("even one that brings no new best")
def _(r, player, score, size):
    if (best := r.zscore("hall", player)) is not None and best >= score:
        return True
    pipe = r.pipeline().zadd("hall", {player: score}, gt=True).zremrangebyrank("hall", 0, -size - 1)
    return pipe.zscore("hall", player).execute()[-1] is not None


# ---------------------------------------------------------------------------------------------
trial = Exercise(
    "record_trial",
    title="Find the bugs: the time trial",
    prompt="""
        `record_trial(r, player, points, ms)` records a run, and returns the names of the best
        three players, best first. Each player is judged by their best run. More points is better,
        and of two runs with equal points, the faster is better.

        `points` is a whole number from 0 to 1,000,000. `ms` is the time in whole milliseconds, from
        1 to 86,400,000, which is a day. No two players have the very same points and time.

        The code below came from a tutorial, and has three bugs. Pack the score however you like.
    """,
    example="""
        >>> record_trial(r, "ada", 900, 58_000)
        ['ada']
        >>> record_trial(r, "bo", 900, 41_000)
        ['bo', 'ada']
    """,
    hints=[
        "Try two players with equal points. Then a very slow run. Then a player who does worse.",
        "Less time must make a greater score, and the longest time must be worth under a point.",
        "A day fits in eight digits, and a million points times `10**8` is well below 2⁵³. "
        "Once a better run always has a greater score, `gt=True` keeps the best.",
    ],
    points=2,
    layout="free",
)


@trial.starter
def _(r, player, points, ms):
    r.zadd("trial", {player: points * 1e6 + ms})
    return r.zrange("trial", 0, 2, desc=True)


@trial.solution
def _(r, player, points, ms):
    """
    - The time is turned upside down, so that faster is greater.
    - It gets eight digits, enough for a day. With six, a run of 17 minutes spills into the points.
      More is not safer: with ten, a million points passes 2⁵³, and milliseconds start to merge.
    - A better run now always has a greater score, so `GT` compares both fields at once.
    """
    room = 10**8
    r.zadd("trial", {player: points * room + (room - 1 - ms)}, gt=True)
    return r.zrange("trial", 0, 2, desc=True)


@trial.model
def _(db, player, points, ms):
    best = db.setdefault("best", {})
    best[player] = max((points, -ms), best.get(player, (points, -ms)))
    return sorted(best, key=best.get, reverse=True)[:3]


@trial.check(cases=8)
def _(draw):
    """Points first, then speed.

    Of two runs with equal points, the one with less time needs the greater score.
    """
    times = draw.sample(range(1000, 9000, 1000), 4, 4)
    for player, ms in zip(["ada", "bo", "cy", "dee"], times, strict=True):
        yield call(player, draw.integer(1, 2), ms)


@trial.check(cases=3)
def _(draw):
    """A very slow run.

    However long a run takes, its time must not spill over into the points.
    """
    points = draw.any_integer(0, 900)
    quick, slow = draw.each([("ada", "bo"), ("bo", "ada"), ("zoe", "bo")])
    yield call(quick, points, 1)
    yield call(slow, points + 1, 86_400_000)
    yield call("cy", points + 1, 86_399_999)
    yield call("dee", points, 2)


@trial.check(cases=3)
def _(draw):
    """A player's best run stands.

    A worse run changes nothing. A faster run with the same points is a better one.
    """
    points = draw.integer(1, 900)
    yield call("ada", points, 2000)
    yield call("bo", points, 3000)
    yield call("ada", points - 1, 1000)
    yield call("bo", points, 1000)


@trial.check(cases=3)
def _(draw):
    """One millisecond apart, at a million points.

    Past 2**53 a score loses its lowest digits. Leave the time enough room, but not far more.
    """
    # Both ways round, because a tie goes by name.
    orders = [("ada", "bo", "cy"), ("cy", "bo", "ada")]
    ms, players = draw.each(list(product([1, 500, 86_399_998], orders)))
    for later, player in enumerate(players):
        yield call(player, 1_000_000, ms + later)


@trial.check(cases=1)
def _(draw):
    """A poor run by anyone.

    A name comes back just as it was given, and a run of 0 points is on the board.
    """
    player = draw.any_name()
    yield call(player, 0, 86_400_000)
    yield wait(400 * DAY)
    for ms, other in enumerate(["x", "y", "z"], 1):
        yield call(other, 0, ms)
    yield call(player, 1, 86_400_000)


@trial.also_right
def _(r, player, points, ms):
    r.zadd("trial", {player: ms - points * 86_400_001}, lt=True)
    return r.zrange("trial", 0, 2)


@trial.wrong("less time needs the greater score")
def _(r, player, points, ms):
    r.zadd("trial", {player: points * 10**8 + ms}, gt=True)
    return r.zrange("trial", 0, 2, desc=True)


@trial.wrong("spill over")
def _(r, player, points, ms):
    r.zadd("trial", {player: points * 10**6 - ms}, gt=True)
    return r.zrange("trial", 0, 2, desc=True)


@trial.wrong("A worse run changes nothing")
def _(r, player, points, ms):
    r.zadd("trial", {player: points * 10**8 - ms})
    return r.zrange("trial", 0, 2, desc=True)


@trial.wrong("loses its lowest digits")
def _(r, player, points, ms):
    r.zadd("trial", {player: points * 10**12 - ms}, gt=True)
    return r.zrange("trial", 0, 2, desc=True)


# ---------------------------------------------------------------------------------------------
first = Exercise(
    "award_at",
    title="First to get there",
    prompt="""
        In the sorted set `league`, a tie goes to whoever reached the total first. So each score is

        `total * 10**10 + (10**10 - 1 - now)`

        where `now` is the Unix time of the player's latest award, in whole seconds.

        Write `award_at(r, player, points, now)`. It adds `points`, a whole number from 1 up, to
        the total, replaces the time, and returns the new total. Totals stay below 900,000. Two
        awards may arrive at once, and both must count.
    """,
    example="""
        >>> award_at(r, "ada", 30, 1_772_409_600), award_at(r, "ada", 20, 1_772_409_660)
        (30, 50)
        >>> award_at(r, "zoe", 50, 1_772_409_720)
        50
        >>> r.zrange("league", 0, -1, desc=True)
        ['ada', 'zoe']
    """,
    hints=[
        "`ZINCRBY` would add the new time to the old one. You have to read, think and then write.",
        "The old total is `int(score) // 10**10`, or 0 if there is no score.",
        "Follow `award_watched` in the lesson: `watch`, read, `multi`, `zadd`, `execute`, and go "
        "round again on `WatchError`, which you import from `redis`.",
    ],
    points=3,
)


@first.starter
def _(r, player, points, now):
    raise NotImplementedError


@first.solution
def _(r, player, points, now):
    """
    The new score depends on the old one in a way that no command knows, so Python has to do the
    sum. `WATCH` makes that safe: if the league changes after we start watching, the write is
    refused and we read again. The order matters. A read made *before* the `WATCH` is unguarded.

    redis-py also raises `WatchError` when the connection is lost, with that error as its context.
    The transaction may then have run, and going round again would add the points twice.
    """
    while True:
        with r.pipeline() as pipe:
            pipe.watch("league")
            total = int(pipe.zscore("league", player) or 0) // ROOM + points
            pipe.multi()
            pipe.zadd("league", {player: total * ROOM + (ROOM - 1 - now)})
            try:
                pipe.execute()
                return total
            except WatchError as error:
                if isinstance(error.__context__, RedisError):
                    raise  # The connection was lost, and EXEC may have run.


@first.model
def _(db, player, points, now):
    league = db.zset("league")
    total = league.get(player, 0) // ROOM + points
    league[player] = total * ROOM + (ROOM - 1 - now)
    return total


MONDAY = 1_772_409_600


@first.check(cases=8)
def _(draw):
    """Points add up, and the time is replaced.

    Take the old time out of the score before you put the new one in. Return the total alone.
    """
    for turn in draw.repeat(3, 5):
        yield call(draw.choice(["ada", "bo"]), 10 * draw.integer(1, 5), MONDAY + 60 * turn)


@first.check(cases=1)
def _(draw):
    """Two awards at once.

    WATCH the key before you read it, and start again from the read after a WatchError.
    """
    before, other = draw.each([(30, "ada"), (0, "ada"), (30, "bo")])
    if before:
        yield call("ada", before, MONDAY)
    yield together(call("ada", 50, MONDAY + 60), call(other, 20, MONDAY + 60))


@first.check(cases=1)
def _(draw):
    """The highest totals.

    Such a score has 16 digits, and the last is a second. Lua's tostring keeps only 14.
    """
    player, total = draw.any_name(), draw.any_integer(4, 899_999)
    yield call(player, total - 3, MONDAY + 1)
    yield call(player, 1, MONDAY + 1)
    yield call(player, 1, MONDAY + 2)
    yield call(player, 1, draw.each([MONDAY, 4 * MONDAY]))
    yield call("zoe", 899_999, MONDAY + 3)


@first.also_right
def _(r, player, points, now):
    script = """
        local total = math.floor((redis.call('ZSCORE', KEYS[1], ARGV[1]) or 0) / 1e10) + ARGV[2]
        local score = total * 1e10 + (1e10 - 1 - ARGV[3])
        redis.call('ZADD', KEYS[1], string.format('%.0f', score), ARGV[1])
        return total
    """
    return r.eval(script, 1, "league", player, points, now)


@first.wrong("Take the old time out")
def _(r, player, points, now):
    return int(r.zincrby("league", points * ROOM + (ROOM - 1 - now), player)) // ROOM


@first.wrong("Another client can run between")
def _(r, player, points, now):
    total = int(r.zscore("league", player) or 0) // ROOM + points
    r.zadd("league", {player: total * ROOM + (ROOM - 1 - now)}, gt=True)
    return total


@first.wrong("WatchError")
def _(r, player, points, now):
    with r.pipeline() as pipe:
        pipe.watch("league")
        total = int(pipe.zscore("league", player) or 0) // ROOM + points
        pipe.multi()
        pipe.zadd("league", {player: total * ROOM + (ROOM - 1 - now)}).execute()
    return total


@first.wrong("has 16 digits")
def _(r, player, points, now):
    script = """
        local total = math.floor((redis.call('ZSCORE', KEYS[1], ARGV[1]) or 0) / 1e10) + ARGV[2]
        redis.call('ZADD', KEYS[1], '' .. (total + 1) * 1e10 - 1 - ARGV[3], ARGV[1])
        return total
    """
    return r.eval(script, 1, "league", player, points, now)


# ---------------------------------------------------------------------------------------------
once = Exercise(
    "award_once",
    title="Exactly once",
    prompt="""
        When the game hears nothing back about an award, it sends it again. So that no award counts
        twice, each comes with an id of its own, `event`, such as `"run-1"`.

        Write `award_once(r, event, player, points)`. For a new id, it adds the points to the player
        in the sorted set `league`, and returns `True`. It also remembers the id, by setting the key
        `event:<event>` to `1` for a day (86,400 seconds). For an id that it remembers, it changes
        nothing and returns `False`.

        The points must count exactly once when:

        - two copies of an event arrive at the same moment;
        - your process dies between any two commands, and the game sends the event again;
        - a reply from Redis is lost, and redis-py sends that request again by itself. (It never
          does so for a pipeline that is watching a key.)
    """,
    example="""
        >>> award_once(r, "run-1", "cy", 40), award_once(r, "run-1", "cy", 40)
        (True, False)
        >>> r.zscore("league", "cy"), r.ttl("event:run-1")
        (40.0, 86400)
    """,
    hints=[
        "Remember first, and a crash loses the award. Add first, and a crash lets it count twice. "
        "So the two writes belong in one transaction.",
        "Whether to run that transaction depends on a read. What makes a read and a write safe?",
        "`WATCH` the event's key, which works even if it doesn't exist yet. Return `False` if it "
        "exists. Otherwise `multi`, `set` with `ex`, `zincrby` and `execute`.",
    ],
    points=4,
)


@once.starter
def _(r, event, player, points):
    raise NotImplementedError


@once.solution
def _(r, event, player, points):
    """
    Three things must act as one: looking for the id, storing it, and adding the points. The
    transaction joins the two writes, so a crash leaves both or neither. `WATCH` joins the look to
    them: if another copy stores the id first, our transaction is refused, and the next time round
    we find the id. After a lost connection we raise instead, because that id could be our own, and
    `False` would then be a lie.

    We watch the event's key and not the league, so different events never get in each other's way.
    In lesson 5 you will meet Lua, which does all three in one round trip, as `Leaderboard` does.
    """
    key = f"event:{event}"
    while True:
        with r.pipeline() as pipe:
            pipe.watch(key)
            if pipe.exists(key):
                return False
            pipe.multi()
            pipe.set(key, 1, ex=DAY)
            pipe.zincrby("league", points, player)
            try:
                pipe.execute()
                return True
            except WatchError as error:
                if isinstance(error.__context__, RedisError):
                    raise  # The connection was lost, and EXEC may have run.


@once.model
def _(db, event, player, points):
    key, league = f"event:{event}", db.zset("league")
    if key in db:
        return False
    db[key] = 1
    db.expire(key, DAY)
    league[player] = league.get(player, 0) + points
    return True


@once.check(cases=6)
def _(draw):
    """Each event counts once in a day.

    A repeat adds nothing and does not renew the TTL. Different events both count.
    """
    yield call("run-1", "ada", 50)
    yield wait(3600)
    yield call("run-1", "ada", 50)
    for _ in draw.repeat(1, 3):
        yield wait(draw.choice([0, 3600, DAY + 1]))
        yield call(draw.choice(["run-1", "run-2"]), "ada", 50)


@once.check(cases=1)
def _(draw):
    """Any id, and any points.

    The id alone makes an event a repeat. An award of 0 points is an event like any other.
    """
    event, player = draw.any_name(), draw.any_name()
    yield call(event, player, draw.any_score())
    yield wait(draw.any_pause(DAY))
    yield call(event, "zoe", 5)
    yield call("run-2", player, -1)


@once.check(cases=1)
def _(draw):
    """Two copies at once.

    Both copies can look for the event before either has stored it. WATCH its key before you look.
    """
    copy = call("run-1", draw.player(), 50)
    yield together(copy, copy)


@once.check(cases=1)
def _(draw):
    """Two different events at once.

    After a WatchError, look again. The clash may have been with a different event.
    """
    player = draw.player()
    yield together(call("run-1", player, 50), call("run-2", player, 20))


@once.check(cases=1)
def _(draw):
    """A crash, and then the event again.

    Store the event and add its points in one transaction.
    """
    event = call("run-1", draw.player(), 50)
    if draw.each([False, True]):  # A repeat that counts and then undoes can die in between.
        yield event
    yield crash(event)
    yield event


@once.check(cases=1)
def _(draw):
    """A request that arrives twice."""
    yield resend(call("run-1", draw.player(), 50))


@once.also_right
def _(r, event, player, points):
    script = """
        if not redis.call('SET', KEYS[1], 1, 'NX', 'EX', ARGV[3]) then return 0 end
        redis.call('ZINCRBY', KEYS[2], ARGV[2], ARGV[1])
        return 1
    """
    return bool(r.eval(script, 2, f"event:{event}", "league", player, points, DAY))


@once.wrong("left the job half done")
def _(r, event, player, points):
    if not r.set(f"event:{event}", 1, nx=True, ex=DAY):
        return False
    r.zincrby("league", points, player)
    return True


@once.wrong("Another client can run between")
def _(r, event, player, points):
    if r.exists(f"event:{event}"):
        return False
    r.pipeline().set(f"event:{event}", 1, ex=DAY).zincrby("league", points, player).execute()
    return True


@once.wrong("A repeat adds nothing")
def _(r, event, player, points):
    pipe = r.pipeline().set(f"event:{event}", 1, nx=True, ex=DAY)
    return bool(pipe.zincrby("league", points, player).execute()[0])
