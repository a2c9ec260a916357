"""A share, what can become of it, and the steps that every design of board takes to record some."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias, TypeVar, cast

from helpers._core import checks
from helpers._core.batches import steps
from helpers._core.client import as_text
from helpers._core.times import DAY, LATEST

SHARES_PER_STEP = 250
MAX_HORIZON, MAX_SKEW = 366 * DAY, DAY

# A script that records shares starts with this file, which unpacks them and judges their ids.
SHARE_IDS = Path(__file__).with_name("share_ids.lua")

Place = TypeVar("Place")
Outcome: TypeAlias = Literal["counted", "duplicate", "late", "future"]


class Share(NamedTuple):
    """One share of an article. ``id`` is unique to the share, and ``at`` is Unix seconds."""

    id: str
    article: str
    at: float

    def checked(self) -> "Share":
        """This share with ``at`` floored, or the error that ``record`` would raise for it."""
        checks.text("share id", self.id)
        checks.text("article", self.article)
        at = self.at
        # The general check is slow, and this runs for every share.
        if type(at) not in (int, float) or not 0 <= at < LATEST:
            at = checks.number("at", at)
        return self if type(self.at) is int else Share(self.id, self.article, math.floor(at))


def check_share(share: object) -> Share:
    if not isinstance(share, Share):
        raise TypeError(f"share must be a Share(id, article, at), not {type(share).__name__}")
    return share.checked()


def check_shares(shares: Iterable[Share]) -> list[Share]:
    if isinstance(shares, Share | str) or not isinstance(shares, Iterable):
        raise TypeError(f"shares must be a list of shares, not one {type(shares).__name__}")
    checked = []
    for position, share in enumerate(shares):
        try:
            checked.append(check_share(share))
        except (TypeError, ValueError) as error:
            raise type(error)(f"shares[{position}]: {error}") from None
    return checked


def pack(shares: Iterable[Share]) -> bytes:
    """Join checked shares into one argument, which is much quicker to send than hundreds.

    Each field ends with byte 255, which is never part of UTF-8.
    """
    return b"".join(
        b"%b\xff%b\xff%d\xff" % (share.id.encode(), share.article.encode(), share.at)
        for share in shares
    )


def record_in_steps(
    shares: Sequence[Share],
    place_of: Callable[[Share], Place],
    send: Callable[[Place, list[Share]], Sequence[Any]],
    size: int = SHARES_PER_STEP,
) -> list[Outcome]:
    """Sort shares by their place, such as a shard, and send each place its own in steps.

    ``send`` returns an outcome for each share. They come back in the order of ``shares``.
    """
    by_place = defaultdict(list)
    for position, share in enumerate(shares):
        by_place[place_of(share)].append(position)
    outcomes: dict[int, str] = {}
    for place, positions in by_place.items():
        for step in steps(positions, size):
            reply = send(place, [shares[position] for position in step])
            outcomes.update(zip(step, map(as_text, reply), strict=True))
    return cast(list[Outcome], [outcomes[position] for position in range(len(shares))])
