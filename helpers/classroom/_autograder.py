"""The program that Gradescope runs: it marks one submission and writes results.json."""

import json
import sys
from contextlib import closing
from pathlib import Path
from typing import Any

from helpers.classroom._assignment import Assignment
from helpers.classroom._marking.grader import NotebookGrader
from helpers.classroom._marks import ClassroomError, Limits, Marks, Outcome, Unreadable
from helpers.classroom._uploads import open_files

# Its containers have a share of one core, and less memory than a laptop.
_LIMITS = Limits(seconds=10, megabytes=512)
# Any other format renders HTML, and an exception's text is the student's to choose.
_SETTINGS = {
    "output_format": "text",
    "test_output_format": "text",
    "test_name_format": "text",
    "stdout_visibility": "hidden",
}


def _results(grader: NotebookGrader, marks: Marks) -> dict[str, Any]:
    """Verdicts wait for publication, or resubmitting would reveal the secret inputs."""
    if marks.outcome is not Outcome.GRADED:
        # Gradescope has no blank, and here the student can put it right.
        return {"score": 0, "output": f"{marks.reason} Hand in the assignment's notebook."}
    tests = [
        {
            "name": f"{item.title} ({item.id})",
            "score": marks.items[item.id].points or 0,
            "max_score": item.points,
            "output": grader.explain_as_text(item, marks.items[item.id]),
            "output_format": "text",
            "visibility": "after_published",
        }
        for item in grader.items
        if not item.question
    ]
    received = "Your notebook was read. Marks appear when your instructor publishes them."
    # Gradescope has no blank mark, so the student is told at once, and can hand in again.
    unmarked = [
        f"{item.id} cannot be run here as it is, and has no points yet. Change it, or tell staff."
        for item in grader.items
        if not item.question and marks.items[item.id].points is None
    ]
    results = {"output": "\n".join([received, *unmarked, *marks.notes]), "tests": tests}
    return results if tests else {**results, "score": 0}


def _mark(grader: NotebookGrader, folder: Path) -> Marks:
    try:
        with open_files(folder) as files:
            work = grader.choose(sorted(files, key=lambda file: file.modified))
    except (Unreadable, ClassroomError) as error:
        return Marks(Outcome.UNREADABLE, str(error))
    with closing(grader.marker(_LIMITS)) as marker:
        return marker.mark(work.content)


def _main(root: Path) -> None:
    grader = NotebookGrader(Assignment.load(root / "source"))
    marks = _mark(grader, root / "submission")
    path = root / "results" / "results.json"
    path.unlink(missing_ok=True)  # The student's code may have written one.
    if marks.outcome is Outcome.GRADER_FAILURE:
        # With no results Gradescope reports a failed autograder, which is the truth.
        sys.exit(f"The grader failed, and gave no mark. {marks.reason}")
    # Only staff see this. A hidden test would give the flag away, by hiding the student's total.
    for flag in marks.flags:
        print(f"Flagged: {flag!a}")
    for key, mark in marks.items.items():
        if mark.reason:
            print(f"{key}: {mark.reason!a}")
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(_SETTINGS | _results(grader, marks), indent=1), encoding="utf-8")


if __name__ == "__main__":
    _main(Path(sys.argv[1]))
