"""Sorted sets, kept in fakeredis's ZSet: a dict of scores and a sorted list of (score, member)."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from fakeredis.model import ExpiringMembersSet, ZSet
from fakeredis.model._base_type import AfterAny, BeforeAny

from helpers._backends.embedded._commands.arguments import (
    MUST_BE_POSITIVE,
    any_double,
    count_to_pick,
    double,
    integer,
    keys_end_and_count,
    options,
    picks,
)
from helpers._backends.embedded._commands.base import Peer, command
from helpers._backends.embedded._errors import SYNTAX, CommandError

Row = tuple[float, bytes]

#: Up to this many members, Redis keeps a sorted set as a list, in which -0 becomes 0.
SMALL = 128
_FIRST, _LAST = BeforeAny(), AfterAny()
_ADD_FLAGS = {b"NX", b"XX", b"GT", b"LT", b"CH", b"INCR"}
_AGGREGATES = {b"SUM": lambda a, b: _zero_for_nan(a + b), b"MIN": min, b"MAX": max}


@command("zadd", "zincrby")
def add(c: Peer, key: bytes, *args: bytes) -> Any:
    flags, at = {b"INCR"} if c.name == "zincrby" else set(), 0
    while at < len(args) and (flag := args[at].upper()) in _ADD_FLAGS:
        flags.add(flag)
        at += 1
    if at == len(args) or (len(args) - at) % 2:
        raise CommandError(SYNTAX)
    if b"NX" in flags and b"XX" in flags:
        raise CommandError("ERR XX and NX options at the same time are not compatible")
    if len(flags & {b"NX", b"GT", b"LT"}) > 1:
        raise CommandError("ERR GT, LT, and/or NX options at the same time are not compatible")
    increments = b"INCR" in flags
    if increments and len(args) - at > 2:
        raise CommandError("ERR INCR option supports a single increment-element pair")
    scores = list(map(double, args[at::2]))
    zset = c.read(key, ZSet) or ZSet()
    added, changed, latest = 0, 0, None
    for score, member in zip(scores, args[at + 1 :: 2], strict=True):
        old = zset.get(member)
        if (b"XX" if old is None else b"NX") in flags:
            continue
        if old is not None:
            score = score + old if increments else score
            if math.isnan(score):
                raise CommandError("ERR resulting score is not a number (NaN)")
            if (b"GT" in flags and score <= old) or (b"LT" in flags and score >= old):
                continue
        latest = score
        added += old is None
        changed += zset.add(member, score if score or len(zset) > SMALL else 0.0)
    if changed:
        c.update(key, zset)
    if increments:
        return None if latest is None else c.double(latest)
    return changed if b"CH" in flags else added


@command("zscore", "zmscore")
def scores_of(c: Peer, key: bytes, *members: bytes) -> Any:
    zset = c.read(key, ZSet) or {}
    found = [None if score is None else c.double(score) for score in map(zset.get, members)]
    return found[0] if c.name == "zscore" else found


@command("zrank", "zrevrank")
def rank(c: Peer, key: bytes, member: bytes) -> int | None:
    zset = c.read(key, ZSet)
    if not zset or member not in zset:
        return None
    below: int = zset._byscore.bisect_left((zset[member], member))
    return below if c.name == "zrank" else len(zset) - 1 - below


@command("zcard")
def size(c: Peer, key: bytes) -> int:
    return len(c.read(key, ZSet) or ())


@command("zrem")
def remove(c: Peer, key: bytes, *members: bytes) -> int:
    zset = c.read(key, ZSet)
    present = {member for member in members if zset and member in zset}
    _discard(c, key, zset, present)
    return len(present)


@command("zrange", "zrevrange", "zrangebyscore", "zrevrangebyscore")
@command("zrangebylex", "zrevrangebylex")
def read_range(c: Peer, *args: bytes) -> list[Any]:
    return _listed(c, *_ranged(c, *args))


@command("zrangestore")
def store_range(c: Peer, target: bytes, *args: bytes) -> int:
    return _store(c, target, _ranged(c, *args)[0])


@command("zcount", "zlexcount")
def count_range(c: Peer, key: bytes, low: bytes, high: bytes) -> int:
    return len(_span(c, key, b"BYSCORE" if c.name == "zcount" else b"BYLEX", low, high)[1])


@command("zremrangebyrank", "zremrangebyscore", "zremrangebylex")
def remove_range(c: Peer, key: bytes, low: bytes, high: bytes) -> int:
    zset, places = _span(c, key, c.name.removeprefix("zremrange").upper().encode(), low, high)
    _discard(c, key, zset, [member for _, member in _rows(zset, places)])
    return len(places)


@command("zpopmin", "zpopmax")
def pop(c: Peer, key: bytes, *count: bytes) -> list[Any]:
    if len(count) > 1:
        raise CommandError(SYNTAX)
    rows = _pop(c, key, c.name == "zpopmax", integer(count[0], MUST_BE_POSITIVE, 0) if count else 1)
    if count:
        return _listed(c, rows, True)
    return [part for score, member in rows for part in (member, c.double(score))]


@command("zmpop")
def pop_from_first(c: Peer, *args: bytes) -> list[Any] | None:
    keys, end, count = keys_end_and_count(args, (b"MIN", b"MAX"))
    for key in keys:
        if rows := _pop(c, key, end == b"MAX", count):
            return [key, [[member, c.double(score)] for score, member in rows]]
    return None


@command("zrandmember")
def pick(c: Peer, key: bytes, *args: bytes) -> Any:
    count = count_to_pick(args, b"WITHSCORES") if args else 1
    zset = c.read(key, ZSet)
    rows = [zset._byscore[at] for at in picks(range(len(zset or ())), count)]
    if args:
        return _listed(c, rows, len(args) == 2)
    return rows[0][1] if rows else None


@command("zunion", "zinter", "zdiff", "zintercard")
def read_combined(c: Peer, *args: bytes) -> Any:
    rows, with_scores, limit = _combined(c, *args)
    if c.name == "zintercard":
        return min(len(rows), limit or len(rows))
    return _listed(c, sorted(rows), with_scores)


@command("zunionstore", "zinterstore", "zdiffstore")
def store_combined(c: Peer, target: bytes, *args: bytes) -> int:
    return _store(c, target, _combined(c, *args)[0])


def _listed(c: Peer, rows: Sequence[Row], with_scores: bool) -> list[Any]:
    if not with_scores:
        return [member for _, member in rows]
    if c._resp_version == 3:
        return [[member, score] for score, member in rows]
    return [part for score, member in rows for part in (member, b"%.17g" % score)]


def _rows(zset: Any, places: range) -> list[Row]:
    if not places:
        return []
    if places.step < 0:
        return _rows(zset, places[::-1])[::-1]
    return list(zset._byscore[places.start : places.stop])


def _discard(c: Peer, key: bytes, zset: Any, members: Iterable[bytes]) -> None:
    if members:
        for member in members:
            zset.discard(member)
        c.update(key, zset)


def _pop(c: Peer, key: bytes, highest: bool, count: int) -> list[Row]:
    zset = c.read(key, ZSet)
    rows = _rows(zset, range(len(zset or ()))[:: -1 if highest else 1][:count])
    _discard(c, key, zset, [member for _, member in rows])
    return rows


def _store(c: Peer, key: bytes, rows: list[Row]) -> int:
    if len(rows) <= SMALL:
        rows = [(score or 0.0, member) for score, member in rows]
    zset = ZSet()
    zset._bylex = {member: score for score, member in rows}
    zset._byscore.update(rows)
    c.replace(key, zset)
    return len(rows)


def _ranged(c: Peer, key: bytes, low: bytes, high: bytes, *args: bytes) -> tuple[list[Row], bool]:
    """The rows that ZRANGE or one of its older forms asks for, and whether with scores."""
    by = b"BYSCORE" if "score" in c.name else b"BYLEX" if "lex" in c.name else b"BYRANK"
    known = {b"LIMIT": 2} if c.name == "zrangestore" else {b"LIMIT": 2, b"WITHSCORES": 0}
    if c.name in ("zrange", "zrangestore"):
        known |= {b"REV": 0, b"BYSCORE": 0, b"BYLEX": 0}
    reverse, with_scores, skip, most = "rev" in c.name, False, 0, -1
    for option, values in options(args, known):
        if option == b"LIMIT":
            skip, most = map(integer, values)
        elif option == b"WITHSCORES":
            with_scores = True
        elif option == b"REV":
            reverse = True
            del known[option]
        else:
            by = option
            del known[b"BYSCORE"], known[b"BYLEX"]
    if by == b"BYRANK" and most != -1:
        raise CommandError(
            f"{SYNTAX}, LIMIT is only supported in combination with either BYSCORE or BYLEX"
        )
    if by == b"BYLEX" and with_scores:
        raise CommandError(f"{SYNTAX}, WITHSCORES not supported in combination with BYLEX")
    if by == b"BYRANK":
        zset, places = _span(c, key, by, low, high)
        if reverse and places:
            places = range(len(zset))[::-1][places.start : places.stop]
        return _rows(zset, places), with_scores
    zset, places = _span(c, key, by, *((high, low) if reverse else (low, high)))
    places = places[:: -1 if reverse else 1][skip:] if skip >= 0 else range(0)
    return _rows(zset, places if most < 0 else places[:most]), with_scores


def _span(c: Peer, key: bytes, by: bytes, low: bytes, high: bytes) -> tuple[Any, range]:
    """The sorted set, and the places in it from ``low`` to ``high``."""
    if by == b"BYRANK":
        first, last = integer(low), integer(high)
        zset = c.read(key, ZSet)
        size = len(zset or ())
        first, last = first + size * (first < 0), last + size * (last < 0)
        return zset, range(max(first, 0), min(last + 1, size))
    edge = _score_edge if by == b"BYSCORE" else _name_edge
    edges = edge(low, b"("), edge(high, b"[")
    zset = c.read(key, ZSet)
    if not zset:
        return None, range(0)
    rows = zset._byscore
    if by == b"BYLEX":  # Redis promises an order by name only where all scores are equal.
        edges = (rows[0][0], edges[0]), (rows[-1][0], edges[1])
    return zset, range(rows.bisect_left(edges[0]), rows.bisect_left(edges[1]))


def _score_edge(word: bytes, after_if: bytes) -> Any:
    """What sorts just after the bound's rows, if its bracket is ``after_if``, or just before."""
    bracket, number = (b"(", word[1:]) if word[:1] == b"(" else (b"[", word)
    score = any_double(number.lstrip() if number else b"0", "ERR min or max is not a float")
    return (score, _LAST) if bracket == after_if else (score,)


def _name_edge(word: bytes, after_if: bytes) -> Any:
    if word in (b"-", b"+"):
        return _FIRST if word == b"-" else _LAST
    if word[:1] not in (b"(", b"["):
        raise CommandError("ERR min or max not valid string range item")
    return word[1:] + (b"\0" if word[:1] == after_if else b"")


def _combined(c: Peer, how_many: bytes, *args: bytes) -> tuple[list[Row], bool, int]:
    """The rows of a union, intersection or difference, with its WITHSCORES and its LIMIT."""
    count = integer(how_many)
    if count < 1:
        raise CommandError(f"ERR at least 1 input key is needed for '{c.name}' command")
    if count > len(args):
        raise CommandError(SYNTAX)
    stored = [c.read(key, ZSet, ExpiringMembersSet) or () for key in args[:count]]
    sources = [one._bylex if isinstance(one, ZSet) else dict.fromkeys(one, 1.0) for one in stored]
    known = {} if "diff" in c.name else {b"WEIGHTS": count, b"AGGREGATE": 1}
    if not c.name.endswith("store"):
        known = {b"LIMIT": 1} if c.name == "zintercard" else {**known, b"WITHSCORES": 0}
    weights, aggregate, with_scores, limit = [1.0] * count, b"SUM", False, 0
    for option, values in options(args[count:], known):
        if option == b"WEIGHTS":
            weights = [double(word, "ERR weight value is not a float") for word in values]
        elif option == b"LIMIT":
            limit = integer(values[0], "ERR LIMIT can't be negative", 0)
        elif option == b"WITHSCORES":
            with_scores = True
        elif (aggregate := values[0].upper()) not in _AGGREGATES:
            raise CommandError(SYNTAX)
    if "diff" in c.name:
        totals = {m: sources[0][m] for m in set(sources[0]).difference(*sources[1:])}
    else:
        totals = _totals(zip(sources, weights, strict=True), aggregate, "union" in c.name)
    return [(score, member) for member, score in totals.items()], with_scores, limit


def _totals(
    weighted: Iterable[tuple[dict[bytes, float], float]], aggregate: bytes, is_union: bool
) -> dict[bytes, float]:
    # Smallest first, as in Redis: the order of a sum decides its last digits.
    (first, weight), *rest = sorted(weighted, key=lambda pair: len(pair[0]))
    totals = {member: _zero_for_nan(score * weight) for member, score in first.items()}
    join: Any = _AGGREGATES[aggregate]
    for source, weight in rest:
        if not is_union:
            totals = {
                m: join(so_far, source[m] * weight) for m, so_far in totals.items() if m in source
            }
            continue
        for member, score in source.items():
            score = _zero_for_nan(score * weight)
            totals[member] = join(totals[member], score) if member in totals else score
    return totals


def _zero_for_nan(score: float) -> float:
    return score if score == score else 0.0
