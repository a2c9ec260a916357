"""What needs the instructor's attention, and the class report."""

from collections import Counter
from collections.abc import Mapping
from statistics import mean, median

from helpers.classroom._marks import NOT_ATTEMPTED, Grader, Outcome
from helpers.classroom._results.grades import TO_BE_MARKED, TOTAL, Notices, StudentGrade
from helpers.classroom._results.pages import render
from helpers.classroom._results.record import Attempt, Record
from helpers.classroom._text import format_points

MAX_MISTAKES = 15


def flags_of(grader: Grader, students: list[StudentGrade]) -> dict[StudentGrade, list[str]]:
    """Members of a group share their work, so they are compared as one."""
    names = {each: (each.person and each.person.group) or each.label for each in students}
    similar = grader.compare({names[each]: each.marks for each in students if each.marks})
    return {
        each: [*each.marks.flags, *similar.get(names[each], [])] if each.marks else []
        for each in students
    }


def add_notices(student: StudentGrade, flags: list[str], record: Record, notices: Notices) -> None:
    who, attempt, match = student.label, student.attempt, student.match
    if student.manual_points(TOTAL) is None and not student.is_excused:
        _add_notices_of_lost_points(student, notices)
    elif (student.score or 0) > record.max_score:
        notices["Above the maximum"].append(f"{who}: {format_points(student.score)}")
    if flags:
        notices["Flagged"].append(f"{who}: {'; '.join(flags)}")
    if not (attempt and match):
        return
    if match.problem:
        notices["Unmatched"].append(f"{who}: {match.problem}")
    # An attempt of run 0 is a mark from version 1, whose file may have been given again since.
    if (count := sum(each.candidates for each in student.matches if each.run)) > 1:
        notices["Duplicate"].append(f"{who}: {count} were handed in, and {attempt.file} counts")
    if student.days_late:
        notices["Late"].append(f"{who}: {student.penalty:g} off" if student.penalty else who)
    has_deadline = record.settings.deadline or record.settings.late_penalty
    if has_deadline and not (attempt.time or attempt.sender.upload or student.days_late):
        notices["No time is known, so not late"].append(who)


def add_notice_of_earlier_work(
    student: StudentGrade, downloaded: set[Attempt], notices: Notices
) -> None:
    """Without Canvas's attachment id, work that was handed in again looks like an old download."""
    if student.attempt is None or student.attempt in downloaded:
        return
    for attempt in downloaded.intersection(student.matches):
        if not attempt.sender.upload and attempt.priority == student.attempt.priority:
            notices["This download has an earlier attempt, and a later one counts"].append(
                f"{student.label}: if they handed it in again, take its points from attempts.csv"
            )


def _add_notices_of_lost_points(student: StudentGrade, notices: Notices) -> None:
    if student.marks and student.score is None and student.status != TO_BE_MARKED:
        notices["No mark"].append(f"{student.label}: {student.status}. {student.marks.reason}")
        return
    found: dict[str, list[str]] = {"To be marked": [], "Automatic 0": [], "Points lost": []}
    for item in student.items:
        mark = student.mark(item)
        if student.manual_points(item.id) is not None:
            continue
        if mark is None or mark.points is None:
            reason = f" ({mark.reason})" if mark and mark.reason else ""
            found["To be marked"].append(item.id + reason)
        elif mark.points == 0:
            reason = "; ".join(filter(None, [mark.mistake or mark.status, mark.reason]))
            found["Automatic 0"].append(f"{item.id} ({reason})")
        elif mark.reason:
            found["Points lost"].append(f"{item.id} ({mark.reason})")
    for heading, entries in found.items():
        if entries:
            notices[heading].append(f"{student.label}: {', '.join(entries)}")


def report_page(
    grader: Grader, students: list[StudentGrade], record: Record, notices: Mapping[str, list[str]]
) -> bytes:
    scores = [each.score for each in students if each.score is not None]
    graded = [
        each.marks for each in students if each.marks and each.marks.outcome is Outcome.GRADED
    ]
    exercises, mistakes = [], Counter[tuple[str, str]]()
    for item in grader.items:
        marks = [each.items[item.id] for each in graded if each.items[item.id].points is not None]
        if item.question or not marks:
            continue
        made = Counter(mark.mistake for mark in marks if mark.points != item.points)
        untried = made.pop(NOT_ATTEMPTED, 0)
        exercises.append((item, len(marks) - made.total() - untried, made.total(), untried))
        mistakes.update({(item.id, mistake): count for mistake, count in made.items()})
    return render(
        "report.html",
        record=record,
        students=students,
        marked=len(scores),
        averages=(mean(scores), median(scores)) if scores else None,
        tenths=Counter(min(9, int(10 * score / record.max_score + 1e-9)) for score in scores),
        notices=notices,
        has_questions=any(item.question for item in grader.items),
        exercises=sorted(exercises, key=lambda row: row[1]),
        mistakes=mistakes.most_common(MAX_MISTAKES),
    )
