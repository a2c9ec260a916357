"""Files whose cells have types or fixed places: JSON, workbooks, Parquet and access logs."""

import io
import json
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date, time
from decimal import Decimal
from functools import cache
from numbers import Real
from typing import Any

import pandas as pd

from helpers.lab._events.cells import BadCell, BadFile, Causes, Rows, check_unpacked, plain
from helpers.lab._events.columns import Wanted, find_header, locate

QUOTED = r'(?:[^"\\]|\\.)*+'
# The "common" and "combined" formats of Apache and nginx, with or without the site's name first.
LOG_LINE = re.compile(
    r"(?:\S+ )??(?P<ip>\S+) \S+ (?P<user>\S+) \[(?P<time>[^]]+)\] "
    r'"(?:(?P<method>[A-Z]+) )?(?P<url>(?P<path>(?:[^"\\? ]|\\.)*+)(?:[^"\\ ]|\\.)*+)'
    rf'{QUOTED}" (?P<status>\d+|-) (?P<bytes>\d+|-)'
    rf'(?: "(?P<referrer>{QUOTED})" "(?P<agent>{QUOTED})")?(?: .*)?'
)


class _Object(tuple[tuple[str, Any], ...]):
    """A JSON object as its pairs, so that a repeated key is seen, not overwritten."""


# pandas' JSON reader would round long ids, and cannot say which line is wrong.
_JSON = json.JSONDecoder(parse_float=Decimal, parse_constant=str, object_pairs_hook=_Object)


def read_json(text: str, wanted: Wanted) -> Rows:
    """An object on each line, or an array of objects, which may be the one array of an object."""
    try:
        whole = _JSON.decode(text)
    except (ValueError, RecursionError) as error:
        # Lines of objects are no single value. An array, or an object laid out on lines, is.
        if re.match(r"\s*(\[|\{\s*\n)", text):
            raise BadFile(f" is not valid JSON: {error}") from None
        whole = None
    if isinstance(whole, _Object):
        arrays = [value for _, value in whole if value and isinstance(value, list)]
        arrays = [array for array in arrays if isinstance(array[0], _Object)]
        if len(arrays) == 1 and _json_rows([(1, whole)], wanted, "line").broken:
            return _json_rows(enumerate(arrays[0], 1), wanted, "record")
        return _json_rows([(1, whole)], wanted, "line")
    if isinstance(whole, list):
        return _json_rows(enumerate(whole, 1), wanted, "record")
    return _json_rows(_json_lines(text), wanted, "line")


def _json_lines(text: str) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(text.split("\n"), 1):
        if line := line.strip().lstrip("\ufeff"):
            try:
                yield number, _JSON.decode(line)
            except (ValueError, RecursionError) as error:
                cause = getattr(error, "msg", error)
                yield number, BadCell(f"this is not one whole JSON object ({cause})")


def _json_rows(objects: Iterable[tuple[int, Any]], wanted: Wanted, place: str) -> Rows:
    places_in = cache(lambda names: locate(names, wanted))
    nested = any("." in name for names in wanted.values() for name in names)
    columns: dict[str, list[Any]] = {option: [] for option in (*wanted, "date")}
    numbers, broken = [], {}
    for number, pairs in objects:
        try:
            if not isinstance(pairs, _Object) or not pairs:
                raise pairs if isinstance(pairs, BadCell) else BadCell("this is no JSON record")
            names, values = zip(*(_flatten(pairs) if nested else pairs), strict=True)
            row = {key: _cell(key, values[at]) for key, at in places_in(names).items()}
        except BadCell as error:
            broken[number] = str(error)
            continue
        numbers.append(number)
        for option, column in columns.items():
            column.append(row.get(option, ""))
    if "date" not in wanted and not any(columns["date"]):
        del columns["date"]
    return Rows(pd.DataFrame(columns, pd.Index(numbers, name=place), dtype=object), broken)


def _flatten(pairs: _Object, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in pairs:
        if isinstance(value, _Object) and value:
            yield from _flatten(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def read_workbook(data: bytes, wanted: Wanted, sheet: str | None) -> Rows:
    """The sheet that has the wanted columns. Two such sheets are a doubt, not a choice."""
    with _reader("a workbook"), pd.ExcelFile(io.BytesIO(data)) as book:
        if sheet is not None and sheet not in book.sheet_names:
            raise BadFile(f" has no sheet {sheet!r}. Set sheet= to one of {book.sheet_names}.")
        names = book.sheet_names if sheet is None else [sheet]
        sheets = book.parse(names, header=None, dtype=object, na_filter=False)
    found, refusals = {}, []
    for name, table in sheets.items():
        table.index += 1
        table = table.loc[[bool(plain("".join(map(str, row)))) for row in table.to_numpy()]]
        if len(table):
            texts = ((number, list(map(str, row))) for number, *row in table.itertuples())
            number, header = find_header(texts, wanted)
            try:
                found[name] = table.loc[number + 1 :], locate(header, wanted)
            except BadCell as error:
                refusals.append(f", sheet {name!r}, row {number}: {error}.")
    if len(found) > 1:
        raise BadFile(f" has events on the sheets {list(found)}. Name one with sheet=.")
    if not found:
        raise BadFile("".join(refusals[:3]) or " is empty")
    return _typed_rows(*found.popitem()[1])


def read_parquet(data: bytes, wanted: Wanted, max_bytes: int) -> Rows:
    with _reader("a Parquet file"):
        import pyarrow.parquet

        file = pyarrow.parquet.ParquetFile(io.BytesIO(data))
        names = file.schema_arrow.names
        places = locate(names, wanted)
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        check_unpacked(sum(group.total_byte_size for group in groups), max_bytes)
        # Repeated values take almost no room even then, so they are measured as they are read.
        used, size, batches = sorted({names[at] for at in places.values()}), 0, []
        for batch in file.iter_batches(4096, columns=used):
            check_unpacked(size := size + batch.nbytes, max_bytes)
            batches.append(batch)
        whole = pyarrow.Table.from_batches(batches) if batches else file.read(used)
        table = whole.to_pandas(ignore_metadata=True, integer_object_nulls=True)
    table.index += 1
    return _typed_rows(table, {key: table.columns.get_loc(names[at]) for key, at in places.items()})


@contextmanager
def _reader(kind: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # They are about styles and the like.
            yield
    except (BadFile, BadCell):
        raise
    except ImportError as error:
        missing: Any = error.__cause__ or error
        name = (getattr(missing, "name", None) or "its reader").partition(".")[0]
        name = {"odf": "odfpy"}.get(name, name.replace("_", "-"))
        raise BadFile(
            f" is {kind}, and {name} is not installed. Run %pip install {name} and restart the "
            "kernel, or save the table as CSV."
        ) from None
    except Exception as error:  # Each library has errors of its own for a damaged file.
        raise BadFile(f" looks like {kind}, but cannot be read: {error}") from None


def _typed_rows(table: pd.DataFrame, places: dict[str, int]) -> Rows:
    columns = {}
    broken: Causes = {}
    for option, place in places.items():
        column = table.iloc[:, place]
        if option == "time" and column.dtype.kind in "Mi" and "date" not in places:
            columns[option] = column
            continue
        cells = column.to_numpy(dtype=object, copy=True)
        for index, value in enumerate(cells):
            try:
                cells[index] = _cell(option, value)
            except BadCell as error:
                broken[int(table.index[index])] = str(error)
        columns[option] = pd.Series(cells, index=table.index, dtype=object)
    return Rows(pd.DataFrame(columns).drop(list(broken)).rename_axis("row"), broken)


def _cell(option: str, value: Any) -> Any:
    """The value as text. An amount stays a number, so no decimal mark can be mistaken."""
    if isinstance(value, str):
        return value
    if isinstance(value, Real | Decimal) and not isinstance(value, bool) and value == value:
        if option == "value":
            return value
        return str(int(value) if isinstance(value, float) and value.is_integer() else value)
    if pd.isna(value) is True:
        return ""
    if isinstance(value, date | time | bool):
        return str(value).replace(" ", "T").removesuffix("T00:00:00")
    raise BadCell(f"the {option} holds neither text nor a number")


def is_access_log(text: str) -> bool:
    return any(LOG_LINE.fullmatch(line) for line in text[:20_000].strip().split("\n")[:3])


def read_access_log(text: str, wanted: Wanted) -> Rows:
    names = list(LOG_LINE.groupindex)
    if list(wanted["item"]) == ["item"]:
        wanted = {**wanted, "item": ["path"]}
    groups = {option: names[at] for option, at in locate(names, wanted).items()}
    rows, broken = {}, {}
    for number, line in enumerate(text.split("\n"), 1):
        if found := LOG_LINE.fullmatch(line.strip()):
            # A log writes - for what is missing, so also for a reply of no bytes.
            rows[number] = [
                "0" if name == "bytes" and found[name] == "-" else found[name] or "-"
                for name in groups.values()
            ]
        elif line.strip():
            broken[number] = "this is not a line of an access log"
    lines = pd.Index(rows, name="line")
    return Rows(pd.DataFrame(list(rows.values()), lines, list(groups), object), broken)
