"""The design of lesson 12, which gains a box or two with each requirement."""

from itertools import pairwise
from typing import NamedTuple

from helpers.lab.diagrams._drawing import SMALL, Drawing, Fill

__all__ = ["design"]

_TITLES = {
    "redis": "The simplest design",
    "queue": "A queue, so that no share is lost",
    "cache": "Caches, so that few reads reach Redis",
    "replica": "A replica, for when the server fails",
    "records": "Per-user records, to take a share back",
    "filter": "A filter, before anything is counted",
    "friends": "Feeds, for personal boards",
    "salting": "Salted keys, for a hot article",
}
_MAIN = 2  # The column that a share runs down.
_WIDE, _HIGH, _ACROSS, _DOWN = 98, 28, 112, 48


class _Part(NamedTuple):
    stage: str
    note: str = ""
    column: int = _MAIN
    beside: str = ""
    source: str = ""
    sink: str = ""


# The main column comes first, from top to bottom. A part off it names its row and its links.
_PARTS = {
    "shares": _Part("redis"),
    "spam filter": _Part("filter", "limits rate\nand repeats"),
    "queue": _Part("queue", "partitioned\nby article"),
    "consumers": _Part("queue", "count a batch,\nthen commit"),
    "Redis": _Part("redis"),
    "cache": _Part("cache", "one refresh\nat a time"),
    "CDN": _Part("cache", "reuses each\nresponse"),
    "readers": _Part("redis"),
    "replica": _Part("replica", column=3, beside="Redis", source="Redis"),
    "user records": _Part("records", column=0, beside="Redis", source="consumers"),
    "feeds": _Part("friends", column=0, beside="CDN", source="user records", sink="readers"),
    "salted keys": _Part("salting", column=1, beside="Redis", source="consumers", sink="cache"),
}


def design(stage: str) -> Drawing:
    """The system as it stands at ``stage``, with that stage's new boxes highlighted."""
    stages = list(_TITLES)
    if stage not in stages:
        raise ValueError(f"stage must be one of {stages}, not {stage!r}")
    so_far = stages[: stages.index(stage) + 1]
    parts = {name: part for name, part in _PARTS.items() if part.stage in so_far}
    main = [name for name, part in parts.items() if not part.beside]
    sides = {name: part for name, part in parts.items() if part.beside}
    links = [(part.source, name) for name, part in sides.items()]
    links += [(name, part.sink) for name, part in sides.items() if part.sink]
    new = [name for name, part in parts.items() if part.stage == stage]
    alt = [f"In order: {', '.join(main)}.", *(f"Also {start} to {end}." for start, end in links)]
    drawing = Drawing(
        _TITLES[stage], _DOWN * len(main) - 16, " ".join([*alt, f"New: {', '.join(new)}."])
    )
    # Until there is something on the left, the main column stands nearer the middle.
    left = 52 if any(part.column < _MAIN for part in parts.values()) else -20
    middles = {
        name: (left + _ACROSS * part.column, 16 + _DOWN * main.index(part.beside or name))
        for name, part in parts.items()
    }
    for start, end in [*pairwise(main), *links]:
        drawing.arrow(*_route(middles[start], middles[end], outwards=end in sides))
    for name, (x, y) in middles.items():
        fill = Fill.ORANGE if name in new else Fill.BLUE
        corner = x - _WIDE / 2, y - _HIGH / 2
        drawing.box(*corner, _WIDE, _HIGH, name, fill, size=SMALL, bold=name in new)
        drawing.label(x + _WIDE / 2 + 8, y, parts[name].note, "start")
    return drawing


def _route(
    start: tuple[float, float], end: tuple[float, float], outwards: bool
) -> list[tuple[float, float]]:
    """From the edge of one box to the edge of another, turning at most one corner."""
    (x, y), (to_x, to_y) = start, end
    if y == to_y:
        return [(x + _WIDE / 2, y), (to_x - _WIDE / 2, y)]
    if x == to_x:
        return [(x, y + _HIGH / 2), (x, to_y - _HIGH / 2)]
    if outwards:
        return [(x - _WIDE / 2, y), (to_x, y), (to_x, to_y - _HIGH / 2)]
    return [(x, y + _HIGH / 2), (x, to_y), (to_x - _WIDE / 2, to_y)]
