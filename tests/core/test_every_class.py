"""The promises that all the reference implementations make alike."""

from datetime import UTC, date, datetime

import pytest
import redis.asyncio

from helpers._backends import LocalCluster, wait_until
from helpers.checkins import CheckIns
from helpers.dashboard import Dashboard
from helpers.leaderboard import Seasons
from helpers.visitors import Visitors
from tests.support.every_class import USES
from tests.support.programs import need_server

TAKE_ASYNCIO = [
    "Leaderboard",
    "Seasons",
    "FixedWindow",
    "SlidingLog",
    "SlidingCounter",
    "TokenBucket",
    "AllOf",
]


def count_and_read(uses, n):
    for use in uses.values():
        use.count(n)
    return {name: use.total() for name, use in uses.items()}


def test_each_works_on_real_time_and_after_its_scripts_are_lost(any_client):
    uses = {name: make(any_client) for name, make in USES.items()}
    assert count_and_read(uses, 1) == dict.fromkeys(USES, 1)
    any_client.script_flush()
    assert count_and_read(uses, 2) == dict.fromkeys(USES, 2)


@pytest.mark.thorough
@pytest.mark.parametrize("flavour", ["redis", "redis8", "valkey"])
def test_each_carries_on_after_every_node_of_a_cluster_is_restarted(pytestconfig, flavour):
    with LocalCluster(need_server(pytestconfig, flavour)) as cluster, cluster.client() as r:
        uses = {name: make(r) for name, make in USES.items()}
        assert count_and_read(uses, 1) == dict.fromkeys(USES, 1)
        nodes = [node.client() for node in cluster.nodes]
        for node, client in zip(cluster.nodes, nodes, strict=True):
            client.save()
            client.close()
            node.kill()
        for node in cluster.nodes:
            node.start()
        wait_until(
            lambda: all(client.cluster("INFO")["cluster_state"] == "ok" for client in nodes),
            "the cluster to form again",
        )
        assert count_and_read(uses, 2) == dict.fromkeys(USES, 2)


@pytest.mark.parametrize("name", USES)
def test_a_client_that_a_class_cannot_use_is_refused(embedded, name):
    never_connected = redis.asyncio.Redis(unix_socket_path="no-such-socket")
    bad_clients = [None, "a URL", embedded.pipeline(), never_connected.pipeline()]
    for bad in bad_clients + ([] if name in TAKE_ASYNCIO else [never_connected]):
        with pytest.raises(TypeError, match=r"^r must be"):
            USES[name](bad)


@pytest.mark.parametrize("now", [1.77e12, float("nan"), None, date(2026, 3, 2)])
@pytest.mark.parametrize(
    "write",
    [
        lambda r, clock: CheckIns(r, "game", clock=clock).mark(1),
        lambda r, clock: Visitors(r, "game", clock=clock).add("/", "ada"),
        lambda r, clock: Dashboard(r, "game", clock=clock).order(),
        lambda r, clock: Seasons(r, "game", clock=clock).board().add("ada", 1),
    ],
)
def test_a_clock_that_does_not_give_seconds_is_named(embedded, write, now):
    with pytest.raises((TypeError, ValueError), match="clock"):
        write(embedded, lambda: now)
    assert embedded.keys() == []


def test_a_moment_before_the_first_date_is_named(embedded):
    with pytest.raises(ValueError, match="when"):
        CheckIns(embedded, "game", "America/New_York").mark(1, datetime.min.replace(tzinfo=UTC))
