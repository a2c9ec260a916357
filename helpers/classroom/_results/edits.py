"""Finding marks that the instructor changed in grades.csv, gradebook.csv or a new export."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from helpers.classroom._marks import ClassroomError, Item
from helpers.classroom._results.files import GRADEBOOK, GRADES
from helpers.classroom._results.gradebook import Gradebook
from helpers.classroom._results.grades import TOTAL, ClassGrades
from helpers.classroom._results.record import Record, copy_name, digest_of
from helpers.classroom._results.sheets import read_grades
from helpers.classroom._text import as_number, normalized, plain_id


@dataclass(frozen=True)
class ManualEdit:
    #: The file that was edited.
    source: str
    who: str
    item: str
    #: Points, or EX.
    text: str
    #: A difference this small comes from scaling and rounding.
    margin: float = 1e-6


def in_grades(folder: Path, record: Record, items: list[Item]) -> Iterator[ManualEdit]:
    """Rows may have been sorted, added or removed, so they are matched by their feedback page."""
    copies = _copies_if_edited(folder, record, GRADES)
    written = [row for copy in copies for row in read_grades(copy)]
    for row in read_grades(folder / GRADES) if copies else []:
        if row["feedback"]:
            before = [old for old in written if old["feedback"] == row["feedback"]]
        else:
            before = [old for old in written if _label(old) == _label(row)]
        for column, item in [*((item.id, item.id) for item in items), ("score", TOTAL)]:
            text = row.get(column, "")
            if text and not any(_same(text, old.get(column, "")) for old in before):
                yield ManualEdit(GRADES, _label(before[0] if before else row), item, text)


def in_gradebook(folder: Path, record: Record) -> Iterator[ManualEdit]:
    """``record`` must have the title, maximum and settings with which the file was written."""
    if not (copies := _copies_if_edited(folder, record, GRADEBOOK)):
        return
    now, before = Gradebook(folder / GRADEBOOK, GRADEBOOK, record), []
    for copy in copies:
        with suppress(ClassroomError):  # A Moodle worksheet with no rows is not recognised.
            before.append(Gradebook(copy, GRADEBOOK, record))
    for person in now.people:
        text = now.mark(person.id)
        if text and not any(_same(text, each.mark(person.id)) for each in before):
            yield ManualEdit(GRADEBOOK, person.label, TOTAL, now.as_points(text), now.margin)


def in_export(book: Gradebook, record: Record, grades: ClassGrades) -> Iterator[ManualEdit]:
    """A mark in the export that no run has written was typed by the instructor."""
    if not record.export_is_newest:
        return  # Its marks were dealt with when it was first given.
    for student in grades.listed:
        text = book.mark(student.key)
        value, entered = as_number(text), record.entered.get(student.key, [])
        if value is None or value == record.adopted.get(student.key):
            continue
        record.adopted.pop(student.key, None)
        if value in entered:
            del entered[: entered.index(value)]
        elif student.score is None or value != book.scaled(student.score):
            record.adopted[student.key] = value
            was_missing = not student.counted_before(record)
            if record.runs == 1:
                was_missing = student.days_late > 0
            # A 0 for missing work, which Canvas gives by itself, is no mark for what came later.
            if not (value == 0 and was_missing):
                yield ManualEdit(book.name, student.label, TOTAL, book.as_points(text), book.margin)


def _copies_if_edited(folder: Path, record: Record, name: str) -> list[Path]:
    """The copies of a file as it was written, or none if it is unchanged."""
    digests, path = record.written.get(name, []), folder / name
    if not path.exists() or digest_of(path.read_bytes()) in digests:
        return []
    return [folder / copy_name(digest, ".csv") for digest in digests]


def _label(row: dict[str, str]) -> str:
    return f"{row['student']} ({plain_id(row['id'])})" if row["id"] else row["student"]


def _same(one: str, other: str) -> bool:
    number = as_number(one)
    return normalized(one) == normalized(other) if number is None else number == as_number(other)
