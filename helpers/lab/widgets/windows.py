"""Scrubbing through a day of shares, with a board for each rolling window."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import NamedTuple

import ipywidgets

from helpers._core.times import DAY
from helpers.lab.story._shares import StoryShare
from helpers.lab.widgets._html import best, note, side_by_side, table
from helpers.lab.widgets._panel import Panel

__all__ = ["scrub"]

BOARD_SIZE = 5
SECONDS_PER_BAR = 600
LEFT, WIDTH, BARS_HEIGHT = 68, 360, 50  # of the timeline, in pixels


class _Window(NamedTuple):
    name: str
    length: int
    bucket: int

    def first_second(self, now: int, bucketed: bool) -> int:
        """The oldest second that counts. Of the buckets, the newest is the one still filling."""
        if bucketed:
            return now - now % self.bucket - self.length + self.bucket
        return now - self.length + 1


WINDOWS = (
    _Window("5 minutes", 300, 300),
    _Window("1 hour", 3600, 300),
    _Window("24 hours", DAY, 3600),
)


def scrub(shares: Iterable[StoryShare], time: str = "12:00") -> Panel:
    """Move through the first day (UTC) of ``shares``, starting at ``time``, such as ``"14:30"``.

    The boards are counted here, since a board in Redis cannot go back in time. They are the ones
    that ``Trending`` and ``BucketedTrending`` give.
    """
    events = sorted((int(share.at), share.article) for share in shares)
    if not events:
        raise ValueError("shares is empty, so there is no day to show")
    seconds = [second for second, _ in events]
    midnight = seconds[0] - seconds[0] % DAY
    minutes = {f"{datetime.fromtimestamp(s, UTC):%H:%M}": midnight + s for s in range(0, DAY, 60)}
    if time not in minutes:
        raise ValueError(f"time must be from '00:00' to '23:59', not {time!r}")

    slider = ipywidgets.SelectionSlider(
        options=list(minutes),
        value=time,
        description="Time",
        layout={"width": "520px", "max_width": "100%"},
    )
    design = ipywidgets.Dropdown(
        options=["running totals", "buckets"], description="Count with", layout={"width": "220px"}
    )
    traffic = _traffic(Counter((second - midnight) // SECONDS_PER_BAR for second in seconds))

    def draw() -> str:
        now = minutes[slider.value]
        firsts = [window.first_second(now, design.value == "buckets") for window in WINDOWS]
        boards = [
            _board(window, events[bisect_left(seconds, first) : bisect_right(seconds, now)])
            for window, first in zip(WINDOWS, firsts, strict=True)
        ]
        timeline = _timeline(traffic, [first - midnight for first in firsts], now - midnight)
        return timeline + note(f"At {slider.value}, with {design.value}:") + side_by_side(*boards)

    return Panel("Move through the day", [slider, design], draw)


def _board(window: _Window, events: list[tuple[int, str]]) -> str:
    rows = best(Counter(article for _, article in events), BOARD_SIZE)
    board = table(["Article", "Shares"], rows, f"{window.name}: {len(events):,} in all")
    return f'<div style="min-width:230px;min-height:13em">{board}</div>'


def _x(second_of_day: int) -> float:
    return round(LEFT + WIDTH * max(0, second_of_day) / DAY, 1)


def _traffic(counts: Counter[int]) -> str:
    """A bar for each ten minutes of the day."""
    tallest = max(counts.values())
    bars = []
    for bar in range(DAY // SECONDS_PER_BAR):
        height = BARS_HEIGHT * counts[bar] / tallest
        bars.append(f"M{_x(bar * SECONDS_PER_BAR)} {BARS_HEIGHT}h2v-{height:.1f}h-2z")
    return f'<path d="{"".join(bars)}" fill="#999"/><text y="{BARS_HEIGHT - 4}">Shares</text>'


def _timeline(traffic: str, firsts: list[int], now: int) -> str:
    """The day's traffic, with a strip under it for the period that each board counts."""
    parts = [traffic]
    for row, (window, first) in enumerate(zip(WINDOWS, firsts, strict=True)):
        y = BARS_HEIGHT + 6 + 15 * row
        parts.append(f'<text y="{y + 9}">{window.name}</text>')
        parts.append(f'<path d="M{_x(first)} {y}H{_x(now)}v10H{_x(first)}z" fill="#56b4e9"/>')
    parts.append(f'<path d="M{_x(now)} 0V102" stroke="currentColor"/>')
    for hour in range(0, 25, 6):
        parts.append(
            f'<text x="{_x(hour * 3600)}" y="116" text-anchor="middle">{hour:02}:00</text>'
        )
    return (
        '<svg viewBox="0 0 448 120" style="width:100%;max-width:620px" font-size="13" '
        'fill="currentColor" role="img" '
        'aria-label="Shares through the day, and the period that each board counts">'
        f"{''.join(parts)}</svg>"
    )
