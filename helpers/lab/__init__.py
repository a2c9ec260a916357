"""What the lessons use: a connection, a clock, the story's events, races, questions and plots.

Names load on first use, so that ``connect`` does not wait for pandas, matplotlib or widgets.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "Clock": "_clock",
    "backend": "_backends",
    "connect": "_backends",
    "load_events": "_events",
    "predict": "_predict",
    "race": "_race",
    "recorded": "_recordings",
    "remeasure": "_recordings",
}

__all__ = ["Clock", "backend", "connect", "load_events", "predict", "race", "recorded", "remeasure"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
