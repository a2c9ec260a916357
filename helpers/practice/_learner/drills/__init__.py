"""Quick-fire questions for each lesson of part one. A module per lesson holds its kinds."""

import secrets
from importlib.util import find_spec

from helpers._system import running_shell
from helpers.practice._learner.drills.catalogue import lesson_number
from helpers.practice._learner.drills.history import History
from helpers.practice._learner.drills.quiz import Quiz
from helpers.practice._learner.drills.text import play

__all__ = ["drill"]


def drill(lesson: int | str, seed: int | str | None = None, *, text: bool = False) -> None:
    """Ask quick questions on a lesson from 1 to 6, as in ``drill("02")``.

    Everyone who gives the same ``seed`` gets the same questions. Without one they are new each
    time, and the kinds that you missed last time come first. With ``text=True``, or where there
    are no widgets, the questions are printed and you answer at a prompt.
    """
    number = lesson_number(lesson)
    if isinstance(seed, bool) or not isinstance(seed, int | str | None):
        raise TypeError(f"seed must be an int or a str, not {type(seed).__name__}")
    fresh = seed is None
    quiz = Quiz(number, secrets.token_hex() if seed is None else seed, History(), weak_first=fresh)
    if text or not _can_show_widgets():
        play(quiz)
        return
    from IPython.display import display

    from helpers.practice._learner.drills.widget import DrillWidget

    display(DrillWidget(quiz).panel)


def _can_show_widgets() -> bool:
    return hasattr(running_shell(), "kernel") and find_spec("ipywidgets") is not None
