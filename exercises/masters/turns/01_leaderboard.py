"""Your turn, in lesson 1."""

from helpers.practice.authoring import YourTurn, ZSet, call, given, together

MODES = ["sprint", "cliffs", "storm"]

# ---------------------------------------------------------------------------------------------
runners = YourTurn(
    "runners_up",
    hint="Count from the top, where the winner's position is 0. A range includes its end.",
)


@runners.starter
def _(r, key):
    return r.zrange(key, 0, 1)  # the bottom two: change this line


@runners.solution
def _(r, key):
    """From the top, the winner is position 0, so second and third are positions 1 and 2."""
    return r.zrange(key, 1, 2, desc=True)


@runners.model
def _(db, key):
    return [player for player, _ in db.zset(key).descending()[1:3]]


@runners.check
def _(draw):
    """Second and third, in that order."""
    yield given("tryout", draw.board(low=4, ties=False))
    yield call("tryout")
    yield given("storm", draw.board(high=3))
    yield call("storm")


@runners.wrong("includes its end")
def _(r, key):
    return r.zrange(key, 1, 3, desc=True)


# ---------------------------------------------------------------------------------------------
report = YourTurn(
    "report",
    hint="One `r.zadd`. The key is an f-string, and the option that keeps the greater score is "
    "spelt in small letters: `something=True`.",
)


@report.starter
def _(r, mode, player, score):
    pass  # your line here


@report.solution
def _(r, mode, player, score):
    """Redis does the comparing, so there is no moment at which a better run could be missed."""
    r.zadd(f"best:{mode}", {player: score}, gt=True)


@report.model
def _(db, mode, player, score):
    board = db.zset(f"best:{mode}")
    board[player] = max(score, board.get(player, score))


@report.check
def _(draw):
    """Each mode keeps each player's best.

    A worse run must change nothing, and a plain ZADD overwrites.
    """
    mode, player, score = draw.choice(MODES), draw.player(), draw.integer(10, 900)
    for each in [score, score - 10, score + 0.5]:
        yield call(mode, player, each)
    yield call(draw.choice(MODES), draw.player(), 0)


@report.check(cases=3)
def _(draw):
    """Two runs at the same moment."""
    yield given("best:sprint", ZSet({"ada": 100}))
    yield together(call("sprint", "ada", 300), call("sprint", "ada", draw.integer(101, 299)))


@report.wrong("plain ZADD overwrites")
def _(r, mode, player, score):
    r.zadd(f"best:{mode}", {player: score})


# ---------------------------------------------------------------------------------------------
short = YourTurn(
    "short_of",
    hint="The lower bound is no limit at all. The upper one is text, with a `(` in front.",
)


@short.starter
def _(r, key, target):
    return ...


@short.solution
def _(r, key, target):
    """`target - 1` would miss a player on 1,499.5. The `(` leaves out the target and no more."""
    return r.zcount(key, "-inf", f"({target}")


@short.model
def _(db, key, target):
    return sum(score < target for score in db.zset(key).values())


@short.check(max_fetched=1)
def _(draw):
    """Everyone below the target, and nobody on it.

    Scores may be negative, or have fractions. Let Redis do the counting.
    """
    target = draw.integer(1, 1500)
    for scores in [{"ada": target}, {"ada": target - 0.5, "bo": target + 1}, {"ada": -5, "bo": 0}]:
        yield given("sprint", ZSet(scores))
        yield call("sprint", target)


@short.wrong("nobody on it")
def _(r, key, target):
    return r.zcount(key, "-inf", target)


@short.wrong("fractions")
def _(r, key, target):
    return r.zcount(key, "-inf", target - 1)


# ---------------------------------------------------------------------------------------------
five = YourTurn(
    "five_around",
    hint="`max` can keep the start from going below 0. What is the latest start that still leaves "
    "five players? `r.zcard(key)` says how many there are. Mind a board with fewer than five.",
)


@five.starter
def _(r, key, player):
    position = r.zrevrank(key, player)
    start = position - 2  # change this line
    return r.zrange(key, start, start + 4, desc=True)


@five.solution
def _(r, key, player):
    """The `max` comes last, because on a board of three the latest start would be negative."""
    position = r.zrevrank(key, player)
    start = max(0, min(position - 2, r.zcard(key) - 5))
    return r.zrange(key, start, start + 4, desc=True)


@five.model
def _(db, key, player):
    names = [name for name, _ in db.zset(key).descending()]
    strips = [names[start : start + 5] for start in range(max(1, len(names) - 4))]
    holding = [strip for strip in strips if player in strip]
    return min(holding, key=lambda strip: abs(strip.index(player) - 2))


@five.check(cases=3)
def _(draw):
    """Five names, from the top of the board to the bottom.

    Near either end, slide the strip back on to the board.
    """
    board = draw.board(low=6, high=7, ties=False)
    yield given("sprint", board)
    for player, _ in board.descending():
        yield call("sprint", player)


@five.check(cases=3)
def _(draw):
    """A board of fewer than five is shown whole."""
    board = draw.board(low=3, high=4, ties=False)
    yield given("sprint", board)
    yield call("sprint", draw.choice(list(board)))


@five.wrong("Near either end")
def _(r, key, player):
    start = max(0, r.zrevrank(key, player) - 2)
    return r.zrange(key, start, start + 4, desc=True)


@five.wrong("shown whole")
def _(r, key, player):
    start = min(max(0, r.zrevrank(key, player) - 2), r.zcard(key) - 5)
    return r.zrange(key, start, start + 4, desc=True)


# ---------------------------------------------------------------------------------------------
lead = YourTurn(
    "lead",
    hint="Queue both reads on `r.pipeline()`. The scores arrive together, from `execute()`.",
)


@lead.starter
def _(r, key, player, rival):
    return r.zscore(key, player) - r.zscore(key, rival)


@lead.solution
def _(r, key, player, rival):
    """There is nothing to subtract until `execute` has brought back both replies."""
    pipe = r.pipeline()
    pipe.zscore(key, player)
    pipe.zscore(key, rival)
    mine, theirs = pipe.execute()
    return mine - theirs


@lead.also_right
def _(r, key, player, rival):
    mine, theirs = r.zmscore(key, [player, rival])
    return mine - theirs


@lead.model
def _(db, key, player, rival):
    return db.zset(key)[player] - db.zset(key)[rival]


@lead.check(round_trips=1, max_fetched=6, cases=8)
def _(draw):
    """The lead, in one round trip."""
    board = draw.board(low=4)
    yield given("sprint", board)
    yield call("sprint", *draw.sample(list(board), 2, 2))


@lead.wrong("round trip")
def _(r, key, player, rival):
    pipe = r.pipeline()
    return pipe.zscore(key, player).execute()[0] - pipe.zscore(key, rival).execute()[0]
