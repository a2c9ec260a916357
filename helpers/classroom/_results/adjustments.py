"""The changes that a run makes to adjustments.csv. Each is applied to the grades at once."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from helpers.classroom._marks import ClassroomError, Item
from helpers.classroom._results.edits import ManualEdit
from helpers.classroom._results.grades import (
    TO_BE_MARKED,
    TOTAL,
    Adjustment,
    ClassGrades,
    Notices,
    StudentGrade,
)
from helpers.classroom._results.record import Record, digest_of
from helpers.classroom._results.sheets import ADJUSTMENTS, Sheet
from helpers.classroom._text import as_number, format_points, from_spreadsheet_text, normalized


def answer_key(record: Record, student: StudentGrade, item: Item) -> str:
    """Ties a mark from the marking page to one assignment, sender, question and text."""
    assert student.attempt
    parts = [record.identity, student.attempt.sender.label, item.id]
    return "k" + digest_of(json.dumps([*parts, student.attempt.answer_id(item)]).encode())[:16]


def points_and_comment(adjustment: Adjustment | None) -> list[str]:
    if adjustment is None:
        return ["", ""]
    points = "EX" if adjustment.excuses else format_points(adjustment.points, 6)
    return [points, adjustment.comment.replace("\r\n", "\n")]


@dataclass
class AdjustmentsEditor:
    sheet: Sheet
    grades: ClassGrades
    record: Record
    notices: Notices
    #: The students for whom a notice already explains a new score.
    reported: set[StudentGrade] = field(default_factory=set)

    def add_manual_edits(self, edits: list[ManualEdit]) -> None:
        """Give each mark that was changed in another file a row, so that it lasts."""
        added: dict[tuple[StudentGrade, str], ManualEdit] = {}
        # Totals come last, because a total may only be the sum of exercises that were edited.
        for edit in sorted(edits, key=lambda edit: edit.item == TOTAL):
            try:
                self._add_manual_edit(edit, added)
            except ClassroomError as error:
                raise ClassroomError(f"{_describe(edit)}, but {error}") from None

    def clear_marks_for_replaced_answers(self) -> None:
        """Points and comments were given to one answer, and do not pass to the next."""
        cleared: dict[int, dict[str, str]] = {}
        for student in self.grades.all:
            attempt, earlier = student.attempt, student.counted_before(self.record)
            if attempt is None or set(earlier) == {attempt}:
                continue
            for item in student.items:
                if all(old.answer_id(item) == attempt.answer_id(item) for old in earlier):
                    continue
                for old in filter(None, [student.own.get(item.id), student.shared.get(item.id)]):
                    cleared[old.row.number] = {"points": "", "comment": ""}
                    had = " and ".join(map(repr, filter(None, points_and_comment(old))))
                    line = f"{student.label}: the earlier answer to {item.id} had {had}"
                    self.notices["New answer, so your mark was removed"].append(line)
                    self.reported.add(student)
                    self.record.changes.append(f"Run {self.record.runs}: {line}")
            kept = [TOTAL] if earlier else student.adjustments
            if self.record.runs > 1 and any(student.manual_points(k) is not None for k in kept):
                self.notices["New work, but your adjustment stands"].append(student.label)
        self._edit(cleared)

    def merge(self, new: Sheet) -> None:
        """Add the rows of another file. A row replaces only a mark that its author had seen."""
        self.grades.apply_adjustments(new)  # This refuses a file with a wrong row.
        self.grades.apply_adjustments(self.sheet)
        changed, added = {}, []
        for row in new.rows:
            if not (row.cells["points"] or row.cells["comment"] or row.cells["replaces"]):
                continue
            students, is_group = self.grades.find(row.cells["student"])
            student, item = students[0], self.grades.find_item(row.cells["exercise"])
            key = item.id if item else TOTAL
            old = (student.shared if is_group else student.own).get(key)
            points = format_points(as_number(row.cells["points"]), 6) or row.cells["points"].upper()
            cells = {"points": points, "comment": row.cells["comment"].replace("\r\n", "\n")}
            current = points_and_comment(old)
            if current == [*cells.values()]:
                continue
            what = f"{row.cells['student']}, {key or 'total'}"
            current_key = item and student.attempt and answer_key(self.record, student, item)
            if row.cells["answer"] not in ("", current_key):
                self.notices["Not taken: it is for another answer than the one that counts"].append(
                    f"{what}. Reload answers.html"
                )
            elif current not in _marks_seen(row.cells["replaces"], row.where):
                self.notices["Not taken: the mark was changed somewhere else"].append(
                    f"{what}: {row.where} gives {points or 'no points'}, "
                    f"but {ADJUSTMENTS} has {current[0] or 'no points'} {current[1]}".rstrip()
                )
            elif target := old.row if old else student.blank_rows.get(key):
                changed[target.number] = {"student": row.cells["student"], **cells}
            else:
                added.append({"student": row.cells["student"], "exercise": key, **cells})
        self._edit(changed, added)

    def add_blank_rows(self) -> None:
        """Add a row to fill in for each answer that a person has to mark."""
        waiting = {
            (item.id, student.group or student.label)
            for student in self.grades.all
            if student.status == TO_BE_MARKED
            for item in student.items_to_mark
            if item.id not in student.blank_rows | student.adjustments
        }
        self._edit({}, [{"student": who, "exercise": item} for item, who in sorted(waiting)])

    def _add_manual_edit(
        self, edit: ManualEdit, added: dict[tuple[StudentGrade, str], ManualEdit]
    ) -> None:
        student = self.grades.find(edit.who)[0][0]
        item, value = self.grades.find_item(edit.item), as_number(edit.text)
        if value is None and (item or normalized(edit.text) != "ex"):
            raise ClassroomError("that is not a number. Nothing was changed.")
        points = student.points(item) if item else student.score
        current = "EX" if student.is_excused and not item else format_points(points)
        if value is None and current == "EX":
            return
        if value is not None and points is not None and abs(value - points) <= edit.margin:
            return
        if other := added.get((student, edit.item)):
            raise ClassroomError(f"{other.source} gives {other.text}. Make them agree.")
        old = student.own.get(edit.item)
        if old and old.points is not None and not item:
            published = self.record.published.get(student.key)
            if not published or published.score != old.points:  # Both changed since the last run.
                raise ClassroomError(f"{old.row.where} gives {current}. Make them agree.")
        added[student, edit.item] = edit
        cells = {"points": format_points(value, 6) or edit.text}
        if old:
            self._edit({old.row.number: cells})
        else:
            self._edit({}, [{"student": student.label, "exercise": edit.item, **cells}])
        instead = f", in place of {current}" if current else ""
        self.notices["Your mark stands"].append(
            f"{_describe(edit)}{instead}. To undo that, delete its row in {ADJUSTMENTS}"
        )
        self.reported.add(student)

    def _edit(
        self, changed: Mapping[int, dict[str, str]], added: Iterable[dict[str, str]] = ()
    ) -> None:
        if changed or added:
            self.sheet = self.sheet.edited(changed, added)
            self.grades.apply_adjustments(self.sheet)


def _describe(edit: ManualEdit) -> str:
    text = f"{edit.source} gives {edit.who} {edit.text}"
    return f"{text} for {edit.item}" if edit.item else text


def _marks_seen(cell: str, where: str) -> list[list[str]]:
    """The marking page lists each [points, comment] that it has shown or saved for an answer."""
    try:
        return list(json.loads(from_spreadsheet_text(cell) or '[["", ""]]'))
    except (ValueError, TypeError):
        raise ClassroomError(f"{where}: the cell under 'replaces' is damaged.") from None
