"""What the exercise notebooks use: checks, hints, solutions, drills and a view of your progress.

Names load on first use, so that the judge's process does not wait for IPython.
"""

from typing import TYPE_CHECKING

from helpers._system import lazy_names

if TYPE_CHECKING:
    from helpers.practice._learner import check, drill, hint, progress, review, solution, use_master

__all__ = ["check", "drill", "hint", "progress", "review", "solution", "use_master"]

__getattr__, __dir__ = lazy_names(__name__)
