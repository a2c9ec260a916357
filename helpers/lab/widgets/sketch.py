"""What a Count-Min Sketch's width and depth do to a board."""

from collections.abc import Mapping
from functools import cache
from html import escape

import ipywidgets

from helpers.lab.widgets._html import best, note
from helpers.lab.widgets._panel import Panel
from helpers.sketch import MAX_DEPTH, slots

__all__ = ["shape_sketch"]

WIDTHS = (25, 50, 100, 125, 250, 500, 1000, 2000, 4000, 8000)
TOP = 20
BAR_PIXELS = 260
TRUE = "background:#3d8fc4"
EXCESS = "background:repeating-linear-gradient(45deg,#d55e00 0 3px,#f0b48a 3px 5px)"


def shape_sketch(counts: Mapping[str, int]) -> Panel:
    """Put the true ``counts`` through a sketch of any shape, and rank every article by estimate."""
    width = ipywidgets.SelectionSlider(options=WIDTHS, value=250, description="Width")
    depth = ipywidgets.IntSlider(2, min=1, max=MAX_DEPTH, description="Depth")
    leaders = dict(best(counts, TOP))

    @cache
    def counters_by_article(width: int) -> dict[str, list[int]]:
        """A shallower sketch is the first rows of the deepest, so one build serves every depth."""
        places = {article: slots(article, width, MAX_DEPTH) for article in counts}
        counters = [0] * (width * MAX_DEPTH)
        for article, count in counts.items():
            for slot in places[article]:
                counters[slot] += count
        return {article: [counters[slot] for slot in places[article]] for article in counts}

    def draw() -> str:
        if not any(counts.values()):
            return note("There is nothing to count. Give an article some shares.")
        counters = counters_by_article(width.value)
        estimates = {article: min(counters[article][: depth.value]) for article in counts}
        board = dict(best(estimates, TOP))
        excess = (sum(estimates.values()) - sum(counts.values())) / len(counts)
        summary = (
            f"{4 * width.value * depth.value:,} bytes. "
            f"Finds {len(set(board) & set(leaders))} of the true top {len(leaders)}. "
            f"Mean overcount: {excess:,.1f} shares."
        )
        pixels = BAR_PIXELS / max(board.values())
        rows = [_row(a, counts[a], estimates[a], a in leaders, pixels) for a in board]
        legend = (
            f"{_bar(14, TRUE)} true count &nbsp; {_bar(14, EXCESS)} overcount &nbsp; "
            f"✗ false positive: not in the true top {len(leaders)}"
        )
        return (
            f'{note(summary)}<div style="line-height:1.4;overflow-x:auto">'
            f'<div style="margin-bottom:6px">{legend}</div>{"".join(rows)}</div>'
        )

    return Panel("Width and depth", [width, depth], draw)


def _bar(pixels: float, paint: str) -> str:
    return f'<span style="display:inline-block;height:10px;width:{pixels:.1f}px;{paint}"></span>'


def _row(article: str, true: int, estimate: int, belongs: bool, pixels: float) -> str:
    name = ("" if belongs else "✗ ") + escape(article)
    return (
        '<div style="white-space:nowrap">'
        f'<span style="display:inline-block;min-width:13em">{name}</span>'
        f"{_bar(true * pixels, TRUE)}{_bar((estimate - true) * pixels, EXCESS)}"
        f" {estimate:,} (true: {true:,})</div>"
    )
