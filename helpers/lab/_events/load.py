"""``load_events``: from a file to a table of events."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import tzinfo
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from helpers._core import checks
from helpers._core.times import zone
from helpers._system import EncodingError
from helpers.lab._events import times
from helpers.lab._events.cells import BadCell, BadFile, Causes, Rows, clean
from helpers.lab._events.columns import USUAL_TIME_NAMES, Wanted
from helpers.lab._events.files import read_rows
from helpers.lab._events.values import read_names, read_numbers

MAX_BYTES = 50_000_000
Reader = Callable[[pd.Series, Causes], np.ndarray]


class _Skipped(dict[int, str]):
    """pandas deep-copies a table's ``attrs`` at every step. This is shared instead."""

    def __deepcopy__(self, memo: object) -> Self:
        return self


def load_events(
    path: str | PathLike[str],
    time: str | tuple[str, str] | None = None,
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
    sheet: str | None = None,
    bad_rows: str = "stop",
    max_bytes: int = MAX_BYTES,
) -> pd.DataFrame:
    """Read events from a table, JSON, a workbook, Parquet or an access log, in the file's order.

    The result has the columns ``at`` (UTC) and ``item``, then ``user`` and ``value`` if you name
    them. Items and users are always text. Where the file leaves a doubt, a ``ValueError`` names
    the line, the cause and the option that settles it.

    :param time: The column of times, or a pair that holds the date and the time of day. By
        default, the one called at, time, timestamp, date or datetime. Letter case, spaces, hyphens
        and underscores in names do not matter.
    :param item: The column of things to count.
    :param user: The column that says who did it.
    :param value: A column of numbers.
    :param tz: The time zone of times that state none. The result keeps it in ``attrs["tz"]``.
    :param dayfirst: Whether 02/01/2024 is the second of January.
    :param unit: What a numeric time counts: "s", "ms", "us" or "ns" since 1970, or "excel" days.
    :param time_format: A ``strptime`` layout, for times in any other spelling.
    :param repeated_hour: "first" or "second", for the hour that repeats when clocks go back.
    :param decimal: The decimal mark, "." or ",".
    :param delimiter: The character between cells.
    :param encoding: The encoding, if it is not UTF-8, UTF-16 or Windows-1252.
    :param sheet: The sheet of a workbook, if several have your columns.
    :param bad_rows: "stop" raises. "skip" warns, and lists each line left out with its cause in
        the result's ``attrs["skipped"]``.
    :param max_bytes: A file that is larger, or unpacks to more, is refused.
    """
    with _in_one_line(path):
        if not isinstance(dayfirst, bool | None):
            raise TypeError(f"dayfirst must be True, False or None, not {dayfirst!r}")
        _check_choice("unit", unit, times.UNITS)
        _check_choice("repeated_hour", repeated_hour, ("first", "second"))
        _check_choice("decimal", decimal, (".", ","))
        checks.one_of("bad_rows", bad_rows, ("stop", "skip"))
        if time_format is not None:
            checks.text("time_format", time_format)
        local_zone = zone(tz)
        rows = read_rows(
            Path(path).expanduser(),
            _wanted(time, item=item, user=user, value=value),
            sheet=sheet,
            delimiter=delimiter,
            encoding=encoding,
            max_bytes=checks.whole("max_bytes", max_bytes, low=1),
            numeric_times=time_format is None,
        )
        if "date" in rows.cells:
            time_format = _join_date(rows, time, time_format)
        readers: dict[str, Reader] = {
            "time": times.TimeReader(local_zone, dayfirst, unit, time_format, repeated_hour),
            "item": read_names,
            "user": read_names,
            "value": partial(read_numbers, decimal=decimal, delimiter=rows.delimiter),
        }
        lines, causes = rows.cells.index, dict(rows.broken)
        columns = {
            option: _convert(option, rows.cells.pop(option), read, causes)
            for option, read in readers.items()
            if option in rows.cells
        }
        if causes:
            _report(Path(path).name, rows, causes, bad_rows)
            good = ~lines.isin(list(causes))
            columns = {option: column[good] for option, column in columns.items()}
        if rows.encoding_assumed:
            _show_assumed_encoding(Path(path).name, columns)
        return _frame(columns, tz, causes)


@contextmanager
def _in_one_line(path: Any) -> Iterator[None]:
    """A refusal says all there is to say, so a notebook shows no traceback for it."""
    try:
        try:
            yield
        except BadFile as error:
            raise ValueError(f"{Path(path).name}{error}") from None
        except BadCell as error:
            raise ValueError(f"{Path(path).name}: {error}.") from None
        except EncodingError as error:
            raise ValueError(f'{error}, or name its encoding, as in encoding="cp1251".') from None
        except FileNotFoundError:
            raise FileNotFoundError(
                f"there is no file {Path(path).expanduser().absolute()}. "
                "Put yours there, or upload it with helpers.lab.pick_file()."
            ) from None
    except (ValueError, TypeError, OSError) as error:
        line = f"{type(error).__name__}: {error}"
        error._render_traceback_ = lambda: [line]  # type: ignore[union-attr]
        raise


def _check_choice(option: str, given: str | None, choices: Sequence[str]) -> None:
    if given is not None:
        checks.one_of(option, given, choices)


def _wanted(time: object, **others: str | None) -> Wanted:
    named: dict[str, object] = {"time": time, **others}
    if isinstance(time, tuple | list) and len(time) == 2:
        named["date"], named["time"] = time
    given = {key: [checks.text(key, name)] for key, name in named.items() if name is not None}
    return {"time": USUAL_TIME_NAMES, "item": ["item"], **given}


def _join_date(rows: Rows, time: object, time_format: str | None) -> str | None:
    """Put the date before each time that needs one. Return the layout that they then have."""
    dates, clocks = rows.cells.pop("date"), rows.cells["time"]
    clock_format = None if time_format is None or times.has_year(time_format) else time_format
    if isinstance(time, tuple | list) or clock_format or times.holds_times_of_day(clocks):
        rows.cells["time"] = times.join(dates, clocks, clock_format)
        return None if clock_format else time_format
    if time is None and len(clocks):
        raise BadFile(": 'time' and 'date' could each be the time. Name just one with time=.")
    return time_format


def _convert(option: str, cells: pd.Series, read: Reader, causes: Causes) -> np.ndarray:
    """Read each different cell once. A line keeps the first cause that is found for it."""
    codes, distinct = np.arange(len(cells)), cells
    if cells.dtype == object:
        codes = pd.factorize(cells.to_numpy())[0]
        distinct = cells[~pd.Index(codes).duplicated()]
    found: Causes = {}
    values = read(distinct, found)
    if found:
        why = {}
        bad = distinct.index.get_indexer(list(found))
        for code, cell, cause in zip(bad, distinct.iloc[bad], found.values(), strict=True):
            text = "" if cell is pd.NaT else clean(str(cell))
            why[code] = f"the {option} {text[:60]!r} {cause}" if text else f"the {option} is empty"
        rows = np.isin(codes, bad)
        for line, code in zip(cells.index[rows].tolist(), codes[rows], strict=True):
            causes.setdefault(line, why[code])
    return values if len(values) == len(codes) else values[codes]


def _report(name: str, rows: Rows, causes: Causes, bad_rows: str) -> None:
    first, *others = sorted(causes)[:4]
    total = len(rows.cells) + len(rows.broken)
    cause = f"{name}, {rows.cells.index.name} {first}: {causes[first]}."
    if len(causes) == total:
        raise ValueError(f"{cause} No row could be read.")
    count = f"{len(causes):,} of {total:,} rows"
    if bad_rows == "stop":
        also = f" (next: {', '.join(map(str, others))})" if others else ""
        raise ValueError(
            f"{cause} {count} cannot be read{also}. "
            'Fix that, or leave them out with bad_rows="skip".'
        )
    warnings.warn(f'{cause} Left out {count}; attrs["skipped"] lists them.', stacklevel=3)


def _show_assumed_encoding(name: str, columns: dict[str, np.ndarray]) -> None:
    """Bytes that are not Unicode have no certain encoding, so a person must look at one value."""
    texts = (text for option in ("item", "user") for text in columns.get(option, ()))
    if example := next((text for text in texts if not text.isascii()), None):
        warnings.warn(
            f"{name} is not Unicode, so it was read as Windows-1252, which gives {example[:60]!r}. "
            'If that is misspelt, name the encoding, as in encoding="cp1250". If it is right, '
            'encoding="cp1252" turns this message off.',
            stacklevel=3,
        )


def _frame(columns: dict[str, np.ndarray], tz: str | tzinfo, skipped: Causes) -> pd.DataFrame:
    table = {"at": pd.DatetimeIndex(columns.pop("time")).tz_localize("UTC")}
    for name, column in columns.items():
        if name != "value":
            table[name] = pd.array(column, dtype="str")
        else:
            table[name] = column if (column % 1).any() else column.astype("int64")
    frame = pd.DataFrame(table, copy=False)
    frame.attrs.update(tz=tz, skipped=_Skipped(sorted(skipped.items())))
    return frame
