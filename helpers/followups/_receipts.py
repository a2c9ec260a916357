"""Un-sharing: remember who shared what and when, so that only they can take it back."""

import json
from collections.abc import Iterable
from typing import Any

from .._core import checks
from .._core.batches import batch, steps
from .._core.client import Client, check_client
from .._core.keys import key
from .._core.lua import EVICTION_LUA, Script
from .._core.options import Options
from .._core.sending import in_turn
from .._core.shares import check_share
from .._core.times import ClockFn, check_clock, current_second, garbage_ttl
from .._core.windows import CHECK_KEY, READ_RANGE, check_window
from ..trending import Outcome, Share, Trending
from ._spread import SpreadTrending

MAX_USERS = 5_000
NEWEST_PER_USER = 100

RECEIPT = Script(__file__, EVICTION_LUA, "receipt.lua", repeatable=True)


class Receipts:
    """Records shares on ``board``, and keeps a receipt for each under its user's name.

    The board and the receipts may be on different servers, so no step changes both. Instead each
    step is safe to repeat: after an error, make the same call again.

    :param clock: the board's clock. ``None`` means the server's time.
    """

    def __init__(
        self, r: Client, name: str, board: Trending | SpreadTrending, clock: ClockFn | None = None
    ) -> None:
        checks.instance("board", board, Trending | SpreadTrending, "a Trending or a SpreadTrending")
        self._r = check_client(r)
        self._name = checks.text("name", name)
        self._board = board
        self._clock = check_clock(clock)
        self._longest = max(board.windows)
        self._ttl = int(garbage_ttl(self._longest + board.skew, clock))
        # A second object with a shorter window would throw away receipts that are still good.
        options = key("receipts", (self._name,), "options")
        self._options = Options(r, options, self._ttl, longest_window=self._longest)

    def record(self, user: checks.Id, share: Share) -> Outcome:
        """Count one user's share, and return the board's outcome."""
        keys, share = self._keys(user), check_share(share)
        now, receipt = self._now(), _member(share)
        self._options.claim()
        # The board goes first, so that a receipt always stands for a share that was counted.
        [outcome] = self._board.record([share])
        if outcome in ("counted", "duplicate"):
            RECEIPT(self._r, keys, ["issue", receipt, share.at, now - self._longest, self._ttl])
        return outcome

    def unshare(self, user: checks.Id, article: checks.Id) -> int:
        """Take this user's shares of an article out of every window. Returns how many."""
        keys, article = self._keys(user), checks.identifier("article", article)
        edge = self._now() - self._longest
        self._options.claim()
        rows = READ_RANGE(self._r, keys[:2], [f"({edge}", "+inf", "BYSCORE", "WITHSCORES"])
        taken = 0
        for share in _shares(zip(rows[::2], rows[1::2], strict=True)):
            if share.article == article:
                # The receipt goes last, so that a call that is cut short can be finished.
                taken += bool(self._board.retract(share))
                RECEIPT(self._r, keys, ["withdraw", _member(share), share.at, edge, self._ttl])
        return taken

    def recent(self, users: Iterable[checks.Id], window: int) -> dict[str, list[Share]]:
        """Each user's shares in one of the board's windows: the newest 100, newest first."""
        window = check_window(window, self._board.windows)
        names = [checks.identifier("user", user) for user in batch("users", users, MAX_USERS)]
        keys = {user: self._keys(user)[:2] for user in names}
        now = self._now()

        def read() -> list[Any]:
            pipe = self._r.pipeline(transaction=False)
            for manifest, held in keys.values():
                pipe.zrevrangebyscore(held, now, f"({now - window}", 0, NEWEST_PER_USER, True)
                pipe.exists(held)
                pipe.zscore(manifest, held)
            return pipe.execute()

        replies = steps(in_turn(self._r, read), 3)
        shares = {}
        for user, (rows, exists, listed) in zip(keys, replies, strict=True):
            if listed and not exists:
                CHECK_KEY(self._r, keys[user])
            shares[user] = _shares(rows)
        return shares

    def _now(self) -> int:
        return current_second(self._r, self._clock)

    def _keys(self, user: checks.Id) -> list[str]:
        tag = (self._name, checks.identifier("user", user))
        return [key("receipts", tag, part) for part in ("manifest", "held", "withdrawn")]


def _member(share: Share) -> str:
    return json.dumps([share.id, share.article], separators=(",", ":"))


def _shares(rows: Iterable[tuple[str | bytes, float]]) -> list[Share]:
    shares = []
    for member, at in rows:
        share_id, article = json.loads(member)
        shares.append(Share(share_id, article, int(at)))
    return shares
