"""One board's keys, and the calls to the scripts that read and write them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from redis.exceptions import ResponseError

from helpers._core.batches import steps
from helpers._core.client import Client, as_number, as_text
from helpers._core.entry import Entry
from helpers._core.keys import key
from helpers._core.lua import Script
from helpers._core.times import ClockFn, read_clock
from helpers.leaderboard._ties import PREFIX_WIDTH

# Redis serves nobody else while a script runs, so no call handles more entries than this.
MAX_BATCH = 1_000
MAX_WRITES = 250  # a change takes about a dozen commands

# In place of a TTL: take away one that an earlier write set.
DROP_TTL = -1

# Member, value, event id and prefix, as write.lua takes them. The last two may be empty.
Row: TypeAlias = tuple[str, int | float, str, str]

LUA = Path(__file__).with_name("lua")
READING = (LUA / "board.lua", LUA / "reading.lua")
WRITING = (LUA / "board.lua", LUA / "writing.lua")


def read_script(name: str) -> Script:
    return Script(__file__, *READING, f"lua/{name}.lua")


def write_script(name: str) -> Script:
    return Script(__file__, *WRITING, f"lua/{name}.lua")


_AMONG = read_script("among")
_WRITE = write_script("write")
_REPLACE = write_script("replace")


class Keys(NamedTuple):
    meta: str
    scores: str
    levels: str
    prefixes: str
    data: str
    events: str


@dataclass(frozen=True)
class Store:
    r: Client
    group: str
    path: tuple[str, ...]  # the name, then a season's label if there is one
    order: str
    ranks: str
    ties: str
    cap: int | None
    horizon: int
    clock: ClockFn | None
    ttl: Callable[[], int] = lambda: 0  # seconds to live after a write; 0 sets no TTL

    @cached_property
    def keys(self) -> Keys:
        return Keys(*(key("board", (self.group,), *self.path, part) for part in Keys._fields))

    @cached_property
    def options(self) -> str:
        """What decides the stored form. Every script compares it with the board's own."""
        return f"v1 order={self.order} ties={self.ties} cap={self.cap}"

    def run(self, script: Script, keys: Sequence[str], *args: object) -> Any:
        try:
            return script(self.r, keys, (self.options, *args))
        except ResponseError as error:
            if not str(error).startswith("BOARD "):
                raise
            reason = str(error).removeprefix("BOARD ")
            raise ValueError(f"board {' '.join(self.path)!r}: {reason}") from None

    def read(self, script: Script, *args: object) -> Any:
        return self.run(script, self.keys[:4], self.ranks, *args)

    def entries(self, reply: Any) -> list[Entry]:
        """Rank a slice of the board, given the position and the rank of its first entry."""
        position, rank, rows = reply
        start = 0 if self.ties == "member" else PREFIX_WIDTH
        entries: list[Entry] = []
        for element, text in zip(rows[::2], rows[1::2], strict=True):
            position += 1
            score = as_number(text)
            if entries and (self.ranks == "ordinal" or score != entries[-1].score):
                rank = rank + 1 if self.ranks == "dense" else position
            entries.append(Entry(as_text(element)[start:], score, rank))
        return entries

    def look_up(self, members: Sequence[str]) -> list[tuple[Entry, str]]:
        """The entry and the prefix of each member that is on the board, best first."""
        return [
            (Entry(as_text(member), as_number(score), rank), as_text(prefix))
            for _position, member, score, rank, prefix in sorted(self.read(_AMONG, *members))
        ]

    def write(self, verb: str, rows: Sequence[Row]) -> list[int | float]:
        scores = []
        for step in steps(rows, MAX_WRITES):
            header = (verb, self.ttl(), self.horizon, self._microseconds())
            scores += self.run(_WRITE, self.keys, *header, *chain.from_iterable(step))
        return [as_number(score) for score in scores]

    def _microseconds(self) -> int | str:
        if self.clock is None:
            return ""  # the script asks the server
        return round(read_clock(self.clock) * 1e6)

    def move_onto(self, target: "Store") -> None:
        # On the target's server, so that a source that lives on another is refused as unwritten.
        replace(self, r=target.r).run(_REPLACE, self.keys + target.keys, target.ttl())

    def clear(self) -> None:
        self.r.execute_command("UNLINK", *self.keys)

    def check_partner(self, argument: str, other: "Store") -> None:
        """Raise unless the other board's entries could stand on this one."""
        if other.keys == self.keys:
            raise ValueError(f"{argument} must not be the board that is being replaced")
        for option in ("group", "order", "ties"):
            ours, theirs = getattr(self, option), getattr(other, option)
            if ours != theirs:
                raise ValueError(f"{argument} must have {option}={ours!r}, not {theirs!r}")
