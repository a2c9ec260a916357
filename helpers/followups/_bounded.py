"""A ceiling on memory: a board for each hour that never holds more than so many articles."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from .._core import checks
from .._core.client import Client, as_text, check_client
from .._core.entry import Entry, rank
from .._core.keys import key
from .._core.lua import Script
from .._core.options import Options
from .._core.shares import (
    MAX_FINGERPRINT_BYTES,
    MAX_HORIZON,
    MAX_SKEW,
    SHARES_LUA,
    Outcome,
    Share,
    check_shares,
    id_keys,
    record_in_steps,
)
from .._core.times import DAY, HOUR, ClockFn, check_clock, current_second
from .._core.windows import (
    MAX_TOP,
    READ_RANGE,
    bucket_start,
    bucket_starts,
    check_window,
)

MAX_CAPACITY = 10_000

RECORD = Script(__file__, *SHARES_LUA, "bounded_record.lua")


class BoundedTrending:
    """The day's most-shared articles, by the Space-Saving algorithm.

    When an hour's board is full, a newcomer takes the place of the lowest article and inherits its
    score. The day is the hour that is still filling and the 23 before it.

    :param capacity: how many articles each hour keeps. A name keeps that of its first writer,
        and another raises ``ValueError``.

    The other arguments mean what they do for ``Trending``.
    """

    windows = (DAY,)

    def __init__(
        self,
        r: Client,
        name: str,
        clock: ClockFn | None = None,
        *,
        capacity: int = 1000,
        horizon: int = 600,
        skew: int = 60,
    ) -> None:
        self._r = check_client(r)
        self._clock = check_clock(clock)
        self.name = checks.text("name", name)
        self.capacity = checks.whole("capacity", capacity, 1, MAX_CAPACITY)
        self.horizon = checks.whole("horizon", horizon, 1, MAX_HORIZON)
        self.skew = checks.whole("skew", skew, 0, MAX_SKEW)
        self._prefix = key("bounded", (self.name,), self.capacity)
        self._ttl = DAY + self.skew
        options = key("bounded", (self.name,), "options")
        self._options = Options(r, options, self._ttl, capacity=self.capacity)

    def record(self, shares: Iterable[Share]) -> list[Outcome]:
        """Count shares in their own hours, and say what became of each, as ``Trending`` does."""
        batch = check_shares(shares)
        now = current_second(self._r, self._clock)
        earliest, ids_ttl = bucket_starts(now, HOUR, DAY)[0], max(self._ttl, self.horizon)
        rules = [now, earliest, now + self.skew, self.horizon, ids_ttl, MAX_FINGERPRINT_BYTES]

        def send_step(_place: int, step: Sequence[Share], packed: bytes) -> Any:
            self._options.claim()
            keys = id_keys(self._prefix) + [self._hour_key(share.at) for share in step]
            return RECORD(self._r, keys, [*rules, self._ttl, self.capacity, packed])

        return record_in_steps(batch, send_step)

    def top(self, window: int, n: int = 10) -> list[Entry]:
        """The ``n`` highest scores of the day. Each is within ``error()`` of its true count."""
        check_window(window, self.windows)
        n = checks.whole("n", n, 0, MAX_TOP)
        scores: Counter[str] = Counter()
        for article, score in self._read_hours(0, -1):
            scores[as_text(article)] += int(score)
        return rank(scores.items(), n)

    def error(self) -> int:
        """The most by which any score can be wrong, either way. An absent article scores 0.

        In a full hour, nobody has inherited more than the lowest score, and nobody who was pushed
        out had earned more. So this is the sum of the full hours' lowest scores.
        """
        last = self.capacity - 1
        return sum(int(score) for _, score in self._read_hours(last, last))

    def _read_hours(self, first: int, last: int) -> Iterator[tuple[Any, Any]]:
        """The rows at these places of each hour. One call for all hours would block Redis."""
        self._options.check(lambda recorded: recorded["capacity"] == str(self.capacity))
        for hour in bucket_starts(current_second(self._r, self._clock), HOUR, DAY):
            keys = [id_keys(self._prefix)[0], self._hour_key(hour)]
            rows = READ_RANGE(self._r, keys, [first, last, "REV", "WITHSCORES"])
            yield from zip(rows[::2], rows[1::2], strict=True)

    def _hour_key(self, at: float) -> str:
        return f"{self._prefix}:{bucket_start(at, HOUR)}"
