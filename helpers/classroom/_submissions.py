"""Finding who handed in what, in a folder or in the zip that Canvas or Moodle gives.

A zip is read where it is. Nothing is ever unpacked.
"""

import io
import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO

from helpers.classroom._assignment import Assignment, ClassroomError
from helpers.classroom._notebook import NotANotebook, code_cells, mentioned
from helpers.classroom._text import printable

MAX_FILE_BYTES = 25_000_000
MAX_ZIP_BYTES = 2_000_000_000
MAX_ZIP_FILES = 20_000
_CLUTTER = ("__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")
_MOODLE = re.compile(r"(?:^|/)(?P<name>[^/]*)_(?P<id>\d+)_assignsubmission_")
_CANVAS = re.compile(
    r"(?P<name>.*?)(?P<late>_LATE|_late)?_(?P<id>\d+)_(?:(?P<upload>\d+)_.+|(?:text|link)\.html)"
)
_ANONYMOUS = re.compile(r"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[^\W_]+)_(?P<upload>\d+)_.+")


@dataclass(frozen=True)
class File:
    path: PurePosixPath
    open: Callable[[], IO[bytes]]
    modified: object


@dataclass
class Submission:
    student: str
    #: "Canvas", "Moodle", or empty where a file's name is all there is to go by.
    system: str = ""
    id: str = ""
    late: bool = False
    #: Oldest first.
    files: list[File] = field(default_factory=list)


@contextmanager
def open_submissions(path: Path, ignore: Collection[Path] = ()) -> Iterator[list[Submission]]:
    """``ignore`` names files and folders that lie among the submissions but are not any."""
    if path.is_dir():
        yield _grouped(path, list(_folder_files(path, [each.resolve() for each in ignore])))
    elif path.suffix == ".ipynb":
        yield _grouped(path, [File(PurePosixPath(path.name), partial(_open, path), 0)])
    else:
        try:
            archive = zipfile.ZipFile(path)
        except zipfile.BadZipFile:
            raise ClassroomError(f"{path} is neither a folder nor a whole zip file.") from None
        with archive:
            yield _grouped(path, _zip_files(archive, path.name, MAX_ZIP_BYTES))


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
        yield code_cells(content)
        return
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            inside = _zip_files(archive, "it", MAX_FILE_BYTES)
            notebooks = [each for each in inside if each.path.suffix == ".ipynb"]
            if not notebooks:
                raise NotANotebook("is not a Jupyter notebook, and holds none")
            yield from (code_cells(_read(each)) for each in notebooks)
    except (zipfile.BadZipFile, ClassroomError) as error:
        raise NotANotebook(f"is a zip that cannot be used: {str(error).rstrip('.')}") from None


def _read(file: File) -> bytes:
    try:
        with file.open() as stream:
            content = stream.read(MAX_FILE_BYTES + 1)
    except Exception as error:  # Each kind of compression has errors of its own.
        raise NotANotebook(f"cannot be read: {error}") from None
    if len(content) > MAX_FILE_BYTES:
        raise NotANotebook(f"is larger than the limit, {MAX_FILE_BYTES // 10**6} MB")
    return content


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def _is_clutter(path: PurePosixPath) -> bool:
    return any(part.startswith(".") or part in _CLUTTER for part in path.parts)


def _folder_files(folder: Path, ignore: list[Path]) -> Iterator[File]:
    ignore = [each for each in ignore if not folder.resolve().is_relative_to(each)]
    for path in sorted(folder.rglob("*")):
        inside = PurePosixPath(path.relative_to(folder).as_posix())
        ignored = _is_clutter(inside) or any(map(path.resolve().is_relative_to, ignore))
        if path.is_file() and not ignored:
            yield File(inside, partial(_open, path), path.stat().st_mtime)


def _zip_files(archive: zipfile.ZipFile, name: str, max_bytes: int) -> list[File]:
    entries = archive.infolist()
    if len(entries) > MAX_ZIP_FILES or sum(entry.file_size for entry in entries) > max_bytes:
        raise ClassroomError(
            f"{name} is refused: it unpacks to more than the limit, "
            f"{max_bytes // 10**6:,} MB or {MAX_ZIP_FILES:,} files."
        )
    files = []
    for entry in entries:
        either_slash = PureWindowsPath(entry.filename)
        if either_slash.anchor or ".." in either_slash.parts:
            raise ClassroomError(f"{name} is refused: the path {entry.filename!r} leads out of it.")
        path = PurePosixPath(_entry_name(entry).replace("\\", "/"))
        if path.name and not entry.is_dir() and not _is_clutter(path):
            files.append(File(path, partial(archive.open, entry), entry.date_time))
    return files


def _entry_name(entry: zipfile.ZipInfo) -> str:
    """Many programs write names in UTF-8 without setting the flag that says so."""
    try:
        is_flagged = entry.flag_bits & 0x800
        return entry.filename if is_flagged else entry.filename.encode("cp437").decode("utf-8")
    except UnicodeError:
        return entry.filename


def _grouped(source: Path, files: list[File]) -> list[Submission]:
    if not files:
        raise ClassroomError(f"{source} holds no files.")
    canvas, plain = _canvas_names(files), _plain_names(files)
    files.sort(key=lambda f: (int(canvas[f]["upload"] or 0) if f in canvas else 0, f.modified))
    found: dict[tuple[str, str], Submission] = {}
    for file in files:
        if moodle := _MOODLE.search(str(file.path)):
            new = Submission(moodle["name"], "Moodle", moodle["id"])
        elif match := canvas.get(file):
            new = Submission(match["name"], "Canvas", match["id"], bool(match["late"]))
        elif file in plain:
            new = Submission(plain[file])
        else:
            continue
        submission = found.setdefault((new.system, new.id or new.student), new)
        submission.student = printable(unicodedata.normalize("NFC", new.student)) or new.id
        submission.late |= new.late
        submission.files.append(file)
    return sorted(found.values(), key=lambda each: (each.student.casefold(), each.id))


def _canvas_names(files: list[File]) -> dict[File, re.Match[str]]:
    """Empty unless the names as a whole are Canvas's: ``ada_2026_03_02.ipynb`` only looks so."""
    names = {
        file: match
        for file in files
        if (match := _ANONYMOUS.fullmatch(file.path.name) or _CANVAS.fullmatch(file.path.name))
    }
    people = {(match["id"], match["name"]) for match in names.values()}
    uploads = [match["upload"] for match in names.values() if match["upload"]]
    one_name_each = len(people) == len(dict(people))
    is_canvas = one_name_each and len(set(uploads)) == len(uploads) and 2 * len(names) >= len(files)
    return names if is_canvas else {}


def _plain_names(files: list[File]) -> dict[File, str]:
    """A file's stem. A subfolder with one notebook in it is a student's own, and names them."""
    parts = {file: file.path.parts for file in files}
    while len({path[0] for path in parts.values()}) == 1 and min(map(len, parts.values())) > 1:
        parts = {file: path[1:] for file, path in parts.items()}
    notebooks = Counter(path[0] for path in parts.values() if path[-1].endswith(".ipynb"))
    names = {}
    for file, path in parts.items():
        stem = file.path.stem.removesuffix(".ipynb")
        if len(path) == 1:
            names[file] = stem
        elif notebooks[path[0]] <= 1:
            names[file] = path[0]
        elif file.path.suffix == ".ipynb":
            names[file] = "/".join([*path[:-1], stem])
    return names
