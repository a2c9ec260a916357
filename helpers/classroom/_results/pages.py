"""The tables and pages that are written from the grades, except the class report."""

import base64
import hashlib
from collections.abc import Mapping
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from helpers.classroom._markdown import markdown_html
from helpers.classroom._marks import Grader, WrittenAnswer
from helpers.classroom._results.adjustments import answer_key, points_and_comment
from helpers.classroom._results.grades import TOTAL, StudentGrade
from helpers.classroom._results.lateness import LatePolicy
from helpers.classroom._results.record import Record
from helpers.classroom._results.sheets import csv_bytes
from helpers.classroom._text import count_of, format_points, safe_file_name

#: By the path of a notebook's copy, and then by the question's id.
WrittenAnswers = Mapping[str, Mapping[str, WrittenAnswer]]

_TEMPLATES = Environment(
    loader=PackageLoader("helpers.classroom"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(format_points=format_points, markdown=markdown_html, count_of=count_of)


def render(template: str, **values: object) -> bytes:
    # A student's text may hold half of a surrogate pair.
    return _TEMPLATES.get_template(template).render(values).encode("utf-8", "replace")


def feedback_page(
    grader: Grader, record: Record, student: StudentGrade, answers: WrittenAnswers
) -> bytes:
    return render(
        "feedback.html",
        record=record,
        grader=grader,
        student=student,
        total=student.adjustments.get(TOTAL),
        policy=LatePolicy.of(record.settings),
        items=[
            each for each in grader.items if student.mark(each) or each.id in student.adjustments
        ],
        answers=answers.get(student.attempt.copy, {}) if student.attempt else {},
    )


def marking_page(
    grader: Grader, record: Record, students: list[StudentGrade], answers: WrittenAnswers
) -> bytes:
    """A group's answer is there once."""
    authors = {each.group or each.label: each for each in students if each.attempt}
    questions = {}
    for item in filter(lambda item: item.question, grader.items):
        questions[item] = [
            {
                "author": author,
                "key": answer_key(record, student, item),
                "notebook": student.attempt.copy,
                "mark": student.mark(item),
                "answer": answers.get(student.attempt.copy, {}).get(item.id),
                "given": points_and_comment(
                    (student.shared if student.group else student.own).get(item.id)
                ),
            }
            for author, student in authors.items()
            if student.attempt and student.mark(item)
        ]
    script = files("helpers.classroom").joinpath("templates/marking.js").read_text("utf-8")
    return render(
        "answers.html",
        title=record.title,
        file_name=f"{safe_file_name(record.title)}-marks.csv",
        questions=questions,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def grades_csv(
    grader: Grader, students: list[StudentGrade], flags: Mapping[StudentGrade, list[str]]
) -> bytes:
    max_score = format_points(sum(item.points for item in grader.items))
    header = ["student", "score", "max_score", "status", *(item.id for item in grader.items)]
    header += ["id", "late", "flags", "reason", "file", "feedback", "group", "penalty", "adjusted"]
    rows = [header]
    for student in students:
        reasons = [student.marks.reason] if student.marks else []
        if student.match:
            reasons.append(student.match.problem)
        for item in grader.items:
            if (mark := student.mark(item)) and mark.reason and student.points(item) == mark.points:
                reasons.append(f"{item.id}: {mark.reason}")
        row = [student.name, format_points(student.score), max_score, student.status]
        row += [format_points(student.points(item)) for item in grader.items]
        row += [student.id, "late" if student.days_late else "", "; ".join(flags[student])]
        row += ["; ".join(filter(None, reasons)), student.attempt.file if student.attempt else ""]
        row += [f"feedback/{student.page}.html", student.group]
        rows.append([*row, format_points(student.penalty or None), " ".join(student.adjusted)])
    return csv_bytes(rows)


def attempts_csv(students: list[StudentGrade]) -> bytes:
    """Each attempt's points are the grader's own, before adjustments and lateness."""
    rows = [["student", "id", "run", "counts", "points", "status", "handed_in", "file", "copy"]]
    for student in students:
        for attempt in student.matches:
            assert attempt.marks
            points = [mark.points or 0 for mark in attempt.marks.items.values()]
            counts = "yes" if attempt is student.attempt else "no"
            row = [student.name, student.id, str(attempt.run), counts]
            row += [format_points(sum(points) if points else None), attempt.marks.outcome.value]
            rows.append([*row, attempt.time, attempt.file, attempt.copy])
    return csv_bytes(rows)
