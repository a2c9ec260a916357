"""Purchases from the game's hat shop."""

import random
from datetime import datetime
from typing import NamedTuple

from helpers.lab.story._world import moment, players, popularity

_PRICES = {"bobble hat": 199, "sou'wester": 299, "top hat": 499, "crown": 999}


class Order(NamedTuple):
    at: datetime
    id: str
    player: str
    item: str
    cents: int

    def __repr__(self) -> str:
        return (
            f"Order(at={self.at:%Y-%m-%d %H:%M}, id={self.id!r}, player={self.player!r}, "
            f"item={self.item!r}, cents={self.cents})"
        )


def orders(days: int = 1, per_day: int = 60) -> list[Order]:
    """Orders with ``at``, ``id``, ``player``, ``item`` and ``cents``."""
    rng = random.Random("orders")
    names = players()
    times = sorted(moment(rng, day) for day in range(days) for _ in range(per_day))
    items = rng.choices(list(_PRICES), cum_weights=popularity(len(_PRICES)), k=len(times))
    return [
        Order(at, f"o{number}", rng.choice(names), item, _PRICES[item])
        for number, (at, item) in enumerate(zip(times, items, strict=True), 1)
    ]
