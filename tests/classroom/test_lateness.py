"""Deadlines, penalties and extensions."""

import pytest

from helpers.classroom._results.lateness import read_time
from tests.classroom.course import NAMES, ONLY_BUMP, PERFECT, canvas, in_moodle, moodle

EVERYONE = {in_moodle(name, 11 + at): PERFECT for at, name in enumerate(NAMES)}
TIMES = [
    "Monday, 2 March 2026, 11:59 PM",
    "Tuesday, 3 March 2026, 12:00 AM",
    "Wednesday, 4 March 2026, 12:00 AM",
    "Monday, 30 March 2026, 9:00 AM",
]


@pytest.mark.parametrize(
    ("penalty", "entered"),
    [("10%/day", ["100", "90", "80", "0"]), ("25%", ["100", "75", "75", "75"])],
)
def test_each_day_begun_counts(desk, penalty, entered):
    desk.grade(EVERYONE, moodle(times=TIMES), "--deadline", "2026-03-02", "--late-penalty", penalty)
    assert desk.entered == entered
    desk.grade(EVERYONE)
    assert desk.entered == entered
    assert "Handed in late" in desk.page("Bo_Okafor_12")


def test_extensions_are_by_date_by_days_or_without_end(desk):
    desk.grade(
        EVERYONE, moodle(times=TIMES), "--deadline", "2026-03-02 23:59", "--late-penalty", "10%/day"
    )
    desk.write("extensions.csv", "student,until", "12,3 March 2026", "Cy Wu,1", "di@example.org,")
    desk.grade()
    assert desk.entered == ["100", "100", "90", "100"]
    desk.write("extensions.csv", "student,until", "12,3/4/2026", "zed,1")
    said = desk.grade(exit_code=1)
    assert "line 2: '3/4/2026' can be read as two dates" in said
    assert "line 3: 'zed' is no student" in said


def test_moodles_own_status_serves_without_a_deadline(desk):
    status = [
        "Submitted",
        "Submitted - 5 mins 2 secs late",
        "Submitted - 2 days 3 hours late",
        "Submitted - 2 days late",
    ]
    desk.grade(EVERYONE, moodle(status=status), "--late-penalty", "10%/day")
    assert desk.entered == ["100", "90", "70", "80"]


def test_a_newer_worksheet_does_not_make_the_earlier_work_late(desk):
    ana = {in_moodle("Ana Díaz", 11): ONLY_BUMP}
    desk.grade(ana, moodle(times=TIMES), "--deadline", "2026-03-02", "--late-penalty", "10%")
    desk.grade(ana, moodle(times=TIMES[::-1]))
    assert desk.scores == {"Ana Díaz": "2"}
    desk.grade({in_moodle("Ana Díaz", 11): PERFECT})
    assert desk.scores == {"Ana Díaz": "2.7"}


def test_canvas_has_only_a_flag(desk):
    files = {"diazana_101_1001_a.ipynb": PERFECT, "okaforbo_LATE_102_1002_a.ipynb": PERFECT}
    files |= {"wucy_late_103_1003_a.ipynb": PERFECT, "leedi_LATE_104_1004_a.ipynb": PERFECT}
    desk.grade(files, canvas(), "--late-penalty", "10%/day")
    desk.write("extensions.csv", "student,until", "cy,2026-03-09")
    desk.adjust("di,,2,A total that is set by hand is final")
    desk.grade({"diazana_LATE_101_1005_a.ipynb": PERFECT})  # The same work again.
    assert desk.entered == ["3", "2.7", "3", "2"]


@pytest.mark.parametrize(("option", "value"), [("--late-penalty", "10"), ("--deadline", "Friday")])
def test_a_rule_that_is_unclear_is_refused(desk, option, value):
    assert option in desk.grade(EVERYONE, None, option, value, exit_code=1)


@pytest.mark.parametrize(
    "text",
    [
        "2026-06-16T17:05",
        "Tuesday, June 16, 2026, 5:05\u202fPM",
        "Dienstag, 16. Juni 2026, 17:05",
        "mardi 16 juin 2026, 17:05",
        "martes, 16 de junio de 2026, 17:05",
        "6/16/26 17:05",
        "16.06.2026 17:05:00",
    ],
)
def test_times(text):
    assert read_time(text).isoformat() == "2026-06-16T17:05:00"
