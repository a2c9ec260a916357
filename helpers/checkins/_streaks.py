"""One user across many days."""

from datetime import date, timedelta

from helpers._core.client import Client
from helpers._core.lua import Script
from helpers.checkins._layout import Layout, locate

HISTORY = Script(__file__, "history.lua")
DAYS_PER_CALL = 128


def history(r: Client, layout: Layout, user_id: int, days: list[date]) -> list[date]:
    shard, bit = locate("user_id", user_id)
    bits = HISTORY(r, [layout.shard(day, shard) for day in days], [bit, "all"])
    return [day for day, marked in zip(days, bits, strict=True) if marked]


def ending_on(r: Client, layout: Layout, user_id: int, day: date) -> int:
    shard, bit = locate("user_id", user_id)
    backwards = range(day.toordinal(), 0, -1)
    streak = 0
    while stretch := backwards[streak : streak + DAYS_PER_CALL]:
        keys = [layout.shard(date.fromordinal(ordinal), shard) for ordinal in stretch]
        run = len(HISTORY(r, keys, [bit, "until-gap"]))
        streak += run
        if run < len(keys):
            break
    return streak


def longest(days: list[date]) -> int:
    best = run = 0
    for i, day in enumerate(days):
        run = run + 1 if i and day - days[i - 1] == timedelta(days=1) else 1
        best = max(best, run)
    return best
