"""A composite score, digit by digit."""

from helpers._core.client import Client
from helpers.lab.diagrams._drawing import SMALL, Drawing, Fill, clip

__all__ = ["packed"]

_LOW_DIGITS = 6
_MULTIPLIER = 10**_LOW_DIGITS


def packed(r: Client, key: str) -> Drawing:
    """The top five of ``key``, whose scores hold points and then 999,999 minus a time."""
    rows = [(name, int(score)) for name, score in r.zrange(key, 0, 4, desc=True, withscores=True)]
    readings = [
        f"{score // _MULTIPLIER} points\ntime {_MULTIPLIER - 1 - score % _MULTIPLIER:,}"
        for _, score in rows
    ]
    listed = "; ".join(
        f"{name} has {score}, which reads as {', '.join(reading.splitlines())}"
        for (name, score), reading in zip(rows, readings, strict=True)
    )
    drawing = Drawing(
        f"The scores in {clip(key, 20)}, digit by digit",
        30 + 42 * len(rows),
        alt=f"{listed or 'The board is empty'}.",
        caption="The low six digits hold 999,999 minus the time. A longer time overflows, "
        "and lowers the points.",
    )
    digits = max([_LOW_DIGITS + 3, *(len(str(score)) for _, score in rows)])
    left, step = 62, 252 / digits
    border = left + step * (digits - _LOW_DIGITS)
    drawing.label((left + border) / 2, 12, "points")
    drawing.label(border + step * _LOW_DIGITS / 2, 12, "999,999 − time")
    drawing.label(328, 12, "reads as", "start")
    for row, ((name, score), reading) in enumerate(zip(rows, readings, strict=True)):
        y = 28 + 42 * row
        drawing.text(left - 8, y + 15, clip(name, 6), anchor="end", bold=True)
        for place, digit in enumerate(f"{score:0{digits}}"):
            fill = Fill.BLUE if place < digits - _LOW_DIGITS else Fill.ORANGE
            drawing.box(left + place * step, y, step, 30, digit, fill)
        drawing.text(328, y + 15, reading, SMALL, "start")
    return drawing
