"""However a file was saved, the result equals the clean file's, or the error says why not."""

import codecs
import copy
import csv
import io
import re
import unicodedata
import warnings

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers.lab import load_events

CLEAN = """\
time,item,user_id,points
2024-03-01 09:30:00,Zoë’s café,007,1234.5
2024-03-15 18:00:05,NA,7,-3
"""
EXPECTED = pd.DataFrame(
    {
        "at": pd.Series(["2024-03-01 09:30:00", "2024-03-15 18:00:05"], dtype="M8[us, UTC]"),
        "item": ["Zoë’s café", "NA"],
        "user": ["007", "7"],
        "value": [1234.5, -3],
    }
)
JSON_LINES = """\
{"Time": 1709285400000, "item": "Zoë’s café", "userId": "007", "points": 1234.5}

{"points": -3, "time": "2024-03-15T19:00:05+01:00", "item": "NA", "user_id": 7, "more": [{}]}
"""
JSON_ARRAY = "[" + JSON_LINES.replace("\n\n", ",\n") + "]"
SEMICOLONS = CLEAN.replace(",", ";").replace("1234.5", "1.234,5")
HEADER, FIRST, SECOND = CLEAN.splitlines(keepends=True)
SAVED = {
    "clean": CLEAN,
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
    "utf-16-no-bom": CLEAN.encode("utf-16-le"),
    "old-mac": CLEAN.replace("\n", "\r"),
    "split-accents": unicodedata.normalize("NFD", CLEAN),
    "no-break-space": CLEAN.replace(" ", "\u00a0"),
    "sep-line": "sep=;\n" + SEMICOLONS,
    "title": "Shares, by item\nDate,today\n\n" + CLEAN,
    "title-with-commas": "Shares, March, 2024\n;;;\n" + SEMICOLONS,
    "blank-rows": f"\n{HEADER},,,\n{FIRST}  \n{SECOND}\n,,,",
    "header-spelling": " TIME , Item,User ID,POINTS \n" + FIRST + SECOND,
    "quoted": re.sub(r"[^,\n]+", r' "\g<0>"', CLEAN),
    "trailing-delimiter": HEADER + (FIRST + SECOND).replace("\n", ",\n"),
    "empty-cells-from-some-row-on": HEADER + FIRST + SECOND.replace("\n", ",,,\n"),
    "long-unused-cell": HEADER.replace("\n", ",note\n")
    + f"{FIRST[:-1]},{'x' * 200_000}\n{SECOND[:-1]},",
    "cell-of-several-lines": HEADER.replace("\n", ",note\n")
    + f'{FIRST[:-1]},"1 Quay,\n2,b,c,d,e"\n{SECOND[:-1]},',
    "date-and-time": CLEAN.replace("time", "Date,Time")
    .replace(" 09:30:00", ",9:30 AM")
    .replace(" 18", ",18"),
    "money": CLEAN.replace("1234.5", '"$1,234.50"').replace("-3", "-$3"),
    "json-array": JSON_ARRAY,
    "json-array-in-an-object": f'{{"page": 1, "data": {JSON_ARRAY}}}',
    "json-lines": JSON_LINES,
    "json-lines-utf-16": JSON_LINES.encode("utf-16"),
}


@pytest.mark.parametrize("form", SAVED)
def test_the_result_equals_the_clean_files(load, form):
    pd.testing.assert_frame_equal(load(SAVED[form], user="user_id", value="points"), EXPECTED)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (b"PK\x03\x04rest", "cannot be unpacked"),
        (b"\x28\xb5\x2f\xfd", "Zstandard.*Unpack"),
        ('[{"time": 1}]', "record 1: no column is called 'item'"),
        ('[{"time": 1},\n{"time"', "not valid JSON.*line 2"),
        ("time,item\n2024-01-01,a\0b\n", "line 2: .*NUL"),
        ("time,item,note\n2024-01-01,a,b\n2024-01-02,b\n", "line 3: .*3 cells.*has 2"),
        ("time,item\n2024-01-01,a\nnow,b\n", "line 3: the time 'now'"),
        ('time,item\n2024-01-01,"Heroes\n2024-01-02,Single 12"\n', "line 2: a quote opens"),
        ("Title\nwhen,item\n", "line 2: .*time=.*'when', 'item'"),
        ("time,date,item\n2024-01-01,2024-01-02,a", "'time' and 'date'.*time="),
        ("time,item,item\n", "'item' and 'item'"),
        ("time item\n", "delimiter="),
        ('time,item\n2024-01-01,"open\n2024-01-02,b\n', "line 2: a quote"),
        ('time,item\n2024-01-01,"Hello" again\n', "line 2: a quote"),
        ("time,item\n2024-01-01,a,b\n", "line 2: .*2 cells.*has 3.*quotes"),
        ('time,item\n\n2024-01-01,"a\nb"\nTotal,2\n', '(?s)line 5: .*total.*bad_rows="skip"'),
        ("time,item\n2024-01-01,\n", "line 2: the item is empty"),
        ("time,item\n2024-01-01,Привет\n".encode("cp1251"), "line 2: .*encoding="),
        ("time,item\n2024-01-01,éé\n".encode() + b"2024-01-01,\xe9", "line 3: .*encoding="),
        ('{"time": "2024-01-01", "item": "a"}\n{"time": ', "line 2: .*JSON"),
        ('{"time": "2024-01-01", "item": ["a"]}', "line 1: .*neither text nor a number"),
        ('{"time": "2024-01-01", "item": "a", "item": "b"}', "line 1: 'item' and 'item'"),
        ('{"time": "2024-01-01", "item": "\\ud800"}', "line 1: .*not valid Unicode"),
    ],
)
def test_a_refusal_names_the_line_and_the_cause(load, content, message):
    with pytest.raises(ValueError, match=message):
        load(content)


def test_the_options_that_refusals_name_settle_them(load):
    content = "when item\n2024-01-01 Привет\n".encode("cp1251")
    events = load(content, time="when", encoding="cp1251", delimiter=" ")
    assert events["item"].tolist() == ["Привет"]


@pytest.mark.parametrize(
    ("name", "encoding", "shown"),
    [("Łódź", "cp1250", "£ódŸ"), ("İstanbul", "cp1254", "Ýstanbul"), ("Zoë", "cp1252", "Zoë")],
)
def test_an_assumed_encoding_is_named_with_a_value_that_depends_on_it(load, name, encoding, shown):
    content = f"time,item\n2024-01-01,Oslo\n2024-01-01,{name}\n".encode(encoding)
    with pytest.warns(UserWarning, match=f"Windows-1252, which gives '{shown}'.*encoding="):
        assert load(content)["item"][1] == shown
    with warnings.catch_warnings(action="error"):
        assert load(content, encoding=encoding)["item"][1] == name


def test_empty_cells_at_the_end_of_later_rows_lose_no_row(load):
    rows = ["time,item,note", *["2024-01-01,a,", "2024-01-01,a,n"] * 150]
    assert len(load("\n".join([*rows, *["2024-01-02,b,n,,"] * 2, "2024-01-02,b,,,,"]))) == 303
    with pytest.raises(ValueError, match=r"line 302: .*quotes"):
        load("\n".join([*rows, "2024-01-02,Tea, large,", "2024-01-02,b,n"]))


def test_skipped_rows_are_announced_and_listed(load):
    with pytest.warns(UserWarning, match="2 of 4 rows"):
        events = load(CLEAN + "Total,,,1231.5\nshort\n", bad_rows="skip")
    assert events["item"].tolist() == ["Zoë’s café", "NA"]
    assert list(events.attrs["skipped"]) == [4, 5]


def test_skipping_every_row_is_an_error(load):
    with pytest.raises(ValueError, match="No row could be read"):
        load("time,item\nsoon,a\n", bad_rows="skip")


def test_a_header_alone_gives_an_empty_table_of_the_same_types(load):
    assert load(HEADER).dtypes.equals(load(CLEAN).dtypes)
    assert load("id,note,time,item\n").dtypes.equals(load(CLEAN).dtypes)


def test_a_large_file_is_refused_unread(load, monkeypatch):
    assert len(load(CLEAN, max_bytes=len(CLEAN.encode()))) == 2
    monkeypatch.setattr("helpers.lab._events.files.decode", pytest.fail)
    with pytest.raises(ValueError, match="max_bytes=20"):
        load(CLEAN, max_bytes=20)


@pytest.mark.parametrize(
    "option",
    ["dayfirst", "unit", "decimal", "bad_rows", "tz", "encoding", "delimiter", "max_bytes"],
)
def test_a_bad_option_is_named(load, option):
    with pytest.raises((ValueError, TypeError), match=option):
        load(CLEAN, **{option: "nonsense"})


def test_stray_quotes_in_a_tsv_swallow_no_row(load):
    items = ['"Heroes', "Low", 'Single 12"', "Lodger"]
    for layout in ("time\titem", "item\ttime"):
        rows = [layout.replace("time", "2024-01-01").replace("item", item) for item in items]
        assert load("\n".join([layout, *rows]))["item"].tolist() == items


def test_the_list_of_skipped_rows_is_not_copied_at_each_step(load):
    with pytest.warns(UserWarning):
        events = load(CLEAN + "short\n", bad_rows="skip")
    assert events.head(1)["item"].attrs["skipped"] is events.attrs["skipped"]
    assert copy.deepcopy(events).attrs["skipped"].keys() == {4}


@pytest.mark.parametrize("content", [None, "time,item\nsoon,a\nlater,b\n2024-01-01,c", "when\n1"])
def test_a_notebook_shows_a_refusal_as_one_line(tmp_path, content):
    if content:
        (tmp_path / "mine.csv").write_text(content)
    with pytest.raises((ValueError, FileNotFoundError)) as caught:
        load_events(tmp_path / "mine.csv")
    [line] = caught.value._render_traceback_()
    assert "mine.csv" in line
    assert "\n" not in line


@given(st.lists(st.text('ab ,"\n\t', max_size=6), min_size=1, max_size=6), st.sampled_from(",\t"))
def test_each_row_is_loaded_or_listed(load, items, delimiter):
    file = io.StringIO()
    rows = [["time", "item"], [1_700_000_000, "x"], *([1_700_000_000, item] for item in items)]
    csv.writer(file, delimiter=delimiter).writerows(rows)
    with warnings.catch_warnings(action="ignore"):
        events = load(file.getvalue(), bad_rows="skip")
    assert events["item"].tolist()[1:] == [item.strip() for item in items if item.strip()]
    assert len(events) + len(events.attrs["skipped"]) == 1 + len(items)
