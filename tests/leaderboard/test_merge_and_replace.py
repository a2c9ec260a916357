import pytest
from redis import RedisError

from helpers.lab._clock import Clock
from helpers.leaderboard import Leaderboard, Seasons, _store
from tests.support.awaited import r_or_asyncio  # noqa: F401


def three_boards(r, **options):
    return [Leaderboard(r, name, group="game", **options) for name in ("all", "solo", "duo")]


def after_a_step(monkeypatch, source, action):
    """Let another client act once a merge has read the first part of ``source``."""
    run = _store.Store.run

    async def interrupted(store, *args):
        reply = await run(store, *args)
        if store is source._store:
            monkeypatch.undo()
            action()
        return reply

    monkeypatch.setattr(_store.Store, "run", interrupted)


@pytest.mark.parametrize(
    ("order", "how", "expected"),
    [
        ("high", "sum", [("a", 7, 1), ("c", 3, 2), ("b", 0.5, 3)]),
        ("high", "best", [("a", 5, 1), ("c", 3, 2), ("b", 0.5, 3)]),
        ("low", "best", [("b", 0.5, 1), ("a", 2, 2), ("c", 3, 3)]),
    ],
)
def test_merge(any_client, order, how, expected):
    total, solo, duo = three_boards(any_client, order=order, ranks="dense")
    total.set("stale", 4)
    solo.set_many({"a": 5, "b": 0.5})
    duo.set_many({"a": 2, "c": 3})
    solo.set_data({"a": "old", "b": "only"})
    duo.set_data({"a": "new"})
    for _ in range(2):
        total.merge([solo, duo], how)
        assert total.top(9) == total.among(["a", "b", "c"]) == expected
    assert total.data(["a", "b", "c"]) == {"a": "new", "b": "only"}
    assert (len(solo), len(duo), any_client.ttl(total.key)) == (2, 2, -1)
    assert list(any_client.scan_iter("*draft*")) == []


@pytest.mark.parametrize("order", ["high", "low"])
@pytest.mark.parametrize(("how", "expected"), [("sum", "mzan"), ("best", "amzn")])
def test_merge_keeps_who_came_first(r, order, how, expected):
    clock = Clock()
    total, solo, duo = three_boards(r, order=order, ties="earliest", clock=clock)
    for board, member in [(solo, "a"), (duo, "m"), (solo, "z"), (duo, "a")]:
        board.set(member, 0)
        clock.advance(1)
    total.merge([solo, duo], how)
    Leaderboard(r, "all", order, ties="earliest", group="game", clock=Clock(0)).set("n", 0)
    assert "".join(entry.member for entry in total.top(9)) == expected


@pytest.mark.parametrize(("how", "second"), [("sum", 10), ("best", 30)])
def test_merge_picks_a_second_field(r, how, second):
    total, solo, duo = three_boards(r, ties="second_low")
    solo.set("a", 5, second=30)
    duo.set("a", 4, second=10)
    total.merge([solo, duo], how)
    assert total.second("a") == second


@pytest.mark.parametrize("ties", ["member", "earliest"])
def test_merge_in_steps_counts_each_member_once_while_they_move(real, monkeypatch, ties):
    _, solo, duo = three_boards(real, ties=ties)
    total = Leaderboard(real, "all", ties=ties, group="game", cap=2400)
    scores = {f"p{i}": i for i in range(2500)}
    solo.set_many(scores)
    duo.set_many(scores)

    def shuffle():
        solo.set_many(dict.fromkeys(scores, -1))
        solo.set_many(scores)

    after_a_step(monkeypatch, solo, shuffle)
    total.merge([solo, duo])
    merged = [entry for number in (1, 2, 3) for entry in total.page(number, 1000)]
    assert merged == [(f"p{i}", 2 * i, 2500 - i) for i in range(2499, 99, -1)]


@pytest.mark.parametrize("how", ["cleared", "replaced"])
def test_a_source_that_goes_while_it_is_read_stops_the_merge(real, monkeypatch, how):
    total, solo, duo = three_boards(real)
    total.set("old", 1)
    solo.set_many({f"p{i}": i for i in range(1500)})
    duo.set("new", 1)
    after_a_step(monkeypatch, solo, solo.clear if how == "cleared" else lambda: solo.replace(duo))
    with pytest.raises(RedisError, match="nothing was merged"):
        total.merge([solo])
    assert total.top(2) == [("old", 1, 1)]


def test_a_source_that_is_not_there_is_refused_unless_that_is_expected(r):
    total, solo, misspelt = three_boards(r)
    total.set("a", 1)
    solo.set("b", 2)
    for sources in ([misspelt], [solo, misspelt]):
        with pytest.raises(ValueError, match="'duo' is not there"):
            total.merge(sources)
    assert total.top(2) == [("a", 1, 1)]
    total.merge([solo, misspelt], missing_ok=True)
    assert total.top(2) == [("b", 2, 1)]
    solo.remove("b")
    total.merge([solo])
    assert total.top(2) == []


def test_an_expired_season_is_refused_but_one_that_has_just_begun_is_empty(r):
    clock = Clock("2026-04-01")
    months, total = Seasons(r, "cup", "month", clock=clock), Leaderboard(r, "all", group="cup")
    for back in (1, 2, 3):
        months.board(back=back).add("ada", 100)
    boards = [months.board(back=back) for back in range(4)]
    total.merge(boards)
    boards[-1].clear()
    for sources in (boards, boards[:1]):
        with pytest.raises(ValueError, match="is not there"):
            total.merge(sources)
    assert total.top(1) == [("ada", 300, 1)]


def test_a_refused_merge_or_replace_changes_nothing(r):
    total, solo, duo = three_boards(r)
    for board in (total, solo, duo):
        board.set("a", 2**52)
    keys = sorted(r.keys())
    low = Leaderboard(r, "all", "low", group="game")
    for call, named in [
        (lambda: total.merge([solo, duo]), "sum for 'a'"),
        (lambda: total.merge([]), "sources"),
        (lambda: total.merge([solo, solo]), "twice"),
        (lambda: total.merge([total, solo]), "sources"),
        (lambda: total.merge(solo), "sources"),
        (lambda: total.merge([solo], "mean"), "how"),
        (lambda: total.merge([Leaderboard(r, "solo")]), "group"),
        (lambda: low.merge([solo]), "order"),
        (lambda: low.merge([Leaderboard(r, "solo", "low", group="game")]), "order=high"),
        (lambda: total.replace(total), "source"),
        (lambda: total.replace("solo"), "source"),
        (lambda: total.replace(total.draft()), "never written"),
        (lambda: total.replace(Leaderboard(r, "solo", group="game", cap=3)), "cap"),
    ]:
        with pytest.raises((TypeError, ValueError), match=named):
            call()
    assert sorted(r.keys()) == keys
    assert total.top(2) == [("a", 2**52, 1)]


def test_replace_keeps_the_event_ids_of_both_boards_and_is_safe_to_repeat(any_client):
    board = Leaderboard(any_client, "game", ranks="dense", ties="earliest")
    board.add("old", 9, event_id="only in the old")
    board.set_data({"old": 1})
    draft = board.draft()
    draft.add("new", 5, event_id="in the new")
    assert any_client.ttl(draft.key) > 0
    board.replace(draft)
    with pytest.raises(ValueError, match="moved already"):
        board.replace(draft)
    assert (board.top(9), board.data(["old"]), len(draft)) == ([("new", 5, 1)], {}, 0)
    assert any_client.ttl(board.key) == -1
    assert board.add("new", 5, event_id="in the new") == 5
    assert board.add("new", 1, event_id="only in the old") == 6
    assert board.add("old", 9, event_id="only in the old") == 0


def test_a_retry_counts_once_after_a_rebuild_or_a_rollover(r):
    live, archive, _ = three_boards(r)
    live.add("ada", 50, "run-1")
    draft = live.draft()
    draft.set("ada", 50)
    live.replace(draft)
    assert live.add("ada", 50, "run-1") == 50
    archive.replace(live)
    assert (live.add("ada", 50, "run-1"), archive.add("ada", 50, "run-1")) == (0, 50)


def test_many_event_ids_move_in_steps_while_more_arrive(real, monkeypatch):
    live, new, _ = three_boards(real)
    rows = [("ada", 1, n) for n in range(5000)]
    for first in range(0, 5000, 250):
        (live if first % 500 else new).add_many(rows[first : first + 250])
    run, calls = _store.Store._script, []

    async def an_award_after_the_first_step(store, script, *args):
        reply = await run(store, script, *args)
        if script is _store._REPLACE and not calls:
            calls.append(reply)
            await live._store.add([("ada", 1, "late", "")])
        return reply

    monkeypatch.setattr(_store.Store, "_script", an_award_after_the_first_step)
    live.replace(new)
    assert calls != ["done"]
    for first in range(0, 5000, 250):
        live.add_many(rows[first : first + 250])
    assert live.add("ada", 1, "late") == 2500
    assert real.keys("*:events:*") == []


def test_a_replaced_season_keeps_its_own_lifetime(r):
    season = Seasons(r, "cup", keep_days=120).board()
    draft = season.draft()
    draft.set("a", 1)
    season.replace(draft)
    assert r.ttl(season.key) > 9_000_000


def test_a_source_on_another_server_is_refused_and_both_boards_stay(real, embedded):
    board, elsewhere = Leaderboard(real, "board"), Leaderboard(embedded, "new", group="board")
    board.set("ada", 1)
    elsewhere.set("bo", 2)
    with pytest.raises(ValueError, match="another server"):
        board.replace(elsewhere)
    assert (board.top(5), elsewhere.top(5)) == ([("ada", 1, 1)], [("bo", 2, 1)])
