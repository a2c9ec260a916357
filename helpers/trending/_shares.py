"""A share, what can become of it, and the checks that both designs make on their arguments."""

import math
from collections.abc import Iterable
from typing import Literal, NamedTuple, TypeAlias

from helpers._core import checks
from helpers._core.times import DAY, ClockFn

SHARES_PER_STEP = 250  # Redis serves nobody else while a script runs, so long batches are split.
MAX_TOP = 10_000
MAX_SECONDS = 366 * DAY
YEAR_10000 = 253_402_300_800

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
        if type(at) not in (int, float) or not 0 <= at < YEAR_10000:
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


def check_windows(windows: Iterable[int]) -> tuple[int, ...]:
    if not isinstance(windows, Iterable):
        raise TypeError(f"windows must be a tuple of seconds, such as (300,), not {windows!r}")
    checked = [checks.whole("each of windows", window, 1, MAX_SECONDS) for window in windows]
    if not 1 <= len(checked) <= 8 or len(set(checked)) < len(checked):
        raise ValueError(f"windows must be 1 to 8 different lengths, not {checked}")
    return tuple(sorted(checked))


def check_window(window: int, windows: tuple[int, ...]) -> int:
    window = checks.whole("window", window, 1)
    if window not in windows:
        raise ValueError(f"window must be one of {windows}, not {window}")
    return window


def read_clock(clock: ClockFn) -> int:
    seconds = checks.number("the time from clock", clock())
    # One reading in milliseconds would age every share out.
    if abs(seconds) >= YEAR_10000:
        raise ValueError(f"clock must return Unix seconds, not {seconds}: is that milliseconds?")
    return math.floor(seconds)
