"""Spellings of times and numbers."""

import pytest


@pytest.fixture
def times(load):
    def read(*cells, **options):
        events = load("time;item\n" + "".join(f"{cell};a\n" for cell in cells), **options)
        return [at.isoformat().removesuffix("+00:00") for at in events["at"]]

    return read


@pytest.fixture
def values(load):
    def read(*cells, delimiter=";", **options):
        rows = "".join(f'2024-01-01|a|"{cell}"\n' for cell in cells)
        content = f"time|item|n\n{rows}".replace("|", delimiter)
        return load(content, value="n", **options)["value"].tolist()

    return read


@pytest.mark.parametrize(
    "spelling",
    [
        *("2024-01-31T21:30:00Z", "2024-01-31 22:30+01:00", "2024-01-31 21:30:00 UTC"),
        *("1706736600", "1706736600000", "1706736600,0", "1.7067366e9", "1706736600000000000"),
        *("20240131213000", "2024/1/31 21:30", "31/01/2024 21:30", "31.01.2024, 21:30:00"),
        *("1/31/24 9:30 PM", "31-01-2024 21:30", "31-Jan-24 21:30", "31 January 2024 21:30"),
        *("Jan 31st, 2024 at 9:30 p.m.", "Wed, 31 Jan 2024 16:30:00 -0500"),
    ],
)
def test_spellings_of_one_moment(times, spelling):
    assert times(spelling) == ["2024-01-31T21:30:00"]


@pytest.mark.parametrize(
    ("cells", "first"),
    [
        (["02/01/2024", "13/01/2024"], "2024-01-02T00:00:00"),
        (["02/01/2024", "01/13/2024"], "2024-02-01T00:00:00"),
        (["02/02/2024 12:05 AM"], "2024-02-02T00:05:00"),
        (["1872-11-30"], "1872-11-30T00:00:00"),
        (["20240131"], "2024-01-31T00:00:00"),
        (["1706736600123"], "2024-01-31T21:30:00.123000"),
    ],
)
def test_what_the_column_settles_needs_no_option(times, cells, first):
    assert times(*cells)[0] == first


@pytest.mark.parametrize(
    ("cell", "options", "expected"),
    [
        ("02/01/2024", {"dayfirst": True}, "2024-01-02T00:00:00"),
        ("02/01/2024", {"dayfirst": False}, "2024-02-01T00:00:00"),
        ("45322.5", {"unit": "excel"}, "2024-01-31T12:00:00"),
        ("60", {"unit": "s"}, "1970-01-01T00:01:00"),
        ("1.70674E+12", {"unit": "ms"}, "2024-01-31T22:26:40"),
        ("24-03-15", {"time_format": "%y-%m-%d"}, "2024-03-15T00:00:00"),
    ],
)
def test_a_doubt_names_the_option_that_settles_it(times, cell, options, expected):
    with pytest.raises(ValueError, match=f"line 2: .*{next(iter(options))}="):
        times(cell)
    assert times(cell, **options) == [expected]


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        (["13/01/2024", "01/13/2024"], {}, "line 2.*line 3.*disagree"),
        (["01/13/2024"], {"dayfirst": True}, "line 2: .*dayfirst=True"),
        (["2023-02-29"], {}, "line 2: .*not a real date"),
        (["2024-01-31 10:00 EST"], {}, "line 2: .*known spelling"),
        (["1706736600000"], {"unit": "s"}, "line 2: .*unit="),
        (["2024-03-31 02:30"], {"tz": "Europe/Oslo"}, "line 2: .*never happened"),
        (["2024-10-27 02:30"], {"tz": "Europe/Oslo"}, "line 2: .*twice.*repeated_hour="),
    ],
)
def test_bad_times(times, cells, options, message):
    with pytest.raises(ValueError, match=message):
        times(*cells, **options)


def test_tz_applies_only_to_times_that_state_none(times):
    cells = "2024-10-27 02:30", "2024-10-27 02:30Z"
    assert times(*cells, tz="Europe/Oslo", repeated_hour="first")[0] == "2024-10-27T00:30:00"
    assert times(*cells, tz="Europe/Oslo", repeated_hour="second") == [
        "2024-10-27T01:30:00",
        "2024-10-27T02:30:00",
    ]


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        (["1,5", "1.234", "1\u202f234,5"], {}, [1.5, 1234, 1234.5]),
        (["1.5", "1,234", "1'234.5"], {}, [1.5, 1234, 1234.5]),
        (["\u22123", "(3)", "3-", "３", "3e2"], {}, [-3, -3, -3, 3, 300]),
        (["0,123"], {}, [0.123]),
        (["1,234"], {"decimal": ","}, [1.234]),
        (["1.234"], {"delimiter": ","}, [1.234]),
        (["1.234", "1.234.567"], {"delimiter": ","}, [1234, 1234567]),
    ],
)
def test_numbers(values, cells, options, expected):
    assert values(*cells, **options) == expected


def test_whole_numbers_stay_whole(values):
    assert [type(value) for value in values("12.0", "3")] == [int, int]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1,234"], "line 2: .*ambiguous.*decimal="),
        (["1,5", "1.5"], "line 2.*line 3.*disagree"),
        (["1", "NaN"], "line 3: .*not a number"),
        (["1 2"], "line 2: .*not a number"),
        ([str(2**53 + 1)], "line 2: .*too large"),
    ],
)
def test_bad_numbers(values, cells, message):
    with pytest.raises(ValueError, match=message):
        values(*cells)


def test_json_numbers_keep_their_digits_and_their_point(load):
    line = '{"time": 1706736600, "item": 12345678901234567891, "n": 1.234}'
    events = load(line, value="n", decimal=",")
    assert (events["item"][0], events["value"][0]) == ("12345678901234567891", 1.234)
