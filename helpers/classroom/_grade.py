"""``keeping-score grade``, step by step."""

from pathlib import Path
from typing import Any

import click

from helpers.classroom._assignment import Assignment
from helpers.classroom._marking.grader import NotebookGrader
from helpers.classroom._marks import Grader
from helpers.classroom._projects.assignment import MANIFEST, ProjectAssignment
from helpers.classroom._projects.grader import ProjectGrader
from helpers.classroom._results.run import GradingRun, has_results, locked
from helpers.classroom._results.sheets import ADJUSTMENTS, Sheet


def grade(
    assignment: Path,
    submissions: Path | None,
    out: Path,
    gradebook: Path | None,
    groups: Path | None,
    adjustments: Path | None,
    jobs: int,
    fresh: bool,
    **settings: Any,
) -> None:
    """Only ``write_files`` changes a result, so a refused or interrupted run loses nothing."""
    if not submissions and not has_results(out):
        raise click.UsageError(f"{out} holds no results yet, so give SUBMISSIONS.")
    grader = _load_grader(assignment)
    new_adjustments = Sheet.read(ADJUSTMENTS, adjustments) if adjustments else None
    with locked(out):
        run = GradingRun(out, grader, settings)
        run.read_roster(gradebook, groups)
        if submissions:
            not_submissions = [assignment, *filter(None, [gradebook, groups, adjustments])]
            run.add_submissions(submissions, ignore=not_submissions)
        grades = run.compute_grades()  # A mistake in a sheet is found before the slow step.
        run.mark_attempts(grades, jobs, fresh)
        grades = run.compute_grades()

        editor = run.adjustments_editor(grades)
        editor.add_manual_edits(run.find_manual_edits(grades))
        editor.clear_marks_for_replaced_answers()
        if new_adjustments:
            editor.merge(new_adjustments)
        editor.add_blank_rows()

        run.record_scores(grades, editor.reported)
        run.write_files(grades, editor.sheet)
        run.print_summary(grades)


def _load_grader(folder: Path) -> Grader:
    if (folder / MANIFEST).is_file():
        return ProjectGrader(ProjectAssignment.load(folder))
    return NotebookGrader(Assignment.load(folder))
