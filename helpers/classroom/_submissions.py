"""Finding who handed in what, from the names that Canvas, Moodle and people give to files."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from helpers.classroom._assignment import ClassroomError
from helpers.classroom._text import printable
from helpers.classroom._uploads import File, open_files

_MOODLE = re.compile(r"(?:^|/)(?P<name>[^/]*)_(?P<id>\d+)_assignsubmission_")
_CANVAS = re.compile(
    r"(?P<name>.*?)(?P<late>_LATE|_late)?_(?P<id>\d+)_(?:(?P<upload>\d+)_.+|(?:text|link)\.html)"
)
_ANONYMOUS = re.compile(r"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[^\W_]+)_(?P<upload>\d+)_.+")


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
    with open_files(path, ignore) as files:
        yield _grouped(path, files)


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
