"""The notebook that a kernel runs for, as it was last saved."""

import json
import os
from pathlib import Path
from typing import Any

Cell = dict[str, Any]
#: What reading cells raises if the file is missing, is half written or is no notebook.
UNREADABLE = (OSError, ValueError, KeyError, TypeError)


def open_notebook() -> Path | None:
    """The file of the notebook that this kernel was started for, if Jupyter said."""
    name = os.environ.get("JPY_SESSION_NAME", "")
    return Path(name) if name.endswith(".ipynb") else None


def read_cells(notebook: Path) -> list[Cell]:
    # Plain JSON, because every kernel does this as it starts, and nbformat is slow to import.
    return list(json.loads(notebook.read_bytes())["cells"])


def source_of(cell: Cell) -> str:
    return "".join(cell["source"]).strip()


def tags_of(cell: Cell) -> list[str]:
    return list(cell["metadata"].get("tags", []))
