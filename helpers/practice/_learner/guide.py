"""The IPython extension for notebooks in a work folder. ``kernel_startup.ipy`` loads it.

It defines ``check`` and the other practice functions, and in a lesson it moves the bookmark.
It never stops a cell from running. If a cell of the lesson fails because its sitting's first cell
has not run, one line says where that cell is.
"""

import os
import re
from difflib import get_close_matches
from html import escape
from pathlib import Path
from typing import Any

from IPython.core.error import UsageError
from IPython.display import display

from helpers import practice
from helpers._system import enclosing_work_folder, originals, running_notebook
from helpers.practice._learner.bookmark import Bookmark
from helpers.practice._learner.saved_notebook import Cell, Sitting, read_sittings, source_of

PRACTICE_FUNCTIONS = ("check", "drill", "hint", "progress", "review", "solution")


class LessonTracker:
    """Follows which sitting has been set up in this kernel.

    It reads the original of the lesson, so the learner may copy, split or delete cells.
    """

    def __init__(self, work_folder: Path, lesson: str) -> None:
        self._work_folder, self._lesson = work_folder, lesson
        self._sittings = read_sittings(originals(work_folder) / lesson)
        self._current: Sitting | None = None

    def after_cell(self, result: Any) -> None:
        if result is None or result.info is None:
            return
        source = result.info.raw_cell.strip()
        found = self._find(result.info.cell_id, source)
        if found is None:
            return
        sitting, cell = found
        if cell is sitting.setup:
            if result.success:
                self._current = sitting
                Bookmark(self._work_folder).move(self._lesson, finished=sitting.number - 1)
        elif sitting is self._current:
            if cell is sitting.last_required_cell:
                Bookmark(self._work_folder).move(self._lesson, finished=sitting.number)
        elif _needs_setup(result.error_in_exec, sitting, edited=source != source_of(cell)):
            _show_setup_note(sitting)

    def _find(self, cell_id: str | None, source: str) -> tuple[Sitting, Cell] | None:
        """The lesson's cell that ran. Not every editor sends the id that the file has."""
        cells = [(sitting, cell) for sitting in self._sittings for cell in sitting.cells]
        for sitting, cell in cells:
            if cell["id"] == cell_id:
                return sitting, cell
        # Two sittings may hold the same code. Take the first from the current sitting onwards.
        current = self._current.number if self._current else 1
        for sitting, cell in sorted(cells, key=lambda pair: pair[0].number < current):
            if source_of(cell) == source:
                return sitting, cell
        # A setup cell may have been edited too, or split and joined again.
        setups = {source_of(sitting.setup): sitting for sitting in self._sittings}
        for similar in get_close_matches(source, setups, n=1, cutoff=0.8):
            return setups[similar], setups[similar].setup
        return None


def _needs_setup(error: BaseException | None, sitting: Sitting, edited: bool) -> bool:
    """Whether the setup cell would cure ``error``. An edited cell may have a bug of its own."""
    if not isinstance(error, Exception):
        return False
    if not edited:
        return True
    if isinstance(error, NameError):
        return error.name in re.findall(r"\w+", source_of(sitting.setup))
    return isinstance(error, UsageError) and "%redis` not found" in str(error)


def _show_setup_note(sitting: Sitting) -> None:
    note = (
        f"This cell belongs to sitting {sitting.number}. Run that sitting's first code cell, "
        f"under “{sitting.heading}”, and continue from there."
    )
    style = "border-left:4px solid #e69f00;padding:4px 12px"
    html = f'<div class="ks-setup-note" style="{style}">{escape(note)}</div>'
    display({"text/plain": note, "text/html": html}, raw=True)


def load_ipython_extension(shell: Any) -> None:
    missing = [name for name in PRACTICE_FUNCTIONS if name not in shell.user_ns]
    shell.push({name: getattr(practice, name) for name in missing}, interactive=False)
    notebook, folder = running_notebook(), enclosing_work_folder()
    if notebook is None or folder is None or notebook.parent != folder / "notebooks":
        return
    # Lessons read and write files beside the notebook. VS Code may start the kernel elsewhere.
    os.chdir(notebook.parent)
    tracker = LessonTracker(folder, f"notebooks/{notebook.name}")
    shell.events.register("post_run_cell", tracker.after_cell)
