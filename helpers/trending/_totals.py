"""Running totals: add each share to a sorted set, log it, and subtract it when it ages out."""

import math
import zlib
from collections.abc import Iterable, Sequence
from typing import Any

from redis.exceptions import ReadOnlyError, ResponseError

from .._core import checks
from .._core.client import Client, check_client
from .._core.entry import Entry, rank_replies
from .._core.keys import key
from .._core.lua import EVICTION_LUA, Script
from .._core.options import Options
from .._core.sending import send
from .._core.shares import (
    MAX_HORIZON,
    MAX_SKEW,
    SHARES_LUA,
    Outcome,
    Share,
    check_share,
    check_shares,
    id_keys,
    record_in_steps,
    with_fingerprint,
)
from .._core.times import ClockFn, check_clock, garbage_ttl, read_clock
from .._core.windows import MAX_TOP, check_window, check_windows
from ._replica import read_without_writing

MAX_SHARDS = 1024

RECORD = Script(__file__, *SHARES_LUA, "prelude.lua", "record.lua")
RECORD_SINGLE = Script(__file__, "record_single.lua")
RETRACT = Script(__file__, *SHARES_LUA, "prelude.lua", "retract.lua")
READ = Script(__file__, EVICTION_LUA, "prelude.lua", "read.lua", repeatable=True)


def shard_of(article: str, shards: int) -> int:
    """The shard that holds an article. Stored boards depend on this, so it must not change."""
    # Not hash(), which differs from one Python process to the next.
    return zlib.crc32(article.encode()) % shards


class Trending:
    """Exact counts of shares per article, over each of ``windows`` (in seconds).

    With both floored to seconds, a share counts while ``now - window < at <= now``. ``now`` never
    goes back: it is the latest time that any caller has shown to the shard.

    :param clock: returns Unix seconds. ``None`` means the server's time.
    :param horizon: until a share is this many seconds old, its id is a duplicate with any time.
        After that, it is a duplicate with the share's own time, which a retry has.
    :param skew: how many seconds ahead of ``now`` a share may be. It counts once its time comes.
    :param shards: how many parts to split the articles into, for a cluster to spread out.

    A name keeps the ``windows`` and ``shards`` of its first writer, and others raise
    ``ValueError``. An object that only reads may name fewer windows.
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
        self.client = check_client(r)
        self._clock = check_clock(clock)
        self.name = checks.text("name", name)
        self.windows = check_windows(windows)
        self.horizon = checks.whole("horizon", horizon, 1, MAX_HORIZON)
        self.skew = checks.whole("skew", skew, 0, MAX_SKEW)
        self.shards = checks.whole("shards", shards, 1, MAX_SHARDS)
        self._ttl = int(garbage_ttl(2 * max(*self.windows, self.horizon) + self.skew, clock))
        self._options = Options(
            r,
            key("trending", (self.name,), "options"),
            self._ttl,
            windows=",".join(map(str, self.windows)),
            shards=self.shards,
        )

    def record(self, shares: Iterable[Share]) -> list[Outcome]:
        """Count shares, in any order of time, and say what became of each.

        An outcome is ``"counted"``, ``"duplicate"`` (counted before), ``"late"`` (too old for
        every window) or ``"future"`` (more than ``skew`` ahead). After a lost connection, send the
        whole batch again: what had been counted comes back as ``"duplicate"``.
        """
        batch = check_shares(shares)
        now = self._now()

        def send_step(shard: int, step: Sequence[Share], packed: bytes) -> Any:
            self._options.claim()
            if len(step) == 1 and (letter := self._record_single(shard, step[0], now)):
                return letter
            args = [now, self._ttl, self.horizon, self.skew, packed, *self.windows]
            return RECORD(self.client, self._keys(shard), args)

        if self.shards == 1:
            return record_in_steps(batch, send_step)
        return record_in_steps(batch, send_step, lambda s: shard_of(s.article, self.shards))

    def retract(self, share: Share) -> list[int]:
        """Take a share back from the windows that still hold it, and return those windows.

        The share is found by its article and second, so pass it as it was recorded.
        """
        share = check_share(share)
        args = [self._now(), self._ttl, self.horizon, *share, *self.windows]
        self._options.claim()
        return list(RETRACT(self.client, self._keys(self.shard_of(share.article)), args))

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

    def count(self, window: int, article: checks.Id) -> int:
        """How many shares of one article the window holds."""
        window = check_window(window, self.windows)
        article = checks.identifier("article", article)
        return int(self._read(self.shard_of(article), window, self._now(), "count", article))

    def shard_of(self, article: checks.Id) -> int:
        """The shard, from 0, that holds all the shares of an article."""
        return shard_of(checks.identifier("article", article), self.shards)

    def clear(self) -> None:
        """Forget every share and id, the time, and the name's options."""
        self._options.check()
        for shard in range(self.shards):
            marks = f"{self._prefix(shard)}:marks"  # written by version 0.1.0
            send(self.client, "UNLINK", *self._keys(shard), marks)
        self._options.forget()

    def _record_single(self, shard: int, share: Share, now: int | str) -> Any:
        prefix = self._prefix(shard)
        _, ids, _, state, released = id_keys(prefix)
        early = [f"{prefix}:{window}:early" for window in self.windows]
        lines = [f"{share.at} id:{share.id}", share.article]  # a page, as in prelude.lua
        page = b"".join(line.encode().replace(b"\n", b"\xff") + b"\n" for line in lines)
        args = [now, self.skew, self.windows[-1], share.id, with_fingerprint(share.id), share.at]
        keys = [f"{prefix}:now", f"{prefix}:retracted", released, state, ids, *early]
        return RECORD_SINGLE(self.client, keys, [*args, page])

    def _read(self, shard: int, window: int, now: int | str, *question: str | int) -> Any:
        self._options.check(
            lambda recorded: (
                recorded["shards"] == str(self.shards)
                and str(window) in recorded["windows"].split(",")
            )
        )
        keys = [f"{self._prefix(shard)}:manifest", *self._window_keys(shard, [window])]
        args = [now, self._ttl, *question, window]
        try:
            # A call ages only a few hundred shares out, and gives no answer while more are due.
            # Other clients get their turn between the calls.
            while (answer := READ(self.client, keys, args)) is None:
                pass
        except ResponseError as error:
            # A primary takes no writes either while it cannot save, or has too few replicas.
            if isinstance(error, ReadOnlyError) or str(error).startswith(("MISCONF", "NOREPLICAS")):
                return read_without_writing(self.client, keys, args)
            raise
        return answer

    def _now(self) -> int | str:
        return "server" if self._clock is None else math.floor(read_clock(self._clock))

    def _prefix(self, shard: int) -> str:
        return key("trending", (self.name, shard, self.shards))

    def _keys(self, shard: int) -> list[str]:
        prefix = self._prefix(shard)
        return [*id_keys(prefix), f"{prefix}:retracted", *self._window_keys(shard, self.windows)]

    def _window_keys(self, shard: int, windows: Sequence[int]) -> list[str]:
        prefix = self._prefix(shard)
        keys = [f"{prefix}:now"]
        for window in windows:
            keys += [f"{prefix}:{window}:{part}" for part in ("totals", "log", "early")]
        return keys
