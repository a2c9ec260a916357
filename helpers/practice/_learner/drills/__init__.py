"""Quick-fire questions: a drill on one lesson, and a review of all that have been begun."""

from helpers._system import running_shell
from helpers.practice._learner.drills.catalogue import lesson_number
from helpers.practice._learner.drills.quiz import Quiz
from helpers.practice._learner.drills.text import play

__all__ = ["drill", "review"]


def drill(lesson: int | str, seed: int | str | None = None, *, text: bool = False) -> None:
    """Ask quick questions on a lesson, as in ``drill("02")``.

    Everyone who gives the same ``seed`` gets the same questions. Without one they are new each
    time, and the kinds that you missed last time come first. With ``text=True``, or where there
    are no widgets, the questions are printed and you answer at a prompt.
    """
    number = lesson_number(lesson)
    if isinstance(seed, bool) or not isinstance(seed, int | str | None):
        raise TypeError(f"seed must be an int or a str, not {type(seed).__name__}")
    _present(Quiz(number, seed), text)


def review(*, text: bool = False) -> None:
    """Ask a short, mixed round on the lessons that you have begun.

    What you missed comes first. What you got right returns after a day, then three, then a week,
    and so on. ``text=True`` is as for ``drill``.
    """
    quiz = Quiz()
    if quiz.question:
        _present(quiz, text)
    elif waits := quiz.history.days_until_due():
        when = "tomorrow" if min(waits) == 1 else f"in {min(waits)} days"
        print(f"Nothing is due for review today. Come back {when}.")
    else:
        print('There is nothing to review yet. Try an exercise, or a drill: drill("00").')


def _present(quiz: Quiz, text: bool) -> None:
    if text or not hasattr(running_shell(), "kernel"):
        play(quiz)
        return
    from IPython.display import display

    from helpers.practice._learner.drills.widget import DrillWidget

    display(DrillWidget(quiz))
