"""The whole trending pipeline under load.

For 60 seconds a producer sends 1,160 shares a second over 10,000 articles, ten times the rate of
a 10-million-share day, and 100,000 more shares of one viral article. They pass through Apache Kafka
(one broker, four partitions) and two consumer processes into six shards on a three-node Redis
Cluster. Everything shares one computer, and nothing is replicated or synced to disk.

Each row is a reader that asks for the five-minute top ten 20 times a second. A viral share's lag
runs from when it was due to be sent until that reader first gets a board that includes it. A read's
time runs from when it was due to start. A cache adds up to its whole period to the lag, so with the
default of 5 s the slowest shares cannot arrive in under 5 s. The demo uses 3 s. "Exact" compares
that reader's final top ten, and every article's count in all three windows, with a count of what
was sent.
"""

import bisect
import multiprocessing
import random
import shutil
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial

import redis

from helpers._backends import LocalCluster, find_server, wait_until
from helpers.ingest import KafkaProducer
from helpers.lab import kafka as lab_kafka
from helpers.lab import web
from helpers.lab.story._world import popularity
from helpers.serving import BoardCache, create_app
from helpers.trending import Share
from tests.support.consumers import ConsumerProcess, boards
from tests.support.kafka import LocalKafka, find_kafka
from tests.support.nginx import nginx_cache

SECONDS, ORDINARY_RATE, VIRAL_RATE, ARTICLES = 60, 1160, 100_000 / 60, 10_000
SEND_EVERY = READ_EVERY = 0.05
VIRAL = "viral"


def measure(r, scale=1.0):
    """`r` only names the server's version: the cluster runs the same program."""
    jars, nginx = find_kafka(), shutil.which("nginx")
    if not (jars and nginx):
        raise RuntimeError("this needs nginx, java and COURSE_TEST_KAFKA: see .ci/install-kafka")
    with ExitStack() as stack:
        cluster = stack.enter_context(LocalCluster(find_server()))
        apps = stack.enter_context(_apps(cluster.url))
        broker = stack.enter_context(LocalKafka(jars))
        topic = stack.enter_context(lab_kafka._open(broker.address))
        settings = {"bootstrap.servers": broker.address, "log_level": 3}
        source = ({**settings, "heartbeat.interval.ms": 500}, topic.name, topic.group)
        consumers = [ConsumerProcess(cluster.url, True, source) for _ in range(2)]
        for consumer in consumers:
            stack.callback(consumer.kill)
        wait_until(lambda: all(len(c.partitions()) == 2 for c in consumers), "the group", 60)

        shares = boards(stack.enter_context(cluster.client()))
        proxy = stack.enter_context(nginx_cache(nginx, apps[5]))
        readers = {
            "Redis, no cache": lambda: [(e.member, e.score) for e in shares.top(300)],
            "HTTP, 5 s cache (default)": partial(_over_http, apps[5]),
            "HTTP, 3 s cache": partial(_over_http, apps[3]),
            "nginx before the 5 s cache": partial(_over_http, proxy),
        }
        return _run(KafkaProducer(settings, topic.name), shares, readers, SECONDS * scale)


def _run(producer, shares, readers, seconds):
    plan = _plan(seconds)
    sent = Counter(article for _, article in plan)
    top_ten = sorted(sent.items(), key=lambda row: row[::-1], reverse=True)[:10]
    start = time.monotonic()
    with ThreadPoolExecutor(len(readers)) as pool:
        watches = [pool.submit(_watch, read, start, seconds, top_ten) for read in readers.values()]
        _send(producer, plan, start)
    stored = [{e.member: e.score for e in shares.top(w, 10_000)} for w in shares.windows]
    viral_times = [due for due, article in plan if article == VIRAL]
    rows = []
    for label, watch in zip(readers, watches, strict=True):
        seen_at, counts, took, last = zip(*watch.result(), strict=True)
        lags = [
            seen_at[bisect.bisect_left(counts, number)] - due
            for number, due in enumerate(viral_times, 1)
        ]
        rows.append(
            {
                "Reader": label,
                "Lag p50 (s)": round(_percentile(lags, 50), 2),
                "Lag p99 (s)": round(_percentile(lags, 99), 2),
                "Lag max (s)": round(max(lags), 2),
                "Under 5 s (%)": round(100 * sum(lag < 5 for lag in lags) / len(lags), 1),
                "Read p50 (ms)": round(1000 * _percentile(took, 50), 1),
                "Read p99 (ms)": round(1000 * _percentile(took, 99), 1),
                "Shares": len(plan),
                "Exact": last[-1] == top_ten and stored == [sent] * 3,
            }
        )
    return rows


def _plan(seconds):
    """(seconds from the start, article) for every share, in order."""
    names = [f"article-{n}" for n in range(ARTICLES)]
    n = round(seconds * ORDINARY_RATE)
    picks = random.Random(11).choices(names, cum_weights=popularity(ARTICLES), k=n)
    ordinary = [(i / ORDINARY_RATE, article) for i, article in enumerate(picks)]
    return sorted(ordinary + [(i / VIRAL_RATE, VIRAL) for i in range(round(seconds * VIRAL_RATE))])


def _send(producer, plan, start):
    done = 0
    while done < len(plan):
        time.sleep(SEND_EVERY)
        due = bisect.bisect(plan, time.monotonic() - start, key=lambda row: row[0])
        producer.send([Share(f"s{i}", plan[i][1], time.time()) for i in range(done, due)])
        done = due


def _watch(read, start, seconds, final):
    """(when, the viral count, the read's time, the board) for each read, until the final board."""
    samples = []
    for number in range(round((seconds + 60) / READ_EVERY)):
        due = start + number * READ_EVERY
        time.sleep(max(0, due - time.monotonic()))
        board, now = read(), time.monotonic()
        samples.append((now - start, dict(board).get(VIRAL, 0), now - due, board))
        if board == final:
            break
    return samples


def _over_http(url):
    return [(row["article"], row["shares"]) for row in web.get(f"{url}/trending/300").json()["top"]]


def _percentile(values, percent):
    return sorted(values)[len(values) * percent // 100]


@contextmanager
def _apps(cluster_url):
    """Yield {period: URL} of two apps, in a process apart from the producer and the readers."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(cluster_url, theirs), daemon=True)
    process.start()
    theirs.close()
    try:
        yield ours.recv()
    finally:
        process.kill()
        process.join()


def _serve(cluster_url, pipe):
    shares = boards(redis.RedisCluster.from_url(cluster_url))
    with ExitStack() as stack:
        apps = {period: create_app(BoardCache(shares, {300: period})) for period in (5, 3)}
        pipe.send({period: stack.enter_context(web.serve(app)) for period, app in apps.items()})
        pipe.poll(None)
