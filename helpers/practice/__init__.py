"""What the exercise notebooks use: checks, hints, solutions, drills and a view of your progress.

Names load on first use, so that the judge's process does not wait for IPython.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "check": "_notebook",
    "drill": "_drills",
    "hint": "_notebook",
    "progress": "_notebook",
    "solution": "_notebook",
    "use_master": "_notebook",
}

__all__ = ["check", "drill", "hint", "progress", "solution", "use_master"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
