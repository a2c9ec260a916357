"""Your turn, in lesson 3."""

from helpers.practice.authoring import Bits, YourTurn, call, given, together

# ---------------------------------------------------------------------------------------------
undo = YourTurn(
    "undo_visit",
    hint="`r.setbit(key, offset, bit)` can write a 0 too. What does it reply?",
)


@undo.starter
def _(r, key, user_id):
    return ...


@undo.solution
def _(r, key, user_id):
    """`SETBIT` replies with the old bit, so the test and the write are one command."""
    return r.setbit(key, user_id, 0) == 1


@undo.model
def _(db, key, user_id):
    came = user_id in db[key]
    db[key].discard(user_id)
    return came


@undo.check(cases=3)
def _(draw):
    """The bit is cleared, and the answer says whether it was set."""
    yield given("today", Bits({0, 3, 8, 20}))
    cheat = draw.each([3, 0, 8])
    for user_id in [cheat, cheat, 5]:
        yield call("today", user_id)


@undo.check(cases=1)
def _(draw):
    """Two moderators at once."""
    yield given("today", Bits({3, 5}))
    yield together(call("today", 3), call("today", 3))


@undo.wrong("Two moderators")
def _(r, key, user_id):
    came = r.getbit(key, user_id) == 1
    r.setbit(key, user_id, 0)
    return came


# ---------------------------------------------------------------------------------------------
read = YourTurn(
    "read_bit",
    hint='`divmod(offset, 8)` gives the byte and the place. `f"{byte:08b}"` gives its digits.',
)


@read.starter
def _(data, offset):
    return ...


@read.solution
def _(data, offset):
    """Place 0 is the leftmost digit. With a shift, that is `data[byte] >> (7 - place) & 1`."""
    byte, place = divmod(offset, 8)
    return int(f"{data[byte]:08b}"[place]) if byte < len(data) else 0


@read.model
def _(data, offset):
    return int(offset < 8 * len(data) and data[offset // 8] & (128 >> offset % 8) > 0)


@read.check(cases=4)
def _(draw):
    """Offsets count from the left, and beyond the end there are only zeros."""
    data = draw.each([b"\x80", b"5\x01", b"\x00\xf0\xff", b""])
    for offset in [0, 2, 7, 8, 12, 15, 23, 24, 900]:
        yield call(data, offset)


@read.wrong("from the left")
def _(data, offset):
    return data[offset // 8] >> offset % 8 & 1 if offset < 8 * len(data) else 0


# ---------------------------------------------------------------------------------------------
lapsed = YourTurn(
    "count_lapsed",
    hint="Each of yesterday's players either came on both days, or is one of those that you want.",
)


@lapsed.starter
def _(r, yesterday, today):
    return ...


@lapsed.solution
def _(r, yesterday, today):
    """Yesterday's players, less those who came on both days."""
    r.bitop("AND", "scratch", yesterday, today)
    both = r.bitcount("scratch")
    r.delete("scratch")
    return r.bitcount(yesterday) - both


@lapsed.model
def _(db, yesterday, today):
    return len(db.get(yesterday, set()) - db.get(today, set()))


@lapsed.check(cases=4, max_bytes=100)
def _(draw):
    """Yesterday's players who stayed away today.

    Today's newcomers make no difference. Either bitmap may be the longer, or be missing.
    """
    yield given("monday", Bits({2, 3, 5, draw.each([7, 2000])}))
    yield given("tuesday", Bits({3, 4, draw.each([2000, 6, 7])}))
    for days in [("monday", "tuesday"), ("monday", "outage"), ("outage", "tuesday")]:
        yield call(*days)


@lapsed.wrong("newcomers make no difference")
def _(r, yesterday, today):
    pipe = r.pipeline().bitop("XOR", "scratch", yesterday, today)
    return pipe.bitcount("scratch").delete("scratch").execute()[1]


# ---------------------------------------------------------------------------------------------
kind = YourTurn(
    "kind_streak",
    hint="Forgive one 0 at the end, and no more. Text has a method called `removesuffix`.",
)


@kind.starter
def _(digits):
    return len(digits.split("0")[-1])  # change this line


@kind.solution
def _(digits):
    """`rstrip("0")` would forgive any number of days, and a streak would never end."""
    return len(digits.removesuffix("0").split("0")[-1])


@kind.model
def _(digits):
    finished = digits if digits[-1] == "1" else digits[:-1]
    return len(finished) - len(finished.rstrip("1"))


@kind.check(cases=1)
def _(draw):
    """Today may be missing, but yesterday may not."""
    yield call(draw.each(["0110", "1011", "1100", "111", "1110", "101", "11010", "0", "1"]))


@kind.wrong("yesterday may not")
def _(digits):
    return len(digits.rstrip("0").split("0")[-1])


# ---------------------------------------------------------------------------------------------
mark = YourTurn(
    "mark_in_shard",
    hint="`divmod` gives the shard and the offset within it. Then one `r.setbit` and one `r.sadd`.",
)


@mark.starter
def _(r, user_id, size):
    pass  # your lines here


@mark.solution
def _(r, user_id, size):
    """The offset starts again from 0 in each shard, which is what keeps every shard short."""
    shard, offset = divmod(user_id, size)
    r.sadd("partner:shards", shard)
    r.setbit(f"partner:{shard}", offset, 1)


@mark.model
def _(db, user_id, size):
    db.setdefault("partner:shards", set()).add(str(user_id // size))
    db.setdefault(f"partner:{user_id // size}", Bits()).add(user_id % size)


@mark.check(cases=2)
def _(draw):
    """The right bit of the right shard, and a note of the shard."""
    size = draw.each([100, 64])
    # Small ids, so that an answer which uses one as the offset does no harm.
    for user_id in [draw.integer(200, 9000), 0, size - 1, size]:
        yield call(user_id, size)


@mark.wrong("right bit")
def _(r, user_id, size):
    r.sadd("partner:shards", user_id // size)
    r.setbit(f"partner:{user_id // size}", user_id, 1)
