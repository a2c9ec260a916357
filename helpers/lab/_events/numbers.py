"""Numbers, with a decimal point or a decimal comma."""

import re
from collections.abc import Iterable, Iterator

from helpers._core.checks import EXACT_LIMIT
from helpers.lab._events.cells import BadCell, JsonNumber, plain, settle


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands} '’]\d{{3}})+"
    digits = rf"(?:{grouped}|\d+)(?:[{decimal}]\d*)?|[{decimal}]\d+"
    return re.compile(rf"[-+]?(?:{digits})(?:[eE][-+]?\d+)?", re.ASCII)


PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}


def _read(text: str, decimal: str) -> float | None:
    # Accountants write -3 as (3) or as 3-.
    text = re.sub(r"^\((.+)\)$|^(.+)-$", r"-\1\2", plain(text))
    if not PATTERNS[decimal].fullmatch(text):
        return None
    return float(re.sub(rf"[^-+\deE{decimal}]", "", text).replace(",", "."))


def find_decimal(cells: Iterable[tuple[int, str]], delimiter: str | None) -> str:
    """The column's decimal mark. ``1,5`` shows it; ``1,500`` does not."""

    def readings() -> Iterator[tuple[int, str, set[str]]]:
        for line, text in cells:
            if not isinstance(text, JsonNumber) and not text.isdigit():
                values = {mark: _read(text, mark) for mark in PATTERNS}
                if values["."] != values[","]:
                    yield line, text, {mark for mark in values if values[mark] is not None}

    found = list(readings())
    # A program that puts commas between cells, and none in its numbers, writes decimal points.
    if delimiter == "," and not any("," in text or "." not in marks for _, text, marks in found):
        return "."
    return settle(found, "the decimal mark", 'Pass decimal="." or decimal=",".') or "."


def read_number(text: str, decimal: str) -> int | float:
    value = _read(text, "." if isinstance(text, JsonNumber) else decimal)
    if value is None:
        if any(_read(text, mark) is not None for mark in PATTERNS):
            raise BadCell(f'does not fit decimal="{decimal}"')
        raise BadCell("is not a number")
    if abs(value) >= EXACT_LIMIT:
        raise BadCell("is too large: a score must be smaller in size than 2**53")
    return int(value) if value.is_integer() else value
