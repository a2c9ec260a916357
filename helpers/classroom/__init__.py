"""Assignments, grading and gradebooks. Use them through ``keeping-score assign`` and ``grade``."""

from typing import TYPE_CHECKING

from helpers._system import lazy_names

if TYPE_CHECKING:
    from helpers.classroom._assign import assign, is_public
    from helpers.classroom._assignment import Assignment
    from helpers.classroom._batch import Batch, Result
    from helpers.classroom._gradebook import Gradebook
    from helpers.classroom._marking import Outcome
    from helpers.classroom._process import Limits
    from helpers.classroom._report import report_page
    from helpers.classroom._submissions import Submission, open_submissions
    from helpers.classroom._summary import grades_csv, needing_attention

__all__ = [
    "Assignment",
    "Batch",
    "Gradebook",
    "Limits",
    "Outcome",
    "Result",
    "Submission",
    "assign",
    "grades_csv",
    "is_public",
    "needing_attention",
    "open_submissions",
    "report_page",
]

__getattr__, __dir__ = lazy_names(__name__)
