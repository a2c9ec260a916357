"""The leaderboard. Each method checks its arguments, then runs a script from the lua folder."""

import copy
import dataclasses
import math
import uuid
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from helpers._core import checks
from helpers._core.client import Client, check_client
from helpers._core.entry import Entry
from helpers._core.times import DAY, ClockFn, check_clock
from helpers.leaderboard._changes import Change, Changes, checked_members, checked_rows
from helpers.leaderboard._cursors import Page, read_after
from helpers.leaderboard._data import read_data, write_data
from helpers.leaderboard._merging import merge
from helpers.leaderboard._store import MAX_BATCH, MAX_WRITES, Store, read_script, write_script
from helpers.leaderboard._ties import SECOND_FIELD, TIES, from_prefix

_PAGE = read_script("page")
_AROUND = read_script("around")
_BETWEEN = read_script("between")
_PERCENTILE = read_script("percentile")
_REMOVE = write_script("remove")


class Leaderboard:
    """Members ranked by score. Writes return the resulting score; lists come best first.

    :param order: Which scores win: ``"high"`` or ``"low"``.
    :param ranks: How equal scores rank: ``"competition"`` (1, 2, 2, 4), ``"dense"``
        (1, 2, 2, 3) or ``"ordinal"`` (1, 2, 3, 4).
    :param ties: Who is listed first among equal scores: ``"member"`` (Redis's own order),
        ``"earliest"`` (first to reach the score), ``"second_high"`` or ``"second_low"``
        (by the ``second`` given with a write).
    :param cap: Keep only this many of the best members.
    :param group: Boards that are merged or replace each other share one. By default, the name.
    :param horizon: For how many seconds an ``event_id`` is remembered.
    :param clock: Returns Unix seconds. By default, the server's time is used.

    The first write stores ``order``, ``ties`` and ``cap``. Using the board with other values
    raises ``ValueError``.
    """

    def __init__(
        self,
        r: Client,
        name: str,
        order: str = "high",
        ranks: str = "competition",
        ties: str = "member",
        *,
        cap: int | None = None,
        group: str | None = None,
        horizon: int = DAY,
        clock: ClockFn | None = None,
    ) -> None:
        self._store = Store(
            check_client(r),
            path=(checks.text("name", name),),
            group=name if group is None else checks.text("group", group),
            order=checks.one_of("order", order, ("high", "low")),
            ranks=checks.one_of("ranks", ranks, ("competition", "ordinal", "dense")),
            ties=checks.one_of("ties", ties, TIES),
            cap=None if cap is None else checks.whole("cap", cap, 1),
            horizon=checks.whole("horizon", horizon, 1, 3660 * DAY),
            clock=check_clock(clock),
        )

    @property
    def key(self) -> str:
        """The sorted set's key. Look at it freely, but write only through the board."""
        return self._store.keys.scores

    def __len__(self) -> int:
        return int(self._store.r.zcard(self.key))

    def __contains__(self, member: str) -> bool:
        return self.entry(member) is not None

    def set(self, member: str, score: float, *, second: float | None = None) -> int | float:
        """Give the member this score, whatever it had."""
        return self.set_many([Change(member, score, second=second)])[0]

    def best(self, member: str, score: float, *, second: float | None = None) -> int | float:
        """Keep the better of this score and the member's old one."""
        return self.best_many([Change(member, score, second=second)])[0]

    def add(
        self,
        member: str,
        points: float,
        event_id: str | None = None,
        *,
        second: float | None = None,
    ) -> int | float:
        """Add points, starting from 0. An ``event_id`` that the board remembers adds nothing."""
        return self.add_many([Change(member, points, event_id, second)])[0]

    def remove(self, *members: str) -> int:
        """Take members off the board, with their data. Returns how many were on it."""
        return int(self._store.run(_REMOVE, self._store.keys, *checked_members(members)))

    def entry(self, member: str) -> Entry | None:
        """The member's score and rank, or ``None`` if it is not on the board."""
        return next(iter(self.among([member])), None)

    def top(self, n: int) -> list[Entry]:
        """The best ``n`` entries."""
        return self.page(1, _size("n", n))

    def page(self, number: int, size: int) -> list[Entry]:
        """One page of the board. The first is number 1, and one past the end is empty."""
        size = _size("size", size)
        return self._store.entries(self._store.read(_PAGE, _skipped(number, size), size))

    def around(self, member: str, size: int) -> list[Entry]:
        """``size`` entries with the member in the middle, or as near it as the ends allow."""
        reply = self._store.read(_AROUND, checks.text("member", member), _size("size", size))
        return self._store.entries(reply)

    def among(self, members: Iterable[str]) -> list[Entry]:
        """The entries of those members who are on the board, with their whole-board ranks."""
        return [entry for entry, _prefix in self._store.look_up(checked_members(members))]

    # That is the core. The rest is bulk writes, more ways to read, and whole-board changes.

    def set_many(self, changes: Changes) -> list[int | float]:
        """``set`` for a mapping, pairs or :class:`Change` rows, sent 250 at a time."""
        return self._store.write("set", checked_rows(self._store, "set", changes))

    def best_many(self, changes: Changes) -> list[int | float]:
        """``best`` for a mapping, pairs or :class:`Change` rows, sent 250 at a time."""
        return self._store.write("best", checked_rows(self._store, "best", changes))

    def add_many(self, changes: Changes) -> list[int | float]:
        """``add`` for up to 250 rows. All of them are applied, or none."""
        rows = checked_rows(self._store, "add", changes)
        if len(rows) > MAX_WRITES:  # a later batch could overflow after an earlier one was written
            raise ValueError(f"changes may hold at most {MAX_WRITES} rows, not {len(rows):,}")
        return self._store.write("add", rows)

    def after(self, cursor: str | None, size: int) -> Page:
        """The entries after a cursor, or from the top for ``None``.

        Unlike a page number, a cursor keeps its place while other members come, go and move.
        """
        return read_after(self._store, cursor, checks.whole("size", size, 1, MAX_BATCH))

    def between(
        self, low: float, high: float, number: int = 1, size: int = MAX_BATCH
    ) -> list[Entry]:
        """A page of the entries with ``low <= score <= high``. An end may be infinite."""
        size = _size("size", size)
        reply = self._store.read(_BETWEEN, *_score_range(low, high), _skipped(number, size), size)
        return self._store.entries(reply)

    def count_between(self, low: float, high: float) -> int:
        """How many members have ``low <= score <= high``."""
        return int(self._store.r.zcount(self.key, *_score_range(low, high)))

    def percentile(self, member: str) -> float | None:
        """The percentage of members whose score is no better. The leader's is 100."""
        reply = self._store.read(_PERCENTILE, checks.text("member", member))
        if not reply:
            return None
        better, everyone = reply
        return float(100 * (everyone - better) / everyone)

    def second(self, member: str) -> int | float | None:
        """The member's second field, or ``None`` if it has none."""
        store = self._store
        found = store.look_up([checks.text("member", member)])
        if not found or store.ties not in SECOND_FIELD:
            return None
        return from_prefix(found[0][1], store.order, store.ties)

    def queue_top(self, pipeline: Any, n: int) -> Callable[[Any], list[Entry]]:
        """Queue ``top(n)`` as one command. Returns the function that reads its reply."""
        store = self._store
        arguments = (*store.keys[:4], store.options, store.ranks, 0, _size("n", n))
        # The whole script is sent, because a pipeline cannot stop to load a missing one.
        pipeline.execute_command("EVAL", _PAGE.source, 4, *arguments)
        return store.entries

    def set_data(self, data: Mapping[str, Any]) -> int:
        """Store a JSON value for each member that is on the board. Returns how many were."""
        return write_data(self._store, data)

    def data(self, members: Iterable[str]) -> dict[str, Any]:
        """The stored values of those members who have one."""
        return read_data(self._store, members)

    def draft(self) -> "Leaderboard":
        """A new, empty board with this one's group and options, to fill and pass to ``replace``.

        If it is abandoned, it expires a day after its last write.
        """
        return self._variant((self._store.path[0], f"draft-{uuid.uuid4().hex}"), lambda: DAY)

    def replace(self, source: "Leaderboard") -> None:
        """Move all of ``source`` here in one atomic step: scores, data and remembered event ids.

        The two need the same ``group``, ``order``, ``ties`` and ``cap``. This board's old
        contents are dropped, and ``source`` is left empty. A source that has had no write is
        refused, so that repeating the call cannot wipe the board: ``clear`` is for that.
        """
        store = self._partner("source", source)
        if store.cap != self._store.cap:
            raise ValueError(f"source must have cap={self._store.cap}, not {store.cap}")
        store.move_onto(self._store)

    def merge(self, sources: Iterable["Leaderboard"], how: str = "sum") -> None:
        """Replace this board with each member's ``"sum"`` or ``"best"`` score over the sources.

        They need this board's ``group``, ``order`` and ``ties``. The result is built in small
        steps and then swapped in, so neither the server nor a reader of this board waits.
        """
        checks.one_of("how", how, ("sum", "best"))
        if not isinstance(sources, Iterable):
            raise TypeError(f"sources must be a list of boards, not {type(sources).__name__}")
        stores = [self._partner("sources", source) for source in sources]
        merge(self._store, stores, how, draft=self.draft()._store)

    def clear(self) -> None:
        """Delete the board, with its options and remembered event ids."""
        self._store.clear()

    def _partner(self, argument: str, board: object) -> Store:
        if not isinstance(board, Leaderboard):
            raise TypeError(f"{argument}: expected a Leaderboard, not {type(board).__name__}")
        self._store.check_partner(argument, board._store)
        return board._store

    def _variant(self, path: tuple[str, ...], ttl: Callable[[], int]) -> "Leaderboard":
        board = copy.copy(self)
        board._store = dataclasses.replace(self._store, path=path, ttl=ttl)
        return board


def _size(argument: str, size: int) -> int:
    return checks.whole(argument, size, 0, MAX_BATCH)


def _skipped(number: int, size: int) -> int:
    return (checks.whole("number", number, 1) - 1) * size


def _score_range(low: float, high: float) -> tuple[float, float]:
    low = -math.inf if low == -math.inf else checks.number("low", low)
    high = math.inf if high == math.inf else checks.number("high", high)
    if low > high:
        raise ValueError(f"low ({low}) is more than high ({high})")
    return low, high
