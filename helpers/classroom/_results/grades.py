"""Each student's grade: the attempt that counts, with adjustments and lateness applied."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from helpers.classroom._marks import ClassroomError, Item, Mark, Marks, Outcome
from helpers.classroom._results.lateness import Extension, LatePolicy, read_extension, read_time
from helpers.classroom._results.record import Attempt, PublishedGrade, Record
from helpers.classroom._results.roster import Person, Roster, RosterMatch
from helpers.classroom._results.sheets import Sheet, SheetRow
from helpers.classroom._results.submissions import MOODLE
from helpers.classroom._text import as_number, normalized, safe_file_name

#: Used in place of an item's id, for an adjustment of the total.
TOTAL = ""
EXCUSED, MISSING, TO_BE_MARKED, UNMATCHED = "excused", "missing", "to be marked", "unmatched"
#: What a run tells the instructor: headings, each with a line for each student.
Notices = defaultdict[str, list[str]]
MARK_CHANGED = "Mark changed"


@dataclass(frozen=True)
class Adjustment:
    row: SheetRow
    #: ``None`` if the row only has a comment, or excuses the student.
    points: float | None
    excuses: bool
    comment: str


@dataclass(eq=False)
class StudentGrade:
    """``person`` is ``None`` if there is no roster, or if the work matches nobody in it."""

    items: list[Item]
    person: Person | None
    matches: dict[Attempt, RosterMatch] = field(default_factory=dict)
    #: By item id: the adjustments for this student's group, and those for this student alone.
    shared: dict[str, Adjustment] = field(default_factory=dict)
    own: dict[str, Adjustment] = field(default_factory=dict)
    #: By item id: rows of the adjustments that have no points or comment yet.
    blank_rows: dict[str, SheetRow] = field(default_factory=dict)
    days_late: int = 0
    share_lost: float = 0
    #: The name of the feedback page, without the suffix.
    page: str = ""

    @property
    def attempt(self) -> Attempt | None:
        return _attempt_that_counts(self.matches)

    @property
    def match(self) -> RosterMatch | None:
        return self.matches[self.attempt] if self.attempt else None

    @property
    def marks(self) -> Marks | None:
        return self.attempt.marks if self.attempt else None

    @property
    def group(self) -> str:
        return self.match.group if self.match else ""

    @property
    def name(self) -> str:
        if self.person:
            return self.person.name
        assert self.match
        return self.match.filename.name

    @property
    def id(self) -> str:
        if self.person:
            return self.person.id if self.person.id != self.person.name else ""
        assert self.match
        return self.match.filename.id

    @property
    def label(self) -> str:
        return f"{self.name} ({self.id})" if self.id else self.name

    @property
    def key(self) -> str:
        return self.person.id if self.person else f"?{self.label}"

    @property
    def adjustments(self) -> dict[str, Adjustment]:
        """A student's own row comes before the group's, but a comment alone keeps its points."""
        merged = self.shared | self.own
        for item, own in self.own.items():
            if own.points is None and not own.excuses and item in self.shared:
                merged[item] = replace(self.shared[item], comment=own.comment)
        return merged

    @property
    def adjusted(self) -> list[str]:
        """The automatic marks that the instructor changed or commented on."""
        questions = [item.id for item in self.items if item.question]
        return [key or "total" for key in self.adjustments if key not in questions]

    def mark(self, item: Item) -> Mark | None:
        mark = self.marks.items.get(item.id) if self.marks else None
        if mark and item.question and mark.points == 0:
            others = [each.marks.items.get(item.id) for each in self.matches if each.marks]
            if any(other and other.answer for other in others):
                return replace(mark, points=None, reason="blank, but answered in another attempt")
        return mark

    def manual_points(self, item_id: str) -> float | None:
        adjustment = self.adjustments.get(item_id)
        return adjustment.points if adjustment else None

    def points(self, item: Item) -> float | None:
        if (points := self.manual_points(item.id)) is not None:
            return points
        return mark.points if (mark := self.mark(item)) else None

    @property
    def items_to_mark(self) -> list[Item]:
        """The answers that a person has to mark before this student has a total."""
        if self.score is not None or self.is_excused:
            return []
        return [item for item in self.items if self.mark(item) and self.points(item) is None]

    @property
    def earned(self) -> float | None:
        points = [self.points(item) for item in self.items]
        return None if None in points else round(sum(filter(None, points)), 2)

    @property
    def penalty(self) -> float:
        """A total that was set by hand is final."""
        if self.manual_points(TOTAL) is not None or self.is_excused:
            return 0
        max_score = sum(item.points for item in self.items)
        return min(round(self.share_lost * max_score, 2), self.earned or 0)

    @property
    def is_excused(self) -> bool:
        return TOTAL in self.adjustments and self.adjustments[TOTAL].excuses

    @property
    def score(self) -> float | None:
        if self.manual_points(TOTAL) is not None or self.is_excused:
            return self.manual_points(TOTAL)
        return None if self.earned is None else round(self.earned - self.penalty, 2)

    @property
    def status(self) -> str:
        if self.is_excused:
            return EXCUSED
        if self.score is not None:
            return Outcome.GRADED.value
        if self.marks and self.marks.outcome is not Outcome.GRADED:
            return self.marks.outcome.value
        return TO_BE_MARKED if self.attempt or self.adjustments else MISSING

    def last_published(self, record: Record) -> list[PublishedGrade]:
        """Work that was graded before there was a roster is stored under its file's name."""
        keys = [self.key, *(f"?{attempt.sender.label}" for attempt in self.matches)]
        return [record.published[key] for key in keys if key in record.published]

    def counted_before(self, record: Record) -> list[Attempt]:
        """The attempts that counted when the results were last written."""
        indexes = [each.attempt for each in self.last_published(record) if each.attempt is not None]
        if indexes:
            return [record.attempts[index] for index in indexes]
        earlier = _attempt_that_counts(each for each in self.matches if each.run < record.runs)
        return [earlier] if earlier else []


def _attempt_that_counts(attempts: Iterable[Attempt]) -> Attempt | None:
    best = None
    for attempt in sorted(attempts, key=lambda each: each.run):
        if best is None or _replaces(attempt, best):
            best = attempt
    return best


def _replaces(new: Attempt, old: Attempt) -> bool:
    """Downloads may be graded in any order, so the time of handing in decides, where known."""
    if new.priority != old.priority:
        return new.priority > old.priority
    if new.run == old.run and new.attempted != old.attempted:
        return new.attempted > old.attempted
    if new.sender.upload and old.sender.upload:
        return new.sender.upload >= old.sender.upload
    with suppress(ValueError):
        return read_time(new.time) >= read_time(old.time)
    return True


class ClassGrades:
    """A grade for everyone on the roster, and for everything that was handed in."""

    def __init__(self, items: list[Item], attempts: list[Attempt], roster: Roster) -> None:
        self._items = items
        found = {person.id: StudentGrade(items, person) for person in roster.people.values()}
        for attempt, match in roster.matches(attempts).items():
            for key in [person.id for person in match.people] or [f"?{match.filename.label}"]:
                found.setdefault(key, StudentGrade(items, None)).matches[attempt] = match
        self.all = sorted(found.values(), key=lambda each: (each.name.casefold(), each.id))
        self._name_pages()
        self._index_names()

    @property
    def listed(self) -> list[StudentGrade]:
        """Those who have a row in grades.csv."""
        return [student for student in self.all if student.status != MISSING]

    def find(self, text: str) -> tuple[list[StudentGrade], bool]:
        """The students whom the instructor means by ``text``, and whether they are a group."""
        name = normalized(text)
        # A spreadsheet takes the zeros off 007. Someone who has left the roster still has an id.
        for key in (name, f"number {name.lstrip('0')}", f"unmatched ({name.rpartition('(')[2]}"):
            students, groups = self._students.get(key, []), self._groups.get(key, {})
            students = [each for each in students if each.person] or students
            if len(students) + len(groups) > 1:
                choices = " or ".join([*(each.label for each in students), *groups])
                raise ClassroomError(f"{text!r} could be {choices}. Write one of those.")
            if students or groups:
                return students or next(iter(groups.values())), not students
        raise ClassroomError(
            f"{text!r} is no student or group here. Use a name or id from grades.csv."
        )

    def find_item(self, text: str) -> Item | None:
        """By id, function name or title. ``None`` means the total."""
        key = normalized(text).lstrip("0")
        found = []
        for item in self._items:
            names = (item.id, item.id.rpartition("/")[2], item.title)
            if key in (normalized(name).lstrip("0") for name in names):
                found.append(item)
        if not text or (key == "total" and not found):
            return None
        if len(found) != 1:
            choices = ", ".join(item.id for item in self._items)
            raise ValueError(f"{text!r} is not an exercise here. Choose from {choices}, or none.")
        return found[0]

    def apply_adjustments(self, sheet: Sheet) -> None:
        for student in self.all:
            student.shared, student.own, student.blank_rows = {}, {}, {}
        _apply_to_rows(self._adjust, sheet)

    def apply_lateness(self, policy: LatePolicy, sheet: Sheet) -> None:
        """A group has one mark, so any member's extension is the whole group's."""
        extensions: dict[StudentGrade | str, list[Extension]] = defaultdict(list)

        def extend(row: SheetRow) -> None:
            for student in self.find(row.cells["student"])[0]:
                extensions[student.group or student].append(read_extension(row.cells["until"]))

        _apply_to_rows(extend, sheet)
        for student in self.all:
            if attempt := student.attempt:
                granted = extensions.get(student.group or student, [0])
                student.days_late = min(policy.days_late(attempt, until) for until in granted)
                student.share_lost = policy.share_lost(student.days_late)

    def _adjust(self, row: SheetRow) -> None:
        who, text, comment = row.cells["student"], row.cells["points"], row.cells["comment"]
        try:
            students, is_group = self.find(who)
            item = self.find_item(row.cells["exercise"])
        except ValueError:
            if text or comment:
                raise
            return  # A blank row changes nothing, so it need not match anything.
        key = item.id if item else TOTAL
        points, excuses = as_number(text), normalized(text) == "ex" and not item
        if text and points is None and not excuses:
            raise ValueError(f"points must be a number from 0 up, not {text!r}.")
        if item and points is not None and points > item.points:
            raise ValueError(
                f"{item.id} is worth {item.points}, not {text}. Add extra credit to the total."
            )
        for student in students:
            if not (text or comment):
                student.blank_rows[key] = row
                continue
            adjustments = student.shared if is_group else student.own
            old = adjustments.setdefault(key, Adjustment(row, points, excuses, comment))
            if (old.points, old.excuses, old.comment) != (points, excuses, comment):
                raise ValueError(f"{old.row.where} adjusts the same mark of {who}. Keep one.")

    def _name_pages(self) -> None:
        """Each name is unique, even where the file system ignores case."""
        taken = set()
        for student in self.all:
            stem = "_".join(map(safe_file_name, filter(None, [student.name, student.id])))
            student.page, number = stem, 1
            while student.page.casefold() in taken:
                number += 1
                student.page = f"{stem}-{number}"
            taken.add(student.page.casefold())

    def _index_names(self) -> None:
        self._students: dict[str, list[StudentGrade]] = defaultdict(list)
        self._groups: dict[str, dict[str, list[StudentGrade]]] = defaultdict(dict)
        for student in self.all:
            own, shared = {student.label, student.name}, set()
            if student.person:
                own |= student.person.names
                shared.add(student.person.group)
            elif student.id:
                own |= {student.id, f"unmatched ({student.id})"}
            for attempt, match in student.matches.items():
                names = {match.filename.name, match.filename.label, attempt.sender.label}
                if match.is_named_for_group:
                    shared |= names
                elif not match.group:
                    own |= {*names, f"{match.filename.name} ({student.id})"}
                if attempt.system == MOODLE and not match.group:
                    own.add(f"participant {match.filename.id}")
            own |= {f"number {name.lstrip('0')}" for name in own if re.fullmatch(r"\d+", name)}
            for name in set(map(normalized, own)):
                self._students[name].append(student)
            for name in set(map(normalized, shared)) - {""}:
                assert student.person
                self._groups[name].setdefault(student.person.group, []).append(student)


def _apply_to_rows(apply: Callable[[SheetRow], None], sheet: Sheet) -> None:
    """The error names every wrong row, so that the instructor can correct them all at once."""
    faults = []
    for row in sheet.rows:
        try:
            apply(row)
        except ValueError as error:
            faults.append(f"{row.where}: {error}")
    if faults:
        raise ClassroomError("\n".join([*faults, "Nothing was changed."]))
