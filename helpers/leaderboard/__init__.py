"""Leaderboards on a sorted set: shared ranks, tie-breaks, pages, seasons and merging.

Start reading at ``plain.py``. Then see ``_board.py``, and the ``.lua`` file of a call.
"""

from helpers._core.entry import Entry
from helpers.leaderboard._board import Leaderboard
from helpers.leaderboard._cursors import Page
from helpers.leaderboard._seasons import Seasons
from helpers.leaderboard._store import Change

__all__ = ["Change", "Entry", "Leaderboard", "Page", "Seasons"]
