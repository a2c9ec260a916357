"""connect_database is tested here, beside the ledger, so that one PostgreSQL serves both."""

import subprocess
import sys
import traceback
from pathlib import Path

import psycopg
import pytest
from sqlalchemy import inspect, text

from helpers._backends import LOOPBACK, BackendError, free_port
from helpers.lab import database
from helpers.lab.database import connect_database


def refusal(monkeypatch, setting):
    """Everything that a traceback would show."""
    monkeypatch.setenv("COURSE_DATABASE", setting)
    with pytest.raises(BackendError) as caught:
        connect_database()
    return "".join(traceback.format_exception(caught.value))


def course_schemas(postgres):
    with psycopg.connect(postgres.url) as admin:
        return admin.execute(
            "SELECT nspname FROM pg_namespace WHERE nspname ~ 'keeping'"
        ).fetchall()


def test_each_call_gives_an_empty_space_and_keeps_the_earlier_one(engine):
    with engine.begin() as connection:
        connection.execute(text("CREATE TABLE mine AS SELECT 7 AS n"))
    assert inspect(connect_database()).get_table_names() == []
    with engine.connect() as connection:
        assert connection.scalar(text("SELECT n FROM mine")) == 7


def test_the_sqlite_folder_is_removed():
    file = Path(connect_database().url.database)
    assert file.exists()
    database._cleanup.close()
    assert not file.parent.exists()


def test_an_exiting_process_removes_its_own_schema_only(postgres, monkeypatch):
    monkeypatch.setenv("COURSE_DATABASE", postgres.url.replace("postgresql:", "postgres:"))
    connect_database()
    [ours] = course_schemas(postgres)
    program = "from helpers.lab.database import connect_database; connect_database()"
    subprocess.run([sys.executable, "-c", program], check=True)
    assert course_schemas(postgres) == [ours]


def test_a_database_with_other_tables_is_refused_and_unchanged(postgres, monkeypatch):
    with psycopg.connect(postgres.url, autocommit=True) as admin:
        admin.execute("CREATE TABLE customers AS SELECT 7 AS n")
        try:
            assert "such as public.customers" in refusal(monkeypatch, postgres.url)
            assert admin.execute("SELECT n FROM customers").fetchall() == [(7,)]
            assert course_schemas(postgres) == []
        finally:
            admin.execute("DROP TABLE customers")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("course:", "course:wrong", "another user name or password"),
        ("/postgres", "/x", "not exist"),
    ],
)
def test_the_servers_refusal_is_explained(postgres, monkeypatch, old, new, cause):
    shown = refusal(monkeypatch, postgres.url.replace(old, new))
    assert cause in shown
    assert postgres.password not in shown


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("postgresql://me:hunter2@{address}/db", "No PostgreSQL server answered"),
        ("mysql://me:hunter2@{address}/db", "must look like"),
        ("sqlite:///hunter2.db", "must look like"),
        ("password=hunter2", "must look like"),
    ],
)
def test_a_bad_setting_is_explained_without_its_password(monkeypatch, setting, cause):
    shown = refusal(monkeypatch, setting.format(address=f"{LOOPBACK}:{free_port()}"))
    assert cause in shown
    assert "hunter2" not in shown


def test_printing_an_engine_hides_a_password_given_as_an_option(postgres, monkeypatch):
    url = postgres.url.replace(f":{postgres.password}", "") + f"?password={postgres.password}"
    monkeypatch.setenv("COURSE_DATABASE", url)
    assert postgres.password not in repr(connect_database())
