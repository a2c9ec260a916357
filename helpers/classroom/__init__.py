"""Assignments, grading and gradebooks. Use them through ``keeping-score assign`` and ``grade``."""

from typing import TYPE_CHECKING

from helpers._system import lazy_names

if TYPE_CHECKING:
    from helpers.classroom._assign import assign, is_public
    from helpers.classroom._assignment import Assignment
    from helpers.classroom._marking.grader import NotebookGrader
    from helpers.classroom._projects.assignment import (
        ProjectAssignment,
        assign_project,
        names_the_project,
    )
    from helpers.classroom._projects.grader import ProjectGrader
    from helpers.classroom._results.results import Summary, open_results
    from helpers.classroom._results.totals import totals
    from helpers.classroom._slides import write_slides

__all__ = [
    "Assignment",
    "NotebookGrader",
    "ProjectAssignment",
    "ProjectGrader",
    "Summary",
    "assign",
    "assign_project",
    "is_public",
    "names_the_project",
    "open_results",
    "totals",
    "write_slides",
]

__getattr__, __dir__ = lazy_names(__name__)
