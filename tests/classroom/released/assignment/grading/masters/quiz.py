"""Quiz. Counting

A private master that is quick to judge.
"""

from helpers.practice.authoring import Exercise, call

SECRET_INPUT = -987654

bump = Exercise(
    "bump",
    title="One more",
    prompt="Write `bump(r, key, by)`, which adds to a counter and returns it.",
    example=">>> bump(r, 'n', 2)\n2",
    hints=["Look up INCRBY."],
    points=2,
)


@bump.starter
def _(r, key, by):
    raise NotImplementedError


@bump.solution
def _(r, key, by):
    """One command does it all."""
    return r.incrby(key, by)


@bump.model
def _(db, key, by):
    db[key] = int(db.get(key, 0)) + by
    return db[key]


@bump.check(cases=2)
def _(draw):
    """Amounts add up."""
    yield call("n", draw.integer(2, 1000))
    yield call("n", draw.integer(2, 1000))


@bump.also_right
def _(r, key, by):
    return r.decrby(key, -by)


@bump.wrong("Amounts add up")
def _(r, key, by):
    return r.incr(key)


@bump.wrong("Is a return missing")
def _(r, key, by):
    r.incrby(key, by)


square = Exercise(
    "square",
    title="Squares",
    prompt="Write `square(n)`. It refuses text with a ValueError.",
    example=">>> square(3)\n9",
)


def times_itself(n):
    if isinstance(n, str):
        raise ValueError(n)
    return n * n


@square.starter
def _(n):
    raise NotImplementedError


@square.solution
def _(n):
    """A power of two, after the guard."""
    if isinstance(n, str):
        raise ValueError(n)
    return n**2


@square.model
def _(n):
    return times_itself(n)


@square.check(cases=3)
def _(draw):
    """Positive numbers."""
    yield call(draw.integer(3, 1000))


@square.check(hidden=True, cases=1)
def _(draw):
    """Below zero.

    Secret advice.
    """
    yield call(SECRET_INPUT)


@square.check(cases=1)
def _(draw):
    """Text is refused."""
    yield call("four")


@square.also_right
def _(n):
    return times_itself(n)


@square.wrong("Positive numbers")
def _(n):
    return n + n


@square.wrong("Below zero")
def _(n):
    return n * abs(n)
