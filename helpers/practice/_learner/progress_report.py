"""What ``progress`` shows: the next step, and then a row for each lesson."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from helpers._system import followed_edition, lessons, matching, number_of, originals
from helpers.practice._authoring import Master, load_master, master_paths, turn_masters
from helpers.practice._learner.bookmark import Bookmark
from helpers.practice._learner.progress_file import read_progress, stages_passed
from helpers.practice._learner.saved_notebook import read_cells, read_sittings, source_of

#: A lesson's number, and one of its two notebooks. Steps sort in the order of the course.
Step = tuple[str, int]
LESSON, EXERCISES = 0, 1
_COLUMNS = ["Lesson", "Sittings", "Turns", "Exercises"]
_LEGEND = "● done, ◐ tried, ○ not started"


@dataclass
class Link:
    text: str
    #: A path in the work folder, and the heading to open it at.
    notebook: str
    heading: str = ""

    def markdown(self, root: str) -> str:
        """``root`` is the path from the running notebook's folder to the work folder."""
        anchor = f"#{quote(self.heading.replace(' ', '-'))}" if self.heading else ""
        return f"[{self.text}]({quote(f'{root}/{self.notebook}')}{anchor})"


class ProgressReport:
    """The progress in ``work_folder`` or, without one, in this kernel. Raises OSError.

    ``notebook`` is the one that asks. If it is part of the course, the next step is looked for
    from there, and from the exercise ``just_passed`` in it.
    """

    def __init__(
        self, work_folder: Path | None, notebook: Path | None = None, just_passed: str = ""
    ) -> None:
        self._folder, self._notebook, self._just_passed = work_folder, notebook, just_passed
        self._saved = read_progress(work_folder)
        self._bookmark = Bookmark(work_folder)
        self._records: dict[str, dict[str, Any]] = self._saved["exercises"]
        self._turns = turn_masters()
        self._lessons, self._edition = lessons(work_folder), followed_edition(work_folder)

    def text(self) -> str:
        rows = [_COLUMNS, *([lesson.stem, *self._row(lesson)] for lesson in self._lessons)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        table = ["   ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        return "\n".join([self.next_step(), "", *table, "", _LEGEND, "", *self._closing_lines()])

    def markdown(self, root: str) -> str:
        rows = [_COLUMNS, [":--" for _ in _COLUMNS]]
        for lesson in self._lessons:
            link = Link(_title(lesson), f"notebooks/{lesson.name}")
            rows.append([link.markdown(root), *self._row(lesson)])
        table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
        return "\n\n".join([f"**{self.next_step(root)}**", table, _LEGEND, *self._closing_lines()])

    def next_step(self, root: str | None = None) -> str:
        """As plain text or, given the ``root`` for its link, as Markdown."""
        place = self._place()
        steps = [(number_of(path), part) for path in self._lessons for part in (LESSON, EXERCISES)]
        link = next(self._unfinished([step for step in steps if step >= place]), None)
        stages = stages_passed(self._saved)
        if link is None and not self._edition and not (stages and all(stages.values())):
            return "Next: the final project."
        link = link or next(self._unfinished(steps), None)
        if link is None:
            return "You have finished the course."
        if root is None:
            return f"Next: {link.text}, in {link.notebook}"
        return f"Next: {link.markdown(root)}"

    def _place(self) -> Step:
        notebook = self._notebook
        if notebook and (originals(self._folder) / notebook.parent.name / notebook.name).is_file():
            return number_of(notebook), EXERCISES if notebook.parent.name == "exercises" else LESSON
        lesson = number_of(Path(self._bookmark.lesson))
        # The first release did not record the set that was last worked on.
        last_set = str(self._saved.get("in_hand") or max(self._records, default="")[:2])
        if last_set > lesson:
            return last_set, EXERCISES
        return lesson, LESSON

    def _unfinished(self, steps: list[Step]) -> Iterator[Link]:
        for number, part in steps:
            if part == EXERCISES:
                yield from self._exercises_left(number)
                continue
            name = f"notebooks/{matching(number, self._lessons)[0].name}"
            if sitting := self._bookmark.next_sitting(name):
                yield Link(f"lesson {number}, sitting {sitting.number}", name, sitting.heading)

    def _exercises_left(self, number: str) -> Iterator[Link]:
        master = _exercise_set(number)
        if master is None:
            return
        names, notebook = list(master.exercises), f"exercises/{master.path.stem}.ipynb"
        offered = self._offered(master, notebook)
        start = names.index(self._just_passed) if self._just_passed in names else 0
        for name in names[start:] + names[:start]:
            key, title = master.id_of(name), master.exercise(name).title
            if key in offered and not self._records.get(key, {}).get("passed"):
                yield Link(f"{title} ({key})", notebook, f"{names.index(name) + 1}. {title}")

    def _row(self, lesson: Path) -> list[str]:
        finished = self._bookmark.finished.get(f"notebooks/{lesson.name}", 0)
        sittings = ["●" if each.number <= finished else "○" for each in read_sittings(lesson)]
        number = number_of(lesson)
        turns = self._offered(self._turns.get(number), f"notebooks/{lesson.name}")
        master = _exercise_set(number)
        exercises = self._offered(master, f"exercises/{master.path.stem}.ipynb") if master else []
        return ["".join(sittings), self._marks(turns), self._marks(exercises)]

    def _offered(self, master: Master | None, notebook: str) -> list[str]:
        """The ids of a master, without those that an instructor has deleted from ``notebook``."""
        if self._edition is None:
            return _ids(master)
        path = self._edition / notebook
        text = " ".join(map(source_of, read_cells(path))) if path.is_file() else ""
        return [key for key in _ids(master) if re.search(rf"{key}\b", text)]

    def _marks(self, ids: list[str]) -> str:
        records = [self._records.get(key, {}) for key in ids]
        return "".join(
            "●" if r.get("passed") else "◐" if r.get("attempts") else "○" for r in records
        )

    def _closing_lines(self) -> list[str]:
        # Imported here so that a check does not wait for the drills to load.
        from helpers.practice._learner.drills.history import DrillHistory

        lines = []
        if self._edition and (handouts := sorted(self._edition.glob("exercises/*/*.ipynb"))):
            names = (f"`{path.relative_to(self._edition).as_posix()}`" for path in handouts)
            lines.append(f"From your instructor, and not counted above: {', '.join(names)}")
        masters = [*map(load_master, master_paths()), *self._turns.values()]
        current = {key for master in masters for key in _ids(master)}
        passed = [key for key, record in self._records.items() if record.get("passed")]
        if replaced := sorted(set(passed) - current):
            lines.append(f"Also passed, in an earlier version of the course: {', '.join(replaced)}")
        if due := sum(days <= 0 for days in DrillHistory(self._folder).days_until_due()):
            questions = "1 question is" if due == 1 else f"{due} questions are"
            lines.append(f"Review: {questions} due. Run `review()` in a cell.")
        else:
            lines.append("Review: nothing is due.")
        if stages := stages_passed(self._saved):
            marks = "".join("●" if stages[number] else "○" for number in sorted(stages))
            lines.append(f"The final project: {marks.count('●')} of {len(marks)} stages  {marks}")
        elif not self._edition:
            lines.append(
                "The final project: not started. "
                "To begin, run `python start.py project new my-project` in a terminal."
            )
        if self._folder is None:
            lines.append("This notebook is not in a work folder, so progress is not saved.")
        return lines


def _title(lesson: Path) -> str:
    prose = [source_of(cell) for cell in read_cells(lesson) if cell["cell_type"] == "markdown"]
    heading = re.search(r"^# (.+)", "\n".join(prose), re.MULTILINE)
    return heading[1] if heading else lesson.stem


def _ids(master: Master | None) -> list[str]:
    return [master.id_of(name) for name in master.exercises] if master else []


def _exercise_set(number: str) -> Master | None:
    paths = matching(number, master_paths())
    return load_master(paths[0]) if paths else None
