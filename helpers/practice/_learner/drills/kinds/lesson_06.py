"""Questions on lesson 6: counts over a rolling window."""

from helpers.practice._authoring import Draw
from helpers.practice._learner.drills.question import DrillQuestion, Sandbox, Why
from helpers.trending import BucketedTrending, Share, Trending

ARTICLES = ("eels", "gulls", "hats", "storms")


def _buckets(draw: Draw, sandbox: Sandbox, count: int) -> list[str]:
    keys = [f"bucket:{number}" for number in range(1, count + 1)]
    for key in keys:
        sandbox.zadd(key, {article: draw.integer(1, 9) for article in draw.sample(ARTICLES, 2, 3)})
    return keys


def _shares(
    sandbox: Sandbox, counter: Trending | BucketedTrending, minutes: list[int], now: int
) -> int:
    """Share one article at each of these minutes, and read the hour's count at minute ``now``."""
    for minute in minutes:
        sandbox.go_to(60 * minute)
        counter.record([Share(str(minute), "eels", sandbox.clock())])
        sandbox.note(f"eels is shared at {_time(minute)}")
    sandbox.go_to(60 * now)
    return int(sum(entry.score for entry in counter.top(3600, 1)))


def _time(minute: int) -> str:
    return f"{minute // 60:02}:{minute % 60:02}"


def key_ttl(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    option = draw.choice(["", " NX"])
    for _ in range(2):
        sandbox.run(f"ZINCRBY hot {draw.integer(1, 9)} eels")
        sandbox.run(f"EXPIRE hot 300{option}")
        sandbox.wait(draw.choice([160, 200, 250]))
    return sandbox.ask_reply(
        f"ZINCRBY hot {draw.integer(1, 9)} eels",
        "A sorted set has one TTL. If every write sets it again, old shares never leave. "
        "If it is set once, with NX, new and old shares are deleted together.",
    )


def union_leader(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    sandbox.run(f"ZUNIONSTORE window 3 {' '.join(_buckets(draw, sandbox, 3))}")
    totals = sandbox.r.zrange("window", 0, -1, desc=True, withscores=True)
    listed = ", ".join(f"{article} {total:.0f}" for article, total in totals)
    return sandbox.ask(
        "Which article is at the top of ZRANGE window 0 -1 REV?",
        sandbox.leader("window"),
        f"The union adds up each article's scores: {listed}. In a tie, the later name is first.",
    )


def union_reply(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    return sandbox.ask_reply(
        f"ZUNIONSTORE window 2 {' '.join(_buckets(draw, sandbox, 2))}",
        "The reply is the number of different members in the result, not a total of scores.",
    )


def age_out(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    leaving = {article: draw.integer(1, 5) for article in draw.sample(ARTICLES, 3, 3)}
    sandbox.zadd("totals", {article: n + draw.choice([0, 2, 4]) for article, n in leaving.items()})
    sandbox.note("# these shares have just left the window")
    for article, shares in leaving.items():
        sandbox.run(f"ZINCRBY totals {-shares} {article}")
    if draw.integer(0, 1):
        sandbox.run("ZREMRANGEBYSCORE totals -inf 0")
    return sandbox.ask_reply(
        "ZCARD totals",
        "A member whose total falls to 0 stays in the set until something removes it.",
    )


def exact_hour(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    now = draw.choice([65, 75, 85, 95])
    minutes = sorted(draw.sample(range(2, now, 10), 5, 5))
    return sandbox.ask(
        f"At {_time(now)}, how many of these shares does an exact one-hour window count?",
        _shares(sandbox, Trending(sandbox.r, "shares", (3600,), clock=sandbox.clock), minutes, now),
        f"The window starts exactly 60 minutes earlier, at {_time(now - 60)}.",
    )


def twelve_buckets(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    newest = draw.choice([60, 70, 80])
    now, oldest = newest + 1, newest - 55
    minutes = sorted(draw.sample([oldest + n for n in (-5, -3, -1, 1, 3, 20, 40)], 5, 5))
    return sandbox.ask(
        f"An hour is read as the current five-minute bucket and the eleven before it. "
        f"At {_time(now)}, how many of these shares are counted?",
        _shares(sandbox, BucketedTrending(sandbox.r, "shares", clock=sandbox.clock), minutes, now),
        f"The current bucket began at {_time(newest)}, so the oldest began at {_time(oldest)}. "
        "That makes 56 minutes, not 60.",
    )


why_cache = Why(
    "You cache the result of a very large ZUNIONSTORE. What problem is left?",
    "Each refresh still makes every other client wait.",
    "Redis runs one command at a time. The union runs less often, but takes just as long.",
    {
        "Reading the cached set runs the union again.": "The result is a plain sorted set.",
        "The union empties the buckets that it reads.": "It leaves them as they are.",
        "A stored union cannot be given a TTL.": "Any key can have one.",
    },
)
why_totals = Why(
    "Why are running totals quicker to read than buckets?",
    "The sums are already done when a reader asks.",
    "Each share is added once and subtracted once, however often the board is read.",
    {
        "They keep only the top few articles.": "They keep every article in the window.",
        "Redis expires each old member in the background.": "A member has no TTL.",
        "They estimate the counts.": "The counts are exact.",
    },
)
