"""Exercises 13. Your own app

Six jobs from the edges of an application, easiest first. None needs FastAPI or `await`: each is the
part of a handler, a client or a screen that has to be right when the network is not.
"""

from itertools import accumulate
from urllib.parse import quote, quote_plus, unquote, urlsplit

from helpers.practice.authoring import (
    Exercise,
    ZSet,
    call,
    crash,
    given,
    resend,
    together,
    wait,
)

HOUR = 3600


def same_address(expected, actual):
    """Any spelling will do that a client reads in the same way."""

    def read(url):
        parts = urlsplit(url)
        password = parts.password and unquote(parts.password)
        login = parts.username or None, password
        return parts.scheme, login, parts.hostname, parts.port or 6379, parts.path, parts.query

    try:
        return isinstance(actual, str) and read(actual) == read(expected)
    except ValueError:
        return False


# ---------------------------------------------------------------------------------------------
address = Exercise(
    "make_url",
    title="Find the bugs: the password with a slash",
    prompt="""
        Tomo's hosting company gives him the parts of an address separately.
        `make_url(host, port, password, db, tls)` joins them into a URL for `from_url`.

        The scheme depends on `tls`. There is no user name. The password may hold any characters
        at all, and the client must read back just those. If it is `None`, the URL has no login.
        The URL always ends with the database's number.

        This version works on Tomo's laptop, where the password is `eels`.
    """,
    example="""
        >>> make_url("localhost", 6379, None, 0, False)
        'redis://localhost:6379/0'
        >>> make_url("cache.example", 6380, "50/50", 2, True)
        'rediss://:50%2F50@cache.example:6380/2'
    """,
    hints=[
        "There are three bugs: one for `tls`, one for no password, and one for an odd password.",
        "`quote`, from `urllib.parse`, writes awkward characters with a `%`.",
        'By default `quote` leaves `/` alone. Give it `safe=""`.',
    ],
    compare=same_address,
)


@address.starter
def _(host, port, password, db, tls):
    return f"redis://:{password}@{host}:{port}/{db}"


@address.solution
def _(host, port, password, db, tls):
    """
    A `/`, `?` or `#` would end the host's part of the URL early, and a `%` would be read as the
    start of a code. The error that follows can quote half of the password as a bad port number.

    `quote` was made for paths, so it spares `/` unless told that nothing is safe.
    """
    login = "" if password is None else f":{quote(password, safe='')}@"
    return f"{'rediss' if tls else 'redis'}://{login}{host}:{port}/{db}"


@address.model
def _(host, port, password, db, tls):
    login = ""
    if password is not None:
        spelt = (chr(b) if bytes([b]).isalnum() else f"%{b:02X}" for b in password.encode())
        login = ":" + "".join(spelt) + "@"
    return "redis" + "s" * tls + f"://{login}{host}:{port}/{db}"


@address.check(cases=4)
def _(draw):
    """With and without TLS, and with and without a password.

    TLS has a scheme of its own. None is not a password.
    """
    password, tls = draw.each([("eels", False), ("eels", True), (None, False), (None, True)])
    yield call("cache.example", draw.integer(6380, 7000), password, draw.any_integer(0, 15), tls)


@address.check(cases=1)
def _(draw):
    """Any password at all.

    Every character that means something in a URL must be written with a %. A + is not a space.
    """
    passwords = ["a/b", "a#b", "a?b", "p@ss:word", "100%41", "two eels+1", "zoë", "[eels]"]
    yield call("localhost", 6379, draw.each(passwords), 0, False)


@address.also_right
def _(host, port, password, db, tls):
    login = ":" + "".join(f"%{byte:02x}" for byte in password.encode()) + "@" if password else ""
    return ("rediss://" if tls else "redis://") + f"{login}{host}:{port}/{db}"


@address.wrong("means something in a URL")
def _(host, port, password, db, tls):
    login = "" if password is None else f":{quote(password)}@"
    return f"{'rediss' if tls else 'redis'}://{login}{host}:{port}/{db}"


@address.wrong("is not a space")
def _(host, port, password, db, tls):
    login = "" if password is None else f":{quote_plus(password)}@"
    return f"{'rediss' if tls else 'redis'}://{login}{host}:{port}/{db}"


# ---------------------------------------------------------------------------------------------
tries = Exercise(
    "tries_within",
    title="How many tries can we afford?",
    prompt="""
        A player will wait `budget` milliseconds. At worst, each try takes a whole `timeout`.
        Between two tries there is a pause: `first` to begin with, and then twice the one before.
        No pause is ever longer than `cap`, not even the first.

        Write `tries_within(budget, timeout, first, cap)`, which returns the most tries that are
        sure to be over within the budget. Ending exactly on it is fine, and no pause follows the
        last try. All four are whole numbers, of at least 1.
    """,
    example="""
        >>> tries_within(1000, 200, 50, 400)  # 200 + 50 + 200 + 100 + 200 is 750
        3
        >>> tries_within(100, 200, 50, 400)
        0
    """,
    hints=[
        "Keep the time at which the next try would end. For the first try, that is `timeout`.",
        "While that is within the budget, count the try, and add a pause and another timeout.",
    ],
)


@tries.starter
def _(budget, timeout, first, cap):
    raise NotImplementedError


@tries.solution
def _(budget, timeout, first, cap):
    """
    A timeout limits one try, not the call. Eleven tries of five seconds each keep a player waiting
    for about a minute, so choose the timeout and the retries together.
    """
    count, ends, pause = 0, timeout, first
    while ends <= budget:
        count += 1
        ends += min(pause, cap) + timeout
        pause *= 2
    return count


@tries.model
def _(budget, timeout, first, cap):
    def total(count):
        return count * timeout + sum(min(first * 2**n, cap) for n in range(count - 1))

    return max(count for count in range(budget // timeout + 1) if total(count) <= budget)


@tries.check(cases=1)
def _(draw):
    """On either side of the budget.

    A try that ends exactly on the budget counts, and needs no pause after it.
    """
    for ends in [200, 450, 750, 1150]:
        yield call(draw.around(ends), 200, 50, 1000)


@tries.check(cases=6)
def _(draw):
    """Pauses stop growing at the cap.

    That goes for the first pause too.
    """
    timeout, (first, cap) = draw.integer(20, 90), draw.each([(10, 35), (50, 20), (1, 1)])
    ends = timeout
    for number in range(6):
        ends += min(first * 2**number, cap) + timeout
        yield call(ends - 1, timeout, first, cap)
        yield call(ends, timeout, first, cap)
    yield call(draw.each([1, 2, 3, 9]), 1, 1, 1)


@tries.also_right
def _(budget, timeout, first, cap):
    steps = [timeout + min(first << number, cap) for number in range(budget)]
    return sum(ends <= budget for ends in accumulate(steps, initial=timeout))


@tries.wrong("needs no pause after it")
def _(budget, timeout, first, cap):
    count = 0
    while (budget := budget - timeout - min(first * 2**count, cap)) >= 0:
        count += 1
    return count


@tries.wrong("the first pause too")
def _(budget, timeout, first, cap):
    count, ends, pause = 0, timeout, first
    while ends <= budget:
        count, ends, pause = count + 1, ends + pause + timeout, min(pause * 2, cap)
    return count


# ---------------------------------------------------------------------------------------------
screen = Exercise(
    "follow_news",
    title="Find the bugs: the screen that drifts",
    prompt="""
        On a big board, reading it all again at each message costs too much. So each award gets a
        number, one more than the last, and is published as `(number, player, points)`.

        A screen subscribes, and then reads the board: `scores`, a dictionary, which includes every
        award up to the number `version`. `follow_news(scores, version, messages)` goes through the
        messages in order, and returns the new `(scores, version)`.

        - A message that the scores already include is passed over.
        - The next award is added. A player who is not there yet starts from 0.
        - If a message shows that one has been missed, return `None`: the screen must read again.
    """,
    example="""
        >>> follow_news({"ada": 100}, 7, [(7, "ada", 30), (8, "ben", 20)])
        ({'ada': 100, 'ben': 20}, 8)
        >>> follow_news({"ada": 100}, 7, [(9, "ada", 30)]) is None
        True
    """,
    hints=[
        "The screen subscribed before it read, so its first messages may be old news.",
        "Compare each number with `version + 1`. It can be less, equal or greater.",
    ],
)


@screen.starter
def _(scores, version, messages):
    for number, player, points in messages:
        scores[player] += points
        version = number
    return scores, version


@screen.solution
def _(scores, version, messages):
    """
    Pub/Sub won't say that a message was lost, but a gap in the numbers does. The same numbers make
    it safe to subscribe before reading, when an award can be both on the board and in a message.

    A lost *last* message leaves no gap, so a real screen also reads again after reconnecting.
    """
    for number, player, points in messages:
        if number > version + 1:
            return None
        if number > version:
            scores[player] = scores.get(player, 0) + points
            version = number
    return scores, version


@screen.model
def _(scores, version, messages):
    scores = dict(scores)
    for number, player, points in messages:
        if number == version + 1:
            scores[player], version = scores.get(player, 0) + points, number
        elif number > version:
            return None
    return scores, version


def news(draw, numbers):
    return [(n, draw.choice(["ada", "ben"]), draw.integer(1, 90)) for n in numbers]


@screen.check(cases=4)
def _(draw):
    """The next awards, in order.

    A player may be new to the board, and points may be taken away.
    """
    version = draw.any_integer(0, 50)
    yield call({"ada": 100}, version, [])
    yield call({"ada": 100}, version, [(version + 1, "zoe", -5), (version + 2, "ada", 0)])
    yield call({"ada": 100, "ben": 7}, version, news(draw, range(version + 1, version + 4)))


@screen.check(cases=1)
def _(draw):
    """Old news.

    It changes neither the scores nor the version, wherever it comes.
    """
    yield call({"ada": 100}, 7, news(draw, draw.each([[7], [5], [6, 7, 8], [8, 8, 9], [8, 9, 8]])))


@screen.check(cases=1)
def _(draw):
    """A missed message.

    A gap can come before the first message, or between any two.
    """
    yield call({"ada": 100}, 7, news(draw, draw.each([[9], [8, 10], [7, 12], [9, 8]])))


@screen.also_right
def _(scores, version, messages):
    for number, player, points in messages:
        if number <= version:
            continue
        version += 1
        if number != version:
            return None
        scores = {**scores, player: points + scores.get(player, 0)}
    return [scores, version]


@screen.wrong("neither the scores nor the version")
def _(scores, version, messages):
    for number, player, points in messages:
        if number != version + 1:
            return None
        scores[player], version = scores.get(player, 0) + points, number
    return scores, version


@screen.wrong("A gap can come")
def _(scores, version, messages):
    for number, player, points in messages:
        if number > version:
            scores[player], version = scores.get(player, 0) + points, number
    return scores, version


# ---------------------------------------------------------------------------------------------
numbering = Exercise(
    "number_award",
    title="Make it one round trip: numbering the news",
    prompt="""
        This is the other end of the last exercise. `number_award(r, player, points)` adds the
        points to the sorted set `fair`, adds 1 to the counter `fair:version`, and returns
        `(version, total)`, with the new value of each.

        The board and its version must always agree, even if the process dies part way, or two
        awards arrive together. Use one round trip.
    """,
    example="""
        >>> number_award(r, "ada", 50), number_award(r, "ada", 20)
        ((1, 50.0), (2, 70.0))
    """,
    hints=[
        "Neither command needs the other's reply, so there is no need for a script.",
        "`r.pipeline()` is a transaction, and `execute` returns the replies in order.",
    ],
)


@numbering.starter
def _(r, player, points):
    total = r.zincrby("fair", points, player)
    return r.incr("fair:version"), total


@numbering.solution
def _(r, player, points):
    """
    With a gap between the two commands, a screen could read a board that includes award 8 and a
    version that says 7. It would then add award 8 again when the message came.
    """
    pipe = r.pipeline()
    pipe.incr("fair:version")
    pipe.zincrby("fair", points, player)
    version, total = pipe.execute()
    return version, total


@numbering.model
def _(db, player, points):
    board = db.zset("fair")
    board[player] = board.get(player, 0) + points
    db["fair:version"] = int(db.get("fair:version", 0)) + 1
    return db["fair:version"], board[player]


@numbering.check(cases=4, round_trips=1)
def _(draw):
    """The next number, and the new total."""
    player = draw.any_name()
    yield call(player, draw.any_score(-100, 100))
    yield call("ben", 30)
    yield call(player, 20)


@numbering.check(cases=1)
def _(draw):
    """A crash, and a race.

    A pipeline that is not a transaction can be cut short, and others can get in between.
    """
    yield given("fair", ZSet({"ada": 100}))
    yield given("fair:version", 7)
    yield draw.each([crash(call("ada", 50)), together(call("ada", 50), call("ada", 20))])


@numbering.also_right
def _(r, player, points):
    script = """
        return {redis.call('INCR', KEYS[2]), redis.call('ZINCRBY', KEYS[1], ARGV[1], ARGV[2])}
    """
    version, total = r.eval(script, 2, "fair", "fair:version", points, player)
    return version, float(total)


@numbering.wrong("not a transaction")
def _(r, player, points):
    pipe = r.pipeline(transaction=False)
    return pipe.incr("fair:version").zincrby("fair", points, player).execute()


@numbering.wrong("round trip")
def _(r, player, points):
    r.pipeline().incr("fair:version").zincrby("fair", points, player).execute()
    return int(r.get("fair:version")), r.zscore("fair", player)


# ---------------------------------------------------------------------------------------------
changed = Exercise(
    "top_if_changed",
    title="Nothing new",
    prompt="""
        Phones that can't keep a connection open ask for the board every few seconds, and say which
        version they have. Write `top_if_changed(r, have)`, in one round trip.

        The version is the counter `fair:version`, or 0 if there is none. If it equals `have`, which
        is a whole number or `None`, return `None`, with no name sent by Redis. Otherwise return
        `(version, names)`: the number, and the top three of the sorted set `fair`, best first.
    """,
    example="""
        >>> r.zadd("fair", {"ben": 90, "cleo": 80, "dev": 75}), r.set("fair:version", 3)
        (3, True)
        >>> top_if_changed(r, None), top_if_changed(r, 3)
        ((3, ['ben', 'cleo', 'dev']), None)
    """,
    hints=[
        "Whether to read the board depends on a reply, and you have one round trip: use a script.",
        "In Lua a missing key is `false`, and arguments are text. redis-py refuses to send `None`.",
        "`return false` reaches Python as `None`, and `{version, names}` as a list of two.",
    ],
    points=2,
)


@changed.starter
def _(r, have):
    raise NotImplementedError


@changed.solution
def _(r, have):
    """
    The script also reads the version and the names at one moment, so the two agree. In HTTP, the
    version would be an `ETag`, and `None` the status 304.

    The test is "equal", not "at least". If Redis loses its data and starts counting again, a phone
    has a *higher* version than the server, and needs the board more than anyone.
    """
    script = """
        local version = redis.call('GET', KEYS[2]) or '0'
        if version == ARGV[1] then
            return false
        end
        return {tonumber(version), redis.call('ZRANGE', KEYS[1], 0, 2, 'REV')}
    """
    reply = r.eval(script, 2, "fair", "fair:version", str(have))
    return reply and tuple(reply)


@changed.model
def _(db, have):
    version = int(db.get("fair:version", 0))
    names = [name for name, _ in db.zset("fair").descending()[:3]]
    return None if version == have else (version, names)


@changed.check(cases=4, round_trips=1, fetch_only_result=True)
def _(draw):
    """The top three, unless the phone has them.

    Any version but the server's is out of date, even a higher one.
    """
    version = draw.integer(2, 500)
    yield given("fair", draw.any_board())
    yield given("fair:version", version)
    for have in [version - 1, version, version + 1, None, 0]:
        yield call(have)


@changed.check(cases=1, round_trips=1)
def _(draw):
    """Before the first award.

    With no counter the version is 0. A phone that says None has seen nothing, not version 0.
    """
    for have in [0, None, 1]:
        yield call(have)


@changed.also_right
def _(r, have):
    script = """
        local version = tonumber(redis.call('GET', KEYS[1]) or 0)
        if version ~= tonumber(ARGV[1]) then
            return {version, redis.call('ZREVRANGE', KEYS[2], 0, 2)}
        end
    """
    return r.register_script(script)(["fair:version", "fair"], ["" if have is None else have])


@changed.wrong("unless the phone has them")
def _(r, have):
    version, names = r.pipeline().get("fair:version").zrange("fair", 0, 2, desc=True).execute()
    return None if int(version or 0) == have else (int(version or 0), names)


@changed.wrong("has seen nothing")
def _(r, have):
    script = """
        local version = redis.call('GET', KEYS[2]) or '0'
        if version ~= ARGV[1] then
            return {tonumber(version), redis.call('ZRANGE', KEYS[1], 0, 2, 'REV')}
        end
    """
    return r.eval(script, 2, "fair", "fair:version", have or 0)


# ---------------------------------------------------------------------------------------------
ticket = Exercise(
    "take_ticket",
    title="The same answer twice",
    prompt="""
        Visitors queue to play by taking numbered tickets. After a timeout a phone sends its request
        again, with the same id. It must get the *same* ticket, and no number may go to waste.

        Write `take_ticket(r, request_id)`. For a new id, add 1 to the counter `tickets`, store the
        new number at `ticket:<request_id>` for an hour, and return it as an `int`. For an id whose
        key is still there, return its number and change nothing, not even the TTL.

        The process may die at any point, a command may be delivered twice, and the two copies of a
        request may arrive together.
    """,
    example="""
        >>> [take_ticket(r, request_id) for request_id in ["a1", "b2", "a1"]]
        [1, 2, 1]
        >>> r.get("tickets"), r.ttl("ticket:a1")
        ('2', 3600)
    """,
    hints=[
        "`INCR` and then `SET` with `NX` gives the right reply, but the repeat uses up a number.",
        "Looking, counting and remembering must be one step, and each needs the reply before it.",
        "In a script: `GET` the ticket, and return it if it is there. If not, `INCR`, then `SET`.",
    ],
    points=2,
)


@ticket.starter
def _(r, request_id):
    raise NotImplementedError


@ticket.solution
def _(r, request_id):
    """
    Remembering that a request was seen is not enough, because the caller who retries is the one
    who never got the reply. So remember the reply. Payment services call the id an idempotency key.

    `GET` gives text and `INCR` a number, so without `int` the two answers would differ after all.
    """
    script = """
        local ticket = redis.call('GET', KEYS[2])
        if not ticket then
            ticket = redis.call('INCR', KEYS[1])
            redis.call('SET', KEYS[2], ticket, 'EX', ARGV[1])
        end
        return ticket
    """
    return int(r.eval(script, 2, "tickets", f"ticket:{request_id}", HOUR))


@ticket.model
def _(db, request_id):
    key = f"ticket:{request_id}"
    if key not in db:
        db[key] = db["tickets"] = int(db.get("tickets", 0)) + 1
        db.expire(key, HOUR)
    return int(db[key])


@ticket.check(cases=1)
def _(draw):
    """A repeat gets the same ticket, for an hour.

    It uses up no number, leaves the TTL running, and returns an int like the first.
    """
    request_id = draw.any_name()
    yield call(request_id)
    yield call("other")
    yield wait(draw.any_pause(HOUR))
    yield call(request_id)


@ticket.check(cases=1)
def _(draw):
    """A crash, a resend and a race.

    Looking, counting and remembering must be one step.
    """
    yield given("tickets", 41)
    faults = [crash(call("a1")), resend(call("a1"))]
    yield draw.each([*faults, together(call("a1"), call("a1")), together(call("a1"), call("b2"))])


@ticket.check(cases=1)
def _(draw):
    """A crash during a repeat.

    A number that is taken and then given back is wasted if the process dies in between.
    """
    yield call("a1")
    yield crash(call("a1"))


@ticket.also_right
def _(r, request_id):
    script = """
        if redis.call('EXISTS', KEYS[1]) == 0 then
            redis.call('SETEX', KEYS[1], 3600, redis.call('INCR', KEYS[2]))
        end
        return tonumber(redis.call('GET', KEYS[1]))
    """
    return r.register_script(script)([f"ticket:{request_id}", "tickets"])


@ticket.wrong("uses up no number")
def _(r, request_id):
    r.set(f"ticket:{request_id}", r.incr("tickets"), ex=HOUR, nx=True)
    return int(r.get(f"ticket:{request_id}"))


@ticket.wrong("must be one step")
def _(r, request_id):
    if not r.exists(f"ticket:{request_id}"):
        r.set(f"ticket:{request_id}", r.incr("tickets"), ex=HOUR)
    return int(r.get(f"ticket:{request_id}"))
