"""Reading a saved notebook: its cells, and the sittings that each run alone on a fresh kernel."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Cell = dict[str, Any]
#: What reading cells raises if the file is missing, is half written or is no notebook.
UNREADABLE = (OSError, ValueError, KeyError, TypeError)


def read_cells(notebook: Path) -> list[Cell]:
    # Plain JSON, because nbformat is slow to import.
    return list(json.loads(notebook.read_bytes())["cells"])


def source_of(cell: Cell) -> str:
    return "".join(cell["source"]).strip()


def tags_of(cell: Cell) -> list[str]:
    return list(cell["metadata"].get("tags", []))


@dataclass
class Sitting:
    """The code cells from one tagged ``sitting`` to the next. ``number`` counts from 1."""

    number: int
    heading: str
    #: The id of the cell to scroll to: the prose just above its first code cell.
    opening: str
    cells: list[Cell] = field(default_factory=list)

    @property
    def setup(self) -> Cell:
        return self.cells[0]

    @property
    def last_required_cell(self) -> Cell:
        """Running this finishes the sitting, since a turn may be skipped."""
        return [cell for cell in self.cells if "your-turn" not in tags_of(cell)][-1]


def read_sittings(lesson: Path) -> list[Sitting]:
    """Empty if the file is missing, is damaged or has no sittings."""
    sittings: list[Sitting] = []
    heading = above = ""
    with suppress(*UNREADABLE):
        for cell in read_cells(lesson):
            if cell["cell_type"] == "markdown":
                headings = re.findall(r"^#+ (.+)", source_of(cell), re.MULTILINE)
                heading = headings[-1] if headings else heading
            elif cell["cell_type"] == "code" and source_of(cell):
                if "sitting" in tags_of(cell):
                    sittings.append(Sitting(len(sittings) + 1, heading, above or cell["id"]))
                if sittings:
                    sittings[-1].cells.append(cell)
            above = cell["id"]
    return sittings
