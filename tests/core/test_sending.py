"""A write goes once, whatever the client would do, and every retry that is safe still happens."""

import asyncio
import random
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
import redis
import redis.asyncio
from redis.backoff import ConstantBackoff
from redis.retry import Retry

from helpers._backends import LocalServer, wait_until
from helpers._core import pools
from helpers._core.sending import send, send_async
from helpers.leaderboard import Leaderboard
from helpers.safety import OutcomeUnknown, eviction_risk
from tests.support.lossy import LOOPBACK, Lossy
from tests.support.programs import need_server


def traced(execute_command, seen):
    def sees_each_command(*command, **options):
        seen.append(command)
        return execute_command(*command, **options)

    return sees_each_command


class Timed:
    """A wrapper of the kind that applications write to time their commands."""

    def __init__(self, r, seen):
        self._r, self.execute_command = r, traced(r.execute_command, seen)

    def __getattr__(self, name):
        return getattr(self._r, name)


@pytest.fixture(params=["redis", "cluster"])
def server(request, shared_server):
    server = shared_server(request.param)
    with server.client() as r:
        r.flushall()
    return server


@pytest.fixture
def lossy(server):
    with Lossy(server) as proxy:
        yield proxy


@pytest.fixture(params=["blocking", "script", "traced", "asyncio"])
def connect(request, lossy):
    """connect(**options) gives a function that sends one write through a new client."""
    clients = []
    with asyncio.Runner() as loop:

        def make(**options):
            if request.param != "asyncio":
                r = lossy.client(**options)
                request.addfinalizer(r.close)
                if request.param == "traced":
                    r.execute_command = traced(r.execute_command, [])
                if request.param == "script":
                    sha = r.script_load("return redis.call(ARGV[1], KEYS[1])")
                    return lambda name, key: send(r, "EVALSHA", sha, 1, key, name)
                return lambda *command: send(r, *command)
            clients.append(lossy.client(redis.asyncio, **options))

            async def later(command):
                await asyncio.sleep(0.01)  # a running loop notices a closed connection
                return await send_async(clients[-1], *command)

            return lambda *command: loop.run(later(command))

        yield make
        for r in clients:
            loop.run(r.aclose())


def test_the_client_alone_counts_twice(lossy):
    with lossy.client() as r:
        lossy.lose(0)
        assert r.incr("n") == 2


@pytest.mark.parametrize("late", [False, True])
def test_a_lost_or_late_reply_is_an_unknown_outcome(lossy, connect, late):
    write = connect(**({"socket_timeout": 1} if late else {}))
    assert write("INCR", "n") == 1
    lossy.lose(0, late=late)
    with pytest.raises(OutcomeUnknown, match="outcome is unknown") as caught:
        write("INCR", "n")
    assert isinstance(caught.value, redis.ConnectionError)
    assert write("INCR", "n") == 3


def test_a_connection_that_was_closed_while_idle_is_no_error(lossy, connect, request):
    if redis.VERSION < (8,) and {"asyncio", "cluster"} <= set(request.node.callspec.id.split("-")):
        pytest.skip("this client does not look at a connection before it uses it")
    write = connect()
    assert write("INCR", "n") == 1
    lossy.hang_up()
    assert write("INCR", "n") == 2


def test_a_restart_is_no_error_and_a_dead_server_is_no_unknown_outcome(own_server):
    with redis.Redis(LOOPBACK, own_server.port) as r, own_server.client() as impatient:
        assert [send(r, "INCR", "n"), send(impatient, "INCR", "n")] == [1, 2]
        own_server.kill()
        with pytest.raises(redis.ConnectionError) as caught:
            send(impatient, "INCR", "n")
        assert not isinstance(caught.value, OutcomeUnknown)
        own_server.start()
        assert send(r, "INCR", "n") == 1


@pytest.mark.parametrize("server", ["cluster"], indirect=True)
def test_a_write_follows_its_slot_to_another_node_and_back(server, lossy, connect):
    lossy.client = lambda library=redis: library.RedisCluster.from_url(server.url)  # no proxy
    write = connect()
    assert write("INCR", "{n}other") == 1
    assert write("DEL", "{n}other") == 1
    with server.client() as r:
        slot, port = r.keyslot("n"), r.get_node_from_key("n").port
    nodes = [node.client() for node in sorted(server.nodes, key=lambda node: node.port != port)]

    def nodes_agree():
        """Until they do, two nodes can take the same epoch, and each send the slot to the other."""
        views = [node.cluster("NODES").values() for node in nodes]
        epochs = [{peer["node_id"]: peer["epoch"] for peer in view} for view in views]
        return epochs[0] == epochs[1] == epochs[2]

    for source, target in [(nodes[0], nodes[1]), (nodes[1], nodes[0])]:
        wait_until(nodes_agree, "the nodes to agree")
        old, new = (node.execute_command("CLUSTER MYID") for node in (source, target))
        target.execute_command("CLUSTER SETSLOT", slot, "IMPORTING", old)
        source.execute_command("CLUSTER SETSLOT", slot, "MIGRATING", new)
        assert write("INCR", "n") == 1  # ASK
        for node in (target, source, nodes[2]):
            node.execute_command("CLUSTER SETSLOT", slot, "NODE", new)
        assert write("INCR", "n") == 2  # MOVED
        assert write("DEL", "n") == 1


def test_a_busy_pool_is_waited_for_but_not_for_ever(shared_server, real, monkeypatch):
    with shared_server("redis").client(max_connections=1) as r:
        with ThreadPoolExecutor(8) as threads:
            assert set(threads.map(lambda _: send(r, "INCR", "n"), range(40))) == set(range(1, 41))
        r.connection_pool.get_connection()
        monkeypatch.setattr(pools, "POOL_WAIT_SECONDS", 0)
        with pytest.raises(redis.exceptions.MaxConnectionsError):
            send(r, "INCR", "n")


def test_tasks_queue_for_a_pool_until_it_stops_moving(lossy, monkeypatch):
    async def flood():
        async with lossy.client(redis.asyncio, max_connections=1) as r:
            counts = await asyncio.gather(*(send_async(r, "INCR", "n") for _ in range(300)))
            assert sorted(counts) == list(range(1, 301))
            monkeypatch.setattr(pools, "POOL_WAIT_SECONDS", 0)
            lossy.lose(0, late=True)
            hung = asyncio.create_task(send_async(r, "INCR", "n"))
            await asyncio.sleep(0)
            with pytest.raises(redis.exceptions.MaxConnectionsError):
                await send_async(r, "INCR", "n")
            hung.cancel()
            await asyncio.wait([hung])

    asyncio.run(flood())


@pytest.mark.parametrize("policy", ["allkeys-lru", "volatile-ttl"])
def test_one_node_that_evicts_is_a_risk(server, policy):
    with server.client() as r, getattr(server, "nodes", [server])[-1].client() as node:
        assert eviction_risk(r) is None
        node.config_set("maxmemory-policy", policy)
        try:
            assert policy in eviction_risk(r)
        finally:
            node.config_set("maxmemory-policy", "noeviction")


@pytest.mark.parametrize("how", ["on the class", "on the client", "by a wrapper"])
def test_a_traced_client_sees_a_write_and_still_sends_it_once(lossy, monkeypatch, how):
    """Sentry replaces the class's method. OpenTelemetry's instrument_client replaces a client's."""
    seen = []
    with lossy.client() as client:
        r = Timed(client, seen) if how == "by a wrapper" else client
        if how != "by a wrapper":
            owner = type(r) if how == "on the class" else r
            monkeypatch.setattr(owner, "execute_command", traced(owner.execute_command, seen))
        lossy.lose(0)
        with pytest.raises(OutcomeUnknown):
            send(r, "INCR", "n")
        assert sum("INCR" in command for command in seen) == 1
        lossy.lose(0)
        assert client.get("n") == b"1"  # The application's own commands keep their retries.


@pytest.mark.parametrize("library", [redis, redis.asyncio])
@pytest.mark.parametrize("how", ["replaced", "overridden"])
def test_a_client_that_calls_another_client_still_sends_a_write_once(lossy, library, how):
    r, other = lossy.client(library), lossy.client(library)
    if how == "replaced":
        r.execute_command = other.execute_command
    else:

        class Proxy(type(r)):
            def execute_command(self, *command, **options):
                return other.execute_command(*command, **options)

        r.__class__ = Proxy

    def check(write, read):
        lossy.lose(0)
        with pytest.raises(OutcomeUnknown):
            write()
        lossy.lose(0)
        assert read() == b"1"  # The application's own commands keep their retries.

    if library is redis:
        with r, other:
            check(lambda: send(r, "INCR", "n"), lambda: other.get("n"))
    else:
        with asyncio.Runner() as loop:
            check(lambda: loop.run(send_async(r, "INCR", "n")), lambda: loop.run(other.get("n")))
            for client in (r, other):
                loop.run(client.aclose())


def test_a_wrapper_that_hides_its_client_is_refused(real):
    with pytest.raises(TypeError, match="sending a write twice"):
        Leaderboard(SimpleNamespace(execute_command=real.execute_command), "arcade")


def test_a_lost_reply_is_not_mistaken_for_an_error_that_the_caller_is_handling(lossy, connect):
    write = connect()
    lossy.lose(0)
    try:
        raise ConnectionRefusedError
    except OSError:
        with pytest.raises(OutcomeUnknown):
            write("INCR", "n")
    assert write("INCR", "n") == 2


def test_a_queue_admits_in_order_and_skips_whoever_gave_up():
    queue = pools.Queue(1)
    first, second, third, fourth = (queue.join() for _ in range(4))
    queue.leave(second)
    queue.leave(first)
    latecomer = queue.join()
    assert [place.done() for place in (third, fourth, latecomer)] == [True, False, False]


def test_a_write_waits_for_a_server_that_is_loading(pytestconfig):
    slowly = ("--key-load-delay", "2000", "--loading-process-events-interval-bytes", "1024")
    program = need_server(pytestconfig)
    with LocalServer(program, "--enable-debug-command", "yes", *slowly) as server:
        patient = server.client(retry=Retry(ConstantBackoff(0.05), 600))
        with patient as r, server.client() as admin, ThreadPoolExecutor(1) as thread:
            sha = r.script_load("return redis.call('INCR', KEYS[1])")
            r.mset({f"k{n}": random.Random(n).randbytes(200) for n in range(300)})
            reloading, count = thread.submit(admin.execute_command, "DEBUG", "RELOAD"), 0
            while not reloading.done():
                count += 1
                assert send(r, "EVALSHA", sha, 1, "n") == count
            assert "errorstat_LOADING" in r.info("errorstats")
