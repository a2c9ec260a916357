from datetime import UTC, datetime

import pytest

from helpers.lab import Clock

NOON = datetime(2026, 3, 2, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    "start", [NOON, NOON.timestamp(), "2026-03-02 12:00", "2026-03-02T07:00-05:00"]
)
def test_a_clock_starts_where_it_is_told(start):
    assert Clock(start).now() == NOON


def test_advance_to_never_goes_back():
    clock = Clock(100)
    clock.advance(0.5)
    clock.advance_to(50)
    assert clock() == 100.5
    clock.advance_to(200)
    assert clock() == 200


@pytest.mark.parametrize("bad", ["soon", NOON.replace(tzinfo=None), None, float("nan")])
def test_a_bad_start_is_named(bad):
    with pytest.raises((TypeError, ValueError), match="start"):
        Clock(bad)


def test_advance_refuses_to_go_back():
    with pytest.raises(ValueError, match="seconds"):
        Clock().advance(-1)
