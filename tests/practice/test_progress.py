import inspect
import io
import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import unquote

import nbformat
import pytest
from click.testing import CliRunner
from nbclient import NotebookClient

from helpers._system import MANIFEST
from helpers.cli import main
from helpers.cli._work_folder import WorkFolder
from helpers.practice._authoring import find_master
from helpers.practice._learner import ProgressFile, ProgressReport, notebook_path
from helpers.practice._learner.bookmark import Bookmark
from tests.support.notebook_files import sources

TOP = "01/top_players"


def top_players(r, key, n):
    return r.zrange(key, 0, n - 1, desc=True, withscores=True) if n else []


@pytest.fixture
def file(tmp_path, monkeypatch, notebook_api):
    (tmp_path / MANIFEST).parent.mkdir()
    (tmp_path / MANIFEST).write_text("{}")
    (tmp_path / "exercises").mkdir()
    monkeypatch.chdir(tmp_path / "exercises")
    return ProgressFile(tmp_path)


def test_a_pass_is_kept_and_shown(notebook_api, file, capsys):
    notebook_api.check(TOP)
    notebook_api.check(TOP, lambda r, key, n: [])
    assert file.read()["exercises"] == {TOP: {"attempts": 2, "passed": True}}
    notebook_api.progress()
    report = CliRunner().invoke(main, ["progress"]).output
    second = list(find_master("01").exercises.values())[1]
    next_step = f"Next: {second.title} (01/{second.name}), in exercises/01_leaderboard.ipynb\n"
    assert report.startswith(next_step)
    assert re.search(r"^01_leaderboard +○+ +○+ +●○+$", report, re.MULTILINE)
    assert "The final project: not started" in report
    printed = capsys.readouterr().out
    assert printed.endswith(report)
    assert next_step in printed.partition("✗")[0], "the pass says it too"


def test_the_report_in_a_notebook_starts_with_a_link_that_works(file, tmp_path):
    WorkFolder(tmp_path).update()
    first_line = ProgressReport(tmp_path).markdown("..").splitlines()[0]
    target, heading = map(
        unquote, re.fullmatch(r"\*\*Next: \[.+\]\((.+)#(.+)\)\*\*", first_line).groups()
    )
    assert any(heading in source.replace(" ", "-") for source in sources(Path(target)))


def test_a_pass_of_a_replaced_turn_stays(file, tmp_path):
    with file.editing() as saved:
        saved["exercises"]["00/since_replaced"] = {"passed": True}
    assert "earlier version of the course: 00/since_replaced" in ProgressReport(tmp_path).text()


def test_the_verdict_says_when_a_pass_was_not_saved(notebook_api, file, tmp_path, capsys):
    file.path.mkdir()  # No user can write a file here.
    notebook_api.check(TOP)
    assert re.match(r"(?s)✓ Passed.*was not saved.*progress.json", capsys.readouterr().out)
    (tmp_path / MANIFEST).unlink()
    notebook_api.check(TOP)
    assert re.match(r"(?s)✓ Passed.*was not saved.*not in a work folder", capsys.readouterr().out)


def test_piped_output_on_windows_gets_the_verdict(notebook_api, file, monkeypatch):
    pipe = io.TextIOWrapper(io.BytesIO(), encoding="cp1252", write_through=True)
    with monkeypatch.context() as patch:
        patch.setattr("sys.stdout", pipe)
        notebook_api.check(TOP)
        notebook_api.progress()
    assert b"Passed: 01/top_players" in pipe.buffer.getvalue()


def test_hints_come_one_at_a_time_and_then_the_solution(notebook_api, file, capsys):
    for shown in (1, 2, 3, 3):
        notebook_api.hint(TOP)
        assert capsys.readouterr().out.count("**Hint") == shown
    notebook_api.solution(TOP)
    assert "def top_players(r, key, n):\n    if n == 0:" in capsys.readouterr().out
    assert file.read()["exercises"] == {TOP: {"hints": 3, "saw_solution": True}}


def test_a_handout_has_no_solution(notebook_api, tmp_path, capsys):
    (tmp_path / "01_handout.py").write_text(find_master("01").stripped(), encoding="utf-8")
    notebook_api.use_master("01_handout.py")
    notebook_api.solution(TOP)
    assert capsys.readouterr().out == "Solutions are switched off in this assignment.\n"


def test_nothing_is_written_outside_a_work_folder(notebook_api, tmp_path):
    notebook_api.hint(TOP)
    result = CliRunner().invoke(main, ["progress"])
    assert (result.exit_code, "not a work folder" in result.output) == (1, True)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "damage", [b'{"vers', b"\xff", b"[]", b'{"version":1,"drills":{},"exercises":{"a":3}}']
)
def test_a_damaged_file_is_set_aside(file, damage):
    for number in (1, 2):
        file.path.write_bytes(damage)
        with pytest.warns(UserWarning, match="damaged"):
            assert file.read()["exercises"] == {}
        assert file.path.with_name(f"progress.damaged-{number}.json").read_bytes() == damage


def test_a_newer_file_is_left_alone(notebook_api, file, capsys):
    file.path.write_text('{"version": 2}')
    notebook_api.hint(TOP)
    assert "from a newer course" in capsys.readouterr().out
    assert file.path.read_text() == '{"version": 2}'


def test_two_writers_lose_nothing(file, tmp_path):
    def write(number):
        with ProgressFile(tmp_path).editing() as data:
            data["drills"][str(number)] = number

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(write, range(20)))
    assert len(json.loads(file.path.read_text())["drills"]) == 20


@pytest.mark.thorough
def test_a_real_kernel_survives_endless_loops_and_keeps_its_data(file, tmp_path):
    notebook = nbformat.read(notebook_path(find_master("01")), 4)
    answers = ["while True: pass", "r.eval('while true do end', 0)", "return 1 / 0"]
    sources = ["r.set('mine', 1);"]
    sources += [f"def top_players(r, key, n):\n    {body}\ncheck({TOP!r})" for body in answers]
    notebook.cells += map(nbformat.v4.new_code_cell, [*sources, "r.keys()"])
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    texts = [
        o.data["text/plain"] for c in notebook.cells for o in c.get("outputs", []) if "data" in o
    ]
    assert sum(text.startswith("○ Not attempted") for text in texts) == 6
    assert [text.partition(":")[0] for text in texts[-4:-1]] == ["✗ Timed out"] * 2 + ["✗ Error"]
    assert "line 2, in top_players: return 1 / 0" in texts[-2]
    assert texts[-1] == "['mine']"


@pytest.mark.thorough
def test_a_real_kernel_outside_the_work_folder_saves_a_pass(file, tmp_path, tmp_path_factory):
    """As in VS Code, which names the notebook in a variable. No cell imports anything."""
    sources = [
        f"__vsc_ipynb_file__ = {str(tmp_path / 'exercises' / '01_leaderboard.ipynb')!r}",
        f"{inspect.getsource(top_players)}\ncheck({TOP!r})",
        "progress()",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    elsewhere = tmp_path_factory.mktemp("opened-folder")
    NotebookClient(notebook, resources={"metadata": {"path": elsewhere}}).execute()
    assert file.read()["exercises"][TOP]["passed"]
    assert (
        "(../exercises/01_leaderboard.ipynb#2."
        in notebook.cells[2].outputs[0].data["text/markdown"]
    )


def test_hints_go_on_after_a_restart_and_an_upgrade(notebook_api, file, capsys):
    shutil.copy(Path(__file__).with_name("released") / "progress.json", file.path)
    notebook_api.progress()
    assert "exercises/08_web_hits.ipynb" in capsys.readouterr().out
    notebook_api.hint("08/admit")
    assert "**Hint 3 of" in capsys.readouterr().out
    assert file.read()["exercises"]["08/admit"] == {"attempts": 1, "hints": 3, "passed": False}


def test_the_next_step_follows_the_learners_place(notebook_api, file, tmp_path):
    def upcoming(notebook=None):
        return ProgressReport(tmp_path, notebook).next_step().rpartition(" ")[2][:12]

    assert upcoming() == "notebooks/00"
    Bookmark(tmp_path).move("notebooks/01_leaderboard.ipynb", finished=1)
    assert upcoming() == "notebooks/01"
    Bookmark(tmp_path).move("notebooks/01_leaderboard.ipynb", finished=99)
    assert upcoming() == "exercises/01"
    for exercise in ("08/admit", "02/award"):
        notebook_api.hint(exercise)
    assert upcoming() == "exercises/02"
    set_08 = tmp_path / "exercises" / "08_web_hits.ipynb"
    assert upcoming(set_08) == "exercises/08"
    with file.editing() as saved:
        for name in find_master("08").exercises:
            saved["exercises"][f"08/{name}"] = {"passed": True}
    assert upcoming(set_08) == "notebooks/09"
