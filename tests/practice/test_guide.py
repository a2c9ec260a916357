"""The guide, in a real IPython, on the real lesson 1."""

import json
import sys

import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from helpers._system import lessons
from helpers.cli._work_folder import WorkFolder
from helpers.practice._learner import guide
from helpers.practice._learner.sittings import BOOKMARK, bookmarked, read_sittings, source_of

LESSON = f"notebooks/{lessons()[1].name}"
FIRST, SECOND, _ = read_sittings(lessons()[1])


@pytest.fixture
def folder(tmp_path):
    WorkFolder(tmp_path).update()
    return tmp_path


@pytest.fixture
def run(folder, monkeypatch, capsys):
    """run(sitting, position, ...) runs those cells, and returns what the last one printed."""
    monkeypatch.chdir(folder / "notebooks")
    monkeypatch.setenv("JPY_SESSION_NAME", str(folder / LESSON))
    monkeypatch.setenv("IPYTHONDIR", str(folder / "ipython"))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # IPython replaces it.
    shell = InteractiveShell.instance(config=Config({"HistoryManager": {"enabled": False}}))
    shell.history_manager.outputs.clear()  # Every shell of this process shares them.
    guide.load_ipython_extension(shell)

    def run(sitting, *positions, source=None):
        for position in positions:
            cell = sitting.cells[position]
            capsys.readouterr()
            shell.run_cell(source or source_of(cell), store_history=True, cell_id=cell["id"])
        return capsys.readouterr().out

    yield run
    shell.history_manager.outputs.clear()
    InteractiveShell.clear_instance()


def position(text):
    return next(n for n, cell in enumerate(FIRST.cells) if text in source_of(cell))


ZADD = position("ZADD tryout 300")


def test_a_cell_is_refused_in_one_line_until_its_own_sitting_has_begun(run):
    assert run(FIRST, ZADD).splitlines() == [
        "Not run. First run the cell that begins this sitting, under “1. A leaderboard”, "
        "and go on from there."
    ]
    assert "Not run" in run(SECOND, 0) + run(FIRST, ZADD)
    assert run(FIRST, 0, ZADD) == "(integer) 4\n"


@pytest.mark.parametrize(
    ("positions", "reason"),
    [
        ([*range(ZADD + 1), ZADD], "a cell has run twice"),
        ([0, ZADD + 1], "a cell above was skipped"),
        ([0, position("best = best_scores")], "a cell above was skipped"),
    ],
)
def test_an_output_that_differs_from_the_lessons_says_why(run, positions, reason):
    assert f"because {reason}" in run(FIRST, *positions)


def test_a_change_is_named_below_the_changed_cell_and_not_on_it(run):
    run(FIRST, *range(ZADD))
    assert "because" not in run(FIRST, ZADD, source="%redis ZADD tryout 1 ada")
    assert "because you changed a cell above" in run(FIRST, ZADD + 1)


def test_nothing_is_said_when_going_back_changes_nothing(run):
    assert "because" not in run(FIRST, *range(ZADD + 1), 1)


def test_a_sitting_begins_even_while_the_notebook_is_being_saved(run, folder):
    whole = (folder / LESSON).read_bytes()
    (folder / LESSON).write_bytes(whole[:100])
    run(FIRST, 0)
    (folder / LESSON).write_bytes(whole)
    assert run(FIRST, ZADD) == "(integer) 4\n"


def test_the_bookmark_moves_on_when_a_sitting_is_finished(run, folder):
    assert bookmarked(folder) is None
    run(FIRST, 0)
    assert bookmarked(folder)[1].number == 1
    run(FIRST, -1, source="pass")
    lesson, sitting = bookmarked(folder)
    assert (lesson, sitting.heading) == (LESSON, "Pages, and the players around you")


@pytest.mark.parametrize(
    "content", ["{", "[]", json.dumps({"version": 1, "lesson": "gone.ipynb", "sitting": 1})]
)
def test_a_bookmark_that_leads_nowhere_is_ignored(folder, content):
    (folder / BOOKMARK).write_text(content, encoding="utf-8")
    assert bookmarked(folder) is None
