from helpers.practice.authoring import Exercise, call, given, together

from . import run_while_watching

spend = Exercise(
    "spend_gcra",
    title="GCRA with costs",
    prompt="""
        In this GCRA limiter, a token costs 1,000 ms, and the burst is 5 tokens. The string `key`
        holds the theoretical arrival time (TAT). All times are whole milliseconds.

        Write `spend_gcra(r, key, cost, now)`, where `cost` is 1 or more tokens. The new TAT is
        `cost` × 1,000 ms after the stored one, or after `now` if the stored one is missing or past.

        - If `cost` is more than the burst, change nothing and return `None`.
        - If the new TAT is at most 5,000 ms after `now`, store it and return `0`. The key's TTL
          must be the time from `now` to the new TAT.
        - Otherwise change nothing, and return the milliseconds until this call would be allowed.

        Use `now`, and not the server's clock. Two calls may arrive at the same time.
    """,
    example="""
        >>> spend_gcra(r, "tat", 4, 0), spend_gcra(r, "tat", 3, 500), spend_gcra(r, "tat", 6, 500)
        (0, 1500, None)
    """,
    hints=[
        "Start from the larger of the stored TAT and `now`.",
        "The wait is the new TAT, minus `now`, minus 5,000. `SET` takes a TTL in ms after `PX`.",
    ],
    points=3,
)


@spend.starter
def _(r, key, cost, now):
    raise NotImplementedError


@spend.solution
def _(r, key, cost, now):
    """A call that costs more than the burst can never be allowed, so no wait would be true."""
    if cost > 5:
        return None
    script = """
        local now = tonumber(ARGV[2])
        local tat = math.max(tonumber(redis.call('GET', KEYS[1])) or now, now) + ARGV[1] * 1000
        if tat - now > 5000 then return tat - now - 5000 end
        redis.call('SET', KEYS[1], tat, 'PX', tat - now)
        return 0
    """
    return r.eval(script, 1, key, cost, now)


@spend.model
def _(db, key, cost, now):
    ahead = max(0, int(db.get(key, 0)) - now) + 1000 * cost
    if ahead > 5000:
        return None if cost > 5 else ahead - 5000
    db[key] = now + ahead
    db.expire(key, ahead / 1000)
    return 0


@spend.check(cases=1)
def _(draw):
    """Spending, waiting, and a cost above the burst."""
    key, start = draw.any_name(), draw.each([0, 1_772_409_600_000])
    for cost, later in [(6, 0), (4, 0), (3, 500), (1, 500), (1, 999), (1, 1000), (5, 1000)]:
        yield call(key, cost, start + later)


@spend.check(cases=1)
def _(draw):
    """A TAT in the past gives no more than one burst."""
    yield given("tat", draw.each([8000, 9999]))
    yield call("tat", 5, 10_000)
    yield call("tat", 1, 10_000)


@spend.check(cases=1)
def _(draw):
    """Two calls at the same time, with enough tokens for one."""
    yield together(call("tat", 3, 0), call("tat", 3, 0))


@spend.also_right
def _(r, key, cost, now):
    def decide(pipe):
        ahead = max(int(pipe.get(key) or now) - now, 0) + 1000 * cost
        if ahead <= 5000:
            pipe.multi()
            pipe.set(key, now + ahead, px=ahead)
        return max(0, ahead - 5000)

    if cost > 5:
        return None
    return run_while_watching(r, decide, key)


@spend.wrong("A TAT in the past")
def _(r, key, cost, now):
    ahead = int(r.get(key) or now) - now + 1000 * cost
    if ahead <= 5000:
        r.set(key, now + ahead, px=ahead)
    return None if cost > 5 else max(0, ahead - 5000)


@spend.wrong("Another client can run between")
def _(r, key, cost, now):
    ahead = max(int(r.get(key) or now) - now, 0) + 1000 * cost
    if ahead <= 5000:
        r.set(key, now + ahead, px=ahead)
    return None if cost > 5 else max(0, ahead - 5000)
