"""The live board of lesson 2."""

import re

from helpers.lab.widgets.awards import award_points


def press(panel, player, label):
    panel.controls[0].value = player
    next(control for control in panel.controls if control.description == label).click()
    return " ".join(re.sub(r"<[^>]*>", " ", panel.view.value).split())


def test_a_button_writes_to_redis_and_shows_who_moved(embedded):
    embedded.zadd("cup", {"ada": 100, "ben": 90, "cleo": 60})
    shown = press(award_points(embedded, "cup"), "cleo", "+50")
    assert embedded.zscore("cup", "cleo") == 110
    assert "ZINCRBY cup 50 cleo → &quot;110&quot;" in shown
    assert shown.endswith("1 cleo 110 ▲ 2 2 ada 100 ▼ 1 3 ben 90 ▼ 1")


def test_a_newcomer_starts_from_zero_on_an_empty_board(embedded):
    assert press(award_points(embedded, "cup"), "newcomer", "-50").endswith("1 newcomer -50 new")


def test_names_stay_text(embedded):
    embedded.zadd("<i>", {"<script>": 1})
    panel = award_points(embedded, "<i>")
    assert press(panel, "<script>", "+10").count("&lt;script&gt;") == 2
    assert "<i>" not in panel.view.value
