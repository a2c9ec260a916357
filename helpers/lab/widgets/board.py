"""Browsing a leaderboard."""

import math

import ipywidgets

from helpers._core.client import Client
from helpers.lab.widgets._html import note, side_by_side, table
from helpers.lab.widgets._panel import Panel
from helpers.leaderboard import plain

__all__ = ["browse"]

PAGE_SIZE = 7
MOST_PLAYERS_LISTED = 1000


def browse(r: Client, key: str, player: str | None = None) -> Panel:
    """Turn the pages of the sorted set at ``key``, and pick a player to see who is around them."""
    names = sorted(r.zrange(key, 0, MOST_PLAYERS_LISTED - 1, desc=True))
    pages = max(1, math.ceil(r.zcard(key) / PAGE_SIZE))
    page = ipywidgets.IntSlider(1, min=1, max=pages, description="Page")
    picked = ipywidgets.Dropdown(options=names, description="Player")
    if player in names:
        picked.value = player

    def ranked(caption: str, rows: list[tuple[str, float]]) -> str:
        mine = [i for i, (name, _) in enumerate(rows) if name == picked.value]
        cells = [(1 + r.zcount(key, f"({score}", "+inf"), name, score) for name, score in rows]
        return table(["Rank", "Player", "Score"], cells, caption, mine)

    def draw() -> str:
        if not names:
            return note("The board is empty. Give someone a score and run this cell again.")
        return side_by_side(
            ranked(f"Page {page.value} of {pages}", plain.page(r, key, page.value, PAGE_SIZE)),
            ranked(f"Around {picked.value}", plain.around(r, key, picked.value, PAGE_SIZE)),
        )

    return Panel("Browse the board", [page, picked], draw, uses_redis=True)
