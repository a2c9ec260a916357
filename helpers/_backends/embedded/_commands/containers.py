"""The commands on keys, lists, sets and hashes where fakeredis and Redis part ways."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from fakeredis._helpers import OK, SimpleString, compile_pattern
from fakeredis.model import ExpiringMembersSet as Set
from fakeredis.model import Hash, ZSet

from helpers._backends.embedded._commands.arguments import (
    MUST_BE_POSITIVE,
    count_to_pick,
    integer,
    keys_end_and_count,
    options,
    picks,
)
from helpers._backends.embedded._commands.base import Peer, command
from helpers._backends.embedded._commands.bitmaps import REDIS_LARGEST_STRING, check_size
from helpers._backends.embedded._commands.deadlines import expire
from helpers._backends.embedded._commands.sorted_sets import SMALL
from helpers._backends.embedded._errors import SYNTAX, CommandError, wrong_arity

_SIDES = (b"LEFT", b"RIGHT")
_WHOLE = re.compile(rb"0|-?[1-9]\d{0,17}")
# Redis keeps a hash, or a set of integers, of up to this size as a list.
_SMALL_LIST = 512


@command("exists", "touch")
def count_keys(c: Peer, *keys: bytes) -> int:
    return sum(c.read(key) is not None for key in keys)


@command("flushdb", "flushall")
def flush(c: Peer, *how: bytes) -> Any:
    return c.ask_fakeredis(*(() if [word.upper() for word in how] == [b"SYNC"] else how))


@command("restore")
def restore(c: Peer, key: bytes, ttl: bytes, *args: bytes) -> Any:
    """fakeredis reads its own DUMP, but would keep the deadline in seconds."""
    if integer(ttl) < 0:
        raise CommandError("ERR Invalid TTL value, must be >= 0")
    reply = c.ask_fakeredis(key, b"0", *args)
    if ttl != b"0":
        c.name = "pexpireat" if b"ABSTTL" in map(bytes.upper, args[1:]) else "pexpire"
        expire(c, key, ttl)
    return reply


@command("setrange")
def overwrite(c: Peer, key: bytes, offset: bytes, value: bytes) -> Any:
    if value and (end := integer(offset) + len(value)) <= REDIS_LARGEST_STRING:
        check_size(end)
    return c.ask_fakeredis(key, offset, value)


@command("lcs")
def compare_strings(c: Peer, *args: bytes) -> Any:
    if any(not isinstance(c.read(key), bytes | None) for key in args[:2]):
        raise CommandError("ERR The specified keys must contain string values")
    return c.ask_fakeredis(*args)


@command("sort", "sort_ro")
def sort(c: Peer, key: bytes, *args: bytes) -> Any:
    known = {b"ASC": 0, b"DESC": 0, b"ALPHA": 0, b"LIMIT": 2, b"BY": 1, b"GET": 1}
    target = None
    for option, values in options(args, {**known, b"STORE": 1} if c.name == "sort" else known):
        for value in values if option == b"LIMIT" else ():
            integer(value)
        target = values[0] if option == b"STORE" else target
    if target is not None and c.read(key) is None:
        c.replace(target, None)
        return 0
    return c.ask_fakeredis(key, *args)


@command("scan")
def scan_keys(c: Peer, cursor: bytes, *args: bytes) -> Any:
    at = _cursor(cursor)
    _scan_options(args, {b"TYPE": 1})
    return c.ask_fakeredis(at, *args)


@command("hscan", "sscan", "zscan")
def scan_members(c: Peer, key: bytes, cursor: bytes, *args: bytes) -> Any:
    """What is small comes whole and in order, whatever the cursor and COUNT."""
    at = _cursor(cursor)
    stored = c.read(key, {"hscan": Hash, "sscan": Set, "zscan": ZSet}[c.name])
    if not stored:
        return [b"0", []]
    matches = compile_pattern(_scan_options(args, {})).match
    if isinstance(stored, Set):
        if _is_small_numbers(stored):
            return [b"0", list(filter(matches, _in_order(stored)))]
    elif isinstance(stored, Hash):
        if len(stored) <= _SMALL_LIST:
            return [b"0", [part for pair in stored.items() if matches(pair[0]) for part in pair]]
    elif len(stored) <= SMALL:
        return [b"0", [x for m in filter(matches, stored) for x in (m, _stored_score(stored[m]))]]
    return c.ask_fakeredis(key, at, *args)


@command("mset", "msetnx", "hset", "hmset")
def set_pairs(c: Peer, *args: bytes) -> int | SimpleString:
    if len(args) % 2 != c.name.startswith("h"):
        raise wrong_arity(c.name)
    if c.name.startswith("m"):
        return c.ask_fakeredis(*args)
    fields = c.read(args[0], Hash) or Hash()
    before = len(fields)
    fields._values.update(zip(args[1::2], args[2::2], strict=True))
    c.update(args[0], fields)
    return OK if c.name == "hmset" else len(fields) - before


@command("hget", "hmget")
def get_fields(c: Peer, key: bytes, *names: bytes) -> Any:
    values = list(map((c.read(key, Hash) or {}).get, names))
    return values[0] if c.name == "hget" else values


@command("hgetall")
def get_all_fields(c: Peer, key: bytes) -> Any:
    return c.mapping((c.read(key, Hash) or {}).items())


@command("hrandfield")
def pick_fields(c: Peer, key: bytes, *args: bytes) -> Any:
    count = count_to_pick(args, b"WITHVALUES") if args else 1
    pairs = picks(list((c.read(key, Hash) or {}).items()), count)
    if len(args) == 2:
        return c.paired(pairs)
    return [field for field, _ in pairs] if args else pairs[0][0] if pairs else None


@command("sadd", "srem")
def change_members(c: Peer, key: bytes, *members: bytes) -> int:
    stored = c.read(key, Set) or Set()
    before, change = len(stored), stored.add if c.name == "sadd" else stored.discard
    for member in members:
        change(member)
    if len(stored) != before:
        c.update(key, stored)
    return abs(len(stored) - before)


@command("smembers")
def members(c: Peer, key: bytes) -> list[bytes]:
    return _in_order(c.read(key, Set) or Set())


@command("srandmember", "spop")
def pick_members(c: Peer, key: bytes, *count: bytes) -> Any:
    if len(count) > 1:
        raise CommandError(SYNTAX)
    if count and c.name == "spop":
        integer(count[0], MUST_BE_POSITIVE, 0)
    elif count:
        wanted = integer(count[0])
        return picks(members(c, key), wanted)
    return c.ask_fakeredis(key, *count)


@command("smove")
def move_member(c: Peer, source: bytes, target: bytes, member: bytes) -> int:
    if (stored := c.read(source, Set)) is not None:
        c.read(target, Set)
    if not stored or member not in stored:
        return 0
    if source != target:
        c.name = "srem"
        change_members(c, source, member)
        c.name = "sadd"
        change_members(c, target, member)
    return 1


@command("sintercard")
def count_shared(c: Peer, how_many: bytes, *args: bytes) -> int:
    count, limit = integer(how_many, "ERR numkeys should be greater than 0", 1), 0
    if count > len(args):
        raise CommandError("ERR Number of keys can't be greater than number of args")
    for _, (value,) in options(args[count:], {b"LIMIT": 1}):
        limit = integer(value, "ERR LIMIT can't be negative", 0)
    shared = len(set.intersection(*(set(c.read(key, Set) or ()) for key in args[:count])))
    return min(shared, limit or shared)


@command("lpop", "rpop")
def pop_items(c: Peer, key: bytes, *count: bytes) -> Any:
    if len(count) > 1:
        raise wrong_arity(c.name)
    most = integer(count[0], MUST_BE_POSITIVE, 0) if count else 1
    taken = _take(c, key, c.name == "lpop", most)
    return taken[0] if taken and not count else taken


@command("lmpop")
def pop_from_first(c: Peer, *args: bytes) -> list[Any] | None:
    keys, side, count = keys_end_and_count(args, _SIDES)
    for key in keys:
        if taken := _take(c, key, side == b"LEFT", count):
            return [key, taken]
    return None


@command("lmove")
def move_item(c: Peer, source: bytes, target: bytes, *sides: bytes) -> Any:
    if not all(side.upper() in _SIDES for side in sides):
        raise CommandError(SYNTAX)
    return c.ask_fakeredis(source, target, *sides)


@command("lpos")
def find_item(c: Peer, key: bytes, item: bytes, *args: bytes) -> Any:
    given = {b"RANK": 1, b"MAXLEN": 0}
    for option, (value,) in options(args, {b"RANK": 1, b"COUNT": 1, b"MAXLEN": 1}):
        if option != b"RANK":
            given[option] = integer(value, f"ERR {option.decode()} can't be negative", 0)
        elif value == b"0":
            raise CommandError(
                "ERR RANK can't be zero: use 1 to start from the first match, 2 from the second "
                "... or use negative to start from the end of the list"
            )
        else:
            given[option] = integer(value)
    items, rank = c.read(key, list) or [], given[b"RANK"]
    places = range(len(items))[:: 1 if rank > 0 else -1][: given[b"MAXLEN"] or None]
    found = [at for at in places if items[at] == item][abs(rank) - 1 :]
    return found[: given[b"COUNT"] or None] if b"COUNT" in given else next(iter(found), None)


def _take(c: Peer, key: bytes, from_left: bool, count: int) -> list[bytes] | None:
    if (items := c.read(key, list)) is None:
        return None
    if not count:
        return []
    part = slice(count) if from_left else slice(-1, -count - 1, -1)
    taken: list[bytes] = items[part]
    del items[part]
    c.update(key, items)
    return taken


def _cursor(word: bytes) -> bytes:
    if not re.fullmatch(rb"([-+]?\d{1,20})?", word) or abs(int(word or 0)) >= 2**64:
        raise CommandError("ERR invalid cursor")
    return b"%d" % (int(word or 0) % 2**63)


def _scan_options(args: Sequence[bytes], more: dict[bytes, int]) -> bytes:
    """Checks them all, and returns the pattern."""
    pattern = b"*"
    for option, (value,) in options(args, {b"MATCH": 1, b"COUNT": 1, **more}):
        if option == b"MATCH":
            pattern = value
        elif option == b"COUNT" and integer(value) < 1:
            raise CommandError(SYNTAX)
    return pattern


def _is_small_numbers(stored: Any) -> bool:
    return len(stored) <= _SMALL_LIST and all(map(_WHOLE.fullmatch, stored))


def _in_order(stored: Iterable[bytes]) -> list[bytes]:
    return sorted(stored, key=int) if _is_small_numbers(stored) else list(stored)


def _stored_score(score: float) -> bytes:
    return (b"%d" if score.is_integer() and abs(score) < 2**62 else b"%.17g") % score
