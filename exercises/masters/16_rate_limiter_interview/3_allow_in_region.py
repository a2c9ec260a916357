from helpers.practice.authoring import Exercise, ZSet, call, given, together

from . import run_while_watching

regions = Exercise(
    "allow_in_region",
    title="One limit for any number of regions",
    prompt="""
        The sorted set `key` has one caller's counts. Each member is a region, and its score is the
        number of calls that it has allowed. There can be any number of regions, or none yet.

        Write `allow_in_region(r, key, region, limit)`. If the counts add up to less than `limit`,
        add 1 to the count of `region` and return `True`. Otherwise change nothing and return
        `False`. Two calls may arrive at the same time. Do not set a TTL.
    """,
    example="""
        >>> allow_in_region(r, "calls", "asia", 1), allow_in_region(r, "calls", "europe", 1)
        (True, False)
    """,
    hints=[
        "Adding up and then counting is check-then-act, so use a script.",
        "In Lua, `ZRANGE key 0 -1 WITHSCORES` gives one flat list: member, score, member, score. "
        "`for i = 2, #rows, 2 do` visits the scores.",
    ],
    points=2,
)


@regions.starter
def _(r, key, region, limit):
    raise NotImplementedError


@regions.solution
def _(r, key, region, limit):
    """A refused call is not counted, because the other regions would count it as allowed."""
    script = """
        local rows, total = redis.call('ZRANGE', KEYS[1], 0, -1, 'WITHSCORES'), 0
        for i = 2, #rows, 2 do total = total + tonumber(rows[i]) end
        if total >= tonumber(ARGV[2]) then return 0 end
        redis.call('ZINCRBY', KEYS[1], 1, ARGV[1])
        return 1
    """
    return r.eval(script, 1, key, region, limit) == 1


@regions.model
def _(db, key, region, limit):
    counts = db.zset(key)
    if sum(counts.values()) >= limit:
        return False
    counts[region] = counts.get(region, 0) + 1
    return True


@regions.check(cases=1)
def _(draw):
    """The counts of all the regions are added up."""
    yield given("calls", ZSet(europe=4, america=3, asia=1))
    region, limit = draw.each([("europe", 10), ("africa", 9), ("asia", 5)])
    for _ in range(3):
        yield call("calls", region, limit)


@regions.check(cases=1)
def _(draw):
    """Two calls at the same time, for a new caller."""
    region = draw.any_name()
    yield together(call("new", region, 1), call("new", region, 1))


@regions.also_right
def _(r, key, region, limit):
    def decide(pipe):
        if sum(count for _, count in pipe.zrange(key, 0, -1, withscores=True)) >= limit:
            return False
        pipe.multi()
        pipe.zincrby(key, 1, region)
        return True

    return run_while_watching(r, decide, key)


@regions.wrong("all the regions")
def _(r, key, region, limit):
    if (r.zscore(key, region) or 0) >= limit:
        return False
    r.zincrby(key, 1, region)
    return True


@regions.wrong("Another client can run between")
def _(r, key, region, limit):
    if sum(count for _, count in r.zrange(key, 0, -1, withscores=True)) >= limit:
        return False
    r.zincrby(key, 1, region)
    return True
