"""What goes back to Canvas or Moodle: marks and comments in the gradebook, and feedback.zip."""

import io
import re
import zipfile
from collections.abc import Callable
from dataclasses import replace
from html import escape, unescape

from helpers.classroom._results.gradebook import Gradebook
from helpers.classroom._results.record import Record, digest_of
from helpers.classroom._results.report import Attention
from helpers.classroom._results.standings import MISSING, TOTAL, Standing
from helpers.classroom._results.submissions import CANVAS, MOODLE
from helpers.classroom._text import as_number, figure, printable, safe_file_name


def filled_gradebook(
    book: Gradebook, standings: list[Standing], record: Record, attention: Attention
) -> bytes:
    """The record learns what was entered, so that it can tell a person's marks from its own."""
    marks: dict[str, float | str] = {}
    comments = {}
    for each in standings:
        if not each.person:
            continue
        who, key, old = each.person.label, each.key, book.mark(each.key)
        value, entered = as_number(old), record.entered.setdefault(key, [])
        if each.status == MISSING and value in entered:
            marks[key] = ""
            attention["Mark withdrawn"].append(
                f"{who}: {old} came from here, and nothing supports it now"
            )
        elif each.status == MISSING:
            attention["Missing"].append(
                who + (" is excused" if old.upper() == "EX" else f" keeps {old}" * bool(old))
            )
        elif old and value is None:
            heading = "Excused, and left so" if old.upper() == "EX" else "Not a number, and left so"
            attention[heading].append(who)
        elif each.is_excused and book.system == CANVAS:
            marks[key] = "EX"
        elif each.score is not None:
            marks[key] = new = book.scaled(each.score)
            if new not in entered[-1:] and value not in (None, new):
                attention["Mark replaced"].append(f"{who}: {old} became {figure(new)}")
            entered += [new] * (new not in entered[-1:])
            # Only beside a mark: Moodle erases the grade of a row that has a comment and none.
            if (theirs := book.comment(key)) and _gist(theirs) not in record.comments:
                attention["Your comment was kept"].append(who)
            elif theirs is not None:
                comments[key] = _comment(each, record.max_score)
                record.comments = sorted({*record.comments, _gist(comments[key])})
    return book.fill(marks, comments)


def _comment(each: Standing, max_score: float) -> str:
    """Moodle reads it as HTML. In ASCII, it fits a worksheet of any encoding."""

    def remark(item_id: str) -> str:
        adjustment = each.adjustments.get(item_id)
        return f" ({adjustment.comment})" if adjustment and adjustment.comment else ""

    parts = [f"Score: {figure(each.score)} of {figure(max_score)}{remark(TOTAL)}."]
    for item in each.items:
        if (points := each.points(item)) is not None:
            parts.append(f"{item.title}: {figure(points)} of {item.points}{remark(item.id)}.")
    parts += [f"Late: {figure(each.penalty)} off."] * bool(each.penalty)
    text = escape(printable(" ".join(parts)), quote=False)
    return text.encode("ascii", "xmlcharrefreplace").decode()


def _gist(comment: str) -> str:
    """What is left of a comment after Moodle has stored it and exported it again."""
    return digest_of(
        re.sub(r"\W", "", unescape(re.sub("</?(p|br|div)[ /]*>", "", comment))).encode()
    )


def feedback_zip(
    standings: list[Standing], system: str, page: Callable[[Standing], bytes], attention: Attention
) -> bytes:
    """Both systems take the reader from the numbers in a name, so those must be beyond doubt."""
    files = {}
    for each in standings:
        attempt, claim = each.attempt, each.claim
        if system == MOODLE and each.person and each.id.isdecimal():
            name = re.sub(r'[_/\\:*?"<>|]', " ", printable(each.person.name)).strip(" .~")
            files[f"{name}_{each.id}_assignsubmission_file/feedback.html"] = page(each)
        elif system == CANVAS and attempt and claim and claim.reading.upload and not claim.problem:
            reading = claim.reading
            if claim.group:  # Canvas shows it to every member, so it holds nothing personal.
                each = replace(each, own={}, person=None)
            name = re.sub(r"(^|_)(\d+)(?=_|$)", r"-\2", safe_file_name(reading.name))
            numbers = f"{'LATE_' * reading.late}{reading.id}_{reading.upload}"
            files[f"{name}_{numbers}_feedback.html"] = page(each)
        elif not system:
            files[f"{each.page}.html"] = page(each)
        else:
            advice = ": give --gradebook to settle whose it is" * (
                not each.person and not (claim and claim.problem)
            )
            attention["Not in feedback.zip"].append(each.label + advice)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
