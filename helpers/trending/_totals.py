"""Running totals: add each share to a sorted set, log it, and subtract it when it ages out."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from helpers._core import checks
from helpers._core.client import Client, check_client
from helpers._core.entry import Entry, rank_replies
from helpers._core.keys import key
from helpers._core.lua import Script
from helpers._core.shares import (
    MAX_HORIZON,
    MAX_SKEW,
    SHARE_IDS,
    Outcome,
    Share,
    check_share,
    check_shares,
    pack,
    record_in_steps,
)
from helpers._core.times import ClockFn, check_clock, garbage_ttl, read_clock
from helpers._core.windows import MAX_TOP, check_window, check_windows
from helpers.trending._shards import MAX_SHARDS, shard_of

RECORD = Script(__file__, SHARE_IDS, "log.lua", "window.lua", "record.lua")
RETRACT = Script(__file__, SHARE_IDS, "log.lua", "window.lua", "retract.lua")
READ = Script(__file__, "log.lua", "window.lua", "read.lua")


class Trending:
    """Exact counts of shares per article, over each of ``windows`` (in seconds).

    With both floored to seconds, a share counts while ``now - window < at <= now``. ``now`` never
    goes back: it is the latest time that any caller has shown to the shard.

    :param clock: returns Unix seconds. ``None`` means the server's time.
    :param horizon: for how many seconds after it was recorded a share's id is remembered.
    :param skew: how many seconds ahead of ``now`` a share may be. It counts once its time comes.
    :param shards: how many parts to split the articles into, for a cluster to spread out.
        Like ``name``, it must be the same for every writer and reader.
    """

    def __init__(
        self,
        r: Client,
        name: str,
        windows: Iterable[int] = (300, 3600, 86400),
        clock: ClockFn | None = None,
        *,
        horizon: int = 600,
        skew: int = 60,
        shards: int = 1,
    ) -> None:
        self._r = check_client(r)
        self._clock = check_clock(clock)
        self.name = checks.text("name", name)
        self.windows = check_windows(windows)
        self.horizon = checks.whole("horizon", horizon, 1, MAX_HORIZON)
        self.skew = checks.whole("skew", skew, 0, MAX_SKEW)
        self.shards = checks.whole("shards", shards, 1, MAX_SHARDS)
        self._ttl = int(garbage_ttl(2 * max(*self.windows, self.horizon) + self.skew, clock))

    def record(self, shares: Iterable[Share]) -> list[Outcome]:
        """Count shares, in any order of time, and say what became of each.

        An outcome is ``"counted"``, ``"duplicate"`` (its id is remembered), ``"late"`` (too old for
        every window) or ``"future"`` (more than ``skew`` ahead). After a lost connection, send the
        whole batch again: what had been counted comes back as ``"duplicate"``.
        """
        batch = check_shares(shares)
        now = self._now()

        def send(shard: int, step: list[Share]) -> Any:
            args = [self.horizon, self.skew, pack(step)]
            return self._run(RECORD, shard, self.windows, now, args)

        return record_in_steps(batch, lambda share: shard_of(share.article, self.shards), send)

    def retract(self, share: Share) -> list[int]:
        """Take a share back from the windows that still hold it, and return those windows.

        The share is found by its article and second, so pass it as it was recorded.
        """
        share = check_share(share)
        shard = self.shard_of(share.article)
        args = [self.horizon, pack([share])]
        return list(self._run(RETRACT, shard, self.windows, self._now(), args))

    def top(self, window: int, n: int = 10) -> list[Entry]:
        """The ``n`` most-shared articles. Ties share a rank, and come in Redis's own order."""
        window = check_window(window, self.windows)
        n = checks.whole("n", n, 0, MAX_TOP)
        if n == 0:
            return []
        now = self._now()
        boards = [self._read(shard, window, now, "top", n) for shard in range(self.shards)]
        # Exact, because an article's whole count is in one shard: to be in the top n overall,
        # it must be in the top n there.
        return rank_replies(boards, n)

    def count(self, window: int, article: str) -> int:
        """How many shares of one article the window holds."""
        window = check_window(window, self.windows)
        return int(self._read(self.shard_of(article), window, self._now(), "count", article))

    def shard_of(self, article: str) -> int:
        """The shard, from 0, that holds all the shares of an article."""
        return shard_of(checks.text("article", article), self.shards)

    def clear(self) -> None:
        """Forget every share and id, and the time."""
        for shard in range(self.shards):
            self._r.execute_command("UNLINK", *self._keys(shard, self.windows))

    def _read(self, shard: int, window: int, now: int | str, *question: str | int) -> Any:
        # A call ages only a few hundred shares out, and gives no answer while more are due.
        # Other clients get their turn between the calls.
        while True:
            answer = self._run(READ, shard, [window], now, question)
            if answer is not None:
                return answer

    def _now(self) -> int | str:
        return "server" if self._clock is None else math.floor(read_clock(self._clock))

    def _run(
        self,
        script: Script,
        shard: int,
        windows: Sequence[int],
        now: int | str,
        args: Sequence[Any],
    ) -> Any:
        return script(self._r, self._keys(shard, windows), [now, self._ttl, *windows, *args])

    def _keys(self, shard: int, windows: Sequence[int]) -> list[str]:
        prefix = key("trending", (self.name, shard, self.shards))
        keys = [f"{prefix}:{part}" for part in ("now", "recorded", "retracted")]
        for window in windows:
            keys += [f"{prefix}:{window}:{part}" for part in ("totals", "log", "early")]
        return keys
