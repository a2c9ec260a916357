"""What the checker found in one stage, and how that is shown."""

from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum
from html import escape
from textwrap import indent
from typing import Any, NamedTuple, Self

from helpers._system import Step, timeline_html, timeline_text

NAMES = ("worker A", "worker B", "checker")
CHECKER = 2


class Problem(StrEnum):
    """Why a stage failed. The values are stored in marks, and written by ``--json``."""

    NONE = ""
    START = "start"
    ANSWER = "answer"
    BUDGET = "budget"
    HANG = "hang"
    FLOOD = "flood"
    CRASH = "crash"
    RECOVERY = "recovery"
    #: The checker could not finish, so the service may be right.
    CHECKER = "checker"


class Usage(NamedTuple):
    #: A route, or what Redis stores.
    subject: str
    #: commands, values or items.
    unit: str
    used: int
    budget: int | None

    def __str__(self) -> str:
        unit = self.unit.removesuffix("s") if self.used == 1 else self.unit
        limit = f"budget {self.budget}" if self.budget else "the most of any request; no budget"
        return f"{self.subject}: {self.used:,} {unit} ({limit})"


@dataclass
class Result:
    """``dataclasses.asdict`` gives a stage's entry in the JSON report."""

    number: int
    title: str
    passed: bool
    #: The title of the test that failed.
    test: str = ""
    kind: Problem = Problem.NONE
    message: str = ""
    advice: str = ""
    history: list[Step] = field(default_factory=list)
    commands: list[Step] = field(default_factory=list)
    log: str = ""
    #: For a stage that passed, the most that it used of each budget.
    usage: list[Usage] = field(default_factory=list)
    #: For a stage that passed, how often each kind of race or fault happened.
    faults: dict[str, int] = field(default_factory=dict)

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        steps = {name: [Step(*step) for step in data[name]] for name in ("history", "commands")}
        usage = [Usage(*row) for row in data.get("usage", [])]
        return cls(**{**data, **steps, "usage": usage, "kind": Problem(data["kind"])})


def _timelines(result: Result) -> list[tuple[str, list[Step]]]:
    both = [("The history", result.history), ("What your service sent Redis", result.commands)]
    return [(heading, steps) for heading, steps in both if steps]


def result_text(result: Result) -> str:
    """A failure, for a terminal. The verdict comes last, where the reader's eye is."""
    parts = [f"The end of its log:\n{indent(result.log, '  ')}"] if result.log else []
    for heading, steps in reversed(_timelines(result)):
        parts.append(f"{heading}:\n{indent(timeline_text(NAMES, steps), '  ')}")
    verdict = [result.test and f"Failed: {result.test}.", result.message, result.advice]
    return "\n\n".join([*parts, "\n".join(filter(None, verdict))])


def report_markdown(results: list[Result], date: str) -> str:
    """What a service that passed every stage has survived, and what it used of its budgets."""
    faults: Counter[str] = Counter()
    for result in results:
        faults.update(result.faults)
    lines = [
        "# The backend of Puffin Dash: the checker's report",
        "",
        f"On {date}, this service passed all {len(results)} stages of the final project of Keeping",
        "Score. Two workers shared one Redis, and their answers were compared with a model of the",
        "game. The checker writes this file again each time that all the stages pass.",
        "",
        "| Race or fault | Times survived |",
        "| --- | ---: |",
        *(f"| {fault} | {times:,} |" for fault, times in faults.items()),
        "",
        "| Stage | Highest use |",
        "| --- | --- |",
    ]
    for result in results:
        usage = "; ".join(map(str, result.usage))
        lines.append(f"| {result.number}. {result.title} | {usage} |")
    return "\n".join(lines) + "\n"


def result_html(result: Result) -> str:
    verdict = [result.test and f"Failed: {result.test}.", result.message, result.advice]
    parts = [f"<p>{escape(line)}</p>" for line in verdict if line]
    folded = [(heading, timeline_html(NAMES, steps)) for heading, steps in _timelines(result)]
    if result.log:
        folded.append(("The end of its log", f"<pre>{escape(result.log)}</pre>"))
    parts += [f"<details><summary>{heading}</summary>{body}</details>" for heading, body in folded]
    return "".join(parts)
