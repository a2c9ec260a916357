"""Your turn, in lesson 13."""

import json
from urllib.parse import urlsplit

from helpers.practice.authoring import YourTurn, call, given, resend

# ---------------------------------------------------------------------------------------------
logged = YourTurn(
    "for_the_log",
    hint="`parts.netloc` is everything between the `//` and the path. Keep what follows its last "
    "`@`, if it has one. `parts.scheme` and `parts.path` are the other pieces that you need.",
)


@logged.starter
def _(url):
    parts = urlsplit(url)
    return parts.geturl()  # change this line


@logged.solution
def _(url):
    """Build it from the parts that are safe. Hunting for the secret ones would miss some."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


@logged.model
def _(url):
    scheme, rest = url.split("?")[0].split("://")
    return f"{scheme}://{rest.split('@')[-1]}"


@logged.check(cases=1)
def _(draw):
    """No user, no password and no options.

    A URL may have none of them, or no port. A password may be among the options.
    """
    yield call("rediss://game:eels@cache.example:6380/2")
    yield call("redis://:p@ss@localhost:6379/0")
    yield call("redis://localhost")
    yield call("redis://localhost/1?password=eels")


@logged.wrong("among the options")
def _(url):
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()


# ---------------------------------------------------------------------------------------------
level = YourTurn(
    "finish_level",
    hint="A counter can't tell a repeat from a new level. Keep the levels themselves, in a "
    "structure that ignores what it already has, and ask for its size.",
)


@level.starter
def _(r, player, level):
    return r.incr(f"levels:{player}")  # change this line


@level.solution
def _(r, player, level):
    """Say what is so, not what to change. `SADD` of the same level again changes nothing."""
    r.sadd(f"levels:{player}", level)
    return r.scard(f"levels:{player}")


@level.model
def _(db, player, level):
    levels = db.setdefault(f"levels:{player}", set())
    levels.add(level)
    return len(levels)


@level.check(cases=3)
def _(draw):
    """Each level counts once, however often it arrives.

    Return how many levels the player has finished in all.
    """
    player = draw.player()
    yield call(player, "cliffs")
    yield call(player, "storm")
    yield call(player, "cliffs")
    yield resend(call(draw.player(), "caves"))


@level.wrong("in all")
def _(r, player, level):
    return r.sadd(f"levels:{player}", level)


# ---------------------------------------------------------------------------------------------
pause = YourTurn(
    "pause_for",
    hint="Only two statuses are worth another try. A header's value is text, and `headers.get` "
    "takes a default.",
)


@pause.starter
def _(status, headers):
    return None if status == 200 else 1  # change this line


@pause.solution
def _(status, headers):
    """A 422 would be refused again, for ever. The other two may go better later."""
    return int(headers.get("retry-after", 1)) if status in (429, 503) else None


@pause.model
def _(status, headers):
    if status not in (429, 503):
        return None
    return int(headers["retry-after"]) if headers else 1


@pause.check(cases=2)
def _(draw):
    """Wait as long as you are told, and only if it can help.

    Return a number, not text. With no header, wait 1 second.
    """
    for status in [429, 503]:
        yield call(status, {"retry-after": str(draw.integer(2, 60))})
        yield call(status, {})
    for status in [200, 404, 422, 500]:
        yield call(status, {})


@pause.wrong("not text")
def _(status, headers):
    return headers.get("retry-after", 1) if status in (429, 503) else None


# ---------------------------------------------------------------------------------------------
news = YourTurn(
    "awards_in",
    hint='Keep an item only if it is not `None` and its `"type"` is `"message"`. Then '
    '`json.loads` its `"data"`.',
)


@news.starter
def _(received):
    return [json.loads(each["data"]) for each in received]  # change this line


@news.solution
def _(received):
    """A confirmation can come at any point, since redis-py subscribes again on reconnecting."""
    return [json.loads(each["data"]) for each in received if each and each["type"] == "message"]


@news.model
def _(received):
    published = [each for each in received if each is not None and each["type"] != "subscribe"]
    return [json.loads(each["data"]) for each in published]


@news.check(cases=2)
def _(draw):
    """Only what was published, in order.

    A confirmation need not come first: there is another after each reconnection.
    """
    confirmation = {"type": "subscribe", "data": 1}
    first, second = (
        {"type": "message", "data": json.dumps({draw.player(): points})} for points in (50, 20)
    )
    yield call([confirmation, first])
    yield call([None, confirmation, first, None, confirmation, second])
    yield call([])


@news.wrong("need not come first")
def _(received):
    return [json.loads(each["data"]) for each in received[1:] if each]


# ---------------------------------------------------------------------------------------------
tidy = YourTurn(
    "clean_up",
    hint="`r.scan_iter(pattern)` walks the keys that match, and `*` in a pattern is any text. "
    "Mind the colon: `test-1` is not `test-10`.",
)


@tidy.starter
def _(r, name):
    r.flushdb()  # change this line


@tidy.solution
def _(r, name):
    """One at a time is also right when nothing matches, where `r.delete(*[])` is an error."""
    for key in r.scan_iter(f"{name}:*"):
        r.delete(key)


@tidy.model
def _(db, name):
    for key in [key for key in db if key.startswith(f"{name}:")]:
        del db[key]


@tidy.check(cases=1, forbid=["KEYS"])
def _(draw):
    """This test's keys go, and all others stay.

    Another test's name may begin like this one's. A test may have made no keys, or many.
    """
    for key in ["league", "test-10:board", "old:test-1:board"]:
        yield given(key, "theirs")
    for number in range(draw.each([1, 0, 25])):
        yield given(f"test-1:{number}", "ours")
    yield call("test-1")


@tidy.wrong("may begin like")
def _(r, name):
    for key in r.scan_iter(f"{name}*"):
        r.delete(key)
