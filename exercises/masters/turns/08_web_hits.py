"""Your turn, in lesson 8."""

from helpers.practice.authoring import YourTurn, ZSet, call, given

HITS = {"/": 64, "/play": 31, "/burrow": 16, "/leaderboard": 15, "/help": 14, "/shop": 10, "/a": 2}


def same_int(expected, actual):
    return actual == expected and (isinstance(actual, int) or f"{actual!r} is not an int.")


# ---------------------------------------------------------------------------------------------
hits_of = YourTurn(
    "hits_of",
    hint="`r.zscore` gives a float, or `None` for a path that nobody has asked for.",
    compare=same_int,
)


@hits_of.starter
def _(r, path):
    return ...


@hits_of.solution
def _(r, path):
    """`None` has to become 0 before `int` sees it."""
    return int(r.zscore("hits", path) or 0)


@hits_of.model
def _(db, path):
    return int(db.zset("hits").get(path, 0))


@hits_of.check(cases=1, max_fetched=2)
def _(draw):
    """One path's hits, as an int.

    A path that nobody has asked for has 0. Fetch no other path's count.
    """
    yield given("hits", ZSet(HITS))
    yield call(draw.each(["/shop", "/", "/nowhere"]))


@hits_of.wrong("nobody has asked for")
def _(r, path):
    return int(r.zscore("hits", path))


@hits_of.wrong("not an int")
def _(r, path):
    return r.zscore("hits", path) or 0


# ---------------------------------------------------------------------------------------------
page_of = YourTurn(
    "page_of",
    hint="Work out `start` and the end for page 0, and for page -1. Where do they count from?",
)


@page_of.starter
def _(r, number):
    start = (number - 1) * 3
    return r.zrange("hits", start, start + 2, desc=True)


@page_of.solution
def _(r, number):
    """Page 0 asks for -3 to -1, the three quietest. Redis itself trims a page past the end."""
    if number < 1:
        return []
    start = (number - 1) * 3
    return r.zrange("hits", start, start + 2, desc=True)


@page_of.model
def _(db, number):
    paths = [path for path, _ in db.zset("hits").descending()]
    return [path for position, path in enumerate(paths) if position // 3 + 1 == number]


@page_of.check(cases=1)
def _(draw):
    """Pages start at 1, and one that does not exist is empty."""
    yield given("hits", ZSet(HITS))
    yield call(draw.each([1, 2, 3, 4, 1000, 0, -1, -50]))


@page_of.wrong("does not exist is empty")
def _(r, number):
    if number == 0:
        return []
    start = (number - 1) * 3
    return r.zrange("hits", start, start + 2, desc=True)


@page_of.wrong("does not exist is empty")
def _(r, number):
    start = max(0, (number - 1) * 3)
    return r.zrange("hits", start, start + 2, desc=True)


# ---------------------------------------------------------------------------------------------
saving = YourTurn(
    "space_saving",
    hint="`counts.pop(quietest)` returns the count that it removes. The hit itself is added below.",
)


@saving.starter
def _(counts, path, capacity):
    if path not in counts and len(counts) >= capacity:
        quietest = min(counts, key=counts.get)
        counts.pop(quietest)  # change this line
    counts[path] = counts.get(path, 0) + 1
    return counts


@saving.solution
def _(counts, path, capacity):
    """A newcomer now starts above the place that it took, so a busy one can stay and climb."""
    if path not in counts and len(counts) >= capacity:
        quietest = min(counts, key=counts.get)
        counts[path] = counts.pop(quietest)
    counts[path] = counts.get(path, 0) + 1
    return counts


@saving.model
def _(counts, path, capacity):
    full = path not in counts and len(counts) >= capacity
    donor = min(counts, key=counts.get) if full else path
    others = {other: hits for other, hits in counts.items() if other != donor}
    return others | {path: counts.get(donor, 0) + 1}


@saving.check(cases=1)
def _(draw):
    """Every hit adds exactly 1 to the sum of the counts.

    Only a newcomer to a full set inherits.
    """
    path, capacity = draw.each([("/new", 3), ("/new", 4), ("/help", 3), ("/", 3)])
    yield call({"/": 9, "/help": 2, "/play": 5}, path, capacity)
    yield call({"/": 7}, path, 1)


@saving.wrong("exactly 1")
def _(counts, path, capacity):
    if path not in counts and len(counts) >= capacity:
        counts[path] = counts.pop(min(counts, key=counts.get)) + 1
    counts[path] = counts.get(path, 0) + 1
    return counts


# ---------------------------------------------------------------------------------------------
at_most = YourTurn(
    "at_most",
    hint="A missing path may have been dropped. It was the quietest then, and the lowest score "
    "never falls. `r.zrange(key, 0, 0, withscores=True)` holds that score.",
)


@at_most.starter
def _(r, key, path):
    return r.zscore(key, path) or 0  # is 0 certain?


@at_most.solution
def _(r, key, path):
    """A path with more hits than the lowest score would still be in the set."""
    [(_quietest, lowest)] = r.zrange(key, 0, 0, withscores=True)
    return r.zscore(key, path) or lowest


@at_most.model
def _(db, key, path):
    return db.zset(key).get(path, min(db.zset(key).values()))


@at_most.check(cases=4)
def _(draw):
    """A path in the set has had its score at most, and a missing one may have been dropped."""
    yield given("capped", ZSet({"/": 52, "/play": 9, "/help": draw.integer(2, 8)}))
    for path in ["/", "/help", "/shop"]:
        yield call("capped", path)


@at_most.wrong("its score at most")
def _(r, key, path):
    return (r.zscore(key, path) or 0) + r.zrange(key, 0, 0, withscores=True)[0][1]


# ---------------------------------------------------------------------------------------------
caller = YourTurn(
    "caller_of",
    hint="A caller can send the header already filled in. Your proxy writes after all of that.",
)


@caller.starter
def _(forwarded_for):
    return forwarded_for.split(",")[0]  # mend this line


@caller.solution
def _(forwarded_for):
    """Anything before the last entry may be invented, for a fresh bucket on every request."""
    return forwarded_for.split(",")[-1].strip()


@caller.model
def _(forwarded_for):
    return forwarded_for.replace(",", " ").split()[-1]


@caller.check(cases=1)
def _(draw):
    """The address that your own proxy added, with no spaces."""
    invented = draw.each(["", "192.0.2.1, ", "192.0.2.1,", "nobody, 192.0.2.1, 192.0.2.2, "])
    yield call(invented + "203.0.113.9")
    yield call(invented + "2001:db8::7")


@caller.wrong("no spaces")
def _(forwarded_for):
    return forwarded_for.split(",")[-1]


# ---------------------------------------------------------------------------------------------
breaker = YourTurn(
    "who_tries",
    hint="Keep the time at which the pause ends. Only a request that really tries can move it.",
)


@breaker.starter
def _(arrivals, pause):
    tried = []
    for now in arrivals:
        tried.append(now)  # no breaker yet: every request tries
    return tried


@breaker.solution
def _(arrivals, pause):
    """If skipped requests began a pause too, a busy site would never try Redis again."""
    tried, retry_at = [], 0
    for now in arrivals:
        if now >= retry_at:
            tried.append(now)
            retry_at = now + pause
    return tried


@breaker.model
def _(arrivals, pause):
    tried = []
    while arrivals:
        tried.append(arrivals[0])
        arrivals = [now for now in arrivals if now - tried[-1] >= pause]
    return tried


@breaker.check(cases=8)
def _(draw):
    """After each try, skip Redis until the pause is over.

    A skipped request learns nothing, so it starts no pause. At the very end of one, try again.
    """
    yield call([0, 1, 2, 3, 4, 5], 2)
    yield call(sorted(draw.integer(0, 40) / 2 for _ in draw.repeat(0, 8)), draw.integer(1, 5))


@breaker.wrong("starts no pause")
def _(arrivals, pause):
    tried, retry_at = [], 0
    for now in arrivals:
        if now >= retry_at:
            tried.append(now)
        retry_at = now + pause
    return tried
