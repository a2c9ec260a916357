"""The events of Puffin Dash, the course's fictional game.

Everything is generated from fixed seeds, so each call returns the same list, oldest event first.
The story opens on Monday 2 March 2026, and its times are in UTC.
"""

from helpers.lab._clock import STORY_START as START
from helpers.lab.story._check_ins import check_ins
from helpers.lab.story._orders import orders
from helpers.lab.story._runs import runs
from helpers.lab.story._shares import article_titles, shares
from helpers.lab.story._visits import visits
from helpers.lab.story._world import players, popularity

__all__ = [
    "START",
    "article_titles",
    "check_ins",
    "orders",
    "players",
    "popularity",
    "runs",
    "shares",
    "visits",
]
