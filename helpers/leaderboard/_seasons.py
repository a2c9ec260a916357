"""A board for each day, ISO week or month."""

import math
import time
from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import Any

from helpers._core import checks
from helpers._core.client import Client
from helpers._core.times import DAY, ClockFn, garbage_ttl, local_day, zone
from helpers.leaderboard._board import Leaderboard


class Seasons:
    """Boards that start afresh at midnight in a time zone, and expire some time after they end.

    :param period: ``"day"``, ``"week"`` (ISO weeks, from Monday) or ``"month"``.
    :param tz: Whose midnight counts: a name such as ``"Europe/Oslo"``, or a ``tzinfo``.
    :param keep: For how many seconds a season stays readable after its end, or after its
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
        keep: int | None = 35 * DAY,
        clock: ClockFn | None = None,
        **options: Any,
    ) -> None:
        self._pattern = Leaderboard(r, name, clock=clock, **options)
        self._name = name
        self._period = checks.one_of("period", period, ("day", "week", "month"))
        self._tz = zone(tz)
        self._keep = None if keep is None else checks.whole("keep", keep, 1, 36_600 * DAY)
        self._clock = clock

    def board(self, when: date | None = None, *, back: int = 0) -> Leaderboard:
        """The board of the season that holds ``when``, or of the one ``back`` seasons before."""
        start = self._start(when, back)
        end = datetime.combine(self._shift(start, 1), datetime.min.time(), self._tz).timestamp()
        return self._pattern._variant((self._name, self._label(start)), lambda: self._ttl(end))

    def label(self, when: date | None = None, *, back: int = 0) -> str:
        """That season's name: ``2026-03-01``, ``2026-W09`` or ``2026-03``."""
        return self._label(self._start(when, back))

    def _now(self) -> float:
        return time.time() if self._clock is None else checks.number("clock()", self._clock())

    def _ttl(self, end: float) -> int:
        if self._keep is None:
            return 0
        return math.ceil(garbage_ttl(max(end - self._now(), 0) + self._keep, self._clock))

    def _start(self, when: date | None, back: int) -> date:
        if when is None:
            when = datetime.fromtimestamp(self._now(), UTC)
        if isinstance(when, datetime):
            when = local_day("when", when, self._tz)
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
