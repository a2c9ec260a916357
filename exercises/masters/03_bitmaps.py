"""Exercises 3. Bitmaps

The fish are flowing, and Ines has more questions than ever. Unless an exercise says otherwise, a
day's bitmap is at a key such as `came:2026-03-02`, and a player's offset is their id.
"""

from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from helpers.practice.authoring import Bits, Exercise, call, crash, given, together

MONDAY = date(2026, 3, 2)


def days_from(first, last):
    return [first + timedelta(days=n) for n in range((last - first).days + 1)]


# ---------------------------------------------------------------------------------------------
fish = Exercise(
    "claim_fish",
    title="One fish a day",
    prompt="""
        Write `claim_fish(r, user_id, when, zone)`. It sets the player's bit in `came:<date>`, and
        returns `True` if this is their first visit of that day, or else `False`.

        `when` is a datetime in UTC. The date is the one on the calendar in `zone`, which is a name
        such as `"America/New_York"`. A player who opens two tabs at once still gets one fish.
    """,
    example="""
        >>> from datetime import UTC, datetime
        >>> when = datetime(2026, 3, 2, 4, 30, tzinfo=UTC)
        >>> claim_fish(r, 7, when, "America/New_York"), claim_fish(r, 7, when, "America/New_York")
        (True, False)
        >>> r.getbit("came:2026-03-01", 7)
        1
    """,
    hints=[
        "Import `ZoneInfo` from `zoneinfo`. Then `when.astimezone(ZoneInfo(zone))` is the same "
        "moment on that zone's clocks.",
        "You need only one command. What does `SETBIT` reply?",
        "It replies with the old bit, so the fish is due when the reply is 0.",
    ],
)


@fish.starter
def _(r, user_id, when, zone):
    raise NotImplementedError


@fish.solution
def _(r, user_id, when, zone):
    """
    Convert the moment first and take the date second. Then `SETBIT` both records the visit and
    says whether it was the first. With `GETBIT` and then `SETBIT`, two tabs could both read 0
    before either wrote, and both would get a fish.
    """
    day = when.astimezone(ZoneInfo(zone)).date()
    return r.setbit(f"came:{day}", user_id, 1) == 0


@fish.model
def _(db, user_id, when, zone):
    came = db.setdefault(f"came:{when.astimezone(ZoneInfo(zone)).date()}", Bits())
    first = user_id not in came
    came.add(user_id)
    return first


NOON = datetime(2026, 3, 2, 12, tzinfo=UTC)


@fish.check(cases=8)
def _(draw):
    """Only the first visit of a day earns a fish.

    SETBIT replies with what the bit was before, so 0 means a first visit.
    """
    when = NOON
    for _ in draw.repeat(2, 5):
        yield call(draw.choice([0, 7, 20]), when, "UTC")
        when += timedelta(days=draw.integer(0, 1))
    for user_id in [0, 1, 0]:
        yield call(user_id, when, "UTC")


@fish.check(cases=1)
def _(draw):
    """Whose midnight.

    Convert the moment to the named zone before taking its date. Its clocks change in summer.
    """
    zone = draw.each(["America/New_York", "Asia/Kolkata", "Pacific/Auckland"])
    user_id = draw.integer(0, 2000)
    # Winter, summer, the midnights on each side of New York's changes of clock, and a New Year.
    for month, day in [(3, 2), (7, 2), (3, 8), (3, 9), (11, 1), (11, 2), (1, 1)]:
        midnight = datetime(2026, month, day, tzinfo=ZoneInfo(zone)).astimezone(UTC)
        yield call(user_id, midnight - timedelta(seconds=1), zone)
        yield call(user_id, midnight, zone)


@fish.check(cases=2)
def _(draw):
    """Two tabs at once.

    One command can both set the bit and tell you what it was.
    """
    user_id = draw.integer(0, 20)
    yield together(call(user_id, NOON, "UTC"), call(user_id + draw.each([0, 1]), NOON, "UTC"))


@fish.also_right
def _(r, user_id, when, zone):
    key = f"came:{when.astimezone(ZoneInfo(zone)):%Y-%m-%d}"
    return r.bitfield(key).set("u1", user_id, 1).execute() == [0]


@fish.wrong("what the bit was before")
def _(r, user_id, when, zone):
    return r.setbit(f"came:{when.astimezone(ZoneInfo(zone)).date()}", user_id, 1) == 1


@fish.wrong("before taking its date")
def _(r, user_id, when, zone):
    return r.setbit(f"came:{when.date()}", user_id, 1) == 0


@fish.wrong("Another client can run between")
def _(r, user_id, when, zone):
    key = f"came:{when.astimezone(ZoneInfo(zone)).date()}"
    if r.getbit(key, user_id):
        return False
    r.setbit(key, user_id, 1)
    return True


@fish.wrong("Its clocks change in summer")
def _(r, user_id, when, zone):
    local = when + ZoneInfo(zone).utcoffset(when.replace(tzinfo=None))
    return r.setbit(f"came:{local.date()}", user_id, 1) == 0


# ---------------------------------------------------------------------------------------------
who = Exercise(
    "who_came",
    title="Find the bugs: the wrong players got the hat",
    prompt="""
        `who_came(r, key)` should return the ids in the bitmap at `key` as a list, lowest first, or
        `[]` if there is no such key. Fetch the bitmap in **one round trip**.

        The version below sometimes names the wrong players, and sometimes raises an error. It has
        three bugs.
    """,
    example="""
        >>> for user_id in [2, 3, 5, 7, 8]:
        ...     old = r.setbit("today", user_id, 1)
        >>> who_came(r, "today"), who_came(r, "tomorrow")
        ([2, 3, 5, 7, 8], [])
    """,
    hints=[
        "Which end of a byte is offset 0? Is every bitmap valid text? Does every day have a key?",
        '`r.execute_command("GET", key, NEVER_DECODE=True)` gives the bytes untouched, or `None`.',
        "The first bit of a byte is worth 128, so test it with `128 >> place`.",
    ],
    points=2,
)


@who.starter
def _(r, key):
    ids = []
    for number, byte in enumerate(r.get(key).encode()):
        for place in range(8):
            if byte & (1 << place):
                ids.append(number * 8 + place)
    return ids


@who.solution
def _(r, key):
    """
    - Redis numbers a byte's bits from the left, so place 0 is worth 128. `1 << place` mirrors each
      group of eight players. The *count* stays right, which is how this bug gets past a test.
    - `r.get` decodes the reply as UTF-8, and fails before `.encode()` can undo it. The bytes must
      never be decoded at all.
    - A day on which nobody came has no key, and `GET` replies with `None`.
    """
    ids = []
    for number, byte in enumerate(r.execute_command("GET", key, NEVER_DECODE=True) or b""):
        for place in range(8):
            if byte & (128 >> place):
                ids.append(number * 8 + place)
    return ids


@who.model
def _(db, key):
    return sorted(db.get(key, ()))


@who.check(round_trips=1, cases=8)
def _(draw):
    """The right players, in one round trip.

    Offset 0 is the leftmost bit of the first byte, the one worth 128.
    """
    yield given("today", Bits(draw.sample([n for n in range(40) if n % 8], 1, 5)))
    yield call("today")


@who.check(round_trips=1, cases=5)
def _(draw):
    """A bitmap that is not text.

    The client decodes replies unless you pass NEVER_DECODE=True to execute_command.
    """
    yield given("today", Bits([0, *draw.sample(range(1, 90), 0, 8)]))
    yield call("today")


@who.check(round_trips=1, cases=1)
def _(draw):
    """A day when nobody came.

    GET of a missing key gives None, and the answer is an empty list.
    """
    yield call(draw.choice(["today", "tomorrow"]))


@who.check(round_trips=1, cases=1)
def _(draw):
    """Any bitmap.

    Go through every byte: full ones, empty ones, and pairs that happen to spell a letter.
    """
    key = draw.any_name()
    yield given(key, draw.any_bits())
    yield call(key)
    yield given(key, Bits(draw.each([[2, 10, 12, 14], [4, 6, 10], [20_000]])))
    yield call(key)


@who.check(round_trips=1, cases=1)
def _(draw):
    """A busy day.

    Thousands of players may come. Lua's unpack stops at 8,000 values.
    """
    yield given("today", b"\xff" * 1010)
    yield call("today", returns=list(range(8080)))


@who.also_right
def _(r, key):
    data = r.execute_command("GETRANGE", key, 0, -1, NEVER_DECODE=True)
    digits = "".join(f"{byte:08b}" for byte in data)
    return [offset for offset, digit in enumerate(digits) if digit == "1"]


@who.wrong("the one worth 128")
def _(r, key):
    data = r.execute_command("GET", key, NEVER_DECODE=True) or b""
    return [n for n in range(len(data) * 8) if data[n // 8] & (1 << n % 8)]


@who.wrong("A bitmap that is not text")
def _(r, key):
    data = (r.get(key) or "").encode()
    return [n for n in range(len(data) * 8) if data[n // 8] & (128 >> n % 8)]


@who.wrong("A day when nobody came")
def _(r, key):
    data = r.execute_command("GET", key, NEVER_DECODE=True)
    return [n for n in range(len(data) * 8) if data[n // 8] & (128 >> n % 8)]


@who.wrong("A busy day")
def _(r, key):
    script = """
        local bytes, ids = redis.call('GET', KEYS[1]) or '', {}
        for id = 0, #bytes * 8 - 1 do
            local byte = bytes:byte(math.floor(id / 8) + 1)
            if bit.band(byte, bit.rshift(128, id % 8)) > 0 then ids[#ids + 1] = id end
        end
        return {unpack(ids)}
    """
    return r.eval(script, 1, key)


# ---------------------------------------------------------------------------------------------
absent = Exercise(
    "count_absent",
    title="We miss you",
    prompt="""
        The game has `players` players, with ids from 0 to `players - 1`. Write
        `count_absent(r, key, players)`, which returns how many of them are *not* in the bitmap at
        `key`. `players` may be 0.

        Tomo's test accounts have higher ids. They check in too, and must make no difference. Use
        at most **one round trip**, don't fetch the bitmap, and leave no new key behind.
    """,
    example="""
        >>> for user_id in [2, 3, 5, 7, 11, 100]:
        ...     old = r.setbit("sunday", user_id, 1)
        >>> count_absent(r, "sunday", 100)
        95
    """,
    hints=[
        "It is easier to count the players who came.",
        '`r.bitcount(key, start, end, "BIT")` counts a range of offsets, with both ends included.',
        "With no players, the end would be -1. What does that mean to Redis?",
    ],
    points=2,
)


@absent.starter
def _(r, key, players):
    raise NotImplementedError


@absent.solution
def _(r, key, players):
    """
    The bitmap doesn't know how many players there are, so `NOT` can't help. Count those who came
    and subtract. The range keeps the test accounts out, provided that it is in bits and stops at
    `players - 1`. For no players that would be `0` to `-1`, the whole bitmap, just as in `ZRANGE`.
    """
    if players == 0:
        return 0
    return players - r.bitcount(key, 0, players - 1, "BIT")


@absent.model
def _(db, key, players):
    return len(set(range(players)) - db.get(key, set()))


@absent.check(round_trips=1, cases=10)
def _(draw):
    """Everyone who stayed away.

    The bitmap may end long before the last player's id, or not exist. Those players are absent too.
    """
    yield given("today", Bits(draw.sample(range(12), 0, 5)))
    yield call("today", draw.integer(17, 100))


@absent.check(round_trips=1, cases=10)
def _(draw):
    """Test accounts make no difference.

    Count offsets 0 to players - 1. A range includes its end, and is in bytes unless you say BIT.
    """
    players = draw.integer(1, 30)
    yield given("today", Bits([players, players - 1, *draw.sample(range(60), 0, 6)]))
    yield call("today", players)


@absent.check(round_trips=1, cases=2)
def _(draw):
    """No players yet.

    An end of -1 means the last bit, so 0 to -1 is the whole bitmap.
    """
    yield given("today", Bits([draw.any_integer(0, 30)]))
    yield call("today", 0)


@absent.check(round_trips=1, max_bytes=100, cases=1)
def _(draw):
    """Any bitmap, counted where it is.

    Let Redis count. The last player can be anywhere in a byte, or far past the bitmap's end.
    """
    key, came = draw.any_name(), draw.any_bits()
    yield given(key, came)
    for players in [1, 7, 8, 9, 64, 4000]:
        yield call(key, players)
    yield given(key, Bits([*came, 9000, 20_000]))
    yield call(key, 10_000)


@absent.check(max_keys=1, cases=1)
def _(draw):
    """Everybody came, or nobody.

    Leave no new key behind. A bitmap that holds only zeros is still a key.
    """
    yield given("sunday", Bits(draw.each([range(8), [9]])))
    for key, players in [("sunday", 8), ("monday", 8), ("monday", 0)]:
        yield call(key, players)


@absent.also_right
def _(r, key, players):
    everyone, testers = r.pipeline().bitcount(key).bitcount(key, players, -1, "BIT").execute()
    return players - (everyone - testers)


@absent.wrong("Those players are absent too")
def _(r, key, players):
    pipe = r.pipeline().bitop("NOT", "scratch", key).bitcount("scratch", 0, players - 1, "BIT")
    return pipe.delete("scratch").execute()[1]


@absent.wrong("in bytes unless you say BIT")
def _(r, key, players):
    return players - r.bitcount(key, 0, players - 1) if players else 0


@absent.wrong("0 to -1 is the whole bitmap")
def _(r, key, players):
    return players - r.bitcount(key, 0, players - 1, "BIT")


@absent.wrong("No players yet")
def _(r, key, players):
    return players - r.bitcount(key, 0, max(players - 1, 0), "BIT")


@absent.wrong("Let Redis count")
def _(r, key, players):
    data = r.execute_command("GET", key, NEVER_DECODE=True) or b""
    return players - "".join(f"{byte:08b}" for byte in data)[:players].count("1")


# ---------------------------------------------------------------------------------------------
longest = Exercise(
    "longest_streak",
    title="Make it one round trip: the longest streak",
    prompt="""
        `longest_streak(r, user_id, first_day, last_day)` returns the most days in a row on which
        the player came, between those two dates. Both are included, and `first_day` is never after
        `last_day`.

        The code below is right, but a year's review waits for Redis 365 times. Make it
        **one round trip**.
    """,
    example="""
        >>> from datetime import date
        >>> for day in ["02", "03", "04", "06"]:
        ...     old = r.setbit(f"came:2026-03-{day}", 8, 1)
        >>> longest_streak(r, 8, date(2026, 3, 1), date(2026, 3, 6))
        3
    """,
    hints=[
        "No command here depends on an earlier reply, so they can all be sent together.",
        "Use two loops: one queues a `getbit` for each day, and one goes through `execute()`.",
    ],
    points=2,
)


@longest.starter
def _(r, user_id, first_day, last_day):
    best = run = 0
    day = first_day
    while day <= last_day:
        run = run + 1 if r.getbit(f"came:{day}", user_id) else 0
        best = max(best, run)
        day += timedelta(days=1)
    return best


@longest.solution
def _(r, user_id, first_day, last_day):
    """
    The keys follow from the dates alone, so every `GETBIT` can be queued before any reply is seen.
    The counting is the same as before, and runs over the list of replies.

    `BITOP` is no short cut here. It would work through every player's bits to tell you about one.
    """
    pipe = r.pipeline()
    for n in range((last_day - first_day).days + 1):
        pipe.getbit(f"came:{first_day + timedelta(days=n)}", user_id)

    best = run = 0
    for bit in pipe.execute():
        run = run + 1 if bit else 0
        best = max(best, run)
    return best


@longest.model
def _(db, user_id, first_day, last_day):
    came = [user_id in db.get(f"came:{day}", ()) for day in days_from(first_day, last_day)]
    return max(map(len, "".join("x" if each else " " for each in came).split(" ")))


@longest.check(round_trips=1, cases=4)
def _(draw):
    """A perfect record, in one round trip.

    Both the first day and the last count. Queue a GETBIT for each, and call execute() once.
    """
    user_id, last = draw.integer(0, 20), MONDAY + timedelta(days=draw.integer(1, 3))
    for day in days_from(MONDAY - timedelta(days=1), last + timedelta(days=1)):
        yield given(f"came:{day}", Bits([user_id]))
    yield call(user_id, MONDAY, last)


@longest.check(round_trips=1, cases=1)
def _(draw):
    """Gaps in the record.

    A missed day ends a run, and the longest run need not be the latest. The bits are in the list
    that execute() returns: pipe.getbit only queues the command.
    """
    first = day = draw.any_day() - timedelta(days=2)
    for length in draw.each([(3, 1, 1), (1, 3, 2), (2, 0, 3), (2, 2, 0), (0, 1, 0)]):
        for _ in range(length):
            yield given(f"came:{day}", Bits([3]))
            day += timedelta(days=1)
        day += timedelta(days=1)
    yield call(3, first, day - timedelta(days=2))
    yield call(3, first, first)
    yield call(4, first, first + timedelta(days=1))


@longest.check(round_trips=1, cases=1)
def _(draw):
    """A year's review, and more.

    A streak runs on over the end of a month or a year, and can be longer than 64 days.
    """
    for day in days_from(date(2025, 12, 1), date(2026, 2, draw.integer(5, 9))):
        yield given(f"came:{day}", Bits([9]))
    yield call(9, date(2025, 1, 1), date(2026, 2, 14))


@longest.also_right
def _(r, user_id, first_day, last_day):
    pipe = r.pipeline(transaction=False)
    for day in days_from(first_day, last_day):
        pipe.bitcount(f"came:{day}", user_id, user_id, "BIT")
    return max(map(len, "".join(map(str, pipe.execute())).split("0")))


@longest.wrong("Both the first day and the last count")
def _(r, user_id, first_day, last_day):
    pipe = r.pipeline()
    for day in days_from(first_day, last_day)[:-1]:
        pipe.getbit(f"came:{day}", user_id)
    return max(map(len, "".join(map(str, pipe.execute())).split("0")))


@longest.wrong("need not be the latest")
def _(r, user_id, first_day, last_day):
    pipe = r.pipeline()
    for day in days_from(first_day, last_day):
        pipe.getbit(f"came:{day}", user_id)
    return len("".join(map(str, pipe.execute())).split("0")[-1])


@longest.wrong("A year's review, and more")
def _(r, user_id, first_day, last_day):
    pipe = r.pipeline()
    for day in days_from(first_day, last_day)[:365]:
        pipe.getbit(f"came:{day}", user_id)
    return max(map(len, "".join(map(str, pipe.execute())).split("0")))


# ---------------------------------------------------------------------------------------------
back = Exercise(
    "came_back",
    title="Find the bugs: did they come back?",
    prompt="""
        The bitmap `joined:<date>` holds the players who signed up on a day.
        `came_back(r, joined_on, days)` should count those who joined on the date `joined_on` and
        came on **at least one** of `days`, a list of one or more dates.

        - Redis does the combining: don't fetch the bitmaps.
        - Two reports can run at the same moment, and both must be right.
        - No key is changed or left behind, even if the process dies part way.

        The code below passed a test with one day and one report.
    """,
    example="""
        >>> from datetime import date
        >>> for key, user_id in [("joined:2026-03-02", 1), ("joined:2026-03-02", 2),
        ...                      ("came:2026-03-03", 1), ("came:2026-03-04", 9)]:
        ...     old = r.setbit(key, user_id, 1)
        >>> came_back(r, date(2026, 3, 2), [date(2026, 3, 3), date(2026, 3, 4)])
        1
    """,
    hints=[
        "Say the question with *and* and *or*. How many `BITOP`s does that take?",
        "`OR` the days into a scratch key, then `AND` that with the cohort. A `BITOP` may write to "
        "one of the keys that it reads.",
        "A scratch key is safe if it is made, counted and deleted inside one transaction.",
    ],
    points=3,
)


@back.starter
def _(r, joined_on, days):
    r.bitop("AND", "scratch", f"joined:{joined_on}", *[f"came:{day}" for day in days])
    count = r.bitcount("scratch")
    r.delete("scratch")
    return count


@back.solution
def _(r, joined_on, days):
    """
    The question is "joined, *and* came on this day *or* that one". A single `AND` asks for every
    day instead, and with one day the two agree.

    The other bug is the scratch key. Between two commands, another report can overwrite it or
    delete it, and a crash leaves it there for ever. A random name would cure the race but not the
    crash. In a transaction, nobody else ever sees the key, so even a fixed name is safe.
    """
    pipe = r.pipeline()
    pipe.bitop("OR", "scratch", *[f"came:{day}" for day in days])
    pipe.bitop("AND", "scratch", "scratch", f"joined:{joined_on}")
    pipe.bitcount("scratch")
    pipe.delete("scratch")
    return pipe.execute()[2]


@back.model
def _(db, joined_on, days):
    cohort = db.get(f"joined:{joined_on}", ())
    return sum(any(who in db.get(f"came:{day}", ()) for day in days) for who in cohort)


TUESDAY, WEDNESDAY = date(2026, 3, 3), date(2026, 3, 4)


@back.check(cases=8)
def _(draw):
    """Joined that day, and came at least once.

    OR the days together, AND the result with the cohort, count its bits, and delete it.
    """
    days = days_from(TUESDAY, TUESDAY + timedelta(days=draw.integer(1, 3)))
    yield given(f"joined:{MONDAY}", Bits([0, *draw.sample(range(1, 12), 0, 6)]))
    yield given(f"came:{TUESDAY}", Bits([0, 20]))
    for day in days[1:]:
        yield given(f"came:{day}", Bits(draw.sample(range(1, 12), 0, 5)))
    yield call(MONDAY, days)
    yield call(TUESDAY, days[:1])


@back.check(max_bytes=200, cases=1)
def _(draw):
    """Quiet days, and bitmaps of any length.

    A day with no key adds nobody, a regular counts once, and every day in the list matters.
    """
    days = days_from(MONDAY, MONDAY + timedelta(days=4))
    cohort = draw.any_bits()
    yield given(f"joined:{MONDAY}", Bits([*cohort, 30, 31, 5000]))
    yield given(f"came:{MONDAY}", Bits([30, 9000]))
    yield given(f"came:{days[2]}", Bits([*cohort, 30]))
    yield given(f"came:{days[4]}", Bits([31, 5000]))
    for asked in [days, days[:1], days[1:2], [days[4], days[0], days[4]]]:
        yield call(MONDAY, asked)


def two_days(draw):
    yield given(f"joined:{MONDAY}", Bits([0, 1, 2]))
    yield given(f"came:{TUESDAY}", Bits([draw.integer(0, 2)]))
    yield given(f"came:{WEDNESDAY}", Bits([0, 2]))


@back.check(cases=1)
def _(draw):
    """Two reports at once.

    One report must never count, overwrite or delete the other's scratch key.
    """
    yield from two_days(draw)
    other = draw.each([call(MONDAY, [WEDNESDAY]), call(TUESDAY, [TUESDAY])])
    yield together(call(MONDAY, [TUESDAY]), other)


@back.check(cases=1)
def _(draw):
    """A crash part way.

    Make and delete the scratch key inside one transaction.
    """
    yield from two_days(draw)
    yield crash(call(MONDAY, [TUESDAY, WEDNESDAY]))


@back.check(max_keys=2, cases=1)
def _(draw):
    """Nobody came back.

    A bitmap that holds only zeros is still a key, so delete it too.
    """
    yield given(f"joined:{MONDAY}", Bits([1]))
    yield given(f"came:{TUESDAY}", Bits([2]))
    yield call(MONDAY, [draw.each([TUESDAY, WEDNESDAY])])


@back.also_right
def _(r, joined_on, days):
    pipe, parts = r.pipeline(), [f"part:{day}" for day in days]
    for part, day in zip(parts, days, strict=True):
        pipe.bitop("AND", part, f"joined:{joined_on}", f"came:{day}")
    return pipe.bitop("OR", "all", *parts).bitcount("all").delete("all", *parts).execute()[-2]


@back.wrong("OR the days together")
def _(r, joined_on, days):
    pipe = r.pipeline()
    pipe.bitop("AND", "scratch", f"joined:{joined_on}", *[f"came:{day}" for day in days])
    return pipe.bitcount("scratch").delete("scratch").execute()[1]


@back.wrong("Another client can run between")
def _(r, joined_on, days):
    r.bitop("OR", "scratch", *[f"came:{day}" for day in days])
    r.bitop("AND", "scratch", "scratch", f"joined:{joined_on}")
    count = r.bitcount("scratch")
    r.delete("scratch")
    return count


@back.wrong("left the job half done")
def _(r, joined_on, days):
    scratch = f"scratch:{joined_on}:{days}"
    pipe = r.pipeline().bitop("OR", scratch, *[f"came:{day}" for day in days])
    pipe.bitop("AND", scratch, scratch, f"joined:{joined_on}").bitcount(scratch)
    count = pipe.execute()[2]
    r.delete(scratch)
    return count


@back.wrong("only zeros is still a key")
def _(r, joined_on, days):
    script = """
        redis.call('BITOP', 'OR', KEYS[1], unpack(KEYS, 3))
        redis.call('BITOP', 'AND', KEYS[1], KEYS[1], KEYS[2])
        local count = redis.call('BITCOUNT', KEYS[1])
        if count > 0 then redis.call('DEL', KEYS[1]) end
        return count
    """
    keys = ["scratch", f"joined:{joined_on}", *[f"came:{day}" for day in days]]
    return r.eval(script, len(keys), *keys)


# ---------------------------------------------------------------------------------------------
SHARD_IDS = 1000

between = Exercise(
    "count_between",
    title="A range across shards",
    prompt="""
        The partner's ids run into the billions, so its days are cut into shards. To keep the sums
        easy, a shard here covers 1,000 ids: player 4,000,000,123 is at offset 123 of the key
        `<name>:4000000`. The set `<name>:shards` holds the number of every shard that exists.

        Write `count_between(r, name, first_id, last_id)`, which counts the players from `first_id`
        to `last_id` who came. Both ends are included, and `0 <= first_id <= last_id`.

        A range may span millions of shards, of which only a few exist, so ask about those alone.
        Use at most **two round trips**, and don't fetch the bitmaps. One command is new:
        `r.smembers(key)` returns all the members of a set, as text.
    """,
    example="""
        >>> for user_id in [5, 999, 1000, 4_000_000_123]:
        ...     shard, offset = divmod(user_id, 1000)
        ...     replies = r.setbit(f"day:{shard}", offset, 1), r.sadd("day:shards", shard)
        >>> count_between(r, "day", 6, 1000), count_between(r, "day", 0, 4_000_000_123)
        (2, 4)
    """,
    hints=[
        "Spend the first trip on the set of shards. Its members come back as text.",
        "Shard `s` covers ids `s * 1000` to `s * 1000 + 999`. Where does that overlap the range? "
        "Subtract `s * 1000` to turn the overlap into offsets.",
        "With `base = s * 1000`, the offsets are `max(first_id - base, 0)` to "
        "`min(last_id - base, 999)`. Skip the shard if the start is past the end, because Redis "
        "would count a negative end from the right.",
    ],
    points=3,
)


@between.starter
def _(r, name, first_id, last_id):
    raise NotImplementedError


@between.solution
def _(r, name, first_id, last_id):
    """
    Clipping the range to each shard deals with every case at once: the first shard, the last, the
    whole ones between, and a range that starts and ends in the same one.

    A shard outside the range clips to a start that is past its end, and Python has to skip it. For
    a shard just above the range the end is negative, and Redis would take that as "from the right"
    and count players whom nobody asked about.

    `CheckIns` does the same sums for `count(day, ids=...)`, in a script that needs only one trip.
    """
    pipe = r.pipeline()
    for shard in r.smembers(f"{name}:shards"):
        base = int(shard) * SHARD_IDS
        start, end = max(first_id - base, 0), min(last_id - base, SHARD_IDS - 1)
        if start <= end:
            pipe.bitcount(f"{name}:{shard}", start, end, "BIT")
    return sum(pipe.execute())


@between.model
def _(db, name, first_id, last_id):
    return sum(
        first_id <= int(shard) * SHARD_IDS + offset <= last_id
        for shard in db.get(f"{name}:shards", ())
        for offset in db[f"{name}:{shard}"]
    )


def sharded(ids, name="day"):
    shards = sorted({user_id // SHARD_IDS for user_id in ids})
    yield given(f"{name}:shards", set(map(str, shards)))
    for shard in shards:
        yield given(f"{name}:{shard}", Bits(n % SHARD_IDS for n in ids if n // SHARD_IDS == shard))


@between.check(round_trips=2, cases=6)
def _(draw):
    """A range inside one shard.

    Turn the ids into offsets within the shard, and count in bits, with both ends included.
    """
    first = draw.integer(0, 2) * SHARD_IDS + draw.integer(1, 20)
    last = first + draw.integer(0, 20)
    yield from sharded([first - 1, first, last, last + 1])
    yield call("day", first, last)
    yield call("no-day", first, last)


@between.check(round_trips=2, max_fetched=20, cases=10)
def _(draw):
    """Several shards, in two round trips.

    Clip the range to each shard that exists, and queue the counts on one pipeline.
    """
    first, last = draw.choice([999, 0, 500]), draw.choice([2000, 2500, 2999])
    yield from sharded([0, 1000, 2000, *draw.sample([499, 999, 1999, 2500, 2501, 2999], 0, 4)])
    yield call("day", first, last)


@between.check(round_trips=2, cases=4)
def _(draw):
    """Shards outside the range.

    Skip them in Python. To Redis, a negative offset counts from the end of the bitmap.
    """
    yield from sharded([0, 1500, 2000, 2999])
    yield call("day", draw.integer(1000, 1500), draw.integer(1900, 1999))


@between.check(round_trips=2, max_fetched=50, cases=1)
def _(draw):
    """Many shards, and a short range.

    Ask only about the shards that the range reaches, and none before it or after it.
    """
    yield from sharded(range(0, 40 * SHARD_IDS, SHARD_IDS))
    yield call("day", 19_500, 20_500)


@between.check(round_trips=2, max_fetched=20, cases=2)
def _(draw):
    """Billions of ids.

    Loop over the shards that exist, not over every shard that the range could hold.
    """
    yield from sharded([5, 4_000_000_123])
    yield call("day", 3_999_900_000, 4_000_000_123)
    yield call("day", draw.integer(0, 9), 4_000_000_500)


@between.check(round_trips=2, max_bytes=100, cases=1)
def _(draw):
    """Ranges that end at a shard's edge.

    A shard's number comes back as text, in which "9" is above "10". Both of a shard's ends count.
    """
    name = draw.any_name()
    yield from sharded([0, 999, 2000, 2999, 9000, 9999, 10_000, 10_001, 100_999], name)
    for first, last in draw.each(
        [
            [(0, 0), (999, 999), (1, 998)],
            [(2000, 10_000), (2001, 9999)],
            [(9999, 10_000), (10_000, 10_000)],
            [(1000, 1999), (3000, 8999), (0, 101_000)],
            [(10_001, 100_998), (1, 100_999)],
            [(2999, 9000), (101_000, 200_000)],
        ]
    ):
        yield call(name, first, last)


@between.also_right
def _(r, name, first_id, last_id):
    (low, start), (high, end) = divmod(first_id, SHARD_IDS), divmod(last_id, SHARD_IDS)
    pipe = r.pipeline(transaction=False)
    for shard in map(int, r.smembers(f"{name}:shards")):
        if low <= shard <= high:
            ends = (start if shard == low else 0, end if shard == high else -1)
            pipe.bitcount(f"{name}:{shard}", *ends, "BIT")
    return sum(pipe.execute())


@between.wrong("a negative offset counts from the end")
def _(r, name, first_id, last_id):
    pipe = r.pipeline()
    for shard in r.smembers(f"{name}:shards"):
        base = int(shard) * SHARD_IDS
        pipe.bitcount(f"{name}:{shard}", max(first_id - base, 0), last_id - base, "BIT")
    return sum(pipe.execute())


@between.wrong("Loop over the shards that exist")
def _(r, name, first_id, last_id):
    pipe = r.pipeline()
    for shard in range(first_id // SHARD_IDS, last_id // SHARD_IDS + 1):
        base = shard * SHARD_IDS
        pipe.bitcount(f"{name}:{shard}", max(first_id - base, 0), last_id - base, "BIT")
    return sum(pipe.execute())


@between.wrong("count in bits")
def _(r, name, first_id, last_id):
    pipe = r.pipeline()
    for shard in r.smembers(f"{name}:shards"):
        base = int(shard) * SHARD_IDS
        if base <= last_id:
            pipe.bitcount(f"{name}:{shard}", max(first_id - base, 0), last_id - base)
    return sum(pipe.execute())


@between.wrong("comes back as text")
def _(r, name, first_id, last_id):
    pipe = r.pipeline()
    for shard in sorted(r.smembers(f"{name}:shards")):
        base = int(shard) * SHARD_IDS
        if base > last_id:
            break
        if base + SHARD_IDS > first_id:
            pipe.bitcount(f"{name}:{shard}", max(first_id - base, 0), last_id - base, "BIT")
    return sum(pipe.execute())


@between.wrong("none before it or after it")
def _(r, name, first_id, last_id):
    pipe = r.pipeline()
    for shard in r.smembers(f"{name}:shards"):
        base = int(shard) * SHARD_IDS
        if base <= last_id:
            start, end = max(first_id - base, 0), min(last_id - base, SHARD_IDS - 1)
            pipe.bitcount(f"{name}:{shard}", start, end, "BIT")
    return sum(pipe.execute())
