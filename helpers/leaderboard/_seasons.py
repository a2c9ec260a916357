"""A board for each day, ISO week or month."""

import math
from datetime import date, datetime, time, timedelta, tzinfo
from typing import Any

from helpers._core import checks
from helpers._core.client import Client
from helpers._core.daily import Calendar
from helpers._core.times import ClockFn
from helpers.leaderboard._board import Leaderboard
from helpers.leaderboard._store import DROP_TTL


class Seasons:
    """Boards that start afresh at midnight in a time zone, and expire some time after they end.

    :param period: ``"day"``, ``"week"`` (ISO weeks, from Monday) or ``"month"``.
    :param tz: Whose midnight counts: a name such as ``"Europe/Oslo"``, or a ``tzinfo``.
    :param keep_days: For how many days a season stays readable after its end, or after its
        last write if that is later. ``None`` keeps it for ever.
    :param clock: Returns Unix seconds. By default, this computer's time picks the season.
    :param options: Passed on to each :class:`Leaderboard`. The seasons share a ``group``,
        which by default is ``name``.

    Wherever a method takes ``when``, that is an aware datetime, a date in ``tz``, or ``None``
    for now.
    """

    def __init__(
        self,
        r: Client,
        name: str,
        period: str = "week",
        tz: str | tzinfo = "UTC",
        *,
        keep_days: int | None = 35,
        clock: ClockFn | None = None,
        **options: Any,
    ) -> None:
        self._pattern = Leaderboard(r, name, clock=clock, **options)
        self._name = name
        self._period = checks.one_of("period", period, ("day", "week", "month"))
        self._calendar = Calendar(tz, keep_days, clock)

    def board(self, when: date | None = None, *, back: int = 0) -> Leaderboard:
        """The board of the season that holds ``when``, or of the one ``back`` seasons before."""
        start = self._start(when, back)
        end = datetime.combine(self._shift(start, 1), time.min, self._calendar.zone).timestamp()
        return self._pattern._variant((self._name, self._label(start)), lambda: self._ttl(end))

    def label(self, when: date | None = None, *, back: int = 0) -> str:
        """That season's name: ``2026-03-01``, ``2026-W09`` or ``2026-03``."""
        return self._label(self._start(when, back))

    def _ttl(self, end: float) -> int:
        if not self._calendar.keep_seconds:
            return DROP_TTL
        return math.ceil(max(end - self._calendar.now(), 0) + self._calendar.keep_seconds)

    def _start(self, when: date | None, back: int) -> date:
        if when is None or isinstance(when, datetime):
            when = self._calendar.day_of(when)
        elif not isinstance(when, date):
            raise TypeError(f"when must be a datetime or a date, not {type(when).__name__}")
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
