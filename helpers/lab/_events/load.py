"""``load_events``: from a file to a table of events."""

import re
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import tzinfo
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from helpers._core import checks
from helpers._core.times import zone
from helpers._system import read_table, read_text
from helpers.lab._events.cells import BadCell, Undecided
from helpers.lab._events.dates import find_dayfirst
from helpers.lab._events.numbers import find_decimal, read_number
from helpers.lab._events.records import Record, is_json_lines, json_records, table_records
from helpers.lab._events.times import UNITS, TimeReader

MAX_BYTES = 50_000_000
USUAL_TIME_NAMES = ("at", "time", "timestamp", "date", "datetime")
Readers = Mapping[str, Callable[[str], Any]]


def load_events(
    path: str | Path,
    time: str | None = None,
    item: str = "item",
    user: str | None = None,
    value: str | None = None,
    *,
    tz: str | tzinfo = "UTC",
    dayfirst: bool | None = None,
    unit: str | None = None,
    time_format: str | None = None,
    repeated_hour: str | None = None,
    decimal: str | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
    bad_rows: str = "stop",
    max_bytes: int = MAX_BYTES,
) -> pd.DataFrame:
    """Read events from a CSV, TSV or JSON Lines file, in the file's order.

    The result has the columns ``at`` (UTC) and ``item``, then ``user`` and ``value`` if you name
    them. Items and users are always text. Where the file leaves a doubt, a ``ValueError`` names
    the line, the cause and the option that settles it.

    :param time: The column of times. By default, the one called at, time, timestamp, date or
        datetime. Letter case, spaces, hyphens and underscores in names do not matter.
    :param item: The column of things to count.
    :param user: The column that says who did it.
    :param value: A column of numbers.
    :param tz: The time zone of times that state none.
    :param dayfirst: Whether 02/01/2024 is the second of January.
    :param unit: What a numeric time counts: "s", "ms", "us" or "ns" since 1970, or "excel" days.
    :param time_format: A ``strptime`` layout, for times in any other spelling.
    :param repeated_hour: "first" or "second", for the hour that repeats when clocks go back.
    :param decimal: The decimal mark, "." or ",".
    :param delimiter: The character between cells.
    :param encoding: The encoding of a file that has no byte-order mark.
    :param bad_rows: "stop" raises. "skip" warns, and lists each line left out with its cause in
        the result's ``attrs["skipped"]``.
    :param max_bytes: A larger file is refused unread.
    """
    if not isinstance(dayfirst, bool | None):
        raise TypeError(f"dayfirst must be True, False or None, not {dayfirst!r}")
    _check_choice("unit", unit, UNITS)
    _check_choice("repeated_hour", repeated_hour, ("first", "second"))
    _check_choice("decimal", decimal, (".", ","))
    checks.one_of("bad_rows", bad_rows, ("stop", "skip"))
    local_zone = zone(tz)
    wanted: dict[str, Sequence[str]] = {"time": USUAL_TIME_NAMES, "item": ["item"]}
    for option, name in {"time": time, "item": item, "user": user, "value": value}.items():
        if name is not None:
            wanted[option] = [checks.text(option, name)]

    file = read_text(path, checks.whole("max_bytes", max_bytes, low=1), encoding)
    if not re.search(r"\w", file.text.removeprefix("sep=")):
        raise ValueError(f"{file.name} is empty")
    if is_json_lines(file):
        records = list(json_records(file, wanted))
    else:
        table = read_table(file, delimiter)
        records, delimiter = list(table_records(table, wanted)), table.delimiter

    try:
        if dayfirst is None and time_format is None:
            dayfirst = find_dayfirst(_column(records, "time"))
        decimal = decimal or find_decimal(_column(records, "value"), delimiter)
    except Undecided as error:
        raise ValueError(f"{file.name}, {error}") from None
    readers: Readers = {
        "time": TimeReader(local_zone, bool(dayfirst), unit, time_format, repeated_hour),
        "item": _read_name,
        "user": _read_name,
        "value": partial(read_number, decimal=decimal),
    }
    columns, skipped = _convert(records, {option: readers[option] for option in wanted})
    if skipped:
        _report(file.name, skipped, len(records), bad_rows)
    return _frame(columns, skipped)


def _check_choice(option: str, given: str | None, choices: Sequence[str]) -> None:
    if given is not None:
        checks.one_of(option, given, choices)


def _column(records: Sequence[Record], option: str) -> Iterator[tuple[int, str]]:
    return ((line, cells[option]) for line, cells, _ in records if option in cells)


def _read_name(text: str) -> str:
    try:
        return str(checks.text("it", text))
    except ValueError as error:
        raise BadCell(f"cannot be a name: {error}") from None


def _convert(
    records: Sequence[Record], readers: Readers
) -> tuple[dict[str, list[Any]], dict[int, str]]:
    columns: dict[str, list[Any]] = {option: [] for option in readers}
    skipped = {}
    for record in records:
        try:
            event = _read_event(record, readers)
        except BadCell as error:
            skipped[record.line] = str(error)
            continue
        for option, column in columns.items():
            column.append(event[option])
    return columns, skipped


def _read_event(record: Record, readers: Readers) -> dict[str, Any]:
    if record.problem:
        raise BadCell(record.problem)
    event = {}
    for option, text in record.cells.items():
        if not text:
            raise BadCell(f"the {option} is empty")
        try:
            event[option] = readers[option](text)
        except BadCell as error:
            raise BadCell(f"the {option} {text[:60]!r} {error}") from None
    return event


def _report(name: str, skipped: Mapping[int, str], total: int, bad_rows: str) -> None:
    causes = "".join(f"{name}, line {line}: {skipped[line]}.\n" for line in list(skipped)[:3])
    if len(skipped) == total:
        raise ValueError(f"{causes}No row could be read.")
    count = f"{len(skipped):,} of {total:,} rows"
    if bad_rows == "stop":
        raise ValueError(
            f'{causes}{count} cannot be read. Fix that, or leave them out with bad_rows="skip".'
        )
    warnings.warn(f'{causes}Left out {count}; attrs["skipped"] lists them.', stacklevel=3)


def _frame(columns: dict[str, list[Any]], skipped: dict[int, str]) -> pd.DataFrame:
    frame = pd.DataFrame({"at": pd.Series(columns.pop("time"), dtype="datetime64[us, UTC]")})
    for name, column in columns.items():
        if name == "value":
            whole = all(isinstance(number, int) for number in column)
            frame[name] = pd.Series(column, dtype="int64" if whole else "float64")
        else:
            frame[name] = pd.Series(column, dtype=str)
    frame.attrs["skipped"] = skipped
    return frame
