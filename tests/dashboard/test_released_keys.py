"""Keys that version 0.1.0 wrote, saved as [name, milliseconds to live, DUMP] from Redis 7.0."""

import json
from datetime import UTC, date, datetime
from pathlib import Path

import pytest

from helpers.checkins import CheckIns, DenseIds
from helpers.dashboard import Dashboard
from helpers.hits import PathCounts
from helpers.visitors import Visitors
from tests.support.stored import stored_keys

NOON = datetime(2026, 3, 2, 12, tzinfo=UTC)


@pytest.fixture
def old(real):
    for name, ttl, dump in json.loads(Path(__file__).with_name("keys_of_0.1.0.json").read_bytes()):
        real.restore(name, ttl, bytes.fromhex(dump))
    return real


@pytest.mark.parametrize(("name", "keep_days"), [("kept", None), ("brief", 30)])
def test_a_dashboard_opens_whole_and_carries_on(old, name, keep_days):
    game = Dashboard(old, name, "Europe/Oslo", keep_days=keep_days, clock=NOON.timestamp)
    assert game.read() == (NOON.date(), 2, 2, [("ada", 70, 1)], 2)
    assert game.checkins.users(NOON.date()) == [7, 262_150]
    assert game.checkins.streak(7, date(2026, 3, 3)) == 2
    assert game.visitors.count("/shop", NOON.date()) == 1
    game.visit("7")
    assert (game.order(order_id="A"), game.check_in(7), game.score("ada", 1)) == (2, False, 71)
    assert (game.order(order_id="B"), game.check_in(8), game.read().visitors) == (3, True, 2)


@pytest.mark.parametrize(("name", "keep_days"), [("kept", 30), ("brief", None), ("brief", 1)])
def test_their_lifetime_is_not_changed_by_accident(old, name, keep_days):
    keys = stored_keys(old)
    for write in (
        lambda: Visitors(old, name, keep_days=keep_days).add("/", "bo", NOON),
        lambda: CheckIns(old, name, keep_days=keep_days).mark(8, NOON),
        lambda: Dashboard(old, name, keep_days=keep_days).order(NOON),
    ):
        with pytest.raises(ValueError, match="take_over"):
            write()
    assert stored_keys(old) == keys


def test_numbers_and_paths_carry_on(old):
    assert DenseIds(old, "players").assign_many([7, "bo", "ada"]) == [1, 2, 0]
    paths = PathCounts(old, "site", 2)
    assert paths.add("/a") == 4
    assert paths.top(5) == ([("/a", 4, 1), ("/c", 2, 2)], 1)
