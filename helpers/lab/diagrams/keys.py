"""A database as one big dictionary."""

from helpers._core.client import Client
from helpers.lab.diagrams._drawing import SMALL, Drawing, Fill, clip

__all__ = ["keyspace"]

MOST_KEYS = 8
_ROW, _BAR = 34, 110


def keyspace(r: Client) -> Drawing:
    """The first few keys, each with its value and a bar for the time that it has left."""
    keys = sorted(r.scan_iter())[:MOST_KEYS]
    values = [r.get(key) if r.type(key) == "string" else f"({r.type(key)})" for key in keys]
    ttls = [r.ttl(key) for key in keys]
    lives = ["for ever" if ttl < 0 else f"{ttl} s" for ttl in ttls]
    rows = list(zip(keys, values, ttls, lives, strict=True))
    alt = "; ".join(f"{key} holds {value}, and lives {life}" for key, value, _, life in rows)
    drawing = Drawing("What the database holds now", 24 + _ROW * len(rows), alt or "No keys.")
    for x, heading in [(70, "key"), (225, "value"), (370, "time to live")]:
        drawing.label(x, 8, heading)
    for number, (key, value, ttl, life) in enumerate(rows):
        y = 22 + _ROW * number
        drawing.box(10, y, 120, 26, clip(key, 13), size=SMALL, bold=True)
        drawing.arrow((130, y + 13), (155, y + 13))
        drawing.box(155, y, 140, 26, f'"{clip(value, 15)}"', Fill.GREY, size=SMALL)
        if ttl >= 0:
            drawing.box(315, y + 2, _BAR * ttl / max(*ttls, 1), 22, fill=Fill.ORANGE, edge="none")
        drawing.box(315, y + 2, _BAR, 22, life, "none", size=SMALL, dashed=ttl < 0)
    return drawing
