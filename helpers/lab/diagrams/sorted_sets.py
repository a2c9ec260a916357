"""A sorted set from the outside, as positions, and from the inside, as a skip list."""

from itertools import pairwise

from helpers._core.client import Client
from helpers.lab.diagrams._drawing import SMALL, WIDTH, Drawing, Fill, Ink, clip

__all__ = ["positions", "skip_list"]

# How many levels each member is on. Redis draws these at random, and no command shows them.
_LEVELS = (1, 2, 1, 3, 1, 2, 1, 1)


def positions(r: Client, key: str) -> Drawing:
    """The lowest five members of ``key``, with each way of counting their positions."""
    rows, size = r.zrange(key, 0, 4, withscores=True), r.zcard(key)
    counts = {
        "position": range(size),
        "or": range(-size, 0),
        "with REV": range(size - 1, -1, -1),
    }
    listed = ", ".join(f"{member} on {score:g}" for member, score in rows) or "nobody"
    alt = f"From position 0: {listed}. With REV, position 0 is the highest score instead."
    drawing = Drawing(f"The sorted set {clip(key, 30)}, lowest score first", 140, alt)
    left, step = 84, (WIDTH - 90) / max(len(rows), 4)
    for y, label in zip((15, 41, 76, 100, 124), ["member", "score", *counts], strict=True):
        drawing.label(left - 8, y, label, "end")
    for place, (member, score) in enumerate(rows):
        x, width = left + place * step, step - 6
        drawing.box(x, 2, width, 26, clip(member, 8), bold=True)
        drawing.box(x, 28, width, 26, f"{score:g}", fill=Fill.GREY)
        for y, numbers in zip((76, 100, 124), counts.values(), strict=True):
            drawing.text(x + width / 2, y, str(numbers[place]).replace("-", "−"))
    return drawing


def skip_list(r: Client, key: str, find: str) -> Drawing:
    """Eight neighbouring members of ``key`` as a skip list, and the search for ``find`` in it."""
    position, drawn = r.zrank(key, find), len(_LEVELS)
    below = max(0, min((position or 0) // drawn * drawn, r.zcard(key) - drawn))
    rows = r.zrange(key, below, below + drawn - 1, withscores=True)
    # Stop 0 is the head of the list, which is on every level.
    heights = [max(_LEVELS), *_LEVELS[: len(rows)]]
    if position is None:
        hops, caption = [], f"{clip(find, 20)} is not on this board. Try one of the names above."
    else:
        hops = _search(heights, position - below + 1)
        spans = [end - start for _, start, end in hops]
        caption = (
            "The number on a link is how many positions it moves. "
            f"The thick path moves {' + '.join(map(str, spans))} positions. "
        )
        if below:
            caption += f"There are {below} lower members that are not drawn. "
        caption += f"ZRANK, which counts from 0, says {below + sum(spans) - 1}."
    alt = f"{len(rows)} members in order of score, with two levels of links above them. {caption}"
    drawing = Drawing(f"Finding {clip(find, 12)} in a skip list", 168, alt, caption)

    def x_of(stop: int) -> float:
        return 26 + stop * 48

    def y_of(level: int) -> float:
        return 104 - level * 40

    visited = {(level, stop) for level, start, end in hops for stop in (start, end)}
    for stop, height in enumerate(heights):
        drawing.line((x_of(stop), y_of(0)), (x_of(stop), y_of(height - 1)))
    for (upper, _, stop), (lower, _, _) in pairwise(hops):
        drawing.line((x_of(stop), y_of(upper)), (x_of(stop), y_of(lower)), ink=Ink.RED, weight=3)
    for level in range(max(heights)):
        stops, y = [stop for stop, height in enumerate(heights) if height > level], y_of(level)
        for start, end in pairwise(stops):
            taken = (level, start, end) in hops
            ink = Ink.RED if taken else Ink.GREY
            ends = (x_of(start) + 9, y), (x_of(end) - 9, y)
            drawing.arrow(*ends, ink=ink, weight=3 if taken else 1)
            middle = (x_of(start) + x_of(end)) / 2 - 2
            drawing.text(middle, y - 12, end - start, SMALL, ink=ink, bold=taken)
        for stop in stops:
            fill = Fill.ORANGE if (level, stop) in visited else Fill.BLUE
            drawing.box(x_of(stop) - 9, y - 9, 18, 18, fill=fill)
    drawing.label(x_of(0), 128, "head")
    for stop, (member, score) in enumerate(rows, 1):
        drawing.text(x_of(stop), 136, f"{clip(member, 6)}\n{score:g}", SMALL, bold=member == find)
    return drawing


def _search(heights: list[int], target: int) -> list[tuple[int, int, int]]:
    """Each hop as (level, from, to): along a level until it would go too far, and then down."""
    hops, here = [], 0
    for level in reversed(range(max(heights))):
        for stop in range(here + 1, target + 1):
            if heights[stop] > level:
                hops.append((level, here, stop))
                here = stop
    return hops
