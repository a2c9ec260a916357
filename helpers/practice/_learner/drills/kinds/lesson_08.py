"""Questions on lesson 8: counting a web site's requests."""

from helpers.practice._authoring import Draw
from helpers.practice._learner.drills.question import DrillQuestion, Sandbox, Why, names

PAGES = ("/shop", "/help", "/play", "/news", "/about", "/scores")


def top_n(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    sandbox.zadd("hits", {page: draw.integer(1, 9) for page in draw.sample(PAGES, 4, 6)})
    n = draw.choice([0, -1, 2, 0, 10])
    sandbox.note(f"# someone asks for /top?n={n}")
    return sandbox.ask(
        "How many paths does the last command give?",
        len(sandbox.run(f"ZRANGE hits 0 {n - 1} REV")),
        "A negative position counts from the end, so n = 0 returns everything. Validate n first.",
    )


def members(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    by_route = bool(draw.integer(0, 1))
    requests = [(f"/players/{name}", "/players/<name>") for name in names(draw, draw.integer(2, 4))]
    requests += [(f"/shop?ad={number}", "/shop") for number in draw.sample(range(10, 99), 1, 3)]
    for address, route in draw.sample(requests, len(requests), len(requests)):
        member = route if by_route else address.partition("?")[0]
        sandbox.r.zincrby("hits", 1, member)
        sandbox.note(f"a request for {address}", member)
    counted = "request.url_rule" if by_route else "request.path"
    return sandbox.ask(
        f"The routes are /shop and /players/<name>, and a hook counts {counted}. "
        "How many members does its sorted set get?",
        sandbox.r.zcard("hits"),
        "A path leaves out the query string, but a caller can still invent any number of paths. "
        "There are never more routes than you wrote.",
    )


def inheritance(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    pages = draw.sample(PAGES, 5, 5)
    sandbox.zadd("hits", dict(zip(pages, draw.sample(range(2, 20, 3), 3, 3), strict=False)))
    for page in pages[3 : draw.integer(4, 5)]:
        [(lowest, count)] = sandbox.r.zpopmin("hits")
        sandbox.r.zadd("hits", {page: count + 1})
        sandbox.note(f"a hit on {page}", f"replaces {lowest}")
    return sandbox.ask(
        f"Space-Saving keeps this set at 3 members. What is the count of {page} at the end?",
        sandbox.r.zscore("hits", page),
        "A new path replaces the member with the lowest count, and adds 1 to that count.",
    )


def truncation(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    for _ in range(3):
        sandbox.run(f"ZINCRBY seconds {draw.choice([0.25, 0.5, 0.75, 1.5])} /shop")
    [(_, score)] = sandbox.r.zrange("seconds", 0, 0, withscores=True)
    return sandbox.ask(
        "What does int() return for the score of /shop?",
        int(score),
        "int drops the fraction, and does not round. Use it only for whole numbers.",
    )


def refusals(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    size = draw.integer(2, 5)
    requests = size + draw.integer(1, 4)
    limiter_first = bool(draw.integer(0, 1))
    allowed = sum(sandbox.r.incr("limit:ada") <= size for _ in range(requests))
    hooks = ["limit", "count"] if limiter_first else ["count", "limit"]
    sandbox.note(f"hooks, in order: {', '.join(hooks)}")
    sandbox.note(f"{requests} requests at once from one address", f"{allowed} allowed")
    return sandbox.ask(
        f"The limit is {size} requests a minute. How many hits are counted?",
        allowed if limiter_first else requests,
        "Hooks run in order, until one returns a response. Put the limiter first.",
    )


why_breaker = Why(
    "The hook already catches Redis's errors. Why add a circuit breaker?",
    "Without one, every request still waits for the timeout.",
    "A breaker remembers the failure, and does not call Redis for a short time.",
    {
        "It saves the hits until Redis is back.": "Hits during the outage are not counted.",
        "It restarts Redis.": "It only stops the app from calling Redis.",
        "It answers 429 while Redis is down.": "The page is served as usual.",
    },
)
why_scan = Why(
    "With a counter key for each path, why is the top three slow?",
    "SCAN must look at every key in the database.",
    "Keys are in no order, and a pattern only filters what is sent back. Use one sorted set.",
    {
        "INCR is slower than ZINCRBY.": "The writes are fast. The read is slow.",
        "MGET takes a round trip for each key.": "It fetches many keys in one.",
        "Each counter must be locked to be read.": "Redis needs no lock for a read.",
    },
)
