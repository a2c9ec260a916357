"""Shaping one caller's traffic, and seeing which calls each of the four limiters refuses."""

from collections import Counter
from html import escape
from typing import NamedTuple

import ipywidgets

from helpers._core.client import Client
from helpers.lab._clock import Clock
from helpers.lab.widgets._html import note, table
from helpers.lab.widgets._panel import Panel
from helpers.ratelimit import FixedWindow, SlidingCounter, SlidingLog, TokenBucket

__all__ = ["shape_traffic"]

# A small limit, so that every call can have a mark of its own.
LIMIT, PER, SECONDS = 10, 60, 180
LATEST_BURST = 170  # Any later, and its pile of marks could run off the picture.
LIMITERS = {
    "Fixed window": FixedWindow,
    "Sliding window log": SlidingLog,
    "Sliding window counter": SlidingCounter,
    "Token bucket": TokenBucket,
}
PLAYER = "gull"
SOURCES = ("steady", "burst 1", "burst 2")
LEFT, PIXELS_PER_SECOND, LANE = 12, 2.3, 92


class Call(NamedTuple):
    at: float
    source: str


def shape_traffic(r: Client) -> Panel:
    """Send a steady trickle and two bursts from one caller through ``helpers.ratelimit``."""
    steady = _slider("Steady calls a minute", 0, 24)
    size = _slider("Calls in a burst", 10, 20)
    first = _slider("Burst 1 at second", 55, LATEST_BURST)
    second = _slider("Burst 2 at second", 65, LATEST_BURST)

    def draw() -> str:
        calls = [Call(i * PER / steady.value, "steady") for i in range(3 * steady.value)]
        calls += [Call(first.value, "burst 1"), Call(second.value, "burst 2")] * size.value
        calls.sort()
        answers = {name: _replay(r, name, calls) for name in LIMITERS}
        summary = f"{PLAYER} makes {len(calls)} calls, against a limit of {LIMIT} a minute."
        legend = "A dot above the line is allowed, and a cross below it is refused."
        return note(f"{summary} {legend}") + _lanes(calls, answers) + _totals(calls, answers)

    return Panel("Shape the traffic", [steady, size, first, second], draw)


def _slider(label: str, value: int, most: int) -> ipywidgets.IntSlider:
    return ipywidgets.IntSlider(
        value, max=most, description=label, continuous_update=False, layout={"width": "380px"}
    )


def _replay(r: Client, name: str, calls: list[Call]) -> list[bool]:
    clock = Clock(0)
    limiter = LIMITERS[name](r, "traffic-widget", LIMIT, PER, clock)
    limiter.reset(PLAYER)  # A limiter never lets a caller's time run backwards.
    answers = []
    for call in calls:
        clock.advance_to(call.at)
        answers.append(limiter.hit(PLAYER).allowed)
    limiter.reset(PLAYER)
    return answers


def _totals(calls: list[Call], answers: dict[str, list[bool]]) -> str:
    rows = []
    for name, allowed in answers.items():
        passed = [call.at for call, ok in zip(calls, allowed, strict=True) if ok]
        refused = Counter(call.source for call, ok in zip(calls, allowed, strict=True) if not ok)
        most = max((sum(end - PER < at <= end for at in passed) for end in passed), default=0)
        rows.append((name, len(passed), most, *(refused[source] for source in SOURCES)))
    header = ["Limiter", "Allowed", "Most in 60 s", *(f"Refused: {each}" for each in SOURCES)]
    return table(header, rows)


def _lanes(calls: list[Call], answers: dict[str, list[bool]]) -> str:
    bottom, right = LANE * len(answers), _x(SECONDS)
    parts = []
    for second in range(0, SECONDS + 1, PER):
        parts.append(f'<path d="M{_x(second)} 0V{bottom}" stroke="#888" stroke-dasharray="2 3"/>')
        parts.append(
            f'<text x="{_x(second)}" y="{bottom + 14}" text-anchor="middle">{second} s</text>'
        )
    for lane, (name, allowed) in enumerate(answers.items()):
        middle = LANE * lane + 54
        parts.append(f'<text x="{LEFT + 4}" y="{middle - 40}">{escape(name)}</text>')
        parts.append(f'<path d="M{LEFT} {middle}H{right}" stroke="#888"/>')
        parts += _marks(calls, allowed, middle)
    return (
        f'<svg viewBox="0 0 {right + 24} {bottom + 20}" style="width:100%;max-width:560px"'
        ' fill="currentColor" font-size="13" role="img" aria-label="A timeline for each limiter,'
        f' with allowed calls above it and refused calls below">{"".join(parts)}</svg>'
    )


def _marks(calls: list[Call], allowed: list[bool], middle: int) -> list[str]:
    """Calls at the same moment pile up five high, away from the line, then start a new pile."""
    marks = []
    piled: Counter[tuple[float, bool]] = Counter()
    for call, ok in zip(calls, allowed, strict=True):
        column, height = divmod(piled[call.at, ok], 5)
        piled[call.at, ok] += 1
        x, distance = round(_x(call.at) + 6.5 * column, 1), 6 + 6.5 * height
        if ok:
            marks.append(f'<circle cx="{x}" cy="{middle - distance}" r="2.8" fill="#2b8fd0"/>')
        else:
            cross = f"M{x} {middle + distance}m-2.4 -2.4l4.8 4.8m0 -4.8l-4.8 4.8"
            marks.append(f'<path d="{cross}" stroke="#d55e00" stroke-width="1.5"/>')
    return marks


def _x(second: float) -> float:
    return round(LEFT + PIXELS_PER_SECOND * second, 1)
