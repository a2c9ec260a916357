"""Your turn, in lesson 4."""

from helpers.practice.authoring import Sketch, YourTurn, call, given

# Who came on each of two days: some in common, the same, one within the other, and nobody.
AUDIENCES = [
    (range(4), range(2, 9)),
    (range(3), range(3)),
    (range(6), range(2, 4)),
    (range(2), range(5, 8)),
    (range(0), range(3)),
    (range(3), range(0)),
]


def visitors(numbers):
    """Each of these ids has a register to itself, so a sketch of them counts exactly."""
    return {f"v{number}" for number in numbers}


# ---------------------------------------------------------------------------------------------
newcomers = YourTurn(
    "newcomers",
    hint="Everyone in the union either came yesterday or is one of those that you want.",
)


@newcomers.starter
def _(r, yesterday, today):
    return r.scard(today) - r.scard(yesterday)  # change this line


@newcomers.solution
def _(r, yesterday, today):
    """The newcomers are what today adds to the union. `SDIFF` would list them."""
    return len(r.sunion(yesterday, today)) - r.scard(yesterday)


@newcomers.also_right
def _(r, yesterday, today):
    return len(r.sdiff(today, yesterday))


@newcomers.model
def _(db, yesterday, today):
    return len(db.get(today, set()) - db.get(yesterday, set()))


@newcomers.check(cases=1)
def _(draw):
    """Today's visitors who did not come yesterday."""
    monday, tuesday = draw.each(AUDIENCES)
    yield given("monday", visitors(monday))
    yield given("tuesday", visitors(tuesday))
    yield call("monday", "tuesday")


@newcomers.wrong("did not come yesterday")
def _(r, yesterday, today):
    return len(r.sunion(yesterday, today)) - r.scard(today)


# ---------------------------------------------------------------------------------------------
waiting = YourTurn(
    "wait_of",
    hint='`bits.index("1")` counts from 0, and fails if there is no 1. You could add one first.',
)


@waiting.starter
def _(bits):
    return ...


@waiting.solution
def _(bits):
    """The extra 1 ends a wait that has no heads, and is never reached otherwise."""
    return (bits + "1").index("1") + 1


@waiting.model
def _(bits):
    return len(bits) - len(bits.lstrip("0")) + 1


@waiting.check(cases=1)
def _(draw):
    """The flips up to the first head, and the head itself."""
    yield call(draw.each(["0010", "1", "1100", "0101", "0001000", "0" * 63 + "1"]))


@waiting.check(cases=1)
def _(draw):
    """With no head at all, the wait is one more than the flips."""
    yield call(draw.each(["000", "0", "0" * 64]))


@waiting.wrong("the head itself")
def _(bits):
    return (bits + "1").index("1")


@waiting.wrong("no head at all")
def _(bits):
    return bits.find("1") + 1


# ---------------------------------------------------------------------------------------------
fill = YourTurn(
    "fill",
    hint="The wait comes from `bits[precision:]`. Keep it only if it beats what the room holds.",
)


@fill.starter
def _(all_flips, precision):
    registers = [0] * 2**precision
    for bits in all_flips:
        room = int(bits[:precision], 2)
        registers[room] += 1  # counts repeats too: change this line
    return registers


@fill.solution
def _(all_flips, precision):
    """Flips that chose the room are the same for everyone in it, so they can't be used again."""
    registers = [0] * 2**precision
    for bits in all_flips:
        room = int(bits[:precision], 2)
        registers[room] = max(registers[room], (bits[precision:] + "1").index("1") + 1)
    return registers


@fill.model
def _(all_flips, precision):
    rooms = [f"{room:0{precision}b}" for room in range(2**precision)]
    rests = [[bits[precision:] for bits in all_flips if bits.startswith(room)] for room in rooms]
    return [max((len(rest.split("1")[0]) + 1 for rest in each), default=0) for each in rests]


@fill.check(cases=8)
def _(draw):
    """Each room keeps its longest wait.

    A wait starts after the flips that chose the room. A later, shorter one must not replace it.
    """
    precision = draw.each([1, 2, 3])
    yield call(["1100010", "1101100", "1100010"], precision)
    yield call([f"{draw.integer(0, 63):06b}1" for _ in draw.repeat(0, 8)], precision)


@fill.wrong("must not replace it")
def _(all_flips, precision):
    registers = [0] * 2**precision
    for bits in all_flips:
        registers[int(bits[:precision], 2)] = bits[precision:].index("1") + 1
    return registers


@fill.wrong("starts after the flips")
def _(all_flips, precision):
    registers = [0] * 2**precision
    for bits in all_flips:
        room = int(bits[:precision], 2)
        registers[room] = max(registers[room], bits.index("1") + 1)
    return registers


# ---------------------------------------------------------------------------------------------
merge = YourTurn(
    "merge",
    hint="Take one room. Its longest wait was 3 on Monday and 5 on Tuesday. What was it over the "
    "two days? `zip` pairs the rooms off.",
)


@merge.starter
def _(monday, tuesday):
    return ...


@merge.solution
def _(monday, tuesday):
    """The longest wait over two days is the larger of the two days' longest."""
    return list(map(max, monday, tuesday))


@merge.model
def _(monday, tuesday):
    return [sorted(room)[-1] for room in zip(monday, tuesday, strict=True)]


@merge.check(cases=8)
def _(draw):
    """The registers of a sketch that saw both days, room by room."""
    yield call([3, 0, 2, 4], [5, 0, 2, 1])
    rooms = range(draw.each([2, 4, 16]))
    yield call([draw.integer(0, 9) for _ in rooms], [draw.integer(0, 9) for _ in rooms])


@merge.wrong("room by room")
def _(monday, tuesday):
    return [one + other for one, other in zip(monday, tuesday, strict=True)]


@merge.wrong("room by room")
def _(monday, tuesday):
    return max(monday, tuesday)


# ---------------------------------------------------------------------------------------------
needed = YourTurn(
    "precision_for",
    hint="A precision of p gives `2**p` registers. Go up from 4 while the error is too big.",
)


@needed.starter
def _(error):
    return ...


@needed.solution
def _(error):
    """Each step doubles the memory, and divides the error by only the square root of 2."""
    precision = 4
    while 1.04 / (2**precision) ** 0.5 > error:
        precision += 1
    return precision


@needed.model
def _(error):
    return min(precision for precision in range(4, 64) if 2**precision >= (1.04 / error) ** 2)


@needed.check(cases=1)
def _(draw):
    """The lowest precision that is good enough, and never less than 4."""
    yield call(draw.each([0.01, 0.02, 0.0082, 0.008, 0.05, 0.001, 0.25, 0.9]))


@needed.wrong("good enough")
def _(error):
    return min(precision for precision in range(4, 64) if 1.04 / precision**2 <= error)


# ---------------------------------------------------------------------------------------------
both = YourTurn(
    "in_both",
    hint="Adding the two counts includes those people twice. `r.pfcount(a, b)` includes them once.",
)


@both.starter
def _(r, a, b):
    return ...


@both.solution
def _(r, a, b):
    """The sum counts them twice and the union once, so they are the difference."""
    return r.pfcount(a) + r.pfcount(b) - r.pfcount(a, b)


@both.model
def _(db, a, b):
    return len(db.get(a, set()) & db.get(b, set()))


@both.check(cases=1)
def _(draw):
    """The visitors that two sketches have in common."""
    advert, shop = draw.each(AUDIENCES)
    yield given("advert", Sketch(visitors(advert)))
    yield given("shop", Sketch(visitors(shop)))
    yield call("advert", "shop")


@both.wrong("in common")
def _(r, a, b):
    return min(r.pfcount(a), r.pfcount(b))
