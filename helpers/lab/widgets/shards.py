"""What each shard reports, and whether the merged board is the true one."""

from collections import Counter
from collections.abc import Iterable

import ipywidgets

from helpers.lab.story._shares import StoryShare
from helpers.lab.widgets._html import best, note, side_by_side, table
from helpers.lab.widgets._panel import Panel
from helpers.trending import shard_of

__all__ = ["split_and_merge"]

Rows = list[tuple[str, int]]


def split_and_merge(shares: Iterable[StoryShare]) -> Panel:
    """Split ``shares`` between shards, ask each for its top N, and merge the replies."""
    shares = list(shares)
    truth = Counter(share.article for share in shares)
    split = ipywidgets.Dropdown(
        options=[("at random", "id"), ("by article", "article")], description="Split"
    )
    shards = ipywidgets.IntSlider(4, min=1, max=8, description="Shards")
    n = ipywidgets.IntSlider(5, min=1, max=10, description="Top N")

    def draw() -> str:
        if not shares:
            return note("There is nothing to split. Pass some shares.")
        counts: list[Counter[str]] = [Counter() for _ in range(shards.value)]
        for share in shares:
            counts[shard_of(getattr(share, split.value), shards.value)][share.article] += 1
        replies = [best(shard, n.value) for shard in counts]
        reported: Counter[str] = Counter()
        for reply in replies:
            reported.update(dict(reply))

        busiest = max(shard.total() for shard in counts) / len(shares)
        tables = [
            table(["article", "shares"], reply, f"Shard {number} holds {shard.total():,}")
            for number, (shard, reply) in enumerate(zip(counts, replies, strict=True))
        ]
        return (
            _comparison(best(reported, n.value), best(truth, n.value))
            + note(f"The busiest shard takes {busiest:.0%} of the writes. Each shard's reply:")
            + side_by_side(*tables)
        )

    return Panel("Split and merge", [split, shards, n], draw)


def _comparison(merged: Rows, true: Rows) -> str:
    wrong = [place for place, row in enumerate(merged) if row != true[place]]
    marked = [(*row, "✗" if place in wrong else "") for place, row in enumerate(merged)]
    return note(f"Rows right: {len(true) - len(wrong)} of {len(true)}.") + side_by_side(
        table(["article", "shares", ""], marked, "Merged from the replies", wrong),
        table(["article", "shares"], true, "The exact board"),
    )
