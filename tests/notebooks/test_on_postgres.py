"""A lesson that uses SQL is saved from SQLite, and must print the same on PostgreSQL."""

import psycopg

from helpers._backends import wait_until
from helpers._system import lessons, number_of
from tests.support.nbval import run_nbval
from tests.support.postgres import LocalPostgres, need_postgres

ROWS_WRITTEN = "SELECT tup_inserted FROM pg_stat_database WHERE datname = current_database()"
STORY_AWARDS = 300


def test_the_ledger_lesson_prints_the_same_on_postgres(pytestconfig):
    (lesson,) = [path for path in lessons() if number_of(path) == "09"]
    with (
        LocalPostgres(need_postgres(pytestconfig)) as server,
        psycopg.connect(server.url, autocommit=True) as connection,
    ):

        def rows_written():
            return connection.execute(ROWS_WRITTEN).fetchone()[0]

        before = rows_written()
        run_nbval(lesson, {"COURSE_DATABASE": server.url})
        # The outputs would match just as well if the lesson had stayed on SQLite.
        wait_until(lambda: rows_written() >= before + STORY_AWARDS, "the lesson's rows to show")
