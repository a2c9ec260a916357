"""A bad argument is named, and nothing is written."""

from itertools import repeat

import pytest

from helpers.followups import BoundedTrending, Receipts, SpamFilter, SpreadTrending, network_top
from helpers.trending import Share, Trending

GOOD = Share("s1", "eels", 1000)


def board(r, name="news", **options):
    return Trending(r, name, clock=lambda: 1000, **options)


def receipts(r, clock=lambda: 1000):
    return Receipts(r, "news", board(r), clock)


def spread(r, hot=None):
    return SpreadTrending(board(r), [board(r, "lane")], hot)


CALLS = [
    ("name", lambda r: Receipts(r, "", board(r))),
    ("board", lambda r: Receipts(r, "news", "news")),
    ("clock", lambda r: receipts(r, clock=5)),
    ("milliseconds", lambda r: receipts(r, clock=lambda: 1.7e12).record("ada", GOOD)),
    ("user", lambda r: receipts(r).record(7.5, GOOD)),
    ("share", lambda r: receipts(r).record("ada", ("s1", "eels", 1000))),
    ("article", lambda r: receipts(r).unshare("ada", None)),
    ("receipts", lambda r: network_top(board(r), ["ada"], 300)),
    ("users", lambda r: network_top(receipts(r), "ada", 300)),
    ("users", lambda r: network_top(receipts(r), repeat("ada"), 300)),
    ("user", lambda r: network_top(receipts(r), [["ada"]], 300)),
    ("window", lambda r: network_top(receipts(r), ["ada"], 301)),
    ("^n must", lambda r: network_top(receipts(r), ["ada"], 300, -1)),
    ("pace", lambda r: SpamFilter(r, "news", pace=201)),
    ("per", lambda r: SpamFilter(r, "news", per=0.5)),
    ("repeats", lambda r: SpamFilter(r, "news", repeats=0)),
    ("user", lambda r: SpamFilter(r, "news").judge("", GOOD)),
    ("^at must", lambda r: SpamFilter(r, "news").judge("ada", GOOD._replace(at=float("nan")))),
    ("capacity", lambda r: BoundedTrending(r, "news", capacity=0)),
    (r"shares\[1\]", lambda r: BoundedTrending(r, "news", lambda: 1000).record([GOOD, None])),
    ("window", lambda r: BoundedTrending(r, "news").top(300)),
    ("lanes", lambda r: SpreadTrending(board(r), [])),
    ("lanes", lambda r: SpreadTrending(board(r), 4)),
    ("lanes", lambda r: SpreadTrending(board(r), [r])),
    ("named unlike", lambda r: SpreadTrending(board(r), [board(r)])),
    ("windows", lambda r: SpreadTrending(board(r), [board(r, "lane", windows=[5])])),
    ("hot", lambda r: spread(r, ["eels"])),
    ("hot", lambda r: spread(r, {"eels": "now"})),
    ("hot", lambda r: spread(r, {f"a{n}": 0 for n in range(101)})),
    (r"shares\[1\]", lambda r: spread(r, {"eels": 0}).record([GOOD, GOOD._replace(id="")])),
]


@pytest.mark.parametrize(("named", "call"), CALLS)
def test_a_bad_argument_is_named_and_nothing_is_written(embedded, named, call):
    with pytest.raises((TypeError, ValueError), match=named):
        call(embedded)
    assert embedded.keys() == []
