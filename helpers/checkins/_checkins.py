"""The ``CheckIns`` class: it checks arguments, and marks and counts bits."""

from collections.abc import Callable, Iterable
from datetime import date, datetime, tzinfo
from typing import Any

from helpers._core import checks
from helpers._core.batches import batch
from helpers._core.client import Client, check_client
from helpers._core.daily import Calendar
from helpers._core.lua import Script
from helpers._core.times import ClockFn, check_day, day_range
from helpers.checkins import _cohorts, _lists, _streaks
from helpers.checkins._cohorts import Cohort
from helpers.checkins._layout import ALL_IDS, SHARD_IDS, Layout, check_ids, locate

MARK = Script(__file__, "mark.lua")
UNMARK = Script(__file__, "unmark.lua")
COUNT = Script(__file__, "combine.lua", "count.lua")
OPERATIONS = {"any": "OR", "all": "AND"}


class CheckIns:
    """Who checked in on which day, at one bit per user per day.

    A user id is an ``int`` from 0 to 2**32 - 1. A ``when`` is an aware datetime (by default, now),
    and falls on the day that ``tz`` gives it. A range of days includes both ends.

    :param keep_days: drop a day this long after its last ``mark``. By default it stays.
    :param group: objects that meet in a cohort table share a group. By default it is ``name``.
    :param clock: returns Unix seconds, to stand in for real time.
    """

    def __init__(
        self,
        r: Client,
        name: str,
        tz: str | tzinfo = "UTC",
        *,
        keep_days: int | None = None,
        group: str | None = None,
        clock: ClockFn | None = None,
    ) -> None:
        name = checks.text("name", name)
        self._r = check_client(r)
        self._layout = Layout(name, name if group is None else checks.text("group", group))
        self._calendar = Calendar(tz, keep_days, clock)

    def mark(self, user_id: int, when: datetime | None = None) -> bool:
        """Check a user in. Return whether this is their first check-in of the day."""
        return self._mark([locate("user_id", user_id)], when) == 1

    def mark_many(self, user_ids: Iterable[int], when: datetime | None = None) -> int:
        """Check up to 10,000 users in at once. Return how many were new that day."""
        return self._mark([locate("user_ids", each) for each in batch("user_ids", user_ids)], when)

    def _mark(self, places: list[tuple[int, int]], when: datetime | None) -> int:
        day = self._calendar.day_of(when)
        # Told the shards' keys, a cluster holds the call back while they are between two nodes.
        shards = {shard for shard, _bit in places}
        keys = [self._layout.index(day), *(self._layout.shard(day, shard) for shard in shards)]
        flat = [number for place in places for number in place]
        return MARK(self._r, keys, [self._calendar.keep_seconds, *flat]) if places else 0

    def unmark(self, user_id: int, when: datetime | None = None) -> bool:
        """Take back the user's check-in on the day of ``when``. Return whether there was one."""
        shard, bit = locate("user_id", user_id)
        day = self._calendar.day_of(when)
        keys = [self._layout.index(day), self._layout.shard(day, shard)]
        return UNMARK(self._r, keys, [shard, bit]) == 1

    def is_marked(self, user_id: int, day: date) -> bool:
        """Whether the user checked in on ``day``."""
        shard, bit = locate("user_id", user_id)
        return self._r.getbit(self._layout.shard(check_day("day", day), shard), bit) == 1

    def count(self, day: date, *, ids: range | None = None) -> int:
        """How many users checked in on ``day``; with ``ids``, only those in that range."""
        return self.count_active(check_day("day", day), day, ids=ids)

    def users(self, day: date, *, ids: range | None = None) -> list[int]:
        """The users whom ``count`` counts, in ascending order."""
        return self.active(check_day("day", day), day, ids=ids)

    def count_active(
        self, first_day: date, last_day: date, *, on: str = "any", ids: range | None = None
    ) -> int:
        """How many users checked in on ``"any"`` day of a range, or on ``"all"`` of them."""
        indexes = [self._layout.index(day) for day in day_range(first_day, last_day)]
        operation = OPERATIONS[checks.one_of("on", on, OPERATIONS)]
        ids = check_ids("ids", ids)
        arguments = [operation, ids.start, ids.stop - 1, SHARD_IDS]
        return COUNT(self._r, [*indexes, self._layout.scratch], arguments)

    def active(
        self, first_day: date, last_day: date, *, on: str = "any", ids: range | None = None
    ) -> list[int]:
        """The users whom ``count_active`` counts, in ascending order."""
        days = day_range(first_day, last_day)
        on = checks.one_of("on", on, OPERATIONS)
        return _lists.active(self._r, self._layout, days, on, check_ids("ids", ids))

    def count_inactive(self, population: Iterable[int], first_day: date, last_day: date) -> int:
        """How many of ``population`` checked in on no day of a range.

        A bitmap knows only who came, so the caller says who exists. A ``range`` of ids is counted
        on the server; any other iterable is compared here.
        """
        if isinstance(population, range) and population.step == 1:
            ids = check_ids("population", population)
            return len(ids) - self.count_active(first_day, last_day, ids=ids)
        return len(self.inactive(population, first_day, last_day))

    def inactive(self, population: Iterable[int], first_day: date, last_day: date) -> list[int]:
        """The users whom ``count_inactive`` counts, in ascending order."""
        days = day_range(first_day, last_day)
        return _lists.inactive(self._r, self._layout, days, population)

    def queue_count(self, pipeline: Any, day: date) -> Callable[[Any], int]:
        """Queue ``count(day)`` as one command. Return the function that reads its reply."""
        keys = [self._layout.index(check_day("day", day)), self._layout.scratch]
        # The whole script is sent, because a pipeline cannot stop to load a missing one.
        pipeline.execute_command("EVAL", COUNT.source, 2, *keys, "OR", 0, ALL_IDS[-1], SHARD_IDS)
        return int

    def history(self, user_id: int, first_day: date, last_day: date) -> list[date]:
        """The days of a range on which the user checked in, earliest first."""
        days = day_range(first_day, last_day)
        return _streaks.history(self._r, self._layout, user_id, days)

    def streak(self, user_id: int, day: date) -> int:
        """How many days in a row the user checked in, ending on ``day``; 0 if not on that day."""
        return _streaks.ending_on(self._r, self._layout, user_id, check_day("day", day))

    def longest_streak(self, user_id: int, first_day: date, last_day: date) -> int:
        """The user's longest run of days within a range."""
        return _streaks.longest(self.history(user_id, first_day, last_day))

    def cohorts(
        self,
        first_day: date,
        cohorts: int = 7,
        periods: int = 8,
        *,
        period_days: int = 1,
        joined: "CheckIns | None" = None,
    ) -> list[Cohort]:
        """A retention table, with a row for each of ``cohorts`` periods from ``first_day`` on.

        A cohort is everyone whom ``joined`` (sign-ups, say) marked in one period; by default,
        everyone who checked in then. Its row counts those of them who checked in during that
        period and the following ones, ``periods`` in all.
        """
        if joined is None:
            joined = self
        if not isinstance(joined, CheckIns):
            raise TypeError(f"joined must be a CheckIns, not {type(joined).__name__}")
        return _cohorts.table(
            self._r, joined._layout, self._layout, first_day, cohorts, periods, period_days
        )
