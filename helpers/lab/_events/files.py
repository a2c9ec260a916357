"""Unpacking a file, and choosing its reader by what it holds, whatever it is called."""

import bz2
import gzip
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from helpers._system import decode, find_delimiter, read_bytes
from helpers.lab._events import records
from helpers.lab._events.cells import BadFile, Rows, check_unpacked
from helpers.lab._events.columns import Wanted
from helpers.lab._events.delimited import read_delimited

STREAMS: dict[bytes, Callable[[io.BytesIO], Any]] = {
    b"\x1f\x8b": gzip.open,
    rb"BZh\d(1AY&SY|\x17rE8P)": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
NO_READER = {b"\x28\xb5\x2f\xfd": "Zstandard", b"7z\xbc\xaf": "7-Zip", b"Rar!\x1a": "RAR"}
WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"
MAX_WRAPPINGS = 3
DAMAGE = (
    *(OSError, EOFError, RuntimeError),  # The last is how zipfile asks for a password.
    *(zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError),
)


def read_rows(
    path: Path,
    wanted: Wanted,
    *,
    sheet: str | None,
    delimiter: str | None,
    encoding: str | None,
    max_bytes: int,
    numeric_times: bool,
) -> Rows:
    data = read_bytes(path, max_bytes)
    try:
        for _ in range(MAX_WRAPPINGS):
            data = _unpack(data, max_bytes)
    except DAMAGE as error:
        raise BadFile(f" cannot be unpacked: {error}") from None
    if data.startswith((b"PK\x03\x04", OLD_WORKBOOK)):
        return records.read_workbook(data, wanted, sheet)
    if data.startswith(b"PAR1\x15"):
        return records.read_parquet(data, wanted, max_bytes)

    file = decode(path.name, data, encoding)
    del data
    text = file.text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\n\0\x1a")
    if not re.search(r"\w", text.removeprefix("sep=")):
        raise BadFile(" is empty")
    if re.match(r'\s*(\[\s*)?\{\s*"', text) or {".jsonl", ".ndjson", ".json"} & {*path.suffixes}:
        rows = records.read_json(text, wanted)
    elif delimiter is None and records.is_access_log(text):
        rows = records.read_access_log(text, wanted)
    else:
        _, delimiter = find_delimiter(text, delimiter)
        rows = read_delimited(text.encode(), delimiter, wanted, numeric_times)
    rows.encoding_assumed = encoding is None and file.encoding == "cp1252"
    return rows


def _unpack(data: bytes, max_bytes: int) -> bytes:
    """Take off one wrapping, if there is one."""
    for start, kind in NO_READER.items():
        if data.startswith(start):
            raise BadFile(f" is a {kind} archive, which has no reader here. Unpack it first.")
    for start, open_stream in STREAMS.items():
        if re.match(start, data):
            with open_stream(io.BytesIO(data)) as stream:
                data = stream.read(max_bytes + 1)
            check_unpacked(len(data), max_bytes)
            return data
    if data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_unpacked(sum(member.file_size for member in archive.infolist()), max_bytes)
            if WORKBOOK_PARTS.intersection(archive.namelist()):
                return data
            name = _only([each.filename for each in archive.infolist() if not each.is_dir()])
            with archive.open(name) as stream:
                return stream.read(max_bytes + 1)
    if data[257:263] == b"ustar\0" or data[257:265] == b"ustar  \0":
        with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as tar:
            member = tar.getmember(_only([each.name for each in tar if each.isfile()]))
            check_unpacked(member.size, max_bytes)
            return tar.extractfile(member).read()  # type: ignore[union-attr]
    return data


def _only(names: Sequence[str]) -> str:
    # macOS packs hidden notes of its own beside each file.
    files = [name for name in names if not PurePosixPath(name).name.startswith(".")]
    if len(files) != 1:
        listed = "".join(f", {name!r}" for name in files[:5])
        raise BadFile(f" holds {len(files)} files{listed}. Unpack it, and load one at a time.")
    return files[0]
