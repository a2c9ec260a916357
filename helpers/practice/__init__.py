"""What the exercise notebooks use: checks, hints, solutions, drills and a view of your progress.

Names load on first use, so that the judge's process does not wait for IPython.
"""

from helpers.lab._lazy import lazy_names

_HOMES = {
    "check": "_notebook",
    "drill": "_drills",
    "hint": "_notebook",
    "progress": "_notebook",
    "solution": "_notebook",
    "use_master": "_notebook",
}

__all__ = ["check", "drill", "hint", "progress", "solution", "use_master"]

__getattr__, __dir__ = lazy_names(__name__, _HOMES)
