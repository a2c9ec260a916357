"""Four structures behind one screen: a counter, a HyperLogLog, a sorted set and a bitmap."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date, datetime, tzinfo
from typing import NamedTuple

from redis.exceptions import ExecAbortError, OutOfMemoryError, ResponseError

from .._core import checks
from .._core.client import REDIS_FAILURES, Client, check_client
from .._core.daily import DAILY_LUA, Calendar
from .._core.keys import key
from .._core.lua import EVICTION_LUA, Script, our_error
from .._core.options import Options
from .._core.sending import in_turn, send
from .._core.times import DAY, ClockFn, check_day
from ..checkins import CheckIns
from ..leaderboard import Entry, Seasons
from ..visitors import Visitors

ORDER = Script(__file__, DAILY_LUA, EVICTION_LUA, "order.lua")
ORDERS = Script(__file__, EVICTION_LUA, "orders.lua")
KEEP_ORDER_IDS_SECONDS = 7 * DAY


class Snapshot(NamedTuple):
    """One day's figures at one instant. ``visitors`` is an estimate, and the rest are exact."""

    day: date
    orders: int
    visitors: int
    top: list[Entry]
    checkins: int


class Dashboard:
    """Records what happens in a game, and reads a whole day back at once.

    A ``when`` is an aware datetime (by default, now), and falls on the day that ``tz`` gives it.
    The attributes ``visitors``, ``boards`` and ``checkins`` are the ``Visitors``, daily ``Seasons``
    and ``CheckIns`` underneath, for any other question. The first write records ``tz`` and
    ``keep_days``, and a write with others raises ``ValueError``.

    :param keep_days: keep a figure at least this long after its last write. By default, for ever.
    :param clock: returns Unix seconds, to stand in for real time.
    """

    def __init__(
        self,
        r: Client,
        name: str,
        tz: str | tzinfo = "UTC",
        *,
        keep_days: int | None = None,
        clock: ClockFn | None = None,
    ) -> None:
        self._r = check_client(r)
        self._name = checks.text("name", name)
        self._calendar = Calendar(tz, keep_days, clock)
        self._options = Options(r, key("orders", (name,), "options"), 0, **self._calendar.settings)
        self._manifest = key("orders", (name,), "manifest")
        # One name means one hash tag, so on a cluster a single node holds all four.
        self.visitors = Visitors(r, name, tz, keep_days=keep_days, clock=clock)
        self.checkins = CheckIns(r, name, tz, keep_days=keep_days, clock=clock)
        self.boards = Seasons(r, name, "day", tz, keep_days=keep_days, clock=clock)

    def order(self, when: datetime | None = None, *, order_id: checks.Id | None = None) -> int:
        """Count an order, and return the day's total.

        An ``order_id`` that was counted that day, or the day before or after, is not counted again.
        A day's ids expire a week after its last order. It then refuses an order with an id.
        """
        checked_id = "" if order_id is None else checks.identifier("order_id", order_id)
        day = self._calendar.day_of(when)
        counter = self._orders_key(day)
        keys = [self._options.key, self._manifest, counter, f"{counter}:had_ids"]
        for ordinal in (day.toordinal(), day.toordinal() - 1, day.toordinal() + 1):
            if 1 <= ordinal <= date.max.toordinal():
                keys.append(f"{self._orders_key(date.fromordinal(ordinal))}:ids")
        keep = self._calendar.keep_seconds
        keep_ids = min(keep or KEEP_ORDER_IDS_SECONDS, KEEP_ORDER_IDS_SECONDS)
        return ORDER(self._r, keys, [self._calendar.options, keep, keep_ids, checked_id])

    def visit(self, visitor: checks.Id, when: datetime | None = None, *, page: str = "/") -> None:
        """Record a visit."""
        with self._same_options():
            self.visitors.add(page, visitor, when)

    def score(
        self,
        player: checks.Id,
        points: float,
        when: datetime | None = None,
        *,
        event_id: checks.Id | None = None,
    ) -> int | float:
        """Add points, and return the player's total that day. An ``event_id`` counts once."""
        if when is not None:
            self._calendar.day_of(when)  # Seasons would also accept a date.
        board = self.boards.board(when)
        with self._same_options():
            return board.add(checks.identifier("player", player), points, event_id)

    def check_in(self, user_id: int, when: datetime | None = None) -> bool:
        """Check a user in. Return whether this is their first check-in of the day."""
        with self._same_options():
            return self.checkins.mark(user_id, when)

    def take_over(self) -> None:
        """Record this object's ``tz`` and ``keep_days``, for each figure, in place of others."""
        send(self._r, "SET", self._options.key, self._calendar.options, once=False)
        for part in (self.visitors, self.checkins, self.boards):
            part.take_over()

    def read(self, day: date | None = None, *, n: int = 5) -> Snapshot:
        """The figures of ``day`` (by default, today), with its best ``n`` players."""
        day = self._calendar.day_of(None) if day is None else check_day("day", day)
        try:
            return in_turn(self._r, lambda: self._read(day, n, transaction=True))
        except (OutOfMemoryError, ExecAbortError):
            # A full server queues nothing in a transaction. But it takes no writes, either.
            return in_turn(self._r, lambda: self._read(day, n, transaction=False))

    def _read(self, day: date, n: int, transaction: bool) -> Snapshot:
        # The pipeline makes it one round trip. MULTI keeps writes from landing between the reads.
        with self._r.pipeline(transaction=transaction) as pipeline:
            ORDERS.queue(pipeline, [self._manifest, self._orders_key(day)])
            read_visitors = self.visitors.queue_count_site(pipeline, day)
            read_top = self.boards.board(day).queue_top(pipeline, n)
            read_checkins = self.checkins.queue_count(pipeline, day)
            try:
                orders, visitors, top, checkins = pipeline.execute()
            except ResponseError as error:
                raise our_error(error) or error from None
        return Snapshot(
            day, int(orders), read_visitors(visitors), read_top(top), read_checkins(checkins)
        )

    def _orders_key(self, day: date) -> str:
        return key("orders", (self._name,), day.isoformat())

    @contextmanager
    def _same_options(self) -> Iterator[None]:
        """Each figure guards its own keys. This also covers a figure that has none yet."""
        self._options.check()
        yield
        with suppress(*REDIS_FAILURES, ValueError):  # The write is done, so it must not raise.
            self._options.claim()
