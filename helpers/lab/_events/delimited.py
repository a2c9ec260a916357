"""CSV and TSV. pandas reads the cells, but it pads a short row and lets a stray quote swallow
the next ones, without a word. So any file that is not plainly regular has its rows surveyed too."""

import csv
import io
import re
import warnings
from collections.abc import Iterator
from itertools import islice

import pandas as pd

from helpers._system import QUOTING, split_rows
from helpers.lab._events.cells import BadCell, BadFile, Causes, Rows, clean
from helpers.lab._events.columns import Wanted, find_header, locate


def read_delimited(data: bytes, delimiter: str, wanted: Wanted, numeric_times: bool) -> Rows:
    """``data`` is UTF-8 with plain newlines. With ``numeric_times``, they may come as numbers."""
    try:
        return _Table(data, delimiter, wanted, csv.QUOTE_MINIMAL).read(numeric_times)
    except csv.Error as error:
        if delimiter != "\t":
            raise BadFile(f", {error}") from None
    # Many programs write TSV with no quoting at all, so a quote is only a character.
    return _Table(data, delimiter, wanted, csv.QUOTE_NONE).read(numeric_times)


class _Table:
    """A file from its header on. Titles, and Excel's ``sep=;`` line, are left out."""

    def __init__(self, data: bytes, delimiter: str, wanted: Wanted, quoting: int) -> None:
        self._data, self._line, self._delimiter, self._quoting = data, 1, delimiter, quoting
        self._line, self._header = find_header(self._rows(), wanted)
        self._data = data.split(b"\n", self._line - 1)[-1]
        try:
            self._places = locate(self._header, wanted)
        except BadCell as error:
            hint = " If they are split wrongly, pass delimiter=." if len(self._header) < 2 else ""
            raise BadFile(f", line {self._line}: {error}.{hint}") from None

    def read(self, numeric_times: bool) -> Rows:
        survey = None if self._is_regular() else self._survey()
        cells = self._cells(numeric_times and "date" not in self._places)
        times = cells["time"]
        if survey is None and times.dtype == object and not all(map(str.strip, times.to_numpy())):
            survey = self._survey()  # There may be rows of nothing but delimiters.
        every_line = range(self._line + 1, self._line + 1 + len(cells))
        lines, blank, broken = survey or (every_line, [], {})
        if len(lines) != len(cells):
            raise BadFile(f": its quotes leave it unclear where the rows end. {QUOTING}.")
        cells.index = pd.Index(lines, dtype="int64", name="line")
        return Rows(cells.drop([*blank, *broken]) if survey else cells, broken, self._delimiter)

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        lines = io.TextIOWrapper(io.BytesIO(self._data), encoding="utf-8", newline="\n")
        return split_rows(lines, self._delimiter, self._line, self._quoting)

    def _cells(self, numeric_times: bool) -> pd.DataFrame:
        # pandas takes a number among the keys of dtype for a position among the used columns.
        names = {key: str(place) for key, place in self._places.items()}
        as_text = [name for key, name in names.items() if key != "time" or not numeric_times]
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            table = pd.read_csv(
                io.BytesIO(self._data),
                sep=self._delimiter,
                engine="c" if self._delimiter.isascii() else "python",
                quoting=self._quoting,
                skipinitialspace=True,
                skip_blank_lines=False,
                header=0,
                names=list(map(str, range(len(self._header)))),
                index_col=False,
                usecols=set(names.values()),
                dtype=dict.fromkeys(as_text, object),
                na_filter=False,
            )
        time = names["time"]
        if table[time].dtype == "str":
            table[time] = table[time].astype(object)
        elif numeric_times and not self._is_exact(table[time]):
            del table
            return self._cells(numeric_times=False)
        return pd.DataFrame({key: table[name] for key, name in names.items()}, copy=False)

    def _is_exact(self, times: pd.Series) -> bool:
        """A float does not show that it was written 1.70674E+12, as a spreadsheet rounds it."""
        if times.dtype == "float64":
            return b"E+" not in self._data and b"e+" not in self._data
        return times.dtype == "int64"

    def _is_regular(self) -> bool:
        """Whether each line has the header's number of cells, with quotes only around a cell."""
        text, mark = self._data, self._delimiter.encode()
        if len(mark) > 1 or mark == b" " or len(self._header) < 2:
            return False
        outline = text.translate(None, bytes(set(range(256)) - set(mark + b'\n"\0'))) + b"\n"
        if quotes := outline.count(b'"'):
            edges = sum(text.count(edge) for edge in (mark + b'"', b'\n"', b'"' + mark, b'"\n'))
            if quotes != edges + text.startswith(b'"') + text.endswith(b'"'):
                return False
            outline = outline.replace(b'""', b"")
        return outline == (mark * (len(self._header) - 1) + b"\n") * outline.count(b"\n")

    def _survey(self) -> tuple[list[int], list[int], Causes]:
        """The line of each row under the header, the blank ones, and the broken ones."""
        width = len(self._header)
        named = max(place for place, name in enumerate(self._header, 1) if name.strip())
        lines, lengths, blank, broken = [], [], [], {}
        longer, last_can_be_empty = [], False
        for line, cells in islice(self._rows(), 1, None):
            lines.append(line)
            lengths.append(len(cells))
            text = "".join(cells)
            if "\n" in text:
                self._refuse_swallowed_rows(line, cells)
            if len(cells) == width and cells[named - 1].strip() and "\0" not in text:
                continue
            if not clean(text):
                blank.append(line)
            elif len(cells) < named or "".join(cells[width:]).strip():
                broken[line] = self._wrong_length(len(cells))
            elif "\0" in text and any("\0" in cells[place] for place in self._places.values()):
                broken[line] = "a cell holds a NUL character, so the file may be damaged"
            elif not cells[named - 1].strip():
                last_can_be_empty = True
            elif len(cells) > width:
                longer.append(len(lines) - 1)
        # Spreadsheets add empty cells to a run of rows. But a single longer row may hold a
        # delimiter without quotes, which has pushed an empty last cell out of the table.
        if last_can_be_empty:
            for row in longer:
                if lengths[max(row - 1, 0) : row + 2].count(lengths[row]) == 1:
                    broken[lines[row]] = self._wrong_length(lengths[row])
        return lines, blank, broken

    def _wrong_length(self, length: int) -> str:
        cause = f"the header has {len(self._header)} cells, but this row has {length}"
        if length > len(self._header):
            cause += f". Put quotes around a cell that holds {self._delimiter!r}"
        return cause

    def _refuse_swallowed_rows(self, line: int, cells: list[str]) -> None:
        """A cell may hold line breaks. But if two of a row's lines hold a time, they are rows."""
        rows = [text.split(self._delimiter) for text in self._delimiter.join(cells).split("\n")]
        texts = [row[self._places["time"]] for row in rows if len(row) >= len(self._header)]
        times = [text.strip(' "') for text in texts if sum(map(str.isdigit, text)) >= 3]
        shapes = {re.sub(r"[^\W_]+", "0", text) for text in times}
        if len(shapes) < len(times):
            raise csv.Error(
                f"line {line}: a quote opens here and swallows the rows up to line "
                f"{line + len(rows) - 1}. {QUOTING}."
            )
