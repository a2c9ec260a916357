"""Other orders, savepoints, engines that never roll back, and roles with few rights."""

from uuid import UUID

import pytest
from sqlalchemy import create_engine, event, text

from helpers.ledger import Ledger


def test_another_order_is_refused_before_sql_is_written_until_it_takes_over(
    embedded, engine, ledger
):
    ledger.award("ada", 5, "first")
    ledger.award("bo", 3, "second")
    ledger.board.clear()
    low = Ledger(embedded, engine, "points", "low")
    for call in (
        lambda: low.award("cy", 1, "a"),
        lambda: low.record("cy", 1, "a"),
        low.relay,
        low.rebuild,
    ):
        with pytest.raises(ValueError, match="order='high', not 'low'"):
            call()
    assert (ledger.totals(), embedded.keys()) == ({"ada": 5, "bo": 3}, [])
    ledger.relay()
    low.take_over()
    low.award("cy", 4, "third")
    assert [entry.member for entry in low.board.top(3)] == ["bo", "cy", "ada"]
    with pytest.raises(ValueError, match="order='low'"):
        ledger.record("cy", 1, "a")


@pytest.mark.parametrize("kept", [True, False])
def test_an_award_in_a_savepoint_goes_with_its_transaction(engine, ledger, kept):
    with engine.connect() as connection, connection.begin() as transaction:
        with connection.begin_nested():
            ledger.record("ada", 5, "first", connection=connection)
        if not kept:
            transaction.rollback()
    assert ledger.total("ada") == (5 if kept else 0)


def test_autocommit_is_refused(embedded, engine, ledger):
    autocommit = engine.execution_options(isolation_level="AUTOCOMMIT")
    with pytest.raises(ValueError, match=r"^engine .*AUTOCOMMIT"):
        Ledger(embedded, autocommit, "points")
    with (
        autocommit.connect() as connection,
        pytest.raises(ValueError, match=r"^connection .*AUTOCOMMIT"),
    ):
        ledger.record("ada", 5, "first", connection=connection)
    assert ledger.totals() == {}


def test_a_sqlite_engine_that_sends_its_own_begin_is_fine(embedded):
    engine = create_engine("sqlite://", connect_args={"isolation_level": None})
    event.listen(engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN"))
    ledger = Ledger(embedded, engine, "points")
    with engine.connect() as connection, connection.begin_nested():
        ledger.record("ada", 5, "rolled back", connection=connection)
    assert ledger.award("ada", 1, "kept") == 1


@pytest.mark.parametrize("engine", ["postgresql"], indirect=True)
def test_a_role_that_may_not_create_opens_the_tables(embedded, engine, ledger):
    with engine.begin() as connection:
        schema = connection.scalar(text("SELECT current_schema()"))
        connection.exec_driver_sql(
            f'CREATE ROLE app; GRANT USAGE ON SCHEMA "{schema}" TO app;'
            f'GRANT SELECT, INSERT, UPDATE ON ALL TABLES IN SCHEMA "{schema}" TO app'
        )

    def as_app(connection):
        connection.exec_driver_sql("SET LOCAL ROLE app")

    event.listen(engine, "begin", as_app)
    assert Ledger(embedded, engine, "points").award("ada", 5, "first") == 5
    event.remove(engine, "begin", as_app)


def test_ints_and_uuids_are_their_text(ledger):
    assert ledger.award(7, 5, UUID(int=1)) == ledger.award("7", 5, str(UUID(int=1))) == 5
    assert (ledger.total(7), ledger.board.entry(7)) == (5, ("7", 5, 1))
