"""The steps of one run of ``grade``. ``helpers.classroom._grade`` lists them in order."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import click
import filelock

from helpers.classroom._marks import (
    ClassroomError,
    Grader,
    Limits,
    Marks,
    Outcome,
    SubmittedWork,
    Unreadable,
)
from helpers.classroom._results import edits, files, lms, pages, pool, report
from helpers.classroom._results.adjustments import AdjustmentsEditor
from helpers.classroom._results.gradebook import Gradebook
from helpers.classroom._results.grades import (
    EXCUSED,
    MARK_CHANGED,
    MISSING,
    UNMATCHED,
    ClassGrades,
    Notices,
    StudentGrade,
)
from helpers.classroom._results.lateness import LatePolicy
from helpers.classroom._results.record import RECORD, Attempt, PublishedGrade, Record, keep_copy
from helpers.classroom._results.roster import Roster, with_former_names
from helpers.classroom._results.sheets import ADJUSTMENTS, EXTENSIONS, GROUPS, Sheet
from helpers.classroom._results.submissions import CANVAS, Submission, open_submissions, sender
from helpers.classroom._results.version1 import record_from_version1
from helpers.classroom._text import as_number, format_points, printable

_FAILED = "The grader failed, and any earlier mark stays"


def has_results(folder: Path) -> bool:
    return (folder / RECORD).exists() or (folder / files.GRADES).exists()


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    (folder / RECORD).parent.mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock((folder / RECORD).with_name("lock")).acquire(timeout=0)
    except filelock.Timeout:
        raise ClassroomError(f"Another run is grading into {folder}. Wait for it.") from None
    with lock:
        yield


class GradingRun:
    """``settings`` that are not ``None`` replace those that the folder remembers."""

    def __init__(self, folder: Path, grader: Grader, settings: Mapping[str, Any]) -> None:
        if (folder / RECORD).exists():
            record = Record.load(folder)
        else:
            record = record_from_version1(folder, grader, settings["column"] or "")
        if record.identity != grader.identity:
            raise ClassroomError(
                f"{folder} holds the results of another assignment, {record.title}. "
                "Choose a new folder."
            )
        self._folder, self._grader, self._record = folder, grader, record
        self._last_run = replace(record, exports=[*record.exports])
        given = {name: value for name, value in settings.items() if value is not None}
        record.settings = replace(record.settings, **given)
        record.title, record.max_score = grader.title, sum(item.points for item in grader.items)
        record.runs += 1
        self._policy = LatePolicy.of(record.settings)
        self._notices: Notices = defaultdict(list)
        self._book: Gradebook | None = None
        self._groups = folder / GROUPS
        self._sheets: dict[str, Sheet] = {}
        self._downloaded: set[Attempt] = set()
        self._kept = 0

    def read_roster(self, gradebook: Path | None, groups: Path | None) -> None:
        """A file that is not given is taken from the last run."""
        record, self._groups = self._record, groups or self._groups
        if gradebook:
            if gradebook.resolve() in [(self._folder / name).resolve() for name in files.GENERATED]:
                raise ClassroomError(
                    f"{gradebook} would be overwritten. Move it out of {self._folder}."
                )
            self._book = Gradebook(gradebook, gradebook.name, record)
            copy = keep_copy(self._folder, gradebook.read_bytes(), ".csv")
            if self._book.system == CANVAS:  # Once it has marks, it could not be guessed again.
                record.settings.column = self._book.column
            record.exports.append([gradebook.name, copy])
        elif record.exports:
            name, copy = record.exports[-1]
            self._book = Gradebook(self._folder / copy, name, record)
        elif record.settings.column or not record.settings.scale:
            raise ClassroomError("--column and --no-scale need --gradebook.")

    def add_submissions(self, path: Path, ignore: Collection[Path]) -> None:
        if path.resolve() == self._folder.resolve():
            raise ClassroomError("--out must not be the folder of submissions itself.")
        with open_submissions(path, [self._folder, *ignore]) as submissions:
            for submission in submissions:
                self._downloaded.add(self._record.add(self._attempt(submission)))

    def compute_grades(self) -> ClassGrades:
        """Match attempts to students, and apply the instructor's sheets as they are now."""
        record, book = self._record, self._book
        systems = {attempt.system for attempt in record.attempts} | {book.system if book else ""}
        if len(systems - {""}) > 1:
            raise ClassroomError(
                "The submissions and the gradebook of these results would be from both Canvas and "
                "Moodle, whose ids do not mean the same people. Nothing was changed."
            )
        record.system = max(systems)
        sheets = {name: Sheet.read(name, self._folder / name) for name in (ADJUSTMENTS, EXTENSIONS)}
        self._sheets = sheets | {GROUPS: Sheet.read(GROUPS, self._groups)}
        people = with_former_names(book.people, book.system, record.names) if book else None
        roster = Roster(people, book.name if book else GROUPS, self._sheets[GROUPS])
        grades = ClassGrades(self._grader.items, record.attempts, roster)
        for student in grades.all:
            if book and student.person and student.matches:
                _set_time_handed_in([*student.matches], *book.handed_in(student.person.id))
        grades.apply_adjustments(sheets[ADJUSTMENTS])
        grades.apply_lateness(self._policy, sheets[EXTENSIONS])
        return grades

    def mark_attempts(self, grades: ClassGrades, jobs: int, fresh: bool) -> None:
        limits = Limits(self._record.settings.timeout, self._record.settings.memory)
        conditions = pool.conditions_of(self._grader, limits)
        due = self._attempts_to_mark(grades, conditions, fresh)
        copies = [attempt.copy for attempt in due]
        saved = {} if fresh else pool.saved_marks(self._folder, conditions, copies)
        unmarked = [copy for copy in copies if copy not in saved]
        self._kept = len(self._record.attempts) - len(unmarked)
        results = saved | pool.mark(self._grader, self._folder, limits, unmarked, jobs)
        # A failure is not reported again if the instructor has given those marks by hand.
        settled = {
            each.attempt
            for each in grades.all
            if each.attempt and each.attempt.grader_failed and each.score is not None
        }
        for attempt in due:
            marks = results[attempt.copy]
            if marks.outcome is not Outcome.GRADER_FAILURE:
                attempt.marks, attempt.conditions = marks, conditions
                continue
            if attempt not in settled:
                self._notices[_FAILED].append(f"{_label(attempt, grades)}: {marks.reason}")
            attempt.conditions = "to be marked again"
            if not attempt.marks or attempt.grader_failed:
                attempt.marks = marks

    def adjustments_editor(self, grades: ClassGrades) -> AdjustmentsEditor:
        return AdjustmentsEditor(self._sheets[ADJUSTMENTS], grades, self._record, self._notices)

    def find_manual_edits(self, grades: ClassGrades) -> list[edits.ManualEdit]:
        found = [*edits.in_grades(self._folder, self._record, self._grader.items)]
        found += edits.in_gradebook(self._folder, self._last_run)
        if self._book:
            found += edits.in_export(self._book, self._record, grades)
        return found

    def record_scores(self, grades: ClassGrades, reported: Collection[StudentGrade]) -> None:
        """Log each score that changed. Those in ``reported`` have a notice already."""
        record, published = self._record, {}
        for student in grades.all:
            before = [each for each in student.last_published(record) if each.status != MISSING]
            old = format_points(next((g.score for g in before if g.score is not None), None))
            new = format_points(student.score)
            if old and old != new:
                line = f"{student.label}: {old} became {new or student.status}"
                record.changes.append(f"Run {record.runs}: {line}")
                if student not in reported:
                    self._notices[MARK_CHANGED].append(line)
            if student.attempt or not (student.person and student.person.is_test_student):
                published[student.key] = self._published_grade(student)
        record.published = published

    def write_files(self, grades: ClassGrades, adjustments: Sheet) -> None:
        record, grader, book, notices = self._record, self._grader, self._book, self._notices
        students = grades.listed
        flags = report.flags_of(grader, students)
        for student in students:
            report.add_notices(student, flags[student], record, notices)
            report.add_notice_of_earlier_work(student, self._downloaded, notices)
        questions = [item for item in grader.items if item.question]
        answers = {}
        for attempt in {student.attempt for student in students} if questions else ():
            if attempt and attempt.copy and (self._folder / attempt.copy).exists():
                content = (self._folder / attempt.copy).read_bytes()
                answers[attempt.copy] = grader.written_answers(content)
        page = cache(lambda student: pages.feedback_page(grader, record, student, answers))

        made = {f"feedback/{student.page}.html": page(student) for student in students}
        made[files.GRADES] = pages.grades_csv(grader, students, flags)
        made[files.ATTEMPTS] = pages.attempts_csv(students)
        made[files.FEEDBACK_ZIP] = lms.feedback_zip(students, record.system, page, notices)
        if questions:
            made[files.ANSWERS] = pages.marking_page(grader, record, students, answers)
        if book:
            is_new = record.exports[-1][1] not in [copy for _, copy in self._last_run.exports]
            made[files.GRADEBOOK] = lms.filled_gradebook(book, grades.all, record, notices, is_new)
        lists = {heading: [*map(printable, lines)] for heading, lines in notices.items()}
        made[files.REPORT] = report.report_page(grader, students, record, lists)

        if edited := files.publish(self._folder, record, made, self._changed_sheets(adjustments)):
            shown = [name for name in edited if "/" not in name] or edited
            where = self._folder / "edited" / str(record.runs)
            notices["Replaced, with a copy kept"].append(f"{', '.join(shown)} in {where}")
        pool.forget_saved_marks(self._folder)

    def print_summary(self, grades: ClassGrades) -> None:
        for heading, lines in self._notices.items():
            click.echo("\n  ".join([f"{heading} ({len(lines)}):", *map(printable, lines)]))
        students, folder = grades.listed, self._folder
        marked = sum(student.score is not None for student in students)
        earlier = f" ({self._kept} kept from an earlier run)" if self._kept else ""
        click.echo(f"{marked} of {len(students)} submissions have a mark{earlier}.")
        click.echo(f"Wrote grades.csv, report.html and feedback.zip in {folder}.")
        if any(item.question for student in students for item in student.items_to_mark):
            click.echo(f"Mark the written answers in {folder / files.ANSWERS}.")
        if self._book:
            click.echo(f"Filled in {self._book.describe()}: import {folder / files.GRADEBOOK}.")
        if _FAILED in self._notices:
            raise ClassroomError("The grader failed on some. The same command tries those again.")

    def _attempt(self, submission: Submission) -> Attempt:
        """Choose the file to mark, and keep a copy of it."""
        marks = None
        try:
            work = self._grader.choose([*submission.files])
            copy = keep_copy(self._folder, work.content, self._grader.suffix)
        except Unreadable as error:
            work = SubmittedWork([*submission.files][-1], b"", str(error), attempted=0)
            copy, marks = "", Marks(error.outcome, str(error))
        readings = submission.files[work.file]
        return Attempt(
            system=submission.system,
            readings=readings,
            file=str(work.file.path),
            digest=work.digest,
            copy=copy,
            attempted=work.attempted,
            candidates=work.candidates,
            run=self._record.runs,
            marks=marks,
            days_late=1 if sender(readings).late else 0,
        )

    def _attempts_to_mark(self, grades: ClassGrades, conditions: str, fresh: bool) -> list[Attempt]:
        counting, due = {student.attempt for student in grades.all}, []
        for attempt in self._record.attempts:
            if attempt.marks and not attempt.grader_failed:
                attempt.conditions = attempt.conditions or conditions  # Version 1 stored none.
                # Older results of the project begin with a fingerprint, which it no longer has.
                is_current = attempt.conditions.endswith(conditions) and not fresh
                if is_current or attempt not in counting:
                    continue
            if attempt.copy:
                due.append(attempt)
            elif attempt.marks and attempt.marks.items and attempt in counting:
                heading = "Not marked again, because the file was not kept"
                self._notices[heading].append(_label(attempt, grades))
        return due

    def _published_grade(self, student: StudentGrade) -> PublishedGrade:
        """For ``totals``, a mark or an EX that exists only in the gradebook counts too."""
        record, book, score, status = self._record, self._book, student.score, student.status
        cell = book.mark(student.key) if book else ""
        is_our_mark = as_number(cell) in record.entered.get(student.key, [])
        if student.match and student.match.problem:
            status = UNMATCHED
        elif cell.upper() == "EX":
            score, status = None, EXCUSED
        elif book and status == MISSING and not is_our_mark:
            score = as_number(book.as_points(cell))
        aliases = [*student.person.aliases] if student.person else []
        index = record.attempts.index(student.attempt) if student.attempt else None
        return PublishedGrade(student.name, student.id, aliases, score, status, index)

    def _changed_sheets(self, adjustments: Sheet) -> dict[str, bytes]:
        """The instructor's sheets that this run has changed or must create."""
        changed = []
        is_edited = adjustments is not self._sheets[ADJUSTMENTS]
        if is_edited or not (self._folder / ADJUSTMENTS).exists():
            changed.append(ADJUSTMENTS)
        if self._policy.percent and not (self._folder / EXTENSIONS).exists():
            changed.append(EXTENSIONS)
        if self._groups != self._folder / GROUPS:
            changed.append(GROUPS)
        sheets = self._sheets | {ADJUSTMENTS: adjustments}
        self._record.followed = {name: sheet.digest for name, sheet in sheets.items()}
        return {name: sheets[name].to_bytes() for name in changed}


def _label(attempt: Attempt, grades: ClassGrades) -> str:
    return next(each.group or each.label for each in grades.all if attempt in each.matches)


def _set_time_handed_in(attempts: list[Attempt], time: str, days_late: int) -> None:
    """Moodle's worksheet has one time for a student, which is that of their latest work.

    The worksheet may be newer than the download, so an attempt that has a time keeps it.
    """
    described = [attempt for attempt in attempts if time and attempt.time == time]
    latest = max(reversed(attempts), key=lambda attempt: attempt.run)
    if not described and not latest.time and (time or days_late):
        described = [latest]
    for attempt in described:
        attempt.time, attempt.days_late = time, days_late
