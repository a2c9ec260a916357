"""Your turn, in lesson 12."""

import math
from itertools import count

from helpers.practice.authoring import YourTurn, ZSet, call, given

# ---------------------------------------------------------------------------------------------
servers = YourTurn(
    "servers_needed",
    hint="Work out how many servers each need would take alone. Every server brings both memory "
    "and a core. `math.ceil` rounds up.",
)


@servers.starter
def _(megabytes, cores, server_mb):
    return math.ceil(megabytes / server_mb)  # change this line


@servers.solution
def _(megabytes, cores, server_mb):
    """Whichever runs out first decides. A bigger server does nothing for the processor."""
    return math.ceil(2 * max(megabytes / server_mb, cores))


@servers.model
def _(megabytes, cores, server_mb):
    return next(n for n in count(1) if n * server_mb / 2 >= megabytes and n / 2 >= cores)


@servers.check(cases=1)
def _(draw):
    """Enough for the greater need, with each server half full.

    Servers bought for their memory bring their cores too. Round up.
    """
    megabytes = draw.each([349, 2000, 2001, 9000])
    for cores in [0.04, 0.5, 0.6, 4.45]:
        yield call(megabytes, cores, 4000)
    yield call(megabytes, 0.04, 1000)


@servers.wrong("the greater need")
def _(megabytes, cores, server_mb):
    return math.ceil(2 * (megabytes / server_mb + cores))


# ---------------------------------------------------------------------------------------------
still = YourTurn("still_in", hint="Keep each window that is longer than the share is old.")


@still.starter
def _(windows, at, now):
    return ...


@still.solution
def _(windows, at, now):
    """The test must be the one that ages shares out, or a share could be subtracted twice."""
    return [window for window in windows if now - at < window]


@still.model
def _(windows, at, now):
    return [window for window in windows if at in range(now, now - window, -1)]


@still.check(cases=1)
def _(draw):
    """The windows that hold the share.

    A share that is exactly 300 seconds old has left the five-minute window.
    """
    age = draw.each([1200, 0, 299, 300, 3599, 3600, 86400])
    yield call([300, 3600, 86400], 100_000 - age, 100_000)
    yield call([7200, 60], 90_000, 90_000 + age)


@still.wrong("exactly 300 seconds")
def _(windows, at, now):
    return [window for window in windows if now - at <= window]


# ---------------------------------------------------------------------------------------------
pace = YourTurn(
    "over_pace",
    hint="Count the earlier shares that are recent. How many of those make this one too many?",
)


@pace.starter
def _(at, earlier):
    return ...


@pace.solution
def _(at, earlier):
    """With five in the window already, this one would be the sixth."""
    return sum(at - old < 600 for old in earlier) >= 5


@pace.model
def _(at, earlier):
    return len(earlier) >= 5 and sorted(earlier)[-5] > at - 600


@pace.check(cases=1)
def _(draw):
    """The sixth share in ten minutes is refused, and the fifth is not.

    Count only the shares that are less than 600 seconds old.
    """
    oldest = draw.each([900, 401, 400, 399])
    yield call(1000, [oldest, 950, 960, 960, 1000])
    yield call(1000, [10, 20, oldest, 950, 960, 970, 980, 990])
    yield call(1000, [10, 20, oldest, 950, 960, 970])
    yield call(1000, [])


@pace.wrong("The sixth share")
def _(at, earlier):
    return sum(at - old < 600 for old in earlier) > 5


@pace.wrong("less than 600")
def _(at, earlier):
    return sum(at - old <= 600 for old in earlier) >= 5


# ---------------------------------------------------------------------------------------------
fan = YourTurn("fan_out", hint="Queue a `zincrby` for each friend on one `r.pipeline()`.")


@fan.starter
def _(r, article, friends):
    pass  # your lines here


@fan.solution
def _(r, article, friends):
    """One round trip spares the network, but Redis still does a write for every friend."""
    pipe = r.pipeline(transaction=False)
    for friend in friends:
        pipe.zincrby(f"feed:{friend}", 1, article)
    pipe.execute()


@fan.model
def _(db, article, friends):
    for friend in friends:
        feed = db.zset(f"feed:{friend}")
        feed[article] = feed.get(article, 0) + 1


@fan.check(round_trips=1, cases=1)
def _(draw):
    """Every friend's feed goes up by 1, in one round trip."""
    yield call("eels", ["ada", "ben", draw.any_name()])
    yield call("eels", ["ben"])
    yield call("hats", ["ben", "cleo"])
    yield call("hats", [])


@fan.wrong("round trip")
def _(r, article, friends):
    for friend in friends:
        r.zincrby(f"feed:{friend}", 1, article)


# ---------------------------------------------------------------------------------------------
limits = YourTurn(
    "true_range",
    hint="A score is never too low, and is too high by at most `lowest`. A `score` of `None` "
    "means that the article is off the board, and may never have been shared.",
)


@limits.starter
def _(r, article):
    [(_, lowest)] = r.zrange("bounded", 0, 0, withscores=True)
    score = r.zscore("bounded", article)
    return lowest, score  # change this line


@limits.solution
def _(r, article):
    """Two articles whose ranges do not overlap are certainly in the right order."""
    [(_, lowest)] = r.zrange("bounded", 0, 0, withscores=True)
    score = r.zscore("bounded", article)
    return (0, lowest) if score is None else (score - lowest, score)


@limits.model
def _(db, article):
    board = db.zset("bounded")
    most = board.get(article, min(board.values()))
    return most - min(board.values()), most


@limits.check(cases=4)
def _(draw):
    """An article on the board may have less than its score, but not more."""
    lowest = draw.integer(2, 40)
    yield given("bounded", ZSet(eels=lowest + draw.integer(1, 300), hats=lowest))
    yield call("eels")
    yield call("hats")


@limits.check(cases=4)
def _(draw):
    """An article off the board may have been shared, and pushed out."""
    yield given("bounded", ZSet(eels=90, hats=draw.integer(2, 40)))
    yield call("gulls")


@limits.wrong("pushed out")
def _(r, article):
    [(_, lowest)] = r.zrange("bounded", 0, 0, withscores=True)
    score = r.zscore("bounded", article) or 0
    return max(0, score - lowest), score


# ---------------------------------------------------------------------------------------------
whole = YourTurn(
    "whole_count", hint="`r.zscore` gives `None` for a lane without the article. Try `or 0`."
)


@whole.starter
def _(r, lanes, article):
    return ...


@whole.solution
def _(r, lanes, article):
    """Ask each lane by name: its top ten might leave the article out, as in lesson 11."""
    return sum(r.zscore(lane, article) or 0 for lane in lanes)


@whole.model
def _(db, lanes, article):
    return sum(db.zset(lane).get(article, 0) for lane in lanes)


@whole.check(cases=4)
def _(draw):
    """The sum over all the lanes, even those without the article."""
    yield given("lane:0", ZSet(eels=draw.integer(1, 99), hats=150))
    yield given("lane:1", ZSet(eels=draw.integer(1, 99)))
    for article in ["eels", "hats", "gulls"]:
        yield call(["lane:0", "lane:1"], article)
    yield call(["lane:2", "lane:1"], "eels")


@whole.wrong("without the article")
def _(r, lanes, article):
    return sum(r.zscore(lane, article) for lane in lanes)
