"""Exercises 14. Running it

Six tools for whoever holds the pager, easiest first. None needs a real server. Some work on the
keys, and the others on what `INFO` or a Sentinel has told you.
"""

from helpers.practice.authoring import Exercise, ZSet, call, given, together, wait

# ---------------------------------------------------------------------------------------------
risk = Exercise(
    "at_risk",
    title="What could we lose?",
    prompt="""
        Write `at_risk(info, ttls)`, which returns a sorted list of the keys that the server could
        ever evict, however much room it has now.

        `info` has the fields `maxmemory` and `maxmemory_policy` of `INFO`. `ttls` maps each key to
        the reply of `TTL`, which is -2 for a key that has gone since it was listed.
    """,
    example="""
        >>> ttls = {"points:mon": 600, "league": -1}
        >>> at_risk({"maxmemory": 5000, "maxmemory_policy": "volatile-lru"}, ttls)
        ['points:mon']
        >>> at_risk({"maxmemory": 5000, "maxmemory_policy": "allkeys-lfu"}, ttls)
        ['league', 'points:mon']
    """,
    hints=[
        "There are two ways for a server never to evict. One is not a policy.",
        "Only the first half of a policy's name matters here.",
        "A TTL of 0 is a key in its last half second, and -1 is a key with no TTL.",
    ],
)


@risk.starter
def _(info, ttls):
    raise NotImplementedError


@risk.solution
def _(info, ttls):
    """
    With no limit the policy never comes into play. Otherwise the first half of its name says which
    keys may go, and the second half only in what order.
    """
    policy = info["maxmemory_policy"]
    if info["maxmemory"] == 0 or policy == "noeviction":
        return []
    lowest = -1 if policy.startswith("allkeys") else 0
    return sorted(key for key, ttl in ttls.items() if ttl >= lowest)


@risk.model
def _(info, ttls):
    safe = {"allkeys": [-2], "volatile": [-2, -1]}.get(info["maxmemory_policy"].split("-")[0])
    return [key for key in sorted(ttls) if safe and info["maxmemory"] and ttls[key] not in safe]


POLICIES = [
    "noeviction",
    *(f"allkeys-{order}" for order in ["lru", "lfu", "random"]),
    *(f"volatile-{order}" for order in ["lru", "lfu", "random", "ttl"]),
]


@risk.check(cases=1)
def _(draw):
    """Every policy.

    A volatile policy may take a key whose TTL is 0 or more. A key that has gone is not at risk.
    """
    ttls = {"points": draw.integer(2, 900), "league": -1, "limit": 0, "boost": -2, "eels": 1}
    policy = draw.each(POLICIES)
    for limit in [1, draw.integer(2, 9000)]:
        yield call({"maxmemory": limit, "maxmemory_policy": policy}, ttls)
    yield call({"maxmemory": 5000, "maxmemory_policy": policy}, {})


@risk.check(cases=1)
def _(draw):
    """No limit.

    A server whose maxmemory is 0 never evicts, whatever its policy.
    """
    yield call({"maxmemory": 0, "maxmemory_policy": draw.each(POLICIES)}, {"points": 60})


@risk.check(cases=1)
def _(draw):
    """Many keys, in order.

    Sort the list. A set can be in order by luck, but not with this many keys.
    """
    ttls = {f"best:{player}": 60 for player in draw.board(low=12, high=12)} | {"a": 5}
    for policy in ["allkeys-lru", "volatile-ttl"]:
        yield call({"maxmemory": 5000, "maxmemory_policy": policy}, ttls)


@risk.also_right
def _(info, ttls):
    scope = info["maxmemory_policy"] if info["maxmemory"] else ""
    there = {key for key in ttls if ttls[key] != -2}
    if "volatile" in scope:
        return sorted(key for key in there if ttls[key] != -1)
    return sorted(there) if "allkeys" in scope else []


@risk.wrong("never evicts")
def _(info, ttls):
    lowest = {"allkeys": -1, "volatile": 0}.get(info["maxmemory_policy"].split("-")[0])
    return [] if lowest is None else sorted(key for key in ttls if ttls[key] >= lowest)


@risk.wrong("0 or more")
def _(info, ttls):
    if info["maxmemory"] == 0 or info["maxmemory_policy"] == "noeviction":
        return []
    anything = info["maxmemory_policy"].startswith("allkeys")
    return sorted(key for key, ttl in ttls.items() if ttl > 0 or (anything and ttl != -2))


# ---------------------------------------------------------------------------------------------
rate = Exercise(
    "eviction_rate",
    title="Find the bug: an alarm that sleeps",
    prompt="""
        `evicted_keys` counts from the server's start, so an alarm must compare two readings of
        `INFO`. `eviction_rate(before, after)` returns the evictions a second between them. Each
        has `evicted_keys`, `uptime_in_seconds` and `run_id`, which is new at every start.

        It is wrong after a restart, when it should give the rate since that restart. And if there
        are no seconds to divide by, it should return `None`. Mend both.
    """,
    example="""
        >>> before = {"run_id": "a1", "uptime_in_seconds": 100, "evicted_keys": 40}
        >>> eviction_rate(before, {"run_id": "a1", "uptime_in_seconds": 160, "evicted_keys": 70})
        0.5
        >>> eviction_rate(before, {"run_id": "b2", "uptime_in_seconds": 10, "evicted_keys": 20})
        2.0
    """,
    hints=[
        "A restarted server can have been up for longer, and evicted more, than at the first "
        "reading. Only one field is sure to show a restart.",
        "After a restart, the reading to compare with is 0 keys at 0 seconds.",
    ],
)


@rate.starter
def _(before, after):
    seconds = after["uptime_in_seconds"] - before["uptime_in_seconds"]
    return (after["evicted_keys"] - before["evicted_keys"]) / seconds


@rate.solution
def _(before, after):
    """
    A count that has fallen suggests a restart, but one that has risen doesn't rule it out. The
    `run_id` settles it, and then the new server's own figures are the whole story.
    """
    keys, seconds = after["evicted_keys"], after["uptime_in_seconds"]
    if after["run_id"] == before["run_id"]:
        keys -= before["evicted_keys"]
        seconds -= before["uptime_in_seconds"]
    return keys / seconds if seconds else None


@rate.model
def _(before, after):
    same = before["run_id"] == after["run_id"]
    keys, seconds = (after[f] - same * before[f] for f in ["evicted_keys", "uptime_in_seconds"])
    return None if seconds == 0 else keys / seconds


def reading(run_id, seconds, keys):
    return {"run_id": run_id, "uptime_in_seconds": seconds, "evicted_keys": keys}


@rate.check(cases=1)
def _(draw):
    """One run of the server.

    No evictions is a rate of 0. No seconds is None.
    """
    up, keys = draw.integer(1, 900), draw.integer(1, 900)
    for seconds, more in [(60, 45), (1, 7), (60, 0), (0, 0), (0, 3)]:
        yield call(reading("a1", up, keys), reading("a1", up + seconds, keys + more))


@rate.check(cases=1)
def _(draw):
    """A restart in between.

    Tell a restart by the run_id: both numbers may be higher than before, or the same.
    """
    seconds, keys = draw.each([(8, 3), (8, 90), (500, 3), (500, 90), (100, 40), (1, 0), (0, 0)])
    yield call(reading("b2", 100, 40), reading(draw.each(["a1", "c3"]), seconds, keys))


@rate.also_right
def _(before, after):
    if before["run_id"] != after["run_id"]:
        before = {"uptime_in_seconds": 0, "evicted_keys": 0}
    if after["uptime_in_seconds"] == before["uptime_in_seconds"]:
        return None
    seconds = after["uptime_in_seconds"] - before["uptime_in_seconds"]
    return (after["evicted_keys"] - before["evicted_keys"]) / seconds


@rate.wrong("Tell a restart by the run_id")
def _(before, after):
    keys, seconds = after["evicted_keys"], after["uptime_in_seconds"]
    if seconds >= before["uptime_in_seconds"]:
        keys, seconds = keys - before["evicted_keys"], seconds - before["uptime_in_seconds"]
    return keys / seconds if seconds else None


@rate.wrong("No evictions is a rate of 0")
def _(before, after):
    keys, seconds = after["evicted_keys"], after["uptime_in_seconds"]
    if after["run_id"] == before["run_id"]:
        keys, seconds = keys - before["evicted_keys"], seconds - before["uptime_in_seconds"]
    return keys / seconds if keys and seconds else None


# ---------------------------------------------------------------------------------------------
vote = Exercise(
    "can_fail_over",
    title="Where to put the Sentinels",
    prompt="""
        `sentinels` maps the name of each machine to the number of Sentinels on it. The machines in
        the list `down` have died, the primary's among them, and may include some with no Sentinel.
        A good replica is still up.

        Write `can_fail_over(sentinels, quorum, down)`, which returns `True` or `False`. The
        Sentinels that are left must make up the quorum, and also be a majority of all that there
        were.
    """,
    example="""
        >>> can_fail_over({"a": 1, "b": 1, "c": 1}, 2, ["a"])
        True
        >>> can_fail_over({"a": 2, "b": 1}, 1, ["a"])
        False
    """,
    hints=[
        "Count Sentinels, not machines: those that are left, and those that there were.",
        "A majority is more than half. Exactly half is not one.",
    ],
)


@vote.starter
def _(sentinels, quorum, down):
    raise NotImplementedError


@vote.solution
def _(sentinels, quorum, down):
    """
    The dead still count towards the total, since the others can't tell dead from cut off. If half
    were enough, the two halves of a split network could each promote a primary of their own.
    """
    left = sum(count for machine, count in sentinels.items() if machine not in down)
    return left >= quorum and 2 * left > sum(sentinels.values())


@vote.model
def _(sentinels, quorum, down):
    total = sum(sentinels.values())
    left = total - sum(sentinels.get(machine, 0) for machine in set(down))
    return left >= max(quorum, total // 2 + 1)


@vote.check(cases=1)
def _(draw):
    """One Sentinel on each machine.

    Both conditions must hold, and exactly half is not a majority.
    """
    machines = list("abcde"[: draw.each([1, 2, 3, 4, 5])])
    for dead in range(len(machines) + 1):
        for quorum in range(1, len(machines) + 1):
            yield call(dict.fromkeys(machines, 1), quorum, ["primary", *machines[:dead]])


@vote.check(cases=1)
def _(draw):
    """Sentinels that share a machine.

    Count Sentinels, not machines.
    """
    sentinels = draw.each([{"a": 2, "b": 1}, {"a": 3, "b": 1, "c": 1}, {"a": 0, "b": 2, "c": 2}])
    for down in [["a"], ["b"], ["b", "c"]]:
        yield call(sentinels, 2, down)


@vote.also_right
def _(sentinels, quorum, down):
    lost = sum(sentinels[machine] for machine in sentinels if machine in down)
    left = sum(sentinels.values()) - lost
    return left > lost and not left < quorum


@vote.wrong("exactly half is not a majority")
def _(sentinels, quorum, down):
    left = sum(count for machine, count in sentinels.items() if machine not in down)
    return left >= quorum and 2 * left >= sum(sentinels.values())


@vote.wrong("Count Sentinels, not machines")
def _(sentinels, quorum, down):
    left = len(set(sentinels) - set(down))
    return left >= quorum and 2 * left > len(sentinels)


# ---------------------------------------------------------------------------------------------
big = Exercise(
    "big_boards",
    title="Hunt for big keys",
    prompt="""
        Write `big_boards(r, most)`, which returns a dictionary from key to number of members, for
        every sorted set that has more than `most`. The database holds other types too.

        The server is in use, so don't send `KEYS`, and don't fetch any board's members.
    """,
    example="""
        >>> r.zadd("league", {"ada": 3, "ben": 2, "cleo": 1}), r.zadd("cup", {"ada": 1})
        (3, 1)
        >>> r.set("plays", 1462)
        True
        >>> big_boards(r, 2)
        {'league': 3}
    """,
    hints=[
        "`r.scan_iter()` walks the keys, and `ZCARD` counts a board without fetching it.",
        '`ZCARD` on another type is an error. Ask `TYPE` first, or give the scan `_type="zset"`.',
    ],
)


@big.starter
def _(r, most):
    raise NotImplementedError


@big.solution
def _(r, most):
    """
    `SCAN` can leave out the other types for us, and `ZCARD` takes the same time on any board. A
    dictionary doesn't mind if a key comes twice.
    """
    sizes = {key: r.zcard(key) for key in r.scan_iter(_type="zset")}
    return {key: size for key, size in sizes.items() if size > most}


@big.model
def _(db, most):
    return {key: len(each) for key, each in db.items() if type(each) is ZSet and len(each) > most}


def board_of(size):
    return ZSet({f"player{number}": number - 1 for number in range(size)})


@big.check(forbid=["KEYS"], cases=1)
def _(draw):
    """Boards among other keys.

    Only sorted sets count, with members of any score. A board of exactly that size is not too big.
    """
    most = draw.each([0, 1, 3])
    yield call(most)
    for key, value in [("plays", 7), ("seen", set("abcde")), ("profile", {"hat": "red"})]:
        yield given(key, value)
    for size in range(1, 6):
        yield given(f"{draw.any_name()}:{size}", board_of(size))
    yield call(most)


@big.check(forbid=["KEYS"], cases=1)
def _(draw):
    """More keys than one page holds.

    Follow the cursor until it is 0, even past an empty page.
    """
    for number in range(25):
        yield given(f"eels:{number}", 1)
    for key in ["a", "league", "z"]:
        yield given(key, board_of(draw.integer(2, 4)))
    yield call(1)


@big.check(forbid=["KEYS"], max_fetched=30, cases=1)
def _(draw):
    """A board too big to fetch.

    Let Redis do the counting.
    """
    yield given("league", board_of(draw.integer(100, 120)))
    yield call(50)


@big.also_right
def _(r, most):
    boards = [key for key in r.scan_iter() if r.type(key) == "zset"]
    return {key: r.zcard(key) for key in boards if r.zcard(key) > most}


@big.wrong("Follow the cursor")
def _(r, most):
    return {key: r.zcard(key) for key in r.scan(0, _type="zset")[1] if r.zcard(key) > most}


@big.wrong("even past an empty page")
def _(r, most):
    sizes, cursor = {}, 0
    while True:
        cursor, keys = r.scan(cursor, count=1000, _type="zset")
        sizes |= {key: r.zcard(key) for key in keys}
        if cursor == 0 or not keys:
            return {key: size for key, size in sizes.items() if size > most}


@big.wrong("Only sorted sets count")
def _(r, most):
    sizes = {key: r.zcount(key, 0, "+inf") for key in r.scan_iter(_type="zset")}
    return {key: size for key, size in sizes.items() if size > most}


@big.wrong("Let Redis do the counting")
def _(r, most):
    sizes = {key: len(r.zrange(key, 0, -1)) for key in r.scan_iter(_type="zset")}
    return {key: size for key, size in sizes.items() if size > most}


# ---------------------------------------------------------------------------------------------
leak = Exercise(
    "stop_leak",
    title="Clear up after the incident",
    prompt="""
        The limiter is mended, but its old counters are still there. Write `stop_leak(r, seconds)`,
        which gives that TTL to every key that starts with `limit:` and has none, and returns how
        many it changed. A key that has a TTL must keep it.

        Don't send `KEYS`. Ines may be running the same function with another TTL, and each key
        must be changed, and counted, by only one of you.
    """,
    example="""
        >>> r.set("limit:ada", 3), r.set("limit:ben", 1, ex=20)
        (True, True)
        >>> stop_leak(r, 60), stop_leak(r, 60)
        (1, 0)
    """,
    hints=[
        "Walk the keys with `r.scan_iter` and a pattern. Mind that `limits` is not one of them.",
        "Asking `TTL` and then sending `EXPIRE` leaves a gap. One option of `EXPIRE` does both.",
        "With `nx=True`, the reply says whether the key was changed, so add the replies up.",
    ],
)


@leak.starter
def _(r, seconds):
    raise NotImplementedError


@leak.solution
def _(r, seconds):
    """
    `EXPIRE` with `NX` looks and sets in one command, and says whether it did. So a key that `SCAN`
    repeats, or that Ines reaches first, is counted once. For millions of keys, send each page's
    commands in a pipeline.
    """
    return sum(r.expire(key, seconds, nx=True) for key in r.scan_iter("limit:*"))


@leak.model
def _(db, seconds):
    leaked = [key for key in db if key.startswith("limit:") and db.ttl(key) is None]
    for key in leaked:
        db.expire(key, seconds)
    return len(leaked)


@leak.check(forbid=["KEYS"], cases=1)
def _(draw):
    """Only the leaked counters.

    A TTL that is running must be left alone, whether it is shorter or longer.
    """
    yield call(60)
    yield given(f"limit:{draw.any_name()}:1", 3)
    yield given("limit:short", 1, ttl=30)
    yield given("limit:long", 1, ttl=900)
    for key in ["limits", "league", "old:limit:ada"]:
        yield given(key, 5)
    yield call(draw.integer(40, 90))
    yield wait(10)
    yield call(500)


@leak.check(forbid=["KEYS"], cases=1)
def _(draw):
    """More keys than one page holds.

    Follow the cursor until it is 0, even past an empty page.
    """
    for number in range(draw.integer(12, 15)):
        yield given(f"eels:{number}", 1)
        yield given(f"limit:{number}", 1)
    yield call(1)


@leak.check(forbid=["KEYS"], cases=1)
def _(draw):
    """Ines runs it too.

    Between your TTL and your EXPIRE, she can set one. Make them one command.
    """
    yield given("limit:ada", draw.integer(1, 9))
    yield together(call(60), call(90))


@leak.also_right
def _(r, seconds):
    changed = 0
    for key in r.scan_iter(match="limit:*"):
        if r.ttl(key) == -1 and r.pexpire(key, seconds * 1000, nx=True):
            changed += 1
    return changed


@leak.wrong("must be left alone")
def _(r, seconds):
    return sum(r.expire(key, seconds) for key in r.scan_iter("limit:*"))


@leak.wrong("Make them one command")
def _(r, seconds):
    return sum(r.expire(key, seconds) for key in r.scan_iter("limit:*") if r.ttl(key) == -1)


# ---------------------------------------------------------------------------------------------
trim = Exercise(
    "trim_slice",
    title="Shrink a big board, a slice at a time",
    prompt="""
        A board has grown to millions, and only its top `keep` are wanted. One `ZREMRANGEBYRANK`
        would hold everyone up, so a job will call `trim_slice(r, key, keep, most)` until it
        returns 0.

        Each call removes as many of the lowest members as it can, but no more than `most`, and
        never so many that fewer than `keep` are left. It returns how many it removed. `keep` is 0
        or more, and `most` is 1 or more. Fetch no members. Two jobs may run at once.
    """,
    example="""
        >>> r.zadd("season", {"ada": 50, "ben": 40, "cleo": 30, "dev": 20, "eve": 10})
        5
        >>> [trim_slice(r, "season", 2, 2) for _ in range(3)]
        [2, 1, 0]
        >>> r.zrange("season", 0, -1, desc=True)
        ['ada', 'ben']
    """,
    hints=[
        "The number to remove is the smaller of `most` and what the board has beyond `keep`.",
        "If that number is 0, the range `0 -1` is the whole board.",
        "The other job can trim between your `ZCARD` and your removal. Put both in a Lua script.",
    ],
)


@trim.starter
def _(r, key, keep, most):
    raise NotImplementedError


@trim.solution
def _(r, key, keep, most):
    """
    The count and the removal are one script, so two jobs can't both take the same surplus. A
    script holds everyone up too, which is why it does one slice and leaves the loop to its caller.
    """
    script = """
        local surplus = redis.call('ZCARD', KEYS[1]) - tonumber(ARGV[1])
        if surplus <= 0 then return 0 end
        local slice = math.min(surplus, tonumber(ARGV[2]))
        return redis.call('ZREMRANGEBYRANK', KEYS[1], 0, slice - 1)
    """
    return r.eval(script, 1, key, keep, most)


@trim.model
def _(db, key, keep, most):
    board = db.zset(key)
    doomed = board.descending()[keep:][-most:]
    for player, _ in doomed:
        del board[player]
    return len(doomed)


@trim.check(max_fetched=4, cases=1)
def _(draw):
    """Slices, down to the last.

    With nothing to remove, remove nothing: a range that ends at -1 is the whole board.
    """
    keep, most = draw.each([(3, 2), (3, 1), (2, 9), (0, 4), (6, 2), (8, 1)])
    yield given("season", board_of(6))
    for _ in range(4):
        yield call("season", keep, most)
    yield call("missing", keep, most)


@trim.check(cases=1)
def _(draw):
    """Ties and odd scores.

    Remove by position, since a score can be shared by a member that stays.
    """
    yield given("cup", draw.any_board())
    yield call("cup", 1, 2)


@trim.check(cases=1)
def _(draw):
    """Two jobs at once.

    Both can count the same surplus, and then both remove it.
    """
    yield given("season", board_of(draw.each([4, 5])))
    yield together(call("season", 2, 2), call("season", 2, 2))


@trim.also_right
def _(r, key, keep, most):
    script = """
        local keep, most = tonumber(ARGV[1]), tonumber(ARGV[2])
        local last = redis.call('ZCARD', KEYS[1]) - keep > most and most - 1 or -keep - 1
        return redis.call('ZREMRANGEBYRANK', KEYS[1], 0, last)
    """
    return r.register_script(script)(keys=[key], args=[keep, most])


@trim.wrong("a range that ends at -1")
def _(r, key, keep, most):
    return r.zremrangebyrank(key, 0, min(most, r.zcard(key) - keep) - 1)


@trim.wrong("count the same surplus")
def _(r, key, keep, most):
    surplus = min(most, r.zcard(key) - keep)
    return r.zremrangebyrank(key, 0, surplus - 1) if surplus > 0 else 0
