"""Real processes, really killed."""

import subprocess
import sys
from collections import Counter
from itertools import accumulate

import pytest
from sqlalchemy import text

from helpers.ledger import Drift, Ledger
from tests.support.ledgers import nth_award, scores


@pytest.fixture
def ledger(own_server, engine):
    with own_server.client() as r:
        ledger = Ledger(r, engine, "points")
        ledger.award("ada", 10, "a")
        ledger.award("bo", 7, "b")
        yield ledger


@pytest.fixture
def start_worker(own_server, engine, pytestconfig):
    """Starts a worker, and returns it once it has reached the place where it waits."""
    workers = []

    def start(job):
        urls = engine.url.render_as_string(hide_password=False), own_server.url
        worker = subprocess.Popen(
            [sys.executable, "-m", "tests.support.ledgers", *urls, job],
            cwd=pytestconfig.rootpath,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        workers.append(worker)
        assert worker.stdout.readline() == "waiting\n"
        return worker

    yield start
    for worker in workers:
        with worker:
            worker.kill()


def test_a_writer_killed_between_the_commit_and_redis(ledger, start_worker):
    writer = start_worker("stop-before-redis")
    writer.kill()
    writer.wait()
    assert (ledger.total("ada"), scores(ledger)["ada"], ledger.drift()) == (6, 10, [])
    ledger.relay()
    assert scores(ledger) == ledger.totals() == {"ada": 6, "bo": 7}
    assert ledger.award("ada", -4, "doomed") == 6  # its caller never heard back, and tries again


def test_redis_killed_and_restarted_empty(ledger, own_server, caplog):
    own_server.kill()
    assert ledger.award("bo", -2, "while-down") == 5
    assert "safe in SQL" in caplog.text
    own_server.start()
    assert ledger.drift() == [Drift("ada", 10, None), Drift("bo", 5, None)]
    ledger.award("cy", 1, "after")
    assert scores(ledger) == ledger.totals() == {"ada": 10, "bo": 5, "cy": 1}


def test_redis_restarted_from_an_older_snapshot(ledger, own_server):
    with own_server.client() as r:
        r.save()
    ledger.award("ada", -3, "forgotten")
    own_server.kill()
    own_server.start()
    assert scores(ledger) == {"ada": 10, "bo": 7}
    assert [award.award_id for award in ledger.outbox()] == ["forgotten"]
    ledger.relay()
    assert scores(ledger) == ledger.totals() == {"ada": 7, "bo": 7}


@pytest.mark.thorough
def test_a_killed_rebuild_leaves_the_board_whole_and_writers_free(ledger, own_server, start_worker):
    start_worker("stop-before-swap").kill()
    ledger.award("ada", 1, "after")
    assert scores(ledger) == {"ada": 11, "bo": 7}
    with own_server.client() as r:
        assert [r.ttl(key) > 0 for key in r.keys("*draft*")] == [True] * 3


@pytest.mark.thorough
def test_readers_see_only_true_boards_while_writers_race_rebuilds(ledger, engine, start_worker):
    writers = [start_worker(name) for name in ("one", "two")]
    for writer in writers:
        print("go", file=writer.stdin, flush=True)
    seen = []
    while any(writer.poll() is None for writer in writers):
        seen.append(scores(ledger))
        ledger.rebuild()
        seen.append(scores(ledger))
        assert ledger.drift() == []
    assert [writer.returncode for writer in writers] == [0, 0]

    expected = Counter(ada=10, bo=7)
    for member, points, _ in (nth_award(w, n) for w in ("one", "two", "both") for n in range(60)):
        expected[member] += points
    assert scores(ledger) == ledger.totals() == dict(expected)

    with engine.connect() as connection:
        rows = connection.execute(text("SELECT member, total FROM ledger_awards ORDER BY position"))
        history = list(accumulate(({member: total} for member, total in rows), dict.__or__))
    position = 0
    for board in seen:
        assert board in history[position:], "a board that was half built, or went back in time"
        position = history.index(board, position)
