"""How a verdict is shown in a lesson's "your turn" cell: briefly, with its help folded below."""

import inspect
from contextlib import suppress
from html import escape

import mistune

from helpers.practice._authoring import Function, Master, same_code
from helpers.practice._judge import Status, Verdict


def untouched(master: Master, name: str, answer: Function | None) -> Verdict | None:
    """The verdict on a cell that was run as it stood, for which no judge need be started."""
    with suppress(OSError, TypeError):
        if answer and same_code(inspect.getsource(answer), master.source(name)):
            message = "Write your answer above and run the cell again, or carry on without."
            return Verdict(master.id_of(name), Status.NOT_ATTEMPTED, message, "not attempted")
    return None


def help_html(master: Master, name: str, verdict: Verdict) -> str:
    exercise = master.exercise(name)
    code = f"<pre>{escape(master.source(name, exercise._solution))}</pre>"
    solution = f"{code}{mistune.html(master.reasoning(name))}"
    if verdict.status is Status.PASSED:
        return _folded("Compare with ours", solution)
    hints = "".join(str(mistune.html(hint)) for hint in exercise.hints)
    return _folded("A hint", hints + _folded("A solution", solution))


def _folded(summary: str, html: str) -> str:
    return (
        '<details class="tex2jax_ignore mathjax_ignore" style="margin:.4em 0 0 1.2em">'
        f"<summary>{summary}</summary>{html}</details>"
    )
