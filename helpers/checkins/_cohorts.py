"""Retention: of the users who joined together, how many came back?"""

from datetime import date, timedelta
from typing import NamedTuple

from helpers._core import checks
from helpers._core.client import Client
from helpers._core.lua import Script
from helpers._core.times import MAX_DAYS, check_day
from helpers.checkins._layout import Layout

COHORTS = Script(__file__, "combine.lua", "cohorts.lua")
MAX_SIDE = 100


class Cohort(NamedTuple):
    """One row of a retention table.

    ``size`` users joined in the period that starts on ``first_day``, and ``retained[n]`` of them
    checked in ``n`` periods later. A period that has not come yet counts 0.
    """

    first_day: date
    size: int
    retained: tuple[int, ...]


def table(
    r: Client,
    joined: Layout,
    activity: Layout,
    first_day: date,
    cohorts: int,
    periods: int,
    period_days: int,
) -> list[Cohort]:
    first_day = check_day("first_day", first_day)
    cohorts = checks.whole("cohorts", cohorts, 1, MAX_SIDE)
    periods = checks.whole("periods", periods, 1, MAX_SIDE)
    period_days = checks.whole("period_days", period_days, 1, MAX_DAYS)
    span = (cohorts + periods - 1) * period_days
    if span > MAX_DAYS:
        raise ValueError(f"cohorts, periods and period_days span {span:,} days, over {MAX_DAYS:,}")
    if span - 1 > (date.max - first_day).days:
        raise ValueError(f"first_day ({first_day}) leaves no room for {span:,} days")
    # Refused on one server too, so that nobody finds out on the day they move to a cluster.
    if joined.group != activity.group:
        raise ValueError(
            f"joined is in group {joined.group!r}, not {activity.group!r}: "
            "give both CheckIns the same group="
        )

    days = [first_day + timedelta(days=offset) for offset in range(span)]
    keys = [
        *map(joined.index, days[: cohorts * period_days]),
        *map(activity.index, days),
        activity.scratch,
    ]
    rows = COHORTS(r, keys, [cohorts, periods, period_days])
    return [
        Cohort(day, size, tuple(retained))
        for day, (size, *retained) in zip(days[::period_days], rows, strict=False)
    ]
