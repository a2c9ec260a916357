"""Adding up several assignments' results, where it is certain that they are one person's."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from helpers.classroom._marks import ClassroomError
from helpers.classroom._results.files import GRADEBOOK, GRADES
from helpers.classroom._results.grades import EXCUSED, MISSING, UNMATCHED
from helpers.classroom._results.record import RECORD, PublishedGrade, Record, digest_of
from helpers.classroom._results.sheets import Sheet, csv_bytes, read_grades
from helpers.classroom._results.submissions import CANVAS
from helpers.classroom._results.version1 import system_of
from helpers.classroom._text import as_number, format_points, normalized


@dataclass(eq=False)
class _TermStudent:
    #: What stays the same from one assignment to the next. Moodle's participant ids do not.
    keys: set[str]
    canvas_id: str
    results: dict[Path, PublishedGrade] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return max((each.name for each in self.results.values()), key=lambda name: " " in name)


def totals(weighted: Sequence[tuple[Path, float | None]]) -> tuple[bytes, list[str]]:
    """A table, and lines for the instructor. A folder with no weight is worth its own points."""
    folders = [folder for folder, _ in weighted]
    if len({folder.resolve() for folder in folders}) < len(folders):
        raise ClassroomError("A folder is given twice.")
    if len({weight is None for _, weight in weighted}) > 1:
        raise ClassroomError("Give every folder a weight, or none.")
    records = {folder: _read(folder) for folder in folders}
    weights = [records[folder].max_score if given is None else given for folder, given in weighted]
    remarks = [
        f"{folder}: {each.name} is left out, because it is not certain whose work that is"
        for folder, record in records.items()
        for each in record.published.values()
        if each.status == UNMATCHED
    ]
    names = [f.resolve().name for f in folders]
    names = names if len(set(names)) == len(names) else [f.as_posix() for f in folders]
    rows = [["student", "id", "total", "out_of", "percent", *names, "note"]]
    for student in sorted(_join(records), key=lambda each: each.name.casefold()):
        earned, out_of, cells, notes, is_complete = 0.0, 0.0, [], [], True
        for folder, weight, name in zip(folders, weights, names, strict=True):
            result = student.results.get(folder) or PublishedGrade("", "", [], None, MISSING)
            cells.append(format_points(result.score))
            if result.score is None:
                notes.append(f"{name}: {result.status}")
                is_complete &= result.status in (MISSING, EXCUSED)
            if result.status != EXCUSED:
                earned += weight * (result.score or 0) / records[folder].max_score
                out_of += weight
        if not is_complete:
            remarks.append(f"{student.name} has no total yet ({'; '.join(notes)})")
        share = earned / out_of if is_complete and out_of else None
        figures = [None if share is None else share * whole for whole in (sum(weights), 100)]
        aliases = [alias for each in student.results.values() for alias in each.aliases]
        row = [student.name, student.canvas_id or "".join(aliases[:1]), format_points(figures[0])]
        rows.append(
            [*row, format_points(sum(weights)), format_points(figures[1]), *cells, "; ".join(notes)]
        )
    return csv_bytes(rows), remarks


def _join(records: dict[Path, Record]) -> list[_TermStudent]:
    """By id or login. A name serves only where one side has nothing else, and it is unique."""
    students: list[_TermStudent] = []
    entries = [(folder, each) for folder in records for each in records[folder].published.values()]
    entries = [(folder, each) for folder, each in entries if each.status != UNMATCHED]
    counts = Counter((folder, _name(each)) for folder, each in entries)
    twice = {name for (_, name), count in counts.items() if count > 1}
    # Those that a gradebook describes come first, so that the rest can be joined to them.
    for folder, each in sorted(entries, key=lambda entry: not entry[1].aliases):
        canvas_id = each.id if records[folder].system == CANVAS else ""
        file_name = "" if records[folder].system else _name(each)
        keys = {*each.aliases, canvas_id, file_name} - {""}
        found = [s for s in students if canvas_id and s.canvas_id == canvas_id]
        if not found:  # Two different Canvas ids are two people, whatever else they share.
            found = [s for s in students if s.keys & keys and not (s.canvas_id and canvas_id)]
        is_in_doubt = False
        if not found and len(records) > 1:
            found = [
                s
                for s in students
                if not (s.keys and keys) and _name(each) in map(_name, s.results.values())
            ]
            is_in_doubt = bool(found) and _name(each) in twice
        if is_in_doubt or len(found) > 1 or (found and folder in found[0].results):
            raise ClassroomError(
                f"{folder}: {each.name} could be more than one student of the other results. "
                "Grade each with a gradebook that has ids or email addresses."
            )
        if not found:
            found = [_TermStudent(set(), canvas_id)]
            students += found
        found[0].keys |= keys
        found[0].results[folder] = each
    return students


def _name(each: PublishedGrade) -> str:
    return normalized(each.name)


def _read(folder: Path) -> Record:
    if (folder / RECORD).exists():
        record = Record.load(folder)
        stale = [n for n, was in record.followed.items() if Sheet.read(n, folder / n).digest != was]
        stale += [
            name
            for name in (GRADES, GRADEBOOK)
            if (folder / name).exists()
            and [digest_of((folder / name).read_bytes())] != record.written.get(name)
        ]
        if stale:
            raise ClassroomError(
                f"{folder / stale[0]} has changed since it was last graded. Run `keeping-score "
                f"grade DIR --out {folder}` first."
            )
        return record
    if not (folder / GRADES).exists() or not (rows := read_grades(folder / GRADES)):
        raise ClassroomError(f"{folder} holds no results. Give the folder that grade wrote.")
    # Results from before there was a record.
    record = Record("", "", as_number(rows[0]["max_score"]) or 1, system=system_of(rows))
    for number, row in enumerate(rows):
        name, score = row["student"].removeprefix("'"), as_number(row["score"])
        record.published[str(number)] = PublishedGrade(name, row["id"], [], score, row["status"])
    return record
