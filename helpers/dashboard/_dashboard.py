"""Four structures behind one screen: a counter, a HyperLogLog, a sorted set and a bitmap."""

from datetime import date, datetime, tzinfo
from typing import NamedTuple
from uuid import UUID

from helpers._core import checks
from helpers._core.client import Client, check_client
from helpers._core.daily import Calendar
from helpers._core.keys import key
from helpers._core.lua import Script
from helpers._core.times import ClockFn, check_day
from helpers.checkins import CheckIns
from helpers.leaderboard import Entry, Seasons
from helpers.visitors import Visitors

ORDER = Script(__file__, "order.lua")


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
    and ``CheckIns`` underneath, for any other question.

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
        # One name means one hash tag, so on a cluster a single node holds all four.
        self.visitors = Visitors(r, name, tz, keep_days=keep_days, clock=clock)
        self.checkins = CheckIns(r, name, tz, keep_days=keep_days, clock=clock)
        self.boards = Seasons(r, name, "day", tz, keep_days=keep_days, clock=clock)

    def order(self, when: datetime | None = None, *, order_id: str | None = None) -> int:
        """Count an order, and return the day's total. An ``order_id`` counts once a day."""
        checked_id = "" if order_id is None else checks.text("order_id", order_id)
        counter = self._orders_key(self._calendar.day_of(when))
        keys = [counter, f"{counter}:ids"]
        return ORDER(self._r, keys, [self._calendar.keep_seconds, checked_id])

    def visit(
        self, visitor: str | int | UUID, when: datetime | None = None, *, page: str = "/"
    ) -> None:
        """Record a visit."""
        self.visitors.add(page, visitor, when)

    def score(
        self,
        player: str,
        points: float,
        when: datetime | None = None,
        *,
        event_id: str | None = None,
    ) -> int | float:
        """Add points, and return the player's total that day. An ``event_id`` counts once."""
        board = self.boards.board(self._calendar.day_of(when))
        return board.add(checks.text("player", player), points, event_id)

    def check_in(self, user_id: int, when: datetime | None = None) -> bool:
        """Check a user in. Return whether this is their first check-in of the day."""
        return self.checkins.mark(user_id, when)

    def read(self, day: date | None = None, *, n: int = 5) -> Snapshot:
        """The figures of ``day`` (by default, today), with its best ``n`` players."""
        day = self._calendar.day_of(None) if day is None else check_day("day", day)
        # The pipeline makes it one round trip. MULTI keeps writes from landing between the reads.
        with self._r.pipeline(transaction=True) as pipeline:
            pipeline.get(self._orders_key(day))
            read_visitors = self.visitors.queue_count_site(pipeline, day)
            read_top = self.boards.board(day).queue_top(pipeline, n)
            read_checkins = self.checkins.queue_count(pipeline, day)
            orders, visitors, top, checkins = pipeline.execute()
        return Snapshot(
            day, int(orders or 0), read_visitors(visitors), read_top(top), read_checkins(checkins)
        )

    def _orders_key(self, day: date) -> str:
        return key("orders", (self._name,), day.isoformat())
