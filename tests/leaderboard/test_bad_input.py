"""A bad argument is named in the error, and nothing is written."""

import numpy as np
import pytest

from helpers.leaderboard import Change, Leaderboard

TOO_MANY = [f"p{i}" for i in range(1001)]


@pytest.mark.parametrize(
    "option",
    [
        {"name": ""},
        {"name": "x" * 513},
        {"order": "desc"},
        {"ranks": None},
        {"ties": "latest"},
        {"cap": 0},
        {"group": 7},
        {"remember": 0},
        {"clock": 5},
    ],
)
def test_bad_options(embedded, option):
    with pytest.raises((TypeError, ValueError), match=next(iter(option))):
        Leaderboard(embedded, **{"name": "board", **option})


@pytest.mark.parametrize(
    ("method", "arguments", "named"),
    [
        ("set", (7.5, 1), "member"),
        ("set", ("\ud800", 1), "member"),
        ("set", ("a", "1"), "score"),
        ("best", ("a", True), "score"),
        ("add", ("a", None), "points"),
        ("add", ("a", 1, ""), "event_id"),
        ("add", ("a", 1, 1.7), "event_id"),
        ("set_many", ([*((name, 1) for name in TOO_MANY), ("last", None)],), "score"),
        ("set_many", (["ab"],), "changes"),
        ("set_many", (None,), "changes"),
        ("set_many", ([Change("a", 1, "goal")],), "event_id"),
        ("set_many", ([Change("a", 1, second=3)],), "second"),
        ("add_many", (dict.fromkeys(TOO_MANY[:251], 1),), "changes"),
        ("remove", ("ada", None), "member"),
        ("set_data", ({"ada": 1, "b": {1, 2}},), "data"),
        ("set_data", ({"ada": "x" * 5000},), "data"),
        ("set_data", ("ada",), "data"),
        ("top", (-1,), "^n "),
        ("top", (1001,), "^n "),
        ("page", (0, 10), "number"),
        ("page", (1, 2.5), "size"),
        ("around", (None, 3), "member"),
        ("among", ("ada",), "members"),
        ("among", (TOO_MANY,), "members"),
        ("between", (2, 1), "low"),
        ("between", (0, float("nan")), "high"),
        ("after", ("not a cursor", 5), "cursor"),
        ("after", ("MSBuYW4gYQ==", 5), "cursor"),  # its score is nan
        ("after", (3, 5), "cursor"),
        ("after", (None, 0), "size"),
    ],
)
def test_bad_calls(embedded, method, arguments, named):
    board = Leaderboard(embedded, "board")
    board.set("ada", 1)
    before = {key: embedded.dump(key) for key in embedded.scan_iter()}
    with pytest.raises((TypeError, ValueError), match=named):
        getattr(board, method)(*arguments)
    assert {key: embedded.dump(key) for key in embedded.scan_iter()} == before


def test_a_clock_in_milliseconds_is_refused(embedded):
    with pytest.raises(ValueError, match="clock"):
        Leaderboard(embedded, "board", clock=lambda: 1.77e12).set("ada", 1)
    assert embedded.keys() == []


@pytest.mark.parametrize("option", [{"order": "low"}, {"ties": "earliest"}, {"cap": 1}])
def test_a_board_opened_with_other_options_is_refused(any_client, option):
    board = Leaderboard(any_client, "board")
    board.set_many({"a": 2, "b": 1})
    other = Leaderboard(any_client, "board", **option)
    for call in (lambda: other.best("a", 0), lambda: other.remove("a"), lambda: other.top(1)):
        with pytest.raises(ValueError, match=r"'board'.*made with.*high ties=member cap=None"):
            call()
    assert board.top(3) == [("a", 2, 1), ("b", 1, 2)]
    other.clear()
    assert other.set("a", 0) == 0


def test_numpy_values_are_good_input(r):
    board = Leaderboard(r, "board")
    board.set_many(zip(np.array(["a", "b"]), [np.int64(3), np.float64(0.5)], strict=True))
    assert board.top(np.int64(2)) == [("a", 3, 1), ("b", 0.5, 2)]
