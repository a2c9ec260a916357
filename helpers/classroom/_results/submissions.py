"""What the names of the files in a download say about who handed them in."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from helpers.classroom._marks import ClassroomError, File
from helpers.classroom._text import printable
from helpers.classroom._uploads import open_files
from helpers.project import SETTINGS

CANVAS, MOODLE = "Canvas", "Moodle"
# Students who are in no group share a folder that has no number.
_MOODLE = re.compile(r"(?:^|/)(?P<name>[^/]*?)(?:_(?P<id>\d+))?_assignsubmission_")
_CANVAS = re.compile(
    r"(?=(?P<late>_LATE|_late)?_(?P<id>[1-9]\d*)_(?:(?P<upload>[1-9]\d*)_.|(?:text|link)\.html$))"
)
_ANONYMOUS = re.compile(r"(?P<late>LATE_)?anon_(?P<id>[^\W_]+)_(?P<upload>\d+)_.+")


@dataclass(frozen=True)
class ParsedFilename:
    """One way to parse a file's name. The name and the id may be a person's or a group's."""

    name: str
    id: str = ""
    #: Canvas's id of the attachment, which grows with time.
    upload: int = 0
    late: bool = False

    @property
    def label(self) -> str:
        return f"{self.name} ({self.id})" if self.id else self.name


@dataclass
class Submission:
    #: Canvas, Moodle, or empty where a file's name is all there is to go by.
    system: str
    #: Each file, oldest first. ``team_3_101_9001_a.ipynb`` has two readings, user 3 and user 101.
    files: dict[File, list[ParsedFilename]] = field(default_factory=dict)


def sender(readings: list[ParsedFilename]) -> ParsedFilename:
    """The likeliest way to parse a name, for use without a roster. It has an id only if certain."""
    likely = readings
    if len(readings) > 1:
        # Canvas has far more attachments than users, so an attachment's id is the larger number.
        likely = [each for each in readings if each.upload > int(each.id)]
    if likely and likely[0].upload == max(each.upload for each in likely):
        return likely[0]
    last = (likely or readings)[-1]
    return ParsedFilename(f"{last.name}_{last.id}", late=any(each.late for each in readings))


@contextmanager
def open_submissions(path: Path, ignore: Collection[Path] = ()) -> Iterator[list[Submission]]:
    """``ignore`` names files and folders that lie among the submissions but are not any."""
    with open_files(path, ignore) as files:
        if not files:
            raise ClassroomError(f"{path} holds no files.")
        if any(_is_one_project(file, files) for file in files if file.path.name == SETTINGS):
            raise ClassroomError(
                f"{path} is one student's work, and does not say whose. "
                "Put it in a folder as a zip that is named after them, and give that folder."
            )
        yield _grouped(files)


def _is_one_project(settings: File, files: list[File]) -> bool:
    holds_all = all(file.path.is_relative_to(settings.path.parent) for file in files)
    return holds_all and not parse_moodle_name(str(settings.path))


def parse_moodle_name(path: str) -> list[ParsedFilename]:
    if not (found := _MOODLE.search(path)):
        return []
    return [ParsedFilename(_clean(found["name"]) or str(found["id"]), found["id"] or "")]


def parse_canvas_name(name: str) -> list[ParsedFilename]:
    if found := _ANONYMOUS.fullmatch(name):
        return [ParsedFilename("anon", found["id"], int(found["upload"]), bool(found["late"]))]
    readings = []
    for found in _CANVAS.finditer(name):
        if not (start := name[: found.start()]).endswith(("_LATE", "_late")):
            upload, late = int(found["upload"] or 0), bool(found["late"])
            readings.append(ParsedFilename(_clean(start) or found["id"], found["id"], upload, late))
    return readings


def _grouped(files: list[File]) -> list[Submission]:
    canvas, plain = _canvas_names(files), _plain_names(files)
    files.sort(key=lambda f: (sender(canvas[f]).upload if f in canvas else 0, f.modified))
    found: dict[tuple[str, str, str], Submission] = {}
    for file in files:
        if readings := parse_moodle_name(str(file.path)):
            system = MOODLE
        elif file in canvas:
            system, readings = CANVAS, canvas[file]
        elif file in plain:
            system, readings = "", [ParsedFilename(_clean(plain[file]))]
        else:
            continue
        who = sender(readings)
        found.setdefault((who.name, who.id, system), Submission(system)).files[file] = readings
    return [found[key] for key in sorted(found)]


def _clean(name: str) -> str:
    return printable(unicodedata.normalize("NFC", name))


def _canvas_names(files: list[File]) -> dict[File, list[ParsedFilename]]:
    """Empty unless at least half of the files have a Canvas name whose id has no other name.

    A plain name such as ``ada_2026_11_12_a.ipynb`` also fits Canvas's pattern.
    """
    names = {file: found for file in files if (found := parse_canvas_name(file.path.name))}
    names_by_id = defaultdict(set)
    for readings in names.values():
        for filename in readings:
            names_by_id[filename.id].add(filename.name)
    consistent = sum(
        any(len(names_by_id[each.id]) == 1 for each in found) for found in names.values()
    )
    return names if 2 * consistent >= len(files) else {}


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
