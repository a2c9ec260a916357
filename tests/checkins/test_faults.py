"""Races, restarts and round trips, on real servers."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from datetime import timedelta
from functools import partial

import pytest
from redis.exceptions import ClusterError

from helpers._backends import LOOPBACK, LocalCluster, LocalServer
from helpers.checkins import CheckIns, DenseIds
from helpers.visitors import Visitors
from tests.checkins.racer import NOON, USERS, check_everyone_in
from tests.support.addresses import emptied, on_a_server_and_a_cluster
from tests.support.programs import need_server
from tests.support.round_trips import round_trips

DAY = NOON.date()
LATER = DAY + timedelta(days=30)


@on_a_server_and_a_cluster
def test_eight_processes_agree_on_numbers_and_lose_nothing(shared_server, flavour):
    address = emptied(shared_server, flavour)
    real = address.client()
    spawn = multiprocessing.get_context("spawn")
    with spawn.Manager() as manager, ProcessPoolExecutor(8, mp_context=spawn) as pool:
        race = partial(check_everyone_in, address, manager.Barrier(8))
        numberings, firsts = zip(*pool.map(race, range(8)), strict=True)

    assert all(numbering == numberings[0] for numbering in numberings)
    assert sorted(numberings[0].values()) == list(range(len(USERS)))
    assert sum(firsts) == CheckIns(real, "game").count(DAY) == len(USERS)
    real.pfadd("alone", *(f"{seed}-{user}" for seed in range(8) for user in USERS))
    assert Visitors(real, "game").count("/", DAY) == real.pfcount("alone")


def test_lost_scripts_are_loaded_again(any_client):
    checkins, dense = CheckIns(any_client, "game"), DenseIds(any_client, "game")
    checkins.mark(dense.assign("ada"), NOON)
    any_client.script_flush()
    checkins.mark(dense.assign("bo"), NOON)
    assert checkins.count(DAY) == 2


def test_the_same_objects_carry_on_after_a_restart(pytestconfig):
    durable = ("--appendonly", "yes", "--appendfsync", "always")
    with LocalServer(need_server(pytestconfig), *durable) as server, server.client() as r:
        checkins, dense = CheckIns(r, "game"), DenseIds(r, "game")
        checkins.mark(dense.assign("ada"), NOON)
        server.kill()
        server.start()
        checkins.mark(dense.assign("bo"), NOON)
        assert dense.external_ids(checkins.users(DAY)) == ["ada", "bo"]


@pytest.mark.parametrize(
    ("trips", "call"),
    [
        (1, lambda c: c.mark(4_000_000_000, NOON)),
        (1, lambda c: c.mark_many(range(10_000), NOON)),
        (1, lambda c: c.unmark(1, NOON)),
        (1, lambda c: c.is_marked(1, DAY)),
        (1, lambda c: c.count(DAY)),
        (1, lambda c: c.count_active(DAY, LATER, on="all")),
        (1, lambda c: c.count_inactive(range(10**7), DAY, LATER)),
        (1, lambda c: c.streak(1, DAY)),
        (1, lambda c: c.longest_streak(1, DAY, LATER)),
        (1, lambda c: c.cohorts(DAY, period_days=7)),
        (3, lambda c: c.active(DAY, LATER)),  # the index, then each of two shards
    ],
)
def test_round_trips(real, trips, call):
    checkins = CheckIns(real, "game", keep_days=7)
    checkins.mark_many([1, 1_000_000], NOON)
    call(checkins)
    with round_trips() as sent:
        call(checkins)
    assert len(sent) == trips


@pytest.mark.thorough
@pytest.mark.parametrize("flavour", ["redis", "redis8", "valkey"])
def test_a_day_that_is_half_moved_to_another_node_is_not_split_in_two(pytestconfig, flavour):
    with LocalCluster(need_server(pytestconfig, flavour)) as cluster, cluster.client() as r:
        checkins, index = CheckIns(r, "game"), f"ks:checkins:{{game}}:game:{DAY}"
        checkins.mark(1, NOON)
        slot, owner = r.keyslot(index), r.get_node_from_key(index).port
        old, new, _ = sorted(cluster.nodes, key=lambda node: node.port != owner)
        source, target = old.client(), new.client()
        source_id, target_id = source.cluster("MYID"), target.cluster("MYID")
        target.cluster("SETSLOT", slot, "IMPORTING", source_id)
        source.cluster("SETSLOT", slot, "MIGRATING", target_id)
        source.migrate(LOOPBACK, new.port, [index], 0, 30_000)

        for call in (lambda: checkins.mark(2, NOON), lambda: checkins.count(DAY)):
            with pytest.raises(ClusterError):
                call()

        source.migrate(LOOPBACK, new.port, source.keys(), 0, 30_000)
        for node in (target, source):
            node.cluster("SETSLOT", slot, "NODE", target_id)
        checkins.mark(2, NOON)
        assert (checkins.users(DAY), checkins.count(DAY)) == ([1, 2], 2)
