"""Your turn, in lesson 10."""

import math
import struct
from itertools import count

from helpers.practice.authoring import YourTurn, call, given

# ---------------------------------------------------------------------------------------------
guess = YourTurn(
    "best_guess",
    hint="Each of the article's counters is its true count plus something. Which has least added?",
)


@guess.starter
def _(counters, slots):
    return ...


@guess.solution
def _(counters, slots):
    """HyperLogLog averages, because its registers err both ways. These only ever err upwards."""
    return min(counters[slot] for slot in slots)


@guess.model
def _(counters, slots):
    return sorted(map(counters.__getitem__, slots))[0]


@guess.check(cases=3)
def _(draw):
    """The closest of the article's own counters.

    None of them is too low, so an average is further out than the best of them.
    """
    counters = [draw.integer(50, 99), 0, 7, draw.integer(8, 49), 3, 12]
    for slots in [[0, 3], [2, 5], [0, 2, 5], [1, 4], [3]]:
        yield call(counters, slots)


@guess.wrong("an average")
def _(counters, slots):
    return sum(counters[slot] for slot in slots) / len(slots)


# ---------------------------------------------------------------------------------------------
shape = YourTurn(
    "shape_for",
    hint="The width decides the size of the error, and the depth its chance. Turn each half of the "
    "rule round. `math.log2` undoes a power of 2, and `math.ceil` rounds up.",
)


@shape.starter
def _(shares, error, odds):
    width = math.ceil(...)
    depth = ...
    return width, depth


@shape.solution
def _(shares, error, odds):
    """Half the error takes twice the memory, but half the chance takes only one more row."""
    width = math.ceil(2 * shares / error)
    depth = math.ceil(math.log2(odds))
    return width, depth


@shape.model
def _(shares, error, odds):
    return -(-2 * shares // error), next(depth for depth in count(1) if 2**depth >= odds)


@shape.check(cases=1)
def _(draw):
    """The smallest sketch that keeps the promise.

    Round both numbers up, and only when they are not whole.
    """
    yield call(*draw.each([(20_000, 80, 16), (1000, 7, 2), (1000, 3, 17), (10**7, 900, 1000)]))


@shape.wrong("Round both")
def _(shares, error, odds):
    return round(2 * shares / error), round(math.log2(odds))


# ---------------------------------------------------------------------------------------------
reply = YourTurn(
    "read_reply",
    hint="`enumerate` numbers the articles. The values of number `n` start at `n * depth`.",
)


@reply.starter
def _(articles, values, depth):
    return ...


@reply.solution
def _(articles, values, depth):
    """`BITFIELD` answers in the order that it was asked, so position is all that we need."""
    return {a: min(values[n * depth : (n + 1) * depth]) for n, a in enumerate(articles)}


@reply.model
def _(articles, values, depth):
    unread = iter(values)
    return {article: min(next(unread) for _ in range(depth)) for article in articles}


@reply.check(cases=6)
def _(draw):
    """Each article's estimate comes from its own run of values."""
    yield call(["hats", "eels"], [9, 3, 4, 3, 1, 7, 2, 5], 4)
    depth = draw.each([2, 1, 5])
    yield call(["owls", "hats", "eels"], [draw.integer(0, 99) for _ in range(3 * depth)], depth)
    yield call([], [], depth)


@reply.wrong("its own run")
def _(articles, values, depth):
    return {a: min(values[n : n + depth]) for n, a in enumerate(articles)}


# ---------------------------------------------------------------------------------------------
counted = YourTurn(
    "shares_counted",
    hint="Every share added 1 to exactly one counter of the first row. Which slots are those?",
)


@counted.starter
def _(r, key, width):
    return ...


@counted.solution
def _(r, key, width):
    """Every row holds each share once, so any one row adds up to N."""
    fields = r.bitfield(key)
    for slot in range(width):
        fields.get("u32", f"#{slot}")
    return sum(fields.execute())


@counted.model
def _(db, key, width):
    stored = db.get(key, b"")
    return sum(int.from_bytes(stored[4 * slot : 4 * slot + 4]) for slot in range(width))


@counted.check(round_trips=1, cases=4)
def _(draw):
    """Each share is counted once, though it is in every row.

    Without a # in front, a slot's number is taken for a number of bits.
    """
    width, depth = draw.each([(3, 2), (2, 4), (5, 1)])
    row = [*(draw.integer(1, 200) for _ in range(width - 1)), 70_000]
    counters = row + row[::-1] * (depth - 1)
    yield given("monday", struct.pack(f">{len(counters)}I", *counters))
    yield call("monday", width)
    yield call("tuesday", width)


@counted.wrong("a number of bits")
def _(r, key, width):
    fields = r.bitfield(key)
    for slot in range(width):
        fields.get("u32", slot)
    return sum(fields.execute())


# ---------------------------------------------------------------------------------------------
hours = YourTurn(
    "newest_hours",
    hint="`now % 3600` is how far into its hour `now` is. The hour in progress is one of the 24.",
)


@hours.starter
def _(now):
    return [f"sketch:{now - back * 3600}" for back in range(1, 25)]  # mend this


@hours.solution
def _(now):
    """Leave out the hour in progress, and breaking news would wait for the clock to strike."""
    return [f"sketch:{now - now % 3600 - back * 3600}" for back in range(24)]


@hours.model
def _(now):
    return [f"sketch:{hour * 3600}" for hour in range(now // 3600, now // 3600 - 24, -1)]


@hours.check(cases=1)
def _(draw):
    """The hour in progress, and the 23 before it.

    A key is named after the start of its hour, which is a multiple of 3,600.
    """
    yield call(360_000 + draw.each([1800, 0, 1, 3599]))


@hours.wrong("in progress")
def _(now):
    return [f"sketch:{now - now % 3600 - back * 3600}" for back in range(1, 25)]
