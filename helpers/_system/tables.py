"""Reading a text table as a person saved it, and writing it back the same way."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

LINE_END = re.compile(r"\r\n|\r|\n")
DELIMITERS = "\t;,|"  # The first wins a tie: commas also turn up inside names and numbers.
BOMS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",  # It starts as UTF-16's does, so it must come first.
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
NOT_TEXT = {
    b"PK\x03\x04": "a workbook or a zip archive",
    b"\xd0\xcf\x11\xe0": "an Excel workbook",
    b"\x1f\x8b": "a gzip archive",
}
NAME_THE_ENCODING = 'Save it as UTF-8, or name its encoding, as in encoding="cp1251".'


@dataclass(frozen=True)
class TextFile:
    """A decoded file, with how it was saved. ``text`` keeps its line endings and has no BOM."""

    name: str
    text: str
    encoding: str
    bom: bytes
    newline: str


class Row(NamedTuple):
    line: int  # where it starts, from 1
    cells: list[str]
    source: str  # as it stands in the file, with its line ending


@dataclass(frozen=True)
class Table:
    """Every row of a file, blank ones too. ``hint`` is Excel's ``sep=;`` line, or empty."""

    file: TextFile
    delimiter: str
    hint: str
    rows: list[Row]

    def to_bytes(self, changes: Mapping[tuple[int, int], str]) -> bytes:
        """The file with new text at each (row, column), from 0, and every other byte as it was."""
        sources = [row.source for row in self.rows]
        for (row, column), text in changes.items():
            sources[row] = _replace_cell(sources[row], column, text, self.delimiter)
        return self.file.bom + (self.hint + "".join(sources)).encode(self.file.encoding)


def read_text(path: str | Path, max_bytes: int, encoding: str | None = None) -> TextFile:
    """Decode a file. A BOM settles the encoding; else ``encoding`` does; else the bytes do."""
    path = Path(path).expanduser()
    if path.is_dir():
        raise ValueError(f"{path} is a folder, not a file")
    data = b""
    if (size := path.stat().st_size) <= max_bytes:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)  # A pipe reports no size.
    if max(size, len(data)) > max_bytes:
        raise ValueError(f"{path.name} is larger than the limit, max_bytes={max_bytes:_}")
    for start, kind in NOT_TEXT.items():
        if data.startswith(start):
            raise ValueError(f"{path.name} is {kind}, not text. Save the table in it as CSV.")

    bom = next((mark for mark in BOMS if data.startswith(mark)), b"")
    data = data.removeprefix(bom)
    encoding = BOMS.get(bom) or encoding or _guess_encoding(path.name, data)
    try:
        text = data.decode(encoding)
    except LookupError:
        raise ValueError(f"encoding must name a text encoding, not {encoding!r}") from None
    except UnicodeDecodeError as error:
        line = _last_line(data[: error.start].decode(encoding, "replace"))
        raise ValueError(
            f"{path.name}, line {line}: this is not {encoding} text. {NAME_THE_ENCODING}"
        ) from None
    endings = Counter(LINE_END.findall(text[:100_000])).most_common(1)
    return TextFile(path.name, text, encoding, bom, endings[0][0] if endings else "\n")


def read_table(file: TextFile, delimiter: str | None = None) -> Table:
    """Split a file into rows. No cell is converted, so ``007`` and ``NA`` stay as they are."""
    hinted = re.match(r'"?sep=([^\r\n])"?(\r\n|\r|\n)', file.text, re.IGNORECASE)
    hint = hinted[0] if hinted else ""
    body = file.text.removeprefix(hint)
    delimiter = delimiter or (hinted[1] if hinted else _guess_delimiter(body))
    if not isinstance(delimiter, str) or len(delimiter) != 1 or delimiter in '"\r\n':
        raise ValueError(f"delimiter must be one character, such as ';', not {delimiter!r}")
    first_line = 2 if hint else 1
    try:
        rows = list(_rows(body, delimiter, first_line))
    except csv.Error as error:
        if delimiter != "\t":
            raise ValueError(f"{file.name}, {error}") from None
        # Many programs write TSV with no quoting at all, so a quote is only a character.
        lines = enumerate(io.StringIO(body, newline=""), first_line)
        rows = [Row(number, line.rstrip("\r\n").split("\t"), line) for number, line in lines]
    return Table(file, delimiter, hint, rows)


def _last_line(text: str) -> int:
    return len(LINE_END.findall(text)) + 1


def _guess_encoding(name: str, data: bytes) -> str:
    even_zeros, odd_zeros = data[:2000:2].count(0), data[1:2000:2].count(0)
    if abs(even_zeros - odd_zeros) > len(data[:2000]) / 8:
        return "utf-16-be" if even_zeros > odd_zeros else "utf-16-le"
    with suppress(UnicodeDecodeError):
        data.decode("utf-8")
        return "utf-8"
    lenient = data.decode("utf-8", "replace")
    broken = lenient.count("\ufffd")
    sound = len(lenient) - len(lenient.encode("ascii", "ignore")) - broken
    if sound >= broken:
        return "utf-8"  # Damaged UTF-8: better to name the line than to garble every accent.
    # Almost any bytes decode as Windows-1252, but its languages do not put four accents in a row.
    if run := re.search(rb"[\x80-\xff]{4}", data):
        line = _last_line(data[: run.start()].decode("latin-1"))
        raise ValueError(
            f"{name}, line {line}: this looks like neither UTF-8 nor Windows-1252. "
            + NAME_THE_ENCODING
        )
    return "cp1252"


def _guess_delimiter(text: str) -> str:
    """The one that gives the most rows of the same width."""

    def fit(delimiter: str) -> tuple[int, int]:
        widths: Counter[int] = Counter()
        with suppress(csv.Error):
            reader = csv.reader(io.StringIO(sample), delimiter=delimiter, skipinitialspace=True)
            widths.update(len(cells) for cells in islice(reader, 200) if len(cells) > 1)
        return max(((count, width) for width, count in widths.items()), default=(0, 0))

    sample = LINE_END.sub("\n", text[:200_000])
    best = max(DELIMITERS, key=fit)
    return best if fit(best) > (0, 0) else ","


def _rows(text: str, delimiter: str, first_line: int) -> Iterator[Row]:
    lines = io.StringIO(text, newline="").readlines()
    # Without strict, one unclosed quote would swallow the rest of the file.
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    start = 0
    try:
        for cells in reader:
            yield Row(first_line + start, cells, "".join(lines[start : reader.line_num]))
            start = reader.line_num
    except csv.Error as error:
        raise csv.Error(
            f"line {first_line + start}: a quote is unclosed or out of place ({error}). "
            'Put the whole cell in quotes, and write each quote inside it as "".'
        ) from None


def _replace_cell(source: str, column: int, text: str, delimiter: str) -> str:
    body = source.rstrip("\r\n")
    mark = re.escape(delimiter)
    cells = re.findall(rf'( *"(?:[^"]|"")*"|[^{mark}]*){mark}', body + delimiter)
    cells += [""] * (column + 1 - len(cells))
    if cells[column].startswith('"') or re.search(rf'["\r\n{mark}]|^ ', text):
        text = '"' + text.replace('"', '""') + '"'
    cells[column] = text
    return delimiter.join(cells) + source[len(body) :]
