"""A Count-Min Sketch that is small enough to show who shares each counter."""

from collections.abc import Mapping

from helpers.lab.diagrams._drawing import WIDTH, Drawing, Fill, clip
from helpers.sketch import slots

__all__ = ["grid"]

_WIDEST = 8


def grid(counts: Mapping[str, int], width: int, depth: int, ask: str) -> Drawing:
    """The sketch of ``counts``, with the counters that answer for ``ask`` picked out."""
    if not 1 <= width <= _WIDEST:
        raise ValueError(f"there is room to draw a width from 1 to {_WIDEST}, not {width!r}")
    sharers: list[list[str]] = [[] for _ in range(width * depth)]
    for article in counts:
        for slot in slots(article, width, depth):
            sharers[slot].append(article)
    counters = [sum(counts[article] for article in articles) for articles in sharers]
    asked = slots(ask, width, depth)
    answer = (
        f"The counters for {ask} say {', '.join(str(counters[slot]) for slot in asked)}. "
        f"Its true count is {counts.get(ask, 0)}."
    )
    rows = [counters[start : start + width] for start in range(0, len(counters), width)]
    left, across, down = 50, (WIDTH - 58) / width, 34 + 16 * max(map(len, sharers))
    drawing = Drawing(
        "An article has one counter in every row",
        26 + down * depth,
        f"The rows hold {', '.join(map(str, rows))}. {answer}",
        caption=f"{answer} The sketch stores only the numbers, and not the names.",
    )
    for column in range(width):
        drawing.label(left + (column + 0.5) * across, 10, column)
    for row in range(depth):
        drawing.label(left - 6, 22 + (row + 0.5) * down, f"row {row}", "end")
    for slot, articles in enumerate(sharers):
        x, y = left + slot % width * across, 22 + slot // width * down
        fill = Fill.ORANGE if slot in asked else Fill.BLUE if articles else Fill.WHITE
        drawing.box(x, y, across, down - 4, fill=fill)
        drawing.text(x + across / 2, y + 14, counters[slot], bold=True)
        for line, article in enumerate(articles):
            label = clip(f"{article} {counts[article]}", int(across / 7))
            drawing.label(x + across / 2, y + 33 + 16 * line, label)
    return drawing
