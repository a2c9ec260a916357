"""The program that Gradescope runs: it marks one submission and writes results.json."""

import json
import sys
from pathlib import Path
from typing import Any

from helpers.classroom._assignment import Assignment, ClassroomError
from helpers.classroom._feedback import for_student
from helpers.classroom._marking import Marker, Marks, Outcome
from helpers.classroom._notebook import NotANotebook, best_notebook
from helpers.classroom._process import Limits
from helpers.classroom._submissions import open_submissions
from helpers.practice._judge import verdict_text

# Its containers have a share of one core, and less memory than a laptop.
_LIMITS = Limits(seconds=10, megabytes=512)


def _results(assignment: Assignment, marks: Marks) -> dict[str, Any]:
    """Verdicts wait for publication, or resubmitting would map out the secret inputs."""
    if marks.outcome is not Outcome.GRADED:
        # Gradescope has no blank, and here the student can put it right.
        return {"score": 0, "output": f"{marks.reason} Hand in the assignment's notebook."}
    tests = [
        {
            "name": f"{task.exercise.title} ({task.id})",
            "score": points,
            "max_score": task.exercise.points,
            "output": verdict_text(for_student(task, verdict)),
            "visibility": "after_published",
        }
        for task, verdict, points in zip(
            assignment.tasks, marks.verdicts, marks.points(assignment), strict=True
        )
    ]
    if marks.flags:
        flagged = {"name": "Flagged", "output": "\n".join(marks.flags), "visibility": "hidden"}
        tests.append({**flagged, "score": 0, "max_score": 0})
    received = "Your notebook was read. Marks appear when your instructor publishes them."
    return {"output": "\n".join([received, *marks.notes]), "tests": tests}


def _mark(assignment: Assignment, folder: Path) -> Marks:
    try:
        with open_submissions(folder) as found:
            _, cells, _ = best_notebook([f for each in found for f in each.files], assignment)
    except (NotANotebook, ClassroomError) as error:
        return Marks(Outcome.UNREADABLE, str(error))
    marker = Marker(assignment, _LIMITS)
    try:
        return marker.mark(cells)
    finally:
        marker.close()


def _main(root: Path) -> None:
    assignment = Assignment.load(root / "source")
    marks = _mark(assignment, root / "submission")
    path = root / "results" / "results.json"
    path.unlink(missing_ok=True)  # Only the grader's word counts.
    if marks.outcome is Outcome.GRADER_FAILURE:
        # With no results Gradescope reports a failed autograder, which is the truth.
        sys.exit(f"The grader failed, and gave no mark. {marks.reason}")
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(_results(assignment, marks), indent=1), encoding="utf-8")


if __name__ == "__main__":
    _main(Path(sys.argv[1]))
