"""Exercises 10. Sketches

Tomo wants the sketch ready for a bad day: two processes, dropped connections, and a story that
everyone shares at once. In these six exercises the hashing is done for you. You are given an
article's `slots`, one for each row. To keep the examples short, **every counter is a `u8`**: slot 3
is byte 3 of the string, and holds 0 to 255. A check shows a sketch as bytes, such as
`b'\\x05\\x00'` for the counters 5 and 0.
"""

from helpers.practice.authoring import Exercise, ZSet, call, crash, given, resend, together, wait

WIDTH, DEPTH = 3, 3
ARTICLES = ["hats", "eels", "gulls", "tides", "nests"]


def some_slots(draw):
    return [row * WIDTH + draw.integer(0, WIDTH - 1) for row in range(DEPTH)]


def some_counters(draw):
    # Small enough that Python never shows one as a letter.
    return bytes(draw.integer(0, 8) for _ in range(WIDTH * DEPTH))


def any_sketch(draw):
    """Counters, and slots in them: of any depth, empty, full, not text, and past the end."""
    return draw.each(
        [
            (bytes([5, 0, 7, 6]), [0, 2, 3]),
            (bytes([255] * 4), [0, 3]),
            (bytes([254, 255, 255]), [0, 2]),
            (bytes([200, 195, 169, 128, 127]), [0, 1, 2, 3]),
            (bytes([0, 9]), [1]),
            (bytes([9, 2, 7]), [0, 1, 2]),
            (bytes([9, 9]), [1, 40]),
            (bytes([9] * 10 + [8, 7, 6, 5]), [2, 9, 10, 11, 13]),
        ]
    )


def smallest(db, key, slots):
    counters = db.get(key, b"").ljust(max(slots) + 1, b"\0")
    return min(counters[slot] for slot in slots)


def increase(db, key, slots, amount):
    counters = bytearray(db.get(key, b"").ljust(max(slots) + 1, b"\0"))
    for slot in slots:
        counters[slot] = min(255, counters[slot] + amount)
    db[key] = bytes(counters)
    return smallest(db, key, slots)


def offer(db, key, article, estimate, keep):
    board = db.zset(key)
    board[article] = max(estimate, board.get(article, 0))
    db[key] = ZSet(board.descending()[:keep])


# ---------------------------------------------------------------------------------------------
ask = Exercise(
    "estimate",
    title="Ask the sketch",
    prompt="""
        Write `estimate(r, key, slots)`. It returns the Count-Min estimate of the article whose
        `u8` counters are at `slots` in the sketch at `key`. It must change nothing, and take one
        round trip. A missing sketch has counted nothing.
    """,
    example="""
        >>> r.set("sketch", bytes([9, 0, 2, 0, 4, 7]))
        True
        >>> estimate(r, "sketch", [0, 4]), estimate(r, "sketch", [2, 3])
        (4, 0)
    """,
    hints=[
        "Each counter holds the article's shares, plus those of others. Which is closest?",
        "`r.bitfield(key)` collects `get` calls, and `execute` sends them as one command.",
        'Slot 4 is `fields.get("u8", "#4")`. Without the `#`, 4 would be an offset in bits.',
    ],
)


@ask.starter
def _(r, key, slots):
    raise NotImplementedError


@ask.solution
def _(r, key, slots):
    """
    Collisions only ever add, so the smallest counter is the closest, and is still not too low.
    `BITFIELD` reads all of the rows in one command, and gives 0 for anything past the end of the
    string, so a missing key needs no special care.
    """
    fields = r.bitfield(key)
    for slot in slots:
        fields.get("u8", f"#{slot}")
    return min(fields.execute())


@ask.model
def _(db, key, slots):
    return smallest(db, key, slots)


@ask.check(cases=6)
def _(draw):
    """The best of the article's counters.

    Take the smallest counter. Each is a u8, and a slot's number needs a # before it.
    """
    yield given("sketch", some_counters(draw))
    yield call("sketch", some_slots(draw))


@ask.check(cases=1)
def _(draw):
    """Counters that are nearly full.

    A sketch's bytes are not text, so a plain GET can't fetch them. Use BITFIELD with u8.
    """
    yield given("sketch", bytes(draw.integer(200, 255) for _ in range(WIDTH * DEPTH)))
    yield call("sketch", some_slots(draw))


@ask.check(round_trips=1, cases=2)
def _(draw):
    """One round trip, even with no sketch.

    Put every GET in one BITFIELD.
    """
    yield call("nothing-yet", some_slots(draw))


@ask.check(round_trips=1, cases=1)
def _(draw):
    """Any sketch.

    There can be any number of rows. A slot past the end of the string holds 0.
    """
    key, (counters, slots) = draw.any_name(), any_sketch(draw)
    yield given(key, counters)
    yield call(key, slots)


@ask.also_right
def _(r, key, slots):
    return min(r.bitfield_ro(key, "u8", slots[0] * 8, [("u8", slot * 8) for slot in slots]))


@ask.wrong("Take the smallest")
def _(r, key, slots):
    fields = r.bitfield(key)
    for slot in slots:
        fields.get("u8", f"#{slot}")
    return sum(fields.execute()) // len(slots)


@ask.wrong("needs a # before it")
def _(r, key, slots):
    fields = r.bitfield(key)
    for slot in slots:
        fields.get("u8", slot)
    return min(fields.execute())


@ask.wrong("UnicodeDecodeError")
def _(r, key, slots):
    counters = (r.get(key) or "").ljust(max(slots) + 1, "\0")
    return min(ord(counters[slot]) for slot in slots)


@ask.wrong("every GET in one BITFIELD")
def _(r, key, slots):
    return min(r.bitfield(key).get("u8", f"#{slot}").execute()[0] for slot in slots)


# ---------------------------------------------------------------------------------------------
add = Exercise(
    "add_shares",
    title="Find the bugs: the vanishing hit",
    prompt="""
        `add_shares(r, key, slots, amount)` should add `amount` to each of an article's `u8`
        counters, and return its new estimate. A counter that would pass 255 should stay at 255.
        If the process dies, either every row has the shares or none has.

        With the version below, the day's biggest story suddenly fell to the bottom of the board.
        And after a crash, Tomo found a sketch whose rows added up to different totals.
    """,
    example="""
        >>> add_shares(r, "today", [0, 4], 200)
        200
        >>> add_shares(r, "today", [0, 5], 100)
        100
        >>> add_shares(r, "today", [0, 4], 1)
        201
    """,
    hints=[
        "In the example, what does slot 0 hold after the second call? What is 300 in eight bits?",
        "How many commands does the loop send? What if the process dies after the first?",
        'Make one `r.bitfield(key, default_overflow="SAT")` before the loop, and execute it after.',
    ],
    points=2,
)


@add.starter
def _(r, key, slots, amount):
    values = []
    for slot in slots:
        values += r.bitfield(key).incrby("u8", f"#{slot}", amount).execute()
    return min(values)


@add.solution
def _(r, key, slots, amount):
    """
    By default a counter wraps: 200 + 100 is stored as 44. The minimum shrugs off a counter that
    is too high, but believes one that is too low, so a single wrapped counter drags down every
    article that uses it. With `SAT`, only an article with more than 255 shares of its own is
    undercounted, and a real sketch uses `u32` to put that out of reach.

    The second bug was a command for each row. One `BITFIELD` is atomic.
    """
    fields = r.bitfield(key, default_overflow="SAT")
    for slot in slots:
        fields.incrby("u8", f"#{slot}", amount)
    return min(fields.execute())


@add.model
def _(db, key, slots, amount):
    return increase(db, key, slots, amount)


@add.check(cases=6)
def _(draw):
    """Every row counts, and the estimate comes back."""
    for _ in draw.repeat(1, 4):
        yield call("sketch", some_slots(draw), draw.integer(1, 4))


@add.check(cases=1)
def _(draw):
    """A full counter stays full.

    BITFIELD wraps round to 0 unless you ask for OVERFLOW SAT.
    """
    key, (counters, slots) = draw.any_name(), any_sketch(draw)
    yield given(key, counters)
    for amount in [1, draw.each([249, 128, 256, 1000]), 1]:
        yield call(key, slots, amount)


@add.check(cases=2)
def _(draw):
    """All of the rows or none.

    Send every INCRBY in one BITFIELD.
    """
    yield crash(call("sketch", some_slots(draw), draw.integer(1, 4)))


@add.also_right
def _(r, key, slots, amount):
    pipe = r.pipeline()
    for slot in slots:
        pipe.execute_command("BITFIELD", key, "OVERFLOW", "SAT", "INCRBY", "u8", slot * 8, amount)
    return min(value for [value] in pipe.execute())


@add.wrong("OVERFLOW SAT")
def _(r, key, slots, amount):
    fields = r.bitfield(key)
    for slot in slots:
        fields.incrby("u8", f"#{slot}", amount)
    return min(fields.execute())


@add.wrong("left the job half done")
def _(r, key, slots, amount):
    values = []
    for slot in slots:
        values += r.bitfield(key).incrby("u8", f"#{slot}", amount, overflow="SAT").execute()
    return min(values)


@add.wrong("not what the exercise asks for")
def _(r, key, slots, amount):
    fields = r.bitfield(key, default_overflow="SAT")
    for slot in slots:
        fields.incrby("u8", f"#{slot}", amount)
    values = fields.execute()
    return min(values[0], values[-1])


# ---------------------------------------------------------------------------------------------
nominate = Exercise(
    "nominate",
    title="A short list",
    prompt="""
        Write `nominate(r, key, article, estimate, keep)`. It offers an article to the sorted set
        of candidates at `key`, with `estimate` as its score, and leaves only the `keep` highest
        (`keep` is at least 1; ties go in Redis's order). It returns nothing.

        Estimates can arrive out of order, or at the same moment, and a score on the list must never
        go down. A crash must not leave the list too long.
    """,
    example="""
        >>> for article, estimate in [("hats", 5), ("eels", 2), ("gulls", 3), ("hats", 4)]:
        ...     nominate(r, "candidates", article, estimate, 2)
        >>> r.zrange("candidates", 0, -1, desc=True, withscores=True)
        [('hats', 5.0), ('gulls', 3.0)]
    """,
    hints=[
        "An estimate is already a total, so it replaces the score. Which option only ever raises?",
        "`ZREMRANGEBYRANK` counts from the lowest, and includes its end. -1 is the best article.",
        "Put `zadd(..., gt=True)` and a trim from `0` to `-keep - 1` in one transaction.",
    ],
    points=2,
)


@nominate.starter
def _(r, key, article, estimate, keep):
    raise NotImplementedError


@nominate.solution
def _(r, key, article, estimate, keep):
    """
    The sketch does the adding, so the list takes `ZADD` and not `ZINCRBY`. An article's counters
    only grow, which makes the larger of two estimates the newer, and `GT` keeps it. Adding first
    and trimming afterwards saves asking whether the article deserves a place: if it doesn't, it
    is the one that gets trimmed.
    """
    pipe = r.pipeline()
    pipe.zadd(key, {article: estimate}, gt=True)
    pipe.zremrangebyrank(key, 0, -keep - 1)
    pipe.execute()


@nominate.model
def _(db, key, article, estimate, keep):
    offer(db, key, article, estimate, keep)


@nominate.check(cases=8)
def _(draw):
    """The best few stay.

    Exactly `keep` articles stay on a full list. The trim includes both of its ends.
    """
    keep = draw.integer(1, 3)
    for article in draw.sample(ARTICLES, 2, 5):
        yield call("candidates", article, draw.integer(1, 9), keep)


@nominate.check(cases=3)
def _(draw):
    """The highest estimate is the score.

    An estimate is a total, not an amount to add, and an older one must not replace a newer.
    """
    for estimate in [draw.integer(3, 5), draw.integer(6, 9), draw.integer(1, 5)]:
        yield call("candidates", "hats", estimate, 2)


@nominate.check(cases=2)
def _(draw):
    """A crash never leaves the list too long."""
    yield given("candidates", ZSet(hats=5, eels=2))
    yield crash(call("candidates", "gulls", draw.integer(3, 9), 2))


@nominate.check(cases=2)
def _(draw):
    """Two estimates at the same moment."""
    first, second = draw.sample(range(1, 9), 2, 2)
    yield together(call("candidates", "hats", first, 2), call("candidates", "hats", second, 2))


@nominate.check(cases=1)
def _(draw):
    """Ties, and a list that is too long already.

    Every call trims the list to keep, even one that raises no score. An estimate can be 0.
    """
    key, article = draw.any_name(), draw.any_name()
    for estimate, keep in [(0, 5), (5, 3), (4, 1), (9, 2), (255, 4)]:
        yield given(key, ZSet({"eels": 5, "hats": 5, "gulls": 7, "ada": 5}))
        yield call(key, article, estimate, keep)
        yield call(key, article, 0, 1)


@nominate.also_right
def _(r, key, article, estimate, keep):
    script = """
        redis.call('ZADD', KEYS[1], 'GT', ARGV[2], ARGV[1])
        while redis.call('ZCARD', KEYS[1]) > tonumber(ARGV[3]) do redis.call('ZPOPMIN', KEYS[1]) end
    """
    r.eval(script, 1, key, article, estimate, keep)


@nominate.wrong("includes both of its ends")
def _(r, key, article, estimate, keep):
    r.pipeline().zadd(key, {article: estimate}, gt=True).zremrangebyrank(key, 0, -keep).execute()


@nominate.wrong("not an amount to add")
def _(r, key, article, estimate, keep):
    r.pipeline().zincrby(key, estimate, article).zremrangebyrank(key, 0, -keep - 1).execute()


@nominate.wrong("must not replace a newer")
def _(r, key, article, estimate, keep):
    r.pipeline().zadd(key, {article: estimate}).zremrangebyrank(key, 0, -keep - 1).execute()


@nominate.wrong("left the job half done")
def _(r, key, article, estimate, keep):
    r.zadd(key, {article: estimate}, gt=True)
    r.zremrangebyrank(key, 0, -keep - 1)


# ---------------------------------------------------------------------------------------------
day = Exercise(
    "day_estimate",
    title="Make it one round trip: a day of sketches",
    prompt="""
        `day_estimate(r, keys, slots)` returns an article's estimate over the hourly sketches at
        `keys`: the sum of its estimate for each hour. A quiet hour may have no key.

        The version below is right, but for 24 hours and four rows it makes 96 round trips. Make it
        one, and fetch only the article's own counters. (A `bitfield` made from a pipeline still
        needs its own `execute`, which only queues it.)
    """,
    example="""
        >>> r.mset({"13:00": bytes([9, 0, 2, 0]), "14:00": bytes([3, 0, 8, 0])})
        True
        >>> day_estimate(r, ["12:00", "13:00", "14:00"], [0, 2])
        5
    """,
    hints=[
        "One `BITFIELD` can read many counters, but only from one key. What carries many commands?",
        "For each key, make a `pipe.bitfield(key)`, give it a `get` for each slot, and execute it.",
        "The pipeline's own `execute` then returns a list of counters for each hour.",
    ],
    points=2,
)


@day.starter
def _(r, keys, slots):
    total = 0
    for key in keys:
        total += min(r.bitfield(key).get("u8", f"#{slot}").execute()[0] for slot in slots)
    return total


@day.solution
def _(r, keys, slots):
    """
    There are two kinds of `execute` here. Each `BITFIELD`'s puts it in the pipeline, and the
    pipeline's sends them all.

    Take each hour's minimum *before* adding. Adding each row up first is never too low either,
    but it has to settle on one row for the whole day. In the example that gives 10, where
    choosing the best row for each hour gives 5.
    """
    pipe = r.pipeline()
    for key in keys:
        fields = pipe.bitfield(key)
        for slot in slots:
            fields.get("u8", f"#{slot}")
        fields.execute()
    return sum(min(counters) for counters in pipe.execute())


@day.model
def _(db, keys, slots):
    return sum(smallest(db, key, slots) for key in keys)


@day.check(cases=8)
def _(draw):
    """The sum of each hour's estimate.

    Take the minimum within each hour, and then add the hours up.
    """
    yield given("13:00", bytes([8, 8, 8, 1, 1, 1, 5, 5, 5]))
    yield given("14:00", some_counters(draw))
    yield given("15:00", bytes([2, 2, 2, 7, 7, 7, 5, 5, 5]))
    yield call(["12:00", "13:00", "14:00", "15:00"], some_slots(draw))


@day.check(round_trips=1, max_fetched=6, max_bytes=48, cases=2)
def _(draw):
    """One round trip, for just these counters.

    Queue a BITFIELD for each hour in one pipeline. A real sketch is too big to fetch whole.
    """
    for key in ["13:00", "14:00"]:
        yield given(key, some_counters(draw) * 10)
    yield call(["13:00", "14:00"], [slot * 10 for slot in some_slots(draw)])


@day.check(round_trips=1, cases=1)
def _(draw):
    """Busy hours, quiet hours and no hours.

    A counter goes up to 255, where its byte is not text, and a day's sum goes further.
    """
    counters, slots = any_sketch(draw)
    keys = [f"{hour}:00" for hour in range(draw.each([3, 24]))]
    for key in keys[:2] + keys[3:][-1:]:
        yield given(key, counters)
    yield call(keys, slots)
    yield call([], slots)


@day.also_right
def _(r, keys, slots):
    script = """
        local total = 0
        for _, key in ipairs(KEYS) do
          local least = 255
          for _, slot in ipairs(ARGV) do
            least = math.min(least, redis.call('BITFIELD', key, 'GET', 'u8', '#' .. slot)[1])
          end
          total = total + least
        end
        return total
    """
    return r.eval(script, len(keys), *keys, *slots)


@day.wrong("minimum within each hour")
def _(r, keys, slots):
    pipe = r.pipeline()
    for key in keys:
        fields = pipe.bitfield(key)
        for slot in slots:
            fields.get("u8", f"#{slot}")
        fields.execute()
    return min(sum(row) for row in zip(*pipe.execute(), strict=True))


@day.wrong("in one pipeline")
def _(r, keys, slots):
    total = 0
    for key in keys:
        fields = r.bitfield(key)
        for slot in slots:
            fields.get("u8", f"#{slot}")
        total += min(fields.execute())
    return total


@day.wrong("A counter goes up to 255")
def _(r, keys, slots):
    pipe = r.pipeline()
    for key in keys:
        pipe.execute_command("BITFIELD", key, *[w for n in slots for w in ("GET", "i8", n * 8)])
    return sum(map(min, pipe.execute()))


# ---------------------------------------------------------------------------------------------
top = Exercise(
    "day_top",
    title="Find the bug: the steady article",
    prompt="""
        Each of `keys` is an hour's sketch, and its candidates are at `f"{key}:candidates"`.
        `day_top(r, keys, slots_of, n)` should return the best `n` of the articles on any of those
        lists, as `(article, estimate)` pairs. An estimate is for all of the hours, as in the last
        exercise. Higher estimates come first, and ties run from Z to A. `slots_of[article]` stands
        in for the hash: look up only names that you found on a list.

        With the version below, an article that does well all day loses to one that had a single
        good hour, and some scores are *below* the true count. Mend it, without writing to Redis.
    """,
    example="""
        >>> r.mset({"13:00": bytes([5, 0, 5, 0]), "14:00": bytes([4, 6, 4, 6])})
        True
        >>> r.zadd("13:00:candidates", {"hats": 5}), r.zadd("14:00:candidates", {"eels": 6})
        (1, 1)
        >>> day_top(r, ["13:00", "14:00"], {"hats": [0, 2], "eels": [1, 3]}, 2)
        [('hats', 9), ('eels', 6)]
    """,
    hints=[
        "In the example, hats had 4 shares at 14:00. Where is that 4 stored, and where is it not?",
        "Use the lists for their names alone. Then ask *every* hour's sketch about every name.",
        "Keep the `zunion`, without scores, and the sorting. Get each total as `day_estimate` did.",
    ],
    points=2,
)


@top.starter
def _(r, keys, slots_of, n):
    totals = r.zunion([f"{key}:candidates" for key in keys], withscores=True)
    return sorted(totals, key=lambda pair: (pair[1], pair[0]), reverse=True)[:n]


@top.solution
def _(r, keys, slots_of, n):
    """
    A list has no score for an hour in which the article missed the cut, but that hour's sketch
    still counted it. So the lists say whom to ask about, and the sketches say how many. Every
    candidate has to be asked about before any is dropped, since the lists' scores don't tell us
    who will win.
    """
    names = r.zunion([f"{key}:candidates" for key in keys])
    pipe = r.pipeline()
    for name in names:
        for key in keys:
            fields = pipe.bitfield(key)
            for slot in slots_of[name]:
                fields.get("u8", f"#{slot}")
            fields.execute()
    replies = iter(pipe.execute())
    totals = [(name, sum(min(next(replies)) for _ in keys)) for name in names]
    return sorted(totals, key=lambda pair: (pair[1], pair[0]), reverse=True)[:n]


@top.model
def _(db, keys, slots_of, n):
    names = {name for key in keys for name in db.zset(f"{key}:candidates")}
    totals = {name: sum(smallest(db, key, slots_of[name]) for key in keys) for name in names}
    return ZSet(totals).descending()[:n]


def sketched_hours(shares_by_hour, slots_of, keep):
    db = {}
    for key, counts in shares_by_hour.items():
        latest = ZSet({name: increase(db, key, slots_of[name], n) for name, n in counts.items()})
        yield given(key, db[key])
        yield given(f"{key}:candidates", ZSet(latest.descending()[:keep]))


@top.check(cases=3)
def _(draw):
    """A steady article beats a brief one.

    Ask every hour's sketch about every candidate, and only then choose the best n.
    """
    slots_of = {"hats": [0, 2], "eels": [1, 3]}
    hours = {"13:00": {"hats": 5}, "14:00": {"hats": draw.integer(3, 5), "eels": 6}}
    yield from sketched_hours(hours, slots_of, keep=1)
    yield call(list(hours), slots_of, 1)


@top.check(cases=8)
def _(draw):
    """Only candidates are ranked.

    The names come from the lists: a real hash can't list the articles. Ties run from Z to A.
    """
    slots_of = {name: some_slots(draw) for name in ARTICLES[:4]}
    hours = {
        key: {name: draw.integer(1, 2) for name in draw.sample(list(slots_of), 1, 3)}
        for key in ["13:00", "14:00"]
    }
    yield from sketched_hours(hours, slots_of, keep=draw.integer(1, 2))
    yield call(["12:00", *hours], slots_of, draw.choice([4, 2, 0]))


@top.check(forbid=["ZUNIONSTORE", "ZRANGESTORE", "ZADD", "ZINCRBY", "SET", "DEL"], cases=1)
def _(draw):
    """Busy hours and ties, without a write.

    Counters go up to 255. An hour whose list is empty still has a sketch to ask.
    """
    odd, busy = f"x{draw.any_name()}", draw.each([200, 255, 9])
    slots_of = {"eels": [0, 4], "hats": [1, 5], odd: [2, 6], "gulls": [3, 7]}
    for key in ["13:00", "14:00", "15:00"]:
        yield given(key, bytes([busy, busy, 3, 0, 255, busy, 4, 1]))
    yield given("13:00:candidates", ZSet({"eels": busy, odd: 3, "gulls": 0, "hats": 1}))
    yield given("14:00:candidates", ZSet({"hats": busy}))
    for n in [1, 3, 9, 0]:
        yield call(["13:00", "14:00", "15:00"], slots_of, n)
    yield call(["12:00", "15:00"], slots_of, 2)


@top.check(cases=1)
def _(draw):
    """Last on every list, and first for the day.

    Read the whole of each list, however small n is.
    """
    slots_of = {name: [slot] for slot, name in enumerate(["hats", "eels", "gulls", "tides", "fog"])}
    hours = {"13:00": {"hats": 6, "eels": 5, "fog": 4}, "14:00": {"gulls": 6, "tides": 5, "fog": 4}}
    yield from sketched_hours(hours, slots_of, keep=3)
    yield call(list(hours), slots_of, 1)


@top.also_right
def _(r, keys, slots_of, n):
    totals = {name: 0 for key in keys for name in r.zrange(f"{key}:candidates", 0, -1)}
    for key in keys:
        for name in totals:
            reads = [word for slot in slots_of[name] for word in ("GET", "u8", slot * 8)]
            totals[name] += min(r.execute_command("BITFIELD", key, *reads))
    return [(name, total) for total, name in sorted((t, a) for a, t in totals.items())[::-1][:n]]


@top.wrong("only then choose the best n")
def _(r, keys, slots_of, n):
    totals = dict.fromkeys(r.zunion([f"{key}:candidates" for key in keys])[::-1][:n], 0)
    for key in keys:
        for name in totals:
            reads = [word for slot in slots_of[name] for word in ("GET", "u8", slot * 8)]
            totals[name] += min(r.execute_command("BITFIELD", key, *reads))
    return sorted(totals.items(), key=lambda pair: (pair[1], pair[0]), reverse=True)


@top.wrong("names come from the lists")
def _(r, keys, slots_of, n):
    totals = dict.fromkeys(slots_of, 0)
    for key in keys:
        for name in totals:
            reads = [word for slot in slots_of[name] for word in ("GET", "u8", slot * 8)]
            totals[name] += min(r.execute_command("BITFIELD", key, *reads))
    return sorted(totals.items(), key=lambda pair: (pair[1], pair[0]), reverse=True)[:n]


@top.wrong("the whole of each list")
def _(r, keys, slots_of, n):
    def counter(key, slot):
        return r.bitfield(key).get("u8", f"#{slot}").execute()[0]

    names = {name for key in keys for name in r.zrevrange(f"{key}:candidates", 0, n - 1)}
    totals = [
        (name, sum(min(counter(key, slot) for slot in slots_of[name]) for key in keys))
        for name in names
    ]
    return sorted(totals, key=lambda pair: (pair[1], pair[0]), reverse=True)[:n]


# ---------------------------------------------------------------------------------------------
once = Exercise(
    "count_if_new",
    title="Count it once",
    prompt="""
        A share that is counted twice can't safely be taken out of a sketch, so it must not go in
        twice. Write `count_if_new(r, share_id, article, slots)`, which returns nothing.

        If the key `f"seen:{share_id}"` exists, it changes nothing. Otherwise it:

        - sets that key to `1`, to expire in 600 seconds;
        - adds 1 to the article's `u8` counters in `sketch`, stopping at 255;
        - gives the article its new estimate as its score in `candidates`, and trims that to the
          best 2.

        The request may be delivered twice, two processes may have the same share, and a process
        may die at any point. Each share must be counted completely and once, or not at all.
    """,
    example="""
        >>> gone = r.delete("sketch", "candidates")  # Start afresh.
        >>> for share_id in ["s1", "s2", "s1"]:
        ...     count_if_new(r, share_id, "hats", [0, 4])
        >>> r.zscore("candidates", "hats"), r.ttl("seen:s1")
        (2.0, 600)
    """,
    hints=[
        "Two steps depend on a reply: whether to count, and which score to store. A transaction "
        "can't look at its own replies, but a script can.",
        "`SET key 1 NX EX 600` tests and marks at once. In Lua, its reply is false if the key was "
        "there. Pass the three keys in `KEYS`, and the article and then the slots in `ARGV`.",
        "Loop with `for i = 2, #ARGV do ... end`. `'#' .. ARGV[i]` joins text. `BITFIELD` replies "
        "with a list, so take its `[1]`, and keep the `math.min` of those.",
    ],
    points=3,
)


@once.starter
def _(r, share_id, article, slots):
    raise NotImplementedError


@once.solution
def _(r, share_id, article, slots):
    """
    The mark and the count have to be one step. Mark first and then die, and the share is lost,
    because the retry looks like a repeat. Count first and then die, and it is counted twice. A
    script leaves no gap between them, and makes the decision on the server, where a resent request
    meets the mark that its first delivery left. Inside a script, a `BITFIELD` for each row is fine.
    """
    script = """
        if not redis.call('SET', KEYS[1], 1, 'NX', 'EX', 600) then return end
        local estimate = 255
        for i = 2, #ARGV do
          local slot = '#' .. ARGV[i]
          local reply = redis.call('BITFIELD', KEYS[2], 'OVERFLOW', 'SAT', 'INCRBY', 'u8', slot, 1)
          estimate = math.min(estimate, reply[1])
        end
        redis.call('ZADD', KEYS[3], estimate, ARGV[1])
        redis.call('ZREMRANGEBYRANK', KEYS[3], 0, -3)
    """
    r.eval(script, 3, f"seen:{share_id}", "sketch", "candidates", article, *slots)


@once.model
def _(db, share_id, article, slots):
    seen = f"seen:{share_id}"
    if seen not in db:
        db[seen] = 1
        db.expire(seen, 600)
        offer(db, "candidates", article, increase(db, "sketch", slots, 1), keep=2)


@once.check(cases=5)
def _(draw):
    """Shares reach the sketch and the list.

    The score is the smallest of the article's new counters, and only two candidates stay.
    """
    slots_of = {name: some_slots(draw) for name in ARTICLES[:3]}
    yield given("sketch", some_counters(draw))
    for number, name in enumerate([*slots_of, draw.choice(list(slots_of))]):
        yield call(f"s{number}", name, slots_of[name])


@once.check(cases=1)
def _(draw):
    """A full counter stays full, and a long list is cut to two.

    BITFIELD wraps round to 0 unless you ask for OVERFLOW SAT. There can be any number of rows.
    """
    counters, slots = any_sketch(draw)
    share_id, article = draw.any_name(), draw.any_name()
    yield given("sketch", counters)
    yield given("candidates", ZSet(draw.each([{}, {"eels": 6, "hats": 6, "gulls": 1}])))
    for suffix in ["", "", "2"]:
        yield call(share_id + suffix, article, slots)


@once.check(cases=2)
def _(draw):
    """An id is remembered for ten minutes.

    A repeat changes nothing, not even the TTL of its mark.
    """
    slots = some_slots(draw)
    for seconds in [0, draw.any_pause(600), 601]:
        yield wait(seconds)
        yield call("s1", "hats", slots)


@once.check(cases=1)
def _(draw):
    """A crash never leaves a share half counted."""
    same = call("s1", "hats", some_slots(draw))
    if draw.each([False, True]):  # A repeat that counts and then undoes can die in between.
        yield same
    yield crash(same)


@once.check(cases=1)
def _(draw):
    """Two processes at once, with the same share or not."""
    slots = some_slots(draw)
    yield together(call("s1", "hats", slots), call(draw.each(["s1", "s2"]), "hats", slots))


@once.check(cases=1)
def _(draw):
    """The request is delivered twice.

    Test the mark on the server, in the same step that counts.
    """
    yield resend(call("s1", "hats", some_slots(draw)))


@once.also_right
def _(r, share_id, article, slots):
    script = """
        if redis.call('EXISTS', KEYS[1]) == 1 then return 0 end
        local counters = redis.call('BITFIELD', KEYS[2], 'OVERFLOW', 'SAT', unpack(ARGV, 2))
        redis.call('ZADD', KEYS[3], 'GT', math.min(unpack(counters)), ARGV[1])
        redis.call('ZRANGESTORE', KEYS[3], KEYS[3], -2, -1)
        redis.call('SETEX', KEYS[1], 600, 1)
    """
    words = [word for slot in slots for word in ("INCRBY", "u8", f"#{slot}", 1)]
    r.register_script(script)([f"seen:{share_id}", "sketch", "candidates"], [article, *words])


@once.wrong("left the job half done")
def _(r, share_id, article, slots):
    if r.set(f"seen:{share_id}", 1, nx=True, ex=600):
        fields = r.bitfield("sketch", default_overflow="SAT")
        for slot in slots:
            fields.incrby("u8", f"#{slot}", 1)
        r.zadd("candidates", {article: min(fields.execute())}, gt=True)
        r.zremrangebyrank("candidates", 0, -3)


@once.wrong("Another client can run between")
def _(r, share_id, article, slots):
    script = """
        local counters = redis.call('BITFIELD', KEYS[2], 'OVERFLOW', 'SAT', unpack(ARGV, 2))
        redis.call('ZADD', KEYS[3], math.min(unpack(counters)), ARGV[1])
        redis.call('ZREMRANGEBYRANK', KEYS[3], 0, -3)
        redis.call('SET', KEYS[1], 1, 'EX', 600)
    """
    words = [word for slot in slots for word in ("INCRBY", "u8", f"#{slot}", 1)]
    if not r.exists(f"seen:{share_id}"):
        r.eval(script, 3, f"seen:{share_id}", "sketch", "candidates", article, *words)
