"""An import changes only the marks that this assignment has given."""

import pytest

from helpers.classroom._marks import ClassroomError
from helpers.classroom._results.gradebook import Gradebook
from helpers.classroom._results.record import Record, Settings
from tests.classroom.course import ALL_WRONG, ONLY_BUMP, PERFECT, canvas, in_moodle, moodle

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Essay (7),Quiz 1 (8),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,10.00,3.00,(read only)
"Díaz, Ana",101,007,ana,A,9.50,{},95.00
"Okafor, Bo",102,008,bo,A,,EX,
"Wu, Cy",103,009,cy,A,,{},
"Wu, Cy",104,010,cy2,A,,,
"""
IMPORTED = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz 1 (8)
,,,,,Manual Posting
    Points Possible,,,,,3.00
"""
ANA_AND_CY = IMPORTED + '"Díaz, Ana",101,007,ana,A,{}\n"Wu, Cy",103,009,cy,A,{}\n'
EXCEL = """\
LastName;FirstName;ID;SIS Login ID;Section;Quiz 1 (8)\r
    Points Possible;;;;;10,00\r
Díaz;Ana, jr;101;ana;A;{}\r
"""
MOODLE = """\
Identifier,"Full name","Email address",Status,Grade,"Maximum Grade","Last modified (grade)"
"Participant 11","Ana Díaz",ana@example.org,"Submitted - 2 days late",{},100.00,-
"Participant 12","Bo Okafor",bo@example.org,"No submission",,100.00,-
"""
GERMAN = """\
ID;Vollständiger Name;Status;Bewertung;Bestwertung;Zuletzt geändert (Bewertung)\r
Teilnehmer/in11;Ana Díaz;Abgegeben;{};10,00;-\r
"""


@pytest.fixture
def book(tmp_path):
    def make(text, **options):
        (tmp_path / "book.csv").write_text(text, "utf-8")
        record = Record("", "Quiz 1", 3, settings=Settings(**options))
        return Gradebook(tmp_path / "book.csv", "book.csv", record)

    return make


def filled(desk, files, text, *options, encoding="utf-8"):
    (desk.folder / "book.csv").write_bytes(text.encode(encoding))
    desk.grade(files, None, "--gradebook", desk.folder / "book.csv", *options)
    return (desk.out / "gradebook.csv").read_bytes()


def test_canvas(desk):
    files = {"diazana_101_1001_a": ONLY_BUMP, "okaforbo_102_1002_a": PERFECT}
    files |= {"wucy_103_1003_a": ALL_WRONG, "zed_999_1004_a": PERFECT}
    assert filled(desk, files, CANVAS.format("", "")).decode() == ANA_AND_CY.format("2", "0")
    for lines in (
        "Unmatched (1):\n  zed (999): matches no student in book.csv",
        "Excused, and left so (1):\n  Okafor, Bo (102)",
        "Missing (1):\n  Wu, Cy (104)",
    ):
        assert lines in desk.said


def test_custom_columns_are_left_out_and_every_identity_column_stays(desk):
    head = "LastName,FirstName,ID,SIS User ID,Integration ID,Root Account,Section,"
    text = f"{head}Notes,Quiz 1 (8),Essay (7)\nDíaz,Ana,101,7,x,root,A,Old note,,9\n"
    content = filled(desk, {"101": PERFECT}, text)
    assert content.decode() == f"{head}Quiz 1 (8)\nDíaz,Ana,101,7,x,root,A,3\n"


def test_a_second_import_into_moodle_comes_with_what_to_do(desk):
    ana = in_moodle("Ana Díaz", 11)
    assert "Before you import" not in desk.grade({ana: ONLY_BUMP}, moodle())
    for worksheet in (None, moodle(), moodle().replace("\n", "\r\n")):
        assert "or tick 'Allow updating records" in desk.grade({ana: PERFECT}, worksheet)
    assert "Before you import" not in desk.grade(None, moodle(marks=["100", "", "", ""]))


def test_a_mark_that_moodle_cannot_be_told_to_remove_is_listed(desk):
    desk.grade({in_moodle("Ana Díaz", 11): PERFECT}, moodle())
    desk.adjust("11,,EX,")
    assert "keeps the earlier one until you change it (1):\n  Ana Díaz (11): 100" in desk.grade()
    assert desk.entered == [""] * 4


def test_canvas_withdraws_a_mark_that_nothing_supports(desk):
    desk.grade({"ana": PERFECT}, canvas())
    desk.adjust("bo,,2,")
    desk.grade()
    desk.adjust()
    assert "Mark withdrawn (1)" in desk.grade()
    assert (desk.out / "gradebook.csv").read_text("utf-8").endswith('"Okafor, Bo",102,bo,A,\n')


def test_with_a_roster_people_have_their_names_and_each_thing_is_said_once(desk):
    export = canvas() + '"Student, Test",999,5f3c,A,\n'
    said = desk.grade({"okaforbo_102_9002_a.ipynb": ONLY_BUMP}, export)
    assert "okaforbo" not in said and "Test" not in said
    assert "Automatic 0 (1):\n  Okafor, Bo (102): quiz/square (wrong result" in said
    said = desk.grade({"okaforbo_102_9003_a.ipynb": PERFECT}, canvas(["", "2", "", ""]))
    assert said.count("became") + said.count("becomes") == 1
    said = desk.grade(None, canvas(["", "1", "", ""]))
    assert said.count("Okafor, Bo (102) 1") == 1 and "became" not in said


def test_an_email_address_is_found_in_any_column(book):
    text = "Identifier,Full name,Grade,Maximum Grade,Email address\nParticipant 1,Ana,,3,a@b.org\n"
    assert book(text).people[0].aliases == ("a@b.org",)


def test_the_maximum_is_found_whatever_its_row_is_called(desk):
    text = EXCEL.replace("Points Possible", "Puntos posibles")
    assert filled(desk, {"ana": PERFECT}, text.format("")).decode() == text.format("10")


def test_a_blank_and_a_cell_that_is_no_number_are_left_alone(desk):
    text = CANVAS.format("B+", "")
    assert filled(desk, {"ana": PERFECT, "cy": b"%PDF"}, text).decode() == IMPORTED


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize(
    ("text", "file"), [(EXCEL, "ana"), (GERMAN, in_moodle("Ana Díaz", 11))], ids=["canvas", "de"]
)
def test_saved_by_excel(desk, text, file, encoding):
    content = filled(desk, {file: ONLY_BUMP}, text.format(""), encoding=encoding)
    assert content == text.format("6,67").encode(encoding)


@pytest.mark.parametrize(("option", "grade"), [("--scale", "66.67"), ("--no-scale", "2")])
def test_moodle(desk, option, grade):
    content = filled(desk, {in_moodle("Ana Díaz", 11): ONLY_BUMP}, MOODLE.format(""), option)
    assert content.decode().splitlines() == MOODLE.format(grade).splitlines()[:2]
    assert "Late (1):\n  Ana Díaz (11)" in desk.said
    desk.grade()
    assert (desk.out / "gradebook.csv").read_bytes() == content


def test_plain_files_match_any_id_but_never_a_name(desk):
    files = dict.fromkeys(["007", "cy", "103", "Okafor, Bo"], PERFECT)
    assert filled(desk, files, CANVAS.format("", "")).decode() == ANA_AND_CY.format("3", "3")
    assert "Duplicate (1)" in desk.said
    assert "Unmatched (1):\n  Okafor, Bo:" in desk.said


def test_the_column_is_never_guessed_among_several(book):
    text = CANVAS.format("", "").replace("Quiz 1", "Week 1")
    with pytest.raises(ClassroomError, match=r"--column: 'Essay \(7\)', 'Week 1 \(8\)'"):
        book(text)
    assert book(text, column="week 1").describe() == "the Canvas column 'Week 1 (8)'"


def test_the_only_column_is_remembered_once_it_has_marks(desk):
    desk.grade({"ana": PERFECT}, canvas(title="Week 1"))
    desk.edit("gradebook.csv", "ana,A,3\n", 'ana,A,3\n"Okafor, Bo",102,bo,A,1\n')
    desk.grade({"cy": PERFECT}, canvas(["3", "", "", ""], title="Week 1"))
    assert desk.entered == ["3", "1", "3", ""]


def test_a_maximum_that_is_no_number_is_refused(book):
    with pytest.raises(ClassroomError, match="does not give one number"):
        book(CANVAS.format("", "").replace("3.00", "n/a"))


def test_other_files_are_refused(book):
    with pytest.raises(ClassroomError, match="neither a Canvas"):
        book("name,mark,note\nada,1,\n")
