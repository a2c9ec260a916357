"""The functions that a learner calls."""

import inspect
import os
import sys
from collections.abc import Callable
from html import escape
from pathlib import Path
from typing import Any

import mistune

from helpers._system import (
    WithoutTraceback,
    enclosing_work_folder,
    escape_unprintable_output,
    running_notebook,
    running_shell,
)
from helpers.practice._authoring import (
    Master,
    MasterError,
    YourTurn,
    find_master,
    load_master,
    turn_masters,
)
from helpers.practice._judge import (
    Judge,
    NotebookJudge,
    Status,
    Verdict,
    verdict_html,
    verdict_text,
)
from helpers.practice._learner import your_turn
from helpers.practice._learner.cell_history import CellHistory, misspelling
from helpers.practice._learner.progress_file import unsaved, update_progress
from helpers.practice._learner.progress_report import ProgressReport

Record = dict[str, Any]

# JupyterLab marks a cell that has been edited since it ran, which the kernel may not know yet.
_IF_EDITED = (
    "<style>.jp-Cell.jp-mod-dirty + .jp-Cell .ks-edited {display:block !important}</style>"
    '<p class="ks-edited" style="display:none"><b>The cell above has changed since it last ran. '
    "Run it and check again: this verdict is for the code from before.</b></p>"
)
_NO_WORK_FOLDER = "This notebook is not in a work folder. `python start.py` makes one."

_judge: Judge = NotebookJudge()
_cells = CellHistory(running_shell())
_own_masters: dict[str, Path] = {}


class _NoSuchExercise(WithoutTraceback, MasterError):
    shows_its_name = False


class _Interrupted(WithoutTraceback, KeyboardInterrupt):
    """Still an interrupt, so that the cells that wait behind this one do not run."""

    shows_its_name = False


def check(exercise: str, answer: Callable[..., Any] | None = None) -> None:
    """Test your answer and show the verdict, as in ``check("01/top_players")``.

    The answer is your function of that name, unless you pass another. It runs against the judge's
    own server, so your data is not touched.
    """
    caller = sys._getframe(1)
    try:
        master, name = _find(exercise)
        is_turn = isinstance(master.exercise(name), YourTurn)
        stale = ""
        if answer is None:
            names = {**caller.f_globals, **caller.f_locals}
            answer, stale = names.get(name), _why_stale(master, name, names)
        if stale:
            verdict = Verdict(master.id_of(name), Status.JUDGE_FAILURE, stale)  # "Not checked"
        else:
            untouched = your_turn.untouched(master, name, answer) if is_turn else None
            verdict = untouched or _judge.check(master.path, name, answer)
    except KeyboardInterrupt:
        raise _Interrupted("The check was stopped. It does not count as an attempt.") from None

    text, html = verdict_text(verdict), verdict_html(verdict)
    if not stale and _cells.ran_earlier(name, answer):
        html = _IF_EDITED + html
    if is_turn:
        html += your_turn.help_html(master, name, verdict)
    if verdict.status not in (Status.NOT_ATTEMPTED, Status.JUDGE_FAILURE):
        passed = verdict.status is Status.PASSED
        if problem := _count_attempt(master, name, passed):
            text, html = f"{text}\n{problem}", f"{html}<p><b>{escape(problem)}</b></p>"
        elif passed:
            next_text, next_markdown = _next_step(master, name)
            text, html = f"{text}\n{next_text}", f"{html}{mistune.html(next_markdown)}"
    _show(text, {"text/html": html})


def hint(exercise: str) -> None:
    """Show the hints that you have had. Run its cell twice in a row to get one more."""
    master, name = _find(exercise)
    hints = master.exercise(name).hints
    if not hints:
        _show_markdown("This exercise comes without hints.")
        return

    def take_hint(record: Record) -> None:
        # Only a repeat asks for more, so that Run All gives nothing away.
        had = record.get("hints", 0)
        record["hints"] = min(had + 1 if had == 0 or _cells.is_repeat() else had, len(hints))

    record, problem = _update_record(master, name, take_hint)
    shown = hints[: record["hints"]]
    parts = [f"**Hint {n} of {len(hints)}.** {text}" for n, text in enumerate(shown, 1)]
    if len(shown) < len(hints):
        parts.append("For the next hint, run this cell again now.")
    elif master.exercise(name)._solution:
        parts.append(f'That was the last hint. `solution("{master.id_of(name)}")` shows an answer.')
    _show_markdown("\n\n".join([*parts, problem]).rstrip())


def solution(exercise: str) -> None:
    """Show an answer, and the reasoning behind it."""
    master, name = _find(exercise)
    answer = master.exercise(name)._solution
    if answer is None:
        _show_markdown("Solutions are switched off in this assignment.")
        return
    _show_markdown(f"```python\n{master.source(name, answer)}\n```\n\n{master.reasoning(name)}")
    _update_record(master, name, lambda record: record.update(saw_solution=True))


def progress() -> None:
    """Show what to do next, and what you have done in each lesson, in review and in the project."""
    try:
        report = ProgressReport(enclosing_work_folder(), running_notebook())
    except OSError as error:
        print(f"Your progress cannot be read: {error}")
        return
    _show(report.text(), {"text/markdown": report.markdown(_path_to_course())})


def use_master(path: str | Path) -> None:
    """Take exercises from this file too. It replaces the course's set of the same number.

    A relative path starts at the notebook's folder, or else at the kernel's.
    """
    notebook = running_notebook()
    places = [notebook.parent / path, Path(path)] if notebook else [Path(path)]
    if not (found := [place for place in places if place.exists()]):
        raise _NoSuchExercise(
            f"{path} is missing, so check() cannot test your answers to this assignment. "
            "Keep this notebook beside the checks folder that came with it, and run the cell again."
        )
    master = load_master(found[0])
    _own_masters[master.number] = master.path


def _find(exercise: str) -> tuple[Master, str]:
    if not isinstance(exercise, str):
        raise TypeError('name the exercise in quotes, as in "01/top_players"')
    number, slash, name = exercise.partition("/")
    if not slash:
        raise _NoSuchExercise(f'name an exercise by set and function, as in "01/{exercise}"')
    own = _own_masters.get(number) or _own_masters.get(number.zfill(2))
    try:
        master = turn_masters().get(number.zfill(2))
        if own or not master or name not in master.exercises:
            master = load_master(own) if own else find_master(number)
        master.exercise(name)
    except MasterError as error:
        raise _NoSuchExercise(error) from error
    return master, name


def _why_stale(master: Master, name: str, names: dict[str, Any]) -> str:
    """Why the value of ``name`` is not the answer that the learner wrote; or ""."""
    folder = enclosing_work_folder()
    exercise_file = folder / "exercises" / f"{master.path.stem}.ipynb" if folder else None
    reason = _cells.why_stale(name, master.exercises, exercise_file)
    if reason or name in names:
        return reason
    functions = [other for other, value in names.items() if inspect.isfunction(value)]
    return misspelling(name, functions, master.exercises)


def _count_attempt(master: Master, name: str, passed: bool) -> str:
    """Returns why it could not be saved, or ""."""

    def count(record: Record) -> None:
        record["attempts"] = record.get("attempts", 0) + 1
        record["passed"] = record.get("passed", False) or passed

    _, problem = _update_record(master, name, count)
    is_assignment = master.number in _own_masters
    if passed and not is_assignment and enclosing_work_folder() is None:
        return f"Your progress was not saved. {_NO_WORK_FOLDER}"
    return problem


def _update_record(
    master: Master, name: str, change: Callable[[Record], None]
) -> tuple[Record, str]:
    """Returns the changed record, and why it could not be saved or ""."""
    # An assignment's records last only until the kernel stops.
    folder = None if master.number in _own_masters else enclosing_work_folder()

    def update(saved: dict[str, Any]) -> None:
        change(saved["exercises"].setdefault(master.id_of(name), {}))
        if folder and not isinstance(master.exercise(name), YourTurn):
            saved["in_hand"] = master.number

    saved, problem = update_progress(folder, update)
    return saved["exercises"][master.id_of(name)], problem


def _next_step(master: Master, name: str) -> tuple[str, str]:
    """What follows a pass, as text and as Markdown."""
    if isinstance(master.exercise(name), YourTurn):
        text = "Next: continue with the lesson."
    elif master.number in _own_masters:
        ids, records = map(master.id_of, master.exercises), unsaved["exercises"]
        left = [key for key in ids if not records.get(key, {}).get("passed")]
        text = f"Next: {left[0]}" if left else "You have passed every check in this set."
    else:
        exercise_file = Path("exercises", f"{master.path.stem}.ipynb")
        report = ProgressReport(enclosing_work_folder(), exercise_file, just_passed=name)
        return report.next_step(), report.next_step(_path_to_course())
    return text, text


def _path_to_course() -> str:
    """From the running notebook's folder to the one that holds notebooks/ and exercises/."""
    folder, notebook = enclosing_work_folder(), running_notebook()
    if folder and notebook and notebook.is_relative_to(folder):
        return Path(os.path.relpath(folder, notebook.parent)).as_posix()
    return ".."


def _show_markdown(text: str) -> None:
    _show(text, {"text/markdown": text})


def _show(text: str, rich: dict[str, str]) -> None:
    if running_shell():
        from IPython.display import display

        display({"text/plain": text, **rich}, raw=True)
    else:
        escape_unprintable_output()
        print(text)
