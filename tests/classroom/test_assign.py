"""A handout works anywhere, and gives nothing away."""

import json
import shutil
from collections import Counter

import nbformat
import pytest
from nbclient import NotebookClient

from helpers.classroom._assignment import Assignment
from helpers.practice._authoring import load_master, master_paths
from tests.support.classes import (
    QUIZ,
    SQUARE,
    WRONG_BUMP,
    read_grades,
)
from tests.support.command import keeping_score


def all_text(folder):
    return "".join(path.read_text("utf-8") for path in folder.rglob("*") if path.is_file())


def test_handout_holds_no_solution_hidden_check_or_seed(quiz_folder, quiz):
    handout = all_text(quiz_folder / "handout")
    master = QUIZ.read_text("utf-8")
    for secret in ("incrby", "decrby", "n**2", "n * n", "987654", "Below zero", "does it all"):
        assert secret in master
        assert secret.replace(" ", "") not in handout.replace(" ", "")
    assert quiz.seed not in handout
    assert "# solution(" not in handout
    assert "Look up INCRBY" in handout
    assert "r.incrby(key, by)" in all_text(quiz_folder / "solution")
    for path in quiz_folder.glob("*/*.ipynb"):
        nbformat.validate(json.loads(path.read_bytes()))


def test_hints_can_be_left_out_and_each_assignment_has_its_own_seed(tmp_path, quiz):
    keeping_score("assign", "quiz/bump", "--masters", QUIZ.parent, "--out", tmp_path, "--no-hints")
    handout = all_text(tmp_path / "handout")
    assert "INCRBY" not in handout
    assert "# hint(" not in handout
    assert "square" not in handout
    assert Assignment.load(tmp_path).seed != quiz.seed


def test_two_functions_of_one_name_are_refused(tmp_path):
    twice = shutil.copy(QUIZ, tmp_path / "twice.py")
    said = keeping_score("assign", QUIZ, twice, "--out", tmp_path / "made", exit_code=1)
    assert "quiz/bump and twice/bump are functions of one name" in said


def test_any_of_the_courses_sets_can_go_together():
    names = Counter(name for path in master_paths() for name in load_master(path).exercises)
    assert [name for name, count in names.items() if count > 1] == []


@pytest.mark.thorough
def test_handout_checks_answers_in_a_real_kernel_far_from_the_course(quiz_folder, tmp_path):
    folder = shutil.copytree(quiz_folder / "handout", tmp_path / "downloads")
    content = nbformat.read(folder / "Quiz_1.ipynb", 4)
    cells = {cell.id: cell for cell in content.cells}
    cells["answer-quiz-bump"].source, cells["answer-quiz-square"].source = WRONG_BUMP, SQUARE
    cells["help-quiz-bump"].source = 'hint("quiz/bump")\nsolution("quiz/bump")'
    NotebookClient(content, timeout=120).execute(cwd=str(folder))

    def shown(cell):
        return "\n".join(output["data"]["text/plain"] for output in cells[cell].outputs)

    assert "Not yet: quiz/bump" in shown("check-quiz-bump")
    assert "Passed: quiz/square" in shown("check-quiz-square")
    assert "Look up INCRBY" in shown("help-quiz-bump")
    assert "Solutions are switched off" in shown("help-quiz-bump")


@pytest.mark.thorough
def test_shipped_solution_earns_everything_and_the_handout_nothing(tmp_path):
    made, submissions = tmp_path / "made", tmp_path / "in"
    keeping_score("assign", "1/top_players", "02/award", "01/top_players", "--out", made)
    submissions.mkdir()
    for name in ("handout", "solution"):
        shutil.copy(next((made / name).glob("*.ipynb")), submissions / f"{name}.ipynb")
    keeping_score("grade", made, submissions, "--out", tmp_path / "out", "--jobs", 1)
    grades = read_grades(tmp_path / "out")
    assert list(grades["solution"])[4:7] == ["01/top_players", "02/award", "id"]
    assert grades["solution"]["score"] == grades["solution"]["max_score"]
    assert (grades["handout"]["score"], grades["handout"]["flags"]) == ("0", "")
    assert grades["solution"]["flags"] == "copies the solution of 01/top_players, 02/award"


def test_an_unsound_private_master_is_refused_and_nothing_is_written(tmp_path):
    master = tmp_path / "exam.py"
    master.write_text(QUIZ.read_text("utf-8").replace("r.decrby(key, -by)", "by"), "utf-8")
    said = keeping_score("assign", f"{master}/bump", "--out", tmp_path / "out", exit_code=1)
    assert "the right answer at line" in said
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("wanted", "message"),
    [("99", "no exercises numbered"), ("01/nope", "01/top_players"), ("gone.py", "cannot read")],
)
def test_unknown_exercises_are_named(wanted, message, tmp_path):
    assert message in keeping_score("assign", wanted, "--out", tmp_path, exit_code=1)


def test_an_assignment_in_use_is_never_overwritten(quiz_folder):
    assert "not empty" in keeping_score("assign", "01", "--out", quiz_folder, exit_code=1)
