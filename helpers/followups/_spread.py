"""A hot key: dividing one article's shares between several boards, and adding them up to read."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import quote

from .._core import checks
from .._core.batches import batch
from .._core.entry import Entry, rank
from .._core.keys import key
from .._core.options import Options
from .._core.shares import check_share, check_shares
from .._core.windows import MAX_TOP
from ..trending import Outcome, Share, Trending

MAX_LANES = 64
MAX_HOT = 100


class SpreadTrending:
    """An exact board whose ``hot`` articles are counted in ``lanes``, and the rest in ``main``.

    :param lanes: boards with the windows of ``main`` and names of their own, on any servers.
        While they hold shares, other lanes for the same ``main`` raise ``ValueError``.
    :param hot: for each hot article, the Unix second from which its shares go to the lanes.
        Choose a second still to come, and tell every writer before it does. A share's place then
        depends on the share alone, so a resend or a retraction finds it. Readers need no ``hot``.
    """

    def __init__(
        self, main: Trending, lanes: Iterable[Trending], hot: Mapping[Any, float] | None = None
    ) -> None:
        self._main, self._lanes = main, batch("lanes", lanes, MAX_LANES)
        boards = [main, *self._lanes]
        if not all(isinstance(board, Trending) for board in boards):
            raise TypeError("main and each of lanes must be a Trending")
        if not self._lanes or len({board.name for board in boards}) < len(boards):
            raise ValueError("lanes must be one or more boards, named unlike main and each other")
        if len({(board.windows, board.horizon, board.skew) for board in boards}) > 1:
            raise ValueError("lanes must have the windows, horizon and skew of main")
        self._hot = _check_hot({} if hot is None else hot)
        self.windows, self.horizon, self.skew = main.windows, main.horizon, main.skew
        self._lane_names = ",".join(quote(lane.name) for lane in self._lanes)
        options, ttl = key("spread", (main.name,), "options"), 2 * (self.windows[-1] + self.skew)
        self._options = Options(main.client, options, ttl, lanes=self._lane_names)

    def record(self, shares: Iterable[Share]) -> list[Outcome]:
        """Count shares, and say what became of each, as ``Trending`` does."""
        checked, by_board = check_shares(shares), defaultdict(list)
        for number, share in enumerate(checked):
            by_board[self._board_of(share)].append(number)
        if by_board.keys() - {self._main}:
            self._options.claim()
        outcomes: dict[int, Outcome] = {}
        for board, numbers in by_board.items():
            outcomes.update(zip(numbers, board.record(checked[n] for n in numbers), strict=True))
        return [outcomes[number] for number in range(len(checked))]

    def retract(self, share: Share) -> list[int]:
        """Take a share back from the windows that still hold it, and return those windows."""
        share = check_share(share)
        self._check_lanes()
        return self._board_of(share).retract(share)

    def count(self, window: int, article: checks.Id) -> int:
        """How many shares of one article the window holds."""
        self._check_lanes()
        return sum(board.count(window, article) for board in [self._main, *self._lanes])

    def top(self, window: int, n: int = 10) -> list[Entry]:
        """The ``n`` most-shared articles.

        Merging each board's own top ``n`` would miss an article that is spread thinly. But the
        lanes hold only a few articles, so they can be read whole.
        """
        self._check_lanes()
        leaders = {entry.member: entry.score for entry in self._main.top(window, n)}
        spread: Counter[str] = Counter()
        for lane in self._lanes:
            spread.update({entry.member: int(entry.score) for entry in lane.top(window, MAX_TOP)})
        for article, count in spread.items():
            leaders[article] = count + self._main.count(window, article)
        return rank(leaders.items(), n)

    def _check_lanes(self) -> None:
        self._options.check(lambda recorded: recorded["lanes"] == self._lane_names)

    def _board_of(self, share: Share) -> Trending:
        if share.article in self._hot and share.at >= self._hot[share.article]:
            return self._lanes[zlib.crc32(share.id.encode()) % len(self._lanes)]
        return self._main


def _check_hot(hot: Mapping[Any, float]) -> dict[str, float]:
    checks.instance("hot", hot, Mapping, "a mapping from articles to Unix seconds")
    if len(hot) > MAX_HOT:
        raise ValueError(f"hot may name {MAX_HOT} articles, not {len(hot):,}")
    return {
        checks.identifier("each article in hot", article): checks.number(
            f"hot[{article!r}]", second
        )
        for article, second in hot.items()
    }
