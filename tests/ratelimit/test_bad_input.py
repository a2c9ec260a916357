"""A bad argument is named, and nothing is written."""

import pytest

from helpers._backends import embedded_client
from helpers.lab import Clock
from helpers.ratelimit import AllOf, FixedWindow, SlidingLog, TokenBucket

BAD = {
    "name": ["", None, "x" * 513],
    "limit": [0, -1, 1.5, True, "10", 10**15 + 1],
    "per": [0, -1, 0.0001, float("nan"), float("inf"), "60", 4e8],
    "clock": [5, lambda: float("nan"), lambda: 1.7e12, lambda: "noon"],
    "on_error": ["open", None],
    "identity": ["", 7.5, True, None, b"ada", "x" * 513, "\ud800"],
    "cost": [-1, 0, 0.5, True, "1", None, float("nan")],
}


@pytest.mark.parametrize(
    ("argument", "value"), [(a, v) for a in BAD for v in BAD[a]], ids=lambda v: ascii(v)[:16]
)
def test_a_bad_argument(embedded, argument, value):
    # Failing open must not hide a mistake.
    settings = {"name": "api", "limit": 10, "per": 60, "on_error": "allow"}
    call = {"identity": "ada", "cost": 1}
    (call if argument in call else settings)[argument] = value
    with pytest.raises((ValueError, TypeError), match=argument):
        TokenBucket(embedded, **settings).hit(**call)
    assert embedded.keys() == []


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"name": "other"}, "same name"),
        ({"clock": Clock()}, "same clock"),
        ({"on_error": "allow"}, "same on_error"),
        ({"r": embedded_client()}, "same client"),
        ({"per": 60}, "same algorithm and period"),
    ],
)
def test_limits_that_cannot_be_checked_together(embedded, change, message):
    second = SlidingLog(**{"r": embedded, "name": "api", "limit": 1, "per": 1, **change})
    with pytest.raises(ValueError, match=message):
        AllOf(SlidingLog(embedded, "api", 5, 60), second)


def test_all_of_takes_some_limiters(embedded):
    with pytest.raises(ValueError, match="1 to 16"):
        AllOf()
    with pytest.raises(TypeError, match="not list"):
        AllOf([FixedWindow(embedded, "api", 5, 60)])
