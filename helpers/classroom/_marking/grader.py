"""The ``Grader`` for an assignment of notebooks, and what it tells a student."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import replace
from html import escape

from helpers.classroom._assignment import Assignment, Task
from helpers.classroom._markdown import markdown_html
from helpers.classroom._marking import similarity
from helpers.classroom._marking.marker import NotebookMarker
from helpers.classroom._marking.notebook import (
    MAX_ANSWER_CHARACTERS,
    Notebook,
    SavedCell,
    best_notebook,
)
from helpers.classroom._marks import File, Item, Limits, Mark, Marks, SubmittedWork, WrittenAnswer
from helpers.practice._judge import Status, Verdict, verdict_html, verdict_text

_UNMARKED = "This could not be marked automatically. Your instructor has been told why."
_HIDDEN = "Your function failed a check that is not in the handout: {}."
_HIDDEN_ADVICE = "Read the prompt again for a case that the handout's checks do not try."
_MAX_PICTURES = 50
_DATA_URL = re.compile(r"data:image/[\w+]+;base64,[\w+/=]+")
_CONSTANT = "A function that always gives the same result, and stores nothing right, earns nothing."
_STARTER = "Checks that the starter already passes earn nothing."


class NotebookGrader:
    """What it tells a student holds no solution, no check's source and no flag."""

    suffix = ".ipynb"

    def __init__(self, assignment: Assignment) -> None:
        self._assignment = assignment
        self._tasks = {task.id: task for task in assignment.tasks}
        self.title, self.items = assignment.title, assignment.items
        self.identity = hashlib.sha256(assignment.seed.encode()).hexdigest()
        self.fingerprint = assignment.fingerprint()

    def choose(self, files: list[File]) -> SubmittedWork:
        return best_notebook(files, self._assignment)

    def marker(self, limits: Limits) -> NotebookMarker:
        return NotebookMarker(self._assignment, limits)

    def written_answers(self, content: bytes) -> dict[str, WrittenAnswer]:
        notebook, found = Notebook(content, self._assignment), {}
        for question in self._assignment.questions:
            cells = notebook.answer(question) or notebook.misplaced_answer(question)
            # The exercises that the question names, or else all of its set.
            names = [task.name for task in self._assignment.tasks]
            named = [name for name in names if f"`{name}" in question.item.question]
            about = named or self._assignment.sets.get(question.master, [])
            found[question.id] = WrittenAnswer(_html(cells), notebook.code_for(about))
        return found

    def compare(self, marks: Mapping[str, Marks]) -> dict[str, list[str]]:
        return similarity.to_each_other(self._assignment, marks)

    def explain(self, item: Item, mark: Mark, reveal_hidden: bool) -> str:
        if "verdict" not in mark.detail:
            return ""
        verdict, lines = self._for_student(self._tasks[item.id], mark, reveal_hidden)
        return verdict_html(verdict) + f"<p>{'<br>'.join(map(escape, lines))}</p>"

    def explain_as_text(self, item: Item, mark: Mark) -> str:
        verdict, lines = self._for_student(self._tasks[item.id], mark, reveal_hidden=False)
        return "\n".join([verdict_text(verdict), "", *lines]).strip()

    def _for_student(
        self, task: Task, mark: Mark, reveal_hidden: bool
    ) -> tuple[Verdict, list[str]]:
        """The verdict, and lines that explain any partial credit."""
        verdict = Verdict.from_dict(mark.detail["verdict"])
        if mark.points is None:  # The reason may quote a master, or a hidden check's inputs.
            return Verdict(task.id, Status.JUDGE_FAILURE, _UNMARKED), []
        lines = []
        is_partly_right = verdict.passed_at and verdict.status is not Status.PASSED
        if is_partly_right and self._assignment.gives_partial_credit:
            lines = [_CONSTANT] if verdict.constant else _credit_by_check(task, verdict, mark)
            verdict = replace(verdict, passed=[])
        if verdict.check in task.hidden_titles and not reveal_hidden:
            # Even an exception's text could contain the hidden inputs.
            message = _HIDDEN.format(verdict.check)
            verdict = Verdict(task.id, verdict.status, message, advice=_HIDDEN_ADVICE)
        return verdict, lines


def _credit_by_check(task: Task, verdict: Verdict, mark: Mark) -> list[str]:
    checks = task.exercise._checks
    lines = ["Your points come from these checks:"]
    for at, check in enumerate(checks):
        weight = f" (weight {check.weight:g})" if len({c.weight for c in checks}) > 1 else ""
        lines.append(f"{'✓' if at in verdict.passed_at else '✗'} {check.title}{weight}")
    passed = sum(check.weight for at, check in enumerate(checks) if at in verdict.passed_at)
    if mark.points != round(task.item.points * passed / sum(c.weight for c in checks), 2):
        lines.append(_STARTER)
    return lines


def _html(cells: list[SavedCell]) -> str:
    parts, room = [], MAX_ANSWER_CHARACTERS
    for cell in cells:
        # Colab puts a pasted picture in the text, where it must not count as writing.
        text, pictures = cell.source, dict(cell.pictures)
        for number, url in enumerate(_DATA_URL.findall(text)[:_MAX_PICTURES]):
            pictures[f"pasted-{number}"] = url
            text = text.replace(url, f"pasted-{number}", 1)
        if cell.is_code:
            parts.append(f"<pre><code>{escape(text[:room])}</code></pre>")
        else:
            parts.append(markdown_html(text[:room], pictures))
        if (room := room - len(text)) < 0:
            parts.append(f"<p><b>Only {MAX_ANSWER_CHARACTERS:,} characters are shown.</b></p>")
            break
    return "".join(parts)
