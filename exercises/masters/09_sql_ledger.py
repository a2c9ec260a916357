"""Exercises 9. Keeping the copy true

In these six exercises the SQL has already been run, and its rows reach you as tuples of
`(position, player, points)`. As in the lesson, the board is the sorted set `league`, and the string
`league:bookmark` holds the position of the last award on it. A missing bookmark means 0.
A name is any text, and points are any number.
"""

from redis import RedisError, WatchError

from helpers.practice.authoring import Exercise, ZSet, call, crash, given, resend, together

BOARD = "league"
BOOKMARK = "league:bookmark"


def some_awards(draw, fewest, most):
    """A ledger from position 1, with penalties in it."""
    return [
        (position, draw.choice(["ada", "bo", "cy"]), draw.choice([10, 50, -10]))
        for position, _ in enumerate(draw.repeat(fewest, most), 1)
    ]


def add_up(awards):
    totals = {}
    for _position, player, points in awards:
        totals[player] = totals.get(player, 0) + points
    return totals


def already_applied(awards):
    """The steps that leave Redis holding just these awards."""
    if awards:
        yield given(BOARD, ZSet(add_up(awards)))
        yield given(BOOKMARK, len(awards))


# ---------------------------------------------------------------------------------------------
totals = Exercise(
    "totals_at",
    title="The ledger, as it stood",
    prompt="""
        Start with what `GROUP BY` does. Write `totals_at(awards, bookmark)`, which returns a
        dictionary from player to total, counting the awards up to and including position
        `bookmark`.

        The rows may come in any order. A player whose awards add up to 0 has a total of 0, and a
        player with no award so far is left out.
    """,
    example="""
        >>> totals_at([(2, "ada", -20), (3, "bo", 40), (1, "ada", 50)], 2)
        {'ada': 30}
    """,
    hints=[
        "Go by each row's position, and not by its place in the list.",
        "`totals.get(player, 0) + points` works for a player's first award too.",
    ],
)


@totals.starter
def _(awards, bookmark):
    raise NotImplementedError


@totals.solution
def _(awards, bookmark):
    """
    The bookmark is the last award that *has* been applied, so it is included. Addition doesn't care
    about order, and SQL promises none unless you ask with `ORDER BY`.
    """
    found = {}
    for position, player, points in awards:
        if position <= bookmark:
            found[player] = found.get(player, 0) + points
    return found


@totals.model
def _(awards, bookmark):
    return add_up(row for row in awards if row[0] <= bookmark)


@totals.check(cases=12)
def _(draw):
    """Up to the bookmark.

    The award at the bookmark counts, and the ones after it do not.
    """
    awards = some_awards(draw, 1, 6)
    yield call(awards, draw.integer(0, len(awards)))
    yield call(awards, len(awards))


@totals.check(cases=2)
def _(draw):
    """Rows in any order.

    Look at the position in each row. The list may not be sorted.
    """
    yield call([(3, "cy", 10), (1, "ada", 50), (2, "bo", 20)], draw.integer(1, 2))


@totals.check(cases=2)
def _(draw):
    """Totals of zero and below.

    A penalty can take a total to 0 or less, and the player is still on the board.
    """
    points = 10 * draw.integer(1, 5)
    yield call([(1, "ada", points), (2, "ada", -points), (3, "bo", -points)], 3)


@totals.check(cases=1)
def _(draw):
    """Any rows, and none.

    Points keep their fraction. Positions may have gaps, and the bookmark may be past them all.
    """
    player, points = draw.any_name(), draw.any_score()
    awards = [(100, player, 1), (9, player, points), (10, "zoe", points), (2, player, points)]
    for bookmark in [0, 9, 10, 99, 1000]:
        yield call(awards, bookmark)
    yield call([], 3)


@totals.also_right
def _(awards, bookmark):
    rows = [row for row in awards if row[0] <= bookmark]
    return {name: sum(row[2] for row in rows if row[1] == name) for _, name, _ in rows}


@totals.wrong("The award at the bookmark counts")
def _(awards, bookmark):
    return add_up(row for row in awards if row[0] < bookmark)


@totals.wrong("may not be sorted")
def _(awards, bookmark):
    return add_up(awards[:bookmark])


# ---------------------------------------------------------------------------------------------
page = Exercise(
    "prize_page",
    title="One round trip: the prize page",
    prompt="""
        `prize_page(r, player, n)` returns three things: the names of the top `n` players, best
        first; the player's own place, counted from 1, or `None` if they are not on the board; and
        the bookmark as an `int`, so that the page can say how fresh it is. `n` is 1 or more, and
        ties stay in Redis's own order.

        The code below is right, but slow. Make it **one round trip**, without fetching the whole
        board.
    """,
    example="""
        >>> r.zadd("league", {"ada": 100, "bo": 80, "cy": 60}), r.set("league:bookmark", 3)
        (3, True)
        >>> prize_page(r, "cy", 2)
        (['ada', 'bo'], 3, 3)
    """,
    hints=[
        "`ZREVRANK` already tells you when a player is absent.",
        "Queue three reads on a pipeline, and do the arithmetic after `execute()`.",
        "The leader's position is 0, so test for `None` with `is`.",
    ],
)


@page.starter
def _(r, player, n):
    top = r.zrange("league", 0, n - 1, desc=True)
    place = None
    if r.zscore("league", player) is not None:
        place = r.zrevrank("league", player) + 1
    return top, place, int(r.get("league:bookmark") or 0)


@page.solution
def _(r, player, n):
    """
    No read depends on another, so they can travel together. The pipeline is also a transaction,
    which means that no relay runs between them: the list and the place are both true at the
    bookmark that we return.
    """
    pipe = r.pipeline()
    pipe.zrange("league", 0, n - 1, desc=True)
    pipe.zrevrank("league", player)
    pipe.get("league:bookmark")
    top, position, bookmark = pipe.execute()
    return top, None if position is None else position + 1, int(bookmark or 0)


@page.model
def _(db, player, n):
    names = [name for name, _score in db.zset(BOARD).descending()]
    place = names.index(player) + 1 if player in names else None
    return names[:n], place, int(db.get(BOOKMARK, 0))


@page.check(cases=4)
def _(draw):
    """The leader, a stranger and everyone between.

    The leader is in place 1, and a stranger has None. The bookmark is an int, and 0 if missing.
    """
    yield call("ada", 1)
    yield from already_applied(some_awards(draw, 1, 5))
    n = draw.integer(1, 3)
    for player in ["ada", "bo", "cy", "zed"]:
        yield call(player, n)


@page.check(round_trips=1, max_fetched=8, cases=2)
def _(draw):
    """One small round trip.

    Put every read on one pipeline, and let Redis find the player's position.
    """
    yield given(BOARD, draw.board(low=10, high=12))
    yield given(BOOKMARK, 12)
    yield call(draw.player(), 2)


@page.check(round_trips=1, cases=1)
def _(draw):
    """Any board.

    Tied players have different places, and a player on 0 or below has one too.
    """
    board = draw.any_board()
    yield given(BOARD, board)
    yield given(BOOKMARK, draw.each([0, 1, 123_456_789_012_345]))
    for n, player in enumerate([*board, "zed"], 1):
        yield call(player, n)


@page.also_right
def _(r, player, n):
    script = """
        return {redis.call('ZREVRANGE', KEYS[1], 0, ARGV[2] - 1),
                (redis.call('ZREVRANK', KEYS[1], ARGV[1]) or -1) + 1,
                tonumber(redis.call('GET', KEYS[2]) or 0)}
    """
    top, place, bookmark = r.eval(script, 2, BOARD, BOOKMARK, player, n)
    return top, place or None, bookmark


@page.wrong("The leader is in place 1")
def _(r, player, n):
    pipe = r.pipeline().zrevrange(BOARD, 0, n - 1).zrevrank(BOARD, player).get(BOOKMARK)
    top, position, bookmark = pipe.execute()
    return top, position + 1 if position else None, int(bookmark or 0)


@page.wrong("fetches too much")
def _(r, player, n):
    names, bookmark = r.pipeline().zrevrange(BOARD, 0, -1).get(BOOKMARK).execute()
    return names[:n], names.index(player) + 1 if player in names else None, int(bookmark or 0)


# ---------------------------------------------------------------------------------------------
drift = Exercise(
    "drifted",
    title="Late, or wrong?",
    prompt="""
        Write `drifted(r, awards)`, where `awards` is the whole ledger in order. It returns a sorted
        list of the players whose score is wrong, and changes nothing.

        An award that is still in the outbox is not drift. A player who is missing from the board
        is, even one whose total should be 0, and so is a player who should not be there. Read the
        board and its bookmark in one round trip.
    """,
    example="""
        >>> gone = r.delete("league", "league:bookmark")  # Start afresh.
        >>> r.zadd("league", {"ada": 50, "bo": 999}), r.set("league:bookmark", 2)
        (2, True)
        >>> drifted(r, [(1, "ada", 50), (2, "bo", 40), (3, "ada", 10)])
        ['bo']
    """,
    hints=[
        "Which of the awards does the board claim to hold?",
        "Add up the awards as far as the bookmark. Then go through the players of *both* sides.",
        "`expected.get(player) != found.get(player)` tells a missing player from one on 0.",
    ],
    points=2,
)


@drift.starter
def _(r, awards):
    raise NotImplementedError


@drift.solution
def _(r, awards):
    """
    The bookmark says which awards the board claims to hold, so those are the ones to add up. Were
    it read apart from the scores, a relay could run in between, and make an honest player look
    wrong. Drift can be on either side, so we go through the names of both.
    """
    pipe = r.pipeline().get("league:bookmark").zrange("league", 0, -1, withscores=True)
    bookmark, scores = pipe.execute()
    expected, found = {}, dict(scores)
    for position, player, points in awards:
        if position <= int(bookmark or 0):
            expected[player] = expected.get(player, 0) + points
    return sorted(name for name in expected | found if expected.get(name) != found.get(name))


@drift.model
def _(db, awards):
    expected, found = add_up(awards[: int(db.get(BOOKMARK, 0))]), db.zset(BOARD)
    return sorted(name for name in {*expected, *found} if expected.get(name) != found.get(name))


@drift.check(cases=6, round_trips=1)
def _(draw):
    """A board that is only late.

    Compare with the ledger as it stood at the bookmark. A missing bookmark means 0.
    """
    awards = some_awards(draw, 1, 5)
    yield from already_applied(awards[: draw.integer(0, len(awards) - 1)])
    yield call(awards)


@drift.check(cases=4, round_trips=1)
def _(draw):
    """Wrong scores and intruders.

    Look at the players on the board as well as those in the ledger. Use one pipeline.
    """
    yield given(BOARD, ZSet({"ada": 50, "bo": 40 + draw.integer(1, 9), "abe": 10}))
    yield given(BOOKMARK, 2)
    yield call([(1, "ada", 50), (2, "bo", 40), (3, "ada", 10)])


@drift.check(cases=2)
def _(draw):
    """Missing players.

    A player on 0 belongs on the board, so absent is not the same as 0.
    """
    points = 10 * draw.integer(1, 5)
    yield given(BOARD, ZSet({"ada": 50}))
    yield given(BOOKMARK, 4)
    yield call([(1, "ada", 50), (2, "bo", points), (3, "bo", -points), (4, "cy", 10)])


@drift.check(cases=1, round_trips=1)
def _(draw):
    """Any score, right or slightly wrong.

    Compare exactly. Somebody with no award so far should not be there, not even on 0.
    """
    player, points = draw.any_name(), draw.any_score()
    awards = [*((n, "zoe", 1) for n in range(1, 10)), (10, player, points), (11, "late", 0)]
    yield call(awards)
    yield given(BOARD, ZSet({"zoe": 9, player: points}))
    yield call([])
    yield given(BOOKMARK, 10)
    yield call(awards)
    for wrong in [{"zoe": 9 - 2**-20}, {player: points + 1, "late": 0, "abe": points}]:
        yield given(BOARD, ZSet({"zoe": 9, player: points, **wrong}))
        yield call(awards)


@drift.also_right
def _(r, awards):
    scores, bookmark = r.pipeline().zrange(BOARD, 0, -1, withscores=True).get(BOOKMARK).execute()
    unmatched = set(add_up(awards[: int(bookmark or 0)]).items()) ^ set(map(tuple, scores))
    return sorted({name for name, _score in unmatched})


@drift.wrong("as it stood at the bookmark")
def _(r, awards):
    expected, found = add_up(awards), dict(r.zrange(BOARD, 0, -1, withscores=True))
    return sorted(name for name in expected | found if expected.get(name) != found.get(name))


@drift.wrong("players on the board as well")
def _(r, awards):
    scores, bookmark = r.pipeline().zrange(BOARD, 0, -1, withscores=True).get(BOOKMARK).execute()
    expected, found = add_up(awards[: int(bookmark or 0)]), dict(scores)
    return sorted(name for name in expected if expected[name] != found.get(name))


@drift.wrong("absent is not the same as 0")
def _(r, awards):
    scores, bookmark = r.pipeline().zrange(BOARD, 0, -1, withscores=True).get(BOOKMARK).execute()
    expected, found = add_up(awards[: int(bookmark or 0)]), dict(scores)
    return sorted(name for name in expected | found if expected.get(name, 0) != found.get(name, 0))


@drift.wrong("not even on 0")
def _(r, awards):
    scores, bookmark = r.pipeline().zrange(BOARD, 0, -1, withscores=True).get(BOOKMARK).execute()
    expected, found = add_up(awards[: int(bookmark or 0)]), dict(scores)
    return sorted(name for name in expected | found if expected.get(name, 0) != found.get(name))


# ---------------------------------------------------------------------------------------------
restore = Exercise(
    "restore",
    title="Find the bugs: the rebuild",
    prompt="""
        `restore(r, totals, position)` replaces the board with `totals`, a dictionary of the true
        totals at `position`, and sets the bookmark to `position`. It returns nothing, and leaves no
        other key behind. A new season has no totals, and its bookmark is set to 0.

        This league is small enough to send in one request. If the process dies, Redis must be left
        as it was, or fully restored. The code below has three bugs.
    """,
    example="""
        >>> gone = r.delete("league", "league:bookmark")  # Start afresh.
        >>> r.zadd("league", {"ada": 999, "intruder": 5})
        2
        >>> restore(r, {"ada": 30, "bo": 40}, 3)
        >>> r.zrange("league", 0, -1, withscores=True), r.get("league:bookmark")
        ([('ada', 30.0), ('bo', 40.0)], '3')
    """,
    hints=[
        "What happens to a player who is on the board, but not in `totals`?",
        "`ZADD` needs at least one member. And what would a crash between the two lines leave?",
        "Use one transaction: `delete`, then `zadd` if there is anything to add, then `set`.",
    ],
    points=2,
)


@restore.starter
def _(r, totals, position):
    r.zadd("league", totals)
    r.set("league:bookmark", position)


@restore.solution
def _(r, totals, position):
    """
    `ZADD` removes nobody, so the old board has to go first. In a transaction no reader sees the
    empty moment, and no crash can part the scores from their bookmark. A draft and `RENAME` are
    for a board too large for one request: every other client waits while a transaction runs.
    """
    pipe = r.pipeline()
    pipe.delete("league")
    if totals:
        pipe.zadd("league", totals)
    pipe.set("league:bookmark", position)
    pipe.execute()


@restore.model
def _(db, totals, position):
    db[BOARD], db[BOOKMARK] = ZSet(totals), position


@restore.check(cases=6)
def _(draw):
    """The old board is replaced.

    ZADD removes nobody, and the bookmark must be set even if that moves it back.
    """
    awards = some_awards(draw, 1, 4)
    yield given(BOARD, ZSet({"ada": 999, "intruder": 5}))
    yield given(BOOKMARK, 9)
    yield call(add_up(awards), len(awards))


@restore.check(cases=1)
def _(draw):
    """A new season.

    With no totals there is nothing to ZADD, but the old board must still go, and the bookmark
    must be set to 0.
    """
    yield from already_applied(some_awards(draw, 1, 2))
    yield call({}, 0)


@restore.check(cases=2)
def _(draw):
    """A crash part way.

    New scores with an old bookmark would make the next relay count awards twice. A draft that is
    sent ahead would be left behind, so put everything in one transaction.
    """
    yield from already_applied([(1, "ada", 10)])
    yield crash(call({"ada": 10, "bo": 10 * draw.integer(1, 5)}, 2))
    yield crash(call({}, 0))


@restore.check(cases=1)
def _(draw):
    """Any totals.

    Every total is stored as it is, even one of 0 or below, and there may be no old board.
    """
    yield given("league:notes", "keep")
    yield call(dict(draw.any_board(empty=False)), draw.each([1, 123_456_789_012_345]))
    yield call({"zoe": 0}, 7)


@restore.check(cases=1)
def _(draw):
    """A few thousand players.

    They fit in one request, but Lua's unpack stops at 8,000 values.
    """
    yield call({f"p{number}": number for number in range(4010)}, 4010)


@restore.also_right
def _(r, totals, position):
    pipe = r.pipeline().set(BOOKMARK, position)
    if totals:
        pipe.zadd("league:draft", totals).rename("league:draft", BOARD).execute()
    else:
        pipe.delete(BOARD).execute()


@restore.wrong("ZADD removes nobody")
def _(r, totals, position):
    r.pipeline().zadd(BOARD, totals).set(BOOKMARK, position).execute()


@restore.wrong("A new season")
def _(r, totals, position):
    r.pipeline().delete(BOARD).zadd(BOARD, totals).set(BOOKMARK, position).execute()


@restore.wrong("left the job half done")
def _(r, totals, position):
    r.delete(BOARD)
    if totals:
        r.zadd(BOARD, totals)
    r.set(BOOKMARK, position)


@restore.wrong("unpack")
def _(r, totals, position):
    script = """
        redis.call('DEL', KEYS[1])
        if #ARGV > 1 then redis.call('ZADD', KEYS[1], unpack(ARGV, 2)) end
        redis.call('SET', KEYS[2], ARGV[1])
    """
    rows = [part for player, total in totals.items() for part in (total, player)]
    r.eval(script, 2, "league", "league:bookmark", position, *rows)


# ---------------------------------------------------------------------------------------------
deliver = Exercise(
    "deliver",
    title="Find the bugs: a relay with no script",
    prompt="""
        `deliver(r, position, player, points)` should apply an award only if it is the very next
        one, move the bookmark, and return `True`. For any other award it should change nothing,
        and return `False`.

        Tomo has rewritten it without Lua, and now it has three bugs. Two relays may run at once,
        and either may die at any point. Mend it with `WATCH`, or go back to a script.
    """,
    example="""
        >>> gone = r.delete("league", "league:bookmark")  # Start afresh.
        >>> deliver(r, 1, "ada", 50), deliver(r, 1, "ada", 50), deliver(r, 3, "bo", 10)
        (True, False, False)
        >>> r.zscore("league", "ada"), r.get("league:bookmark")
        (50.0, '1')
    """,
    hints=[
        "If award 3 is let in while the bookmark is 1, what becomes of award 2?",
        "There is a gap after the read, for a race, and a gap between the writes, for a crash.",
        "`watch` the bookmark before you read it, and put both writes after `multi()`. After a "
        "`redis.WatchError`, read it again.",
    ],
    points=3,
)


@deliver.starter
def _(r, position, player, points):
    if position <= int(r.get("league:bookmark") or 0):
        return False
    r.zincrby("league", points, player)
    r.set("league:bookmark", position)
    return True


@deliver.solution
def _(r, position, player, points):
    """
    "Later than the bookmark" is not enough: a bookmark that jumps over an award shuts it out for
    good. The transaction ties the score to the bookmark, and `WATCH` ties both to the read. Every
    delivery changes the bookmark, so that is the only key to watch. After a lost connection we
    raise, because looking again could find our own write, and report that nothing was done.
    """
    while True:
        with r.pipeline() as pipe:
            pipe.watch("league:bookmark")
            if position != int(pipe.get("league:bookmark") or 0) + 1:
                return False
            pipe.multi()
            pipe.zincrby("league", points, player)
            pipe.set("league:bookmark", position)
            try:
                pipe.execute()
                return True
            except WatchError as error:
                if isinstance(error.__context__, RedisError):
                    raise  # The connection was lost, and EXEC may have run.


@deliver.model
def _(db, position, player, points):
    if position != int(db.get(BOOKMARK, 0)) + 1:
        return False
    board = db.zset(BOARD)
    board[player], db[BOOKMARK] = board.get(player, 0) + points, position
    return True


@deliver.check(cases=3)
def _(draw):
    """Only the very next award.

    Refuse a repeat, and also an award that would make the bookmark jump over another.
    """
    awards = some_awards(draw, 3, 3)
    for index in [0, 0, 2, 1, 2, 0]:
        yield call(*awards[index])


@deliver.check(cases=1)
def _(draw):
    """Two relays at once.

    Every delivery moves the bookmark. An award of 0 may leave the board untouched.
    """
    player = draw.player()
    second, points = draw.each([(1, 50), (2, 50), (1, 0)])
    yield given(BOARD, ZSet({player: 5}))
    yield together(call(1, player, points), call(second, player, points))


@deliver.check(cases=1)
def _(draw):
    """A crash, and then the next relay."""
    same = call(1, draw.player(), 50)
    if draw.each([False, True]):  # A repeat that counts and then undoes can die in between.
        yield same
    yield crash(same)
    yield same


@deliver.check(cases=1)
def _(draw):
    """Any award, anywhere in the ledger.

    An award of 0 moves the bookmark and puts its player on the board. Compare positions as numbers.
    """
    bookmark = draw.each([9, 0, 99, 123_456_789_012_345])
    player, points = draw.any_name(), draw.any_score()
    yield given(BOOKMARK, bookmark)
    for step in [0, 2, 1, 1, 2]:
        yield call(bookmark + step, player, points)


@deliver.also_right
def _(r, position, player, points):
    script = """
        if (redis.call('GET', KEYS[2]) or 0) + 1 ~= tonumber(ARGV[1]) then return 0 end
        redis.call('ZINCRBY', KEYS[1], ARGV[3], ARGV[2])
        return redis.call('INCR', KEYS[2])
    """
    return bool(r.eval(script, 2, BOARD, BOOKMARK, position, player, points))


@deliver.wrong("may leave the board untouched")
def _(r, position, player, points):
    def apply(pipe):
        if position != int(pipe.get(BOOKMARK) or 0) + 1:
            return False
        pipe.multi()
        pipe.zincrby(BOARD, points, player).set(BOOKMARK, position)
        return True

    return r.transaction(apply, BOARD, value_from_callable=True)


@deliver.wrong("jump over another")
def _(r, position, player, points):
    if position <= int(r.get(BOOKMARK) or 0):
        return False
    r.pipeline().zincrby(BOARD, points, player).set(BOOKMARK, position).execute()
    return True


@deliver.wrong("Another client can run between")
def _(r, position, player, points):
    if position != int(r.get(BOOKMARK) or 0) + 1:
        return False
    r.pipeline().zincrby(BOARD, points, player).set(BOOKMARK, position).execute()
    return True


# ---------------------------------------------------------------------------------------------
batch = Exercise(
    "relay_batch",
    title="A batch in one round trip",
    prompt="""
        The lesson's relay makes a round trip for every award. Write `relay_batch(r, awards)`, which
        takes up to 100 rows in order of position, and returns the bookmark afterwards as an `int`.

        - Another relay may have applied some of the rows, or all of them. Skip those, and apply
          the rest.
        - Never pass over a missing position, whether it comes before the first row or between two.
          Stop there.
        - Write the bookmark only if it moves. The list may be empty.
        - Use **one round trip**. It may race with another relay, or reach Redis twice.
    """,
    example="""
        >>> gone = r.delete("league", "league:bookmark")  # Start afresh.
        >>> relay_batch(r, [(1, "ada", 50), (2, "bo", 40)])
        2
        >>> relay_batch(r, [(2, "bo", 40), (3, "ada", -20), (5, "bo", 10)])
        3
        >>> r.zrange("league", 0, -1, withscores=True)
        [('ada', 30.0), ('bo', 40.0)]
    """,
    hints=[
        "What to apply depends on the bookmark, and there is no trip to spare for reading it. So "
        "the decision has to be made inside Redis.",
        "Flatten the rows into `ARGV`. In Lua, `for i = 1, #ARGV, 3 do ... end` visits every third "
        "item, and `ARGV[i + 1]` and `ARGV[i + 2]` are the rest of that row.",
        "One test does it all: apply a row only if `tonumber(ARGV[i]) == bookmark + 1`, and then "
        "move your `bookmark` variable on.",
    ],
    points=4,
)


@batch.starter
def _(r, awards):
    raise NotImplementedError


@batch.solution
def _(r, awards):
    """
    The lesson's rule, "only the very next award", needs nothing added but a loop. Old rows fail the
    test, and so does every row after a hole. The script is atomic, so a rival relay sees the
    bookmark from before the batch or from after it, and a resent batch finds only old rows.
    """
    script = """
        local bookmark = tonumber(redis.call('GET', KEYS[2]) or 0)
        for i = 1, #ARGV, 3 do
            if tonumber(ARGV[i]) == bookmark + 1 then
                redis.call('ZINCRBY', KEYS[1], ARGV[i + 2], ARGV[i + 1])
                bookmark = redis.call('INCR', KEYS[2])
            end
        end
        return bookmark
    """
    flat = [part for row in awards for part in row]
    return r.eval(script, 2, "league", "league:bookmark", *flat)


@batch.model
def _(db, awards):
    board, bookmark = db.zset(BOARD), int(db.get(BOOKMARK, 0))
    for position, player, points in awards:
        if position == bookmark + 1:
            board[player] = board.get(player, 0) + points
            bookmark = db[BOOKMARK] = position
    return bookmark


@batch.check(cases=4)
def _(draw):
    """Batches that overlap.

    Skip the rows that are on the board already, and still apply the ones after them.
    """
    awards = some_awards(draw, 3, 6)
    yield call([])
    yield call(awards[: draw.integer(1, len(awards) - 1)])
    yield call(awards)
    yield call(awards[:1])


@batch.check(cases=3)
def _(draw):
    """A missing position.

    Stop at a hole. If the bookmark passed it, that award could never be applied.
    """
    awards = some_awards(draw, 4, 4)
    yield call(awards[1:])
    yield call([awards[0], *awards[2:]])
    yield call(awards[1:])


@batch.check(cases=1, round_trips=1)
def _(draw):
    """One round trip, with a two-digit bookmark.

    Let a script read the bookmark, and compare positions as numbers.
    """
    awards = some_awards(draw, 12, 12)
    yield from already_applied(awards[:9])
    yield call(awards[7:])


@batch.check(cases=2)
def _(draw):
    """Two relays at once."""
    awards = some_awards(draw, 3, 3)
    yield together(call(awards[:2]), call(awards))


@batch.check(cases=1)
def _(draw):
    """A batch that arrives twice."""
    yield resend(call(some_awards(draw, 2, 3)))


@batch.check(cases=1, round_trips=1)
def _(draw):
    """Any awards, and a full batch.

    Points keep their fraction, and a player whose awards add up to 0 is on the board.
    """
    bookmark = draw.each([0, 98, 123_456_789_012_345])
    player, points = draw.any_name(), draw.any_score()
    yield given(BOOKMARK, bookmark)
    rows = [(player, points), ("zoe", points), ("zoe", -points), *[("bo", 1)] * draw.each([0, 97])]
    yield call([(position, *row) for position, row in enumerate(rows, bookmark + 1)])


@batch.check(cases=1, round_trips=1)
def _(draw):
    """A bookmark that does not move.

    Leave it alone. The checker gave this one a time to live, which writing it again takes away.
    """
    yield given(BOOKMARK, 5, ttl=3600)
    for awards in [[], [(5, "ada", 10)], [(7, "ada", 10)]]:
        yield call(awards)


@batch.also_right
def _(r, awards):
    script = """
        if (redis.call('GET', KEYS[2]) or 0) + 1 == tonumber(ARGV[1]) then
            redis.call('ZINCRBY', KEYS[1], ARGV[3], ARGV[2])
            redis.call('SET', KEYS[2], ARGV[1])
        end
    """
    pipe = r.pipeline()
    for row in awards:
        pipe.eval(script, 2, BOARD, BOOKMARK, *row)
    return int(pipe.get(BOOKMARK).execute()[-1] or 0)


@batch.wrong("Stop at a hole")
def _(r, awards):
    script = """
        for i = 1, #ARGV, 3 do
            if tonumber(ARGV[i]) > tonumber(redis.call('GET', KEYS[2]) or 0) then
                redis.call('ZINCRBY', KEYS[1], ARGV[i + 2], ARGV[i + 1])
                redis.call('SET', KEYS[2], ARGV[i])
            end
        end
        return tonumber(redis.call('GET', KEYS[2]) or 0)
    """
    return r.eval(script, 2, BOARD, BOOKMARK, *[part for row in awards for part in row])


@batch.wrong("still apply the ones after them")
def _(r, awards):
    script = """
        local bookmark = tonumber(redis.call('GET', KEYS[2]) or 0)
        for i = 1, #ARGV, 3 do
            if tonumber(ARGV[i]) ~= bookmark + 1 then break end
            redis.call('ZINCRBY', KEYS[1], ARGV[i + 2], ARGV[i + 1])
            bookmark = redis.call('INCR', KEYS[2])
        end
        return bookmark
    """
    return r.eval(script, 2, BOARD, BOOKMARK, *[part for row in awards for part in row])


@batch.wrong("too many round trips")
def _(r, awards):
    bookmark = int(r.get(BOOKMARK) or 0)
    pipe = r.pipeline()
    for position, player, points in awards:
        if position == bookmark + 1:
            pipe.zincrby(BOARD, points, player).set(BOOKMARK, position)
            bookmark = position
    pipe.execute()
    return bookmark
