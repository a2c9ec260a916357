"""A dashboard as four rows, each from a kind of event, through one key, to a result."""

from collections.abc import Mapping, Sequence

from helpers._core.client import Client, as_text
from helpers.lab.diagrams._drawing import SMALL, Drawing, Fill, Ink, clip

__all__ = ["data_flow"]

_ROWS = (
    ("order", "INCRBY", "counter", "GET"),
    ("visit", "PFADD", "HyperLogLog", "PFCOUNT"),
    ("run", "ZINCRBY", "sorted set", "ZRANGE"),
    ("check-in", "SETBIT", "bitmap", "BITCOUNT"),
)


def data_flow(r: Client, keys: Sequence[str], arrived: Mapping[str, int]) -> Drawing:
    """What the ``keys`` for orders, visitors, points and check-ins hold now.

    ``arrived`` is the number of events of each kind.
    """
    orders, visitors, points, checkins = keys
    leaders = r.zrange(points, 0, 0, desc=True)
    figures = [
        f"{int(r.get(orders) or 0):,}\norders",
        f"≈ {r.pfcount(visitors):,}\nvisitors",
        f"{clip(as_text(leaders[0]), 8) if leaders else 'nobody'}\nleads",
        f"{r.bitcount(checkins):,}\naccounts",
    ]
    rows = list(zip(_ROWS, keys, figures, strict=True))
    alt = " ".join(
        f"{arrived.get(kind, 0)} {kind}s go by {write} to a {structure}, and {read} gives: "
        f"{' '.join(figure.split())}."
        for (kind, write, structure, read), _, figure in rows
    )
    drawing = Drawing(
        "From the game's events to the screen",
        238,
        alt,
        caption="The keys are updated as events arrive. The screen needs only four commands, "
        "however many events there were.",
    )
    for x, heading in [(41, "Events"), (215, "Keys"), (399, "Screen")]:
        drawing.text(x, 10, heading, SMALL, ink=Ink.GREY, bold=True)
    for row, ((kind, write, structure, read), key, figure) in enumerate(rows):
        y = 24 + 53 * row
        drawing.box(6, y, 70, 44, f"{arrived.get(kind, 0):,}\n{kind}s", Fill.GREY, size=SMALL)
        name = clip(key.rpartition(":")[2], 10)
        drawing.box(152, y, 126, 44, f"…:{name}\n{structure}", size=SMALL)
        drawing.box(364, y, 70, 44, figure, Fill.ORANGE, size=SMALL)
        for start, end, command in [(76, 152, write), (278, 364, read)]:
            drawing.arrow((start, y + 28), (end, y + 28))
            drawing.text((start + end) / 2, y + 15, command, SMALL, mono=True)
    return drawing
