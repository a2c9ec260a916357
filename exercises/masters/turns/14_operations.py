"""Your turn, in lesson 14."""

from helpers.practice.authoring import YourTurn, ZSet, call, given

WEEK = ["points:mon", "points:tue", "points:wed"]

# ---------------------------------------------------------------------------------------------
room = YourTurn(
    "room_left",
    hint="Deal with a `maxmemory` of 0 first. Then subtract, and let `max` keep it from going "
    "below 0.",
)


@room.starter
def _(info):
    return info["maxmemory"] - info["used_memory"]  # right only some of the time


@room.solution
def _(info):
    """A limit of 0 is no limit. And a write that starts under the limit can end over it."""
    if info["maxmemory"] == 0:
        return None
    return max(0, info["maxmemory"] - info["used_memory"])


@room.model
def _(info):
    limit = info["maxmemory"]
    return limit - min(limit, info["used_memory"]) if limit else None


@room.check(cases=1)
def _(draw):
    """Under, at and over the limit, and with none.

    A maxmemory of 0 means no limit, and a server can be over its limit.
    """
    used = draw.integer(2000, 9000)
    for limit in [used + 500, used + 1, used, used - 500, 0]:
        yield call({"used_memory": used, "maxmemory": limit})


@room.wrong("means no limit")
def _(info):
    return max(0, info["maxmemory"] - info["used_memory"])


# ---------------------------------------------------------------------------------------------
modes = YourTurn(
    "modes_played",
    hint="`r.scan_iter` takes the same pattern. A Python set drops any repeats.",
)


@modes.starter
def _(r):
    return sorted(key.removeprefix("best:") for key in r.keys("best:*"))


@modes.solution
def _(r):
    """`scan_iter` follows the cursor to its end, and the set drops a key that came twice."""
    return sorted({key.removeprefix("best:") for key in r.scan_iter("best:*")})


@modes.model
def _(db):
    return sorted(key[5:] for key in db if key.startswith("best:"))


@modes.check(forbid=["KEYS"], cases=1)
def _(draw):
    """Every mode, among many other keys.

    One call of SCAN is only one page. Go on until the cursor comes back as 0.
    """
    for number in range(draw.each([0, 3, 25])):
        yield given(f"best:mode{number}", ZSet({"ada": 100}))
        yield given(f"bests:{number}", 1)
        yield given(f"all:best:{number}", 1)
    yield call()


@modes.wrong("only one page")
def _(r):
    return sorted(key.removeprefix("best:") for key in r.scan(0, "best:*")[1])


# ---------------------------------------------------------------------------------------------
total = YourTurn(
    "week_total",
    hint="`ZSCORE` gives nil for a missing player and for a missing key alike. `r.exists(*days)` "
    "counts the keys that are there.",
)


@total.starter
def _(r, days, player):
    return sum(r.zscore(day, player) or 0 for day in days)


@total.solution
def _(r, days, player):
    """Looking afterwards also catches a board that was evicted while we were adding up."""
    total = sum(r.zscore(day, player) or 0 for day in days)
    return total if r.exists(*days) == len(days) else None


@total.model
def _(db, days, player):
    if any(day not in db for day in days):
        return None
    return sum(db[day].get(player, 0) for day in days)


@total.check(cases=1)
def _(draw):
    """A day off is not a lost day.

    A player who is missing from a board has 0 there. Only a missing board makes the total None.
    """
    lost = draw.each([None, *WEEK])
    for day in WEEK:
        if day != lost:
            ben = {"ben": draw.integer(1, 90)} if day != WEEK[1] else {}
            yield given(day, ZSet({"ada": draw.integer(1, 90) + 0.5, **ben}))
    for player in ["ada", "ben", "zoe"]:
        yield call(WEEK, player)
    yield call(WEEK[:2], "ada")


@total.wrong("Only a missing board")
def _(r, days, player):
    scores = [r.zscore(day, player) for day in days]
    return None if None in scores else sum(scores)


# ---------------------------------------------------------------------------------------------
behind = YourTurn(
    "furthest_behind",
    hint='The fields are `f"slave{n}"` for each n in `range(info["connected_slaves"])`. `max` '
    "takes a `default=` for when there are none.",
)


@behind.starter
def _(info):
    return info["master_repl_offset"] - info["slave0"]["offset"]


@behind.solution
def _(info):
    """With no replica the answer is not 0, which would read as "all is well"."""
    offsets = [info[f"slave{n}"]["offset"] for n in range(info["connected_slaves"])]
    return info["master_repl_offset"] - min(offsets) if offsets else None


@behind.model
def _(info):
    replicas = [field for field in info.values() if isinstance(field, dict)]
    return max((info["master_repl_offset"] - each["offset"] for each in replicas), default=None)


@behind.check(cases=1)
def _(draw):
    """Any number of replicas.

    The furthest behind has the smallest offset. With no replica at all, return None.
    """
    gaps = draw.each([[40], [0], [10, 70], [70, 10], [5, 0, 90], []])
    sent = draw.integer(100, 900)
    replicas = {f"slave{n}": {"offset": sent - gap} for n, gap in enumerate(gaps)}
    yield call({"connected_slaves": len(gaps), **replicas, "master_repl_offset": sent})


@behind.wrong("With no replica at all")
def _(info):
    offsets = [info[f"slave{n}"]["offset"] for n in range(info["connected_slaves"])]
    return max((info["master_repl_offset"] - offset for offset in offsets), default=0)


# ---------------------------------------------------------------------------------------------
costly = YourTurn(
    "costliest",
    hint="Add each entry's duration to a `Counter` or a dictionary, under the first word of its "
    "command. Then take the greatest.",
)


@costly.starter
def _(slow):
    return max(slow, key=lambda entry: entry["duration"])["command"].split()[0]


@costly.solution
def _(slow):
    """Many fairly slow commands can hold a server up for longer than one very slow one."""
    totals = {}
    for entry in slow:
        name = entry["command"].split()[0]
        totals[name] = totals.get(name, 0) + entry["duration"]
    return max(totals, key=totals.get)


@costly.model
def _(slow):
    pairs = [(entry["command"].split()[0], entry["duration"]) for entry in slow]
    return max(dict(pairs), key=lambda name: sum(took for each, took in pairs if each == name))


@costly.check(cases=1)
def _(draw):
    """Time in all.

    Add up the durations for each command's name, whatever its arguments, and do not just count.
    """
    often, once = draw.sample(["ZRANGE", "DEL", "ZUNION", "HGETALL"], 2, 2)
    slow = [{"command": f"{often} key{n}".encode(), "duration": 20_000} for n in range(3)]
    slow.insert(draw.each([0, 3]), {"command": f"{once} key".encode(), "duration": 50_000})
    yield call(slow)
    yield call([*slow, {"command": f"{once} other".encode(), "duration": 11_000}])


@costly.wrong("do not just count")
def _(slow):
    names = [entry["command"].split()[0] for entry in slow]
    return max(names, key=names.count)
