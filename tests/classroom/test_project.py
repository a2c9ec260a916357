"""The final project, assigned and graded."""

import re

import pytest

from helpers.project import STAGES, Checker, Result, project_files
from tests.classroom.course import Desk, canvas
from tests.support.classes import read_grades, write_files, zipped
from tests.support.command import keeping_score


def project(solution=True, inside="", **changes):
    files = {path.as_posix(): text for path, text in project_files(solution).items()}
    for name, (old, new) in changes.items():
        assert old.encode() in files[f"{name}.py"]
        files[f"{name}.py"] = files[f"{name}.py"].replace(old.encode(), new.encode())
    return {inside + name: text for name, text in files.items()}


def assigned(tmp_path, stages):
    keeping_score("assign", stages, "--out", tmp_path / "final", "--title", "Quiz 1")
    return Desk(tmp_path / "final", tmp_path / "desk")


def test_a_class_is_graded_by_stage(tmp_path, monkeypatch):
    monkeypatch.setenv("INSTRUCTORS_SECRET", "swordfish")
    desk = assigned(tmp_path, "project/1-3")
    wrong = project(boards=('abort(404, "no such player")', 'return {"score": "<b>"}'))
    broken = project(solution=False)
    broken["app.py"] = b"import os; print(os.environ.get('INSTRUCTORS_SECRET', 'no secret'))"
    download = {
        "diazana_101_9001_game.zip": zipped(project(inside="my game/") | {"__MACOSX/._x": b""}),
        "okaforbo_102_9002_game.zip": zipped(wrong),
        "wucy_103_9003_game.zip": zipped(broken),
        "leedi_104_9004_game.zip": zipped(project())[:500],
    }
    desk.grade(download, canvas(out_of=2))
    rows = {row["id"]: row for row in read_grades(desk.out).values()}
    assert [
        [rows[id][key] for key in ("project/02", "project/03", "status")] for id in sorted(rows)
    ] == [
        ["1", "1", "graded"],
        ["0", "1", "graded"],
        ["0", "0", "graded"],
        ["", "", "not a project"],
    ]
    assert desk.entered == ["2", "1", "0", ""]
    assert "copies the worked solution" in rows["101"]["flags"]
    pages = {id: (desk.out / row["feedback"]).read_text("utf-8") for id, row in rows.items()}
    assert "the status is 200, and should be 404" in pages["102"]
    assert "&quot;&lt;b&gt;&quot;" in pages["102"]
    assert "before it listened" in pages["103"] and "no secret" in pages["103"]
    assert "cut short" in pages["104"]
    assert "kept from an earlier run" in desk.grade(download)
    assert desk.entered == ["2", "1", "0", ""]


def test_dot_files_a_missing_library_and_a_disguised_solution(tmp_path):
    keeping_score("assign", "project/2=2.5", "--out", tmp_path / "final")
    desk = Desk(tmp_path / "final", tmp_path / "desk")
    disguised = {
        name: b"# Mine\n" + re.sub(rb"\bpipe\b", b"p", text) if name.endswith(".py") else text
        for name, text in project().items()
    }
    disguised["app.py"] = b"open('.env'); open('.config/a')\n" + disguised["app.py"]
    disguised |= {".env": b"A=1", ".config/a": b"", ".git/HEAD": b""}
    lacking = project(solution=False) | {"app.py": b"import only_on_my_laptop"}
    files = {f"ana/{name}": text for name, text in disguised.items()}
    files |= {"bo.zip": zipped(lacking), "cy.zip": zipped(disguised), ".gitignore": b""}
    said = desk.grade(files)
    assert desk.scores == {"ana": "2.5", "bo": "", "cy": "2.5"}
    assert "ana: copies the worked solution" in said
    assert "No module named 'only_on_my_laptop'" in said


def test_no_mark_is_given_if_the_solution_fails_any_assigned_stage(tmp_path, monkeypatch):
    def check(_, stage):
        return Result(stage.number, stage.title, passed=stage.number != 9, kind="hang")

    monkeypatch.setattr(Checker, "check", check)
    desk = assigned(tmp_path, "project/2-5,9")
    assert "solution fails stage 9" in desk.grade({"ana.zip": zipped(project())}, exit_code=1)
    assert not (desk.out / "grades.csv").exists()


def test_plain_folders_and_files_that_are_shared(tmp_path):
    desk = assigned(tmp_path, "project/2")
    shared = "".join(f"{{0}}_{n} = max({n}, 1)  # {{0}}'s own\n" for n in range(40))
    files = {f"{name}/project.toml": b"start = 'exit 1'" for name in ("ana", "bo")}
    files |= {f"{name}/app.py": shared.format(name).encode() for name in ("ana", "bo")}
    files |= {"cy.zip": zipped({"../project.toml": b""}), "di.zip": zipped({"app.py": b""})}
    keeping_score("grade", desk.assignment, write_files(tmp_path / "in", files), "--out", desk.out)
    rows = read_grades(desk.out)
    assert (rows["ana"]["score"], rows["ana"]["flags"]) == (
        "0",
        "app.py is the same as a file of bo",
    )
    assert "leads out of it" in rows["cy"]["reason"]
    assert "has no project.toml" in rows["di"]["reason"]


@pytest.mark.parametrize("inside", ["", "game/"])
def test_one_project_is_not_taken_for_a_class(inside, tmp_path):
    said = assigned(tmp_path, "project").grade(project(inside=inside), exit_code=1)
    assert "is one student's work" in said


def test_the_handout(tmp_path):
    said = keeping_score("assign", "project", "--out", tmp_path, "--no-hints")
    assert f"Points: {len(STAGES) - 1}" in said
    assert not any(
        "--solution" in path.read_text("utf-8") for path in tmp_path.glob("handout/**/*.md")
    )
    assert sorted(path.name for path in tmp_path.glob("handout/*.py")) == ["app.py"]
    stage = (tmp_path / "handout/stages/02-awards.md").read_text("utf-8")
    assert "What is tested" in stage and "<details>" not in stage


@pytest.mark.parametrize(
    ("wanted", "told"),
    [
        (["project/1"], "passes stage 1"),
        (["project/9-99"], f"1 to {len(STAGES)}"),
        (["project/2,x"], "as in project/2-5,9"),
        (["project=0"], "from 0.01"),
        (["project", "02"], "apart"),
    ],
)
def test_what_cannot_be_assigned(wanted, told, tmp_path):
    assert told in keeping_score("assign", *wanted, "--out", tmp_path / "out", exit_code=1)
    assert not (tmp_path / "out").exists()
