"""Archives, workbooks, Parquet and access logs."""

import bz2
import gzip
import io
import lzma
import sys
import tarfile
import zipfile
from datetime import UTC, date, datetime, time

import openpyxl
import pandas as pd
import pytest

TEXT = b"time,item\n2024-03-01 09:30,007\n"
LOG = """\
10.0.0.1 - - [01/Mar/2024:10:30:00 +0100] "GET /shop?ad=1 HTTP/1.1" 200 512 "-" "A \\"B\\" C"
site:443 ::1 - ada [01/Mar/2024:09:31:00 +0000] "POST /play HTTP/2.0" 204 -
10.0.0.2 - - [01/Mar/2024:09:32:00 +0000] "-" 408 0 "-" "-"
"""


def zipped(data, names=("a/events.csv", "__MACOSX/a/._events.csv")):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            archive.writestr(name, data)
    return file.getvalue()


def tarred(data):
    file, member = io.BytesIO(), tarfile.TarInfo("events.csv")
    member.size = len(data)
    with tarfile.open(fileobj=file, mode="w:gz") as archive:
        archive.addfile(member, io.BytesIO(data))
    return file.getvalue()


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def rows(events):
    return [(f"{at:%d %b %H:%M}", *rest) for at, *rest in events.itertuples(index=False)]


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, zipped, tarred])
def test_an_archive_is_unpacked_within_the_limit_and_only_if_whole(load, pack):
    assert rows(load(pack(TEXT))) == [("01 Mar 09:30", "007")]
    with pytest.raises(ValueError, match="unpacks to more than the limit, max_bytes=50_000"):
        load(pack(TEXT * 2000), max_bytes=50_000)
    with pytest.raises(ValueError, match="cannot be unpacked"):
        load(pack(TEXT)[:-9])


def test_an_archive_of_several_files_is_refused(load):
    with pytest.raises(ValueError, match=r"2 files, 'a.csv', 'b.csv'"):
        load(zipped(TEXT, ["a.csv", "b.csv"]))


def test_a_workbook_keeps_text_as_text_and_numbers_as_numbers(load):
    sales = [
        ["March"],
        [],
        ["Date", "Time", "Item", "Paid"],
        [date(2024, 3, 1), time(9, 30), "007", 1.234],
        [None, " "],
        ["2 Mar 2024", "1:00 PM", 7, "2,5"],
        [date(2024, 3, 3), time(0), "NA", 3],
    ]
    events = load(workbook(Notes=[["Hello"]], Sales=sales), value="paid", tz="Europe/Oslo")
    assert rows(events) == [
        *(("01 Mar 08:30", "007", 1.234), ("02 Mar 12:00", "7", 2.5), ("02 Mar 23:00", "NA", 3))
    ]
    with pytest.raises(ValueError, match="row 8: the item is empty"):
        load(workbook(Sales=[*sales, [date(2024, 3, 4), time(1), "#N/A"]]))
    with pytest.raises(ValueError, match="unpacks to more"):
        load(workbook(Sales=sales * 200), max_bytes=50_000)


def test_no_sheet_is_passed_over_in_silence(load):
    data = workbook(**{name: [["time", "item"], ["2024-03-01", name]] for name in "AB"})
    with pytest.raises(ValueError, match=r"\['A', 'B'\].*sheet="):
        load(data)
    assert load(data, sheet="B")["item"].tolist() == ["B"]
    with pytest.raises(ValueError, match="no sheet 'C'"):
        load(data, sheet="C")


@pytest.mark.parametrize(
    ("module", "content"),
    [
        ("pyarrow", b"PAR1\x15"),
        ("xlrd|python-calamine", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"),
        ("openpyxl|python-calamine", workbook()),
    ],
    ids=["parquet", "xls", "xlsx"],
)
def test_a_missing_reader_is_named(load, monkeypatch, module, content):
    for reader in ("pyarrow", "xlrd", "openpyxl", "python_calamine"):
        monkeypatch.setitem(sys.modules, reader, None)
    with pytest.raises(ValueError, match=f"%pip install ({module}) "):
        load(content)


def test_parquet(load):
    pytest.importorskip("pyarrow", reason=".ci/run runs this folder again with pyarrow")
    at = pd.Series([datetime(2024, 3, 1, 9, 30, tzinfo=UTC)] * 2)
    ids = pd.array([2**60 + 1, None], "Int64")
    table = pd.DataFrame({"time": at, "item": ["007", "NA"], "id": ids, "n": [1.234, 2]})
    expected = [("01 Mar 09:30", "007", 1.234), ("01 Mar 09:30", "NA", 2)]
    assert rows(load(table.set_index("time").to_parquet(), value="n")) == expected
    local = table.assign(time=at.dt.tz_convert("Asia/Tokyo").dt.tz_localize(None))
    assert rows(load(local.to_parquet(), value="n", tz="Asia/Tokyo")) == expected
    with pytest.warns(UserWarning, match="row 2: the user is empty"):
        assert load(table.to_parquet(), user="id", bad_rows="skip")["user"][0] == str(2**60 + 1)
    with pytest.raises(ValueError, match="unpacks to more"):
        load(table.iloc[[0] * 100_000].to_parquet(index=False), max_bytes=50_000)


def test_an_access_log(load):
    assert rows(load(gzip.compress(LOG.encode()), "access.log.2.gz", user="ip", value="bytes")) == [
        ("01 Mar 09:30", "/shop", "10.0.0.1", 512),
        ("01 Mar 09:31", "/play", "::1", 0),
        ("01 Mar 09:32", "-", "10.0.0.2", 0),
    ]
    assert load(LOG, item="status")["item"].tolist() == ["200", "204", "408"]
    with pytest.raises(ValueError, match="line 4: this is not a line of an access log"):
        load(LOG + "10.0.0.1 - - [01/Mar")


def test_a_field_inside_a_json_object_is_named_with_dots(load):
    line = '{"at": "2024-03-01", "repo": {"name": "puffin"}}'
    assert load(line, item="repo.name")["item"].tolist() == ["puffin"]
