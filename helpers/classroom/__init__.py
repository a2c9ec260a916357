"""Assignments, grading and gradebooks. Use them through ``keeping-score assign`` and ``grade``."""

from typing import TYPE_CHECKING

from helpers._system import lazy_names

if TYPE_CHECKING:
    from helpers.classroom._assign import advice, assign
    from helpers.classroom._grade import grade
    from helpers.classroom._results.totals import totals
    from helpers.classroom._slides import write_slides
    from helpers.classroom._uploads import open_files

__all__ = ["advice", "assign", "grade", "open_files", "totals", "write_slides"]

__getattr__, __dir__ = lazy_names(__name__)
