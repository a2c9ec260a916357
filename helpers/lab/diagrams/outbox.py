"""A ledger in SQL beside its copy in Redis, and the checkpoint that divides the ledger."""

from collections.abc import Sequence

from helpers._core.client import Client, as_text
from helpers.lab.diagrams._drawing import SMALL, Drawing, Fill, Ink, clip

__all__ = ["two_stores"]

_ROW, _MOST = 28, 8


def two_stores(r: Client, key: str, awards: Sequence[tuple[int, str, int]]) -> Drawing:
    """The board ``key`` and its ``key:checkpoint``, beside the last few of ``awards``.

    An award is a position, a player and points.
    """
    checkpoint = int(r.get(f"{key}:checkpoint") or 0)
    top = r.zrange(key, 0, 2, desc=True, withscores=True)
    scores = [f"{clip(as_text(player), 10)} {score:g}" for player, score in top]
    rows = awards[-_MOST:]
    applied = sum(position <= checkpoint for position, _, _ in rows)
    waiting = [f"{n} ({player} {points:+})" for n, player, points in rows[applied:]]
    drawing = Drawing(
        "The outbox is the ledger after the checkpoint",
        max(196, 74 + _ROW * len(rows)),
        alt=f"SQL holds {len(awards)} awards. Redis holds {', '.join(scores) or 'no scores'}, and "
        f"a checkpoint of {checkpoint}. In the outbox: {', '.join(waiting) or 'nothing'}.",
        caption="The leaderboard is the sum of the rows above the line. The relay changes a score "
        "and the checkpoint in one step, and never writes to SQL.",
    )
    drawing.text(95, 10, "SQL: the ledger", bold=True)
    drawing.text(365, 10, "Redis: the copy", bold=True)
    cut = 32 + _ROW * applied
    for place, (position, player, points) in enumerate(rows):
        done = place < applied
        y, fill = 26 + _ROW * place + (0 if done else 12), Fill.BLUE if done else Fill.ORANGE
        drawing.box(10, y, 40, _ROW, position, Fill.GREY, bold=True)
        drawing.box(50, y, 76, _ROW, clip(player, 8), fill)
        drawing.box(126, y, 54, _ROW, f"{points:+}".replace("-", "−"), fill)
    drawing.line((4, cut), (186, cut), ink=Ink.BLUE, weight=2, dashed=True)
    below = cut + 20 + _ROW * len(waiting)
    drawing.text(95, below, "the outbox" if waiting else "the outbox is empty", SMALL, ink=Ink.RED)

    drawing.box(296, 26, 138, 156, fill="none", dashed=True)
    drawing.box(304, 34, 122, 70, "\n".join(scores) or "no scores")
    drawing.box(304, 112, 122, 28, f"checkpoint {checkpoint}", Fill.GREY, edge=Ink.BLUE, bold=True)
    drawing.label(365, 161, "these change\ntogether")
    drawing.arrow((304, 126), (262, 126), (262, cut), (188, cut), ink=Ink.BLUE, weight=2)
    if waiting:
        y = cut + 6 + _ROW // 2
        drawing.arrow((180, y), (208, y), (208, 168), (296, 168), ink=Ink.RED, weight=2)
        drawing.text(248, 156, "relay", ink=Ink.RED, bold=True)
    return drawing
