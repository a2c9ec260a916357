from helpers.practice.authoring import Exercise, call, given, together, wait

from . import run_while_watching

member = Exercise(
    "allow_member",
    title="Two limits at once",
    prompt="""
        A user may make 3 calls a minute, and a whole team may make 5. The counters are
        `team:<team>` and `user:<user>`.

        Write `allow_member(r, team, user)`. If both counters are below their limits, add 1 to both
        and return `True`. A counter that has no TTL then gets one of 60 seconds. Otherwise change
        nothing and return `False`. Two calls may arrive at the same time.
    """,
    example="""
        >>> [allow_member(r, "reds", "ada") for _ in range(4)]
        [True, True, True, False]
        >>> r.get("team:reds")
        '3'
    """,
    hints=[
        "In one script, read both counters before you write to either.",
        "`EXPIRE key 60 NX` keeps a TTL that the key already has.",
    ],
    points=2,
)


@member.starter
def _(r, team, user):
    raise NotImplementedError


@member.solution
def _(r, team, user):
    """
    If refused calls counted, one user could use up the whole team's limit. On Redis Cluster, both
    keys would also need the team's name as a hash tag.
    """
    script = """
        if (tonumber(redis.call('GET', KEYS[1])) or 0) >= 5 then return 0 end
        if (tonumber(redis.call('GET', KEYS[2])) or 0) >= 3 then return 0 end
        for i = 1, 2 do
            redis.call('INCR', KEYS[i])
            redis.call('EXPIRE', KEYS[i], 60, 'NX')
        end
        return 1
    """
    return r.eval(script, 2, f"team:{team}", f"user:{user}") == 1


@member.model
def _(db, team, user):
    limits = {f"team:{team}": 5, f"user:{user}": 3}
    if any(int(db.get(key, 0)) >= limit for key, limit in limits.items()):
        return False
    for key in limits:
        db[key] = int(db.get(key, 0)) + 1
        if db.ttl(key) is None:
            db.expire(key, 60)
    return True


@member.check(cases=1)
def _(draw):
    """A call that one limit refuses does not use up the other."""
    team = draw.any_name()
    for user in ["ada"] * 4 + ["bo"] * 3:
        yield call(team, user)


@member.check(cases=1)
def _(draw):
    """Each counter keeps its own TTL."""
    yield call("reds", "ada")
    yield wait(draw.any_pause(60))
    yield call("reds", "bo")
    yield call("reds", "ada")


@member.check(cases=1)
def _(draw):
    """Two users want the team's last call."""
    yield given("team:reds", 4, ttl=30)
    yield together(call("reds", "ada"), call("reds", "bo"))


@member.check(cases=1)
def _(draw):
    """A counter that is already there with no TTL."""
    yield given(draw.each(["team:reds", "user:ada"]), draw.each([2, 5]))
    yield call("reds", "ada")


@member.also_right
def _(r, team, user):
    limits = {f"team:{team}": 5, f"user:{user}": 3}

    def decide(pipe):
        if any(int(pipe.get(key) or 0) >= limit for key, limit in limits.items()):
            return False
        pipe.multi()
        for key in limits:
            pipe.incr(key).expire(key, 60, nx=True)
        return True

    return run_while_watching(r, decide, *limits)


@member.wrong("already there with no TTL")
def _(r, team, user):
    script = """
        local counts = redis.call('MGET', KEYS[1], KEYS[2])
        if tonumber(counts[1] or 0) >= 5 or tonumber(counts[2] or 0) >= 3 then return 0 end
        for _, key in ipairs(KEYS) do
            if redis.call('INCR', key) == 1 then redis.call('EXPIRE', key, 60) end
        end
        return 1
    """
    return r.eval(script, 2, f"team:{team}", f"user:{user}") == 1


@member.wrong("does not use up the other")
def _(r, team, user):
    pipe = r.pipeline()
    for key in [f"team:{team}", f"user:{user}"]:
        pipe.incr(key).expire(key, 60, nx=True)
    of_team, _, of_user, _ = pipe.execute()
    return of_team <= 5 and of_user <= 3


@member.wrong("Another client can run between")
def _(r, team, user):
    if int(r.get(f"team:{team}") or 0) >= 5 or int(r.get(f"user:{user}") or 0) >= 3:
        return False
    for key in [f"team:{team}", f"user:{user}"]:
        r.pipeline().incr(key).expire(key, 60, nx=True).execute()
    return True
