"""``review()`` over weeks, on a clock that the tests move."""

import json
import shutil
from datetime import date, timedelta
from pathlib import Path
from random import Random

import pytest

from helpers.practice import progress, review
from helpers.practice._learner.drills import history
from helpers.practice._learner.drills.catalogue import keys_of
from helpers.practice._learner.drills.history import REVIEW_LENGTH, DrillHistory

RELEASED = Path(__file__).parents[1] / "released" / "progress.json"
pytestmark = pytest.mark.usefixtures("progress_file")


@pytest.fixture(autouse=True)
def go_to(monkeypatch):
    def go_to(day):
        monkeypatch.setattr(history, "today", lambda: date(2026, 3, 2) + timedelta(day))

    go_to(0)
    return go_to


def planned(seed=0):
    return DrillHistory().review_round(Random(seed))


def answer(keys, right=True):
    for key in keys:
        DrillHistory().add(key, right)


def test_what_is_known_returns_at_growing_gaps(go_to):
    answer(keys_of("00"))
    days = []
    for day in range(250):
        go_to(day)
        if keys := planned():
            assert sorted(keys) == sorted(keys_of("00"))
            days.append(day)
            answer(keys)
    assert days == [1, 4, 11, 27, 62, 152, 242]


def test_cramming_earns_no_longer_gap(go_to):
    answer(keys_of("00") * 5)
    go_to(1)
    assert len(planned()) == len(keys_of("00"))


def test_a_miss_comes_first_and_starts_its_gaps_again(go_to):
    for day in (0, 1, 4):
        go_to(day)
        answer(keys_of("00"))
    answer(["00/expiry"], right=False)
    assert planned() == ["00/expiry"]
    go_to(30)
    assert {planned(seed)[0] for seed in range(5)} == {"00/expiry"}
    answer(planned())
    go_to(31)
    assert planned() == ["00/expiry"]


def test_a_round_is_short_and_mixes_only_the_lessons_begun(progress_file):
    records = {"01/a": {"passed": True}, "05/b": {"attempts": 1}, "09/c": {"hints": 1}}
    progress_file.write_text(json.dumps({"version": 1, "exercises": records, "drills": {}}))
    keys = planned()
    assert len(set(keys)) == REVIEW_LENGTH
    assert sorted(key[:2] for key in keys) == ["01"] * 4 + ["05"] * 4


def test_a_clock_that_was_wrong_hides_nothing(go_to):
    go_to(3000)
    answer(keys_of("00"))
    go_to(0)
    assert len(planned()) == len(keys_of("00"))


@pytest.mark.parametrize("record", [3, {"step": "x"}, {"step": 99, "since": "soon"}, {"since": 1}])
def test_an_odd_record_is_simply_due(progress_file, record):
    drills = {"00/expiry": record, "00/retired": {"last": "missed"}}
    progress_file.write_text(json.dumps({"version": 1, "exercises": {}, "drills": drills}))
    assert planned()[0] == "00/expiry"
    answer(["00/expiry"])
    assert "00/expiry" not in planned()


def test_a_file_that_the_last_release_wrote_opens_whole(progress_file):
    shutil.copy(RELEASED, progress_file)
    before = json.loads(RELEASED.read_text(encoding="utf-8"))
    [missed] = [key for key, record in before["drills"].items() if record["last"] == "missed"]
    keys = planned()
    assert (keys[0], set(keys[:3])) == (missed, set(before["drills"]))
    answer([missed])
    after = json.loads(progress_file.read_text(encoding="utf-8"))
    assert after["drills"].pop(missed)["missed"] == before["drills"].pop(missed)["missed"]
    assert after == before


def test_review_says_when_to_come_back_and_then_asks(go_to, capsys, monkeypatch):
    review()
    assert "nothing to review yet" in capsys.readouterr().out
    answer(keys_of("00"))
    review()
    assert capsys.readouterr().out.endswith("Come back tomorrow.\n")
    progress()
    assert "Review: nothing is due." in capsys.readouterr().out
    go_to(1)
    progress()
    assert "Review: 6 questions are due." in capsys.readouterr().out
    monkeypatch.setattr("builtins.input", lambda prompt: "q")
    review()
    assert "Question 1 of 6, from lesson 00." in capsys.readouterr().out
