"""Exercises that put each part of the judge to work."""

from helpers.practice.authoring import (
    NOW,
    Bits,
    Exercise,
    Sketch,
    call,
    close_to,
    crash,
    given,
    resend,
    together,
    wait,
)

add = Exercise("add", title="Add", prompt="Add points.", example="")


@add.starter
def _(r, points):
    raise NotImplementedError


@add.model
def _(db, points):
    db["total"] = db.get("total", 0) + points
    return db["total"]


@add.check(cases=4)
def _(draw):
    """Adding."""
    for _ in draw.repeat(1, 5):
        yield call(draw.integer(1, 1000))


@add.check(cases=1)
def _(draw):
    """Racing."""
    yield together(call(1), call(2))


@add.check(hidden=True, round_trips=1, cases=2)
def _(draw):
    """Hurrying."""
    yield call(draw.integer(10**9, 10**12))


award = Exercise("award", title="Award", prompt="Count an event once.", example="")


@award.starter
def _(r, event):
    raise NotImplementedError


@award.model
def _(db, event):
    if event not in db.setdefault("seen", set()):
        db["seen"].add(event)
        db["total"] = db.get("total", 0) + 1


@award.check
def _(draw):
    """Resending."""
    yield resend(call("e1"))
    yield call("e1")


allow = Exercise("allow", title="Allow", prompt="Two a minute.", example="", layout="free")


@allow.starter
def _(r, now):
    raise NotImplementedError


@allow.model
def _(db, now):
    db["calls"] = db.get("calls", 0) + 1
    if db["calls"] == 1:
        db.expire("calls", 60)
    return db["calls"] <= 2


@allow.check(max_keys=1, max_members=2, forbid=["keys"])
def _(draw):
    """Waiting."""
    for seconds in (0, 30, 29, 1, 0, 0):
        yield wait(seconds)
        yield call(NOW)


@allow.check(max_ttl=60)
def _(draw):
    """Crashing."""
    yield crash(call(NOW))
    yield call(NOW)
    yield call(NOW)


visit = Exercise("visit", title="Visit", prompt="Count.", example="", compare=close_to(0.05))


@visit.starter
def _(r, user):
    raise NotImplementedError


@visit.model
def _(db, user):
    if user < 0:
        raise ValueError
    db["bits"].add(user)
    db["sketch"].add(str(user))
    return len(db["sketch"])


@visit.check(inspect=lambda db: None if db["hash"] == {"a": "1"} else "The hash changed.")
def _(draw):
    """Every type."""
    yield given("bits", Bits({3, 9}), ttl=100)
    yield given("sketch", Sketch(f"v{n}" for n in range(200)))
    yield given("hash", {"a": 1})
    yield given("list", [1, "b"])
    yield call(17)
    yield call(-1)


square = Exercise("square", title="Square", prompt="Square it.", example="")


@square.starter
def _(number):
    return number * 2


@square.model(hidden=True)
def _(number):
    return number**2


@square.check
def _(draw):
    """Three."""
    yield call(3, returns=9)


@square.check(hidden=True)
def _(draw):
    """Any number."""
    yield call(draw.integer(0, 10_000))
