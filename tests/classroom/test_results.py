"""No run loses an earlier mark or changes one in silence, and a person's word stands."""

import json
import shutil
from pathlib import Path

import filelock
import pytest

from helpers.classroom._marks import Marks, Outcome
from helpers.classroom._results import files
from tests.classroom.course import ALL_WRONG, ONLY_BUMP, ONLY_SQUARE, PERFECT, Desk, canvas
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
    assert graded.scores == {"diazana": "3", "okaforbo": "2", "wucy": "1"}
    assert graded.entered == ["12", "8", "4", ""]
    assert [*graded.returned] == [
        "diazana_101_9001_feedback.html",
        "okaforbo_102_9002_feedback.html",
        "wucy_LATE_103_9003_feedback.html",
    ]


def test_a_resubmission_counts_and_an_old_download_does_not_undo_it(graded):
    assert "okaforbo (102): 2 became 3" in graded.grade({"okaforbo_102_9010_a.ipynb": PERFECT})
    graded.grade(CLASS | {"okaforbo_102_9005_a.ipynb": ALL_WRONG})
    assert graded.entered == ["12", "12", "", ""]
    attempts = [row for row in read_rows(graded.out / "attempts.csv") if row["id"] == "102"]
    assert [(row["points"], row["counts"]) for row in attempts] == [
        ("2", "no"),
        ("3", "yes"),
        ("0", "no"),
    ]
    assert (graded.out / attempts[0]["copy"]).read_bytes() == ONLY_BUMP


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
        ("grades.csv", "diazana,3,", "diazana,0,", "0"),
        ("grades.csv", "3,graded,2,1,", '3,graded,"0,5",1,', "6"),
        ("grades.csv", "diazana,3,3,graded,2,1,", "diazana,1,3,graded,0,1,", "4"),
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
    assert "export.csv gives diazana (101) 0, in place of 3" in graded.grade(CLASS, export)
    graded.grade({"okaforbo_102_9010_a.ipynb": PERFECT, "diazana_101_9011_a.ipynb": ONLY_BUMP})
    assert (graded.entered, graded.scores["diazana"]) == (["0", "12", "5", ""], "0")
    graded.grade(None, canvas(["2", "12", "5", ""], out_of=12))
    assert graded.scores["diazana"] == "0.5"
    graded.adjust()
    graded.grade()
    assert graded.entered == ["8", "12", "5", ""]


def test_a_zero_for_missing_work_never_hides_late_work_in_silence(graded):
    assert "Your mark stands" not in graded.grade(None, canvas(["12", "8", "0", ""], out_of=12))
    said = graded.grade({"wucy_LATE_103_9003_a.ipynb": ONLY_SQUARE})
    assert "gives wucy (103) 0, in place of 1. To undo" in said
    graded.adjust()
    graded.grade()
    assert graded.entered == ["12", "8", "4", ""]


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
    graded.edit("grades.csv", "diazana,3,", "diazana,1,")
    assert "Make them agree" in graded.grade(None, canvas(["0", "", "", ""]), exit_code=1)
    graded.adjust("ana,,2,")
    assert "adjustments.csv, line 2 gives 2" in graded.grade(exit_code=1)


def test_any_other_edit_is_kept_and_reported(graded):
    graded.edit("feedback/diazana_101.html", "</main>", "Well done</main>")
    graded.edit("grades.csv", "adjusted", "adjusted,my notes")
    assert "Replaced, with a copy kept" in graded.grade()
    assert "Well done" in (graded.out / "edited/2/feedback/diazana_101.html").read_text("utf-8")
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
    graded.edit("grades.csv", "diazana,3,", "diazana,1.25,")
    graded.grade()
    graded.grade(CLASS, None, "--fresh")
    assert graded.entered == ["5", "10", "", ""]
    assert "0.5 of 1.</b> Close, Zoë, but &lt;no&gt;" in graded.page("okaforbo_102")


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


def test_work_that_cannot_be_judged_is_blank_until_a_person_marks_it(desk, handout):
    desk.grade({ANA: handout})
    desk.grade(
        {"diazana_101_9002_a.ipynb": notebook("def bump(r, key, by):\n    r.info()")}, exit_code=1
    )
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


@pytest.mark.parametrize(("text", "message"), [("{", "damaged"), ('{"version": 3}', "newer")])
def test_a_record_that_cannot_be_used_is_not_overwritten(graded, text, message):
    graded.write("record/results.json", text)
    assert message in graded.grade(CLASS, exit_code=1)


@pytest.fixture
def released(tmp_path, quick):
    """The last release made the assignment, graded first/ into results/, and late/ into wiped/."""
    folder = shutil.copytree(RELEASED, tmp_path / "released")
    return Desk(folder / "assignment", folder)


def download(name):
    return {path.name: path.read_bytes() for path in (RELEASED / name).iterdir()}


@pytest.mark.parametrize("export", [None, canvas(out_of=30)], ids=["remembered", "given"])
def test_results_of_the_last_release_open_whole(released, export):
    released.edit("grades.csv", "diazana,3,", "diazana,2.5,")
    released.edit("gradebook.csv", "cy,A,", "cy,A,5")
    released.grade(download("late"), export)
    assert released.scores == {"diazana": "2.5", "leedi": "1", "okaforbo": "2", "wucy": "0.5"}
    assert released.entered == ["25", "20", "5", "10"]
    assert "not in the handout" in released.page("okaforbo_102")
    assert "(4 kept" in released.grade(download("first"), canvas(out_of=30))
    assert len(read_rows(released.out / "attempts.csv")) == 4


def test_an_assignment_of_the_last_release_gives_no_partial_credit(released):
    released.grade(download("first"), None, "--fresh")
    assert released.scores == {"diazana": "3", "okaforbo": "2", "wucy": ""}
    assert "Mark changed" not in released.said


def test_marks_that_late_work_pushed_out_of_the_last_releases_results_come_back(released):
    released.out = released.folder / "wiped"
    released.grade()
    assert released.entered == ["30", "20", "", "10"]


def test_results_of_the_last_release_refuse_another_assignment_and_can_be_totalled(
    released, tmp_path
):
    keeping_score("totals", f"{released.out}=30", "--out", tmp_path / "totals.csv")
    assert [row["total"] for row in read_rows(tmp_path / "totals.csv")] == ["30", "20", ""]
    keeping_score("assign", f"{QUIZ}/bump", "--out", tmp_path / "other", "--title", "Quiz 1")
    released.assignment = tmp_path / "other"
    assert "another assignment" in released.grade(CLASS, exit_code=1)
