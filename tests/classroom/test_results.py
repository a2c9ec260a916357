"""No run loses an earlier mark or changes one in silence, and a person's word stands."""

import json
import shutil
from pathlib import Path

import filelock
import pytest

from helpers.classroom._marks import Mark, Marks, Outcome
from helpers.classroom._results import files
from tests.classroom.course import (
    ALL_WRONG,
    ONLY_BUMP,
    ONLY_SQUARE,
    PERFECT,
    Desk,
    answered,
    canvas,
)
from tests.support.classes import QUIZ, notebook, read_rows
from tests.support.command import keeping_score

ANA, BO = "diazana_101_9001_a.ipynb", "okaforbo_102_9002_a.ipynb"
CLASS = {ANA: PERFECT, BO: ONLY_BUMP}
RELEASED = Path(__file__).parent / "released"


@pytest.fixture
def graded(desk):
    desk.grade(CLASS, canvas(out_of=12))
    return desk


@pytest.fixture
def handout(quiz_folder):
    return (quiz_folder / "handout" / "Quiz_1.ipynb").read_bytes()


def test_late_work_is_added_and_the_gradebook_is_never_stale(graded):
    graded.grade({"wucy_LATE_103_9003_a.ipynb": ONLY_SQUARE})
    assert graded.scores == {"Díaz, Ana": "3", "Okafor, Bo": "2", "Wu, Cy": "1"}
    assert graded.entered == ["12", "8", "4", ""]
    assert [*graded.returned] == [
        "diazana_101_9001_feedback.html",
        "okaforbo_102_9002_feedback.html",
        "wucy_LATE_103_9003_feedback.html",
    ]


def test_a_resubmission_counts_and_an_old_download_does_not_undo_it(graded):
    assert "Okafor, Bo (102): 2 became 3" in graded.grade({"okaforbo_102_9010_a.ipynb": PERFECT})
    graded.grade(CLASS | {"okaforbo_102_9005_a.ipynb": ALL_WRONG})
    assert graded.entered == ["12", "12", "", ""]
    attempts = [row for row in read_rows(graded.out / "attempts.csv") if row["id"] == "102"]
    assert [(row["points"], row["counts"]) for row in attempts] == [
        ("2", "no"),
        ("3", "yes"),
        ("0", "no"),
    ]
    assert (graded.out / attempts[0]["copy"]).read_bytes() == ONLY_BUMP


def test_earlier_work_that_comes_again_with_no_attachment_id_is_listed(desk):
    for work in (PERFECT, ONLY_BUMP, ONLY_BUMP):
        assert "an earlier attempt" not in desk.grade({"ana.ipynb": work})
    assert "and a later one counts (1):\n  ana" in desk.grade({"ana.ipynb": PERFECT})
    assert desk.scores == {"ana": "2"}


@pytest.mark.parametrize("together", [True, False])
@pytest.mark.parametrize("afterwards", ["handout", b"%PDF", notebook("x = 1")], ids=range(3))
def test_finished_work_is_not_replaced_by_no_work(desk, handout, together, afterwards):
    later = {"diazana_101_9002_a.ipynb": handout if afterwards == "handout" else afterwards}
    desk.grade({ANA: PERFECT} | (later if together else {}))
    desk.grade(later)
    assert desk.scores == {"diazana": "3"}


@pytest.mark.parametrize(
    ("file", "old", "new", "entered"),
    [
        ("grades.csv", '"Díaz, Ana",3,', '"Díaz, Ana",0,', "0"),
        ("grades.csv", "3,graded,2,1,", '3,graded,"0,5",1,', "6"),
        ("grades.csv", '"Díaz, Ana",3,3,graded,2,1,', '"Díaz, Ana",1,3,graded,0,1,', "4"),
        ("gradebook.csv", "ana,A,12", "ana,A,0", "0"),
        ("gradebook.csv", "ana,A,12", "ana,A,7", "7"),
        ("gradebook.csv", "ana,A,12", "ana,A,11.99", "11.99"),
        ("gradebook.csv", "ana,A,12", "ana,A,EX", "EX"),
    ],
)
def test_a_mark_changed_in_the_results_stands(graded, file, old, new, entered):
    graded.edit(file, old, new)
    assert "Your mark stands (1)" in graded.grade(CLASS, canvas(out_of=12))
    graded.grade(CLASS, None, "--fresh")
    assert graded.entered == [entered, "8", "", ""]
    graded.adjust()
    graded.grade()
    assert graded.entered[0] == "12"


def test_a_mark_changed_in_the_export_stands_until_its_row_is_deleted(graded):
    export = canvas(["0", "8", "5", ""], out_of=12)
    assert "export.csv gives Díaz, Ana (101) 0, in place of 3" in graded.grade(CLASS, export)
    graded.grade({"okaforbo_102_9010_a.ipynb": PERFECT, "diazana_101_9011_a.ipynb": ONLY_BUMP})
    assert (graded.entered, graded.scores["Díaz, Ana"]) == (["0", "12", "", ""], "0")
    graded.grade(None, canvas(["2", "12", "5", ""], out_of=12))
    assert graded.scores["Díaz, Ana"] == "0.5"
    graded.adjust()
    graded.grade()
    assert graded.entered == ["8", "12", "", ""]


@pytest.mark.parametrize("runs_before", [0, 1, 2])
def test_a_zero_for_missing_work_is_no_mark_for_the_work_that_comes_late(desk, runs_before):
    export = canvas(["", "", "0", ""], out_of=12)
    for book in [canvas(out_of=12), export][:runs_before]:
        desk.grade(CLASS, book)
    said = desk.grade({"wucy_LATE_103_9003_a.ipynb": ONLY_SQUARE}, export)
    assert "Wu, Cy (103): 0 in export.csv becomes 4" in said
    desk.grade()
    assert desk.entered[2] == "4"


def test_points_for_an_exercise_last_only_while_its_answer_is_the_same(graded):
    graded.adjust("bo,bump,1,Copied", "bo,square,0.5,Close")
    graded.grade()
    said = graded.grade({"okaforbo_102_9010_a.ipynb": PERFECT})
    assert "the earlier answer to quiz/square had '0.5' and 'Close'" in said
    assert graded.scores["Okafor, Bo"] == "2"


def test_a_row_still_finds_a_student_who_has_left_the_roster(graded):
    graded.adjust('"Okafor, Bo (102)",,1,')
    graded.grade(None, canvas().replace('"Okafor, Bo",102,bo,A,\n', ""))
    assert graded.scores["okaforbo"] == "1"


def test_a_persons_mark_may_equal_one_that_was_entered_long_ago(desk):
    desk.grade({ANA: ALL_WRONG}, canvas())
    first = canvas(["0", "", "", ""])
    desk.grade({"diazana_101_9010_a.ipynb": PERFECT}, first)
    desk.grade(None, canvas(["3", "", "", ""]))
    desk.grade(None, first)
    desk.grade()
    assert desk.entered[0] == "3"
    desk.grade(None, canvas(["0.00", "", "", ""]))
    assert desk.entered[0] == "0"


def test_edits_that_disagree_are_refused(graded):
    graded.edit("grades.csv", '"Díaz, Ana",3,', '"Díaz, Ana",1,')
    assert "Make them agree" in graded.grade(None, canvas(["0", "", "", ""]), exit_code=1)
    graded.adjust("ana,,2,")
    assert "adjustments.csv, line 2 gives 2" in graded.grade(exit_code=1)


def test_any_other_edit_is_kept_and_reported(graded):
    graded.edit("feedback/Díaz_Ana_101.html", "</main>", "Well done</main>")
    graded.edit("grades.csv", "adjusted", "adjusted,my notes")
    assert "Replaced, with a copy kept" in graded.grade()
    assert "Well done" in (graded.out / "edited/2/feedback/Díaz_Ana_101.html").read_text("utf-8")
    assert "my notes" in (graded.out / "edited/2/grades.csv").read_text("utf-8")


def test_a_run_cut_short_while_writing_is_not_taken_for_an_edit(graded, monkeypatch):
    def write(path, content, real=files.write_atomically):
        return 1 / 0 if path.name == "gradebook.csv" else real(path, content)

    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(files, "write_atomically", write)
        graded.grade({"okaforbo_102_9010_a.ipynb": PERFECT})
    assert "Your mark" not in graded.grade()
    assert graded.entered == ["12", "12", "", ""]


@pytest.mark.parametrize(
    ("lines", "encoding"),
    [
        (["student,exercise,points,comment", "bo,quiz/square,0.5,Close, Zoë, but <no>"], "utf-8"),
        (
            [
                "Student;Exercise;Points;Comment",
                "Bo Okafor;Squares;0,5;Close, Zoë, but <no>",
                ";;;",
            ],
            "cp1252",
        ),
        (
            [
                "Week 1",
                "",
                "points\tstudent\tcomment\texercise",
                " 5E-01\t102.0 \tClose, Zoë, but <no>\tsquare",
            ],
            "utf-16",
        ),
    ],
)
def test_adjustments_as_people_save_them(graded, lines, encoding):
    graded.write("adjustments.csv", *lines, encoding=encoding)
    graded.edit("grades.csv", '"Díaz, Ana",3,', '"Díaz, Ana",1.25,')
    graded.grade()
    graded.grade(CLASS, None, "--fresh")
    assert graded.entered == ["5", "10", "", ""]
    assert "0.5 of 1.</b> Close, Zoë, but &lt;no&gt;" in graded.page("Okafor_Bo_102")


def test_an_adjustment_may_be_for_someone_with_no_notebook_or_only_a_comment(graded):
    graded.adjust("Cy Wu,,2,Oral exam", "di,,EX,", "ana,,,Elegant")
    graded.grade()
    assert graded.entered == ["12", "8", "8", "EX"]
    assert "Elegant" in graded.returned["diazana_101_9001_feedback.html"]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("zed,,1,", "'zed' is no student"),
        (",,1,", "'' is no student"),
        ("bo,cube,1,", "'cube' is not an exercise"),
        ("bo,square,10,", "quiz/square is worth 1"),
        *((f"bo,,{points},", "points must be a number") for points in ("-1", "nan", "50%", "two")),
        ("bo,,1,5", "1,5 may be one number or two cells"),
        ("101,,2,", "adjustments.csv, line 2 adjusts the same mark"),
    ],
)
def test_a_row_that_cannot_be_used_is_named_and_nothing_changes(graded, row, message):
    graded.adjust("ana,,1,", row)
    before = graded.files
    said = graded.grade({"wucy_103_9003_a.ipynb": PERFECT}, exit_code=1)
    assert f"adjustments.csv, line 3: {message}" in said
    assert graded.files == before


def test_a_name_that_two_students_have_is_refused(desk):
    desk.grade(CLASS, canvas().replace("Lee, Di", "Wu, Cy"))
    desk.adjust("Cy Wu,,1,")
    assert "could be Wu, Cy (103) or Wu, Cy (104)" in desk.grade(exit_code=1)


@pytest.fixture
def master(graded, tmp_path):
    graded.assignment = shutil.copytree(graded.assignment, tmp_path / "copy")
    return graded.assignment / "grading" / "masters" / "quiz.py"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('yield call("four")', 'yield call("four", returns=16)', "the solution at line"),
        ('call("n", draw.integer(2, 1000))', 'call("n", 1)', "the wrong answer at line"),
    ],
)
def test_a_slip_in_a_mended_check_is_refused(graded, master, old, new, message):
    master.write_text(master.read_text("utf-8").replace(old, new), "utf-8")
    before = graded.files
    assert message in graded.grade(CLASS, exit_code=1)
    assert graded.files == before


def test_a_failure_of_the_grader_takes_no_mark_away(graded, warm_markers, monkeypatch):
    with monkeypatch.context() as patch:
        for marker in warm_markers.values():
            patch.setattr(marker, "mark", lambda _: Marks(Outcome.GRADER_FAILURE, "No disk."))
        graded.grade({"okaforbo_102_9010_a.ipynb": ONLY_SQUARE}, None, "--fresh", exit_code=1)
    assert "No disk." in graded.said
    assert graded.entered == ["12", "8", "", ""]
    graded.grade()
    assert graded.entered == ["12", "4", "", ""]


def test_work_that_cannot_be_judged_is_blank_until_a_person_marks_it(
    desk, handout, warm_markers, monkeypatch
):
    desk.grade({ANA: handout})
    items = {"quiz/bump": Mark(None, "judge failure"), "quiz/square": Mark(0, "failed")}
    for marker in warm_markers.values():
        monkeypatch.setattr(marker, "mark", lambda _: Marks(Outcome.GRADER_FAILURE, "", items))
    desk.grade({"diazana_101_9002_a.ipynb": PERFECT}, exit_code=1)
    assert desk.scores == {"diazana": ""}
    desk.adjust("101,bump,1,")
    desk.grade()
    assert desk.scores == {"diazana": "1"}


def test_another_assignment_and_a_second_run_at_once_are_refused(graded, master):
    before = graded.files
    with filelock.FileLock(graded.out / "record" / "lock"):
        assert "Another run" in graded.grade(exit_code=1)
    manifest = master.parents[1] / "assignment.json"
    manifest.write_text(json.dumps({**json.loads(manifest.read_bytes()), "seed": "other"}))
    assert "another assignment, Quiz 1" in graded.grade(CLASS, exit_code=1)
    assert graded.files == before


@pytest.mark.parametrize(("text", "message"), [("{", "damaged"), ('{"version": 99}', "newer")])
def test_a_record_that_cannot_be_used_is_not_overwritten(graded, text, message):
    graded.write("record/results.json", text)
    assert message in graded.grade(CLASS, exit_code=1)


@pytest.fixture
def released(tmp_path, quick):
    """The first release made the assignment, graded first/ into results/, and late/ into wiped/."""
    folder = shutil.copytree(RELEASED, tmp_path / "released")
    return Desk(folder / "assignment", folder)


def download(name):
    return {path.name: path.read_bytes() for path in (RELEASED / name).iterdir()}


@pytest.mark.parametrize("export", [None, canvas(out_of=30)], ids=["remembered", "given"])
def test_results_of_the_first_release_open_whole(released, export):
    released.edit("grades.csv", "diazana,3,", "diazana,2.5,")
    released.edit("gradebook.csv", "cy,A,", "cy,A,5")
    released.grade(download("late"), export)
    assert released.scores == {
        "Díaz, Ana": "2.5",
        "Lee, Di": "1",
        "Okafor, Bo": "2",
        "Wu, Cy": "0.5",
    }
    assert released.entered == ["25", "20", "5", "10"]
    assert "not in the handout" in released.page("Okafor_Bo_102")
    said = released.grade(download("first"), canvas(out_of=30))
    assert "Mark changed" not in said and "Duplicate" not in said
    assert released.entered == ["25", "20", "5", "10"]


def test_an_assignment_of_the_first_release_gives_no_partial_credit(released):
    released.grade(download("first"), None, "--fresh")
    assert released.scores == {"Díaz, Ana": "3", "Okafor, Bo": "2", "Wu, Cy": ""}
    assert "Mark changed" not in released.said


def test_marks_that_late_work_pushed_out_of_the_first_releases_results_come_back(released):
    released.out = released.folder / "wiped"
    released.grade()
    assert released.entered == ["30", "20", "", "10"]


def test_results_of_the_first_release_refuse_another_assignment_and_can_be_totalled(
    released, tmp_path
):
    keeping_score("totals", f"{released.out}=30", "--out", tmp_path / "totals.csv")
    assert [row["total"] for row in read_rows(tmp_path / "totals.csv")] == ["30", "20", ""]
    keeping_score("assign", f"{QUIZ}/bump", "--out", tmp_path / "other", "--title", "Quiz 1")
    released.assignment = tmp_path / "other"
    assert "another assignment" in released.grade(CLASS, exit_code=1)


@pytest.fixture
def second_release(tmp_path, quick):
    """Two assignments and their results, as the second release wrote them."""
    shutil.unpack_archive(RELEASED / "60f1011.zip", tmp_path)
    return lambda name: Desk(tmp_path / name / "assignment", tmp_path / name)


def test_notebook_results_of_the_second_release_open_whole(second_release, tmp_path):
    desk = second_release("notebooks")
    keeping_score("totals", desk.out, "--out", tmp_path / "totals.csv")
    assert [row["total"] for row in read_rows(tmp_path / "totals.csv")] == ["6", "0", "4.5", "1.4"]
    for download in ([], [desk.folder / "first.zip"]):
        said = desk.grade(None, None, *download)
        assert "(4 kept" in said and "Mark changed" not in said and "Replaced" not in said
        assert desk.entered == ["100", "75", "23.33", ""]
    assert "Essay" not in (desk.out / "gradebook.csv").read_text("utf-8")
    assert "Just so" in desk.page("Díaz_Ana_101")
    assert "Mark changed" not in desk.grade(None, None, "--fresh")


def test_a_mark_of_the_second_release_does_not_move_to_a_new_answer(second_release):
    desk = second_release("notebooks")
    desk.grade({"diazana_101_9020_a.ipynb": answered(desk.assignment, PERFECT, "Another.")})
    assert desk.scores == {"Díaz, Ana": "", "Okafor, Bo": "4.5", "Wu, Cy": "1.4"}


def test_project_results_of_the_second_release_open_whole(second_release):
    desk = second_release("project")
    assert "(2 kept" in desk.grade()
    assert desk.entered == ["100", "0", "", ""]
    assert "the same as the worked solution" in desk.said
    assert "Failed" in desk.page("Bo_Okafor_12")
