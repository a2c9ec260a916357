"""``CheckIns``: SETBIT, BITCOUNT and BITOP, on the shards that _bitmaps.py lays out."""

import json
from collections.abc import Callable, Iterable, Iterator
from datetime import date, datetime, timedelta, tzinfo
from itertools import chain, groupby
from typing import Any, NamedTuple

from redis.exceptions import ReadOnlyError

from .._core import checks
from .._core.batches import batch, steps
from .._core.client import Client, as_text, check_client
from .._core.daily import DAILY_LUA, Calendar
from .._core.lua import EVICTION_LUA, Script
from .._core.sending import send
from .._core.times import MAX_DAYS, ClockFn, check_day, day_range
from ._bitmaps import ALL_IDS, PRELUDES, SHARD_IDS, Layout, check_id, check_ids, locate, users_in

MARK = Script(__file__, DAILY_LUA, EVICTION_LUA, "shards.lua", "mark.lua")
UNMARK = Script(__file__, EVICTION_LUA, "shards.lua", "unmark.lua")
HISTORY = Script(__file__, EVICTION_LUA, "shards.lua", "history.lua")
COUNT = Script(__file__, *PRELUDES, "count.lua")
COUNT_DAYS = Script(__file__, *PRELUDES, "count_days.lua", repeatable=True)
COHORTS = Script(__file__, *PRELUDES, "cohorts.lua", repeatable=True)
OPERATIONS = {"any": "OR", "all": "AND"}
MAX_LISTED = 1_000_000
MAX_SIDE = 100
STREAK_DAYS_PER_CALL = 128
# Redis serves nobody else while a script runs. This many BITOPs on shards take a few ms.
BITOPS_PER_CALL = 500


class Cohort(NamedTuple):
    """One row of a retention table.

    ``size`` users joined in the period that starts on ``first_day``, and ``retained[n]`` of them
    checked in ``n`` periods later. A period that has not come yet counts 0.
    """

    first_day: date
    size: int
    retained: tuple[int, ...]


class CheckIns:
    """Who checked in on which day, at one bit per user per day.

    A user id is an ``int`` from 0 to 2**32 - 1. A ``when`` is an aware datetime (by default, now),
    and falls on the day that ``tz`` gives it. A range of days includes both ends. The first write
    records ``tz`` and ``keep_days``, and a write with others raises ``ValueError``.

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
        if not places:
            return 0
        # Told the shards' keys, a cluster holds the call back while they are between two nodes.
        shards = [self._layout.shard(day, shard) for shard in {shard for shard, _bit in places}]
        keys = [self._layout.options, self._layout.manifest, self._layout.index(day), *shards]
        arguments = [self._calendar.options, self._calendar.keep_seconds, *chain(*places)]
        return MARK(self._r, keys, arguments)

    def unmark(self, user_id: int, when: datetime | None = None) -> bool:
        """Take back the user's check-in on the day of ``when``. Return whether there was one."""
        shard, bit = locate("user_id", user_id)
        day = self._calendar.day_of(when)
        keys = [self._layout.manifest, self._layout.index(day), self._layout.shard(day, shard)]
        return UNMARK(self._r, keys, [shard, bit]) == 1

    def take_over(self) -> None:
        """Record this object's ``tz`` and ``keep_days`` in place of any others.

        A day gets its new lifetime at its next write.
        """
        send(self._r, "SET", self._layout.options, self._calendar.options, once=False)

    def is_marked(self, user_id: int, day: date) -> bool:
        """Whether the user checked in on ``day``."""
        return bool(self.history(user_id, check_day("day", day), day))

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
        days = day_range(first_day, last_day)
        operation = OPERATIONS[checks.one_of("on", on, OPERATIONS)]
        ids = check_ids("ids", ids)
        keys = self._layout.keys(days)
        if len(days) == 1:
            return COUNT(self._r, keys, [ids.start, ids.stop - 1])
        try:
            arguments = [ids.start, ids.stop - 1, operation]
            return sum(self._in_steps(COUNT_DAYS, keys, arguments, bitops_per_shard=len(days)))
        except ReadOnlyError:  # A replica cannot store what BITOP makes.
            return sum(1 for _ in self._users(days, on, ids))

    def active(
        self, first_day: date, last_day: date, *, on: str = "any", ids: range | None = None
    ) -> list[int]:
        """The users whom ``count_active`` counts, in ascending order."""
        days = day_range(first_day, last_day)
        on = checks.one_of("on", on, OPERATIONS)
        return list(self._users(days, on, check_ids("ids", ids)))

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
        listed = batch("population", population, MAX_LISTED)
        absent = {check_id("population", each) for each in listed}
        wanted = {user_id // SHARD_IDS for user_id in absent}
        for shard in wanted.intersection(self._layout.shards(self._r, days)):
            absent.difference_update(users_in(shard, self._layout.fetch(self._r, days, shard)))
        return sorted(absent)

    def queue_count(self, pipeline: Any, day: date) -> Callable[[Any], int]:
        """Queue ``count(day)`` as one command. Return the function that reads its reply."""
        COUNT.queue(pipeline, self._layout.keys([check_day("day", day)]), [0, ALL_IDS[-1]])
        return int

    def history(self, user_id: int, first_day: date, last_day: date) -> list[date]:
        """The days of a range on which the user checked in, earliest first."""
        days = day_range(first_day, last_day)
        shard, bit = locate("user_id", user_id)
        bits = HISTORY(self._r, self._layout.keys(days), [shard, bit, "all"])
        return [day for day, marked in zip(days, bits, strict=True) if marked]

    def streak(self, user_id: int, day: date) -> int:
        """How many days in a row the user checked in, ending on ``day``; 0 if not on that day."""
        backwards = range(check_day("day", day).toordinal(), 0, -1)
        shard, bit = locate("user_id", user_id)
        streak = 0
        while stretch := backwards[streak : streak + STREAK_DAYS_PER_CALL]:
            keys = self._layout.keys(map(date.fromordinal, stretch))
            run = len(HISTORY(self._r, keys, [shard, bit, "until-gap"]))
            streak += run
            if run < len(stretch):
                break
        return streak

    def longest_streak(self, user_id: int, first_day: date, last_day: date) -> int:
        """The user's longest run of days within a range."""
        days = self.history(user_id, first_day, last_day)
        # Within a run, a day and its place in the list grow together.
        runs = groupby(day.toordinal() - place for place, day in enumerate(days))
        return max((len(list(run)) for _, run in runs), default=0)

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
        checks.instance("joined", joined, CheckIns, "a CheckIns")
        first_day = check_day("first_day", first_day)
        cohorts = checks.whole("cohorts", cohorts, 1, MAX_SIDE)
        periods = checks.whole("periods", periods, 1, MAX_SIDE)
        period_days = checks.whole("period_days", period_days, 1, MAX_DAYS)
        span = (cohorts + periods - 1) * period_days
        if span > MAX_DAYS:
            raise ValueError(
                f"cohorts, periods and period_days span {span:,} days, over {MAX_DAYS:,}"
            )
        if span - 1 > (date.max - first_day).days:
            raise ValueError(f"first_day ({first_day}) leaves no room for {span:,} days")
        # Refused on one server too, so that nobody finds out on the day they move to a cluster.
        if joined._layout.group != self._layout.group:
            raise ValueError(
                f"joined is in group {joined._layout.group!r}, not {self._layout.group!r}: "
                "give both CheckIns the same group="
            )

        days = [first_day + timedelta(days=offset) for offset in range(span)]
        spans = [days[start : start + period_days] for start in range(0, span, period_days)]
        try:
            rows = []
            for some in steps(range(cohorts), BITOPS_PER_CALL // periods):
                rows += self._cohorts_in_redis(joined._layout, spans[some[0] :], len(some), periods)
        except ReadOnlyError:  # A replica cannot store what BITOP makes.
            rows = self._cohorts_in_python(joined._layout, spans, cohorts, periods)
        return [
            Cohort(day, size, tuple(retained))
            for day, (size, *retained) in zip(days[::period_days], rows, strict=False)
        ]

    def _cohorts_in_redis(
        self, joined: Layout, spans: list[list[date]], cohorts: int, periods: int
    ) -> list[list[int]]:
        joining = [joined.index(day) for span in spans[:cohorts] for day in span]
        active = [day for span in spans[: cohorts + periods - 1] for day in span]
        keys = [*joining, *self._layout.keys(active)]
        arguments = [cohorts, periods, len(spans[0])]
        tables = self._in_steps(COHORTS, keys, arguments, cohorts * periods + len(keys))
        return [list(map(sum, zip(*rows, strict=True))) for rows in zip(*tables, strict=True)]

    def _in_steps(
        self, script: Script, keys: list[str], arguments: list[Any], bitops_per_shard: int
    ) -> list[Any]:
        """Run a script on a few shards at a time, and return the result of each call."""
        shards_per_call = max(1, BITOPS_PER_CALL // bitops_per_shard)
        result, later = script(self._r, keys, [*arguments, shards_per_call])
        results = [result]
        for shards in steps([as_text(shard) for shard in later], shards_per_call):
            results.append(script(self._r, keys, [*arguments, json.dumps(shards)])[0])
        return results

    def _cohorts_in_python(
        self, joined: Layout, spans: list[list[date]], cohorts: int, periods: int
    ) -> list[list[int]]:
        rows = [[0] * (1 + periods) for _ in range(cohorts)]
        for shard in joined.shards(self._r, [day for span in spans[:cohorts] for day in span]):
            active = [self._layout.fetch(self._r, span, shard) for span in spans]
            for cohort, row in enumerate(rows):
                members = joined.fetch(self._r, spans[cohort], shard)
                for column, bits in enumerate([members, *active[cohort : cohort + periods]]):
                    row[column] += (members & bits).bit_count()
        return rows

    def _users(self, days: list[date], on: str, ids: range) -> Iterator[int]:
        for shard in self._layout.shards(self._r, days, ids):
            bits = self._layout.fetch(self._r, days, shard, on)
            yield from (user_id for user_id in users_in(shard, bits) if user_id in ids)
