"""However a file was saved, the result equals the clean file's, or the error says why not."""

import codecs
import re
import unicodedata

import pandas as pd
import pytest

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
SEMICOLONS = CLEAN.replace(",", ";").replace("1234.5", "1.234,5")
HEADER, FIRST, SECOND = CLEAN.splitlines(keepends=True)
SAVED = {
    "clean": CLEAN,
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
    "utf-16-no-bom": CLEAN.encode("utf-16-le"),
    "windows-1252": SEMICOLONS.encode("cp1252"),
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
        (b"PK\x03\x04rest", "workbook.*CSV"),
        ('[{"time": 1}]', "JSON array"),
        ("Title\nwhen,item\n", "line 2: .*time=.*'when', 'item'"),
        ("time,date,item\n", "'time' and 'date'.*time="),
        ("time,item,item\n", "'item' and 'item'"),
        ("time item\n", "delimiter="),
        ('time,item\n2024-01-01,"open\n2024-01-02,b\n', "line 2: a quote"),
        ("time,item\n2024-01-01,a,b\n", "line 2: .*2 cells.*has 3.*quotes"),
        ('time,item\n\n2024-01-01,"a\nb"\nTotal,2\n', '(?s)line 5: .*total.*bad_rows="skip"'),
        ("time,item\n2024-01-01,\n", "line 2: the item is empty"),
        ("time,item\n2024-01-01,Привет\n".encode("cp1251"), "line 2: .*UTF-8"),
        ("time,item\n2024-01-01,éé\n".encode() + b"2024-01-01,\xe9", "line 3: .*UTF-8"),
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


def test_a_large_file_is_refused_unread(load, monkeypatch):
    assert len(load(CLEAN, max_bytes=len(CLEAN.encode()))) == 2
    monkeypatch.setattr("helpers._system.tables.decode", pytest.fail)
    with pytest.raises(ValueError, match="max_bytes=20"):
        load(CLEAN, max_bytes=20)


@pytest.mark.parametrize(
    "option",
    ["dayfirst", "unit", "decimal", "bad_rows", "tz", "encoding", "delimiter", "max_bytes"],
)
def test_a_bad_option_is_named(load, option):
    with pytest.raises((ValueError, TypeError), match=option):
        load(CLEAN, **{option: "nonsense"})
