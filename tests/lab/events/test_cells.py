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


SPELLINGS = [
    *("2024-01-31T21:30:00Z", "2024-01-31 22:30+01:00", "2024-01-31 21:30:00 UTC"),
    *("1706736600", "1706736600000", "1706736600,0", "1.7067366e9", "1706736600000000000"),
    *("20240131213000", "2024/1/31 21:30", "31/01/2024 21:30", "31.01.2024, 21:30:00"),
    *("1/31/24 9:30 PM", "31-01-2024 21:30", "31-Jan-24 21:30", "31 January 2024 21:30"),
    *("Jan 31st, 2024 at 9:30 p.m.", "Wed, 31 Jan 2024 16:30:00 -0500"),
    *("Wed Jan 31 21:30:00 2024", "Wed Jan 31 21:30:00 UTC 2024", "31/Jan/2024:22:30:00 +0100"),
    *("Wed Jan 31 22:30:00 2024 +0100", "Wed Jan 31 2024 22:30:00 GMT+0100 (Central Time)"),
    *(
        "20240131T213000Z",
        "2024-01-31 22:30:00+01",
        "31.01.2024 22:30+01",
        "2024-01-31 21:30:00,000",
    ),
    *("Wednesday, January 31, 2024 4:30 PM -05:00", "2024-01-31T21:30:00.000000000Z"),
]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_spellings_of_one_moment(times, spelling):
    assert times(spelling) == ["2024-01-31T21:30:00"]


@pytest.mark.parametrize(
    ("cells", "first"),
    [
        (["02/01/2024", "13/01/2024"], "2024-01-02T00:00:00"),
        (["02/01/2024", "01/13/2024"], "2024-02-01T00:00:00"),
        (["02/02/2024 12:05 AM"], "2024-02-02T00:05:00"),
        (["1872-11-30"], "1872-11-30T00:00:00"),
        (["202401312130"], "2024-01-31T21:30:00"),
        (["24/03/15", "24/03/99"], "2015-03-24T00:00:00"),
        (["20240131"], "2024-01-31T00:00:00"),
        (["1706736600.25", "1706736601"], "2024-01-31T21:30:00.250000"),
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
        ("2024030110", {"time_format": "%Y%m%d%H"}, "2024-03-01T10:00:00"),
        ("2024030110", {"unit": "s"}, "2034-02-20T06:35:10"),
        ("2403011030", {"time_format": "%y%m%d%H%M"}, "2024-03-01T10:30:00"),
        ("24/03/15", {"time_format": "%y/%m/%d"}, "2024-03-15T00:00:00"),
        ("24.03.15 10:00", {"dayfirst": True}, "2015-03-24T10:00:00"),
        ("15-03-24", {"dayfirst": True}, "2024-03-15T00:00:00"),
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
        (["9:30 AM"], {}, "line 2: .*has no date"),
        (["9:30 AM"], {"time_format": "%I:%M %p"}, "line 2: .*no year"),
        (["Dec 04"], {"time_format": "%b %d"}, "line 2: .*no year"),
        (["1/31/24 9:30 PM", "1/31/24 13:30 PM"], {}, "line 3: .*not a real date"),
        (["2024-01-31", "2024-01"], {}, "line 3: .*known spelling"),
        (["9999-12-31 23:00"], {"tz": "America/Lima"}, "line 2: .*too far off"),
        (["20240230"], {}, "line 2: .*not a real date"),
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
        (["$4.50", "-$4.50", "($4.50)", "$ 1,204.50", "4.5"], {}, [4.5, -4.5, -4.5, 1204.5, 4.5]),
        (["4,50 €", "€1.204,50"], {}, [4.5, 1204.5]),
        (["1.234e3", "5e-1"], {}, [1234, 0.5]),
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
        (["$4", "€4"], "line 3: .*cannot be added to the amounts in [$]"),
        (["4$50"], "line 2: .*not a number"),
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


def test_every_spelling_in_one_column(times):
    cells = [cell for cell in SPELLINGS if not cell.startswith("1/31")]
    assert times(*cells) == ["2024-01-31T21:30:00"] * len(cells)


def test_a_layout_reads_the_cells_that_differ_only_in_name_or_half(times):
    cells = (
        "Sept 1st 2024 12 am",
        "May 2nd 2024 12:05 pm",
        "June 3rd 2024 1 pm",
        "Jul 1st 2024 1 am",
    )
    assert [at[5:16] for at in times(*cells)] == [
        *("09-01T00:00", "05-02T12:05", "06-03T13:00", "07-01T01:00")
    ]


@pytest.mark.parametrize(
    ("header", "row", "options"),
    [
        ("Date,Time", "2024-03-01,9:30 AM", {}),
        ("Time,Date", "09:30:00,1 Mar 2024", {}),
        ("Date,Time", "2024-03-01,9:30 AM", {"time": "Time"}),
        ("Date,Time", "2024-03-01,9h30", {"time": "Time", "time_format": "%Hh%M"}),
        ("Date,Time", "2024-03-01,9:30 AM", {"time": "Time", "time_format": "%I:%M %p"}),
        ("Sale Date,Sale Time", "2024-03-01 00:00:00,9:30", {"time": "sale time"}),
        ("day,hour", "20240301,0930", {"time": ("day", "hour")}),
        ("Date,Time", "2024-02-02,2024-03-01 09:30", {"time": "Time"}),
    ],
)
def test_a_date_and_a_time_in_two_columns(load, header, row, options):
    events = load(f"{header},item\n{row},a\n", **options)
    assert str(events["at"][0]) == "2024-03-01 09:30:00+00:00"


@pytest.mark.parametrize("row", [",9:30", "2024-03-01,"])
def test_a_missing_half_is_not_made_up(load, row):
    with pytest.raises(ValueError, match="line 3: the time is empty"):
        load(f"date,time,item\n2024-03-01,9:30,a\n{row},b\n")
