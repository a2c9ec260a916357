"""Exercises 1. A leaderboard

The board is live in Puffin Dash, and the requests and bug reports have started. Here are six,
easiest first. Unless a prompt says otherwise, a name is any text, and a score is any number.
"""

from datetime import UTC, datetime, timedelta

from helpers.practice.authoring import Exercise, ZSet, call, crash, given, together, wait

DAY = 24 * 60 * 60

# ---------------------------------------------------------------------------------------------
top = Exercise(
    "top_players",
    title="The podium",
    prompt="""
        Ines wants the leaders on the title screen, and she keeps changing her mind about how many.

        Write `top_players(r, key, n)`. It returns the `n` best players of the sorted set at `key`
        as `(player, score)` pairs, highest score first, with ties in the order that Redis gives.
        `n` may be 0, or more than there are players. Fetch only the players that you return.
    """,
    example="""
        >>> r.zadd("sprint", {"ada": 300, "bo": 150, "cy": 420})
        3
        >>> top_players(r, "sprint", 2)
        [('cy', 420.0), ('ada', 300.0)]
    """,
    hints=[
        "`r.zrange` reads by position. Which two options give you highest first, with scores?",
        "A Redis range includes its end, so the first `n` positions are `0` to `n - 1`.",
        "When `n` is 0, that end is -1, which means the last member. Deal with 0 first.",
    ],
)


@top.starter
def _(r, key, n):
    raise NotImplementedError


@top.solution
def _(r, key, n):
    """
    `desc=True` counts from the highest score, and the range includes its end, so it stops at
    `n - 1`. That arithmetic has one trap: for `n = 0` it asks for `0` to `-1`, which is the whole
    board. So 0 gets a line of its own.
    """
    if n == 0:
        return []
    return r.zrange(key, 0, n - 1, desc=True, withscores=True)


@top.model
def _(db, key, n):
    return db.zset(key).descending()[:n]


@top.check
def _(draw):
    """The best players, highest first."""
    yield given("sprint", draw.board(low=1))
    yield call("sprint", draw.integer(1, 5))


@top.check
def _(draw):
    """Nobody asked for, or nobody there.

    With n = 0, or an empty board, the result is an empty list.
    """
    yield given("cliffs", draw.board(high=3))
    yield call("cliffs", 0)
    yield call("storm", draw.integer(0, 3))


@top.check(max_fetched=8, cases=3)
def _(draw):
    """Only the leaders are fetched.

    A real board may hold a million players. Ask Redis for just the positions that you need.
    """
    yield given("sprint", draw.board(low=10, high=12))
    yield call("sprint", draw.integer(1, 3))


@top.check(fetch_only_result=True, cases=1)
def _(draw):
    """Any board, and not one player too many.

    Scores can be negative, fractional or huge. Fetch just the n players, and for n = 0 nobody.
    """
    key, board = draw.any_name(), draw.any_board()
    yield given(key, board)
    for n in [0, 1, 3, len(board), len(board) + 1]:
        yield call(key, n)
    yield given(key, ZSet({f"p{number}": number for number in range(draw.each([2, 150]))}))
    yield call(key, 120)


@top.also_right
def _(r, key, n):
    return r.zrevrangebyscore(key, "+inf", "-inf", start=0, num=n, withscores=True)


@top.wrong("includes its end")
def _(r, key, n):
    return r.zrange(key, 0, n, desc=True, withscores=True)


@top.wrong("lowest score first")
def _(r, key, n):
    return r.zrange(key, 0, n - 1, withscores=True)


@top.wrong("-1 means the last member")
def _(r, key, n):
    return r.zrange(key, 0, n - 1, desc=True, withscores=True)


@top.wrong("just the positions that you need")
def _(r, key, n):
    return r.zrange(key, 0, -1, desc=True, withscores=True)[:n]


@top.wrong("for n = 0 nobody")
def _(r, key, n):
    return r.zrange(key, 0, n - 1, desc=True, withscores=True)[:n]


@top.wrong("Scores can be negative, fractional or huge")
def _(r, key, n):
    rows = r.zrange(key, 0, n - 1, desc=True, withscores=True) if n else []
    return [(player, round(score, 6)) for player, score in rows]


# ---------------------------------------------------------------------------------------------
lap = Exercise(
    "record_lap",
    title="The fastest lap",
    prompt="""
        The new time trial turns the board upside down: the *lowest* number wins.

        Write `record_lap(r, key, player, seconds)`. It keeps each player's fastest lap in the
        sorted set at `key`, and returns that player's fastest lap so far.

        Tomo runs the game in two processes, so two laps by one player can be reported at the same
        moment. The faster must always be the one that stays.
    """,
    example="""
        >>> record_lap(r, "laps", "ada", 52)
        52.0
        >>> record_lap(r, "laps", "ada", 58)
        52.0
        >>> record_lap(r, "laps", "ada", 49)
        49.0
    """,
    hints=[
        "If Python compares the two laps, another process can write between your read and your "
        "write. Can Redis do the comparing?",
        "The lesson used `gt=True` to keep the greater score. It has a twin.",
        "`zadd` replies with the number of new members, not the score. Ask `zscore` afterwards.",
    ],
)


@lap.starter
def _(r, key, player, seconds):
    raise NotImplementedError


@lap.solution
def _(r, key, player, seconds):
    """
    `LT` adds a new player, and otherwise replaces a score only with a lower one. The comparison
    and the write are one command, so nothing can come between them.

    Reading with `zscore` and comparing in Python fails when two processes both read the old time.
    Each decides that its lap is better, and whichever writes last wins, even if it was slower.
    Reading *after* the write is safe, because nothing is stored on the strength of it.
    """
    r.zadd(key, {player: seconds}, lt=True)
    return r.zscore(key, player)


@lap.model
def _(db, key, player, seconds):
    laps = db.zset(key)
    laps[player] = min(seconds, laps.get(player, seconds))
    return laps[player]


@lap.check(cases=10)
def _(draw):
    """The fastest lap stays.

    Store a lap only if it is the player's first or their fastest, and return the stored time.
    """
    for _ in draw.repeat(1, 6):
        yield call("laps", draw.choice(["ada", "bo"]), draw.integer(40, 60))


@lap.check(cases=4)
def _(draw):
    """Two laps at the same moment.

    Let ZADD do the comparing.
    """
    first, second = draw.sample(range(40, 60), 2, 2)
    if draw.each([False, True]):
        yield call("laps", "ada", 60)
    yield together(call("laps", "ada", first), call("laps", "ada", second))


@lap.check(cases=1)
def _(draw):
    """Laps that differ by a hair.

    A time keeps every digit, both in the sorted set and in what you return.
    """
    key, player = draw.each(["laps", "rally"]), draw.any_name()
    fastest = draw.each([49.7, 0, 9, 0.123456, 100 / 3, 86_400.001])
    yield given(key, ZSet({"zoe": 12.5}))
    for behind in [1, 0.001, 0, 0.001, 100, 0]:
        yield call(key, player, fastest + behind)


@lap.also_right
def _(r, key, player, seconds):
    return r.pipeline().zadd(key, {player: seconds}, lt=True).zscore(key, player).execute()[1]


@lap.wrong("first or their fastest")
def _(r, key, player, seconds):
    r.zadd(key, {player: seconds}, gt=True)
    return r.zscore(key, player)


@lap.wrong("Another client can run between")
def _(r, key, player, seconds):
    best = r.zscore(key, player)
    if best is None or seconds < best:
        r.zadd(key, {player: seconds})
        return seconds
    return best


@lap.wrong("Is a return missing")
def _(r, key, player, seconds):
    r.zadd(key, {player: seconds}, lt=True)


@lap.wrong("keeps every digit")
def _(r, key, player, seconds):
    r.zadd(key, {player: seconds}, lt=True)
    return round(r.zscore(key, player), 2)


# ---------------------------------------------------------------------------------------------
rank = Exercise(
    "rank_of",
    title="Find the bugs: what is my rank?",
    prompt="""
        `rank_of(r, key, player)` should return a player's **competition** rank: one more than the
        number of players with a higher score. Scores may have fractions. For a player who is not on
        the board, it should return `None`.

        The version below passed its author's test, and players are complaining. It has two bugs.
        Try to spot them before you run the check.
    """,
    example="""
        >>> r.zadd("cliffs", {"ada": 70, "bo": 60, "cy": 60, "dee": 0})
        4
        >>> [rank_of(r, "cliffs", player) for player in ["ada", "bo", "cy", "dee", "zoe"]]
        [1, 2, 2, 4, None]
    """,
    hints=[
        "Work through the example by hand. What does the code give for bo? And for dee?",
        "`ZCOUNT` includes both of its bounds, so it counts everyone who ties with the player. "
        "A `(` before a bound leaves that score out.",
        "`not score` is true for `None`, and also for `0.0`.",
    ],
    points=2,
)


@rank.starter
def _(r, key, player):
    score = r.zscore(key, player)
    if not score:
        return None
    return r.zcount(key, score, "+inf")


@rank.solution
def _(r, key, player):
    """
    The old code counted everyone with this score *or more*. With no ties that happens to be the
    rank, because the player counts themselves, and so a quick test passes. With a tie, each of the
    tied players gets the worst of their places. `(` leaves the tie out, and then we add the 1.

    The second bug is Python's: `0.0` is false, so a player on 0 was treated as missing. Redis
    keeps the two apart, and `is None` does too.
    """
    score = r.zscore(key, player)
    if score is None:
        return None
    return 1 + r.zcount(key, f"({score}", "+inf")


@rank.model
def _(db, key, player):
    board = db.zset(key)
    if player not in board:
        return None
    return 1 + sum(score > board[player] for score in board.values())


@rank.check
def _(draw):
    """Tied players share a rank.

    Count only the players whose score is strictly higher, then add 1.
    """
    board = draw.board(low=1)
    for player in board:
        board[player] = draw.choice([10, 20, 20.5, 30])
    yield given("cliffs", board)
    yield call("cliffs", draw.choice(list(board)))


@rank.check(cases=8)
def _(draw):
    """Zero is a score, and no score is not.

    A player on 0 is on the board and has a rank. Only a player with no score gets None.
    """
    board = draw.board(high=4)
    board["max"] = 0
    yield given("storm", board)
    yield call("storm", "max")
    yield call("storm", "zoe")


@rank.check(cases=1)
def _(draw):
    """Every player on any board.

    Scores can be negative, huge, or a tiny fraction apart. Give ZCOUNT the score as it is.
    """
    board = draw.any_board()
    yield given("sprint", board)
    for player in [*board, "zoe"]:
        yield call("sprint", player)


@rank.also_right
def _(r, key, player):
    score = r.zscore(key, player)
    return None if score is None else r.zcard(key) - r.zcount(key, "-inf", score) + 1


@rank.wrong("strictly higher")
def _(r, key, player):
    position = r.zrevrank(key, player)
    return None if position is None else position + 1


@rank.wrong("A player on 0 is on the board")
def _(r, key, player):
    score = r.zscore(key, player)
    if not score:
        return None
    return 1 + r.zcount(key, f"({score}", "+inf")


@rank.wrong("a tiny fraction apart")
def _(r, key, player):
    score = r.zscore(key, player)
    return None if score is None else 1 + r.zcount(key, score + 0.001, "+inf")


# ---------------------------------------------------------------------------------------------
card = Exercise(
    "player_card",
    title="Make it one round trip: the player's card",
    prompt="""
        A player's card shows how they stand in each mode. `player_card(r, player, modes)` reads
        the board `best:<mode>` for each of `modes`, and returns a dictionary from mode to
        `(score, place)`. The place is the player's position from the top, counting from 1, with
        ties in the order of `ZREVRANK`. A mode that they have never played is left out.

        The code below gives the right answer, but it waits for Redis up to twice for each mode.
        Make it **one round trip**, however many modes there are.
    """,
    example="""
        >>> r.zadd("best:sprint", {"ada": 300, "cy": 420})
        2
        >>> player_card(r, "ada", ["sprint", "storm"])
        {'sprint': (300.0, 2)}
    """,
    hints=[
        "Queue the commands on `r.pipeline()`. `execute()` returns all their replies in one list.",
        "You can't look at a score before deciding whether to ask for the position. Ask for both "
        "anyway, and sort it out when the replies arrive.",
        "With two commands a mode, `replies[0::2]` are the scores and `replies[1::2]` are the "
        "positions. `zip` them with `modes`.",
    ],
    points=2,
)


@card.starter
def _(r, player, modes):
    card = {}
    for mode in modes:
        score = r.zscore(f"best:{mode}", player)
        if score is not None:
            card[mode] = (score, r.zrevrank(f"best:{mode}", player) + 1)
    return card


@card.solution
def _(r, player, modes):
    """
    A pipeline gives no replies until the end, so the work splits in two: ask for everything that
    might be needed, then decide. A wasted `ZREVRANK` costs far less than a wait for the network.

    There is a second gain. The pipeline runs as a transaction, so the score and the place come
    from the same instant. In the old code, a new run could land between the two.
    """
    pipe = r.pipeline()
    for mode in modes:
        pipe.zscore(f"best:{mode}", player)
        pipe.zrevrank(f"best:{mode}", player)
    replies = pipe.execute()

    card = {}
    for mode, score, position in zip(modes, replies[0::2], replies[1::2], strict=True):
        if score is not None:
            card[mode] = (score, position + 1)
    return card


@card.model
def _(db, player, modes):
    return {
        mode: (score, place)
        for mode in modes
        for place, (name, score) in enumerate(db.zset(f"best:{mode}").descending(), 1)
        if name == player
    }


def a_card(draw, fewest_modes):
    modes = draw.sample(["sprint", "cliffs", "storm"], fewest_modes, 3)
    for mode in modes:
        board = draw.board(high=3)
        if draw.integer(0, 3):
            board["max"] = draw.choice([10, 0, 100])
        yield given(f"best:{mode}", board)
    yield call("max", modes)


@card.check
def _(draw):
    """A score and a place for each mode played.

    Places count from 1. A score of 0 and a position of 0 are real: only None means never played.
    """
    yield from a_card(draw, fewest_modes=0)


@card.check(round_trips=1, cases=5)
def _(draw):
    """One round trip.

    Queue every command for every mode on one pipeline, and call execute() once.
    """
    yield from a_card(draw, fewest_modes=2)


@card.check(round_trips=1, cases=1)
def _(draw):
    """Any boards, and any number of modes.

    A score is returned as it is stored, and tied players have different places.
    """
    mode, board = draw.any_name(), draw.any_board()
    yield given(f"best:{mode}", board)
    yield given("best:storm", ZSet({player: -score for player, score in board.items()}))
    for player in [*board, "zoe"]:
        yield call(player, ["cliffs", mode, "storm"])
    yield call("zoe", [])


@card.also_right
def _(r, player, modes):
    pipe = r.pipeline(transaction=False)
    for key in [f"best:{mode}" for mode in modes]:
        pipe.zscore(key, player).zcard(key).zrank(key, player)
    replies = iter(pipe.execute())
    rows = zip(modes, replies, replies, replies, strict=True)
    return {mode: (score, size - below) for mode, score, size, below in rows if score is not None}


@card.wrong("call execute() once")
def _(r, player, modes):
    card = {}
    for mode in modes:
        key = f"best:{mode}"
        score, position = r.pipeline().zscore(key, player).zrevrank(key, player).execute()
        if score is not None:
            card[mode] = (score, position + 1)
    return card


@card.wrong("only None means never played")
def _(r, player, modes):
    pipe = r.pipeline()
    for mode in modes:
        pipe.zscore(f"best:{mode}", player).zrevrank(f"best:{mode}", player)
    replies = iter(pipe.execute())
    rows = zip(modes, replies, replies, strict=True)
    return {mode: (score, position + 1) for mode, score, position in rows if position}


# ---------------------------------------------------------------------------------------------
weekly = Exercise(
    "record_run",
    title="Find the bugs: the weekly board",
    prompt="""
        `record_run(r, player, score, when)` should keep the player's best score on two boards:
        `all-time`, and the board for the ISO week of the datetime `when`, such as `week:2026-W10`.
        It returns nothing.

        - A weekly board expires 14 days after its *first* run. `all-time` never expires.
        - If the game's process dies part way, the run counts on both boards or on neither, and no
          weekly board is left without a time to live.

        The code below has three bugs, and not one of them showed on the day it was written.
    """,
    example="""
        >>> from datetime import UTC, datetime
        >>> record_run(r, "ada", 300, datetime(2026, 3, 2, tzinfo=UTC))
        >>> r.zscore("all-time", "ada"), r.zscore("week:2026-W10", "ada")
        (300.0, 300.0)
        >>> r.ttl("week:2026-W10")
        1209600
    """,
    hints=[
        "One bug needs a second run, one needs New Year, and one needs a crash.",
        "`EXPIRE` starts the countdown again unless you pass `nx=True`. And `%Y` is the calendar "
        "year, which is not always the year that the week belongs to.",
        "Put all three commands on one `r.pipeline()`. Redis then runs all of them or none.",
    ],
    points=3,
)


@weekly.starter
def _(r, player, score, when):
    week = f"week:{when:%Y-W%V}"
    r.zadd("all-time", {player: score}, gt=True)
    r.zadd(week, {player: score}, gt=True)
    r.expire(week, 14 * DAY)


@weekly.solution
def _(r, player, score, when):
    """
    - `%G` is the year that goes with `%V`. With `%Y`, Friday 1 January 2027 gets a board of its
      own, `2027-W53`, in the middle of the week `2026-W53`.
    - `nx=True` sets the time to live only when there is none, so later runs don't push it back.
    - The pipeline wraps its commands in `MULTI` and `EXEC`. Redis runs nothing until `EXEC`
      arrives, so a client that dies earlier has changed nothing. With `transaction=False` it would
      still be one round trip, but Redis would run whichever commands had reached it.
    """
    week = f"week:{when:%G-W%V}"
    pipe = r.pipeline()
    pipe.zadd("all-time", {player: score}, gt=True)
    pipe.zadd(week, {player: score}, gt=True)
    pipe.expire(week, 14 * DAY, nx=True)
    pipe.execute()


@weekly.model
def _(db, player, score, when):
    year, number, _ = when.isocalendar()
    week = f"week:{year}-W{number:02}"
    for board in (db.zset("all-time"), db.zset(week)):
        board[player] = max(score, board.get(player, score))
    if db.ttl(week) is None:
        db.expire(week, 14 * DAY)


MONDAY = datetime(2026, 3, 2, tzinfo=UTC)


@weekly.check(cases=8)
def _(draw):
    """Runs over several days.

    Both boards keep a player's best. Only a week's first run starts its 14 days.
    """
    when = MONDAY
    for _ in draw.repeat(2, 5):
        yield call(draw.choice(["ada", "bo"]), 10 * draw.integer(1, 9), when)
        days = draw.integer(1, 5)
        when += timedelta(days=days)
        yield wait(days * DAY)


@weekly.check(cases=1)
def _(draw):
    """Around New Year.

    An ISO week can straddle two years, and its key takes the year that the week belongs to.
    """
    new_year = datetime(draw.each([2027, 2026, 2028, 2030]), 1, 1, tzinfo=UTC)
    for days in [0, -2, 4, 12]:
        yield call("ada", 10 * draw.integer(1, 9), new_year + timedelta(days=days))


@weekly.check(cases=1)
def _(draw):
    """A worse run, and a new week.

    Each board keeps its own best, whatever the score. A week ends with Sunday's last second.
    """
    player, score = draw.any_name(), draw.any_score()
    sunday_night = MONDAY + timedelta(days=7, seconds=-1)
    yield call(player, score, MONDAY)
    yield wait(7 * DAY - 1)
    yield call(player, score - 1, sunday_night)
    yield call("zoe", score, sunday_night)
    yield wait(1)
    for change in [-2, -1, 1]:
        yield call(player, score + change, MONDAY + timedelta(days=7))


@weekly.check(cases=1)
def _(draw):
    """A run that is reported late.

    The 14 days run on to their last moment. After that, the next run is a first run again.
    """
    yield wait(DAY)
    yield call("ada", 20, MONDAY)
    yield wait(14 * DAY + draw.each([-0.25, 1]))
    yield call("ada", 10, MONDAY)


@weekly.check(cases=3)
def _(draw):
    """A crash part way.

    A pipeline is a transaction unless you pass transaction=False.
    """
    yield crash(call(draw.player(), 10 * draw.integer(1, 9), MONDAY))


@weekly.also_right
def _(r, player, score, when):
    script = """
        redis.call('ZADD', KEYS[1], 'GT', ARGV[2], ARGV[1])
        redis.call('ZADD', KEYS[2], 'GT', ARGV[2], ARGV[1])
        if redis.call('TTL', KEYS[2]) < 0 then redis.call('EXPIRE', KEYS[2], ARGV[3]) end
    """
    r.register_script(script)(["all-time", f"week:{when:%G-W%V}"], [player, score, 14 * DAY])


@weekly.wrong("has the wrong TTL")
def _(r, player, score, when):
    week = f"week:{when:%G-W%V}"
    pipe = r.pipeline().zadd("all-time", {player: score}, gt=True)
    pipe.zadd(week, {player: score}, gt=True).expire(week, 14 * DAY).execute()


@weekly.wrong("straddle two years")
def _(r, player, score, when):
    week = f"week:{when:%Y-W%V}"
    pipe = r.pipeline().zadd("all-time", {player: score}, gt=True)
    pipe.zadd(week, {player: score}, gt=True).expire(week, 14 * DAY, nx=True).execute()


@weekly.wrong("left the job half done")
def _(r, player, score, when):
    week = f"week:{when:%G-W%V}"
    r.zadd("all-time", {player: score}, gt=True)
    r.zadd(week, {player: score}, gt=True)
    r.expire(week, 14 * DAY, nx=True)


@weekly.wrong("sends nothing until execute()")
def _(r, player, score, when):
    week = f"week:{when:%G-W%V}"
    pipe = r.pipeline().zadd("all-time", {player: score}, gt=True)
    pipe.zadd(week, {player: score}, gt=True).expire(week, 14 * DAY, nx=True)


# ---------------------------------------------------------------------------------------------
page = Exercise(
    "ranked_page",
    title="A page with shared ranks",
    prompt="""
        Now the screen from the napkin, done properly. Write `ranked_page(r, key, number, size)`.
        It returns page `number` of the board as `(rank, player, score)` rows, best first, with
        competition ranks. Pages count from 1, `size` is at least 1, and a page past the end
        is `[]`.

        A tie can begin on an earlier page, and its players keep their shared rank on this one.

        Use at most **two round trips**, and don't fetch the earlier pages: page 5,000 should cost
        about as much as page 1.
    """,
    example="""
        >>> r.zadd("storm", {"ada": 9, "bo": 5, "cy": 5, "dee": 5, "eli": 1})
        5
        >>> ranked_page(r, "storm", 1, 3)
        [(1, 'ada', 9.0), (2, 'dee', 5.0), (2, 'cy', 5.0)]
        >>> ranked_page(r, "storm", 2, 3)
        [(2, 'bo', 5.0), (5, 'eli', 1.0)]
    """,
    hints=[
        "Spend the first trip on the page's players and scores. Which of their ranks can you work "
        "out from that alone?",
        "A row that ties with the row above has its rank. A row with a lower score has everyone "
        "before it ahead of it, so its rank is its position plus 1.",
        "That leaves the first row, whose tie may have begun on an earlier page. One `ZCOUNT` of "
        "the higher scores settles it.",
    ],
    points=3,
)


@page.starter
def _(r, key, number, size):
    raise NotImplementedError


@page.solution
def _(r, key, number, size):
    """
    Only the first row needs help from Redis, because only its tie can reach back to an earlier
    page. From there on, a repeated score repeats the rank, and a new score is beaten by everyone
    above it, so its rank is its place.

    A pipeline with a `ZCOUNT` for every row also takes two trips, and is a fine answer. Either
    way, the board can change between the trips, and a rank can then be briefly out of step with
    its row. To close that gap, Redis has to run both steps as one script, which lesson 5 teaches.
    """
    start = (number - 1) * size
    entries = r.zrange(key, start, start + size - 1, desc=True, withscores=True)
    if not entries:
        return []

    previous = entries[0][1]
    rank = 1 + r.zcount(key, f"({previous}", "+inf")
    rows = []
    for place, (player, score) in enumerate(entries, start + 1):
        if score != previous:
            rank, previous = place, score
        rows.append((rank, player, score))
    return rows


@page.model
def _(db, key, number, size):
    board = db.zset(key)
    rows = [
        (1 + sum(other > score for other in board.values()), player, score)
        for player, score in board.descending()
    ]
    return rows[(number - 1) * size : number * size]


@page.check(round_trips=2, cases=12)
def _(draw):
    """The right players on each page.

    Pages and ranks both count from 1, and a page past the end is empty.
    """
    yield given("storm", draw.board(ties=False))
    yield call("storm", draw.integer(1, 3), draw.integer(1, 4))


@page.check(round_trips=2, cases=15)
def _(draw):
    """Shared ranks, in two round trips.

    A rank is one more than the number of higher scores on the whole board, not just on this page.
    You can find them all without a trip for each row.
    """
    board = draw.board(low=2)
    for player in board:
        board[player] = draw.choice([10, 20, 30])
    size = draw.integer(1, 4)
    yield given("storm", board)
    for start in range(0, len(board), size):
        yield call("storm", start // size + 1, size)


@page.check(round_trips=2, max_fetched=20, cases=3)
def _(draw):
    """A page far down the board.

    ZCOUNT can tell you how many players are ahead without sending their names.
    """
    tied = draw.each([3, 1, 60])
    yield given("storm", ZSet({f"p{number}": number // tied for number in range(60)}))
    yield call("storm", draw.integer(12, 20), 3)


@page.check(round_trips=2, cases=1)
def _(draw):
    """Every page of any board.

    Scores can be negative, huge, or a tiny fraction apart. Only equal scores share a rank.
    """
    key, board = draw.any_name(), draw.any_board()
    yield given(key, board)
    for size in [1, 2, 4]:
        for number in range(1, len(board) // size + 2):
            yield call(key, number, size)


@page.also_right
def _(r, key, number, size):
    entries = r.zrevrange(key, (number - 1) * size, number * size - 1, withscores=True)
    pipe = r.pipeline()
    for _, score in entries:
        pipe.zcount(key, f"({score}", "+inf")
    return [(ahead + 1, *entry) for ahead, entry in zip(pipe.execute(), entries, strict=True)]


@page.wrong("not just on this page")
def _(r, key, number, size):
    start = (number - 1) * size
    entries = r.zrevrange(key, start, start + size - 1, withscores=True)
    scores = [score for _, score in entries]
    return [(start + scores.index(score) + 1, player, score) for player, score in entries]


@page.wrong("round trips. The limit is 2")
def _(r, key, number, size):
    entries = r.zrevrange(key, (number - 1) * size, number * size - 1, withscores=True)
    return [(1 + r.zcount(key, f"({score}", "+inf"), player, score) for player, score in entries]


@page.wrong("without sending their names")
def _(r, key, number, size):
    entries = r.zrevrange(key, 0, number * size - 1, withscores=True)
    scores = [score for _, score in entries]
    rows = [(scores.index(score) + 1, player, score) for player, score in entries]
    return rows[(number - 1) * size :]


@page.wrong("Only equal scores share a rank")
def _(r, key, number, size):
    entries = r.zrevrange(key, (number - 1) * size, number * size - 1, withscores=True)
    pipe = r.pipeline()
    for _, score in entries:
        pipe.zcount(key, f"({score:f}", "+inf")
    return [(ahead + 1, *entry) for ahead, entry in zip(pipe.execute(), entries, strict=True)]
