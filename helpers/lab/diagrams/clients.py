"""What goes on between an application and its server."""

import math
from collections.abc import Mapping, Sequence

from helpers.lab.diagrams._drawing import SMALL, Drawing, Fill, Ink

__all__ = ["connections", "fan_out", "two_timeouts", "waits"]

_HANDSHAKE = ("AUTH", "CLIENT", "HELLO", "SELECT")
_ACROSS, _PITCH, _MOST_COMMANDS = 25, 16.8, 200


def connections(logs: Mapping[str, Sequence[str]]) -> Drawing:
    """A square for each command in each log of a wire: part of a handshake, or the app's own."""
    kinds = {
        label: [name.startswith(_HANDSHAKE) for name in log[:_MOST_COMMANDS]]
        for label, log in logs.items()
    }
    heights = [30 + _PITCH * math.ceil(len(each) / _ACROSS) for each in kinds.values()]
    alt = " ".join(
        f"{label}: {sum(each)} handshake commands, and {len(each) - sum(each)} from the app."
        for label, each in kinds.items()
    )
    caption = "Each square is a command. The empty squares are parts of a handshake."
    drawing = Drawing("What was sent, in order", sum(heights), alt, caption)
    top = 0.0
    for (label, each), height in zip(kinds.items(), heights, strict=True):
        drawing.text(10, top + 8, f"{label}: {len(each)} commands", SMALL, "start")
        for number, is_handshake in enumerate(each):
            row, column = divmod(number, _ACROSS)
            fill, edge = ("none", Ink.RED) if is_handshake else (Ink.BLUE, Ink.BLUE)
            drawing.box(10 + _PITCH * column, top + 20 + _PITCH * row, 13, 13, "", fill, edge)
        top += height
    return drawing


def two_timeouts(before: float, points: float) -> Drawing:
    """A lost request beside a lost reply."""
    after = before + points
    alt = (
        f"Twice, an app sends +{points:g} and times out. When the request is lost, Redis still has "
        f"{before:g}. When the reply is lost, Redis has {after:g}."
    )
    drawing = Drawing("Two causes of the same TimeoutError", 185, alt, "Time runs down the page.")
    for left, title, score in [(10, "Request lost", before), (230, "Reply lost", after)]:
        app, server = left + 42, left + 162
        drawing.text(left + 100, 8, title, bold=True)
        for x, name in [(app, "app"), (server, "Redis")]:
            drawing.box(x - 32, 24, 64, 24, name, Fill.GREY, size=SMALL)
            drawing.line((x, 48), (x, 150), dashed=True)
        drawing.text(app + 40, 60, f"+{points:g}", SMALL)
        if title == "Request lost":
            drawing.arrow((app, 68), (app + 70, 82), ink=Ink.BLUE)
            drawing.text(app + 80, 84, "×", 24, ink=Ink.RED, bold=True)
        else:
            drawing.arrow((app, 68), (server, 92), ink=Ink.BLUE)
            drawing.arrow((server, 102), (server - 70, 116), ink=Ink.BLUE)
            drawing.text(server - 80, 118, "×", 24, ink=Ink.RED, bold=True)
        drawing.box(app - 40, 150, 80, 26, "timeout", Fill.ORANGE, size=SMALL)
        drawing.box(server - 32, 150, 64, 26, f"{score:g}", Fill.BLUE, bold=True)
    return drawing


def waits(logs: Mapping[str, Sequence[str]]) -> Drawing:
    """A bar from each ``"ask"`` in a log to a ``"reply"``. The oldest ask takes the next reply."""
    spans = {label: _spans(log) for label, log in logs.items()}
    most = {
        label: max((sum(a <= at < b for a, b in each) for at, _ in each), default=0)
        for label, each in spans.items()
    }
    alt = " ".join(
        f"{label}: {len(spans[label])} requests, at most {most[label]} waiting at once."
        for label in logs
    )
    caption = (
        "Each bar runs from a request to its reply. Bars that overlap are waiting together. "
        "The picture shows only the order of events, so a longer bar is not a longer wait."
    )
    height = sum(30 + 13 * len(each) for each in spans.values())
    drawing = Drawing("Who is waiting for Redis", height, alt, caption)
    top, step = 0, 420 / max([1, *(len(log) - 1 for log in logs.values())])
    for label, each in spans.items():
        drawing.text(10, top + 8, f"{label}: {most[label]} at once", SMALL, "start")
        for row, (asked, answered) in enumerate(each):
            x, width = 10 + step * asked, step * (answered - asked)
            drawing.box(x, top + 20 + 13 * row, width, 9, "", Ink.BLUE, "none")
        top += 30 + 13 * len(each)
    return drawing


def _spans(log: Sequence[str]) -> list[tuple[int, int]]:
    asks, replies = ([at for at, e in enumerate(log) if e == kind] for kind in ("ask", "reply"))
    return list(zip(asks, replies, strict=False))


def fan_out() -> Drawing:
    """How an award that one process takes reaches a screen that another serves."""
    alt = (
        "The game posts an award to process A, which adds it to the board and then publishes. "
        "The channel tells process B, which reads the board and sends it to a screen."
    )
    caption = "The message has no scores. It only tells process B to read the board again."
    drawing = Drawing("From an award to a screen", 232, alt, caption)
    for x, outer, inner in [(10, "game", "process A"), (320, "screen", "process B")]:
        drawing.box(x, 4, 110, 28, outer, Fill.GREY)
        drawing.box(x, 72, 110, 32, inner, Fill.GREEN)
    drawing.arrow((65, 32), (65, 72))
    drawing.text(72, 52, "award", SMALL, "start")
    drawing.arrow((375, 72), (375, 32))
    drawing.text(368, 52, "5. top ten", SMALL, "end")
    drawing.box(160, 104, 120, 120, "", "none", dashed=True)
    drawing.label(220, 116, "Redis")
    drawing.box(172, 132, 96, 30, "board")
    drawing.box(172, 182, 96, 30, "channel", Fill.ORANGE)
    drawing.arrow((95, 104), (95, 147), (172, 147), ink=Ink.BLUE)
    drawing.text(128, 136, "1. add", SMALL)
    drawing.arrow((35, 104), (35, 197), (172, 197), ink=Ink.GREEN)
    drawing.text(98, 186, "2. publish", SMALL)
    drawing.arrow((268, 197), (405, 197), (405, 104), ink=Ink.GREEN)
    drawing.text(342, 186, "3. message", SMALL)
    drawing.arrow((268, 147), (345, 147), (345, 104), ink=Ink.BLUE)
    drawing.text(312, 136, "4. read", SMALL)
    return drawing
