"""What the checker found in one stage, and how that is shown."""

from dataclasses import dataclass, field
from html import escape
from textwrap import indent
from typing import Any, Self

from helpers._system import Step, timeline_html, timeline_text

NAMES = ("worker A", "worker B", "checker")
CHECKER = 2


@dataclass
class Result:
    """``dataclasses.asdict`` gives a stage's entry in the JSON report."""

    number: int
    title: str
    passed: bool
    #: The title of the test that failed.
    test: str = ""
    #: start, answer, budget, hang, flood, crash or recovery. Or checker: the service may be right.
    kind: str = ""
    message: str = ""
    advice: str = ""
    history: list[Step] = field(default_factory=list)
    commands: list[Step] = field(default_factory=list)
    log: str = ""

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        steps = {name: [Step(*step) for step in data[name]] for name in ("history", "commands")}
        return cls(**{**data, **steps})


def _timelines(result: Result) -> list[tuple[str, list[Step]]]:
    both = [("The history", result.history), ("What your service sent Redis", result.commands)]
    return [(heading, steps) for heading, steps in both if steps]


def result_text(result: Result) -> str:
    """A failure, for a terminal. The verdict comes last, where the reader's eye is."""
    parts = [f"The end of its log:\n{indent(result.log, '  ')}"] * bool(result.log)
    for heading, steps in reversed(_timelines(result)):
        parts.append(f"{heading}:\n{indent(timeline_text(NAMES, steps), '  ')}")
    verdict = [result.test and f"Failed: {result.test}.", result.message, result.advice]
    return "\n\n".join([*parts, "\n".join(filter(None, verdict))])


def result_html(result: Result) -> str:
    verdict = [result.test and f"Failed: {result.test}.", result.message, result.advice]
    parts = [f"<p>{escape(line)}</p>" for line in verdict if line]
    folded = [(heading, timeline_html(NAMES, steps)) for heading, steps in _timelines(result)]
    folded += [("The end of its log", f"<pre>{escape(result.log)}</pre>")] * bool(result.log)
    parts += [f"<details><summary>{heading}</summary>{body}</details>" for heading, body in folded]
    return "".join(parts)
