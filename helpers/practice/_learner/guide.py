"""An IPython extension that follows a learner through a lesson in their work folder.

It keeps the bookmark, stops a cell whose sitting has not begun, and says why when a cell shows
something other than what the lesson's text describes.
"""

import ast
from html import escape
from pathlib import Path
from typing import Any

from IPython.core.error import InputRejected
from IPython.display import display

from helpers._system import WithoutTraceback, course_root, lessons
from helpers.practice._learner.saved_notebook import Cell, open_notebook, source_of, tags_of
from helpers.practice._learner.sittings import Sitting, leave_bookmark, read_sittings


class SittingNotBegun(WithoutTraceback, InputRejected):
    shows_its_name = False


class Guide(ast.NodeTransformer):
    def __init__(self, shell: Any, lesson: Path) -> None:
        self._shell, self._lesson = shell, lesson
        originals = read_sittings(course_root() / "notebooks" / lesson.name)
        self._originals = {cell["id"]: cell for sitting in originals for cell in sitting.cells}
        self._sittings, self._begun = read_sittings(lesson), 0
        #: Where the running cell is, if it is one of the lesson's.
        self._place: tuple[Sitting, int] | None = None
        self._refusal = ""
        #: The position that was run last, and how the learner first left the lesson's path.
        self._last, self._detour = 0, ""

    def before_cell(self, info: Any) -> None:
        source, self._refusal = info.raw_cell.strip(), ""
        self._outputs_before = {count: len(outputs) for count, outputs in self._history.items()}
        # JupyterLab saves in place, so the file may be half written at this moment.
        self._sittings = read_sittings(self._lesson) or self._sittings
        self._place = self._find(info.cell_id, source)
        if self._place is None:
            self._detour = self._detour or "a cell of your own has run"
            if not self._sittings:
                self._mark(1)
            return
        sitting, position = self._place
        if position == 0:
            self._begun, self._last, self._detour = sitting.number, 0, ""
        elif sitting.number != self._begun:
            self._refusal = (
                f"Not run. First run the cell that begins this sitting, under “{sitting.heading}”, "
                "and go on from there."
            )
            return
        self._follow(sitting.cells, position, source)

    def visit(self, node: ast.AST) -> ast.AST:
        """IPython lets only an AST transformer stop a cell."""
        refusal, self._refusal = self._refusal, ""
        if refusal:
            self._place = None
            raise SittingNotBegun(refusal)
        return node

    def after_cell(self, result: Any) -> None:
        place, self._place = self._place, None
        if place is None or result is None:
            return
        sitting, position = place
        finished = position == len(sitting.cells) - 1 and sitting is not self._sittings[-1]
        self._mark(sitting.number + finished)
        if position == 0 and not result.success:
            self._begun = 0
        original = self._originals.get(sitting.cells[position]["id"])
        if self._detour and original and self._contradicts(original, result):
            note = (
                f"This is not what the text describes, because {self._detour}. To get back in "
                "step, select this cell, choose Run ▸ Run All Above Selected Cell, then run it."
            )
            style = "border-left:4px solid #e69f00;padding:4px 12px"
            html = f'<div class="ks-out-of-step" style="{style}">{escape(note)}</div>'
            display({"text/plain": note, "text/html": html}, raw=True)

    def _mark(self, sitting: int) -> None:
        leave_bookmark(self._lesson.parents[1], self._lesson, sitting)

    @property
    def _history(self) -> dict[int, list[Any]]:
        return dict(self._shell.history_manager.outputs)

    def _find(self, cell_id: str | None, source: str) -> tuple[Sitting, int] | None:
        places = [(s, position) for s in self._sittings for position in range(len(s.cells))]
        found = [(s, position) for s, position in places if s.cells[position]["id"] == cell_id]
        # A first cell that was cut and pasted has a new id, which the file lacks until it is saved.
        found += [(s, 0) for s in self._sittings if source_of(s.cells[0]) == source]
        return found[0] if found else None

    def _follow(self, cells: list[Cell], position: int, source: str) -> None:
        cell = cells[position]
        if "your-turn" in tags_of(cell):  # It is there to be changed, run again or skipped.
            return
        # Picking an answer selects its question, which Shift+Enter then runs again.
        if position and position <= self._last - ("predict(" in source):
            detour = "a cell has run twice, or after later ones"
        elif any("your-turn" not in tags_of(each) for each in cells[self._last + 1 : position]):
            detour = "a cell above was skipped"
        else:
            changed = source != source_of(self._originals.get(cell["id"], cell))
            detour = "you changed a cell above" * changed
        self._last, self._detour = max(self._last, position), self._detour or detour

    def _contradicts(self, original: Cell, result: Any) -> bool:
        if source_of(original) != result.info.raw_cell.strip() or "your-turn" in tags_of(original):
            return False
        if not result.success:
            return not isinstance(result.error_in_exec, KeyboardInterrupt)
        if "nbval-ignore-output" in tags_of(original):
            return False
        bundles = [
            output.bundle
            for count, outputs in self._history.items()
            for output in outputs[self._outputs_before.get(count, 0) :]
        ]
        printed = "".join(text for bundle in bundles for text in bundle.get("stream", []))
        shown = {bundle.get("text/plain") for bundle in bundles}
        saved = original["outputs"]
        saved_print = "".join(text for output in saved for text in output.get("text", []))
        saved_shown = {
            "".join(output["data"]["text/plain"]) for output in saved if "data" in output
        }
        return printed != saved_print or not saved_shown <= shown


def load_ipython_extension(shell: Any) -> None:
    notebook = open_notebook()
    if notebook is None or notebook.name not in [original.name for original in lessons()]:
        return
    guide = Guide(shell, Path.cwd() / notebook.name)
    shell.display_pub.store_display_history = True
    shell.events.register("pre_run_cell", guide.before_cell)
    shell.events.register("post_run_cell", guide.after_cell)
    shell.ast_transformers.append(guide)
