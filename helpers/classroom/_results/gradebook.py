"""A Canvas export or a Moodle grading worksheet: who is in it, and the file to import."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from helpers._system import read_table, read_text
from helpers.classroom._marks import ClassroomError
from helpers.classroom._results.record import Record
from helpers.classroom._results.roster import Person
from helpers.classroom._results.sheets import MAX_BYTES
from helpers.classroom._results.submissions import CANVAS, MOODLE
from helpers.classroom._text import as_number, format_points, normalized, plain_id

_CANVAS_ASSIGNMENT = re.compile(r"(.*) \(\d+\)")
# "Participant 123" in any language. German leaves the space out.
_PARTICIPANT = re.compile(r"[^\W\d][^\d]*(\d+)")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_MOODLE_GRADE = ("grade", "bewertung", "note", "calificación", "nota", "cijfer", "valutazione")
_MOODLE_GROUP = ("group", "gruppe", "groupe", "grupo", "groep", "gruppo")
_MOODLE_COMMENTS = re.compile("feedback|rétroaction|retroalimentación")
_OTHER_IDS = ("sis user id", "sis login id", "integration id", "id number", "username")
_CANVAS_IDENTITY = ("student", "lastname", "firstname", "id", "root account", "section")


class Gradebook:
    """It is read before grading starts, so that a file that cannot be used is refused at once."""

    def __init__(self, path: Path, name: str, record: Record) -> None:
        self.name, self._max_score, column = name, record.max_score, record.settings.column
        self._table = read_table(replace(read_text(path, MAX_BYTES), name=name))
        width = max((len(row.cells) for row in self._table.rows), default=0)
        self._rows = [
            [" ".join(cell.split()) for cell in row.cells] + [""] * (width - len(row.cells))
            for row in self._table.rows
        ]
        #: The id in each student's row, by the row's number.
        self._ids: dict[int, str] = {}
        if not (self._read_canvas(record.title, column) or self._read_moodle(column)):
            raise ClassroomError(
                f"{name} is neither a Canvas gradebook export, which has an ID column, nor a "
                "Moodle grading worksheet, whose rows have an identifier like 'Participant 123'."
            )
        self._out_of = self._points_possible() if record.settings.scale else self._max_score
        self._row_of = {key: row for row, key in reversed(self._ids.items())}
        self.people = [self._person(key, row) for key, row in self._row_of.items()][::-1]

    @property
    def column(self) -> str:
        return self._header[self._column]

    def describe(self) -> str:
        text = f"the {self.system} column {self.column!r}"
        if not any(self._maxima):
            return f"{text}, with raw points, because it states no maximum"
        if self._out_of != self._max_score:
            return f"{text}, scaled from {self._max_score:g} points to its {self._out_of:g}"
        return text

    def mark(self, person: str) -> str:
        text = self._cell(person, self._column)
        return "" if text == "-" else text

    def scaled(self, score: float) -> float:
        return round(score * self._out_of / self._max_score, 2)

    def as_points(self, text: str) -> str:
        """A cell in the assignment's points, with the digits that scale back to the same cell."""
        value = as_number(text)
        return text if value is None else format_points(value * self._max_score / self._out_of, 6)

    @property
    def margin(self) -> float:
        """The most, in the assignment's points, that rounding a cell can move a mark."""
        return 0.005 * self._max_score / self._out_of + 1e-6

    def comment(self, person: str) -> str | None:
        """``None`` if there is no column for comments."""
        return None if self._comments is None else self._cell(person, self._comments)

    def handed_in(self, person: str) -> tuple[str, int]:
        """Moodle's text for the time of handing in, and the days late in its English status."""
        if self.system != MOODLE:
            return "", 0
        columns = self._columns_headed("last modified (submission)")
        if not columns:
            # In any language it is the first of two headings after the grade that end in a bracket.
            after = range(self._column, len(self._header))
            dated = [at for at in after if self._header[at].endswith(")")]
            columns = dated[:1] if len(dated) > 1 else []
        time = "".join(self._cell(person, at) for at in columns)
        status = "".join(self._cell(person, at) for at in self._columns_headed("status"))
        days = 0
        if late := re.search(r"(?:(\d+) days? ?)?(\d+ (?:hour|min|sec)[\w ]*?)? ?\blate\b", status):
            days = max(1, int(late[1] or 0) + (1 if late[2] else 0))
        return time if re.search(r"\d", time) else "", days

    def fill(self, marks: Mapping[str, float | str], comments: Mapping[str, str]) -> bytes:
        """The file to import, with rows for the ids in ``marks`` only.

        An import posts every cell that differs from the live gradebook, even a blank. So another
        assignment's column, or another student's row, could undo a change made since the export.
        """
        changes, point = {}, self._decimal_mark()
        rows = [*self._heading_rows]
        for row, person in self._ids.items():
            if (mark := marks.get(person)) is not None:
                rows.append(row)
                text = mark if isinstance(mark, str) else format_points(mark).replace(".", point)
                changes[row, self._column] = text
            if person in comments and self._comments is not None:
                changes[row, self._comments] = comments[person]
        columns = list(range(len(self._header)))
        if self.system == CANVAS:
            columns = sorted({*self._columns_headed(*_CANVAS_IDENTITY, *_OTHER_IDS), self._column})
        return self._table.to_bytes(changes, rows, columns)

    def _read_canvas(self, title: str, column: str) -> bool:
        for top, cells in enumerate(self._rows[:10]):
            headings = [cell.casefold() for cell in cells]
            if "id" in headings and {"student", "lastname"} & set(headings):
                self.system, self._header, self._id_column = CANVAS, cells, headings.index("id")
                self._names = self._columns_headed("student", "lastname")
                self._names += self._columns_headed("firstname")
                below = dict(enumerate(self._rows[top + 1 :], top + 1))
                break
        else:
            return False
        self._comments: int | None = None
        ids = {number: cells[self._id_column] for number, cells in below.items()}
        self._ids = {number: plain_id(text) for number, text in ids.items() if text}
        offered = [i for i, cell in enumerate(self._header) if _CANVAS_ASSIGNMENT.fullmatch(cell)]
        found = self._columns_called(column or title)
        if not found and not column and len(offered) == 1:
            # The only assignment there is, provided that nobody's mark would be lost.
            found = [i for i in offered if not any(self._rows[row][i] for row in self._ids)]
        self._choose(found, column or title, offered)
        # Points Possible is known by its place, above the students, whatever its label says.
        self._heading_rows = range(top, min(self._ids, default=len(self._rows)))
        above = [self._rows[row] for row in self._heading_rows[1:]]
        self._maxima = [
            cells[self._column]
            for cells in above
            if re.search(r"\d", cells[self._column]) or "points possible" in map(normalized, cells)
        ]
        return True

    def _read_moodle(self, column: str) -> bool:
        for number, cells in enumerate(self._rows[:10]):
            if sum(map(bool, cells)) >= 3:
                top, headings = number, [cell.casefold() for cell in cells]
                break
        else:
            return False
        self.system, self._header = MOODLE, self._rows[top]
        self._heading_rows = range(top, top + 1)
        first = next(i for i, cell in enumerate(headings) if cell)
        self._id_column = headings.index("identifier") if "identifier" in headings else first
        self._names = [headings.index("full name") if "full name" in headings else first + 1]
        if self._header[self._names[0]].casefold().startswith(("stat", "estado")):
            self._names = [self._id_column]  # Marking is anonymous, so the worksheet has no names.
        for number, cells in enumerate(self._rows[top + 1 :], top + 1):
            if participant := _PARTICIPANT.fullmatch(cells[self._id_column]):
                self._ids[number] = participant[1]
        if not self._ids and "identifier" not in headings:
            return False
        fitting = (at for at, cell in enumerate(headings) if _MOODLE_COMMENTS.search(cell))
        self._comments = next(fitting, None)
        found = self._columns_called(column) if column else self._columns_headed(*_MOODLE_GRADE)
        self._choose(found, column or "Grade", list(range(len(headings))))
        if "scale" in headings:
            raise ClassroomError(f"{self.name} is graded on a scale. Set it to points in Moodle.")
        # In every language the maximum comes just after the grade.
        at = headings.index("maximum grade") if "maximum grade" in headings else self._column + 1
        self._maxima = [cell for row in self._ids for cell in self._rows[row][at : at + 1]]
        return True

    def _columns_called(self, name: str) -> list[int]:
        pattern = re.compile(re.escape(normalized(name)) + r"( ?\(\d+\))?")
        return [i for i, cell in enumerate(self._header) if pattern.fullmatch(normalized(cell))]

    def _choose(self, found: list[int], wanted: str, offered: list[int]) -> None:
        if len(found) != 1 or found[0] in (self._id_column, *self._names):
            choices = ", ".join(repr(self._header[i]) for i in offered)
            advice = f"Choose one with --column: {choices}."
            raise ClassroomError(
                f"{self.name} has no single column for the marks called {wanted!r}. "
                + (advice if offered else "Create the assignment in Canvas, and export again.")
            )
        self._column = found[0]

    def _points_possible(self) -> float:
        stated = {as_number(text) for text in self._maxima if text}
        if None in stated or len(stated) > 1:
            raise ClassroomError(
                f"{self.name} does not give one number as the most that can be scored: "
                f"{', '.join(sorted(set(self._maxima))[:3])}. Use --no-scale to enter raw points."
            )
        return next(iter(stated), None) or self._max_score

    def _decimal_mark(self) -> str:
        cells = [*self._maxima, *(c for row in self._ids for c in self._rows[row][self._column :])]
        for cell in cells:
            if _NUMBER.fullmatch(cell) and not cell.isdecimal():
                return "," if "," in cell else "."
        return "," if self._table.delimiter == ";" else "."

    def _person(self, key: str, row: int) -> Person:
        cells = self._rows[row]
        others = [cells[at] for at in self._columns_headed(*_OTHER_IDS)]
        for at, cell in enumerate(cells):
            is_identity = at < self._column or (self.system == MOODLE and at != self._comments)
            if is_identity and re.fullmatch(r"\S+@\S+", cell):
                others.append(cell)
        groups = self._columns_headed(*_MOODLE_GROUP) if self.system == MOODLE else []
        name = ", ".join(cells[at] for at in self._names)
        aliases = tuple(dict.fromkeys(normalized(each) for each in others if each))
        is_test = self.system == CANVAS and name.casefold() in ("student, test", "test student")
        group = cells[groups[0]] if groups else ""
        return Person(key, name, aliases, group, is_test_student=is_test)

    def _columns_headed(self, *headings: str) -> list[int]:
        return [at for at, cell in enumerate(self._header) if cell.casefold() in headings]

    def _cell(self, person: str, column: int) -> str:
        return self._rows[self._row_of[person]][column] if person in self._row_of else ""
