"""One board as Redis holds it: its keys, its rows and prefixes, and the calls to its scripts."""

import json
import struct
import uuid
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple, TypeAlias

from .._core import checks
from .._core.awaiting import Caller
from .._core.batches import batch, steps
from .._core.checks import Id
from .._core.client import Client, as_number, as_text
from .._core.entry import Entry
from .._core.keys import key
from .._core.lua import EVICTION_LUA, Script
from .._core.times import ClockFn, read_clock

# Redis serves nobody else while a script runs, so no call handles more than this.
MAX_ENTRIES = 1_000
MAX_WRITES = 250  # a change takes about a dozen commands
MAX_DATA_BYTES = 4_096

SECOND_FIELD = ("second_high", "second_low")
TIES = ("member", "earliest", *SECOND_FIELD)
PREFIX_WIDTH = 16
_SIGN_BIT, _ALL_BITS = 1 << 63, (1 << 64) - 1


def board_script(name: str) -> Script:
    return Script(__file__, EVICTION_LUA, "prelude.lua", f"{name}.lua")


_ADD, _SET, _SET_DATA = board_script("add"), board_script("set"), board_script("set_data")
_AMONG, _REPLACE = board_script("among"), board_script("replace")
_COUNT, _DATA = board_script("count"), board_script("data")


class Change(NamedTuple):
    """One row of a bulk write. ``value`` is the score, or for ``add_many`` the points."""

    member: Id
    value: float
    event_id: Id | None = None
    second: float | None = None


Changes: TypeAlias = Mapping[Any, float] | Iterable[tuple[Any, ...]]
# Member, value, event id and prefix, as the scripts take them. The last two may be empty.
Row: TypeAlias = tuple[str, int | float, str, str]


class Keys(NamedTuple):
    meta: str
    scores: str
    levels: str
    prefixes: str
    data: str
    events: str


class Kind(NamedTuple):
    """How a draft or a season differs from an ordinary board."""

    text: str = ""  # "draft", or the options that all of a name's seasons must share
    ttl: Callable[[], int] = lambda: 0  # seconds to live after a write; 0 is for ever
    record: tuple[str, ...] = ()  # for a season, the key that holds those options
    manifest: tuple[str, ...] = ()  # for a season, the key that lists which seasons must exist
    neighbours: Callable[[], Sequence[str]] = tuple  # labels of seasons whose event ids also count
    is_open: Callable[[], bool] = lambda: False  # whether it is a season that has yet to end
    is_late: Callable[[], bool] = lambda: False  # whether its events are older than the horizon


@dataclass
class Store(Caller):
    r: Client
    group: str
    path: tuple[str, ...]  # the name, then a season's or a draft's label
    order: str
    ranks: str
    ties: str
    cap: int | None
    horizon: int
    clock: ClockFn | None
    kind: Kind = field(default_factory=Kind)
    draft_writes: int = field(default=0, init=False)  # Redis must still have them all at the swap

    def __post_init__(self) -> None:
        super().__init__(self.r)

    @cached_property
    def keys(self) -> Keys:
        return Keys(*(key("board", (self.group,), *self.path, part) for part in Keys._fields))

    @cached_property
    def encoded_keys(self) -> tuple[bytes, ...]:
        """redis-py sends bytes quickest."""
        return tuple(map(self.r.get_encoder().encode, self.keys))

    @cached_property
    def read_keys(self) -> tuple[Any, ...]:
        """Most reads need neither data nor events, and each key takes time to send."""
        return (*self.encoded_keys[:4], *self.kind.manifest)

    @cached_property
    def options(self) -> str:
        """What decides the stored form. Every script compares it with the board's own."""
        return f"v1 order={self.order} ties={self.ties} cap={self.cap}"

    @property
    def title(self) -> str:
        return f"board {' '.join(self.path)!r}"

    async def run(self, script: Script, keys: Sequence[Any], *args: object) -> Any:
        try:
            return await self._script(script, keys, (self.options, *args))
        except ValueError as refusal:
            raise ValueError(f"{self.title}: {refusal}") from None

    # Writing

    async def write(self, script: Script, *args: object, also: Sequence[str] = ()) -> Any:
        kind = self.kind
        keys = (*self.encoded_keys, *also, *kind.record, *kind.manifest)
        reply = await self.run(script, keys, kind.ttl(), kind.text, *args)
        if kind.text == "draft":
            self.draft_writes += 1
        return reply

    async def add(self, rows: Sequence[Row]) -> list[int | float]:
        if len(rows) > MAX_WRITES:  # a later step could overflow after an earlier one was written
            raise ValueError(f"changes may hold at most {MAX_WRITES} rows, not {len(rows):,}")
        if not rows:
            return []
        labels = self.kind.neighbours() if any(event_id for _, _, event_id, _ in rows) else ()
        also = [key("board", (self.group,), self.path[0], label, "events") for label in labels]
        timing = (self._now(), self.horizon, int(self.kind.is_late()))
        scores = await self.write(_ADD, *timing, *chain(*rows), also=also)
        return [as_number(score) for score in scores]

    async def set(self, verb: str, rows: Sequence[Row]) -> list[int | float]:
        scores = []
        for step in steps(rows, MAX_WRITES):
            scores += await self.write(_SET, self._now(), verb, *chain(*step))
        return [as_number(score) for score in scores]

    async def set_data(self, texts: Iterable[tuple[str, str]]) -> int:
        return int(await self.write(_SET_DATA, *chain(*texts)))

    async def replace_with(self, source: "Store") -> None:
        # On this board's server, so that a source that lives on another is refused as unwritten.
        kind, progress = self.kind, "-inf"
        collected_ids = f"{self.keys.events}:{uuid.uuid4().hex}"
        keys = (*source.keys, *self.keys, collected_ids, *kind.record, *kind.manifest)
        while progress != "done":
            args = (self.options, kind.ttl(), kind.text, source.draft_writes, self._now(), progress)
            try:
                progress = as_text(await self._script(_REPLACE, keys, args))
            except ValueError as refusal:
                raise ValueError(f"{source.title} cannot replace {self.title}: {refusal}") from None
        self.draft_writes = 1 if kind.text == "draft" else 0
        source.draft_writes = 0
        for manifest in source.kind.manifest:
            await self._command("ZREM", manifest, source.keys.meta)

    async def clear(self) -> None:
        for manifest in self.kind.manifest:
            await self._command("ZREM", manifest, *self.keys)
        await self._command("UNLINK", *self.keys)
        self.draft_writes = 0

    def _now(self) -> int | str:
        """In microseconds. With no clock, the script asks the server."""
        return "" if self.clock is None else round(read_clock(self.clock) * 1e6)

    def checked_rows(self, verb: str, changes: Changes) -> list[Row]:
        rows = changes.items() if isinstance(changes, Mapping) else changes
        checks.instance("changes", rows, Iterable, "a mapping or an iterable")
        return [self.checked_row(verb, *_as_change(row)) for row in rows]

    def checked_row(
        self, verb: str, member: Id, value: float, event_id: object = None, second: object = None
    ) -> Row:
        if event_id is not None and verb != "add":
            raise ValueError(f"event_id is for add, not {verb}")
        if second is not None and self.ties not in SECOND_FIELD:
            raise ValueError(f"second needs ties='second_high' or 'second_low', not {self.ties!r}")
        return (
            checks.identifier("member", member),
            checks.number("points" if verb == "add" else "score", value),
            "" if event_id is None else checks.identifier("event_id", event_id),
            "" if second is None else self._to_prefix(checks.number("second", second)),
        )

    # Reading

    async def read(self, script: Script, *args: object) -> Any:
        return await self.run(script, self.read_keys, self.ranks, *args)

    async def count(self, low: float, high: float) -> int:
        return int(await self._script(_COUNT, self.read_keys, ("", low, high)))

    async def data(self, members: Sequence[str]) -> list[Any]:
        return await self._script(_DATA, (*self.keys, *self.kind.manifest), ("", *members))

    def entries(self, reply: Any) -> list[Entry]:
        """Rank a slice of the board, given the position and the rank of its first entry."""
        position, rank, rows = reply
        start = 0 if self.ties == "member" else PREFIX_WIDTH
        entries: list[Entry] = []
        last_text = None
        for element, text in zip(rows[::2], rows[1::2], strict=True):
            position += 1
            if text != last_text or self.ranks == "ordinal":
                score, last_text = as_number(text), text
                if entries:
                    rank = rank + 1 if self.ranks == "dense" else position
            entries.append(Entry(as_text(element)[start:], score, rank))
        return entries

    async def look_up(self, members: Iterable[Id]) -> list[tuple[Entry, str]]:
        """The entry and the prefix of each member that is on the board, best first."""
        rows = await self.read(_AMONG, *checked_members(members))
        return [
            (Entry(as_text(member), as_number(score), rank), as_text(prefix))
            for _position, member, score, rank, prefix in sorted(rows)
        ]

    # A second field as a prefix: 16 hex digits that sort, as text, the way the board reads

    def _to_prefix(self, second: float) -> str:
        # Adding 0.0 turns -0.0 into 0.0, which has other bits.
        bits = int.from_bytes(struct.pack(">d", second * self._direction + 0.0))
        # A double's bits sort as its value does, once those of negative numbers are inverted.
        bits ^= _ALL_BITS if bits & _SIGN_BIT else _SIGN_BIT
        return f"{bits:016x}"

    def second_of(self, prefix: str) -> int | float | None:
        if self.ties not in SECOND_FIELD or (bits := int(prefix, 16)) in (0, _ALL_BITS):
            return None  # those two stand last in a tie: no second field was given
        bits ^= _SIGN_BIT if bits & _SIGN_BIT else _ALL_BITS
        return as_number(struct.unpack(">d", bits.to_bytes(8))[0] * self._direction)

    @property
    def _direction(self) -> int:
        return 1 if self.ties == f"second_{self.order}" else -1


def _as_change(row: object) -> Sequence[Any]:
    if not isinstance(row, tuple | list) or not 2 <= len(row) <= len(Change._fields):
        raise TypeError(f"changes must hold (member, value) pairs or Change rows: {row!r:.60}")
    return row


def checked_members(members: Iterable[Id]) -> list[str]:
    """The members in their order, each once."""
    listed = batch("members", members, MAX_ENTRIES)
    return list(dict.fromkeys(checks.identifier("member", member) for member in listed))


def checked_data(data: Mapping[Any, Any]) -> list[tuple[str, str]]:
    """Each member with its value as JSON."""
    checks.instance("data", data, Mapping, "a mapping from members to values")
    members = batch("data", data, MAX_ENTRIES)
    return [(checks.identifier("member", member), _as_json(data[member])) for member in members]


def _as_json(value: object) -> str:
    try:
        text = json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    except (TypeError, ValueError) as error:
        raise type(error)(f"data must be convertible to JSON: {error}") from None
    return checks.text("data, as JSON,", text, MAX_DATA_BYTES)
