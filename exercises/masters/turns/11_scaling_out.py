"""Your turn, in lesson 11."""

import re
from collections import Counter

from helpers.practice.authoring import Stream, YourTurn, call, crash, given, together, wait

# ---------------------------------------------------------------------------------------------
new = YourTurn(
    "count_new",
    hint="Lua writes `if ... then ... end`. Compare `SADD`'s reply with 1, since to Lua 0 is true.",
)


@new.starter
def _(r, share_id, article):
    script = """
        redis.call('SADD', KEYS[1], ARGV[1])
        redis.call('ZINCRBY', KEYS[2], 1, ARGV[2])
    """
    r.eval(script, 2, "seen", "board", share_id, article)


@new.solution
def _(r, share_id, article):
    """A script leaves no gap between remembering the id and counting the share."""
    script = """
        if redis.call('SADD', KEYS[1], ARGV[1]) == 1 then
            redis.call('ZINCRBY', KEYS[2], 1, ARGV[2])
        end
    """
    r.eval(script, 2, "seen", "board", share_id, article)


@new.model
def _(db, share_id, article):
    if share_id not in db.setdefault("seen", set()):
        db["seen"].add(share_id)
        db.zset("board")[article] = db.zset("board").get(article, 0) + 1


@new.check(cases=1)
def _(draw):
    """Each id counts once.

    Count only when SADD replies 1. To Lua, a reply of 0 is true as well.
    """
    article = draw.any_name()
    for share_id in ["s1", "s1", "s2"]:
        yield call(share_id, article)
    yield call("s3", "eels")


@new.check(cases=1)
def _(draw):
    """Two consumers with the same share, and a consumer that dies."""
    share = call("s1", "eels")
    yield draw.each([together(share, share), crash(share)])


@new.wrong("0 is true")
def _(r, share_id, article):
    script = """
        if redis.call('SADD', KEYS[1], ARGV[1]) then
            redis.call('ZINCRBY', KEYS[2], 1, ARGV[2])
        end
    """
    r.eval(script, 2, "seen", "board", share_id, article)


@new.wrong("a consumer that dies")
def _(r, share_id, article):
    if r.sadd("seen", share_id):
        r.zincrby("board", 1, article)


# ---------------------------------------------------------------------------------------------
retire = YourTurn(
    "retire",
    hint="`r.xack(stream, group, entry_id)` tells you whether the entry was pending.",
)


@retire.starter
def _(r, entry_id):
    return ...


@retire.solution
def _(r, entry_id):
    """An entry that is not pending may be one that nobody has read yet, so it has to stay."""
    pending = r.xack("queue", "counters", entry_id) == 1
    if pending:
        r.xdel("queue", entry_id)
    return pending


@retire.model
def _(db, entry_id):
    queue = db["queue"]
    entry = {"id": f"s{entry_id.removesuffix('-0')}"}
    if entry not in queue.pending:
        return False
    queue.pending.remove(entry)
    queue.remove(entry)
    return True


@retire.check(cases=1)
def _(draw):
    """A pending entry goes, and any other stays.

    Entries 1-0 and 2-0 are pending, and nobody has read 3-0. Let XACK's reply decide.
    """
    yield given("queue", Stream([{"id": f"s{n}"} for n in (1, 2, 3)], "counters", pending=2))
    entry_id = draw.each(["1-0", "2-0", "3-0", "9-0"])
    yield call(entry_id)
    yield call(entry_id)


@retire.wrong("any other stays")
def _(r, entry_id):
    pending = r.xack("queue", "counters", entry_id) == 1
    r.xdel("queue", entry_id)
    return pending


@retire.wrong("A pending entry goes")
def _(r, entry_id):
    return r.xack("queue", "counters", entry_id) == 1


# ---------------------------------------------------------------------------------------------
def shares_a_tag(expected, actual):
    if not isinstance(actual, list | tuple) or not all(isinstance(key, str) for key in actual):
        return "Return a list of the two names."
    bare = [[re.sub("[{}]", "", key) for key in keys] for keys in (expected, actual)]
    if bare[0] != bare[1]:
        return "Add braces, and change nothing else."
    first, second = (re.match(r"[^{]*(?:\{([^}]*)\})?", key)[1] or key for key in actual)
    if first != second:
        return f"Redis would hash {first!r} and {second!r}, which differ."
    number = bare[0][0].removeprefix("seen:")
    return number in first or "The tag needs the shard's number, or shards will share a node."


tags = YourTurn(
    "tag_keys",
    hint="Which part is the same in both names, and different for each shard? You will have "
    "three braces in a row.",
    compare=shares_a_tag,
)


@tags.starter
def _(shard):
    return [f"seen:{shard}", f"board:{shard}"]


@tags.solution
def _(shard):
    """One tag for every shard would also stop the error, by putting everything on one node."""
    return [f"seen:{{{shard}}}", f"board:{{{shard}}}"]


@tags.also_right
def _(shard):
    return [f"seen{{:{shard}}}", f"board{{:{shard}}}"]


@tags.model
def _(shard):
    return [name + ":{" + str(shard) + "}" for name in ("seen", "board")]


@tags.check(cases=1)
def _(draw):
    """A slot for each shard."""
    yield call(draw.each([0, 3, 12]))


@tags.wrong("which differ")
def _(shard):
    return [f"{{seen}}:{shard}", f"{{board}}:{shard}"]


@tags.wrong("share a node")
def _(shard):
    return [f"seen{{:}}{shard}", f"board{{:}}{shard}"]


# ---------------------------------------------------------------------------------------------
def hides_the_winner(expected, actual):
    two = isinstance(actual, list | tuple) and len(actual) == 2
    if not two or not all(isinstance(shard, dict) and shard for shard in actual):
        return "Return two dicts, with something in each."
    if not all(type(count) is int and count > 0 for shard in actual for count in shard.values()):
        return "Counts are positive whole numbers."
    totals = Counter(actual[0]) + Counter(actual[1])
    most = max(totals.values())
    for winner in [article for article, count in totals.items() if count == most]:
        if any(shard.get(winner) == max(shard.values()) for shard in actual):
            return f"Nothing has more than {winner!r} in all, and on one shard nothing beats it."
    return True


fool = YourTurn(
    "fool_the_merge",
    hint="You need a third article. What if it comes a close second everywhere?",
    compare=hides_the_winner,
)


@fool.starter
def _():
    return {"eels": 5, "hats": 1}, {"hats": 3}  # eels wins, and leads the first shard


@fool.solution
def _():
    """Gulls win with 8, and neither shard's top one mentions them. Only a split count can hide."""
    return {"eels": 5, "gulls": 4}, {"hats": 5, "gulls": 4}


@fool.also_right
def _():
    return [{"a": 3, "c": 2}, {"b": 3, "c": 2, "d": 1}]


@fool.model
def _():
    # A failure shows this, so it has the shape of an answer and is not one.
    return {"its leader": "more", "the winner": "less"}, {
        "its leader": "more",
        "the winner": "less",
    }


@fool.check(cases=1)
def _(draw):
    """The winner leads neither shard."""
    yield call()


@fool.wrong("nothing beats it")
def _():
    return {"eels": 5, "gulls": 2}, {"hats": 5, "gulls": 2}


# ---------------------------------------------------------------------------------------------
keep = YourTurn(
    "keep_copy",
    hint="Both mends take something away. What does a plain `SET` do to a key that is there?",
)


@keep.starter
def _(r, board):
    r.delete("copy")
    r.set("copy", board, ex=5)


@keep.solution
def _(r, board):
    """`SET` swaps the old value for the new in one step, and clears any TTL."""
    r.set("copy", board)


@keep.model
def _(db, board):
    db["copy"] = board
    db.expire("copy", None)


@keep.check(cases=1)
def _(draw):
    """The copy never expires."""
    yield given("copy", "eels lead", ttl=draw.each([None, 5]))
    yield call("hats lead")
    yield wait(60)
    yield call("gulls lead")


@keep.check(cases=1)
def _(draw):
    """A refresher that dies leaves the old copy or the new."""
    yield given("copy", "eels lead")
    yield crash(call("hats lead"))


@keep.wrong("never expires")
def _(r, board):
    r.set("copy", board, ex=5)


@keep.wrong("A refresher that dies")
def _(r, board):
    r.delete("copy")
    r.set("copy", board)


# ---------------------------------------------------------------------------------------------
left = YourTurn(
    "seconds_left",
    hint="Two caches have used some of the time: the one before you, and you. `age or 0` may help.",
)


@left.starter
def _(max_age, age, held):
    return ...


@left.solution
def _(max_age, age, held):
    """With no `Age`, the time spent in earlier caches is unknown, and so it is spent again."""
    return max(0, max_age - (age or 0) - held)


@left.model
def _(max_age, age, held):
    return len(range(held if age is None else held + age, max_age))


@left.check(cases=1)
def _(draw):
    """What is left of max-age, and never less than 0.

    Take off the Age, if there is one, as well as the time that you have held the reply.
    """
    max_age, age = draw.each([(5, 2), (5, None), (5, 0), (60, 7), (5, 9)])
    for held in [1, 0, 3, 70]:
        yield call(max_age, age, held)


@left.wrong("Take off the Age")
def _(max_age, age, held):
    return max(0, max_age - held)


@left.wrong("never less than 0")
def _(max_age, age, held):
    return max_age - (age or 0) - held
