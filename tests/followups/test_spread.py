"""A hot article, spread over lanes."""

import random

import pytest

from helpers.followups import Receipts, SpreadTrending
from helpers.trending import Entry, Share, Trending


def boards(r, clock, windows=(10, 100)):
    main, *lanes = (Trending(r, f"news-{n}", windows, clock) for n in range(5))
    return main, lanes


def test_it_answers_as_one_board_would(any_client, clock):
    hot = {"a": clock() + 5, "b": clock() + 20}
    spread = SpreadTrending(*boards(any_client, clock), hot)
    reader = SpreadTrending(*boards(any_client, clock))
    plain, rng = Trending(any_client, "plain", (10, 100), clock), random.Random(4)
    for turn in range(12):
        times = [clock() + rng.choice([0, 0, 3, -9, -100, 61]) for _ in range(12)]
        batch = [Share(f"{turn}-{n}", rng.choice("aabcde"), at) for n, at in enumerate(times)]
        batch += batch[:2]
        assert spread.record(batch) == plain.record(batch)
        assert spread.retract(batch[0]) == plain.retract(batch[0])
        clock.advance(rng.choice([1, 4, 9]))
        window, n = rng.choice([10, 100]), rng.choice([0, 1, 2, 9])
        assert reader.top(window, n) == plain.top(window, n)
        assert reader.count(window, "a") == plain.count(window, "a")


def test_an_article_that_leads_on_no_board_can_lead_overall(r, clock):
    main, lanes = boards(r, clock)
    spread = SpreadTrending(main, lanes, {"viral": clock()})
    articles = ["viral"] * 40 + ["steady"] * 30
    spread.record(Share(f"s{n}", article, clock()) for n, article in enumerate(articles))
    assert max(lane.count(10, "viral") for lane in lanes) < 30
    assert spread.top(10, 1) == [Entry("viral", 40, 1)]


def test_a_share_from_before_the_switch_is_found_after_it(r, clock):
    share = Share("s1", "viral", clock())
    SpreadTrending(*boards(r, clock)).record([share])
    clock.advance(5)
    spread = SpreadTrending(*boards(r, clock), {"viral": clock()})
    receipts = Receipts(r, "news", spread, clock)
    assert receipts.record("ada", share) == "duplicate"
    assert receipts.record("ada", Share("s2", "viral", clock())) == "counted"
    assert (receipts.unshare("ada", "viral"), spread.count(100, "viral")) == (2, 0)


def test_other_lanes_would_miss_shares_and_are_refused(r, clock):
    (main, lanes), hot, share = boards(r, clock), {"viral": 0}, Share("s1", "viral", clock())
    SpreadTrending(main, lanes, hot).record([share])
    for others in (lanes[:2], lanes[::-1]):
        second = SpreadTrending(main, others, hot)
        with pytest.raises(ValueError, match="in use with lanes=news-1,news-2,news-3,news-4"):
            second.record([Share("s2", "cold", clock()), share])
        for call, args in [("retract", [share]), ("top", [10]), ("count", [10, "viral"])]:
            with pytest.raises(ValueError, match="in use with lanes"):
                getattr(second, call)(*args)
    assert SpreadTrending(main, lanes).top(10) == [Entry("viral", 1, 1)]


@pytest.mark.thorough
def test_a_hundred_thousand_shares_in_a_minute_divide_evenly(real, clock):
    main, lanes = boards(real, clock, windows=[300])
    spread = SpreadTrending(main, lanes, {"viral": clock()})
    for first in range(0, 100_000, 2000):
        clock.advance(1.2)
        spread.record(Share(f"s{n}", "viral", clock()) for n in range(first, first + 2000))
    assert spread.top(300) == [Entry("viral", 100_000, 1)]
    assert all(24_000 < lane.count(300, "viral") < 26_000 for lane in lanes)
