"""A Count-Min Sketch and a list of candidates for each hour, added up for each read."""

import hashlib
import json
import math
import struct
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from redis.client import NEVER_DECODE

from .._core import checks
from .._core.batches import steps
from .._core.client import Client, as_text, check_client
from .._core.entry import Entry, rank
from .._core.keys import key
from .._core.lua import EVICTION_LUA, Script
from .._core.options import Options
from .._core.sending import send
from .._core.shares import (
    MAX_FINGERPRINT_BYTES,
    MAX_HORIZON,
    MAX_SKEW,
    OUTCOMES,
    SHARES_LUA,
    Outcome,
    Share,
    check_shares,
    id_keys,
    pack,
    record_in_steps,
)
from .._core.times import DAY, HOUR, ClockFn, check_clock, current_second, garbage_ttl
from .._core.windows import (
    CHECK_KEY,
    READ_RANGE,
    bucket_start,
    bucket_starts,
    check_window,
    check_windows,
)
from ._ranking import best_estimates

MAX_DEPTH = 8  # SHA-256 gives eight numbers of 32 bits
MAX_WIDTH = 250_000
MAX_COUNT = 2**32 - 1
MAX_WINDOW = 7 * DAY
MAX_CANDIDATES = 5_000
# Redis serves nobody else while a script runs, so long jobs are split.
ARTICLES_PER_STEP = 200
COUNTERS_PER_READ = 4_000
# Reading one counter in a script costs about as much as fetching this many with their sketch.
SCRIPT_COST = 20
HOUR_PARTS = ("counters", "candidates")

RECORD = Script(__file__, *SHARES_LUA, "prelude.lua", "record.lua")
RECORD_COUNTS = Script(__file__, *SHARES_LUA, "prelude.lua", "record_counts.lua")
ESTIMATE = Script(__file__, EVICTION_LUA, "estimate.lua")


def slots(article: str, width: int, depth: int) -> list[int]:
    """The article's counter in each row, where the rows are laid end to end.

    Stored sketches depend on this, so it must not change.
    """
    # Each row has its own part of the hash, so a collision in one says nothing about the next.
    hashes = struct.unpack(">8I", hashlib.sha256(article.encode()).digest())
    return [row * width + hashes[row] % width for row in range(depth)]


class SketchedTrending:
    """Estimated counts of shares per article. An estimate may be too high, but never too low.

    A window is a whole number of hours, the newest of which is still filling. ``clock``,
    ``horizon`` and ``skew`` mean what they do for ``Trending``.

    :param width: counters in each row of a sketch. More make the estimates closer.
    :param depth: rows in a sketch. More make a bad estimate rarer.
    :param candidates: how many of each hour's leading articles are remembered by name.

    A name keeps these three and the longest window of its first writer, and others raise
    ``ValueError``. An object that only reads may differ in ``candidates``, and in shorter windows.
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
        self._ttl = int(garbage_ttl(self.windows[-1] + self.skew + 1, clock))
        self._grid = {"width": str(self.width), "depth": str(self.depth)}
        self._options = Options(
            r,
            key("sketch", (self.name,), "options"),
            self._ttl,
            **self._grid,
            candidates=self.candidates,
            longest_window=self.windows[-1],
        )

    def record(self, shares: Iterable[Share]) -> list[Outcome]:
        """Count shares, in any order of time, and say what became of each, as ``Trending`` does.

        After a lost connection, send the whole batch again: what had been counted comes back as
        ``"duplicate"``. A share is also ``"late"`` if the ids of its time no longer fit in 16 MB.
        """
        batch = check_shares(shares)
        now = self._now()

        def send_step(hour: int, step: Sequence[Share], packed: bytes) -> Any:
            articles = [share.article for share in step]
            return self._write(RECORD, "recorded", hour, now, articles, packed)

        return record_in_steps(
            batch, send_step, lambda share: bucket_start(share.at, HOUR), ARTICLES_PER_STEP
        )

    def record_counts(self, batch_id: checks.Id, counts: Mapping[Any, int], at: float) -> Outcome:
        """Count shares that are already summed by article, all in the hour of ``at``.

        Only ``batch_id`` is remembered, not an id for each share. Sending the same id, counts
        and time again adds only what was missing: if nothing, it is a ``"duplicate"``.
        """
        batch_id = checks.identifier("batch_id", batch_id)
        counts = _check_counts(counts)
        at = math.floor(checks.number("at", at))
        now = self._now()
        outcomes = []
        for number, step in enumerate(steps(list(counts), ARTICLES_PER_STEP)):
            sums = json.dumps([(a, str(counts[a])) for a in step], ensure_ascii=False)
            args = [pack([Share(f"{batch_id}:{number}", "", at)]), sums.encode()]
            reply = self._write(RECORD_COUNTS, "batches", bucket_start(at, HOUR), now, step, *args)
            outcomes.append(OUTCOMES[as_text(reply)])
        return "counted" if "counted" in outcomes or not counts else outcomes[-1]

    def top(self, window: int, n: int = 10) -> list[Entry]:
        """The ``n`` candidates with the highest estimates. ``n`` may be up to ``candidates``."""
        window = check_window(window, self.windows)
        n = checks.whole("n", n, 0, self.candidates)
        if n == 0:
            return []
        hours = self._hours(window)
        names: set[str] = set()
        for hour in hours:
            keys = [self._key("manifest"), self._key(hour, "candidates")]
            names.update(map(as_text, READ_RANGE(self._r, keys, [0, -1])))
        articles = sorted(names)
        if len(articles) * SCRIPT_COST <= self.width:
            return rank(zip(articles, self._estimates(hours, articles), strict=True), n)
        slots_of = {article: slots(article, self.width, self.depth) for article in articles}
        return rank(best_estimates(map(self._fetch_sketch, hours), slots_of, n), n)

    def count(self, window: int, article: checks.Id) -> int:
        """The estimate for any article, candidate or not. It can be above 0 for an unshared one."""
        window = check_window(window, self.windows)
        article = checks.identifier("article", article)
        return self._estimates(self._hours(window), [article])[0]

    def clear(self) -> None:
        """Forget every count and id, and the name's options."""
        now = self._now()
        self._options.check()
        keys = send(self._r, "ZRANGE", self._key("manifest"), 0, -1, once=False)
        keys += id_keys(self._prefix) + id_keys(self._prefix, "batches")
        # Version 0.1.0 had no manifest, and kept marks.
        for hour in range(self._earliest(now), now + self.skew + 1, HOUR):
            keys += [self._key(hour, part) for part in (*HOUR_PARTS, "marks")]
        send(self._r, "UNLINK", *keys)
        self._options.forget()

    def _hours(self, window: int) -> range:
        now = self._now()
        self._options.check(
            lambda recorded: (
                self._grid.items() <= recorded.items() and window <= int(recorded["longest_window"])
            )
        )
        return bucket_starts(now, HOUR, window)

    def _estimates(self, hours: range, articles: Sequence[str]) -> list[int]:
        keys = [self._key("manifest"), *(self._key(hour, "counters") for hour in hours)]
        size = min(ARTICLES_PER_STEP, COUNTERS_PER_READ // (len(hours) * self.depth))
        estimates = []
        for step in steps(articles, size):
            estimates += ESTIMATE(self._r, keys, [self.depth, self._pack_slots(step)])
        return estimates

    def _fetch_sketch(self, hour: int) -> bytes | None:
        undecoded: dict[str, Any] = {NEVER_DECODE: True}
        sketch = send(self._r, "GET", self._key(hour, "counters"), once=False, **undecoded)
        if sketch is None:
            CHECK_KEY(self._r, [self._key("manifest"), self._key(hour, "counters")])
        return sketch

    def _write(
        self, script: Script, ids: str, hour: int, now: int, articles: Sequence[str], *args: Any
    ) -> Any:
        self._options.claim()
        keys = [*id_keys(self._prefix, ids), *(self._key(hour, part) for part in HOUR_PARTS)]
        rules = [now, self._earliest(now), now + self.skew, self.horizon]
        rules += [max(self._ttl, self.horizon + 1), MAX_FINGERPRINT_BYTES]
        # An hour is needed until it leaves the longest window, however late its last share came.
        hour_ttl = garbage_ttl(hour + self.windows[-1] - now + self.skew + 1, self._clock)
        sketch = [self.width, self.depth, self.candidates, self._pack_slots(articles)]
        return script(self._r, keys, [*rules, hour_ttl, *sketch, *args])

    def _pack_slots(self, articles: Iterable[str]) -> str:
        """The slots of many articles as one argument, in BITFIELD's notation: ``#17 #12803``."""
        return " ".join([f"#{n}" for name in articles for n in slots(name, self.width, self.depth)])

    def _now(self) -> int:
        return current_second(self._r, self._clock)

    def _earliest(self, now: int) -> int:
        return bucket_starts(now, HOUR, self.windows[-1])[0]

    def _key(self, *parts: str | int) -> str:
        return ":".join([self._prefix, *map(str, parts)])


def _check_counts(counts: Mapping[Any, int]) -> dict[str, int]:
    """The counts in order of article, so that a resend splits into the same steps."""
    if not isinstance(counts, Mapping):
        raise TypeError(f"counts must map articles to numbers, not be a {type(counts).__name__}")
    checked: Counter[str] = Counter()
    for article, count in counts.items():
        name = checks.identifier("each article in counts", article)
        checked[name] += checks.whole(f"counts[{article!r}]", count, 1, MAX_COUNT)
    return dict(sorted(checked.items()))
