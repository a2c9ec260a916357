import pytest

from helpers.lab._clock import Clock
from helpers.sketch import Share, SketchedTrending
from tests.support.stored import stored_keys

START, DAY = Clock()(), 86_400
GOOD_SHARES = [Share(str(i), "a", START) for i in range(300)]
GOOD_COUNTS = {f"a{i}": 1 for i in range(300)}


@pytest.mark.parametrize(
    ("argument", "value"),
    [
        ("name", ""),
        ("windows", (300,)),
        ("windows", (8 * DAY,)),
        ("windows", DAY),
        ("clock", 5),
        ("width", 0),
        ("width", 250_001),
        ("depth", 9),
        ("depth", True),
        ("candidates", 0),
        ("horizon", 0),
        ("skew", -1),
    ],
)
def test_a_bad_setting_is_named(embedded, argument, value):
    with pytest.raises((TypeError, ValueError), match=argument):
        SketchedTrending(embedded, **{"name": "t", argument: value})


@pytest.mark.parametrize(
    ("method", "args", "message"),
    [
        ("record", [[*GOOD_SHARES, Share("x", "", START)]], r"shares\[300\]: article"),
        ("record", [GOOD_SHARES[0]], "list of shares"),
        ("record_counts", ["", GOOD_COUNTS, START], "batch_id"),
        ("record_counts", ["b", ["a"], START], "counts must map"),
        ("record_counts", ["b", {**GOOD_COUNTS, 7.5: 1}, START], "article in counts"),
        ("record_counts", ["b", {**GOOD_COUNTS, "z": -1}, START], r"counts\['z'\]"),
        ("record_counts", ["b", {"z": 2**32}, START], r"counts\['z'\]"),
        ("record_counts", ["b", {"z": 1.5}, START], r"counts\['z'\]"),
        ("record_counts", ["b", GOOD_COUNTS, float("nan")], "at must"),
        ("top", [3600], "window"),
        ("top", [DAY, 251], "n must be from 0 to 250"),
        ("count", [DAY, None], "article"),
    ],
)
def test_a_bad_call_is_named_and_writes_nothing(embedded, clock, method, args, message):
    with pytest.raises((TypeError, ValueError), match=message):
        getattr(SketchedTrending(embedded, "t", clock=clock), method)(*args)
    assert stored_keys(embedded) == []


def test_times_in_milliseconds_count_nothing(r, clock):
    board = SketchedTrending(r, "t", clock=clock)
    assert board.record([Share("1", "a", START * 1000)]) == ["future"]
    assert board.record_counts("b", {"a": 1}, START * 1000) == "future"
    with pytest.raises(ValueError, match="milliseconds"):
        SketchedTrending(r, "t", clock=lambda: START * 1000).record(GOOD_SHARES)
    assert stored_keys(r) == ["ks:sketch:{t}:options"]
