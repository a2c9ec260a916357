"""Small forms of the faults that real leaderboards have had, on every kind of client."""

import pytest

from helpers.lab._clock import Clock
from helpers.leaderboard import Leaderboard

BIGGEST = 2**53 - 1


def board_of(r, scores, **options):
    board = Leaderboard(r, "a{b}:c", **options)
    board.set_many(scores)
    return board


def ranks(entries):
    return [entry.rank for entry in entries]


def members(entries):
    return [entry.member for entry in entries]


def test_shared_ranks_are_a_way_of_reading_one_board(any_client):
    board_of(any_client, {"a": 70, "b": 60, "c": 60, "d": 50})
    styles = {"competition": [1, 2, 2, 4], "dense": [1, 2, 2, 3], "ordinal": [1, 2, 3, 4]}
    for style, expected in styles.items():
        board = board_of(any_client, {}, ranks=style)
        assert ranks(board.top(4)) == ranks(board.among(list("dcbaax"))) == expected


def test_a_tie_across_pages(any_client):
    board = board_of(any_client, zip("abcde", [9, 5, 5, 5, 1], strict=True))
    assert [ranks(board.page(number, 2)) for number in (1, 2, 3)] == [[1, 2], [2, 2], [5]]


@pytest.mark.parametrize("order", ["high", "low"])
@pytest.mark.parametrize("arrivals", [["a", "z"], ["z", "a"]])
def test_first_to_arrive(any_client, order, arrivals):
    first, second = arrivals
    board = board_of(any_client, {second: BIGGEST - 1}, order=order, ties="earliest")
    board.set(first, BIGGEST)
    board.add(second, 1)
    board.set(first, BIGGEST)
    board.add(first, 0)
    assert board.top(2) == [(first, BIGGEST, 1), (second, BIGGEST, 1)]


def test_around_at_an_edge(any_client):
    board = board_of(any_client, {f"p{rank}": -rank for rank in range(1, 11)})
    assert ranks(board.around("p2", 4)) == [1, 2, 3, 4]
    assert ranks(board.around("p10", 5)) == [6, 7, 8, 9, 10]
    assert board.around("nobody", 5) == []


def test_zero_is_a_score(any_client):
    board = board_of(any_client, {"a": 0, "b": -0.0}, ranks="dense")
    assert [board.entry(name) for name in "abc"] == [("a", 0, 1), ("b", 0, 1), None]
    assert ("a" in board, "c" in board) == (True, False)
    assert board.best("a", -1) == 0


def test_empty_requests(any_client):
    board = board_of(any_client, {"a": 1})
    assert board.top(0) == board.page(2, 1) == board.page(BIGGEST, 1000) == []
    assert board.around("a", 0) == board.among([]) == board.between(2, 3) == []
    assert board.add_many([]) == []
    assert (board.remove(), board.data([]), board.set_data({})) == (0, {}, 0)


@pytest.mark.parametrize("sign", [1, -1])
def test_precision(any_client, sign):
    board = board_of(any_client, {"a": sign * BIGGEST})
    for score in (sign * (2**53 + 1), float("nan"), sign * float("inf")):
        with pytest.raises(ValueError, match="score"):
            board.set("a", score)
    with pytest.raises(ValueError, match="points"):
        board.add_many([("b", 1, "first"), ("a", sign, "second")])
    assert board.top(5) == [("a", sign * BIGGEST, 1)]
    assert type(board.entry("a").score) is int
    assert board.add("a", -sign, event_id="second") == sign * (BIGGEST - 1)


def test_paging_a_moving_board(any_client):
    board = board_of(any_client, {"a": 4, "b": 3, "c": 2, "d": 1})
    first = board.after(None, 2)
    board.set("e", 9)
    assert members(first.entries) == ["a", "b"]
    assert board.after(first.cursor, 2) == ([("c", 2, 4), ("d", 1, 5)], None)


def test_a_resent_write_counts_once_across_a_minutes_end(any_client):
    clock = Clock(59.9)
    board = Leaderboard(any_client, "season", clock=clock, horizon=60)
    assert board.add("a", 5, event_id="goal") == board.add("a", 5, event_id="goal") == 5
    clock.advance(59)
    assert board.add("a", 5, event_id="goal") == 5
    clock.advance(2)
    assert board.add("a", 5, event_id="goal") == 10


def test_joined_names_are_separate_boards(any_client):
    names = [("a:b", "c"), ("a", "b:c"), ("a", "b%3Ac"), ("}", "{"), ("{}", "{}")]
    boards = [Leaderboard(any_client, name, group=group) for group, name in names]
    assert [board.add("ada", 1, event_id="same") for board in boards] == [1] * len(names)
    assert len({board.key for board in boards}) == len(names)


def test_top_in_a_pipeline_needs_no_loaded_script(any_client):
    board = board_of(any_client, {"a": 2, "b": 2, "c": 1}, ties="earliest")
    any_client.script_flush()
    pipeline = any_client.pipeline()
    pipeline.incr("other")
    read_top = board.queue_top(pipeline, 5)
    count, reply = pipeline.execute()
    assert (count, read_top(reply)) == (1, [("a", 2, 1), ("b", 2, 1), ("c", 1, 3)])
