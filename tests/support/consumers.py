"""Consumers in processes of their own, which a test can kill at a chosen moment."""

import json
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import redis

from helpers._backends import wait_until
from helpers.ingest import Consumer, KafkaSource, SetAside, StreamSource
from helpers.trending import Trending

NAME, SHARDS = "news", 6


def boards(r):
    return Trending(r, NAME, shards=SHARDS)


class ConsumerProcess:
    """Consumes from Kafka if given `kafka=(settings, topic, group)`, or else from the Stream.

    With `hang=True` it counts half of its first batch of two or more, and waits to be killed.
    """

    def __init__(self, url, cluster=False, kafka=None, hang=False, batch=500):
        job = {"url": url, "cluster": cluster, "kafka": kafka, "hang": hang, "batch": batch}
        self.process = subprocess.Popen(
            [sys.executable, "-m", "tests.support.consumers", json.dumps(job)],
            cwd=Path(__file__).parents[2],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.reports = []
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def _listen(self):
        for line in self.process.stdout:
            self.reports.append(json.loads(line))

    def total(self, outcome):
        return sum(report.get(outcome, 0) for report in self.reports)

    def partitions(self):
        return next((r["partitions"] for r in reversed(self.reports) if "partitions" in r), [])

    def wait_until_hung(self):
        wait_until(lambda: self.total("hung"), "the consumer to be in the middle of a batch", 60)

    def stop(self):
        self.process.stdin.close()
        assert self.process.wait(60) == 0

    def kill(self):
        self.process.kill()
        self.process.wait()
        self._listener.join()
        self.process.stdin.close()
        self.process.stdout.close()


class _Reporting:
    def __init__(self, shares, source, hang):
        self._shares, self._source, self._hang = shares, source, hang

    def record(self, shares):
        hang = self._hang and len(shares) > 1
        outcomes = self._shares.record(shares[: len(shares) // 2] if hang else shares)
        report = {outcome: outcomes.count(outcome) for outcome in set(outcomes)}
        if isinstance(self._source, KafkaSource):
            report["partitions"] = self._source.partitions()
        print(json.dumps({**report, "hung": hang}), flush=True)
        if hang:
            _stop.wait()
            sys.exit("this consumer was meant to be killed")
        return outcomes


_stop = threading.Event()


def _main(url, cluster, kafka, hang, batch):
    # Standard input closes when the test asks for a stop, and also when the test dies.
    threading.Thread(target=lambda: (sys.stdin.read(), _stop.set()), daemon=True).start()
    r = (redis.RedisCluster if cluster else redis.Redis).from_url(url)
    source = KafkaSource(*kafka, batch) if kafka else StreamSource(r, NAME, batch, claim_after=1)
    with closing(source):
        Consumer(source, _Reporting(boards(r), source, hang), SetAside(r, NAME)).run(_stop, 0.1)


if __name__ == "__main__":
    _main(**json.loads(sys.argv[1]))
