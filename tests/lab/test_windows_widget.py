"""The three boards of lesson 6."""

import re

import pytest

from helpers.lab import Clock, story
from helpers.lab.widgets.windows import scrub
from helpers.trending import BucketedTrending, Share, Trending

MIDNIGHT = Clock()()


def boards(panel):
    tables = re.findall(r"<table.*?</table>", panel.view.value)
    rows = [re.findall(r"<td[^>]*>(.*?)</td><td[^>]*>(.*?)</td>", table) for table in tables]
    return [[(article, int(count)) for article, count in board] for board in rows]


@pytest.mark.parametrize(
    ("design", "reference"), [("running totals", Trending), ("buckets", BucketedTrending)]
)
def test_the_boards_are_those_that_redis_gives(embedded, design, reference):
    shares = [Share(*share[:3]) for share in story.shares(per_day=600)]
    panel, clock = scrub(shares), Clock()
    trending = reference(embedded, "day", clock=clock)
    panel.controls[1].value = design
    for time in ["03:07", "14:15", "15:14", "23:59"]:
        before = clock()
        clock.advance_to(f"2026-03-02 {time}")
        trending.record([share for share in shares if before < share.at <= clock()])
        panel.controls[0].value = time
        expected = [trending.top(window, 5) for window in trending.windows]
        assert boards(panel) == [[entry[:2] for entry in board] for board in expected]


def test_a_window_holds_its_last_second_but_not_the_one_before_its_first():
    shares = [Share("a", "old", MIDNIGHT), Share("b", "new", MIDNIGHT + 300)]
    assert boards(scrub(shares, "00:05"))[0] == [("new", 1)]


def test_names_stay_text():
    shown = scrub([Share("a", "<script>", MIDNIGHT)], "00:01").view.value
    assert shown.count("&lt;script&gt;") == 3
    assert "<script>" not in shown


def test_bad_arguments_are_named():
    with pytest.raises(ValueError, match="shares is empty"):
        scrub([])
    with pytest.raises(ValueError, match="time must be from"):
        scrub([Share("a", "eels", MIDNIGHT)], "25:00")
