"""The leaderboard. Each method checks its arguments, then runs one of the ``.lua`` files here."""

import copy
import dataclasses
import json
import math
import uuid
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Self

from .._core import checks
from .._core.awaiting import AnyClient, Caller, blocking_or_async
from .._core.checks import Id
from .._core.entry import Entry
from .._core.times import DAY, ClockFn, check_clock
from ._cursors import Page, read_after
from ._merging import merge
from ._store import (
    MAX_ENTRIES,
    TIES,
    Changes,
    Kind,
    Store,
    board_script,
    checked_data,
    checked_members,
)

_PAGE = board_script("page")
_AROUND = board_script("around")
_BETWEEN = board_script("between")
_PERCENTILE = board_script("percentile")
_REMOVE = board_script("remove")


class Leaderboard(Caller[AnyClient]):
    """Members ranked by score. Writes return the resulting score; lists come best first.

    A member or an event id is text, an int or a UUID, and comes back as text. With a client of
    ``redis.asyncio``, await each call but ``draft`` and ``queue_top``.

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
        r: AnyClient,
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
        super().__init__(r)
        self._store = Store(
            r,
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
        """The sorted set's key. You may read it, but write only through the board."""
        return self._store.keys.scores

    def __len__(self) -> int:
        self._check_blocking("len(board)", "await board.size()")
        return self.size()

    def __contains__(self, member: Id) -> bool:
        self._check_blocking("member in board", "await board.entry(member)")
        return self.entry(member) is not None

    @blocking_or_async
    async def set(self, member: Id, score: float, *, second: float | None = None) -> int | float:
        """Give the member this score, whatever it had."""
        row = self._store.checked_row("set", member, score, second=second)
        return (await self._store.set("set", [row]))[0]

    @blocking_or_async
    async def best(self, member: Id, score: float, *, second: float | None = None) -> int | float:
        """Keep the better of this score and the member's old one."""
        row = self._store.checked_row("best", member, score, second=second)
        return (await self._store.set("best", [row]))[0]

    @blocking_or_async
    async def add(
        self,
        member: Id,
        points: float,
        event_id: Id | None = None,
        *,
        second: float | None = None,
    ) -> int | float:
        """Add points, starting from 0. An ``event_id`` counts once for each member."""
        row = self._store.checked_row("add", member, points, event_id, second)
        return (await self._store.add([row]))[0]

    @blocking_or_async
    async def remove(self, *members: Id) -> int:
        """Take members off the board, with their data. Returns how many were on it."""
        return int(await self._store.write(_REMOVE, *checked_members(members)))

    @blocking_or_async
    async def entry(self, member: Id) -> Entry | None:
        """The member's score and rank, or ``None`` if it is not on the board."""
        found = await self._store.look_up([member])
        return found[0][0] if found else None

    @blocking_or_async
    async def size(self) -> int:
        """How many members there are. With a blocking client, ``len(board)`` is the same."""
        return await self._store.count(-math.inf, math.inf)

    @blocking_or_async
    async def top(self, n: int) -> list[Entry]:
        """The best ``n`` entries."""
        return self._store.entries(await self._store.read(_PAGE, 0, _size("n", n)))

    @blocking_or_async
    async def page(self, number: int, size: int) -> list[Entry]:
        """One page of the board. The first is number 1, and one past the end is empty."""
        size = _size("size", size)
        return self._store.entries(await self._store.read(_PAGE, _skipped(number, size), size))

    @blocking_or_async
    async def around(self, member: Id, size: int) -> list[Entry]:
        """``size`` entries with the member in the middle, or as near it as the ends allow."""
        reply = await self._store.read(
            _AROUND, checks.identifier("member", member), _size("size", size)
        )
        return self._store.entries(reply)

    @blocking_or_async
    async def among(self, members: Iterable[Id]) -> list[Entry]:
        """The entries of those members who are on the board, with their whole-board ranks."""
        return [entry for entry, _prefix in await self._store.look_up(members)]

    # Bulk writes, more ways to read, and changes to the whole board

    @blocking_or_async
    async def set_many(self, changes: Changes) -> list[int | float]:
        """``set`` for a mapping, pairs or :class:`Change` rows, sent 250 at a time."""
        return await self._store.set("set", self._store.checked_rows("set", changes))

    @blocking_or_async
    async def best_many(self, changes: Changes) -> list[int | float]:
        """``best`` for a mapping, pairs or :class:`Change` rows, sent 250 at a time."""
        return await self._store.set("best", self._store.checked_rows("best", changes))

    @blocking_or_async
    async def add_many(self, changes: Changes) -> list[int | float]:
        """``add`` for up to 250 rows. All of them are applied, or none."""
        return await self._store.add(self._store.checked_rows("add", changes))

    @blocking_or_async
    async def after(self, cursor: str | None, size: int) -> Page:
        """The entries after a cursor, or from the top for ``None``.

        Unlike a page number, a cursor keeps its place while other members come, go and move.
        """
        return await read_after(self._store, cursor, checks.whole("size", size, 1, MAX_ENTRIES))

    @blocking_or_async
    async def between(
        self, low: float, high: float, number: int = 1, size: int = MAX_ENTRIES
    ) -> list[Entry]:
        """A page of the entries with ``low <= score <= high``. An end may be infinite."""
        size = _size("size", size)
        reply = await self._store.read(
            _BETWEEN, *_score_range(low, high), _skipped(number, size), size
        )
        return self._store.entries(reply)

    @blocking_or_async
    async def count_between(self, low: float, high: float) -> int:
        """How many members have ``low <= score <= high``."""
        return await self._store.count(*_score_range(low, high))

    @blocking_or_async
    async def percentile(self, member: Id) -> float | None:
        """The percentage of members whose score is no better. The leader's is 100."""
        reply = await self._store.read(_PERCENTILE, checks.identifier("member", member))
        if not reply:
            return None
        better, everyone = reply
        return float(100 * (everyone - better) / everyone)

    @blocking_or_async
    async def second(self, member: Id) -> int | float | None:
        """The member's second field, or ``None`` if it has none."""
        found = await self._store.look_up([member])
        return self._store.second_of(found[0][1]) if found else None

    def queue_top(self, pipeline: Any, n: int) -> Callable[[Any], list[Entry]]:
        """Queue ``top(n)`` as one command. Returns the function that reads its reply."""
        store = self._store
        _PAGE.queue(pipeline, store.read_keys, (store.options, store.ranks, 0, _size("n", n)))
        return store.entries

    @blocking_or_async
    async def set_data(self, data: Mapping[Any, Any]) -> int:
        """Store a JSON value for each member that is on the board. Returns how many were."""
        return await self._store.set_data(checked_data(data))

    @blocking_or_async
    async def data(self, members: Iterable[Id]) -> dict[str, Any]:
        """The stored values of those members who have one."""
        if not (names := checked_members(members)):
            return {}
        texts = await self._store.data(names)
        return {name: json.loads(text) for name, text in zip(names, texts, strict=True) if text}

    def draft(self) -> Self:
        """A new, empty board with this one's group and options, to fill and pass to ``replace``.

        If it is abandoned, it expires a day after its last write.
        """
        return self._with_label(f"draft-{uuid.uuid4().hex}", Kind("draft", lambda: DAY))

    @blocking_or_async
    async def replace(self, source: "Leaderboard") -> None:
        """Move the scores and data of ``source`` here, in one atomic step.

        The two need the same ``group``, ``order``, ``ties`` and ``cap``. This board's old scores
        and data are dropped, and ``source`` is left with none. So that a retry counts once, this
        board remembers the event ids of both, and a source that is not a draft remembers its own.
        A source that has had no write is refused, so repeating the call cannot wipe the board.
        """
        store = self._compatible_store("source", source)
        if store.cap != self._store.cap:
            raise ValueError(f"source must have cap={self._store.cap}, not {store.cap}")
        await self._store.replace_with(store)

    @blocking_or_async
    async def merge(
        self, sources: Iterable["Leaderboard"], how: str = "sum", *, missing_ok: bool = False
    ) -> None:
        """Replace this board with each member's ``"sum"`` or ``"best"`` score over the sources.

        They need this board's ``group``, ``order`` and ``ties``. The result is built in small
        steps and then swapped in, so neither the server nor a reader of this board waits.
        A source that is not there raises ``ValueError``, unless ``missing_ok`` or it is a season
        that has yet to end.
        """
        checks.one_of("how", how, ("sum", "best"))
        checks.instance("sources", sources, Iterable, "a list of boards")
        stores = [self._compatible_store("sources", source) for source in sources]
        await merge(self._store, stores, how, missing_ok, draft=self.draft()._store)

    @blocking_or_async
    async def clear(self) -> None:
        """Delete the board, with its options and remembered event ids."""
        await self._store.clear()

    def _compatible_store(self, argument: str, board: object) -> Store:
        if not isinstance(board, Leaderboard):
            raise TypeError(f"{argument}: expected a Leaderboard, not {type(board).__name__}")
        if board.is_async != self.is_async:
            raise TypeError(f"{argument}: both clients must be blocking ones, or both asyncio's")
        if board._store.keys == self._store.keys:
            raise ValueError(f"{argument} must not be the board that is being replaced")
        for option in ("group", "order", "ties"):
            ours, theirs = getattr(self._store, option), getattr(board._store, option)
            if ours != theirs:
                raise ValueError(f"{argument} must have {option}={ours!r}, not {theirs!r}")
        return board._store

    def _check_blocking(self, what: str, instead: str) -> None:
        if self.is_async:
            raise TypeError(f"{what} cannot wait for an asyncio client: use {instead}")

    def _with_label(self, label: str, kind: Kind) -> Self:
        board = copy.copy(self)
        board._store = dataclasses.replace(
            self._store, path=(self._store.path[0], label), kind=kind
        )
        return board


def _size(argument: str, size: int) -> int:
    return checks.whole(argument, size, 0, MAX_ENTRIES)


def _skipped(number: int, size: int) -> int:
    return (checks.whole("number", number, 1) - 1) * size


def _score_range(low: float, high: float) -> tuple[float, float]:
    low = -math.inf if low == -math.inf else checks.number("low", low)
    high = math.inf if high == math.inf else checks.number("high", high)
    if low > high:
        raise ValueError(f"low ({low}) is more than high ({high})")
    return low, high
