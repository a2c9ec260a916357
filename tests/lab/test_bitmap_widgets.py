"""The bit grid and the cohort heat map of lesson 3."""

import re
from datetime import timedelta

import pytest

from helpers.checkins import CheckIns
from helpers.lab import story
from helpers.lab.widgets.bits import bit_grid
from helpers.lab.widgets.cohorts import retention

MONDAY = story.START.date()


def words(panel):
    return " ".join(re.sub(r"<[^>]*>", " ", panel.view.value).split())


def test_flipping_a_bit_writes_it_and_clearing_it_frees_nothing(embedded):
    panel = bit_grid(embedded, "day")
    offset, flip, *_ = panel.controls
    assert "STRLEN day → 0" in words(panel)
    offset.value = 16  # This makes a byte that is not UTF-8.
    flip.click()
    assert embedded.getbit("day", 16) == 1
    assert "[16] 17 18 19 20 21 22 23 10000000 byte 3" in words(panel)
    assert re.findall(r'bold">\[?(\d+)', panel.view.value) == ["16"]
    flip.click()
    assert "SETBIT day 16 0 → 1 STRLEN day → 3" in words(panel)


def test_the_range_counts_bytes_or_bits(embedded):
    for offset in (10, 20, 30):
        embedded.setbit("day", offset, 1)
    panel = bit_grid(embedded, "day")
    _, _, start, end, unit = panel.controls
    assert "1 2 BYTE → 2 That range is offsets 8 to 23" in words(panel)
    start.value, end.value, unit.value = 18, 29, "BIT"
    assert "18 29 BIT → 1" in words(panel)
    assert panel.view.value.count("#e69f00") == 12
    start.value = 30
    assert "30 29 BIT → 0 That range starts after it ends" in words(panel)


def test_a_key_stays_text(embedded):
    panel = bit_grid(embedded, "<script>")
    panel.controls[1].click()
    assert panel.view.value.count("&lt;script&gt;") == 3
    assert "<script>" not in panel.view.value


@pytest.fixture
def heat_map(embedded):
    came, joined = CheckIns(embedded, "came"), CheckIns(embedded, "joined", group="came")
    joined.mark_many(range(4), story.START)
    for later, ids in enumerate([range(4), [0, 1], [0, 99]]):
        came.mark_many(ids, story.START + timedelta(days=later))
    return retention(came, joined, MONDAY, days=7)


def test_the_heat_map_leaves_empty_cohorts_blank(heat_map):
    assert "Mon 2 Mar 4 100% 50% 25% 0% 0% 0% 0% Tue 3 Mar 0 Wed" in words(heat_map)


def test_the_heat_map_follows_its_controls(heat_map):
    period, show, outlined = heat_map.controls
    outlined.value = MONDAY + timedelta(days=2)
    assert re.findall(r'bold">([^<]*)', heat_map.view.value) == ["25%"]
    period.value, show.value = 3, "players"
    assert words(heat_map).endswith("+0 +1 Mon 2 Mar 4 4 0 Thu 5 Mar 0")


def test_days_that_have_not_come_are_blank(embedded):
    came = CheckIns(embedded, "came")
    came.mark(1, story.START + timedelta(days=5))
    assert "Sat 7 Mar 1 100% 0% Sun 8 Mar" in words(retention(came, came, MONDAY, days=7))
