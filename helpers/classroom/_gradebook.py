"""Filling in a Canvas export or a Moodle grading worksheet. Only cells of one column change."""

import re
from collections import defaultdict
from pathlib import Path

from helpers._system import read_table, read_text
from helpers.classroom._assignment import Assignment, ClassroomError
from helpers.classroom._batch import Result
from helpers.classroom._submissions import Submission
from helpers.classroom._summary import Attention, label

MAX_BYTES = 50_000_000
_CANVAS_ASSIGNMENT = re.compile(r"(.*) \(\d+\)")
# "Participant 123" in any language. German leaves the space out.
_PARTICIPANT = re.compile(r"[^\W\d][^\d]*(\d+)")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_MOODLE_GRADE = ("grade", "bewertung", "note", "calificación", "nota", "cijfer", "valutazione")
_OTHER_IDS = ("sis user id", "sis login id", "integration id", "id number", "username")


class Gradebook:
    """Made before grading starts, so that a file that cannot be used is refused at once."""

    def __init__(
        self, path: Path, assignment: Assignment, column: str | None = None, scale: bool = True
    ) -> None:
        self._name, self._max_score = path.name, assignment.max_score
        self._table = read_table(read_text(path, MAX_BYTES))
        width = max((len(row.cells) for row in self._table.rows), default=0)
        self._rows = [
            [" ".join(cell.split()) for cell in row.cells] + [""] * (width - len(row.cells))
            for row in self._table.rows
        ]
        #: The id in each student's row, by the row's number.
        self._ids: dict[int, str] = {}
        if not (self._read_canvas(assignment.title, column) or self._read_moodle(column)):
            raise ClassroomError(
                f"{path.name} is neither a Canvas gradebook export, which has an ID column, nor a "
                "Moodle grading worksheet, whose rows have an identifier like 'Participant 123'."
            )
        self._out_of = self._points_possible() if scale else self._max_score

    def describe(self) -> str:
        text = f"the {self.system} column {self._header[self._column]!r}"
        scaled = f", scaled from {self._max_score} points to its {self._out_of:g}"
        if not any(self._maxima):
            return f"{text}, with raw points, because it states no maximum"
        return text + scaled * (self._out_of != self._max_score)

    def check_fits(self, submissions: list[Submission]) -> None:
        for other in {each.system for each in submissions} - {"", self.system}:
            raise ClassroomError(
                f"The submissions are from {other}, but {self._name} is from {self.system}. "
                "Their ids do not mean the same people."
            )

    def fill(self, results: list[Result]) -> tuple[bytes, Attention]:
        """The file with the marks in it, and what the instructor should know about that."""
        lists: Attention = defaultdict(list)
        claims: dict[int, list[Result]] = defaultdict(list)
        for result in results:
            rows = self._rows_of(result.submission)
            if not rows:
                lists["Unmatched"].append(
                    f"{label(result)}: matches no single student in {self._name}"
                )
            for row in rows:
                claims[row].append(result)
        changes, mark = {}, self._decimal_mark()
        for row in self._ids:
            who, old = self._who(row), self._rows[row][self._column]
            if self._is_late(row):
                lists["Late"].append(who)
            if not claims[row]:
                lists["Missing"].append(who + " is excused" * (old.upper() == "EX"))
            elif len(claims[row]) > 1:
                files = " and ".join(result.file for result in claims[row])
                lists["Duplicate"].append(f"{who}: {files} both fit, so no mark was entered")
            elif old.upper() == "EX":
                lists["Excused, and left so"].append(who)
            elif (score := claims[row][0].score) is not None:
                value = round(score * self._out_of / self._max_score, 2)
                new = changes[row, self._column] = f"{value:.10g}".replace(".", mark)
                if old not in ("", "-") and _number(old) != value:
                    lists["Mark replaced"].append(f"{who}: {old} became {new}")
        return self._table.to_bytes(changes), lists

    def _read_canvas(self, title: str, column: str | None) -> bool:
        for top, cells in enumerate(self._rows[:10]):
            folded = [cell.casefold() for cell in cells]
            if "id" in folded and {"student", "lastname"} & set(folded):
                self.system, self._header, self._id_column = "Canvas", cells, folded.index("id")
                self._names = [i for i, c in enumerate(folded) if c in ("student", "lastname")]
                self._names += [i for i, c in enumerate(folded) if c == "firstname"]
                below = dict(enumerate(self._rows[top + 1 :], top + 1))
                break
        else:
            return False
        ids = {number: cells[self._id_column] for number, cells in below.items()}
        self._ids = {number: _plain_id(text) for number, text in ids.items() if text}
        offered = [i for i, cell in enumerate(self._header) if _CANVAS_ASSIGNMENT.fullmatch(cell)]
        found = self._columns_called(column or title)
        if not found and not column and len(offered) == 1:
            # The only assignment there is, provided that nobody's mark would be lost.
            found = [i for i in offered if not any(self._rows[row][i] for row in self._ids)]
        self._choose(found, column or title, offered)
        # Points Possible is known by its place, above the students, whatever its label says.
        above = self._rows[top + 1 : min(self._ids, default=None)]
        self._maxima = [c[self._column] for c in above if re.search(r"\d", c[self._column])]
        return True

    def _read_moodle(self, column: str | None) -> bool:
        for number, cells in enumerate(self._rows[:10]):
            if sum(map(bool, cells)) >= 3:
                top, folded = number, [cell.casefold() for cell in cells]
                break
        else:
            return False
        self.system, self._header = "Moodle", self._rows[top]
        first = next(i for i, cell in enumerate(folded) if cell)
        self._id_column = folded.index("identifier") if "identifier" in folded else first
        self._names = [folded.index("full name") if "full name" in folded else first + 1]
        for number, cells in enumerate(self._rows[top + 1 :], top + 1):
            if participant := _PARTICIPANT.fullmatch(cells[self._id_column]):
                self._ids[number] = participant[1]
        if not self._ids:
            return False
        known = [i for i, cell in enumerate(folded) if cell in _MOODLE_GRADE]
        found = self._columns_called(column) if column else known
        self._choose(found, column or "Grade", list(range(len(folded))))
        if "scale" in folded:
            raise ClassroomError(f"{self._name} is graded on a scale. Set it to points in Moodle.")
        # In every language the maximum comes just after the grade.
        at = folded.index("maximum grade") if "maximum grade" in folded else self._column + 1
        self._maxima = [cell for row in self._ids for cell in self._rows[row][at : at + 1]]
        return True

    def _columns_called(self, name: str) -> list[int]:
        pattern = re.compile(re.escape(" ".join(name.split())) + r"( \(\d+\))?", re.IGNORECASE)
        return [i for i, cell in enumerate(self._header) if pattern.fullmatch(cell)]

    def _choose(self, found: list[int], wanted: str, offered: list[int]) -> None:
        if len(found) != 1 or found[0] in (self._id_column, *self._names):
            choices = ", ".join(repr(self._header[i]) for i in offered)
            advice = f"Choose one with --column: {choices}."
            raise ClassroomError(
                f"{self._name} has no single column for the marks called {wanted!r}. "
                + (advice if offered else "Create the assignment in Canvas, and export again.")
            )
        self._column = found[0]

    def _points_possible(self) -> float:
        stated = {_number(text) for text in self._maxima if text}
        if None in stated or len(stated) > 1:
            raise ClassroomError(
                f"{self._name} does not give one number as the most that can be scored: "
                f"{', '.join(sorted(set(self._maxima))[:3])}. Use --no-scale to enter raw points."
            )
        return next(iter(stated), None) or self._max_score

    def _decimal_mark(self) -> str:
        cells = [*self._maxima, *(c for row in self._ids for c in self._rows[row][self._column :])]
        for cell in cells:
            if _NUMBER.fullmatch(cell) and not cell.isdecimal():
                return "," if "," in cell else "."
        return "," if self._table.delimiter == ";" else "."

    def _rows_of(self, submission: Submission) -> list[int]:
        """By id alone, never by name. A plain file's stem may be any of a student's ids."""
        if submission.system:
            return [row for row, known in self._ids.items() if known == submission.id]
        stem = submission.student.casefold()
        others = [i for i, cell in enumerate(self._header) if cell.casefold() in _OTHER_IDS]
        rows = [
            row
            for row, known in self._ids.items()
            if stem == known
            or any(stem == self._rows[row][i].casefold() for i in others)
            or ("@" in stem and stem in map(str.casefold, self._rows[row]))
        ]
        return rows if len({self._ids[row] for row in rows}) == 1 else []

    def _who(self, row: int) -> str:
        return f"{', '.join(self._rows[row][i] for i in self._names)} ({self._ids[row]})"

    def _is_late(self, row: int) -> bool:
        cells = zip(self._header, self._rows[row], strict=True)
        return any(h.casefold() == "status" and re.search(r"\blate\b", c) for h, c in cells)


def _plain_id(text: str) -> str:
    """A spreadsheet may have made 1234 into 1,234 or 1234.0."""
    match = re.fullmatch(r"(\d+|\d{1,3}(?:[,. '’]\d{3})+)(?:[.,]00?)?", text)
    return re.sub(r"\D", "", match[1]) if match else text


def _number(text: str) -> float | None:
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None
