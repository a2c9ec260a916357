import os
from itertools import count
from pathlib import Path

import pytest

from helpers.cli._autosave import announced
from tests.support.command import keeping_score
from tests.support.notebook_files import sources, write_notebook

FOLDER = Path("my-course")
PAIR = ["notebooks/02_ranks.ipynb", "exercises/02_ranks.ipynb"]


@pytest.fixture(autouse=True)
def _started(small_course):
    keeping_score("--copy-only")


@pytest.mark.parametrize("name", ["02", "2", "ranks", "notebooks/02_ranks.ipynb"])
def test_reset_restores_one_lesson_and_keeps_a_backup(name):
    other = write_notebook(FOLDER / "notebooks/00_start_here.ipynb", "keep me")
    mine = [write_notebook(FOLDER / each, "mine", output="60").read_bytes() for each in PAIR]
    said = keeping_score("reset", name)
    (backup,) = (FOLDER / "backups").iterdir()
    assert backup.name in said
    assert [(backup / each).read_bytes() for each in PAIR] == mine
    assert [sources(FOLDER / each) for each in PAIR] == [["print('Zoë')"]] * 2
    assert sources(other) == ["keep me"]


def test_a_second_reset_keeps_the_first_backup():
    for attempt in ("first", "second"):
        write_notebook(FOLDER / PAIR[0], attempt)
        keeping_score("reset", "02")
    backups = sorted((FOLDER / "backups").iterdir())
    assert [sources(backup / PAIR[0]) for backup in backups] == [["first"], ["second"]]


def test_after_a_reset_upgrades_arrive_again(small_course):
    write_notebook(FOLDER / PAIR[0], "mine")
    write_notebook(small_course / PAIR[0], "second edition")
    keeping_score("reset", "02")
    write_notebook(small_course / PAIR[0], "third edition")
    keeping_score("--copy-only")
    assert sources(FOLDER / PAIR[0]) == ["third edition"]


def test_an_unknown_lesson_changes_nothing():
    write_notebook(FOLDER / PAIR[0], "mine")
    assert "00_start_here, 02_ranks" in keeping_score("reset", "02", "99", exit_code=2)
    assert sources(FOLDER / PAIR[0]) == ["mine"]


def test_another_folder_must_be_a_work_folder():
    assert "not a work folder" in keeping_score("reset", "02", "--dir", "other", exit_code=1)
    keeping_score("other", "--copy-only")
    Path("other", PAIR[0]).unlink()
    keeping_score("reset", "02", "--dir", "other")
    assert Path("other", PAIR[0]).is_file()


@pytest.mark.parametrize("naming", [["other"], ["--dir", "other"], ["./02"]])
def test_every_command_takes_the_folder_in_the_same_ways(naming):
    keeping_score("start", "--copy-only", *naming)
    mine = [write_notebook(Path(folder, PAIR[0]), "mine") for folder in (naming[-1], FOLDER)]
    keeping_score("progress", *naming)
    keeping_score("reset", "02", *naming)
    assert [sources(path) for path in mine] == [["print('Zoë')"], ["mine"]]


def test_two_folders_are_refused():
    keeping_score("other", "--copy-only")
    for command in (["start"], ["progress"], ["reset", "02"]):
        assert "one folder" in keeping_score(*command, "other", "--dir", "my-course", exit_code=2)


def test_a_notebook_that_keeps_changing_is_not_reset(monkeypatch):
    stamps = count(1)

    def autosave(seconds):
        os.utime(write_notebook(FOLDER / PAIR[0], "mine"), (next(stamps),) * 2)

    monkeypatch.setattr("time.sleep", autosave)
    with announced(FOLDER / ".keeping-score"):
        assert "still changing" in keeping_score("reset", "02", exit_code=1)
    assert sources(FOLDER / PAIR[0]) == ["mine"]
