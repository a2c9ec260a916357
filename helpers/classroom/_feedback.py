"""What a student is told. It holds no solution, no check's source and no flag."""

from dataclasses import replace

from jinja2 import Environment, PackageLoader, StrictUndefined

from helpers.classroom._assignment import Assignment, Task
from helpers.classroom._marking import Marks, Outcome
from helpers.practice._judge import Status, Verdict, verdict_html

_TEMPLATES = Environment(
    loader=PackageLoader("helpers.classroom"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_UNMARKED = "This could not be marked, through no fault of yours. Your instructor has the reason."
_HIDDEN = "Your function failed a check that is not in the handout."
_HIDDEN_ADVICE = "Read the prompt again for a case that the handout's checks do not try."


def render(template: str, **values: object) -> bytes:
    # A student's text may hold half of a surrogate pair.
    return _TEMPLATES.get_template(template).render(values).encode("utf-8", "replace")


def for_student(task: Task, verdict: Verdict, reveal_hidden: bool = False) -> Verdict:
    if verdict.status is Status.JUDGE_FAILURE:
        return Verdict(task.id, verdict.status, _UNMARKED)  # The reason may quote the master.
    if reveal_hidden:
        return verdict
    hidden = task.hidden_titles
    passed = [line for line in verdict.passed if line.rpartition(" (")[0] not in hidden]
    if verdict.check in hidden:
        # Even an exception's text could carry the hidden inputs out.
        return Verdict(task.id, verdict.status, _HIDDEN, advice=_HIDDEN_ADVICE, passed=passed)
    return replace(verdict, passed=passed)


def feedback_page(assignment: Assignment, student: str, marks: Marks, reveal_hidden: bool) -> bytes:
    rows = zip(assignment.tasks, marks.verdicts, marks.points(assignment), strict=False)
    return render(
        "feedback.html",
        assignment=assignment,
        student=student,
        score=marks.score(assignment),
        reason=_UNMARKED if marks.outcome is Outcome.GRADER_FAILURE else marks.reason,
        notes=marks.notes,
        exercises=[
            (task, points, verdict.status, verdict_html(for_student(task, verdict, reveal_hidden)))
            for task, verdict, points in rows
        ],
    )
