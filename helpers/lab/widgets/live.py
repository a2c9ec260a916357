"""A dashboard that moves while a list of events is played into it."""

import asyncio
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime, time, timedelta
from html import escape
from itertools import pairwise
from typing import Any
from uuid import uuid4

from helpers._core import checks
from helpers._core.client import Client
from helpers.lab.widgets._html import note, side_by_side, table
from helpers.lab.widgets._panel import Panel, button

__all__ = ["live"]

STEPS = 96  # a quarter of an hour each, when the events cover one day
INTERVAL = 0.3  # seconds between steps
TILES = {"orders": "Orders", "visitors": "Visitors (estimate)", "checkins": "Check-ins"}

Record = Callable[[Client, str, Sequence[Any]], object]
Read = Callable[[Client, str], Mapping[str, Any]]


def live(
    r: Client, prefix: str, events: Iterable[Any], record: Record, read: Read, opening_step: int = 0
) -> Panel:
    """Play ``events`` in 96 steps, from the midnight before the first to the one after the last.

    Each event has an aware datetime ``at``. A step calls ``record(r, prefix, batch)`` and shows
    ``read(r, prefix)``, a dict of ``orders``, ``visitors``, ``top`` and ``checkins``. It opens
    stopped, after ``opening_step`` steps.

    It stops for good when another widget takes its prefix, or when the database is emptied.
    """
    checks.whole("opening_step", opening_step, 0, STEPS)
    moments, batches = _split(events)
    # Running the cell again overwrites this key, and connect() deletes it.
    owner_key, token = f"{checks.text('prefix', prefix)}:played-by", uuid4().hex
    r.set(owner_key, token)
    record(r, prefix, [event for batch in batches[:opening_step] for event in batch])
    played, figures = opening_step, read(r, prefix)
    # Steps run on the kernel's own event loop, not in a thread, so never while a cell is running.
    loop = asyncio.get_running_loop()
    timer: asyncio.TimerHandle | None = None
    why_ended = ""

    def play_one() -> str:
        """Returns the reason why no more steps can be played, or ""."""
        nonlocal played, figures
        if r.get(owner_key) != token:
            return "Stopped: the database was emptied, or a newer widget took over."
        if played < STEPS:
            played += 1
            record(r, prefix, batches[played - 1])
            figures = read(r, prefix)
        return "That was the last event." if played == STEPS else ""

    def set_playing(playing: bool) -> None:
        nonlocal timer
        if timer:
            timer.cancel()
        timer = loop.call_later(INTERVAL, step, True) if playing else None
        panel.redraw()

    def step(keep_playing: bool) -> None:
        nonlocal why_ended
        try:
            why_ended = why_ended or play_one()
        except Exception as error:  # nobody would see it raised in the event loop
            why_ended = f"Stopped by {type(error).__name__}: {error}."
        set_playing(keep_playing and not why_ended)

    def draw() -> str:
        status = "Playing." if timer else "Stopped."
        if why_ended:
            status = f"{why_ended} Run the cell to begin again."
        tiles = side_by_side(*(_tile(title, figures[name]) for name, title in TILES.items()))
        top = [(n, who, round(score, 2)) for n, (who, score) in enumerate(figures["top"], 1)]
        return note(f"{moments[played]:%a %d %b %Y, %H:%M %Z}. {status}") + side_by_side(
            f"<div>{tiles}{note('Events in each step')}{_progress(batches, played)}</div>",
            table(["Place", "Name", "Total"], top),
        )

    # JupyterLab may deliver a click on another thread.
    buttons = [
        button("Start", lambda: loop.call_soon_threadsafe(step, True), "7em"),
        button("Stop", lambda: loop.call_soon_threadsafe(set_playing, False), "7em"),
        button("One step", lambda: loop.call_soon_threadsafe(step, False), "7em"),
    ]
    panel = Panel("The dashboard, live", buttons, draw, uses_redis=True)
    return panel


def _split(events: Iterable[Any]) -> tuple[list[datetime], list[list[Any]]]:
    """The times at which the steps begin and end, and the events of each step."""
    ordered = sorted(events, key=lambda event: event.at)
    if not ordered:
        raise ValueError("events is empty, so there is nothing to play")
    start, end = _midnight(ordered[0].at), _midnight(ordered[-1].at) + timedelta(days=1)
    moments = [start + (end - start) * step / STEPS for step in range(STEPS + 1)]
    cuts = [bisect_left(ordered, moment, key=lambda event: event.at) for moment in moments]
    return moments, [ordered[first:last] for first, last in pairwise(cuts)]


def _midnight(at: datetime) -> datetime:
    return datetime.combine(at.date(), time(), at.tzinfo)


def _tile(title: str, value: int) -> str:
    number = f'<div style="font-size:2em;line-height:1.2">{escape(f"{value:,}")}</div>'
    return f'<div style="min-width:6em">{title}{number}</div>'


def _progress(batches: list[list[Any]], played: int) -> str:
    """A bar for each batch: blue once played, and grey until then."""
    tallest = max(map(len, batches))
    bars = []
    for step, batch in enumerate(batches):
        height = 1 + round(49 * len(batch) / tallest)
        fill = "#3d9bd6" if step < played else "rgba(136,136,136,.35)"
        bars.append(
            f'<rect x="{4 * step}" y="{50 - height}" width="3" height="{height}" fill="{fill}"/>'
        )
    alt = f"{played} of {STEPS} steps played"
    return (
        f'<svg viewBox="0 0 {4 * STEPS} 50" width="{4 * STEPS}" height="50" role="img" '
        f'aria-label="{alt}" style="max-width:100%">{"".join(bars)}</svg>'
    )
