"""Creating the ledger's tables, and checking their version."""

from pathlib import Path

from sqlalchemy import Engine

VERSION = 1
SETUP_LOCK = int.from_bytes(b"ksledger")


def install(engine: Engine) -> None:
    if not isinstance(engine, Engine):
        raise TypeError(f"engine must be a SQLAlchemy Engine, not {type(engine).__name__}")
    if engine.name not in ("sqlite", "postgresql"):
        raise ValueError(f"engine must be for SQLite or PostgreSQL, not {engine.name}")
    with engine.begin() as connection:
        run = connection.exec_driver_sql
        if engine.name == "postgresql":
            # IF NOT EXISTS alone fails when two processes create the same table at once.
            run(f"SELECT pg_advisory_xact_lock({SETUP_LOCK})")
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
