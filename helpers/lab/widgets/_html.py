"""Pieces of HTML for widgets. They escape what they are given, and suit light and dark themes."""

import heapq
from collections.abc import Collection, Iterable, Mapping, Sequence
from html import escape
from numbers import Real

HIGHLIGHT = "background:rgba(230,159,0,.3);font-weight:bold"


def table(
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    caption: str = "",
    highlight: Collection[int] = (),
) -> str:
    """A table with numbers on the right. ``highlight`` holds row positions, counted from 0."""
    rows = list(rows)
    sides = [
        "right" if rows and isinstance(rows[0][column], Real) else "left"
        for column in range(len(header))
    ]

    def line(tag: str, values: Sequence[object], style: str) -> str:
        cells = "".join(
            f'<{tag} style="padding:1px 10px;text-align:{side}">{_text(value)}</{tag}>'
            for value, side in zip(values, sides, strict=True)
        )
        return f'<tr style="{style}">{cells}</tr>'

    lines = [line("th", header, "border-bottom:1px solid #888")]
    lines += [line("td", row, HIGHLIGHT if i in highlight else "") for i, row in enumerate(rows)]
    title = f"<div><b>{escape(caption)}</b></div>" if caption else ""
    style = "border-collapse:collapse;line-height:1.6;margin:0"
    return f'<div>{title}<table style="{style}">{"".join(lines)}</table></div>'


def side_by_side(*pieces: str) -> str:
    """Pieces of HTML in a row that wraps on a narrow screen."""
    return f'<div style="display:flex;flex-wrap:wrap;gap:8px 32px">{"".join(pieces)}</div>'


def best(counts: Mapping[str, int], n: int) -> list[tuple[str, int]]:
    """The rows of a top ``n``. Ties run from Z to A, as they do in Redis."""
    return heapq.nlargest(n, counts.items(), key=lambda row: (row[1], row[0]))


def note(text: str) -> str:
    return f'<div style="line-height:1.5;margin:6px 0">{escape(text)}</div>'


def _text(value: object) -> str:
    if isinstance(value, float):
        # Twelve digits, so that a sum shows as 4.3 and not as 4.300000000000001.
        value = int(value) if value.is_integer() else float(f"{value:.12g}")
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    return f"{value:,}" if is_number else escape(str(value))
