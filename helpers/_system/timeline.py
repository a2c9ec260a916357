"""Draws what several clients sent, a column each, with time running down the page."""

from collections.abc import Sequence
from html import escape
from typing import NamedTuple

# Translucent, so that the page's own text colour stays readable in light and dark themes.
TINTS = ("rgba(0,114,178,.18)", "rgba(230,159,0,.22)")


class Step(NamedTuple):
    """One round trip by the client in column ``client``. A step with no reply is a remark."""

    client: int
    sent: str
    reply: str | None = None


def timeline_text(names: Sequence[str], steps: Sequence[Step]) -> str:
    width = max(map(len, names))
    lines = []
    for number, step in enumerate(steps, 1):
        reply = "" if step.reply is None else f"  -> {step.reply}"
        sent = step.sent.replace("\n", "; ")
        lines.append(f"{number:>2}. {names[step.client]:<{width}}  {sent}{reply}")
    return "\n".join(lines)


def timeline_html(names: Sequence[str], steps: Sequence[Step]) -> str:
    head = "".join(f'<th style="text-align:left">{escape(name)}</th>' for name in names)
    rows = []
    for number, step in enumerate(steps, 1):
        cells = ["<td></td>"] * len(names)
        cells[step.client] = _cell(step)
        rows.append(f'<tr style="background:none"><td>{number}</td>{"".join(cells)}</tr>')
    return (
        f"<table><thead><tr><th>time ↓</th>{head}</tr></thead>"
        f"<tbody>{''.join(rows)}</tbody></table>"
    )


def _cell(step: Step) -> str:
    sent = escape(step.sent).replace("\n", "<br>")
    body = f"<em>{sent}</em>" if step.reply is None else f"{sent}<br>→ <b>{escape(step.reply)}</b>"
    tint = TINTS[step.client % len(TINTS)]
    return f'<td style="text-align:left;font-family:monospace;background:{tint}">{body}</td>'
