"""Leaderboards on a sorted set: shared ranks, tie-breaks, pages, seasons and merging."""

from helpers._core.entry import Entry
from helpers.leaderboard._board import Leaderboard
from helpers.leaderboard._changes import Change
from helpers.leaderboard._cursors import Page
from helpers.leaderboard._seasons import Seasons

__all__ = ["Change", "Entry", "Leaderboard", "Page", "Seasons"]
