import math
from datetime import UTC, datetime

import pytest

from helpers.trending import BucketedTrending, Share, Trending

both = pytest.mark.parametrize("design", [Trending, BucketedTrending])


@both
@pytest.mark.parametrize(
    ("share", "error", "message"),
    [
        (("1", "a", 0), TypeError, "must be a Share"),
        (Share(1.0, "a", 0), TypeError, "share id"),
        (Share("", "a", 0), ValueError, "share id"),
        (Share("1", "a" * 513, 0), ValueError, "article"),
        (Share("1", "\ud800", 0), ValueError, "article"),
        (Share("1", "a", math.nan), ValueError, "at must"),
        (Share("1", "a", math.inf), ValueError, "at must"),
        (Share("1", "a", True), TypeError, "at must"),
        (Share("1", "a", datetime(2026, 3, 2, tzinfo=UTC)), TypeError, "at must"),
    ],
)
def test_one_bad_share_is_named_and_stops_the_batch(embedded, clock, design, share, error, message):
    good = [Share(f"good{i}", "a", clock()) for i in range(300)]
    with pytest.raises(error, match=rf"shares\[300\]: .*{message}"):
        design(embedded, "t", clock=clock).record([*good, share])
    assert embedded.keys() == []


@both
@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda board: board.record(Share("1", "a", 0)), TypeError, "list of shares"),
        (lambda board: board.record(None), TypeError, "list of shares"),
        (lambda board: board.top(60), ValueError, r"window must be one of \(300, 3600, 86400\)"),
        (lambda board: board.top("300"), TypeError, "window"),
        (lambda board: board.top(300, -1), ValueError, "n must"),
        (lambda board: board.top(300, 10_001), ValueError, "n must"),
    ],
)
def test_bad_calls(embedded, design, call, error, message):
    with pytest.raises(error, match=message):
        call(design(embedded, "t"))


@pytest.mark.parametrize(
    "options",
    [
        {"name": ""},
        {"windows": 300},
        {"windows": ()},
        {"windows": (300, 300)},
        {"windows": (0,)},
        {"windows": (1.5,)},
        {"clock": 5},
        {"horizon": 0},
        {"skew": -1},
        {"shards": 0},
    ],
)
def test_a_bad_option_is_named(embedded, options):
    with pytest.raises((TypeError, ValueError), match=next(iter(options))):
        Trending(embedded, **{"name": "t", **options})


@both
def test_a_clock_in_milliseconds_is_refused(embedded, clock, design):
    with pytest.raises(ValueError, match="milliseconds"):
        design(embedded, "t", clock=lambda: clock() * 1000).record([Share("1", "a", clock())])
    assert embedded.keys() == []


def test_a_share_can_be_checked_alone(embedded):
    assert Share("1", "a", 7.9).checked() == Share("1", "a", 7)
    with pytest.raises(TypeError, match="article"):
        Share("1", None, 7).checked()
    with pytest.raises(TypeError, match="article"):
        Trending(embedded, "t").retract(Share("1", None, 7))
