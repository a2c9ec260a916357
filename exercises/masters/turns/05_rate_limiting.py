"""Your turn, in lesson 5."""

import math

from helpers.practice.authoring import YourTurn, ZSet, call, given, together

# ---------------------------------------------------------------------------------------------
stuck = YourTurn(
    "stuck",
    hint="`r.ttl` has two negative replies: -1 for a key with no TTL, and -2 for no key.",
)


@stuck.starter
def _(r, players):
    return ...


@stuck.solution
def _(r, players):
    """A missing key has a negative TTL too, -2, but its player is free to call."""
    return [player for player in players if r.ttl(f"calls:{player}") == -1]


@stuck.model
def _(db, players):
    return [name for name in players if f"calls:{name}" in db and db.ttl(f"calls:{name}") is None]


@stuck.check(cases=4)
def _(draw):
    """Only the counters that will never expire.

    A player with no counter is not stuck. One with a low count and no TTL soon will be.
    """
    yield given("calls:zoe", draw.each([1, 250]))
    yield given("calls:ada", 101)
    yield given("calls:bo", draw.each([5, 150]), ttl=draw.each([1, 60]))
    yield call(["zoe", "bo", "cy", "ada"])
    yield call(["bo"])


@stuck.wrong("no counter is not stuck")
def _(r, players):
    return [player for player in players if r.ttl(f"calls:{player}") < 0]


# ---------------------------------------------------------------------------------------------
refund = YourTurn(
    "refund",
    hint="`count` is text, or `false` for a missing key. Make it a number, and compare that.",
)


@refund.starter
def _(r, player):
    script = """
        local count = redis.call('GET', KEYS[1])
        if count then  -- change this line
            redis.call('INCRBY', KEYS[1], -1)
            return 1
        end
        return 0
    """
    return r.eval(script, 1, f"calls:{player}") == 1


@refund.solution
def _(r, player):
    """Both 0 and the text "0" are true in Lua, so it takes a comparison, and that a number."""
    script = """
        local count = redis.call('GET', KEYS[1])
        if (tonumber(count) or 0) > 0 then
            redis.call('INCRBY', KEYS[1], -1)
            return 1
        end
        return 0
    """
    return r.eval(script, 1, f"calls:{player}") == 1


@refund.model
def _(db, player):
    count = int(db.get(f"calls:{player}", 0))
    if count > 0:
        db[f"calls:{player}"] = count - 1
    return count > 0


@refund.check(cases=4)
def _(draw):
    """A count goes down as far as 0.

    In Lua, 0 is true. A player may have no counter, and then GET gives false.
    """
    yield given("calls:ada", draw.each([1, 2, 100, -1]), ttl=60)
    for player in ["ada", "ada", "bo"]:
        yield call(player)


@refund.check(cases=1)
def _(draw):
    """Two refunds at once."""
    yield given("calls:ada", 1, ttl=60)
    yield together(call("ada"), call("ada"))


@refund.wrong("0 is true")
def _(r, player):
    script = """
        if tonumber(redis.call('GET', KEYS[1])) then
            redis.call('INCRBY', KEYS[1], -1)
            return 1
        end
        return 0
    """
    return r.eval(script, 1, f"calls:{player}") == 1


# ---------------------------------------------------------------------------------------------
room = YourTurn(
    "has_room",
    hint='Remove from `"-inf"` to the moment 60 seconds ago. `r.zcard` counts what is left.',
)


@room.starter
def _(r, key, limit, now):
    return ...


@room.solution
def _(r, key, limit, now):
    """Both bounds are included, so a call goes at exactly 60 seconds old."""
    r.zremrangebyscore(key, "-inf", now - 60)
    return r.zcard(key) < limit


@room.model
def _(db, key, limit, now):
    log = db.zset(key)
    for old in [name for name, at in log.items() if now - at >= 60]:
        del log[old]
    return len(log) < limit


@room.check(cases=2)
def _(draw):
    """Old calls go, and the rest are counted.

    A call that is exactly 60 seconds old goes. A log that holds the limit has no room.
    """
    yield given("log:gull", ZSet({"a": 0, "b": 10, "c": 10.5, "d": 45}))
    limit = draw.each([3, 2])
    for now in [50, 69.5, 70, 70.5, 200]:
        yield call("log:gull", limit, now)


@room.wrong("has no room")
def _(r, key, limit, now):
    r.zremrangebyscore(key, "-inf", now - 60)
    return r.zcard(key) <= limit


@room.wrong("Old calls go")
def _(r, key, limit, now):
    return r.zcount(key, f"({now - 60}", "+inf") < limit


# ---------------------------------------------------------------------------------------------
estimate = YourTurn(
    "estimate",
    hint="`now % 60` seconds of this minute have gone. The rest of the 60 lie in the previous one.",
)


@estimate.starter
def _(previous, current, now):
    return ...


@estimate.solution
def _(previous, current, now):
    """The previous minute counts in full as this one begins, and fades to nothing by its end."""
    return previous * (60 - now % 60) / 60 + current


@estimate.model
def _(previous, current, now):
    return current + previous - previous * (now / 60 - now // 60)


@estimate.check(cases=6)
def _(draw):
    """The previous minute fades as this one goes by."""
    yield call(80, 30, draw.each([75, 60, 119, 130, 3600.5]))
    yield call(draw.integer(0, 100), draw.integer(0, 100), draw.integer(60, 600))


@estimate.wrong("fades")
def _(previous, current, now):
    return previous * (now % 60) / 60 + current


# ---------------------------------------------------------------------------------------------
refill = YourTurn(
    "refill",
    hint="Each second brings 100 / 60 of a token. `min` can keep the bucket from overflowing.",
)


@refill.starter
def _(tokens, at, now):
    return ...


@refill.solution
def _(tokens, at, now):
    """Without the `min`, a week away would buy a burst of a million calls."""
    return min(100, tokens + (now - at) * 100 / 60)


@refill.model
def _(tokens, at, now):
    return tokens + min(100 - tokens, (now - at) / 0.6)


@refill.check(cases=6)
def _(draw):
    """Tokens drip back, until the bucket is full."""
    at = draw.each([0, 59, 1000.5])
    for pause in [3, 1, 0.25, 59, 3600]:
        yield call(draw.each([10, 0, 0.5, 100]), at, at + pause)


@refill.wrong("until the bucket is full")
def _(tokens, at, now):
    return tokens + (now - at) * 100 / 60


# ---------------------------------------------------------------------------------------------
retry = YourTurn(
    "retry_after",
    hint="There is room once the oldest call leaves. It is at position 0, scored by its time.",
)


@retry.starter
def _(r, key, now):
    return math.ceil(...)


@retry.solution
def _(r, key, now):
    """The oldest call is the first to turn 60 seconds old, and one place is all that we need."""
    [(_, oldest)] = r.zrange(key, 0, 0, withscores=True)
    return math.ceil(oldest + 60 - now)


@retry.model
def _(db, key, now):
    oldest = min(db.zset(key).values())
    return next(wait for wait in range(61) if now + wait - oldest >= 60)


@retry.check(cases=3)
def _(draw):
    """The wait for the oldest call to leave, rounded up."""
    yield given("log:gull", ZSet({"c": draw.each([10, 10.25, 29.5]), "a": 30, "b": 45}))
    for now in [45, 50.5, 69.75]:
        yield call("log:gull", now)


@retry.wrong("rounded up")
def _(r, key, now):
    return int(r.zrange(key, 0, 0, withscores=True)[0][1] + 60 - now) + 1


@retry.wrong("oldest call")
def _(r, key, now):
    return math.ceil(r.zrange(key, -1, -1, withscores=True)[0][1] + 60 - now)
