import pytest
from sqlalchemy import text

from helpers.lab.database import connect_database
from helpers.leaderboard import Leaderboard
from helpers.ledger import Award, Drift, Ledger
from tests.support.ledgers import scores


def test_every_client_awards_relays_mends_and_rebuilds(any_client):
    ledger = Ledger(any_client, connect_database(), "a:{b}", ranks="dense")
    odd = "Zoë'); DROP TABLE ledger_awards; -- :x %s"
    for n, (member, points) in enumerate([("ada", 9), (odd, 5), ("bo", 5), ("cy", -(2**53) + 1)]):
        assert ledger.award(member, points, str(n)) == points
    expected = [("ada", 9, 1), ("bo", 5, 2), (odd, 5, 2), ("cy", -(2**53) + 1, 3)]
    assert ledger.board.top(9) == expected
    assert ledger.drift() == []

    ledger.board.set("ada", 1.5)
    ledger.board.set("ghost", 3)
    ledger.board.remove(odd)
    assert ledger.mend() == [Drift(odd, 5, None), Drift("ada", 9, 1.5), Drift("ghost", None, 3)]
    assert ledger.board.top(9) == expected

    any_client.flushall()
    ledger.relay()
    assert ledger.board.around("bo", 3) == expected[:3]
    assert any_client.ttl(ledger.board.key) == -1


def test_an_id_counts_once_and_cannot_change_its_meaning(ledger):
    assert [ledger.award("ada", 5, "a"), ledger.award("ada", -7, "b")] == [5, -2]
    assert ledger.award("ada", 5, "a") == -2
    with pytest.raises(ValueError, match="'a' already gave 5 to 'ada'"):
        ledger.award("bo", 5, "a")
    assert scores(ledger) == ledger.totals() == {"ada": -2}


def test_a_recorded_award_waits_in_the_outbox_and_is_not_drift(ledger):
    for n in (1, 2):  # before the board is first built, and after
        ledger.record("ada", 5, f"id{n}")
        assert ledger.outbox() == [Award(n, f"id{n}", "ada", 5, 5 * n)]
        assert ledger.drift() == []
        ledger.relay()
        assert (ledger.outbox(), scores(ledger)) == ([], {"ada": 5 * n})


def test_an_award_shares_the_fate_of_the_callers_transaction(ledger, engine):
    with engine.connect() as connection:
        ledger.record("ada", 5, "undone", connection=connection)
        connection.rollback()
        ledger.record("ada", 2, "kept", connection=connection)
        connection.commit()
    assert ledger.outbox() == [Award(1, "kept", "ada", 2, 2)]


def test_other_ledgers_and_boards_are_left_alone(ledger, embedded, engine):
    plain, golf = Leaderboard(embedded, "points"), Ledger(embedded, engine, "golf", order="low")
    plain.set("cy", 1)
    ledger.award("ada", 5, "a")
    golf.award("ada", 72, "a")
    golf.award("bo", 68, "b")
    assert golf.board.top(2) == [("bo", 68, 1), ("ada", 72, 2)]
    assert (scores(ledger), plain.top(2)) == ({"ada": 5}, [("cy", 1, 1)])


def test_a_board_from_another_database_is_replaced(embedded):
    Ledger(embedded, connect_database(), "points").award("old", 1, "a")
    ledger = Ledger(embedded, connect_database(), "points")
    ledger.award("new", 1, "a")
    assert scores(ledger) == {"new": 1}


@pytest.mark.parametrize(
    ("award", "error", "named"),
    [
        (("", 1, "x"), ValueError, "member"),
        (("a\0", 1, "x"), ValueError, "member"),
        (("ada", 1.5, "x"), TypeError, "points"),
        (("ada", True, "x"), TypeError, "points"),
        (("ada", 2**53 - 1, "x"), ValueError, "points"),
        (("ada", 1, None), TypeError, "award_id"),
    ],
)
def test_a_bad_award_is_named_and_writes_nothing(embedded, award, error, named):
    ledger = Ledger(embedded, connect_database(), "points")
    ledger.award("ada", 1, "first")
    with pytest.raises(error, match=named):
        ledger.award(*award)
    assert (ledger.totals(), ledger.outbox()) == ({"ada": 1}, [])


def test_tables_of_a_later_version_are_refused(ledger, embedded, engine):
    with engine.begin() as connection:
        assert connection.scalar(text("SELECT version FROM ledger_schema")) == 1
        connection.execute(text("UPDATE ledger_schema SET version = 2"))
    with pytest.raises(ValueError, match="schema version 2"):
        Ledger(embedded, engine, "points")
