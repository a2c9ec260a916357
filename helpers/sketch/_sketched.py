"""A Count-Min Sketch and a list of candidates for each hour, added up for each read."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, cast

from helpers._core import checks
from helpers._core.batches import steps
from helpers._core.client import Client, as_text, check_client
from helpers._core.entry import Entry, rank
from helpers._core.keys import key
from helpers._core.lua import Script
from helpers._core.shares import (
    MAX_HORIZON,
    MAX_SKEW,
    SHARE_IDS,
    Outcome,
    Share,
    check_shares,
    pack,
    record_in_steps,
)
from helpers._core.times import DAY, HOUR, ClockFn, check_clock, current_second, garbage_ttl
from helpers._core.windows import bucket_start, bucket_starts, check_window, check_windows
from helpers.sketch._counts import check_counts, pack_counts
from helpers.sketch._grid import MAX_DEPTH, MAX_WIDTH, pack_slots

MAX_WINDOW = 7 * DAY
MAX_CANDIDATES = 5_000
# Redis serves nobody else while a script runs, so long jobs are split.
ARTICLES_PER_STEP = 200
COUNTERS_PER_READ = 4_000

RECORD = Script(__file__, SHARE_IDS, "hour.lua", "record.lua")
RECORD_COUNTS = Script(__file__, SHARE_IDS, "hour.lua", "record_counts.lua")
ESTIMATE = Script(__file__, "estimate.lua")


class SketchedTrending:
    """Estimated counts of shares per article. An estimate may be too high, but never too low.

    A window is a whole number of hours, the newest of which is still filling. ``clock``,
    ``horizon`` and ``skew`` mean what they do for ``Trending``.

    :param width: counters in each row of a sketch. More make the estimates closer.
    :param depth: rows in a sketch. More make a bad estimate rarer. Like ``name`` and ``width``,
        it must be the same for every writer and reader.
    :param candidates: how many of each hour's leading articles are remembered by name.
    """

    def __init__(
        self,
        r: Client,
        name: str,
        windows: Iterable[int] = (86400,),
        clock: ClockFn | None = None,
        *,
        width: int = 12_000,
        depth: int = 4,
        candidates: int = 250,
        horizon: int = 600,
        skew: int = 60,
    ) -> None:
        self._r = check_client(r)
        self._clock = check_clock(clock)
        self.name = checks.text("name", name)
        self.windows = check_windows(windows)
        if any(window % HOUR or window > MAX_WINDOW for window in self.windows):
            raise ValueError(
                f"windows must be multiples of {HOUR} seconds up to 7 days, not {self.windows}"
            )
        self.width = checks.whole("width", width, 1, MAX_WIDTH)
        self.depth = checks.whole("depth", depth, 1, MAX_DEPTH)
        self.candidates = checks.whole("candidates", candidates, 1, MAX_CANDIDATES)
        self.horizon = checks.whole("horizon", horizon, 1, MAX_HORIZON)
        self.skew = checks.whole("skew", skew, 0, MAX_SKEW)
        self._prefix = key("sketch", (self.name,), f"{self.width}x{self.depth}")

    def record(self, shares: Iterable[Share]) -> list[Outcome]:
        """Count shares, in any order of time, and say what became of each, as ``Trending`` does.

        After a lost connection, send the whole batch again within ``horizon``: what had been
        counted comes back as ``"duplicate"``.
        """
        batch = check_shares(shares)
        now = self._now()

        def send(hour: int, step: list[Share]) -> Any:
            articles = [share.article for share in step]
            return self._write(RECORD, "recorded", hour, now, articles, pack(step))

        return record_in_steps(
            batch, lambda share: bucket_start(share.at, HOUR), send, ARTICLES_PER_STEP
        )

    def record_counts(self, batch_id: str, counts: Mapping[str, int], at: float) -> Outcome:
        """Count shares that are already summed by article, all in the hour of ``at``.

        Only ``batch_id`` is remembered, not an id for each share. Sending the same id and counts
        again within ``horizon`` adds only what was missing: if nothing, it is a ``"duplicate"``.
        """
        batch_id = checks.text("batch_id", batch_id)
        counts = check_counts(counts)
        at = math.floor(checks.number("at", at))
        now = self._now()
        outcomes = []
        for number, step in enumerate(steps(list(counts), ARTICLES_PER_STEP)):
            args = [f"{batch_id}:{number}", at, pack_counts(step, counts)]
            reply = self._write(RECORD_COUNTS, "batches", bucket_start(at, HOUR), now, step, *args)
            outcomes.append(cast(Outcome, as_text(reply)))
        return "counted" if "counted" in outcomes or not counts else outcomes[-1]

    def top(self, window: int, n: int = 10) -> list[Entry]:
        """The ``n`` candidates with the highest estimates. ``n`` may be up to ``candidates``."""
        window = check_window(window, self.windows)
        n = checks.whole("n", n, 0, self.candidates)
        if n == 0:
            return []
        hours = bucket_starts(self._now(), HOUR, window)
        names: set[str] = set()
        for hour in hours:
            names.update(map(as_text, self._r.zrange(self._key(hour, "candidates"), 0, -1)))
        articles = sorted(names)
        return rank(zip(articles, self._estimates(hours, articles), strict=True), n)

    def count(self, window: int, article: str) -> int:
        """The estimate for any article, candidate or not. It can be above 0 for an unshared one."""
        window = check_window(window, self.windows)
        article = checks.text("article", article)
        return self._estimates(bucket_starts(self._now(), HOUR, window), [article])[0]

    def clear(self) -> None:
        """Forget every id, and every hour that can be read now or has an early share."""
        now = self._now()
        hours = range(self._earliest(now), now + self.skew + 1, HOUR)
        keys = [self._key(hour, part) for hour in hours for part in ("counters", "candidates")]
        self._r.execute_command("UNLINK", self._key("recorded"), self._key("batches"), *keys)

    def _estimates(self, hours: range, articles: Sequence[str]) -> list[int]:
        sketches = [self._key(hour, "counters") for hour in hours]
        size = min(ARTICLES_PER_STEP, COUNTERS_PER_READ // (len(hours) * self.depth))
        estimates = []
        for step in steps(articles, size):
            slots = pack_slots(step, self.width, self.depth)
            estimates += ESTIMATE(self._r, sketches, [self.depth, slots])
        return estimates

    def _write(
        self, script: Script, ids: str, hour: int, now: int, articles: Sequence[str], *args: Any
    ) -> Any:
        keys = [self._key(ids), self._key(hour, "counters"), self._key(hour, "candidates")]
        # An hour is needed until it leaves the longest window, however late its last share came.
        hour_ttl = garbage_ttl(hour + self.windows[-1] - now + self.skew + 1, self._clock)
        ids_ttl = garbage_ttl(self.horizon + 1, self._clock)
        times = [now, self._earliest(now), now + self.skew, self.horizon, ids_ttl, hour_ttl]
        slots = pack_slots(articles, self.width, self.depth)
        return script(
            self._r, keys, [*times, self.width, self.depth, self.candidates, slots, *args]
        )

    def _now(self) -> int:
        return current_second(self._r, self._clock)

    def _earliest(self, now: int) -> int:
        return bucket_starts(now, HOUR, self.windows[-1])[0]

    def _key(self, *parts: str | int) -> str:
        return ":".join([self._prefix, *map(str, parts)])
