"""A Redis database in plain Python: what models read and change, and what the judge reads back."""

from collections.abc import Iterable
from typing import Any

from helpers.lab import Clock

START = int(Clock()())


class ZSet(dict[str, float]):
    """A sorted set: a dict from member to score."""

    def ascending(self) -> list[tuple[str, float]]:
        """(member, score) pairs in the order of ZRANGE: by score, then by member."""
        return sorted(self.items(), key=lambda pair: (pair[1], pair[0]))

    def descending(self) -> list[tuple[str, float]]:
        """(member, score) pairs in the order of ZRANGE with REV, which reverses ties too."""
        return self.ascending()[::-1]

    def __deepcopy__(self, memo: object) -> "ZSet":
        return ZSet(self)  # The judge makes a copy at every call, and nothing in it can change.


class Bits(set[int]):
    """A bitmap: the set of offsets whose bit is 1."""


class Sketch(set[str]):
    """A HyperLogLog: the set of items that were added to it."""


class Stream(list[dict[str, str]]):
    """A stream with one consumer group: the fields of entries 1-0, 2-0 and so on.

    The first ``pending`` entries were given to a consumer called ``doomed``, which has not
    acknowledged them. Only the entries are compared, so test the group's state with later calls.
    """

    def __init__(self, entries: Iterable[dict[str, str]], group: str, pending: int = 0) -> None:
        super().__init__(entries)
        self.group = group
        #: The entries that wait to be acknowledged, oldest first.
        self.pending = self[:pending]


class Database(dict[str, Any]):
    """Keys and their values, with TTLs and the time, ``now``.

    A value is a ``ZSet``, ``Bits``, a ``Sketch``, a ``Stream``, a dict (hash), a set, a list, or
    text or a number (string). As in Redis, a key whose collection is empty does not exist.
    """

    def __init__(self) -> None:
        super().__init__()
        self.now: float = START
        self._deadlines: dict[str, float] = {}

    def zset(self, key: str) -> ZSet:
        """The sorted set at ``key``, made empty if there is none."""
        board: ZSet = self.setdefault(key, ZSet())
        return board

    def expire(self, key: str, seconds: float | None) -> None:
        """Give ``key`` a TTL, or with ``None`` take its TTL away."""
        if seconds is None:
            self._deadlines.pop(key, None)
        else:
            self._deadlines[key] = self.now + seconds

    def ttl(self, key: str) -> float | None:
        """Seconds until ``key`` expires, or ``None`` if it never will."""
        return self._deadlines[key] - self.now if key in self._deadlines else None

    def _advance(self, seconds: float = 0) -> None:
        """Move the time on, then forget what has expired or is empty."""
        self.now += seconds
        for key, value in list(self.items()):
            expired = round(self._deadlines.get(key, self.now + 1) - self.now, 3) <= 0
            if expired or (isinstance(value, dict | set | list) and not value):
                del self[key]
        self._deadlines = {key: at for key, at in self._deadlines.items() if key in self}
