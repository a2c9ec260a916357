"""An instructor's edition of the course: reading one from a folder or a zip, and its links."""

import json
import posixpath
import re
import unicodedata
import zlib
from collections.abc import Collection
from pathlib import Path, PurePosixPath
from typing import TypeVar
from urllib.parse import unquote
from zipfile import BadZipFile

from helpers import classroom
from helpers._system import EDITION_FILE
from helpers.cli._notebooks import KERNEL, clear_outputs, notebook_bytes, parse_notebook
from helpers.cli._work_folder import WorkFolderError, is_for_learners

Found = TypeVar("Found")
VERSION = 1
MAX_BYTES, MAX_FILES = 100_000_000, 2_000
_LINK = r"\[(?P<text>[^][]*)]\((?P<target>[^():#\s]+\.ipynb)(?:#[^()\s]*)?\)"
#: A row of the table of lessons, and the sentence that announces the next lesson.
_LINE_ABOUT_A_LESSON = rf"(?m)^(?:\| |In ){_LINK}(?: \||, you ).*\n?"
#: A table with no rows left, and the paragraph that introduces it.
_EMPTY_TABLE = r"(?m)^.+\n\n\|.+\n\|[-| ]+(?:\n\n|\n?\Z)"


def read_edition(source: Path) -> dict[str, bytes]:
    """The files that a work folder keeps of the edition. All are checked before any is written."""
    source = source.expanduser().resolve()
    try:
        files = _read_files(source)
        if not any(re.fullmatch(r"notebooks/\d\d_[^/]*\.ipynb", name) for name in files):
            raise ValueError("It has no lessons in its notebooks folder.")
        files = {name: prepared(name, content, files) for name, content in files.items()}
    # RuntimeError is for a zip with a password, or with an unknown kind of compression.
    except (ValueError, OSError, BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise WorkFolderError(f"The edition {source} cannot be used. {error}") from None
    return {**files, EDITION_FILE: json.dumps({"version": VERSION, "source": str(source)}).encode()}


def _read_files(source: Path) -> dict[str, bytes]:
    if not source.exists():
        raise ValueError("There is no such file or folder.")
    if source.is_dir() and not (source / EDITION_FILE).is_file():
        # "Extract All" on Windows puts the edition inside another folder.
        source = _only([path.parent for path in source.glob(f"*/{EDITION_FILE}")])
    with classroom.open_files(source, max_bytes=MAX_BYTES) as listed:
        markers = [file for file in listed if file.path.name == EDITION_FILE]
        depth = min((len(file.path.parts) for file in markers), default=0)
        marker = _only([file for file in markers if len(file.path.parts) == depth])
        with marker.open() as stream:
            _check_version(stream.read(10_000))
        files: dict[str, bytes] = {}
        bytes_left = MAX_BYTES
        for file in listed:
            inside = PurePosixPath(*file.path.parts[depth - 1 :])
            if marker.path.parent not in file.path.parents or not is_for_learners(inside):
                continue
            # macOS writes an accent as a character of its own.
            name = unicodedata.normalize("NFC", str(inside))
            with file.open() as stream:
                files[name] = stream.read(bytes_left + 1)
            bytes_left -= len(files[name])
            if bytes_left < 0 or len(files) > MAX_FILES:
                raise ValueError(f"The limit is {MAX_BYTES // 10**6} MB and {MAX_FILES:,} files.")
    _check_names(files)
    return files


def _only(found: list[Found]) -> Found:
    if len(found) > 1:
        raise ValueError("It holds several editions. Give one of them.")
    if not found:
        raise ValueError(
            f"It has no {EDITION_FILE}. Give the whole folder that `keeping-score edition` "
            "wrote, or a zip of that folder."
        )
    return found[0]


def _check_version(content: bytes) -> None:
    try:
        is_newer = json.loads(content)["version"] > VERSION
    except (ValueError, KeyError, TypeError):
        raise ValueError(f"Its {EDITION_FILE} is damaged.") from None
    if is_newer:
        raise ValueError("It was made by a newer version of the course. Upgrade this one.")


def _check_names(names: Collection[str]) -> None:
    """An edition must unpack to the same files on every system."""
    taken = {str(folder).casefold() for name in names for folder in PurePosixPath(name).parents}
    for name in names:
        if re.search(r'[<>:"|?*\\\x00-\x1f]|[. ](/|$)', name):
            raise ValueError(f"Windows does not allow the name {name!r}.")
        if name.casefold() in taken:
            raise ValueError(f"Two things in it are called {name!r}, if capitals are ignored.")
        taken.add(name.casefold())


def prepared(name: str, content: bytes, names: Collection[str], is_lesson: bool = False) -> bytes:
    """A notebook loses its saved outputs, and its links to notebooks that are not in ``names``.

    A lesson of the course also loses the lines that only announce those notebooks.
    """
    if not name.endswith(".ipynb"):
        return content

    def is_dead(link: re.Match[str]) -> bool:
        target = posixpath.join(posixpath.dirname(name), unquote(link["target"]))
        return unicodedata.normalize("NFC", posixpath.normpath(target)) not in names

    notebook = parse_notebook(content, name)
    try:
        clear_outputs(notebook)
        # The instructor's Jupyter may have saved the name of a kernel that only they have.
        notebook.metadata.kernelspec = KERNEL
        notebook.metadata.pop("widgets", None)
        for cell in notebook.cells:
            text = cell.source
            if is_lesson:
                text = re.sub(_LINE_ABOUT_A_LESSON, lambda m: "" if is_dead(m) else m[0], text)
                text = re.sub(_EMPTY_TABLE, "", text)
            text = re.sub(_LINK, lambda m: m["text"] if is_dead(m) else m[0], text)
            if cell.cell_type == "markdown":
                cell.source = text
        return notebook_bytes(notebook)
    except (AttributeError, KeyError, TypeError):
        raise ValueError(f"{name} is not a valid notebook.") from None
