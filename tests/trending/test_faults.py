import multiprocessing
import random
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

import pytest
import redis

from helpers.lab._clock import Clock
from helpers.trending import BucketedTrending, Entry, Share, Trending
from tests.support.addresses import emptied, on_a_server_and_a_cluster

START, DAY = Clock()(), 86_400
SHARES = [Share(str(i), f"a{i * i % 31}", START - i % 600) for i in range(3000)]


def send_everything(address, worker, barrier):
    """Record every share and retract every 50th, on a clock that is `worker` seconds ahead."""
    board = Trending(address.client(), "t", clock=Clock(START + worker), shards=2)
    shares = random.Random(worker).sample(SHARES, len(SHARES))
    counted = retracted = 0
    barrier.wait(120)
    for first in range(0, len(shares), 50):
        batch = shares[first : first + 50]
        counted += board.record(batch).count("counted")
        retracted += sum(bool(board.retract(share)) for share in batch if int(share.id) % 50 == 0)
        board.top(300)
    return counted, retracted


@on_a_server_and_a_cluster
def test_eight_processes_count_and_retract_each_share_once(shared_server, flavour):
    spawn, address = multiprocessing.get_context("spawn"), emptied(shared_server, flavour)
    with spawn.Manager() as manager, ProcessPoolExecutor(8, mp_context=spawn) as pool:
        results = list(pool.map(send_everything, [address] * 8, range(8), [manager.Barrier(8)] * 8))
    assert [sum(column) for column in zip(*results, strict=True)] == [3000, 60]
    for now, window in [(START + 7, 300), (START + 200, 300), (START + 200, DAY)]:
        top = Trending(address.client(), "t", clock=Clock(now), shards=2).top(window, 100)
        kept = [s.article for s in SHARES if int(s.id) % 50 and s.at > now - window]
        assert {entry.member: entry.score for entry in top} == Counter(kept)


def test_a_slow_clock_gets_the_fast_clocks_time(r):
    fast, slow = (Trending(r, "t", clock=Clock(START + lead)) for lead in (200, 0))
    slow.record([Share("1", "old", START - 150)])
    assert fast.top(300) == []
    shares = [Share("2", "old", START - 150), Share("3", "new", START + 200)]
    assert slow.record(shares) == ["counted", "counted"]
    assert slow.top(300) == fast.top(300) == [Entry("new", 1, 1)]
    assert slow.count(3600, "old") == 2


@pytest.mark.parametrize("design", [Trending, BucketedTrending])
def test_lost_scripts_are_loaded_again(any_client, clock, design):
    board = design(any_client, "t", clock=clock)
    for i in (1, 2):
        board.record([Share(str(i), "a", START)])
        assert board.top(300) == [Entry("a", i, 1)]
        any_client.script_flush()


def test_a_restart_keeps_the_counts_the_ids_and_the_ageing(own_server, clock):
    with own_server.client() as r:
        board = Trending(r, "t", clock=clock)
        board.record(SHARES[:1000])
        r.save()
        own_server.kill()
        with pytest.raises(redis.ConnectionError):
            board.record(SHARES)
        own_server.start()
        assert board.record(SHARES) == ["duplicate"] * 1000 + ["counted"] * 2000
        clock.advance(100)
        assert sum(entry.score for entry in board.top(300, 100)) == 1000


def test_a_batch_cut_short_between_shards_can_be_sent_again(r, clock, monkeypatch):
    board, execute = Trending(r, "t", (DAY,), clock, shards=4), r.execute_command
    board.record([Share("too old", "a", 0)])

    def lose_the_reply(*args):
        execute(*args)
        raise redis.ConnectionError

    with monkeypatch.context() as patch:
        patch.setattr(r, "execute_command", lose_the_reply)
        with pytest.raises(redis.ConnectionError):
            board.record(SHARES[:100])
    assert set(board.record(SHARES[:100])) == {"counted", "duplicate"}
    assert sum(entry.score for entry in board.top(DAY, 100)) == 100


def test_a_window_can_be_added_once_the_options_are_deleted(r, clock):
    before, after = Trending(r, "t", (300,), clock), Trending(r, "t", (60, 300), clock)
    before.record([Share("1", "a", START)])
    r.delete("ks:trending:{t}:options")
    assert after.record([Share("1", "a", START), Share("2", "a", START)])[0] == "duplicate"
    assert [after.count(60, "a"), after.count(300, "a"), before.count(300, "a")] == [1, 2, 2]


def test_each_window_can_have_its_own_server(real, embedded, clock):
    boards = [Trending(real, "t", (300,), clock), Trending(embedded, "t", (3600,), clock)]
    share = Share("1", "a", START - 400)
    assert [board.record([share]) for board in boards] == [["late"], ["counted"]]


def test_shards_spread_over_a_cluster(shared_server, clock):
    cluster = shared_server("cluster")
    with cluster.client() as r:
        r.flushall()
        Trending(r, "t", clock=clock, shards=16).record(SHARES[:100])
    for node in cluster.nodes:
        with node.client() as r:
            assert r.dbsize() > 0


def test_a_full_server_refuses_shares_but_still_answers_and_ages_out(own_server, clock):
    with own_server.client() as r:
        board = Trending(r, "t", (300,), clock)
        board.record([Share("1", "old", START - 200), Share("2", "new", START)])
        r.config_set("maxmemory", 1)
        clock.advance(1)
        with pytest.raises(redis.OutOfMemoryError):
            board.record([Share("3", "new", START)])
        assert board.top(300) == [Entry("old", 1, 1), Entry("new", 1, 1)]
        clock.advance(100)
        assert board.top(300) == [Entry("new", 1, 1)]
        r.config_set("maxmemory", 0)
        assert board.record([Share("3", "new", START)]) == ["counted"]
        assert Trending(r, "t", (300,), Clock(START)).top(300) == [Entry("new", 2, 1)]
        assert r.get("ks:trending:{t:0:1}:now") == str(int(START) + 101)
