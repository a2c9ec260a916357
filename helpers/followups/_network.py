"""A network's top N, worked out when it is asked for."""

from collections import Counter
from collections.abc import Iterable

from .._core import checks
from .._core.entry import Entry, rank
from .._core.windows import MAX_TOP
from ._receipts import Receipts


def network_top(
    receipts: Receipts, users: Iterable[checks.Id], window: int, n: int = 10
) -> list[Entry]:
    """Rank articles by how many of ``users`` shared them in the window.

    A user has one vote for each article among their newest 100 shares. Nothing is stored for a
    network, so a new friend or an un-share shows at the next read.
    """
    checks.instance("receipts", receipts, Receipts, "a Receipts")
    n = checks.whole("n", n, 0, MAX_TOP)
    votes: Counter[str] = Counter()
    for shares in receipts.recent(users, window).values():
        votes.update({share.article for share in shares})
    return rank(votes.items(), n)
