"""The functions that a learner calls."""

import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from helpers._system import enclosing_work_folder, running_shell
from helpers.practice._authoring import Master, MasterError, find_master, load_master
from helpers.practice._judge import Judge, Status, verdict_html, verdict_text
from helpers.practice._learner.progress_file import ProgressFile, summary

_judge = Judge()
_own_masters: dict[str, Path] = {}
# Progress that has no work folder to go to lasts as long as the kernel.
_unsaved: dict[str, dict[str, Any]] = {}
_hints_shown: dict[str, int] = {}


def check(exercise: str, answer: Callable[..., Any] | None = None) -> None:
    """Test your answer and show the verdict, as in ``check("01/top_players")``.

    The answer is your function of that name, unless you pass another. It runs against the judge's
    own server, so your data is not touched.
    """
    master, name = _find(exercise)
    if answer is None:
        caller = sys._getframe(1)
        answer = caller.f_locals.get(name, caller.f_globals.get(name))
    verdict = _judge.check(master.path, name, answer)
    _show(verdict_text(verdict), {"text/html": verdict_html(verdict)})
    if verdict.status not in (Status.NOT_ATTEMPTED, Status.JUDGE_FAILURE):
        with _record(master, name) as record:
            record["attempts"] = record.get("attempts", 0) + 1
            record["passed"] = record.get("passed", False) or verdict.status is Status.PASSED


def hint(exercise: str) -> None:
    """Show one more hint each time, below those that you have had."""
    master, name = _find(exercise)
    hints, key = master.exercise(name).hints, master.id_of(name)
    if not hints:
        _show_markdown("This exercise comes without hints.")
        return
    shown = _hints_shown[key] = min(_hints_shown.get(key, 0) + 1, len(hints))
    parts = [f"**Hint {n} of {len(hints)}.** {text}" for n, text in enumerate(hints[:shown], 1)]
    if shown < len(hints):
        parts.append("Run this again for the next hint.")
    elif master.exercise(name)._solution:
        parts.append(f'That was the last hint. `solution("{key}")` shows an answer.')
    _show_markdown("\n\n".join(parts))
    with _record(master, name) as record:
        record["hints"] = max(record.get("hints", 0), shown)


def solution(exercise: str) -> None:
    """Show an answer, and the reasoning behind it."""
    master, name = _find(exercise)
    answer = master.exercise(name)._solution
    if answer is None:
        _show_markdown("Solutions are switched off in this assignment.")
        return
    _show_markdown(f"```python\n{master.source(name, answer)}\n```\n\n{master.reasoning(name)}")
    with _record(master, name) as record:
        record["saw_solution"] = True


def progress() -> None:
    """Show which exercises you have passed, and which comes next."""
    folder = enclosing_work_folder()
    if folder is None:
        print(summary(_unsaved))
        print("This notebook is not in a work folder, so progress lasts until the kernel stops.")
        return
    try:
        print(summary(ProgressFile(folder).read()["exercises"]))
    except OSError as error:
        print(f"Your progress cannot be read: {error}")


def use_master(path: str | Path) -> None:
    """Take exercises from this file too. It replaces the course's set of the same number."""
    master = load_master(path)
    _own_masters[master.number] = master.path


def _find(exercise: str) -> tuple[Master, str]:
    if not isinstance(exercise, str):
        raise TypeError('name the exercise in quotes, as in "01/top_players"')
    number, slash, name = exercise.partition("/")
    if not slash:
        raise MasterError(f'name an exercise by set and function, as in "01/{exercise}"')
    own = _own_masters.get(number) or _own_masters.get(number.zfill(2))
    master = load_master(own) if own else find_master(number)
    master.exercise(name)
    return master, name


@contextmanager
def _record(master: Master, name: str) -> Iterator[dict[str, Any]]:
    """One exercise's record, to change. A file that cannot be saved never spoils a check."""
    folder = None if master.number in _own_masters else enclosing_work_folder()
    with ExitStack() as stack:
        records = _unsaved
        if folder:
            with _warn_if_unsaved():
                records = stack.enter_context(ProgressFile(folder).editing())["exercises"]
        yield records.setdefault(master.id_of(name), {})
        with _warn_if_unsaved():
            stack.close()


@contextmanager
def _warn_if_unsaved() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        warnings.warn(f"Your progress was not saved: {error}", stacklevel=1)


def _show_markdown(text: str) -> None:
    _show(text, {"text/markdown": text})


def _show(text: str, rich: dict[str, str]) -> None:
    if running_shell():
        from IPython.display import display

        display({"text/plain": text, **rich}, raw=True)
    else:
        print(text)
