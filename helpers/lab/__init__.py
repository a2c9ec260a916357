"""What the lessons use: a connection, a clock, the story's events, races, questions and plots.

Names load on first use, so that ``connect`` does not wait for pandas, matplotlib or widgets.
"""

from typing import TYPE_CHECKING

from helpers._system import lazy_names

if TYPE_CHECKING:
    from helpers.lab._clock import Clock
    from helpers.lab._connect import backend, connect
    from helpers.lab._events import load_events
    from helpers.lab._listing import listing
    from helpers.lab._pick_file import pick_file
    from helpers.lab._predict import predict
    from helpers.lab._race import race
    from helpers.lab._recordings import recorded, remeasure

__all__ = [
    "Clock",
    "backend",
    "connect",
    "listing",
    "load_events",
    "pick_file",
    "predict",
    "race",
    "recorded",
    "remeasure",
]

__getattr__, __dir__ = lazy_names(__name__)
