"""Finding the wanted columns in a table or in JSON Lines."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from helpers._system import LINE_END, Row, Table, TextFile
from helpers.lab._events.cells import JsonNumber, clean, plain

HEADER_SEARCH_ROWS = 100
# An option's name, and the column names that would do for it.
Wanted = Mapping[str, Sequence[str]]


class Record(NamedTuple):
    line: int
    cells: dict[str, str]  # by option: time, item, user, value
    problem: str = ""


class ColumnError(ValueError):
    """A wanted column is missing, or several fit."""


def is_json_lines(file: TextFile) -> bool:
    if re.match(r"\s*\[\s*\{", file.text):
        raise ValueError(
            f"{file.name} is one JSON array. Save it as JSON Lines, with one object on each line."
        )
    named_so = file.name.lower().endswith((".jsonl", ".ndjson"))
    return named_so or re.match(r'\s*\{\s*"', file.text) is not None


def table_records(table: Table, wanted: Wanted) -> Iterator[Record]:
    rows = [row for row in table.rows if clean("".join(row.cells))]
    start = _find_header(rows, wanted)
    header, body = rows[start], rows[start + 1 :]
    try:
        places = _locate(header.cells, wanted)
    except ColumnError as error:
        hint = " If they are split wrongly, pass delimiter=." if len(header.cells) < 2 else ""
        raise ValueError(f"{table.file.name}, line {header.line}: {error}.{hint}") from None

    width = len(header.cells)
    named = max(place for place, name in enumerate(header.cells, 1) if name.strip())
    # Some programs end every row but the header with a delimiter.
    usual = Counter(len(row.cells) for row in body).most_common(1)
    widest = max(width, usual[0][0] if usual else 0)
    for line, cells, _ in body:
        if named <= len(cells) <= widest and not "".join(cells[width:]).strip():
            yield Record(line, {option: clean(cells[place]) for option, place in places.items()})
            continue
        problem = f"the header has {width} cells, but this row has {len(cells)}"
        if len(cells) > width:
            problem += f". Put quotes around any cell that holds {table.delimiter!r}"
        yield Record(line, {}, problem)


def json_records(file: TextFile, wanted: Wanted) -> Iterator[Record]:
    # Objects arrive as tuples of pairs, so that a repeated key is seen, not overwritten.
    decoder = json.JSONDecoder(
        parse_int=JsonNumber, parse_float=JsonNumber, parse_constant=str, object_pairs_hook=tuple
    )
    for line, text in enumerate(LINE_END.split(file.text), 1):
        if not text.strip():
            continue
        try:
            yield Record(line, _json_cells(decoder.decode(text.strip()), wanted))
        except json.JSONDecodeError as error:
            problem = f"this is not one whole JSON object ({error.msg}, character {error.colno})"
            yield Record(line, {}, problem)
        except (ValueError, RecursionError) as error:
            yield Record(line, {}, str(error))


def _json_cells(pairs: object, wanted: Wanted) -> dict[str, str]:
    if not isinstance(pairs, tuple):
        raise ValueError("this is not a JSON object")
    cells = {}
    for option, place in _locate([name for name, _ in pairs], wanted).items():
        name, value = pairs[place]
        if not isinstance(value, str | None):
            raise ValueError(f"{name!r} holds neither text nor a number")
        cells[option] = value if isinstance(value, JsonNumber) else clean(value or "")
    return cells


@lru_cache(maxsize=1024)
def _fold(name: str) -> str:
    """``Home Team``, ``home_team`` and ``homeTeam`` are one name."""
    return re.sub(r"[\s_-]", "", plain(clean(name)).casefold())


def _matches(names: Sequence[str], choices: Sequence[str]) -> list[int]:
    exact = [place for place, name in enumerate(names) if [name] == list(choices)]
    folded = set(map(_fold, choices))
    return exact or [place for place, name in enumerate(names) if _fold(name) in folded]


def _find_header(rows: Sequence[Row], wanted: Wanted) -> int:
    """The first row with the most wanted names. With none, the first of the widest rows."""

    def fit(index: int) -> tuple[int, int]:
        cells = rows[index].cells
        found = sum(bool(_matches(cells, choices)) for choices in wanted.values())
        return found, 0 if found == len(wanted) else sum(bool(cell.strip()) for cell in cells)

    return max(range(min(len(rows), HEADER_SEARCH_ROWS)), key=fit)


def _locate(names: Sequence[str], wanted: Wanted) -> dict[str, int]:
    places = {}
    for option, choices in wanted.items():
        found = _matches(names, choices)
        if len(found) > 1:
            listed = " and ".join(repr(names[place]) for place in found)
            raise ColumnError(f"{listed} could each be the {option}. Name just one with {option}=")
        if not found:
            listed = ", ".join(repr(name[:40]) for name in names[:30])
            raise ColumnError(
                f"no column is called {' or '.join(map(repr, choices))}. "
                f"Set {option}= to one of the columns found: {listed}"
            )
        places[option] = found[0]
    return places
