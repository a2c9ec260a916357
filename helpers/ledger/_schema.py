"""Creating the ledger's tables, and checking that transactions really roll back."""

from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Engine, event, inspect

from .._core import checks

VERSION = 1
SETUP_LOCK = int.from_bytes(b"ksledger")
_SAVEPOINTS_ARE_SAFE = f"{__name__} savepoints"


def install(engine: Engine) -> None:
    checks.instance("engine", engine, Engine, "a SQLAlchemy Engine")
    if engine.name not in ("sqlite", "postgresql"):
        raise ValueError(f"engine must be for SQLite or PostgreSQL, not {engine.name}")
    if engine.name == "sqlite" and not event.contains(engine, "savepoint", _begin_first):
        event.listen(engine, "savepoint", _begin_first)
    with engine.begin() as connection:
        check_transaction("engine", connection)
        run = connection.exec_driver_sql
        if engine.name == "postgresql":
            # IF NOT EXISTS alone fails when two processes create the same table at once.
            run(f"SELECT pg_advisory_xact_lock({SETUP_LOCK})")
        if not inspect(connection).has_table("ledger_schema"):  # a role may lack CREATE
            run("CREATE TABLE IF NOT EXISTS ledger_schema (version INTEGER PRIMARY KEY)")
        found = run("SELECT MAX(version) FROM ledger_schema").scalar()
        if found is None:
            statements = Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")
            for statement in statements.strip().removesuffix(";").split(";\n"):
                run(statement)
            run(f"INSERT INTO ledger_schema VALUES ({VERSION}) ON CONFLICT DO NOTHING")
        elif found != VERSION:
            raise ValueError(
                f"engine's ledger tables have schema version {found}, and this code knows only "
                f"version {VERSION}. Upgrade keeping-score."
            )


def check_transaction(argument: str, connection: Connection) -> None:
    """Refuse a connection on which the ledger's lock would not hold, or a rollback not undo."""
    if not connection.in_transaction():
        connection.begin()
    driver: Any = connection.connection.dbapi_connection
    if connection.dialect.name != "sqlite":
        is_transactional = not getattr(driver, "autocommit", False)
    elif connection.in_nested_transaction():
        is_transactional = connection.info.get(_SAVEPOINTS_ARE_SAFE, False)
    else:
        is_transactional = _will_commit_as_one(driver)
    if not is_transactional:
        raise ValueError(
            f"{argument} must use transactions, not AUTOCOMMIT. On SQLite, a savepoint must be "
            "on the ledger's engine, and begin after the ledger is made."
        )


def _will_commit_as_one(sqlite: Any) -> bool:
    begins_by_itself = sqlite.isolation_level is not None
    return sqlite.in_transaction or (
        begins_by_itself and getattr(sqlite, "autocommit", 0) is not True
    )


def _begin_first(connection: Connection, _name: str) -> None:
    """Python's sqlite3 sends no BEGIN before a SAVEPOINT, and then releasing that one commits."""
    sqlite: Any = connection.connection.dbapi_connection
    if not connection.in_nested_transaction():
        connection.info[_SAVEPOINTS_ARE_SAFE] = _will_commit_as_one(sqlite)
    if _will_commit_as_one(sqlite) and not sqlite.in_transaction:
        sqlite.execute(f"BEGIN {sqlite.isolation_level}")
