"""Page views on the game's web site."""

import random
from datetime import datetime
from typing import NamedTuple

from helpers.lab.story._world import moment, popularity

_PAGES = ("/", "/play", "/leaderboard", "/burrow", "/shop", "/help")


class Visit(NamedTuple):
    at: datetime
    page: str
    visitor: str

    def __repr__(self) -> str:
        return f"Visit(at={self.at:%Y-%m-%d %H:%M}, page={self.page!r}, visitor={self.visitor!r})"


def visits(days: int = 7, per_day: int = 5000) -> list[Visit]:
    """Page views with ``at``, ``page`` and ``visitor``. Regulars come back again and again."""
    rng = random.Random("visits")
    cookies = [f"{rng.getrandbits(48):012x}" for _ in range(per_day * 4)]
    loyalty, appeal = popularity(len(cookies), skew=0.8), popularity(len(_PAGES))
    made = []
    for day in range(days):
        pages = rng.choices(_PAGES, cum_weights=appeal, k=per_day)
        visitors = rng.choices(cookies, cum_weights=loyalty, k=per_day)
        made += [Visit(moment(rng, day), *view) for view in zip(pages, visitors, strict=True)]
    return sorted(made)
