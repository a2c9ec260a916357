"""What the lessons use: a connection, a clock, the story's events, races, questions and plots.

Names load on first use, so that ``connect`` does not wait for pandas, matplotlib or widgets.
"""

from helpers.lab._lazy import lazy_names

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

__getattr__, __dir__ = lazy_names(__name__, _HOMES)
