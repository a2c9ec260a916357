"""Choosing the notebook to mark among a student's files, and reading its code cells."""

import io
import json
import re
import zipfile
from collections.abc import Iterator

from helpers.classroom._assignment import Assignment
from helpers.classroom._uploads import DAMAGED_ZIP, File, zip_files

MAX_FILE_BYTES = 25_000_000
MAX_CODE_CHARACTERS = 1_000_000


class NotANotebook(ValueError):
    """Its text completes the sentence "The file ..."."""


def best_notebook(files: list[File], assignment: Assignment) -> tuple[File, list[str], int]:
    """The newest of those with most of the assignment, its code cells, and how many there were."""
    best: tuple[int, File, list[str]] | None = None
    notebooks, complaint = 0, "There is no file."
    for file in files:
        try:
            for cells in _notebooks_in(file):
                notebooks += 1
                fit = mentioned(cells, assignment)
                if best is None or fit >= best[0]:
                    best = (fit, file, cells)
        except NotANotebook as error:
            complaint = f"{file.path.name} {error}."
    if best is None:
        raise NotANotebook(complaint)
    return best[1], best[2], notebooks


def _notebooks_in(file: File) -> Iterator[list[str]]:
    """A file is known by its contents, whatever it is called. It may be a zip of the handout."""
    content = _read(file)
    if not content.startswith(b"PK\x03\x04"):
        yield _code_cells(content)
        return
    try:
        # The archive is in memory, so there is nothing to close.
        inside = zip_files(zipfile.ZipFile(io.BytesIO(content)), "it", MAX_FILE_BYTES)
    except DAMAGED_ZIP as error:
        raise NotANotebook(f"is a zip that cannot be used: {str(error).rstrip('.')}") from None
    notebooks = [each for each in inside if each.path.suffix == ".ipynb"]
    if not notebooks:
        raise NotANotebook("is not a Jupyter notebook, and holds none")
    yield from (_code_cells(_read(each)) for each in notebooks)


def _read(file: File) -> bytes:
    try:
        with file.open() as stream:
            content = stream.read(MAX_FILE_BYTES + 1)
    except Exception as error:  # Each kind of compression has errors of its own.
        raise NotANotebook(f"cannot be read: {error}") from None
    if len(content) > MAX_FILE_BYTES:
        raise NotANotebook(f"is larger than the limit, {MAX_FILE_BYTES // 10**6} MB")
    return content


def _code_cells(content: bytes) -> list[str]:
    """Ids, metadata and outputs are not looked at, so damage to them costs nothing."""
    try:
        data = json.loads(content)
    except (ValueError, RecursionError):
        raise NotANotebook("is not a Jupyter notebook, or is cut short") from None
    if not isinstance(data, dict) or not isinstance(data.get("cells"), list):
        raise NotANotebook("is not a Jupyter notebook: it has no cells")
    cells = []
    for cell in data["cells"]:
        match cell:
            case {"cell_type": "code", "source": str(source)}:
                cells.append(source)
            case {"cell_type": "code", "source": list(lines)}:
                cells.append("".join(map(str, lines)))
    if sum(map(len, cells)) > MAX_CODE_CHARACTERS:
        raise NotANotebook(f"holds over {MAX_CODE_CHARACTERS:,} characters of code")
    return cells


def mentioned(cells: list[str], assignment: Assignment) -> int:
    """How many of the assignment's functions the code defines, imports or checks."""
    code = "\n".join(cells)
    pattern = r"""\b(?:def|import|as) +{0}\b|^{0} *=|/{0}["']"""
    return sum(bool(re.search(pattern.format(t.name), code, re.M)) for t in assignment.tasks)
