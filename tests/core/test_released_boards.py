"""Boards, limits and a ledger that version 0.1.0 wrote, copied key by key, open whole."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import create_engine

from helpers.leaderboard import Leaderboard, Seasons
from helpers.ledger import Ledger
from helpers.ratelimit import FixedWindow, SlidingCounter, SlidingLog, TokenBucket

RELEASED = Path(__file__).with_name("released")


def clock():
    return 1_772_452_800


@pytest.fixture(autouse=True)
def _released_keys(r):
    for line in (RELEASED / "boards_and_limits.jsonl").read_text().splitlines():
        r.execute_command(*json.loads(line))


@pytest.fixture
def engine(tmp_path):
    with closing(sqlite3.connect(tmp_path / "ledger.db")) as database:
        database.executescript((RELEASED / "ledger.sql").read_text())
    engine = create_engine(f"sqlite:///{tmp_path}/ledger.db")
    yield engine
    engine.dispose()


def test_a_board_keeps_its_scores_data_cursors_and_event_ids(r):
    board = Leaderboard(r, "arcade", ranks="dense", clock=clock)
    assert board.add("ada", 50, "match-1") == 50
    assert board.after("MSA1MCBjeQ==", 5).entries == [("ada", 50, 1), ("bo", 0.1, 2)]
    board.add_many({"cy": 0, "dev": 0.1, "eve": -1})
    assert [entry.rank for entry in board.among(["cy", "bo", "dev", "eve"])] == [1, 2, 2, 3]
    copy = Leaderboard(r, "copy", ranks="dense", group="arcade")
    copy.merge([board])
    assert (copy.top(9), copy.data(["ada"])) == (board.top(9), {"ada": {"club": "Oslo"}})


def test_tie_breaks_go_on(r):
    first = Leaderboard(r, "first", ties="earliest", cap=3, clock=clock)
    first.add("mo", 5)
    assert [entry.member for entry in first.top(3)] == ["ada", "zed", "mo"]
    quiz = Leaderboard(r, "quiz", "low", ties="second_high")
    assert (quiz.top(1), quiz.second("ada")) == ([("zed", 9, 1)], 41.5)


def test_seasons_adopt_only_the_lifetime_that_they_had(r):
    for other in (
        Seasons(r, "league", keep_days=None, clock=clock),
        Seasons(r, "kept", "day", clock=clock),
    ):
        with pytest.raises(ValueError, match="keep_days"):
            other.board().add("ada", 1)
    assert Seasons(r, "league", clock=clock).board().add("ada", 1) == 4
    assert Seasons(r, "kept", "day", keep_days=None, clock=clock).board().add("ada", 1) == 5


@pytest.mark.parametrize("algorithm", [FixedWindow, SlidingLog, SlidingCounter, TokenBucket])
def test_what_was_spent_stays_spent(r, algorithm):
    assert algorithm(r, "api", 10, 60, clock).hit(7).remaining == 2


def test_a_ledger_goes_on_and_keeps_its_order(r, engine):
    ledger, low = Ledger(r, engine, "karma"), Ledger(r, engine, "karma", "low")
    assert (ledger.drift(), [award.award_id for award in ledger.outbox()]) == ([], ["a-3"])
    for call in (lambda: low.award("cy", 1, "a-4"), low.rebuild):
        with pytest.raises(ValueError, match="order=high"):
            call()
    assert (ledger.award("ada", 50, "a-1"), ledger.award("ada", 1, "a-4")) == (50, 51)
    assert ledger.board.top(3) == [("bo", 60, 1), ("ada", 51, 2)]
    with pytest.raises(ValueError, match="order='high'"):
        low.record("cy", 1, "a-5")
