"""Full servers, replicas, failovers, and an event loop's worth of callers."""

import asyncio
from uuid import UUID

import pytest
import redis

from helpers._backends import LocalServer
from helpers.leaderboard import Change, Leaderboard, _store
from helpers.safety import OutcomeUnknown
from tests.support.awaited import async_twin, either_kind  # noqa: F401
from tests.support.lossy import Lossy
from tests.support.programs import need_server


def everything(board):
    return [
        *(board.top(2), board.around("ada", 2), board.entry("ada"), board.after(None, 1)),
        *(board.between(0, 9), board.count_between(0, 9), board.percentile("bo")),
        *(board.data(["ada"]), len(board)),
    ]


@pytest.mark.usefixtures("either_kind")
@pytest.mark.parametrize("state", ["full", "replica"])
def test_reads_work_and_writes_fail_cleanly(own_server, state):
    r = own_server.client()
    board, other = (
        Leaderboard(r, "board", ties="earliest"),
        Leaderboard(r, "b", ties="earliest", group="board"),
    )
    board.set_many({"ada": 2, "bo": 1})
    other.set("cy", 1)
    before = everything(board)
    if state == "full":
        r.config_set("maxmemory", 1)
    else:
        r.replicaof("127.0.0.1", own_server.port)  # a replica whose primary never sends anything
    for write in (
        lambda: board.add("ada", 1),
        lambda: board.add("ada", 1, "goal"),
        lambda: board.set("ada", 5),
        lambda: board.best("cy", 5),
        lambda: board.set_data({"ada": 1}),
        lambda: board.merge([other]),
    ):
        with pytest.raises((redis.exceptions.OutOfMemoryError, redis.ReadOnlyError)):
            write()
    assert everything(board) == before
    if state == "full":
        assert board.remove("bo") == 1


@pytest.mark.parametrize("flavour", ["redis", "redis8", "valkey"])
def test_a_merge_notices_that_another_process_has_taken_over(pytestconfig, monkeypatch, flavour):
    with LocalServer(need_server(pytestconfig, flavour)) as server, server.client() as r:
        total, source = Leaderboard(r, "total"), Leaderboard(r, "source", group="total")
        total.set("old", 1)
        source.set_many({f"p{i}": i for i in range(1500)})
        r.save()
        run = _store.Store.run

        async def restart_after_a_step(store, *args):
            reply = await run(store, *args)
            if store is source._store:
                server.kill()
                server.start()
                monkeypatch.undo()
            return reply

        monkeypatch.setattr(_store.Store, "run", restart_after_a_step)
        with pytest.raises(redis.RedisError, match="nothing was merged"):
            total.merge([source])
        assert total.top(2) == [("old", 1, 1)]
        total.merge([source])
        assert len(total) == 1500


def test_a_draft_that_lost_an_acknowledged_write_is_not_swapped_in(r):
    board = Leaderboard(r, "board")
    board.set("old", 1)
    draft = board.draft()
    draft.set("a", 1)
    replicated = {key: r.dump(key) for key in r.keys("*draft*")}
    draft.set("b", 2)
    for key, value in replicated.items():
        r.restore(key, 0, value, replace=True)
    draft.set("c", 3)
    with pytest.raises(ValueError, match="lost some of it"):
        board.replace(draft)
    assert board.top(9) == [("old", 1, 1)]


def test_a_merge_reads_each_source_once(real):
    sources = [Leaderboard(real, f"s{n}", group="all") for n in range(30)]
    for n, source in enumerate(sources):
        source.set_many({f"p{n}-{i}": i for i in range(20)})
    real.config_resetstat()
    Leaderboard(real, "all").merge(sources)
    assert sum(command["calls"] for command in real.info("commandstats").values()) < 10 * 600


def test_an_id_counts_once_for_each_member(r):
    board = Leaderboard(r, "board")
    match = [Change("ada", 3, "match-1"), Change("bo", 1, "match-1"), Change("ada", 3, "match-1")]
    assert board.add_many(match) == board.add_many(match) == [3, 1, 3]
    assert (board.add("a", 1, "bc"), board.add("ab", 1, "c")) == (1, 1)


def test_ints_and_uuids_are_their_text(r):
    board, uuid = Leaderboard(r, "board"), UUID(int=1)
    assert (board.add(7, 2, uuid), board.add("7", 2, str(uuid)), board.set(uuid, 1)) == (2, 2, 1)
    assert board.among([7, uuid, "7"]) == board.around(7, 2) == [("7", 2, 1), (str(uuid), 1, 2)]
    assert (board.set_data({7: "x"}), board.data([7]), 7 in board) == (1, {"7": "x"}, True)
    assert (board.percentile(7), board.remove(7, uuid)) == (100, 2)


def test_more_tasks_than_connections_lose_no_point(any_client):
    if (
        not isinstance(any_client, redis.RedisCluster)
        and "host" not in any_client.get_connection_kwargs()
    ):
        pytest.skip("this needs a real server")

    async def play():
        async with async_twin(any_client) as r:
            board = Leaderboard(r, "board")
            totals = await asyncio.gather(*(board.add("ada", 1) for _ in range(250)))
            assert sorted(totals) == list(range(1, 251))
            async with r.pipeline() as pipeline:
                read_top = board.queue_top(pipeline, 1)
                assert read_top(*await pipeline.execute()) == [("ada", 250, 1)]
            for mistake in (lambda: len(board), lambda: "ada" in board, lambda: bool(board.top(1))):
                with pytest.raises(TypeError, match="await"):
                    mistake()

    asyncio.run(play())
    assert Leaderboard(any_client, "board").entry("ada").score == 250


@pytest.mark.parametrize("flavour", ["redis", "cluster"])
def test_asyncio_counts_a_lost_reply_once(shared_server, flavour):
    async def play(lossy):
        async with lossy.client(redis.asyncio) as r:
            board = Leaderboard(r, "lossy")
            await board.clear()
            lossy.lose(0)
            with pytest.raises(OutcomeUnknown):
                await board.add("ada", 50)
            lossy.lose(0)
            assert await board.top(1) == [("ada", 50, 1)]

    with Lossy(shared_server(flavour)) as lossy:
        asyncio.run(play(lossy))
