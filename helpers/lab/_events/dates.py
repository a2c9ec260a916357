"""Dates as people spell them: ``31/01/2024 9:30 PM``, ``31 Jan 2024``, ``January 31st, 2024``."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime

from helpers.lab._events.cells import BadCell, plain, settle

# Not calendar.month_name, which follows the computer's language.
MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
DAY, YEAR, NAME = (
    r"(?P<day>\d\d?)(?:st|nd|rd|th)?",
    r"(?P<year>\d{4}|\d\d)",
    r"(?P<month>[a-z]{3,})",
)
CLOCK = (
    r"(?:(?:,? +(?:at )?|t)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?"
    r" *(?:(?P<half>[ap])\.?m\.?)? *(?P<utc>z|utc|gmt)? *(?P<offset>[-+]\d\d(?::?\d\d)?)?)?"
)
WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +)?"
SPELLINGS = [
    re.compile(WEEKDAY + spelling + CLOCK, re.ASCII | re.IGNORECASE)
    for spelling in (
        # 24-03-15 is left out: its year could be at either end.
        rf"(?P<first>\d\d?)(?:[/.] ?|-(?=\d+-\d{{4}}))(?P<then>\d\d?)[-/.] ?{YEAR}",
        rf"(?P<year>\d{{4}})[-/.](?P<month>\d\d?|[a-z]{{3,}})[-/.]{DAY}",
        rf"{DAY}\.?[-/ ]{NAME}\.?,?[-/ ]{YEAR}",
        rf"{NAME}\.? +{DAY},? +{YEAR}",
    )
]


def find_dayfirst(cells: Iterable[tuple[int, str]]) -> bool:
    """Whether the column puts the day first. ``31/01/2024`` shows it; ``02/01/2024`` does not."""

    def readings() -> Iterator[tuple[int, str, set[bool]]]:
        for line, text in cells:
            if found := SPELLINGS[0].fullmatch(plain(text)):
                months = {True: int(found["then"]), False: int(found["first"])}
                if 0 < min(months.values()) < max(months.values()) <= 31:
                    yield line, text, {order for order, month in months.items() if month <= 12}

    remedy = "Pass dayfirst=True for day/month/year, or dayfirst=False for month/day/year."
    return bool(settle(readings(), "whether the day or the month comes first", remedy))


def read_date(text: str, dayfirst: bool) -> datetime:
    """The date and time in ``text``. It has a time zone only if the text gives one."""
    if not re.search(r"\d", text):
        raise BadCell("is not a time, so this row may be a heading, a note or a total")
    found = next(filter(None, (spelling.fullmatch(text) for spelling in SPELLINGS)), None)
    if found is None:
        raise BadCell(
            'is not a time in a known spelling. Give its layout, as in time_format="%d.%m.%Y %Hh%M"'
        )
    parts = found.groupdict(default="")
    hint = ""
    if "first" in parts:
        day, month = found.group("first", "then") if dayfirst else found.group("then", "first")
        hint = f", with dayfirst={dayfirst}"
    else:
        day, month = parts["day"], parts["month"]
    try:
        return datetime.fromisoformat(
            f"{_year(parts['year']):04}-{_month(month):02}-{day:0>2}T{_clock(parts)}"
        )
    except ValueError as error:
        raise BadCell(f"is not a real date and time ({error}{hint})") from None


def _year(digits: str) -> int:
    if len(digits) == 4:
        return int(digits)
    return int(digits) + (1900 if int(digits) >= 69 else 2000)  # as strptime's %y does


def _month(text: str) -> int:
    if text.isdigit():
        return int(text)
    for number, name in enumerate(MONTHS, 1):
        if name.startswith(text.lower()):
            return number
    raise ValueError(f"{text!r} is not an English month")


def _clock(parts: dict[str, str]) -> str:
    hour = int(parts["hour"] or 0)
    if parts["half"]:
        if hour > 12:
            raise ValueError("an hour with AM or PM must be 12 or less")
        hour = hour % 12 + (12 if parts["half"].lower() == "p" else 0)
    zone = parts["offset"] or ("Z" if parts["utc"] else "")
    return f"{hour:02}:{parts['minute'] or '00'}:{parts['second'] or '00'}{zone}"
