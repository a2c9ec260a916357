"""Opening results that have no record: a grades.csv, with a file in marks/ for each student."""

import html
import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from helpers.classroom._marks import ClassroomError, Grader, Mark, Marks, Outcome
from helpers.classroom._results.files import GRADEBOOK, GRADES, REPORT
from helpers.classroom._results.gradebook import Gradebook
from helpers.classroom._results.record import Attempt, PublishedGrade, Record, digest_of, keep_copy
from helpers.classroom._results.sheets import csv_bytes, read_grades
from helpers.classroom._results.submissions import (
    CANVAS,
    MOODLE,
    ParsedFilename,
    parse_canvas_name,
    parse_moodle_name,
)
from helpers.classroom._text import as_number, format_points, safe_file_name


def record_from_version1(folder: Path, grader: Grader, column: str) -> Record:
    """A record of whatever the folder holds, which for a new folder is nothing."""
    record = Record(grader.identity, grader.title, sum(item.points for item in grader.items))
    record.settings.column = column
    if not (folder / GRADES).exists():
        return record
    rows, ids = read_grades(folder / GRADES), [item.id for item in grader.items]
    title = _title(folder / REPORT).removesuffix(": class report") or grader.title
    if title != grader.title or any([key for key in row if "/" in key] != ids for row in rows):
        raise ClassroomError(
            f"{folder} holds the results of another assignment, {title}. Choose a new folder."
        )
    as_written = [["student", "score", "max_score", *ids, "id", "feedback"]]
    pages = {Path(row["feedback"]).stem: row for row in rows}
    # Version 1 wrote only its last download to grades.csv. The others' marks are in marks/.
    for page in dict.fromkeys([*pages, *sorted(p.stem for p in folder.glob("marks/*.json"))]):
        if not (attempt := _attempt(folder, page, pages.get(page), rows, grader)):
            continue
        assert attempt.marks
        record.attempts.append(attempt)
        points = [attempt.marks.items[key].points if attempt.marks.items else None for key in ids]
        score = None if None in points else sum(filter(None, points))
        who, row = attempt.sender, pages.get(page)
        record.published[f"?{who.label}"] = PublishedGrade(who.name, who.id, [], score, "")
        if row:
            cells = [who.name, format_points(score), "", *map(format_points, points), who.id]
            as_written.append([*cells, row["feedback"]])
    # This stands for the file as it was written, so that manual edits to it can be found.
    keep_copy(folder, content := csv_bytes(as_written), ".csv")
    record.written[GRADES] = [digest_of(content)]
    if (folder / GRADEBOOK).exists():
        _take_gradebook(folder, record)
    return record


def _take_gradebook(folder: Path, record: Record) -> None:
    """Use the old gradebook.csv as the export. A mark that differs from ours is a manual edit."""
    try:
        book = Gradebook(folder / GRADEBOOK, GRADEBOOK, record)
    except ClassroomError:  # It needed --column. A copy is kept, like any file that is replaced.
        return
    scores = {each.id: each.score for each in record.published.values() if each.score is not None}
    shown = {key: as_number(book.mark(key)) for key in scores}
    raw = sum(shown[key] == score for key, score in scores.items())
    record.settings.scale = raw <= sum(shown[key] == book.scaled(s) for key, s in scores.items())
    record.entered = {
        key: [book.scaled(s) if record.settings.scale else s] for key, s in scores.items()
    }
    record.exports = [[GRADEBOOK, keep_copy(folder, (folder / GRADEBOOK).read_bytes(), ".csv")]]
    marked = [each.id for each in book.people if as_number(book.mark(each.id)) is not None]
    ours: dict[str, float | str] = {key: each for key, (each,) in record.entered.items()}
    as_written = book.fill({key: ours.get(key, "") for key in marked}, {})
    keep_copy(folder, as_written, ".csv")
    record.written[GRADEBOOK] = [digest_of(as_written)]


def _attempt(
    folder: Path, page: str, row: dict[str, str] | None, rows: list[dict[str, str]], grader: Grader
) -> Attempt | None:
    """Version 1 kept no notebooks, so the attempt has marks but no copy."""
    marks = None
    with suppress(OSError, ValueError, LookupError, TypeError):
        saved = json.loads((folder / "marks" / f"{page}.json").read_bytes())
        if saved["version"] == 1:
            marks = _marks(saved["marks"], grader)
    if row:
        name, number = row["student"].removeprefix("'"), row["id"]
        if not marks or row["status"] != marks.outcome:
            marks = _marks_in_row(row, grader)
        system, readings = system_of([row]), parse_canvas_name(row["file"].rpartition("/")[2])
        readings = readings if system == CANVAS else [ParsedFilename(name, number)]
    else:
        title, _, name = _title(folder / "feedback" / f"{page}.html").partition(f"{grader.title}: ")
        if not marks or title or not name:
            return None
        number = page.removeprefix(safe_file_name(name)).removeprefix("_")
        number = "" if number.startswith("-") else number
        system = ""
        if number:
            system = system_of(rows) or (MOODLE if " " in name else CANVAS)
        readings = [ParsedFilename(name, number)]
    tried = sum(mark.status != "not attempted" for mark in marks.items.values())
    file, late = (row["file"], bool(row["late"])) if row else ("", False)
    return Attempt(system, readings, file, "not kept", "", tried, 1, 0, marks, days_late=int(late))


def system_of(rows: list[dict[str, str]]) -> str:
    """Canvas, Moodle or neither, judged from rows of grades.csv."""
    if not any(row["id"] for row in rows):
        return ""
    return MOODLE if any(parse_moodle_name(row.get("file", "")) for row in rows) else CANVAS


def _marks(data: dict[str, Any], grader: Grader) -> Marks:
    """An exercise earned all of its points or none."""
    points = {item.id: item.points for item in grader.items}
    items = {
        verdict["exercise"]: Mark(
            points[verdict["exercise"]] if verdict["status"] == "passed" else 0,
            verdict["status"],
            verdict["mistake"],
            detail={"verdict": verdict},
        )
        for verdict in data["verdicts"]
    }
    if items and items.keys() != points.keys():
        raise LookupError
    return Marks(Outcome(data["outcome"]), data["reason"], items, data["notes"], data["flags"])


def _marks_in_row(row: dict[str, str], grader: Grader) -> Marks:
    points = {item.id: as_number(row[item.id]) for item in grader.items}
    items = {key: Mark(each, "passed" if each else "failed") for key, each in points.items()}
    outcome = Outcome(row["status"]) if row["status"] in [*Outcome] else Outcome.GRADED
    was_read = outcome in (Outcome.GRADED, Outcome.GRADER_FAILURE)
    flags = [row["flags"]] if row["flags"] else []
    return Marks(outcome, row["reason"], items if was_read else {}, flags=flags)


def _title(page: Path) -> str:
    text = page.read_text("utf-8", "replace") if page.exists() else ""
    return html.unescape("".join(re.findall("<title>(.*?)</title>", text)[:1]))
