"""The classes that count days and paths, on a full server and on a replica."""

from datetime import UTC, datetime, timedelta

import pytest
from redis.exceptions import OutOfMemoryError, ReadOnlyError

from helpers._backends import LOOPBACK, LocalServer
from helpers.checkins import DenseIds
from helpers.dashboard import Dashboard
from helpers.hits import PathCounts
from tests.support.programs import need_server
from tests.support.stored import stored_keys

NOON = datetime(2026, 3, 2, 12, tzinfo=UTC)
DAY, NEXT = NOON.date(), NOON.date() + timedelta(days=1)


@pytest.mark.parametrize("flavour", ["redis", "redis8", "valkey"])
@pytest.mark.parametrize("refusal", [OutOfMemoryError, ReadOnlyError])
def test_reads_work_and_writes_are_refused_whole(pytestconfig, flavour, refusal):
    program = need_server(pytestconfig, flavour)
    with LocalServer(program) as server, server.client() as r, LocalServer(program) as gone:
        game, paths = Dashboard(r, "game", clock=NOON.timestamp), PathCounts(r, "site")
        days, numbers = game.checkins, DenseIds(r, "players")
        writes = [
            game.order,
            lambda: game.visit("ada"),
            lambda: game.score("ada", 5),
            lambda: days.mark_many([1, 2, 300_000]),
            lambda: days.mark_many([2, 9, 300_000], NOON + timedelta(days=1)),
            lambda: paths.add("/"),
        ]

        def reads():
            return [
                *(game.read(), game.visitors.count("/", DAY, NEXT), paths.top(1)),
                *(days.count(DAY), days.users(DAY), days.streak(2, NEXT), numbers.assign("ada")),
                *(
                    days.count_active(DAY, NEXT, on=on, ids=range(2, 10**6))
                    for on in ("any", "all")
                ),
                *(days.cohorts(DAY, 2, 3), days.cohorts(DAY, 1, 2, period_days=2), stored_keys(r)),
            ]

        for write in writes:
            write()
        before = reads()
        if refusal is OutOfMemoryError:
            r.config_set("maxmemory", 1)
        else:
            gone.kill()  # A replica that never hears from its primary keeps what it has.
            r.replicaof(LOOPBACK, gone.port)
        for write in [*writes, lambda: numbers.assign("bo")]:
            with pytest.raises(refusal):
                write()
        assert reads() == before
