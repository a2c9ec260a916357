"""The least use of each class that talks to Redis: count one more thing, and read the total."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import create_engine

from helpers.checkins import CheckIns, DenseIds
from helpers.dashboard import Dashboard
from helpers.followups import BoundedTrending, Receipts, SpamFilter
from helpers.hits import PathCounts
from helpers.ingest import Consumer, Rejected, SetAside, StreamProducer, StreamSource
from helpers.leaderboard import Leaderboard, Seasons
from helpers.ledger import Ledger
from helpers.ratelimit import AllOf, FixedWindow, SlidingCounter, SlidingLog, TokenBucket
from helpers.sketch import SketchedTrending
from helpers.trending import BucketedTrending, Share, Trending
from helpers.visitors import Visitors

NAME = "}a:{é"
DAY, DECADE = 86_400, 3650 * 86_400
NOON = datetime(2026, 3, 2, 12, tzinfo=UTC)


class Use(NamedTuple):
    count: Callable[[int], object]
    total: Callable[[], int]


def share(n):
    return Share(str(n), "otters", datetime.now(UTC).timestamp() - 1)


def of_board(board):
    return Use(lambda n: board.add("ada", 1, str(n)), lambda: board.entry("ada").score)


def of_checkins(days):
    # Each user is in a shard of their own, and a range of days needs a scratch key.
    def count(n):
        days.mark(n * 10**6, NOON)
        days.mark(n * 10**6, NOON.replace(day=3))

    def total():
        [cohort] = days.cohorts(NOON.date(), 1, 2)
        assert cohort.retained == (cohort.size, cohort.size)
        return days.count_active(NOON.date(), NOON.date().replace(day=3), on="all")

    return Use(count, total)


def of_dense(ids):
    return Use(lambda n: ids.assign(str(n)), lambda: len(ids.population()))


def of_visitors(uv):
    return Use(lambda n: uv.add("/", n, NOON), lambda: uv.count("/", NOON.date()))


def of_dashboard(game):
    return Use(lambda n: game.order(NOON), lambda: game.read(NOON.date()).orders)


def of_limiter(limiter):
    return Use(lambda n: limiter.hit(NAME), lambda: 5 - limiter.peek(NAME).remaining)


def of_shares(board):
    return Use(lambda n: board.record([share(n)]), lambda: board.top(DAY)[0].score)


def of_receipts(receipts):
    return Use(
        lambda n: receipts.record(NAME, share(n)), lambda: len(receipts.recent([NAME], DAY)[NAME])
    )


def of_spam(spam):
    # With one repeat allowed, only a filter that remembers the earlier shares refuses the next.
    verdicts = []
    return Use(
        lambda n: verdicts.append(spam.judge(NAME, share(n))), lambda: 1 + verdicts.count("repeat")
    )


def of_paths(paths):
    return Use(lambda n: paths.add("/"), lambda: paths.top(1).entries[0].score)


def of_ledger(ledger):
    def count(n):
        ledger.record("ada", 1, str(n))
        ledger.relay()

    return Use(count, lambda: ledger.board.entry("ada").score)


def of_aside(aside):
    return Use(lambda n: aside.add([Rejected(str(n), b"", "late")]), lambda: aside.counts()["late"])


def of_stream(r):
    producer, board = StreamProducer(r, NAME), Trending(r, "streamed")
    consumer = Consumer(StreamSource(r, NAME), board, SetAside(r, "streamed"))

    def total():
        consumer.step()
        return board.count(DAY, "otters")

    return Use(lambda n: producer.send([share(n)]), total)


USES = {
    "Leaderboard": lambda r: of_board(Leaderboard(r, NAME, ties="earliest")),
    "Seasons": lambda r: of_board(Seasons(r, NAME).board()),
    "CheckIns": lambda r: of_checkins(CheckIns(r, NAME, keep_days=1)),
    "DenseIds": lambda r: of_dense(DenseIds(r, NAME)),
    "Visitors": lambda r: of_visitors(Visitors(r, NAME)),
    "Dashboard": lambda r: of_dashboard(Dashboard(r, NAME)),
    "FixedWindow": lambda r: of_limiter(FixedWindow(r, NAME, 5, DECADE)),
    "SlidingLog": lambda r: of_limiter(SlidingLog(r, NAME, 5, DECADE)),
    "SlidingCounter": lambda r: of_limiter(SlidingCounter(r, NAME, 5, DECADE)),
    "TokenBucket": lambda r: of_limiter(TokenBucket(r, NAME, 5, DECADE)),
    "AllOf": lambda r: of_limiter(AllOf(SlidingLog(r, "all", 5, DAY), TokenBucket(r, "all"))),
    "Trending": lambda r: of_shares(Trending(r, NAME, shards=3)),
    "BucketedTrending": lambda r: of_shares(BucketedTrending(r, NAME)),
    "SketchedTrending": lambda r: of_shares(SketchedTrending(r, NAME, width=50)),
    "BoundedTrending": lambda r: of_shares(BoundedTrending(r, NAME)),
    "Receipts": lambda r: of_receipts(Receipts(r, NAME, Trending(r, "with receipts"))),
    "SpamFilter": lambda r: of_spam(SpamFilter(r, NAME, repeats=1)),
    "PathCounts": lambda r: of_paths(PathCounts(r, NAME)),
    "Ledger": lambda r: of_ledger(Ledger(r, create_engine("sqlite://"), NAME)),
    "SetAside": lambda r: of_aside(SetAside(r, NAME)),
    "streams": of_stream,
}
