import pytest

from helpers.lab import database
from helpers.ledger import Ledger
from tests.support.postgres import LocalPostgres, need_postgres


@pytest.fixture(scope="session")
def postgres(pytestconfig):
    with LocalPostgres(need_postgres(pytestconfig)) as server:
        yield server


@pytest.fixture(autouse=True)
def _remove_databases():
    yield
    database._cleanup.close()


@pytest.fixture(params=["sqlite", "postgresql"])
def engine(request, monkeypatch):
    if request.param == "postgresql":
        monkeypatch.setenv("COURSE_DATABASE", request.getfixturevalue("postgres").url)
    return database.connect_database()


@pytest.fixture
def ledger(embedded, engine):
    return Ledger(embedded, engine, "points")
