"""Streams: adding, trimming and reading. Ids follow real time, as on a real server."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from fakeredis.model._base_type import BaseModel

from helpers._backends.embedded._commands.arguments import integer, options
from helpers._backends.embedded._commands.base import Peer, command
from helpers._backends.embedded._errors import SYNTAX, CommandError, wrong_arity

#: Milliseconds and sequence number, as the high and the low 64 bits of one integer.
Id = int

LAST_ID = 2**128 - 1
_SEQUENCES = 2**64
_ID = re.compile(rb"\s*\+?(\d{1,20})(?:-\s*\+?(\d{1,20}))?")
_BAD_ID = "ERR Invalid stream ID specified as stream command argument"
# Redis keeps entries in nodes, and trims with ~ only by whole ones.
_NODE_ENTRIES = 100


@dataclass
class Pending:
    consumer: bytes
    delivered_at: int
    deliveries: int = 1


@dataclass
class Group:
    last_id: Id
    entries_read: int | None
    pending: dict[Id, Pending] = field(default_factory=dict)
    #: When each was last seen.
    consumers: dict[bytes, int] = field(default_factory=dict)


class StoredStream(BaseModel):
    """It is stored even when it is empty."""

    _model_type = b"stream"

    def __init__(self) -> None:
        self.ids: list[Id] = []
        self.fields: dict[Id, Sequence[bytes]] = {}
        self.groups: dict[bytes, Group] = {}
        self.last_id = self.last_deleted = self.added = 0
        self.node_sizes: Counter[int] = Counter()
        self._nodes: dict[Id, int] = {}
        self._newest_node = 0

    def append(self, new: Id, fields: Sequence[bytes]) -> None:
        node = self._newest_node
        if node not in self.node_sizes or self.added - node >= _NODE_ENTRIES:
            node = self._newest_node = self.added
        self.ids.append(new)
        self.fields[new], self._nodes[new] = fields, node
        self.node_sizes[node] += 1
        self.last_id = new
        self.added += 1

    def cut(self, start: int, stop: int) -> None:
        for gone in self.ids[start:stop]:
            del self.fields[gone]
            node = self._nodes.pop(gone)
            self.node_sizes[node] -= 1
            if not self.node_sizes[node]:
                del self.node_sizes[node]
        del self.ids[start:stop]

    def between(self, first: Id, last: Id, count: int = 0, reverse: bool = False) -> list[Id]:
        places = range(bisect_left(self.ids, first), bisect_right(self.ids, last))
        return [self.ids[at] for at in places[:: -1 if reverse else 1][: count or None]]

    def entry(self, which: Id) -> list[Any]:
        return [written(which), list(self.fields[which]) if which in self.fields else None]


def written(which: Id) -> bytes:
    return b"%d-%d" % divmod(which, _SEQUENCES)


def is_id(word: bytes) -> bool:
    found = _ID.fullmatch(word)
    return bool(found and max(map(int, found.groups(b"0"))) < _SEQUENCES)


def exact_id(word: bytes, sequence: int = 0) -> Id:
    if not is_id(word):
        raise CommandError(_BAD_ID)
    milliseconds, _, given = word.partition(b"-")
    return int(milliseconds) * _SEQUENCES + int(given or sequence)


def bound(word: bytes, is_end: bool = False) -> Id:
    """One end of a range, included."""
    if word in (b"-", b"+"):
        return 0 if word == b"-" else LAST_ID
    which = exact_id(word.removeprefix(b"("), _SEQUENCES - 1 if is_end else 0)
    if word[:1] == b"(":
        which += -1 if is_end else 1
    if not 0 <= which <= LAST_ID:
        raise CommandError(f"ERR invalid {'end' if is_end else 'start'} ID for the interval")
    return which


def now(c: Peer) -> int:
    return int(c._server.real_time * 1000)


class _Trimming:
    """The options that XADD and XTRIM share. ``rest`` is what follows them."""

    def __init__(self, args: Sequence[bytes], is_add: bool) -> None:
        self.by, self.threshold, self.roughly, self.may_create = b"", 0, False, True
        limit = None
        while args:
            option = args[0].upper()
            if option in (b"MAXLEN", b"MINID") and len(args) > 1:
                args = self._read_threshold(option, args[1:])
            elif option == b"LIMIT" and len(args) > 1:
                limit, args = integer(args[1]), args[2:]
                if limit < 0:
                    raise CommandError("ERR The LIMIT argument must be >= 0.")
            elif is_add and option == b"NOMKSTREAM":
                self.may_create, args = False, args[1:]
            elif not is_add:
                raise CommandError(SYNTAX)
            else:
                if option != b"*":
                    exact_id(option.replace(b"-*", b"-0"))
                break
        if limit and not self.by:
            raise CommandError(
                f"{SYNTAX}, LIMIT cannot be used without specifying a trimming strategy"
            )
        if not is_add and not self.by:
            raise CommandError(f"{SYNTAX}, XTRIM must be called with a trimming strategy")
        if limit is not None and not self.roughly:
            raise CommandError(f"{SYNTAX}, LIMIT cannot be used without the special ~ option")
        self.rest, self.limit = args, 100 * _NODE_ENTRIES if limit is None else limit

    def _read_threshold(self, option: bytes, args: Sequence[bytes]) -> Sequence[bytes]:
        if self.by:
            raise CommandError(
                f"{SYNTAX}, MAXLEN and MINID options at the same time are not compatible"
            )
        if len(args) > 1 and args[0] in (b"~", b"="):
            self.roughly, args = args[0] == b"~", args[1:]
        self.by = option
        self.threshold = integer(args[0]) if option == b"MAXLEN" else exact_id(args[0])
        if self.threshold < 0:
            raise CommandError("ERR The MAXLEN argument must be >= 0.")
        return args[1:]

    def apply(self, stream: StoredStream) -> int:
        if self.by == b"MAXLEN":
            excess = max(len(stream.ids) - self.threshold, 0)
        else:
            excess = bisect_left(stream.ids, self.threshold)
        if self.roughly:
            most, excess = min(excess, self.limit or excess), 0
            for size in stream.node_sizes.values():
                if excess + size > most:
                    break
                excess += size
        stream.cut(0, excess)
        return excess


@command("xadd")
def add(c: Peer, key: bytes, *args: bytes) -> bytes | None:
    trimming = _Trimming(args, is_add=True)
    if len(trimming.rest) < 3 or len(trimming.rest) % 2 == 0:
        raise wrong_arity("xadd")
    asked, *fields = trimming.rest
    if not asked.endswith(b"*") and not exact_id(asked):
        raise CommandError("ERR The ID specified in XADD must be greater than 0-0")
    if (stream := c.read(key, StoredStream)) is None and not trimming.may_create:
        return None
    stream = stream or StoredStream()
    if stream.last_id == LAST_ID:
        raise CommandError(
            "ERR The stream has exhausted the last possible ID, unable to add more items"
        )
    if asked == b"*":
        new = max(now(c) * _SEQUENCES, stream.last_id + 1)
    else:
        new = exact_id(asked.removesuffix(b"-*"))
        if asked.endswith(b"*") and (stream.last_id + 1) // _SEQUENCES == new // _SEQUENCES:
            new = stream.last_id + 1
    if new <= stream.last_id:
        raise CommandError(
            "ERR The ID specified in XADD is equal or smaller than the target stream top item"
        )
    stream.append(new, fields)
    if trimming.by:
        trimming.apply(stream)
    c.update(key, stream)
    return written(new)


@command("xtrim")
def trim(c: Peer, key: bytes, *args: bytes) -> int:
    trimming, stream = _Trimming(args, is_add=False), c.read(key, StoredStream)
    if removed := trimming.apply(stream) if stream else 0:
        c.update(key, stream)
    return removed


@command("xdel")
def delete(c: Peer, key: bytes, *words: bytes) -> int:
    if (stream := c.read(key, StoredStream)) is None:
        return 0
    present = stream.fields.keys() & set(map(exact_id, words))
    for which in present:
        at = bisect_left(stream.ids, which)
        stream.cut(at, at + 1)
    if present:
        stream.last_deleted = max(stream.last_deleted, *present)
        c.update(key, stream)
    return len(present)


@command("xlen")
def length(c: Peer, key: bytes) -> int:
    stream = c.read(key, StoredStream)
    return len(stream.ids) if stream else 0


@command("xrange", "xrevrange")
def read_range(c: Peer, key: bytes, one: bytes, other: bytes, *args: bytes) -> Any:
    reverse = c.name == "xrevrange"
    first, last = bound(other if reverse else one), bound(one if reverse else other, is_end=True)
    counts = [integer(value) for _, (value,) in options(args, {b"COUNT": 1})]
    if (stream := c.read(key, StoredStream)) is None:
        return []
    if counts and counts[-1] <= 0:
        return None
    return list(
        map(stream.entry, stream.between(first, last, counts[-1] if counts else 0, reverse))
    )
