"""The boards that count shares, and what feeds them."""

from helpers.followups import BoundedTrending, Receipts, SpamFilter, SpreadTrending
from helpers.ingest import Consumer, Rejected, SetAside, StreamProducer, StreamSource
from helpers.serving import ServerPerWindow
from helpers.sketch import SketchedTrending
from helpers.trending import BucketedTrending, Share, Trending
from tests.once import Write
from tests.support.boards import BOARDS, DAY

NOW = 1_772_409_600
SHARES = [Share(str(n), f"a{n % 3}", NOW - 3600 * (n % 2)) for n in range(6)]
STREAM = "ks:stream:{news}"


def clock():
    return NOW


def on_board(method, write, filled=False):
    def prepare(r):
        board = BOARDS[method.partition(".")[0]](r, clock)
        if filled:
            board.record(SHARES)
        return lambda: write(board), lambda: board.top(DAY)

    return Write(method, prepare, in_steps=True)


def roll_up(r):
    board = BucketedTrending(r, "news", clock)
    board.record(SHARES)
    return board.roll_up, lambda: (
        r.exists(f"ks:buckets:{{news}}:3600:{NOW - 3600}"),
        board.top(DAY),
    )


def on_receipts(method, write):
    def prepare(r):
        board = Trending(r, "news", clock=clock)
        receipts = Receipts(r, "news", board, clock)
        receipts.record("ada", SHARES[0])
        receipts.record("ben", Share("twin", *SHARES[0][1:]))
        return lambda: write(receipts), lambda: (board.top(DAY), receipts.recent(["ada"], DAY))

    return Write(method, prepare, in_steps=True)


def judge(r):
    spam = SpamFilter(r, "news", pace=1)
    return lambda: spam.judge("ada", SHARES[0]), lambda: r.lrange("ks:spam:{news:ada}", 0, -1)


def set_aside(r):
    aside = SetAside(r, "news")
    return lambda: aside.add([Rejected("p", b"", "late")]), aside.counts


def produce(r):
    return lambda: StreamProducer(r, "news").send(SHARES), lambda: r.xlen(STREAM)


def on_stream(method, write, polled=False, in_steps=False):
    def prepare(r):
        board, source = Trending(r, "news", clock=clock), StreamSource(r, "news", claim_after=0)
        consumer = Consumer(source, board, SetAside(r, "news"))
        r.xgroup_create(STREAM, "counters", mkstream=True)
        StreamProducer(r, "news").send(SHARES)
        messages = source.poll() if polled else []

        def look():
            return board.top(DAY), r.xlen(STREAM), r.xpending(STREAM, "counters")["pending"]

        return lambda: write(source, consumer, messages), look

    return Write(method, prepare, in_steps)


def close(r):
    source = StreamSource(r, "news")
    StreamProducer(r, "news").send(SHARES)
    source.poll()
    source.commit()
    return source.close, lambda: len(r.xinfo_consumers(STREAM, "counters"))


WRITES = [
    *(on_board(f"{design}.record", lambda board: board.record(SHARES)) for design in BOARDS),
    *(
        on_board(f"{design}.retract", lambda board: board.retract(SHARES[0]), filled=True)
        for design in ("Trending", "SpreadTrending", "ServerPerWindow")
    ),
    on_board("Trending.clear", Trending.clear, filled=True),
    on_board("SketchedTrending.clear", SketchedTrending.clear, filled=True),
    on_board("SketchedTrending.record_counts", lambda board: board.record_counts(1, {"a": 5}, NOW)),
    Write("BucketedTrending.roll_up", roll_up, in_steps=True),
    on_receipts("Receipts.record", lambda receipts: receipts.record("ada", SHARES[1])),
    on_receipts("Receipts.unshare", lambda receipts: receipts.unshare("ada", "a0")),
    Write("SpamFilter.judge", judge),
    Write("SetAside.add", set_aside),
    Write("StreamProducer.send", produce),
    on_stream("StreamSource.poll", lambda source, *_: len(source.poll())),
    on_stream("StreamSource.commit", lambda source, *_: source.commit(), polled=True),
    Write("StreamSource.close", close),
    on_stream("Consumer.step", lambda _, consumer, __: consumer.step(), in_steps=True),
    on_stream("Consumer.count", lambda _, consumer, batch: consumer.count(batch), True, True),
]
READS = {
    Trending: {"top", "count", "shard_of"},
    BucketedTrending: {"top"},
    SketchedTrending: {"top", "count"},
    BoundedTrending: {"top", "error"},
    SpreadTrending: {"top", "count"},
    ServerPerWindow: {"top", "count"},
    Receipts: {"recent"},
    SetAside: {"counts", "latest"},
    Consumer: {"run"},  # It only repeats step.
}
