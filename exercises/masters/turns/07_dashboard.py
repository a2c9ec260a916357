"""Your turn, in lesson 7."""

from helpers.practice.authoring import Sketch, YourTurn, call, given, resend

# ---------------------------------------------------------------------------------------------
adding = YourTurn(
    "add_up",
    hint="A dictionary's key can be a pair. `totals.get(pair, 0)` is what that pair has so far.",
)


@adding.starter
def _(events):
    totals = {}
    for kind, who, amount in events:
        totals[kind, who] = amount  # change this line
    return totals


@adding.solution
def _(events):
    """Events of one kind, by one person, go to the same place in Redis, so they can go as one."""
    totals = {}
    for kind, who, amount in events:
        totals[kind, who] = totals.get((kind, who), 0) + amount
    return totals


@adding.model
def _(events):
    pairs = {event[:2] for event in events}
    return {pair: sum(event[2] for event in events if event[:2] == pair) for pair in pairs}


@adding.check(cases=8)
def _(draw):
    """One total for each kind and person.

    Add up the amounts, and not the number of events.
    """
    runs = [("run", "ada", draw.integer(2, 900)) for _ in draw.repeat(2, 3)]
    yield call([*runs, ("order", None, 1), ("visit", "ada", 1), ("order", None, 1)])
    yield call([("run", draw.player(), draw.integer(-20, 900)) for _ in draw.repeat(0, 6)])


@adding.wrong("Add up the amounts")
def _(events):
    totals = {}
    for kind, who, _amount in events:
        totals[kind, who] = totals.get((kind, who), 0) + 1
    return totals


# ---------------------------------------------------------------------------------------------
rate = YourTurn(
    "orders_per_visitor",
    hint="Queue both reads on `r.pipeline()`. There is nothing to convert, or to test for 0, until "
    "`execute()` has brought back the replies.",
)


@rate.starter
def _(r, label):
    orders = int(r.get(f"{label}:orders") or 0)
    visitors = r.pfcount(f"{label}:visitors")
    return orders / visitors if visitors else 0


@rate.solution
def _(r, label):
    """A pipeline is a transaction unless you say otherwise, so no order can fall in between."""
    pipe = r.pipeline()
    pipe.get(f"{label}:orders")
    pipe.pfcount(f"{label}:visitors")
    orders, visitors = pipe.execute()
    return int(orders or 0) / visitors if visitors else 0


@rate.model
def _(db, label):
    visitors = len(db.get(f"{label}:visitors", ()))
    return int(db.get(f"{label}:orders", 0)) / visitors if visitors else 0


@rate.check(round_trips=1, cases=1)
def _(draw):
    """The same answer, in one round trip.

    A day with no orders has no counter, and a day with no visitors gives 0.
    """
    orders, visitors = draw.each([(2, 4), (7, 2), (0, 3), (1, 0), (0, 0)])
    if orders:
        yield given("tue:orders", orders)
    yield given("tue:visitors", Sketch(f"v{number}" for number in range(visitors)))
    yield call("tue")


@rate.wrong("no counter")
def _(r, label):
    orders, visitors = r.pipeline().get(f"{label}:orders").pfcount(f"{label}:visitors").execute()
    return int(orders) / visitors if visitors else 0


@rate.wrong("round trip")
def _(r, label):
    [orders] = r.pipeline().get(f"{label}:orders").execute()
    [visitors] = r.pipeline().pfcount(f"{label}:visitors").execute()
    return int(orders or 0) / visitors if visitors else 0


# ---------------------------------------------------------------------------------------------
sound = YourTurn(
    "is_sound",
    hint="`isinstance(x, int)` says whether `x` is a whole number. Test that before you compare it "
    "with anything. The very first account is number 0.",
)


@sound.starter
def _(kind, who, amount):
    return ...


@sound.solution
def _(kind, who, amount):
    """`SETBIT` is particular about who, and `INCRBY` about how much. A score may be a fraction."""
    if kind == "check-in":
        return isinstance(who, int) and 0 <= who < 2**32
    return kind != "order" or isinstance(amount, int)


@sound.model
def _(kind, who, amount):
    rules = {"check-in": type(who) is int and who in range(2**32), "order": type(amount) is int}
    return rules.get(kind, True)


@sound.check(cases=1)
def _(draw):
    """A check-in needs an offset that a bitmap has."""
    yield call("check-in", draw.each([7, -1, 0, 2**32 - 1, 2**32, "ada", 1.5, None]), 1)


@sound.check(cases=1)
def _(draw):
    """Only an order's amount must be whole."""
    orders = [("order", None, 2), ("order", None, 0.5), ("order", None, -1)]
    yield call(*draw.each([*orders, ("run", "ada", 12.5), ("run", -1, -20), ("visit", "ada", 1)]))


@sound.wrong("an offset that a bitmap has")
def _(kind, who, amount):
    if kind == "check-in":
        return isinstance(who, int) and 0 < who < 2**32
    return kind != "order" or isinstance(amount, int)


@sound.wrong("Only an order's amount")
def _(kind, who, amount):
    if kind == "check-in":
        return isinstance(who, int) and 0 <= who < 2**32
    return isinstance(amount, int)


# ---------------------------------------------------------------------------------------------
once = YourTurn(
    "order_once",
    hint="Which structure ignores a member that it already has, and counts its members exactly?",
    layout="free",
)


@once.starter
def _(r, label, order_id):
    return r.incr(f"{label}:sold")  # counts a repeat again


@once.solution
def _(r, label, order_id):
    """`SADD` states a fact: this order was placed. The price is remembering every id."""
    r.sadd(f"{label}:sold", order_id)
    return r.scard(f"{label}:sold")


@once.also_right
def _(r, label, order_id):
    return r.pipeline().hset(f"{label}:ids", order_id, 1).hlen(f"{label}:ids").execute()[1]


@once.model
def _(db, label, order_id):
    db.setdefault(label, set()).add(order_id)
    return len(db[label])


@once.check(cases=1)
def _(draw):
    """Each label counts each of its orders once."""
    for label, order_id in [("mon", "a"), ("mon", "b"), ("mon", "a"), ("tue", "a"), ("mon", "c")]:
        yield call(label, order_id)


@once.check(cases=1)
def _(draw):
    """The count is exact.

    These two ids share a register, so a HyperLogLog would take them for one.
    """
    yield call("mon", "order-0")
    yield call("mon", "order-181")


@once.check(cases=1)
def _(draw):
    """A request that reaches Redis twice counts once."""
    yield resend(call("mon", "a"))
    yield call("mon", "b")


@once.wrong("share a register")
def _(r, label, order_id):
    r.pfadd(f"{label}:sold", order_id)
    return r.pfcount(f"{label}:sold")


@once.wrong("Each label")
def _(r, label, order_id):
    r.sadd("sold", order_id)
    return r.scard("sold")
