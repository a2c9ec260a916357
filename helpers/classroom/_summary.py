"""The class's results as text: grades.csv, and the lists of what needs attention."""

import csv
import io

from helpers.classroom._assignment import Assignment
from helpers.classroom._batch import Result
from helpers.classroom._text import printable, spreadsheet_text

#: A heading, and a line for each student under it.
Attention = dict[str, list[str]]


def grades_csv(assignment: Assignment, results: list[Result]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    exercises = [task.id for task in assignment.tasks]
    details = ["id", "late", "flags", "reason", "file", "feedback"]
    rows: list[list[object]] = [["student", "score", "max_score", "status", *exercises, *details]]
    for result in results:
        who = result.submission
        row = [who.student, result.score, assignment.max_score, result.outcome, *result.points]
        row += [who.id, "late" * who.late, "; ".join(result.flags), result.reason, result.file]
        rows.append([*row, f"feedback/{result.page}.html"])
    for cells in rows:
        writer.writerow(spreadsheet_text(c) if isinstance(c, str) else c for c in cells)
    # Excel garbles accents without a byte order mark, and simple scripts trip over one.
    return text.getvalue().encode("ascii" if text.getvalue().isascii() else "utf-8-sig")


def label(result: Result) -> str:
    who = result.submission
    return f"{who.student} ({who.id})" if who.id else who.student


def needing_attention(results: list[Result], from_gradebook: Attention) -> Attention:
    lists = {
        "No mark": [f"{label(r)}: {r.outcome}. {r.reason}" for r in results if r.score is None],
        "Flagged": [f"{label(r)}: {'; '.join(r.flags)}" for r in results if r.flags],
        "Duplicate": [
            f"{label(r)}: {r.notebooks} notebooks, of which {r.file} was marked"
            for r in results
            if r.notebooks > 1
        ],
        "Late": [label(r) for r in results if r.submission.late],
    }
    for heading, lines in from_gradebook.items():
        lists[heading] = [*lists.get(heading, []), *lines]
    return {heading: list(map(printable, lines)) for heading, lines in lists.items() if lines}
