"""Buckets: a sorted set for each five minutes, rolled up into hours and added up for each read."""

from collections.abc import Iterable
from typing import cast

from helpers._core import checks
from helpers._core.client import Client, as_text
from helpers._core.entry import Entry
from helpers._core.keys import key
from helpers._core.lua import Script
from helpers._core.times import DAY, ClockFn, check_clock
from helpers.trending._shards import merge_top
from helpers.trending._shares import (
    MAX_SECONDS,
    MAX_TOP,
    SHARES_PER_STEP,
    Outcome,
    Share,
    check_shares,
    check_window,
    pack,
    read_clock,
)

FIVE_MINUTES, HOUR = 300, 3600

RECORD = Script(__file__, "ids.lua", "buckets_record.lua")
ROLL_UP = Script(__file__, "buckets_roll_up.lua")
TOP = Script(__file__, "buckets_top.lua")


class BucketedTrending:
    """Counts of shares per article in buckets of five minutes and of an hour.

    The window 300 is the current five-minute bucket, 3600 is the last twelve of those, and 86400
    is the last 24 hourly buckets. The newest bucket is still filling, so a window is up to one
    bucket short. A read adds the buckets up, and the server does nothing else meanwhile.

    The arguments mean what they do for ``Trending``.
    """

    windows = (FIVE_MINUTES, HOUR, DAY)

    def __init__(
        self,
        r: Client,
        name: str,
        clock: ClockFn | None = None,
        *,
        horizon: int = 600,
        skew: int = 60,
    ) -> None:
        self._r = r
        self._clock = check_clock(clock)
        self.name = checks.text("name", name)
        self.horizon = checks.whole("horizon", horizon, 1, MAX_SECONDS)
        self.skew = checks.whole("skew", skew, 0, MAX_SECONDS)
        self._ttl = max(DAY + HOUR + self.skew, self.horizon)
        self._prefix = key("buckets", (self.name,))

    def record(self, shares: Iterable[Share]) -> list[Outcome]:
        """Add shares to their buckets, and say what became of each, as ``Trending`` does."""
        batch = check_shares(shares)
        now = self._now()
        settings = [now, self._ttl, self.horizon, _starts(now, HOUR, 24)[0], now + self.skew]
        outcomes = []
        for start in range(0, len(batch), SHARES_PER_STEP):
            step, keys = batch[start : start + SHARES_PER_STEP], [f"{self._prefix}:recorded"]
            for share in step:
                keys += [self._bucket(FIVE_MINUTES, share.at), self._bucket(HOUR, share.at)]
            reply = RECORD(self._r, keys, [*settings, pack(step)])
            outcomes += [cast(Outcome, as_text(word)) for word in reply]
        return outcomes

    def roll_up(self) -> int:
        """Sum each finished hour into one bucket, and return how many buckets that made.

        Run it about once an hour. It changes no answer, so it may be late, be repeated or run in
        two places at once. It saves memory, and leaves the day's read fewer buckets to add up.
        """
        now = self._now()
        made = 0
        for hour in _starts(now, HOUR, 24)[:-1]:
            # The hour's window needs the small buckets for an hour after their own has ended.
            parts = "keep" if now < hour + 2 * HOUR else "drop"
            made += ROLL_UP(self._r, self._hour_and_parts(hour), [self._ttl, parts])
        return made

    def top(self, window: int, n: int = 10) -> list[Entry]:
        """The ``n`` most-shared articles in the window's buckets."""
        window = check_window(window, self.windows)
        n = checks.whole("n", n, 0, MAX_TOP)
        if n == 0:
            return []
        now = self._now()
        if window == DAY:
            groups = [self._hour_and_parts(hour) for hour in _starts(now, HOUR, 24)]
        else:
            starts = _starts(now, FIVE_MINUTES, window // FIVE_MINUTES)
            groups = [[self._bucket(FIVE_MINUTES, start)] for start in starts]
        keys = [f"{self._prefix}:sum", *(bucket for group in groups for bucket in group)]
        return merge_top([TOP(self._r, keys, [n, len(groups[0])])], n)

    def _now(self) -> int:
        return int(self._r.time()[0]) if self._clock is None else read_clock(self._clock)

    def _bucket(self, size: int, at: float) -> str:
        return f"{self._prefix}:{size}:{int(at - at % size)}"

    def _hour_and_parts(self, hour: int) -> list[str]:
        parts = [self._bucket(FIVE_MINUTES, at) for at in range(hour, hour + HOUR, FIVE_MINUTES)]
        return [self._bucket(HOUR, hour), *parts]


def _starts(now: int, size: int, count: int) -> range:
    """When each of the last ``count`` buckets began, oldest first."""
    newest = now - now % size
    return range(newest - (count - 1) * size, newest + 1, size)
