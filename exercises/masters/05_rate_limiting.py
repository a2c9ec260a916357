"""Exercises 5. Rate limiting

The hat shop is safe, so the bots have moved on to the rest of Puffin Dash. Here are six jobs,
easiest first.

Where a function takes `now`, that is the time in Unix seconds, with a fraction as fine as
`time.time()` gives. To run Lua, call `r.eval(script, number_of_keys, *keys, *args)`. A name may be
any text.
"""

from redis import RedisError, WatchError

from helpers.practice.authoring import NOW, Exercise, call, crash, given, resend, together, wait

# ---------------------------------------------------------------------------------------------
chat = Exercise(
    "allow_chat",
    title="Three messages in ten seconds",
    prompt="""
        Write `allow_chat(r, player, now)`, a fixed window for the game's chat. It returns `True`
        for a player's first 3 messages in each window, and `False` for the rest.

        Windows are 10 seconds long and follow the clock: one starts whenever `now` is a multiple
        of 10. Name the keys as you like, but each needs a time to live of at most 20 seconds.
    """,
    example="""
        >>> [allow_chat(r, "ada", now) for now in [7, 8, 9, 9.5, 10]]
        [True, True, True, False, True]
    """,
    hints=[
        "Which window is `now` in? Put its number in the key, along with the player.",
        "`int(now // 10)` numbers the windows. `INCR` replies with the count, this call included.",
        "Queue `incr` and `expire` on one pipeline, and compare the first reply with 3.",
    ],
    layout="free",
)


@chat.starter
def _(r, player, now):
    raise NotImplementedError


@chat.solution
def _(r, player, now):
    """
    Each window has a key of its own, so a new window starts from nothing without any resetting.
    `INCR` counts and replies in one step, so two calls at once can't both be the third. The time
    to live only clears old keys away, and the transaction makes sure that every key gets one.
    """
    key = f"chat:{player}:{int(now // 10)}"
    count, _ = r.pipeline().incr(key).expire(key, 10).execute()
    return count <= 3


@chat.model
def _(db, player, now):
    key = f"{player}:{int(now // 10)}"
    db[key] = db.get(key, 0) + 1
    return db[key] <= 3


@chat.check(cases=1, max_ttl=20)
def _(draw):
    """Three each.

    The third message is allowed and the fourth is not. Each player has their own count.
    """
    player = draw.any_name()
    for _ in range(5):
        yield call(player, NOW)
    for other in ["bo", f"{player}:1", f"{player.upper()} "]:
        yield call(other, NOW)


@chat.check(cases=6, max_ttl=20)
def _(draw):
    """Windows follow the clock.

    A window starts at each multiple of 10 seconds, not at a player's first message. Number it
    with int(): 7 // 10 and 7.5 // 10 are 0 and 0.0, which make different keys.
    """
    yield wait(draw.integer(1, 9))
    for _ in draw.repeat(2, 3):
        for _ in range(3):
            yield call("ada", NOW)
        yield wait(draw.choice([9, 0.5, 3, 10]))


@chat.check(cases=1, max_ttl=20)
def _(draw):
    """To the very end of a window.

    A count must last until its window ends, and the next window starts from nothing.
    """
    first, last = draw.each([(0, 9.5), (0.25, 9.75), (5, 9.875), (9.5, 9.75), (10, 19.5)])
    yield wait(first)
    for pause in [0, 0, 0, last - first, 10 - last % 10, 0, 0, 0]:
        yield wait(pause)
        yield call("ada", NOW)


@chat.check(cases=1, max_ttl=20)
def _(draw):
    """The time that you are told.

    Go by the argument now, even near 0. The server's own clock may disagree with it.
    """
    for now in [0, 1, 9, 9.999, 10, 10, 19, 19.999, 20]:
        yield call("ada", now)


@chat.also_right
def _(r, player, now):
    script = """
        local count = redis.call('HINCRBY', KEYS[1], ARGV[1], 1)
        redis.call('EXPIRE', KEYS[1], 20, 'NX')
        return count
    """
    return r.eval(script, 1, f"chat:{now - now % 10:.0f}", player) < 4


@chat.wrong("not at a player's first message")
def _(r, player, now):
    key = f"chat:{player}"
    return r.pipeline().incr(key).expire(key, 10, nx=True).execute()[0] <= 3


@chat.wrong("make different keys")
def _(r, player, now):
    key = f"chat:{player}:{now // 10}"
    return r.pipeline().incr(key).expire(key, 10).execute()[0] <= 3


@chat.wrong("The third message is allowed")
def _(r, player, now):
    key = f"chat:{player}:{int(now // 10)}"
    return r.pipeline().incr(key).expire(key, 10).execute()[0] < 3


@chat.wrong("no TTL")
def _(r, player, now):
    return r.incr(f"chat:{player}:{int(now // 10)}") <= 3


# ---------------------------------------------------------------------------------------------
login = Exercise(
    "allow_login",
    title="Find the bug: locked out",
    prompt="""
        `allow_login(r, player)` counts every attempt to log in, at the key `logins:<player>`, and
        returns `True` for the first 3. The key expires 300 seconds after the *first* attempt.

        Since Tomo's last restart, a few players have been refused for days. Mend the function:

        - If the process dies part way, the attempt is counted with its time to live, or not at all.
        - A key that has already been left without a time to live gets 300 seconds on its player's
          next attempt, and keeps its count.
    """,
    example="""
        >>> r.set("logins:ada", 57)
        True
        >>> allow_login(r, "ada"), r.ttl("logins:ada")
        (False, 300)
    """,
    hints=[
        "Which calls send `EXPIRE`? What if the only one that would have sent it dies first?",
        "Offer a time to live on every attempt, but don't restart one that is running.",
        "Put `incr` and `expire(..., nx=True)` in one transaction, or in one script.",
    ],
    points=2,
)


@login.starter
def _(r, player):
    count = r.incr(f"logins:{player}")
    if count == 1:
        r.expire(f"logins:{player}", 300)
    return count <= 3


@login.solution
def _(r, player):
    """
    There are two repairs. The transaction closes the gap, so no new key can be left without a time
    to live. Sending `EXPIRE` every time heals the keys that already were.

    `nx=True` matters: without it each attempt would restart the 300 seconds, and a player who kept
    trying would never get back in. No script is needed, because no command depends on a reply.
    """
    key = f"logins:{player}"
    count, _ = r.pipeline().incr(key).expire(key, 300, nx=True).execute()
    return count <= 3


@login.model
def _(db, player):
    key = f"logins:{player}"
    db[key] = db.get(key, 0) + 1
    if db.ttl(key) is None:
        db.expire(key, 300)
    return db[key] <= 3


@login.check(cases=1)
def _(draw):
    """Three attempts in 300 seconds.

    Only the first attempt starts the countdown. Later ones must not push it back.
    """
    player = draw.any_name()
    for pause in [0, 20, 70, 10, draw.each([199, 199.75, 201, 0, 3000]), 0]:
        yield wait(pause)
        yield call(player)
    yield call("bo")


@login.check(cases=2)
def _(draw):
    """A crash part way.

    The count and its time to live must reach Redis as one step.
    """
    yield crash(call(draw.player()))
    yield given("logins:zoe", 2, ttl=100)
    yield crash(call("zoe"))


@login.check(cases=3)
def _(draw):
    """A player who is already locked out.

    This key's count will never be 1 again, and it still needs a time to live.
    """
    yield given("logins:ada", draw.each([57, 1, 2, 3, 0]))
    yield call("ada")
    yield wait(301)
    yield call("ada")


@login.also_right
def _(r, player):
    script = """
        local count = redis.call('INCR', KEYS[1])
        if redis.call('TTL', KEYS[1]) == -1 then redis.call('EXPIRE', KEYS[1], 300) end
        return count
    """
    return r.register_script(script)([f"logins:{player}"]) <= 3


@login.wrong("must not push it back")
def _(r, player):
    key = f"logins:{player}"
    return r.pipeline().incr(key).expire(key, 300).execute()[0] <= 3


@login.wrong("left the job half done")
def _(r, player):
    count = r.incr(f"logins:{player}")
    r.expire(f"logins:{player}", 300, nx=True)
    return count <= 3


@login.wrong("will never be 1 again")
def _(r, player):
    key = f"logins:{player}"
    return r.pipeline().set(key, 0, ex=300, nx=True).incr(key).execute()[1] <= 3


# ---------------------------------------------------------------------------------------------
quota = Exercise(
    "spend_quota",
    title="Make it one round trip: a quota",
    prompt="""
        Fan sites may download replays, up to a quota. Each site has a hash at `quota:<site>`, with
        the fields `limit` and `used`. A missing field counts as 0.

        `spend_quota(r, site, cost)` takes a whole `cost` of 1 or more. If all of it fits, it adds
        it to `used` and returns `True`. If not, it changes nothing and returns `False`.

        The code below is right until two downloads start together. Make it **one round trip**,
        and safe in a race.
    """,
    example="""
        >>> r.hset("quota:puffinfans", "limit", 10)
        1
        >>> [spend_quota(r, "puffinfans", cost) for cost in [5, 100, 5, 1]]
        [True, False, True, False]
    """,
    hints=[
        "The write depends on what was read, so a pipeline can't do it. Translate it into Lua.",
        "`redis.call('HMGET', KEYS[1], 'limit', 'used')` gives a list that counts from 1. Use "
        "`tonumber(...) or 0` on each item, and `tonumber` on `ARGV[1]`.",
        "Return 1 or 0 from the script, and finish with `r.eval(script, 1, key, cost) == 1`.",
    ],
    points=2,
)


@quota.starter
def _(r, site, cost):
    limit, used = r.hmget(f"quota:{site}", ["limit", "used"])
    if int(used or 0) + cost > int(limit or 0):
        return False
    r.hincrby(f"quota:{site}", "used", cost)
    return True


@quota.solution
def _(r, site, cost):
    """
    The script is the Python, line for line, but nothing can now come between the read and the
    write. `tonumber(...) or 0` deals with both text and a missing field.

    Adding first, and taking the cost back if it went over, looks like a way to avoid Lua. But it
    is two trips for a refusal, and between them a small download that does fit would be refused.
    """
    script = """
        local saved = redis.call('HMGET', KEYS[1], 'limit', 'used')
        local limit, used = tonumber(saved[1]) or 0, tonumber(saved[2]) or 0
        if used + tonumber(ARGV[1]) > limit then
            return 0
        end
        redis.call('HINCRBY', KEYS[1], 'used', ARGV[1])
        return 1
    """
    return r.eval(script, 1, f"quota:{site}", cost) == 1


@quota.model
def _(db, site, cost):
    fields = db.get(f"quota:{site}", {})
    if fields.get("used", 0) + cost > fields.get("limit", 0):
        return False
    fields["used"] = fields.get("used", 0) + cost
    return True


@quota.check(cases=6)
def _(draw):
    """All of the cost, or none.

    A refusal spends nothing, a cost that fits exactly is allowed, and a missing field counts as 0.
    Lua's false reaches Python as None, so have a script return 1 or 0.
    """
    limit = draw.integer(2, 12)
    first = draw.integer(1, limit - 1)
    yield given("quota:fans", {"limit": limit})
    for cost in [first, 100, limit - first, 1]:
        yield call("fans", cost)
    yield call("strangers", 1)


@quota.check(cases=3)
def _(draw):
    """Two downloads at once.

    Read, decide and write in one script.
    """
    cost = draw.integer(1, 5)
    yield given("quota:fans", {"limit": 10, "used": 10 - draw.each([1, 2]) * cost})
    yield together(call("fans", cost), call("fans", cost))


@quota.check(round_trips=1, cases=3)
def _(draw):
    """One round trip.

    WATCH is safe here, but it takes several trips. A script takes one.
    """
    yield given("quota:fans", {"limit": 10, "used": draw.integer(0, 5)})
    yield call("fans", 5)
    yield call("fans", 6)


@quota.check(round_trips=1, cases=1)
def _(draw):
    """Quotas of every size.

    Compare numbers and not text, in which "9" is above "10". Either field may be missing.
    """
    site, large = draw.any_name(), 123_456_789_012_345
    fields, cost = draw.each(
        [
            ({"limit": 10}, 9),
            ({"limit": 9}, 10),
            ({"limit": 1}, 1),
            ({"limit": 0}, 1),
            ({"used": 0}, 1),
            ({"limit": 5, "used": 8}, 1),
            ({"limit": large, "used": large - 3}, 2),
            ({"limit": large}, large),
        ]
    )
    yield given(f"quota:{site}", fields)
    yield call(site, cost)
    yield call(site, cost)


@quota.also_right
def _(r, site, cost):
    script = """
        local function field(name) return tonumber(redis.call('HGET', KEYS[1], name) or '0') end
        local total = field('used') + ARGV[1]
        if total <= field('limit') then return {redis.call('HSET', KEYS[1], 'used', total)} end
    """
    return r.register_script(script)([f"quota:{site}"], [cost]) is not None


@quota.wrong("A refusal spends nothing")
def _(r, site, cost):
    key = f"quota:{site}"
    used, limit = r.pipeline().hincrby(key, "used", cost).hget(key, "limit").execute()
    return used <= int(limit or 0)


@quota.wrong("Another client can run between")
def _(r, site, cost):
    key = f"quota:{site}"
    limit, used = r.pipeline().hget(key, "limit").hget(key, "used").execute()
    fits = int(used or 0) + cost <= int(limit or 0)
    if fits:
        r.hset(key, "used", int(used or 0) + cost)
    return fits


@quota.wrong("A script takes one")
def _(r, site, cost):
    key = f"quota:{site}"

    def attempt(pipe):
        limit, used = pipe.hmget(key, ["limit", "used"])
        fits = int(used or 0) + cost <= int(limit or 0)
        pipe.multi()
        if fits:
            pipe.hincrby(key, "used", cost)
        return fits

    return r.transaction(attempt, key, value_from_callable=True)


# ---------------------------------------------------------------------------------------------
gift = Exercise(
    "allow_gift",
    title="Find the bugs: a leaky log",
    prompt="""
        A player may send 3 gifts in any 60 seconds. `allow_gift(r, player, gift_id, now)` returns
        `True` or `False`. Every gift has a different `gift_id`.

        - A gift stops counting when it is exactly 60 seconds old. A refused gift never counts.
        - Two calls may arrive together, even with the same `now`.
        - If a reply is lost and the client sends its request again, the gift counts once, and
          gets the same answer.
        - Every key has a time to live of at most 120 seconds.

        The sliding log below lets a burst of gifts through, and it locks out a player who keeps
        trying. Mend both faults, and then go through the rules again: the obvious mend can still
        give a repeated request the wrong answer.
    """,
    example="""
        >>> [allow_gift(r, "ada", f"g{n}", now) for n, now in enumerate([0, 0, 0, 0, 59, 60])]
        [True, True, True, False, False, True]
    """,
    hints=[
        "How many members does the sorted set hold after four calls with the same `now`?",
        "What happens to a player who is refused, and tries again every 15 seconds?",
        "Make `gift_id` the member. Count first, and `ZADD` only if there is room. A gift that "
        "`ZSCORE` finds in the log has been allowed already.",
    ],
    points=2,
    layout="free",
)


@gift.starter
def _(r, player, gift_id, now):
    script = """
        local now = tonumber(ARGV[1])
        redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now - 60)
        redis.call('ZADD', KEYS[1], now, now)
        redis.call('EXPIRE', KEYS[1], 60)
        return redis.call('ZCARD', KEYS[1])
    """
    return r.eval(script, 1, f"gifts:{player}", now) <= 3


@gift.solution
def _(r, player, gift_id, now):
    """
    Members are unique, so with the time as the member, any number of gifts in one instant made one
    entry. The gift's id keeps them apart. It also beats an id made up inside the script, because a
    request that is sent twice writes the same member twice, which is still one entry. The `ZSCORE`
    gives that repeat the same answer as the first time, even if the gift took the last place.

    The old code also wrote before it counted, so refused gifts filled the log, and a player who
    kept trying stayed locked out.
    """
    script = """
        local now, gift_id = tonumber(ARGV[1]), ARGV[2]
        redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now - 60)
        if redis.call('ZSCORE', KEYS[1], gift_id) then
            return 1
        end
        if redis.call('ZCARD', KEYS[1]) >= 3 then
            return 0
        end
        redis.call('ZADD', KEYS[1], now, gift_id)
        redis.call('EXPIRE', KEYS[1], 60)
        return 1
    """
    return r.eval(script, 1, f"gifts:{player}", now, gift_id) == 1


@gift.model
def _(db, player, gift_id, now):
    recent = {sent: at for sent, at in db.get(player, {}).items() if at > now - 60}
    if len(recent) < 3:
        recent.setdefault(gift_id, now)
        db[player] = recent
    return gift_id in recent


@gift.check(cases=1, max_ttl=120)
def _(draw):
    """Several gifts in one instant.

    Each gift needs a member of its own, and each player a log of their own.
    """
    player, prefix = draw.any_name(), draw.any_name()
    for number in range(5):
        yield call(player, f"{prefix}{number}", NOW)
    yield call("bo", "g9", NOW)


@gift.check(cases=1, max_ttl=120)
def _(draw):
    """A player who keeps trying.

    A refused gift must not be logged, and an allowed one stops counting at exactly 60 seconds.
    """
    pause = draw.each([15, 7.5])
    for number in range(int(60 / pause) + 3):
        yield call("ada", f"g{number}", NOW)
        yield wait(pause)


@gift.check(cases=1, max_ttl=120)
def _(draw):
    """Each gift counts for its own 60 seconds.

    Keep the fraction of each time, and make the log last as long as its newest gift counts.
    """
    pauses = draw.each(
        [
            [0.75, 0, 0, 59.5, 0.5],
            [0.25, 0, 0, 59.875, 0.125],
            [0, 58, 1, 2, 1, 56, 0, 1],
            [0, 50, 50, 10, 5, 10, 0, 34.5],
            [0, 0, 0, 600, 0, 0, 0],
        ]
    )
    for number, pause in enumerate(pauses):
        yield wait(pause)
        yield call("ada", f"g{number}", NOW)


@gift.check(cases=1, max_ttl=120)
def _(draw):
    """Two gifts, and room for one or for both."""
    for number in range(draw.each([2, 1])):
        yield call("ada", f"g{number}", NOW)
    yield together(call("ada", "g2", NOW), call("ada", "g3", NOW))
    yield call("ada", "g4", NOW)


@gift.check(cases=1)
def _(draw):
    """A request that is sent twice.

    With gift_id as the member, writing it twice makes one entry.
    """
    yield resend(call("ada", "g0", NOW))
    for number in range(1, 4):
        yield call("ada", f"g{number}", NOW)


@gift.check(cases=1)
def _(draw):
    """The last gift that fits is sent twice.

    The repeat finds the log full, but it is in there itself. Look for it before you count.
    """
    for gift_id in ["g0", "g1", "g1", "g2", "g2", "g3", "g3", "g0"]:
        yield call("ada", gift_id, NOW)


@gift.check(cases=1, max_ttl=120)
def _(draw):
    """The time that you are told.

    Go by the argument now, even near 0. The server's own clock may disagree with it.
    """
    for number, now in enumerate([0, 0, 1, 1, 59.999, 60, 60, 60, 61]):
        yield call("ada", f"g{number}", now)
    for gift_id in ["h0", "h1", "h2", "h0"]:
        yield call("bo", gift_id, 0)


@gift.check(cases=1)
def _(draw):
    """Every digit of the time.

    A Unix time with microseconds has 16 digits. Lua's tostring and .. keep only 14, so store the
    text in ARGV, or hand redis.call the number itself.
    """
    for number, seconds in enumerate([2**-15, 1, 2, 60, 60 + 2**-15]):
        yield call("ada", f"g{number}", 1_772_409_600 + seconds)


@gift.also_right
def _(r, player, gift_id, now):
    key = f"gifts:{player}"
    while True:
        with r.pipeline() as pipe:
            pipe.watch(key)
            recent = pipe.zrange(key, f"({now - 60}", "+inf", byscore=True)
            if len(recent) >= 3:
                return gift_id in recent
            pipe.multi()
            pipe.zremrangebyscore(key, "-inf", now - 60).zadd(key, {gift_id: now}).expire(key, 90)
            try:
                pipe.execute()
            except WatchError as error:
                if isinstance(error.__context__, RedisError):
                    raise  # The connection was lost, and EXEC may have run.
                continue
            return True


@gift.wrong("must not be logged")
def _(r, player, gift_id, now):
    key = f"gifts:{player}"
    pipe = r.pipeline().zremrangebyscore(key, "-inf", now - 60).zadd(key, {gift_id: now})
    return pipe.expire(key, 60).zcard(key).execute()[-1] <= 3


@gift.wrong("Another client can run between")
def _(r, player, gift_id, now):
    key = f"gifts:{player}"
    if r.zcount(key, f"({now - 60}", "+inf") >= 3:
        return False
    r.pipeline().zadd(key, {gift_id: now}).expire(key, 60).execute()
    return True


@gift.wrong("Look for it before you count")
def _(r, player, gift_id, now):
    script = """
        redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', ARGV[1] - 60)
        if redis.call('ZCARD', KEYS[1]) >= 3 then return 0 end
        redis.call('ZADD', KEYS[1], ARGV[1], ARGV[2])
        return redis.call('EXPIRE', KEYS[1], 60)
    """
    return r.eval(script, 1, f"gifts:{player}", now, gift_id) == 1


@gift.wrong("writing it twice makes one entry")
def _(r, player, gift_id, now):
    script = """
        redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', ARGV[1] - 60)
        local count = redis.call('ZCARD', KEYS[1])
        if count >= 3 then return 0 end
        redis.call('ZADD', KEYS[1], ARGV[1], ARGV[1] .. ':' .. count)
        return redis.call('EXPIRE', KEYS[1], 60)
    """
    return r.eval(script, 1, f"gifts:{player}", now) == 1


@gift.wrong("Keep the fraction of each time")
def _(r, player, gift_id, now):
    script = """
        redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', ARGV[1] - 60)
        if redis.call('ZCARD', KEYS[1]) < 3 then redis.call('ZADD', KEYS[1], ARGV[1], ARGV[2]) end
        redis.call('EXPIRE', KEYS[1], 120)
        return redis.call('ZSCORE', KEYS[1], ARGV[2])
    """
    return r.eval(script, 1, f"gifts:{player}", int(now), gift_id) is not None


# ---------------------------------------------------------------------------------------------
stamina = Exercise(
    "use_stamina",
    title="A bucket with costs",
    prompt="""
        A puffin's stamina is a token bucket. It holds 10, starts full, and refills smoothly at 2 a
        second. Write `use_stamina(r, player, cost, now)`, for a whole `cost` of 1 or more.

        - If the cost fits, take it and return `0`.
        - If not, take nothing, and return the seconds until it will fit, to within a millisecond.
        - If it can never fit, return `None`.

        Two calls may arrive together. `now` never goes backwards. Every key needs a time to live
        of at most 60 seconds.
    """,
    example="""
        >>> use_stamina(r, "ada", 9, 100), use_stamina(r, "ada", 4, 100)
        (0.0, 1.5)
        >>> use_stamina(r, "ada", 4, 101.5), use_stamina(r, "ada", 11, 200)
        (0.0, None)
    """,
    hints=[
        "Keep `tokens` and `at` in a hash, as the lesson did. Python can deal with a cost that "
        "never fits, before it asks Redis anything.",
        "Refill first, up to 10. If that is short of the cost, the wait is the shortfall over 2.",
        "A script's reply loses its fraction. Return milliseconds, and divide in Python.",
    ],
    points=3,
    layout="free",
    compare=lambda expected, actual: (
        abs(actual - expected) <= 0.0011 if expected else actual == expected
    ),
)


@stamina.starter
def _(r, player, cost, now):
    raise NotImplementedError


@stamina.solution
def _(r, player, cost, now):
    """
    The refill is worked out on each call, and capped, so a long rest earns no more than a full
    bucket. A refusal writes nothing: the saved pair still describes the bucket correctly.

    The wait leaves the script as whole milliseconds, rounded up. In seconds, a wait of 0.5 would
    reach Python as 0, which means "allowed". An empty bucket fills in 5 seconds, and a missing key
    means a full one, so that is all the time to live it needs.
    """
    if cost > 10:
        return None
    script = """
        local cost, now = tonumber(ARGV[1]), tonumber(ARGV[2])
        local saved = redis.call('HMGET', KEYS[1], 'tokens', 'at')
        local tokens, at = tonumber(saved[1]) or 10, tonumber(saved[2]) or now
        tokens = math.min(10, tokens + (now - at) * 2)
        if tokens < cost then
            return math.ceil((cost - tokens) / 2 * 1000)
        end
        redis.call('HSET', KEYS[1], 'tokens', tokens - cost, 'at', now)
        redis.call('EXPIRE', KEYS[1], 5)
        return 0
    """
    return r.eval(script, 1, f"stamina:{player}", cost, now) / 1000


@stamina.model
def _(db, player, cost, now):
    if cost > 10:
        return None
    tokens, at = db.get(player, (10, now))
    tokens = min(10, tokens + 2 * (now - at))
    if tokens < cost:
        return (cost - tokens) / 2
    db[player] = (tokens - cost, now)
    return 0


@stamina.check(cases=1, max_ttl=60)
def _(draw):
    """Spending, and being refused.

    A bucket starts full, a refusal takes nothing, and a cost above 10 gets None.
    """
    player, spent = draw.any_name(), draw.each([2, 8, 4])
    for cost in [11, spent, 11, 10, 10 - spent, 2, 1000]:
        yield call(player, cost, NOW)
    yield call("bo", 10, NOW)


@stamina.check(cases=1, max_ttl=60)
def _(draw):
    """A long rest.

    However long the rest, the bucket holds no more than 10. An empty one takes 5 seconds to fill.
    """
    spent, rest = draw.each([(2, 3), (2, 1), (10, 3), (10, 5), (10, 5.5), (10, 600)])
    yield call("ada", spent, NOW)
    yield wait(rest)
    yield call("ada", 10, NOW)
    yield call("ada", 2, NOW)


@stamina.check(cases=1, max_ttl=60)
def _(draw):
    """Parts of a second.

    Keep parts of a token. And a number that a script returns loses its fraction, so return
    milliseconds.
    """
    yield wait(draw.each([0, 0.75]))
    yield call("ada", 10, NOW)
    for pause, cost in [(0.25, 1), (0.5, 1), (0.25, 1), (1.25, 3), (0.25, 3), (4.75, 10)]:
        yield wait(pause)
        yield call("ada", cost, NOW)


@stamina.check(cases=1, max_ttl=60)
def _(draw):
    """Two calls, and stamina for one or for both."""
    cost = draw.each([6, 5])
    yield together(call("ada", cost, NOW), call("ada", cost, NOW))
    yield call("ada", 1, NOW)


@stamina.check(cases=1, max_ttl=60)
def _(draw):
    """To within a millisecond.

    Round neither the time nor the tokens, and keep at least three decimals of the wait.
    """
    yield call("ada", 10, NOW)
    for pause, cost in [(draw.each([0.126, 0.497, 0.004]), 1), (0.557, 1), (0.111, 10), (0, 3)]:
        yield wait(pause)
        yield call("ada", cost, NOW)


@stamina.check(cases=1, max_ttl=60)
def _(draw):
    """A puffin that never rests.

    A bucket that is in use must not expire, or it would come back full.
    """
    for _ in range(18):
        yield call("ada", 9, NOW)
        yield wait(4.25)
        yield call("ada", 10, NOW)
        yield wait(0.25)


@stamina.check(cases=1, max_ttl=60)
def _(draw):
    """The time that you are told.

    Go by the argument now, even near 0. The server's own clock may disagree with it.
    """
    for cost, now in [(10, 0), (1, 0), (3, 1), (2, 1), (10, 5.5), (10, 100)]:
        yield call("ada", cost, now)


@stamina.also_right
def _(r, player, cost, now):
    # One number is enough: the time at which the bucket will be full.
    script = """
        local now = tonumber(ARGV[2])
        local full_at = math.max(now, tonumber(redis.call('GET', KEYS[1])) or 0) + ARGV[1] / 2
        if full_at - now > 5 then return tostring(full_at - now - 5) end
        redis.call('SET', KEYS[1], full_at, 'EX', 6)
        return '0'
    """
    return None if cost > 10 else float(r.eval(script, 1, f"stamina:{player}", cost, now))


@stamina.wrong("loses its fraction")
def _(r, player, cost, now):
    script = """
        local cost, now = tonumber(ARGV[1]), tonumber(ARGV[2])
        local saved = redis.call('HMGET', KEYS[1], 'tokens', 'at')
        local tokens = math.min(10, (saved[1] or 10) + (now - (saved[2] or now)) * 2)
        if tokens < cost then return (cost - tokens) / 2 end
        redis.call('HSET', KEYS[1], 'tokens', tokens - cost, 'at', now)
        redis.call('EXPIRE', KEYS[1], 5)
        return 0
    """
    return None if cost > 10 else r.eval(script, 1, f"stamina:{player}", cost, now)


@stamina.wrong("holds no more than 10")
def _(r, player, cost, now):
    script = """
        local cost, now = tonumber(ARGV[1]), tonumber(ARGV[2])
        local saved = redis.call('HMGET', KEYS[1], 'tokens', 'at')
        local tokens = (saved[1] or 10) + (now - (saved[2] or now)) * 2
        if tokens < cost then return (cost - tokens) * 500 end
        redis.call('HSET', KEYS[1], 'tokens', tokens - cost, 'at', now)
        redis.call('EXPIRE', KEYS[1], 60)
        return 0
    """
    return None if cost > 10 else r.eval(script, 1, f"stamina:{player}", cost, now) / 1000


@stamina.wrong("Another client can run between")
def _(r, player, cost, now):
    key = f"stamina:{player}"
    tokens, at = r.hmget(key, ["tokens", "at"])
    tokens = min(10, float(tokens or 10) + (now - float(at or now)) * 2)
    if tokens < cost:
        return None if cost > 10 else (cost - tokens) / 2
    r.pipeline().hset(key, mapping={"tokens": tokens - cost, "at": now}).expire(key, 5).execute()
    return 0


@stamina.wrong("Round neither the time")
def _(r, player, cost, now):
    script = """
        local full_at = math.max(ARGV[2], redis.call('GET', KEYS[1]) or 0) + ARGV[1] / 2
        if full_at - ARGV[2] > 5 then return (full_at - ARGV[2] - 5) * 1000 end
        redis.call('SET', KEYS[1], full_at, 'EX', 6)
        return 0
    """
    return None if cost > 10 else r.eval(script, 1, f"s:{player}", cost, round(now, 2)) / 1000


# ---------------------------------------------------------------------------------------------
post = Exercise(
    "allow_post",
    title="Two limits at once",
    prompt="""
        Comments on The Burrow have two limits: 1 in any 5 seconds, and 3 in any 60 seconds. Both
        are exact, and a comment stops counting when it is exactly 5, or 60, seconds old.

        Write `allow_post(r, player, now)`. If both limits have room, it counts the comment against
        both, and returns `0`. Otherwise it counts it against **neither**, and returns the value
        for `Retry-After`: the fewest whole seconds after which both will have room.

        Use **one round trip**. Two calls may arrive together, and `now` never goes backwards.
        Every key needs a time to live of at most 120 seconds, and none may hold over 6 entries.

        You will want to read scores in a script. There, `ZRANGE key 0 -1 WITHSCORES` gives one flat
        list of text: member, score, member, score. If you call it `log`, then `log[1]` is its first
        item, `#log` is its length, and `log[#log]` is its last. Lua also has `math.max` and
        `math.ceil`.
    """,
    example="""
        >>> [allow_post(r, "ada", now) for now in [0, 0.5, 5, 20, 21, 60]]
        [0, 5, 0, 0, 39, 0]
    """,
    hints=[
        "Two limiters called in turn won't do: the first has already counted a comment that the "
        "second refuses. Ask both questions before you write anything.",
        "One log of the last 60 seconds can answer both. Its newest entry decides the short limit, "
        "and when it is full its oldest decides the long one.",
        "After dropping what is 60 seconds old, `log[2]` is the oldest time and `log[#log]` the "
        "newest. Return `math.ceil` of the longer wait, or log the comment if there is none.",
    ],
    points=4,
    layout="free",
)


@post.starter
def _(r, player, now):
    raise NotImplementedError


@post.solution
def _(r, player, now):
    """
    The script works out both waits before it writes, so a refusal by one limit costs nothing under
    the other. The caller needs both to have room, so the answer is the longer wait, rounded up.

    One log serves both limits, and never holds more than three entries. For once the time is a
    safe member, because the short limit never allows two comments in the same instant.
    """
    script = """
        local now = tonumber(ARGV[1])
        redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now - 60)
        local log = redis.call('ZRANGE', KEYS[1], 0, -1, 'WITHSCORES')  -- member, score, ...
        local count, wait = #log / 2, 0
        if count >= 1 then
            wait = math.max(wait, tonumber(log[#log]) + 5 - now)
        end
        if count >= 3 then
            wait = math.max(wait, tonumber(log[2]) + 60 - now)
        end
        if wait > 0 then
            return math.ceil(wait)
        end
        redis.call('ZADD', KEYS[1], now, ARGV[1])
        redis.call('EXPIRE', KEYS[1], 60)
        return 0
    """
    return r.eval(script, 1, f"posts:{player}", now)


@post.model
def _(db, player, now):
    times = db.get(player, [])

    def has_room(moment):
        ages = [moment - at for at in times]
        return sum(age < 5 for age in ages) < 1 and sum(age < 60 for age in ages) < 3

    seconds = next(seconds for seconds in range(61) if has_room(now + seconds))
    if seconds == 0:
        db[player] = [*times, now]
    return seconds


@post.check(cases=1, round_trips=1, max_ttl=120, max_members=6)
def _(draw):
    """Too soon, and then in good time.

    A refused comment counts against neither limit. Each player has their own limits.
    """
    player = draw.any_name()
    for pause in [draw.each([0, 4, 1]), 2]:
        yield call(player, NOW)
        yield wait(pause)
        yield call(player, NOW)
        yield wait(5 - pause)
    yield call(player, NOW)
    yield call("bo", NOW)


@post.check(cases=2, round_trips=1, max_ttl=120, max_members=6)
def _(draw):
    """Both limits are full.

    Return the longer of the two waits, whichever limit it comes from.
    """
    for player, first_gap in [("ada", 5), ("bo", 53)]:
        for gap in [first_gap, 5, draw.integer(0, 1)]:
            yield call(player, NOW)
            yield wait(gap)
        yield call(player, NOW)


@post.check(cases=1, round_trips=1, max_ttl=120, max_members=6)
def _(draw):
    """Parts of a second.

    Round the wait up, and nothing else. Rounded down, it sends the client back too early, or
    reads as 0.
    """
    pauses = draw.each(
        [
            [0, 0.75, 4, 0.25],
            [0.75, 0.5, 4.25, 0.25],
            [0.25, 3.5, 1.375, 0.125],
            [0.75, 5, 5, 49.5, 0.25, 0.25, 4.5],
            [0.25, 10, 10, 10.5, 0.75],
        ]
    )
    for pause in pauses:
        yield wait(pause)
        yield call("ada", NOW)


@post.check(cases=1, round_trips=1, max_ttl=120, max_members=6)
def _(draw):
    """A long conversation.

    Comments stop counting at exactly 60 seconds old, and should then be removed.
    """
    for pause in draw.each(
        [[20] * 9, [10] * 20, [50, 5, 5, 0, 0], [55, 5, 5, 5, 40, 5, 5, 60, 0, 600, 5, 5, 5]]
    ):
        yield call("ada", NOW)
        yield wait(pause)


@post.check(cases=1)
def _(draw):
    """Two comments at once."""
    yield together(call("ada", NOW), call("ada", NOW))
    for _ in range(3):
        yield wait(5)
        yield call("ada", NOW)


@post.check(cases=1, round_trips=1, max_ttl=120)
def _(draw):
    """The time that you are told.

    Go by the argument now, even near 0. The server's own clock may disagree with it.
    """
    for now in [0, 0, 4.999, 5, 10, 15, 59.999, 60]:
        yield call("ada", now)


@post.check(cases=1)
def _(draw):
    """Every digit of the time.

    A Unix time with microseconds has 16 digits. Lua's tostring and .. keep only 14, so store the
    text in ARGV, or hand redis.call the number itself.
    """
    for seconds in [2**-15, 5, 6, 12, 60, 61]:
        yield call("ada", 1_772_409_600 + seconds)


@post.also_right
def _(r, player, now):
    script = """
        local now = tonumber(ARGV[1])
        local last, third = redis.call('LINDEX', KEYS[1], 0), redis.call('LINDEX', KEYS[1], 2)
        local wait = last and math.max(last + 5, third and third + 60 or now) - now
        if wait and wait > 0 then return math.ceil(wait) end
        redis.call('LPUSH', KEYS[1], ARGV[1])
        redis.call('LTRIM', KEYS[1], 0, 2)
        redis.call('EXPIRE', KEYS[1], 120)
        return 0
    """
    return r.eval(script, 1, f"posts:{player}", now)


@post.wrong("counts against neither limit")
def _(r, player, now):
    script = """
        local now = tonumber(ARGV[1])
        for i, rule in ipairs({{3, 60}, {1, 5}}) do
            redis.call('ZREMRANGEBYSCORE', KEYS[i], '-inf', now - rule[2])
            local log = redis.call('ZRANGE', KEYS[i], 0, -1, 'WITHSCORES')
            if #log / 2 >= rule[1] then return math.ceil(log[2] + rule[2] - now) end
            redis.call('ZADD', KEYS[i], now, now .. ':' .. #log)
            redis.call('EXPIRE', KEYS[i], rule[2])
        end
        return 0
    """
    return r.eval(script, 2, f"slow:{player}", f"fast:{player}", now)


@post.wrong("the longer of the two waits")
def _(r, player, now):
    script = """
        local now = tonumber(ARGV[1])
        redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now - 60)
        local log = redis.call('ZRANGE', KEYS[1], 0, -1, 'WITHSCORES')
        if #log > 0 and log[#log] + 5 > now then return math.ceil(log[#log] + 5 - now) end
        if #log >= 6 then return math.ceil(log[2] + 60 - now) end
        redis.call('ZADD', KEYS[1], now, now)
        redis.call('EXPIRE', KEYS[1], 60)
        return 0
    """
    return r.eval(script, 1, f"posts:{player}", now)


@post.wrong("Round the wait up")
def _(r, player, now):
    script = """
        local now = tonumber(ARGV[1])
        redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now - 60)
        local log = redis.call('ZRANGE', KEYS[1], 0, -1, 'WITHSCORES')
        local wait = math.max((log[#log] or 0) + 5 - now, #log >= 6 and log[2] + 60 - now or 0)
        if wait > 0 then return wait end
        redis.call('ZADD', KEYS[1], now, now)
        redis.call('EXPIRE', KEYS[1], 60)
        return 0
    """
    return r.eval(script, 1, f"posts:{player}", now)


@post.wrong("keep only 14")
def _(r, player, now):
    script = """
        local now, log = tonumber(ARGV[1]), redis.call('LRANGE', KEYS[1], 0, 2)
        local wait = math.max(log[1] and log[1] + 5 - now or 0, log[3] and log[3] + 60 - now or 0)
        if wait > 0 then return math.ceil(wait) end
        redis.call('LPUSH', KEYS[1], tostring(now))
        redis.call('LTRIM', KEYS[1], 0, 2)
        redis.call('EXPIRE', KEYS[1], 60)
        return 0
    """
    return r.eval(script, 1, f"posts:{player}", now)
