"""The ``Visitors`` class. It keeps two kinds of sketch, one of each per day.

A page has ``ks:visitors:{name}:2026-03-02:page:/pricing``, and the whole site has
``ks:visitors:{name}:2026-03-02:site``.
"""

from collections.abc import Callable, Iterable
from datetime import date, datetime, tzinfo
from typing import Any

from .._core import checks
from .._core.batches import batch
from .._core.client import Client, check_client
from .._core.daily import DAILY_LUA, Calendar
from .._core.keys import key
from .._core.lua import EVICTION_LUA, Script
from .._core.sending import send
from .._core.times import ClockFn, check_day, day_range

ADD = Script(__file__, DAILY_LUA, EVICTION_LUA, "add.lua", repeatable=True)
COUNT = Script(__file__, EVICTION_LUA, "count.lua", repeatable=True)
MAX_PAGE_BYTES = 2_048


class Visitors:
    """Estimates how many different visitors came, to one page or to any.

    Counts have a standard error of 0.81%, so never bill by them. A visitor is a ``str``, an ``int``
    or a ``UUID``, compared as text. A ``when`` is an aware datetime (by default, now), and falls on
    the day that ``tz`` gives it. A range of days includes both ends. The first write records ``tz``
    and ``keep_days``, and a write with others raises ``ValueError``.

    :param keep_days: drop a sketch this long after its last ``add``. By default it stays.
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
        self._options_key = key("visitors", (self._name,), "options")
        self._manifest = key("visitors", (self._name,), "manifest")

    def add(self, page: str, visitor: checks.Id, when: datetime | None = None) -> None:
        """Record a visit, for the page and for the site. Repeating it changes no count."""
        self._add(page, [checks.identifier("visitor", visitor)], when)

    def add_many(
        self, page: str, visitors: Iterable[checks.Id], when: datetime | None = None
    ) -> None:
        """Record up to 10,000 visits to one page at once."""
        listed = batch("visitors", visitors)
        self._add(page, [checks.identifier("visitors", each) for each in listed], when)

    def take_over(self) -> None:
        """Record this object's ``tz`` and ``keep_days`` in place of any others.

        A day gets its new lifetime at its next write.
        """
        send(self._r, "SET", self._options_key, self._calendar.options, once=False)

    def count(self, page: str, first_day: date, last_day: date | None = None) -> int:
        """The page's visitors on one day or over a range. Whoever came twice counts once."""
        keys = [self._page_key(day, page) for day in _days(first_day, last_day)]
        return COUNT(self._r, [self._manifest, *keys])

    def count_site(self, first_day: date, last_day: date | None = None) -> int:
        """The visitors to any page, on one day or over a range."""
        return COUNT(self._r, [self._manifest, *map(self._site_key, _days(first_day, last_day))])

    def queue_count_site(self, pipeline: Any, day: date) -> Callable[[Any], int]:
        """Queue ``count_site(day)`` as one command. Return the function that reads its reply."""
        COUNT.queue(pipeline, [self._manifest, self._site_key(check_day("day", day))])
        return int

    def _add(self, page: str, visitors: list[str], when: datetime | None) -> None:
        day = self._calendar.day_of(when)
        keys = [self._options_key, self._page_key(day, page), self._site_key(day), self._manifest]
        if visitors:
            ADD(self._r, keys, [self._calendar.options, self._calendar.keep_seconds, *visitors])

    def _page_key(self, day: date, page: str) -> str:
        page = checks.text("page", page, MAX_PAGE_BYTES)
        return key("visitors", (self._name,), day.isoformat(), "page", page)

    def _site_key(self, day: date) -> str:
        return key("visitors", (self._name,), day.isoformat(), "site")


def _days(first_day: date, last_day: date | None) -> list[date]:
    return day_range(first_day, first_day if last_day is None else last_day)
