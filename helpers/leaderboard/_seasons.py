"""A board for each day, ISO week or month."""

import math
from datetime import date, datetime, time, timedelta, tzinfo
from typing import Any

from .._core import checks
from .._core.awaiting import AnyClient, Caller, blocking_or_async
from .._core.daily import Calendar
from .._core.keys import key
from .._core.times import DAY, ClockFn
from ._board import Leaderboard
from ._store import Kind

MAX_SEASONS_BACK = 31  # in which an event id is looked for


class Seasons(Caller[AnyClient]):
    """Boards that start afresh at midnight in a time zone, and expire some time after they end.

    :param period: ``"day"``, ``"week"`` (ISO weeks, from Monday) or ``"month"``.
    :param tz: Whose midnight counts: a name such as ``"Europe/Oslo"``, or a ``tzinfo``.
    :param keep_days: For how many days a season stays readable after its end, or after its
        last write if that is later. ``None`` keeps it for ever.
    :param clock: Returns Unix seconds. By default, this computer's time picks the season.
    :param options: Passed on to each :class:`Leaderboard`. The seasons share a ``group``,
        which by default is ``name``.

    Wherever a method takes ``when``, that is an aware datetime, a date in ``tz``, or ``None``
    for now. The first write records ``keep_days`` and ``tz``, and a write with others raises
    ``ValueError``.
    """

    def __init__(
        self,
        r: AnyClient,
        name: str,
        period: str = "week",
        tz: str | tzinfo = "UTC",
        *,
        keep_days: int | None = 35,
        clock: ClockFn | None = None,
        **options: Any,
    ) -> None:
        super().__init__(r)
        self._template = Leaderboard(r, name, clock=clock, **options)
        self._period = checks.one_of("period", period, ("day", "week", "month"))
        self._calendar = Calendar(tz, keep_days, clock)
        group = self._template._store.group
        self._record = key("board", (group,), name, period, "seasons")
        self._manifest = key("board", (group,), name, period, "manifest")

    def board(self, when: date | None = None, *, back: int = 0) -> Leaderboard[AnyClient]:
        """The board of the season that holds ``when``, or of the one ``back`` seasons before."""
        start = self._start(when, back)
        end = datetime.combine(self._shift(start, 1), time.min, self._calendar.zone).timestamp()
        # A retry that reads the clock again can fall in the next season. A date names one season.
        is_moment = when is None or isinstance(when, datetime)
        kind = Kind(
            self._calendar.options,
            ttl=lambda: self._ttl(end),
            record=(self._record,),
            manifest=(self._manifest,),
            neighbours=lambda: self._neighbours(start) if is_moment else (),
            is_open=lambda: self._calendar.now() < end,
            is_late=lambda: isinstance(when, datetime) and self._is_past_horizon(when),
        )
        return self._template._with_label(self._label(start), kind)

    def label(self, when: date | None = None, *, back: int = 0) -> str:
        """That season's name: ``2026-03-01``, ``2026-W09`` or ``2026-03``."""
        return self._label(self._start(when, back))

    @blocking_or_async
    async def take_over(self) -> None:
        """Record this object's ``keep_days`` and ``tz`` in place of any others.

        A season gets its new lifetime at its next write.
        """
        await self._command("SET", self._record, self._calendar.options, once=False)

    def _neighbours(self, start: date) -> list[str]:
        """The earlier seasons within the horizon, and the next: another clock may be ahead."""
        shortest = {"day": 1, "week": 7, "month": 28}[self._period] * DAY
        back = min(math.ceil(self._template._store.horizon / shortest), MAX_SEASONS_BACK)
        return [self._label(self._shift(start, n)) for n in range(-back, 2) if n]

    def _is_past_horizon(self, when: datetime) -> bool:
        return self._calendar.now() >= when.timestamp() + self._template._store.horizon

    def _ttl(self, end: float) -> int:
        if not self._calendar.keep_seconds:
            return 0
        return math.ceil(max(end - self._calendar.now(), 0) + self._calendar.keep_seconds)

    def _start(self, when: date | None, back: int) -> date:
        if when is None or isinstance(when, datetime):
            when = self._calendar.day_of(when)
        checks.instance("when", when, date, "a datetime or a date")
        return self._shift(when, -checks.whole("back", back))

    def _shift(self, day: date, seasons: int) -> date:
        """The first day of the season that many after the one that holds ``day``."""
        try:
            if self._period == "day":
                return day + timedelta(days=seasons)
            if self._period == "week":
                return day + timedelta(weeks=seasons, days=-day.weekday())
            years, month = divmod(day.month - 1 + seasons, 12)
            return date(day.year + years, month + 1, 1)
        except (OverflowError, ValueError):
            raise ValueError("when and back must name a season in the years 1 to 9999") from None

    def _label(self, start: date) -> str:
        if self._period == "week":
            year, week, _ = start.isocalendar()  # around New Year, this is not start.year
            return f"{year:04}-W{week:02}"
        return start.isoformat() if self._period == "day" else start.isoformat()[:7]
