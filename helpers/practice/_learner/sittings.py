"""A lesson's sittings, and the bookmark that says at which one the learner stopped.

``.keeping-score/bookmark.json`` is ``{"version": 1, "lesson": path, "sitting": number}``.
"""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from helpers._system import MANIFEST, write_atomically
from helpers.practice._learner.saved_notebook import (
    UNREADABLE,
    Cell,
    read_cells,
    source_of,
    tags_of,
)

BOOKMARK = MANIFEST.with_name("bookmark.json")


@dataclass
class Sitting:
    """The code cells from one tagged ``sitting`` to the next. ``number`` counts from 1."""

    number: int
    heading: str
    #: The id of the cell to scroll to: the prose just above its first code cell.
    opening: str
    cells: list[Cell] = field(default_factory=list)


def read_sittings(lesson: Path) -> list[Sitting]:
    """None at all if the file is missing, is damaged or was never cut into sittings."""
    sittings: list[Sitting] = []
    heading = above = ""
    with suppress(*UNREADABLE):
        for cell in read_cells(lesson):
            if cell["cell_type"] == "markdown":
                headings = re.findall(r"^#+ (.+)", source_of(cell), re.MULTILINE)
                heading = headings[-1] if headings else heading
            elif cell["cell_type"] == "code":
                if "sitting" in tags_of(cell):
                    sittings.append(Sitting(len(sittings) + 1, heading, above or cell["id"]))
                if sittings and source_of(cell):
                    sittings[-1].cells.append(cell)
            above = cell["id"]
    return sittings


def leave_bookmark(work_folder: Path, lesson: Path, sitting: int) -> None:
    place = {"version": 1, "lesson": lesson.relative_to(work_folder).as_posix(), "sitting": sitting}
    with suppress(OSError):  # A folder that cannot be written to must not stop a lesson.
        write_atomically(work_folder / BOOKMARK, json.dumps(place).encode())


def bookmarked(work_folder: Path) -> tuple[str, Sitting | None] | None:
    """The lesson's path in the work folder, and the sitting if the lesson still has it."""
    with suppress(OSError, ValueError):
        match json.loads((work_folder / BOOKMARK).read_bytes()):
            case {"version": 1, "lesson": str(lesson), "sitting": int(number)}:
                if (work_folder / lesson).is_file():
                    sittings = read_sittings(work_folder / lesson)
                    return lesson, next((each for each in sittings if each.number == number), None)
    return None
