"""Upgrading a work folder: on a small course, and on folders that the two releases really made.

Each folder in released/ is the output of that release's `start --copy-only` and `check`, cut down
to one lesson and one set of exercises.
"""

import json
import shutil
from pathlib import Path

import pytest
from nbformat import validate
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from helpers._system import course_root, write_atomically
from helpers.cli import _work_folder
from helpers.cli._notebooks import notebook_bytes, read_notebook
from helpers.cli._work_folder import LEFT_OUT, WorkFolder
from helpers.practice._learner import place_to_open
from tests.support.command import keeping_score
from tests.support.notebook_files import sources

LESSON = "notebooks/02_ranks.ipynb"
MINE = Path("my-course", LESSON)


def make_cell(source):
    """Each has a new id, as a changed cell of a lesson does."""
    if source.startswith("#"):
        return new_markdown_cell(source)
    if source.startswith("**"):
        return new_markdown_cell(source, metadata={"tags": ["your-answer"], "answer": "design"})
    return new_code_cell(source, metadata={"tags": ["your-turn"]} if "check(" in source else {})


def turn(name, body="pass"):
    return f'def {name}(r):\n    {body}\ncheck("02/{name}")'


@pytest.fixture
def publish(small_course):
    """Make these cells the lesson, run `start`, and return what it printed."""

    def publish(*cells):
        notebook = new_notebook(cells=[make_cell(source) for source in cells])
        write_atomically(small_course / LESSON, notebook_bytes(notebook))
        return keeping_score("--copy-only")

    return publish


def change(path, text, to=None, add=None):
    """Edit the first cell that has this text, or add a cell below it."""
    notebook = read_notebook(path)
    index = next(n for n, cell in enumerate(notebook.cells) if text in cell.source)
    if add is None:
        notebook.cells[index].source = to
    else:
        notebook.cells.insert(index + 1, make_cell(add))
    path.write_bytes(notebook_bytes(notebook))


def backups(name=LESSON):
    return sorted(Path("my-course/backups").glob(f"*/{name}"))


def test_answers_stay_and_everything_else_is_new(publish):
    publish("# Old", "old = 1", turn("done"), turn("skipped"), "**Your answer.**")
    change(MINE, "def done", to=turn("done", "return 1"))
    change(MINE, "**Your", to="Use a sorted set.")
    before = MINE.read_bytes()
    new = ["# New", "**Answer here.**", turn("skipped", "..."), "new = 2", turn("done", "...")]
    said = publish(*new)
    assert sources(MINE) == ["# New", "Use a sorted set.", *new[2:4], turn("done", "return 1")]
    assert [path.read_bytes() for path in backups()] == [before]
    assert "Upgraded 1 file" in said
    assert "only in" not in said

    publish("# Newer", turn("done", "..."))
    assert sources(MINE) == ["# Newer", turn("done", "return 1")]


def test_nothing_is_touched_while_the_course_is_the_same(publish):
    publish("# One", "a = 1")
    change(MINE, "a = 1", to="a = 2")
    for keep_metadata in (True, False):
        notebook = read_notebook(MINE)
        notebook.metadata = notebook.metadata if keep_metadata else {}
        MINE.write_bytes(before := notebook_bytes(notebook))
        assert "Upgraded" not in keeping_score("--copy-only")
        assert MINE.read_bytes() == before


def test_work_that_has_no_place_is_in_the_backup_and_is_named(publish):
    publish("a = 1", turn("renamed"), turn("untouched"), '# hint("02/x")')
    change(MINE, "a = 1", to="a = 99")
    change(MINE, "def renamed", to=turn("renamed", "return 1"))
    change(MINE, "hint", to='hint("02/x")')
    said = publish("a = 2", turn("new_name"))
    assert sources(MINE) == ["a = 2", turn("new_name")]
    assert sources(backups()[0])[:2] == ["a = 99", turn("renamed", "return 1")]
    named = backups(LEFT_OUT)[0].read_text(encoding="utf-8").splitlines()
    assert named == [
        f"{LESSON}: your edit of the cell that begins “a = 99”",
        f"{LESSON}: your answer to 02/renamed, which is no longer in this notebook",
    ]
    assert all(line in said for line in named)


OLD = ["# Top", "same = 1", "gone", "# Two", "x = a + b + c", "lost", "went", turn("t"), "end"]
NEW = ["# Top\nmore", "same = 1", "# Two", "x = a + b + d", "new", "# Three", turn("t"), "last"]


@pytest.mark.parametrize(
    ("below", "position"),
    [("same", 2), ("gone", 2), ("x = a", 4), ("lost", 5), ("went", 6), ("def t", 7), ("end", 8)],
)
def test_added_cells_stay_near_their_neighbours_through_two_upgrades(publish, below, position):
    publish(*OLD)
    change(MINE, below, add="# My note")
    change(MINE, "# My note", add="mine = 1")
    publish(*NEW)
    expected = [*NEW[:position], "# My note", "mine = 1", *NEW[position:]]
    assert sources(MINE) == expected
    publish("first", *NEW)
    assert sources(MINE) == ["first", *expected]


def test_a_second_attempt_and_a_copied_cell_are_added_cells(publish):
    publish("a = 1", turn("t"))
    change(MINE, "def t", to=turn("t", "return 1"))
    change(MINE, "def t", add=turn("t", "return 2"))
    change(MINE, "a = 1", add="a = 1")
    publish("b", turn("t"))
    assert sources(MINE) == ["b", "a = 1", turn("t", "return 1"), turn("t", "return 2")]


def test_an_answer_that_also_checks_an_earlier_turn_replaces_no_answer(publish):
    publish(turn("one"), turn("two"))
    answers = [turn("one", "return 1"), turn("two", "return 2") + '\ncheck("02/one")']
    change(MINE, "def one", to=answers[0])
    change(MINE, "def two", to=answers[1])
    publish("new", turn("one"), turn("two"))
    assert sources(MINE) == ["new", *answers]


def test_two_answers_to_one_turn_are_both_kept(publish):
    publish(turn("one"), turn("two"))
    change(MINE, "def one", to=turn("one", "return 1"))
    change(MINE, "def two", to=turn("one", "return 2"))
    publish("new", turn("one"), turn("two"))
    assert sources(MINE) == ["new", turn("one", "return 1"), turn("two"), turn("one", "return 2")]


def test_an_answer_without_its_check_is_kept(publish):
    publish(turn("t"))
    change(MINE, "def t", to="def t(r): return 1")
    publish("new", turn("t"))
    assert sources(MINE) == ["new", "def t(r): return 1"]


def test_cells_are_known_by_their_text_if_an_editor_changed_their_ids(publish):
    publish("# Old", turn("t"))
    change(MINE, "def t", to=turn("t", "return 1"))
    notebook = json.loads(MINE.read_bytes())
    notebook["nbformat_minor"] = 4
    for cell in notebook["cells"]:
        del cell["id"]
    MINE.write_text(json.dumps(notebook), encoding="utf-8")
    publish("# New", turn("t"))
    assert sources(MINE) == ["# New", turn("t", "return 1")]


@pytest.mark.parametrize("damage", [b'{"cells": [{"source": "my wo', b"\xff\xfe", b"[]", b"{}"])
def test_a_damaged_notebook_is_left_alone_and_named(publish, damage):
    publish("old")
    MINE.write_bytes(damage)
    assert f"keeping-score reset {LESSON}" in publish("new")
    assert MINE.read_bytes() == damage


def test_an_old_copy_that_an_open_editor_saves_again_is_upgraded_again(publish):
    publish("old", turn("t"))
    in_the_editor = MINE.read_bytes()
    publish("new", turn("t"))
    MINE.write_bytes(in_the_editor)
    change(MINE, "def t", to=turn("t", "return 1"))
    keeping_score("--copy-only")
    assert sources(MINE) == ["new", turn("t", "return 1")]


@pytest.mark.parametrize("stop", [KeyboardInterrupt, PermissionError])
@pytest.mark.parametrize("writes_before", range(4))
def test_an_interrupted_upgrade_is_finished_by_the_next(publish, monkeypatch, writes_before, stop):
    publish("old", turn("t"))
    change(MINE, "def t", to=turn("t", "return 1"))
    change(MINE, "old", add="mine")
    change(MINE, "old", to="edited")
    before, writes = MINE.read_bytes(), []

    def write_until_stopped(path, content):
        if len(writes) == writes_before:
            raise stop
        writes.append(write_atomically(path, content))

    with monkeypatch.context() as patch:
        patch.setattr(_work_folder, "write_atomically", write_until_stopped)
        with pytest.raises(AssertionError):  # The command fails.
            publish("new", turn("t"))
    keeping_score("--copy-only")
    assert sources(MINE) == ["new", "mine", turn("t", "return 1")]
    assert {path.read_bytes() for path in backups()} == {before}
    assert "edited" in backups(LEFT_OUT)[-1].read_text(encoding="utf-8")


def test_a_data_file_is_upgraded_unless_the_learner_changed_it(small_course):
    for version in ("old", "new"):
        for name in ("a.csv", "b.csv"):
            (small_course / "notebooks" / name).write_text(version)
        said = keeping_score("--copy-only")
        if version == "old":
            MINE.with_name("b.csv").write_text("mine")
    assert [MINE.with_name(name).read_text() for name in ("a.csv", "b.csv")] == ["new", "mine"]
    assert "b.csv was not upgraded" in said


@pytest.mark.parametrize("release", ["first", "second"])
def test_a_released_folder_gets_todays_course_and_keeps_its_work(release, tmp_path, monkeypatch):
    folder = shutil.copytree(Path(__file__).with_name("released") / release, tmp_path / "course")
    lesson, exercises = "notebooks/00_start_here.ipynb", "exercises/01_leaderboard.ipynb"
    # Today's course, with one more cell in each notebook so that both are certainly out of date.
    for name in (lesson, exercises):
        notebook = read_notebook(course_root() / name)
        notebook.cells.append(new_markdown_cell("Added since."))
        write_atomically(tmp_path / "today" / name, notebook_bytes(notebook))
    answers = {exercises: ("def top_players", "def top_players(r, key, n): return helper()")}
    if release == "second":
        answers[lesson] = ("def lives_of", 'def lives_of(r, player): ...\ncheck("00/lives_of")')
    for name, (starter, answer) in answers.items():
        change(folder / name, starter, to=answer)
    change(folder / exercises, "top_players(r, key, n)", add="def helper(): return []")
    change(folder / exercises, "r = connect()", to="import json")
    change(folder / lesson, "r.ping()", to="r.ping(), 2")
    progress = (folder / ".keeping-score/progress.json").read_bytes()

    monkeypatch.setattr(_work_folder, "originals", lambda _: tmp_path / "today")
    changes = WorkFolder(folder).update()

    for name in (lesson, exercises):
        expected = sources(tmp_path / "today" / name)
        if name in answers:
            starter, answer = answers[name]
            index = next(n for n, source in enumerate(expected) if starter in source)
            helper = ["def helper(): return []"] if name == exercises else []
            expected[index : index + 1] = [*helper, answer]
        assert sources(folder / name) == expected
        validate(read_notebook(folder / name))
    assert [line.partition("“")[2] for line in changes.left_out] == ["import json”", "r.ping(), 2”"]
    assert (folder / ".keeping-score/progress.json").read_bytes() == progress
    opened, sitting = place_to_open(folder)
    assert (opened, sitting.number) == (lesson, 2 if release == "second" else 1)
