"""Races between processes, lost scripts, restarts and outages."""

import multiprocessing

import pytest
import redis

from helpers._backends import LocalServer
from helpers._core import pools
from helpers.ratelimit import AllOf, SlidingLog, http_headers
from tests.support.addresses import emptied, on_a_server_and_a_cluster
from tests.support.awaited import either_kind  # noqa: F401
from tests.support.limiter_worker import ALGORITHMS, LIMIT, race
from tests.support.programs import need_server


def every_limiter(r, clock, **options):
    alone = [algorithm(r, "alone", 5, 60, clock, **options) for algorithm in ALGORITHMS]
    together = [algorithm(r, "together", 5, 60, clock, **options) for algorithm in ALGORITHMS]
    return [*alone, AllOf(*together)]


@on_a_server_and_a_cluster
def test_eight_processes_get_each_slot_exactly_once(shared_server, flavour):
    spawn = multiprocessing.get_context("spawn")
    barrier, results = spawn.Barrier(8), spawn.Queue()
    arguments = (emptied(shared_server, flavour), barrier, results)
    workers = [spawn.Process(target=race, args=arguments, daemon=True) for _ in range(8)]
    for worker in workers:
        worker.start()
    reports = [results.get(timeout=200) for _ in workers]
    for worker in workers:
        worker.join()
    for by_worker in zip(*reports, strict=True):
        assert sorted(left for report in by_worker for left in report) == list(range(LIMIT))


@pytest.mark.usefixtures("either_kind")
def test_lost_scripts_lose_no_hit(any_client, clock):
    for limiter in every_limiter(any_client, clock):
        assert limiter.hit("ada").remaining == 4
        any_client.script_flush()
        assert limiter.hit("ada").remaining == 3


@pytest.mark.usefixtures("either_kind")
def test_counts_survive_a_restart_with_persistence(pytestconfig, clock):
    options = ("--appendonly", "yes", "--appendfsync", "always")
    with LocalServer(need_server(pytestconfig), *options) as server:
        r = server.client()
        limiters = every_limiter(r, clock)
        assert [limiter.hit("ada").remaining for limiter in limiters] == [4] * 5
        server.kill()
        server.start()
        assert [limiter.hit("ada").remaining for limiter in limiters] == [3] * 5
        assert all(r.ttl(key) > 0 for key in r.scan_iter())


@pytest.mark.usefixtures("either_kind")
def test_an_outage_raises_or_fails_open_or_closed_as_chosen(own_server, clock, caplog):
    r = own_server.client()
    raising = every_limiter(r, clock)
    failing_open = every_limiter(r, clock, on_error="allow")
    failing_closed = every_limiter(r, clock, on_error="refuse")
    assert not any(limiter.hit("ada").degraded for limiter in failing_open + failing_closed)

    own_server.kill()
    for limiter in raising:
        with pytest.raises(redis.ConnectionError):
            limiter.hit("ada")
    for limiter in failing_open:
        decision = limiter.hit("ada")
        assert (decision.allowed, decision.degraded, http_headers(decision)) == (True, True, {})
        assert limiter.hit("ada", 6)[:3] == (False, 0, None)
    for limiter in failing_closed:
        decision = limiter.hit("ada")
        assert (decision.allowed, decision.degraded) == (False, True)
        assert http_headers(decision) == {"Retry-After": "1"}
        with pytest.raises(redis.ConnectionError):
            limiter.reset("ada")
    assert caplog.text.count("Redis failed") == 10  # once for each limiter, not for each call

    own_server.start()
    for limiter in failing_closed:
        decision = limiter.hit("ada")
        assert (decision.allowed, decision.remaining, decision.degraded) == (True, 4, False)


@pytest.mark.usefixtures("either_kind")
def test_a_full_server_is_an_outage_that_charges_no_limit(own_server, clock):
    r = own_server.client()
    limiters = every_limiter(r, clock, on_error="refuse")
    for limiter in limiters:
        limiter.hit("ada")
    r.config_set("maxmemory", 1)
    assert all(limiter.hit("ada").degraded for limiter in limiters)
    r.config_set("maxmemory", 0)
    assert [limiter.hit("ada").remaining for limiter in limiters] == [3] * 5


def test_a_long_log_is_searched_not_walked(own_server, clock):
    r = own_server.client()
    limiter = SlidingLog(r, "api", 1000, 1000, clock)
    for _ in range(1000):
        limiter.hit("ada")
        clock.advance(1)
    clock.advance(600)
    r.config_resetstat()
    assert limiter.hit("ada", 900).retry_after == 299
    assert r.info("commandstats")["cmdstat_lindex"]["calls"] < 50


@pytest.mark.usefixtures("either_kind")
def test_a_full_server_still_refuses_and_grows_no_log(own_server, clock):
    r = own_server.client()
    limiters = every_limiter(r, clock, on_error="allow")
    for limiter in limiters:
        limiter.hit("ada", 5)
    r.config_set("maxmemory", 1)
    for limiter in limiters:
        decision = limiter.hit("ada")
        assert (decision.allowed, decision.degraded, limiter.peek("bo").remaining) == (
            False,
            False,
            5,
        )
    clock.advance(120)  # each log now has an old entry to drop, which must not let a new one in
    assert all(limiter.hit("ada").degraded for limiter in limiters)


def test_a_pool_that_is_used_up_lets_nobody_in(shared_server, monkeypatch):
    monkeypatch.setattr(pools, "POOL_WAIT_SECONDS", 0)
    with shared_server("redis").client(max_connections=1) as r:
        r.connection_pool.get_connection()
        decision = SlidingLog(r, "api", on_error="allow").hit("ada")
    assert (decision.allowed, decision.degraded) == (False, True)
