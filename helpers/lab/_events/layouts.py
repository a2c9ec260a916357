"""From one time as a person spells it to the layout with which pandas can read all like it.

pandas' own guess is not used: it makes up a date for ``10:30``, and takes 02/01 for February.
"""

import re
from typing import NamedTuple

import pandas as pd

from helpers.lab._events.cells import BadCell, BadFile, quote_first, settle

# Not calendar.month_name, which follows the computer's language.
MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
WEEKDAY = r"(?:(?P<weekday>(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*)\.?,? +)?"
DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
NAME = rf"(?P<name>(?:{'|'.join(month[:3] for month in MONTHS)})[a-z]*)"
YEAR = r"(?P<year>\d{4}|\d\d)"
FRACTION = r"(?:[.,](?P<fraction>\d+))?"
CLOCK = (
    rf"(?P<hour>\d\d?)(?::(?P<minute>\d\d)(?::(?P<second>\d\d){FRACTION})?|(?= ?[ap]))"
    r"(?: *(?P<half>[ap]\.?m\.?))?"
)
ZONE = r" *(?P<utc>z|utc|gmt)? *(?P<offset>[-+]\d\d(?::?\d\d)?)?(?(offset)(?: \([a-z ]+\))?)"
THEN_CLOCK = rf"(?:(?:,? +(?:at |- )?|[t:]){CLOCK}{ZONE})?"
SPELLINGS = [
    re.compile(WEEKDAY + spelling, re.ASCII | re.IGNORECASE)
    for spelling in (
        rf"(?P<first>\d\d?)[-/.] ?(?P<then>\d\d?)[-/.] ?{YEAR}{THEN_CLOCK}",
        rf"(?P<year>\d{{4}})[-/.](?:(?P<month>\d\d?)|{NAME})[-/.]{DAY}{THEN_CLOCK}",
        rf"{DAY}\.?[-/ ]{NAME}\.?,?[-/ ]{YEAR}{THEN_CLOCK}",
        rf"{NAME}\.? +{DAY},? +{YEAR}{THEN_CLOCK}",
        rf"{NAME} +{DAY} +{CLOCK} +(?P<year>\d{{4}}){ZONE}",
        rf"{NAME} +{DAY} +{CLOCK}{ZONE} +(?P<year>\d{{4}})",
        r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)[t ](?P<hour>\d\d)(?P<minute>\d\d)"
        rf"(?:(?P<second>\d\d){FRACTION})?{ZONE}",
        rf"(?P<year>\d{{4}})(?P<month>\d\d)(?P<day>\d\d)[t ]{CLOCK}{ZONE}",
    )
]
THREE_NUMBERS = re.compile(r"(?:[A-Za-z]+\.?,? +)?(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)(?!\d)")
TIME_OF_DAY = re.compile(CLOCK + ZONE, re.ASCII | re.IGNORECASE)
DIRECTIVES = {"month": "%m", "day": "%d", "minute": "%M", "second": "%S"}
NO_DATE = 'has no date. If another column holds it, name both, as in time=("day", "hour")'


class TimeLayout(NamedTuple):
    format: str
    zoned: bool  # If not, the time is local.
    ending: str = ""  # to add to each cell, since %z reads +0100 but not +01


def find_layout(text: str, dayfirst: bool) -> TimeLayout:
    found = next(filter(None, (spelling.fullmatch(text) for spelling in SPELLINGS)), None)
    if found is None:
        if not re.search(r"\d", text):
            raise BadCell("is not a time, so this row may be a heading, a note or a total")
        if TIME_OF_DAY.fullmatch(text):
            raise BadCell(NO_DATE)
        raise BadCell(
            'is not a time in a known spelling. Give its layout, as in time_format="%d.%m.%Y %Hh%M"'
        )
    parts = found.groupdict(default="")
    name = parts.get("name", "").lower()
    if not any(month.startswith(name) for month in MONTHS):
        raise BadCell(f"is not a real date: {name!r} is not an English month")
    directives = {
        **DIRECTIVES,
        "first": "%d" if dayfirst else "%m",
        "then": "%m" if dayfirst else "%d",
        "year": "%Y" if len(parts["year"]) == 4 else "%y",
        "name": "%B" if name in MONTHS and name != "may" else "%b" + name[3:],
        "weekday": "%A"
        if parts["weekday"].lower().endswith("day")
        else "%a" + parts["weekday"][3:],
        "hour": "%I" if parts.get("half") else "%H",
        "half": "%p",
        "fraction": "%f",
        "offset": "%z",
        "utc": "%z" if parts["utc"] == "Z" and not parts["offset"] else parts["utc"],
    }
    for group in sorted(filter(parts.get, directives), key=found.start, reverse=True):
        text = text[: found.start(group)] + directives[group] + text[found.end(group) :]
    ending = "00" if len(parts["offset"]) == 3 and text.endswith("%z") else ""
    zoned = bool(parts["utc"] or parts["offset"])
    return TimeLayout(text, zoned, ending)


def find_dayfirst(texts: pd.Series) -> bool:
    """Whether the column puts the day first. ``31/01/2024`` shows it; ``02/01/2024`` does not."""
    starts = [found and found[0] for found in map(THREE_NUMBERS.match, texts.to_numpy())]
    dates = pd.Series(starts, texts.index, object).dropna().drop_duplicates()
    parts = dates.str.extract(THREE_NUMBERS)
    first, second, last = (parts[column].astype(float) for column in parts)
    remedy = "Pass dayfirst=True for day/month/year or dayfirst=False for month/day/year"
    # 24/03/15 is a day of 2024 in Japan, and a day of 2015 in Britain.
    year_could_be_first = (parts[0].str.len() == 2) & (second <= 12) & last.between(1, 31)
    if year_could_be_first.all() and (first != last).any():
        raise BadFile(
            f", {quote_first(dates[first != last])} is ambiguous, because the year could come "
            f'first or last. {remedy}, or a layout such as time_format="%y/%m/%d".'
        )
    matters = first.between(1, 31) & second.between(1, 31) & (first != second)
    question = f"whether the day or the month comes first. {remedy}."
    return settle(dates, matters & (second <= 12), matters & (first <= 12), question)
