"""A gradebook comes back with the marks in it, and with every other byte as it was."""

import pytest

from helpers.classroom._assignment import ClassroomError
from helpers.classroom._batch import Result
from helpers.classroom._gradebook import Gradebook
from helpers.classroom._marking import Outcome
from helpers.classroom._submissions import Submission

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Essay (7),Quiz 1 (8),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,10.00,3.00,(read only)
"Díaz, Ana",101,007,ana,A,9.50,{},95.00
"Okafor, Bo",102,008,bo,A,,EX,
"Wu, Cy",103,009,cy,A,,{},
"Wu, Cy",104,010,cy2,A,,,
"""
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


def result(score, system="Canvas", id="101", student="someone"):
    who = Submission(student, system, id)
    return Result(who, "", Outcome.GRADED, "", score, [], [], [], f"{student}.ipynb", 1, False)


@pytest.fixture
def book(tmp_path, quiz):
    def make(text, encoding="utf-8", **options):
        (tmp_path / "book.csv").write_bytes(text.encode(encoding))
        return Gradebook(tmp_path / "book.csv", quiz, **options)

    return make


def test_canvas(book):
    results = [result(2), result(3, id="102"), result(0, id="103"), result(1, id="999")]
    content, lists = book(CANVAS.format("", "1.00")).fill(results)
    assert content.decode() == CANVAS.format("2", "0")
    assert lists == {
        "Unmatched": ["someone (999): matches no single student in book.csv"],
        "Excused, and left so": ["Okafor, Bo (102)"],
        "Mark replaced": ["Wu, Cy (103): 1.00 became 0"],
        "Missing": ["Wu, Cy (104)"],
    }


def test_the_maximum_is_found_whatever_its_row_is_called(book):
    text = EXCEL.replace("Points Possible", "Puntos posibles")
    assert book(text.format("")).fill([result(3)])[0].decode() == text.format("10")


def test_a_blank_leaves_the_cell_alone(book):
    text = CANVAS.format("1.00", "")
    assert book(text).fill([result(None), result(None, id="103")])[0].decode() == text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize(
    ("text", "mark"),
    [(EXCEL, result(2)), (GERMAN, result(2, "Moodle", "11"))],
    ids=["canvas", "de"],
)
def test_saved_by_excel(book, text, mark, encoding):
    content, _ = book(text.format(""), encoding).fill([mark])
    assert content == text.format("6,67").encode(encoding)


@pytest.mark.parametrize(("scale", "grade"), [(True, "66.67"), (False, "2")])
def test_moodle(book, scale, grade):
    content, lists = book(MOODLE.format(""), scale=scale).fill([result(2, "Moodle", "11")])
    assert content.decode() == MOODLE.format(grade)
    assert lists == {"Late": ["Ana Díaz (11)"], "Missing": ["Bo Okafor (12)"]}


def test_plain_files_match_any_id_but_never_a_name(book):
    stems = ["007", "cy", "103", "Okafor, Bo"]
    content, lists = book(CANVAS.format("", "")).fill([result(3, "", "", stem) for stem in stems])
    assert content.decode() == CANVAS.format("3", "")
    assert "cy.ipynb and 103.ipynb both fit" in lists["Duplicate"][0]
    assert lists["Unmatched"][0].startswith("Okafor, Bo:")


def test_the_column_is_never_guessed_among_several(book):
    text = CANVAS.format("", "").replace("Quiz 1", "Week 1")
    with pytest.raises(ClassroomError, match=r"--column: 'Essay \(7\)', 'Week 1 \(8\)'"):
        book(text)
    assert book(text, column="week 1").describe() == "the Canvas column 'Week 1 (8)'"


def test_other_files_and_other_systems_are_refused(book):
    with pytest.raises(ClassroomError, match="neither a Canvas"):
        book("name,mark,note\nada,1,\n")
    with pytest.raises(ClassroomError, match="do not mean the same people"):
        book(MOODLE.format("")).check_fits([Submission("ana", "Canvas", "11")])
