"""Finished runs of the game."""

import random
from datetime import datetime
from typing import NamedTuple

from helpers.lab.story._world import moment, players, popularity

# mode: (share of runs, a typical score)
_MODES = {"sprint": (5, 900), "cliffs": (3, 1400), "storm": (2, 500)}


class Run(NamedTuple):
    at: datetime
    player: str
    mode: str
    score: int

    def __repr__(self) -> str:
        return (
            f"Run(at={self.at:%Y-%m-%d %H:%M}, player={self.player!r}, "
            f"mode={self.mode!r}, score={self.score})"
        )


def runs(days: int = 14, per_day: int = 100) -> list[Run]:
    """Runs with ``at``, ``player``, ``mode`` and ``score``. Scores come in tens, so ties abound."""
    rng = random.Random("runs")
    names = players()
    rng.shuffle(names)
    names.sort(key=lambda name: name[-1].isdigit())  # the regulars got the plain names
    skill = {name: rng.uniform(0.6, 1.3) for name in names}
    keenness = popularity(len(names), skew=0.7)
    made = []
    for day in range(days):
        for player in rng.choices(names, cum_weights=keenness, k=per_day):
            [mode] = rng.choices(list(_MODES), [share for share, _ in _MODES.values()])
            score = _MODES[mode][1] * skill[player] * rng.triangular(0.2, 1.5, 1)
            made.append(Run(moment(rng, day), player, mode, 10 * round(score / 10)))
    return sorted(made)
