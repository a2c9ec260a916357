"""The design of lesson 15, and where its players are stored."""

from collections.abc import Mapping, Sequence

from helpers.lab.diagrams._drawing import SMALL, Drawing, Fill

__all__ = ["one_board", "shard_sizes"]


def one_board() -> Drawing:
    """The path of a score, from the game to the ledger and to Redis."""
    drawing = Drawing(
        "One sorted set, with a ledger behind it",
        170,
        "The game calls the API servers. They write first to the SQL ledger and then to Redis. "
        "The ledger is replayed into Redis, and Redis is copied to a replica.",
    )
    for x, y, name in [(10, 10, "game"), (165, 10, "API servers"), (165, 120, "Redis")]:
        drawing.box(x, y, 100, 36, name)
    drawing.box(330, 10, 100, 36, "SQL ledger", Fill.ORANGE)
    drawing.box(10, 120, 100, 36, "replica")
    drawing.arrow((110, 28), (165, 28))
    drawing.arrow((265, 28), (330, 28))
    drawing.arrow((215, 46), (215, 120))
    drawing.arrow((165, 138), (110, 138))
    drawing.arrow((380, 46), (380, 138), (265, 138), dashed=True)
    for x, y, note in [(297, 16, "1. store"), (168, 83, "2. ZADD GT"), (325, 126, "replay")]:
        drawing.label(x, y, note)
    return drawing


def shard_sizes(layouts: Mapping[str, Sequence[int]]) -> Drawing:
    """For each way to shard, a bar for the number of players on each shard."""
    drawing = Drawing(
        "Players on each shard",
        sum(32 + 22 * len(sizes) for sizes in layouts.values()),
        " ".join(f"{name}: {list(sizes)}." for name, sizes in layouts.items()),
    )
    most, y = max(1, *(max(sizes) for sizes in layouts.values())), 0
    for name, sizes in layouts.items():
        drawing.text(10, y + 12, name, anchor="start")
        for shard, size in enumerate(sizes):
            middle, width = y + 36 + 22 * shard, 300 * size / most
            drawing.label(10, middle, f"shard {shard}", "start")
            drawing.box(70, middle - 8, width, 16)
            drawing.text(76 + width, middle, f"{size:,}", SMALL, "start")
        y += 32 + 22 * len(sizes)
    return drawing
