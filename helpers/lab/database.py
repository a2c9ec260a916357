"""An empty SQL database for a lesson, on the backend that COURSE_DATABASE names."""

import atexit
import os
import secrets
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

from sqlalchemy import URL, Engine, NullPool, create_engine, make_url, text
from sqlalchemy.exc import ArgumentError, DBAPIError

from helpers._backends import BackendError

__all__ = ["connect_database"]

_PREFIX = "keeping_score_"
_FOREIGN_TABLE = text(
    "SELECT nspname || '.' || relname FROM pg_class"
    " JOIN pg_namespace ON pg_namespace.oid = relnamespace"
    " WHERE relkind IN ('r', 'p', 'm', 'f') AND nspname !~ :not_foreign"
    # Hosted servers often come with an extension's tables already in place.
    " AND pg_class.oid NOT IN (SELECT objid FROM pg_depend WHERE deptype = 'e')"
    " ORDER BY 1 LIMIT 1"
).bindparams(not_foreign=f"^(pg_|information_schema$|{_PREFIX}[0-9a-f]{{16}}$)")
# The driver's own message can quote parts of the URL, so it is only searched, never shown.
_CAUSES = {
    "password": "The server wants another user name or password. Check both in the URL.",
    "permission denied": "That user may not create a schema. Grant it CREATE on the database.",
    "does not exist": "That database or user does not exist. Create it, or correct the URL.",
    "read-only": "That server is read-only. Give the address of the primary.",
    "pg_hba.conf": "The server's pg_hba.conf does not let that user in from here.",
    "invalid": "One of the URL's options is not valid.",
    "ssl": "The TLS connection failed. Check sslmode in the URL.",
}
_NO_ANSWER = "No PostgreSQL server answered. Check the host and the port, and that it is running."
_FORM = (
    "It must look like postgresql://user:password@host:5432/database, with any @, / or # in "
    "the password percent-encoded."
)

_cleanup = ExitStack()
atexit.register(_cleanup.close)


def connect_database() -> Engine:
    """Return a SQLAlchemy engine for a new, empty space, which is removed when Python exits.

    By default that is a SQLite file in a temporary folder. If the ``COURSE_DATABASE`` environment
    variable holds a ``postgresql://`` URL, it is a schema of its own in that database. A database
    with anyone else's tables in it is refused.
    """
    setting = os.environ.get("COURSE_DATABASE", "").strip()
    engine = _sqlite() if setting in ("", "sqlite") else _postgresql(_parse(setting))
    _cleanup.callback(engine.dispose)
    return engine


def _sqlite() -> Engine:
    folder = tempfile.TemporaryDirectory(prefix="keeping-score-", ignore_cleanup_errors=True)
    file = Path(_cleanup.enter_context(folder)) / "course.db"
    engine = create_engine(URL.create("sqlite", database=str(file), query={"timeout": "30"}))
    with engine.connect() as connection:
        connection.exec_driver_sql("PRAGMA journal_mode = WAL")  # Readers do not block the writer.
    return engine


def _parse(setting: str) -> URL:
    url = None
    with suppress(ArgumentError, ValueError):
        url = make_url(setting)
    if url is None or url.get_backend_name() not in ("postgres", "postgresql"):
        raise _unusable(_FORM)
    if "@" in f"{url.host}{url.database}":
        raise _unusable(_FORM)  # The rest of a password, which would be sent out as a host name.
    if passwords := url.normalized_query.get("password"):
        # Printing an engine hides a password only when it stands before the host.
        url = url.set(password=passwords[-1]).difference_update_query(["password"])
    return url.set(drivername="postgresql+psycopg", query={"connect_timeout": "4", **url.query})


def _postgresql(url: URL) -> Engine:
    schema = _PREFIX + secrets.token_hex(8)
    # Raised out here, so that the driver's error is not chained to ours.
    if problem := _create_schema(url, schema):
        raise _unusable(problem)
    _cleanup.callback(_drop_schema, url, schema)
    # With only this schema on the path, a bare table name can mean no other table.
    options = " ".join([*url.normalized_query.get("options", ()), f"-csearch_path={schema}"])
    return create_engine(url.update_query_dict({"options": options}), pool_pre_ping=True)


def _create_schema(url: URL, schema: str) -> str | None:
    """Returns what went wrong, if anything did."""
    try:
        with create_engine(url, poolclass=NullPool).begin() as connection:
            if table := connection.scalar(_FOREIGN_TABLE):
                return (
                    f"That database holds tables that the course did not make, such as {table}. "
                    "Nothing was changed. Give the course an empty database."
                )
            connection.exec_driver_sql(f"CREATE SCHEMA {schema}")
    except ImportError:
        return "The PostgreSQL driver, psycopg, is not installed on this computer."
    except (ArgumentError, ValueError):
        return _FORM
    except DBAPIError as error:
        said = str(error.orig).lower()
        return next((cause for sign, cause in _CAUSES.items() if sign in said), _NO_ANSWER)
    return None


def _drop_schema(url: URL, schema: str) -> None:
    # Python is exiting: neither a server that has gone nor an open transaction may hold it up.
    with suppress(DBAPIError), create_engine(url, poolclass=NullPool).begin() as connection:
        connection.exec_driver_sql("SET LOCAL lock_timeout = '2s'")
        connection.exec_driver_sql(f"DROP SCHEMA IF EXISTS {schema} CASCADE")


def _unusable(cause: str) -> BackendError:
    return BackendError(f"Cannot use COURSE_DATABASE. {cause} Or unset it to use SQLite.")
