"""Faults with Redis Streams, real servers and consumers in real processes."""

import logging
import threading

from helpers._backends import LocalServer, wait_until
from helpers.ingest import Consumer, SetAside, StreamProducer, StreamSource
from tests.support.consumers import NAME, boards
from tests.support.programs import need_server


def test_a_consumer_killed_mid_batch(shared_server, start_consumer, new_expected):
    cluster, expected = shared_server("cluster"), new_expected()
    with cluster.client() as r:
        r.flushall()
        producer = StreamProducer(r, NAME)
        producer.send(expected.more(1000))
        victim = start_consumer(cluster.url, cluster=True, hang=True, batch=100)
        victim.wait_until_hung()
        victim.kill()
        assert r.xpending(producer.key, "counters")["pending"] == 100

        survivor = start_consumer(cluster.url, cluster=True, batch=100)
        wait_until(lambda: r.xlen(producer.key) == 0, "the stream to be empty")
        survivor.stop()
        expected.check(boards(r))
        wait_until(lambda: survivor.total("duplicate") == 50, "the repeats to be reported")


def test_a_redis_outage_loses_nothing(pytestconfig, real, new_expected, caplog):
    durable = ("--appendonly", "yes", "--appendfsync", "always")
    expected, producer, stop = new_expected(), StreamProducer(real, NAME), threading.Event()
    with LocalServer(need_server(pytestconfig), *durable) as server, server.client() as r:
        source = StreamSource(real, NAME, batch=50, claim_after=3600)
        consumer = Consumer(source, boards(r), SetAside(r, NAME))
        thread = threading.Thread(target=consumer.run, args=(stop, 0.02))
        thread.start()
        try:
            producer.send(expected.more(1000))
            wait_until(lambda: boards(r).top(300), "counting to begin")
            with caplog.at_level(logging.WARNING, "helpers.ingest"):
                server.kill()
                producer.send(expected.more(500))
                wait_until(lambda: len(caplog.records) >= 3, "the consumer to keep trying")
            assert real.xlen(producer.key) >= 500
            server.start()
            wait_until(lambda: real.xlen(producer.key) == 0, "the stream to be empty")
            expected.check(boards(r))
        finally:
            stop.set()
            thread.join()
