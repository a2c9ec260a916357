import json
import threading
from collections import Counter

import pytest
import redis

from helpers.ingest import (
    Consumer,
    Rejected,
    SetAside,
    StreamProducer,
    StreamSource,
    decode,
    encode,
)
from helpers.lab import Clock
from helpers.trending import Entry, Share, Trending

MALFORMED = [
    b"",
    b"\xff\xfe\xfd",
    b"[" * 100_000,
    b"[1]",
    b'{"id": "a", "at": 1}',
    b'{"id": 7.5, "article": "a", "at": 1}',
    b'{"id": "a", "article": "", "at": 1}',
    b'{"id": "a", "article": "\\ud800", "at": 1}',
    b'{"id": "a", "article": "a", "at": NaN}',
    b'{"id": "a", "article": "a", "at": true}',
    b'{"id": "a", "article": "a", "at": "noon"}',
    b'{"id": "a", "article": "a", "at": 1e999}',
    b'{"id": "a", "article": "a", "at": %b}' % (b"9" * 4000),
    b'{"id": "a", "article": "a", "at": %b}' % (b"9" * 5000),
    b'{"v": 2, "id": "a", "article": "a", "at": 1}',
]


class Parts:
    def __init__(self, r, **options):
        self.r, self.clock = r, Clock()
        self.shares = Trending(r, "a{b}:c", clock=self.clock, shards=3, **options)
        self.aside = SetAside(r, "a{b}:c")
        self.producer = StreamProducer(r, "a{b}:c")

    def source(self, **options):
        return StreamSource(self.r, "a{b}:c", **{"claim_after": 0, **options})

    def step(self, **options):
        return Consumer(self.source(**options), self.shares, self.aside).step(0.01)

    def crash_before_commit(self):
        source = self.source()
        return Consumer(source, self.shares, self.aside).count(source.poll(0.01))


def test_the_wire_format():
    share = Share("s1", 'näme "\n', 1_772_409_600)
    assert json.loads(encode(share)) == {"v": 1, "id": "s1", "article": 'näme "\n', "at": share.at}
    assert decode(encode(share)) == share
    assert decode(b'{"id": "s", "article": "a", "at": 1.9, "user": "u"}') == Share("s", "a", 1)


def test_bad_messages_are_set_aside_once_and_the_rest_count_once(any_client):
    parts = Parts(any_client)
    now = parts.clock()
    for body in MALFORMED:
        any_client.xadd(parts.producer.key, {"share": body})
    any_client.xadd(parts.producer.key, {b"\xff": "no share field"})
    good = [Share(f"s{i}", f"ä{i % 2}", now) for i in range(5)]
    parts.producer.send([*good, Share("old", "a", now - 86_400), Share("ms", "a", now * 1000)])
    bad = {"malformed": len(MALFORMED) + 1, "late": 1, "future": 1}

    assert parts.crash_before_commit() == {"counted": 5, **bad}
    assert parts.step() == {"duplicate": 5, **bad}
    assert parts.step() == {}
    assert parts.shares.top(300) == [Entry("ä0", 3, 1), Entry("ä1", 2, 2)]
    assert parts.aside.counts() == bad
    kept = parts.aside.latest(100)[::-1]
    assert [message.body for message in kept[: len(MALFORMED)]] == [b[:2000] for b in MALFORMED]
    assert kept[4].detail == "the field 'article' is missing"
    assert any_client.xlen(parts.producer.key) == 0
    assert any_client.xpending(parts.producer.key, "counters")["pending"] == 0


def test_a_live_consumers_batch_is_left_alone_and_closing_does_not_drop_it(r):
    parts = Parts(r)
    parts.producer.send([Share("s", "a", parts.clock())])
    holder, idle = parts.source(), parts.source(claim_after=3600)
    assert len(holder.poll(0.01)) == 1
    assert idle.poll(0.01) == []
    holder.close()
    idle.close()
    assert len(r.xinfo_consumers(parts.producer.key, "counters")) == 1
    assert parts.step() == {"counted": 1}


def test_more_abandoned_messages_than_a_batch_are_all_claimed(r):
    parts = Parts(r)
    parts.producer.send([Share(f"s{i}", "a", parts.clock()) for i in range(25)])
    parts.source().poll(0.01)
    consumer = Consumer(parts.source(batch=10), parts.shares, parts.aside)
    assert sum((consumer.step(0.01) for _ in range(4)), Counter()) == {"counted": 25}


def test_a_batch_that_redis_failed_is_kept_and_not_committed(embedded):
    parts = Parts(embedded)
    parts.producer.send([Share(f"s{i}", "a", parts.clock()) for i in range(6)])

    class RepliesLost:
        failures = 2

        def record(self, shares):
            outcomes = parts.shares.record(shares)
            self.failures -= 1
            if self.failures >= 0:
                raise redis.TimeoutError
            return outcomes

    consumer = Consumer(parts.source(batch=4, claim_after=3600), RepliesLost(), parts.aside)
    for _ in range(2):
        with pytest.raises(redis.TimeoutError):
            consumer.step(0.01)
    assert embedded.xlen(parts.producer.key) == 6
    assert [consumer.step(0.01), consumer.step(0.01)] == [{"duplicate": 4}, {"counted": 2}]


def test_a_wait_may_be_longer_than_the_clients_patience(shared_server, real):
    with shared_server("redis").client(socket_timeout=0.5) as r:
        assert StreamSource(r, "quiet").poll(0.8) == []


def test_a_waiting_poll_wakes_for_a_share(r):
    parts = Parts(r)
    sender = threading.Timer(0.05, parts.producer.send, [[Share("s", "a", 1)]])
    sender.start()
    assert [decode(message.body).id for message in parts.source().poll(60)] == ["s"]
    sender.join()


def test_trimmed_entries_are_set_aside_and_a_dead_consumer_is_removed(r):
    parts = Parts(r)
    parts.producer.send([Share(f"s{i}", "a", parts.clock()) for i in range(5)])
    parts.source().poll(0.01)
    r.xtrim(parts.producer.key, maxlen=2, approximate=False)
    parts.source().poll(0.01)  # A second consumer learns of it, and dies before it can say so.
    assert parts.step() == {"counted": 2, "malformed": 3}
    assert parts.aside.counts()["malformed"] == 3
    assert "deleted from the stream" in parts.aside.latest(1)[0].detail
    assert parts.step() == {}
    assert r.xinfo_consumers(parts.producer.key, "counters") == []


@pytest.mark.parametrize("size", [10, 500])
def test_a_producer_is_stopped_while_its_backlog_can_still_be_counted(own_server, size):
    with own_server.client() as r:
        parts, sent = Parts(r), 0
        r.config_set("maxmemory", r.info("memory")["used_memory"] + 3_000_000)
        with pytest.raises(redis.OutOfMemoryError, match="shares in the stream"):
            while True:
                names = [f"{n:0{size}}" for n in range(sent, sent + 100)]
                parts.producer.send([Share(name, name, parts.clock()) for name in names])
                sent += 100
        counted = Counter()
        while outcomes := parts.step():
            counted += outcomes
        assert counted == {"counted": sent}
        assert sent >= 300


def test_a_stream_on_a_full_server_drains_into_another(own_server, embedded):
    with own_server.client() as r:
        parts = Parts(embedded)
        StreamProducer(r, "full").send([Share("s", "a", parts.clock())])
        r.config_set("maxmemory", 1)
        consumer = Consumer(StreamSource(r, "full"), parts.shares, parts.aside)
        assert consumer.step() == {"counted": 1}
        assert r.xlen("ks:stream:{full}") == 0


def test_what_is_set_aside_is_bounded(r):
    aside = SetAside(r, "news", keep=1000)
    rejected = [Rejected(f"p{i}", b"x", "late") for i in range(1100)]
    aside.add(rejected)
    aside.add(rejected[-1000:][::50])
    assert aside.counts()["late"] == 1100
    assert aside.latest(1) == rejected[-1:]
    assert r.llen("ks:aside:{news}:messages") == r.zcard("ks:aside:{news}:seen") == 1000


@pytest.mark.parametrize(
    ("call", "names"),
    [
        (lambda r: StreamProducer(r, "n").send([Share("s", "a", 1), Share("", "a", 1)]), "id"),
        (lambda r: StreamProducer(r, ""), "name"),
        (lambda r: StreamSource(r, "n", batch=0), "batch"),
        (lambda r: StreamSource(r, "n", claim_after=-1), "claim_after"),
        (lambda r: StreamSource(r, "n").poll(0), "wait"),
        (lambda r: SetAside(r, "n", keep=5), "keep"),
        (lambda r: SetAside(r, "n").add([Rejected("p", b"", "ugly")]), "reason"),
    ],
)
def test_a_bad_argument_is_named_before_anything_is_written(embedded, call, names):
    with pytest.raises(ValueError, match=names):
        call(embedded)
    assert embedded.dbsize() == 0


@pytest.mark.parametrize("wrong", ["source", "shares", "aside"])
def test_a_consumer_refuses_the_wrong_kind_of_part(embedded, wrong):
    parts = {
        "source": StreamSource(embedded, "n"),
        "shares": Trending(embedded, "n"),
        "aside": SetAside(embedded, "n"),
    }
    with pytest.raises(TypeError, match=f"^{wrong} must"):
        Consumer(**{**parts, wrong: embedded})
