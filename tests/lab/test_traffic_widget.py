"""The traffic shaper of lesson 5."""

import re

from helpers.lab.widgets.traffic import shape_traffic


def totals(panel):
    """For each limiter: allowed, most in 60 s, and refused from the trickle and each burst."""
    rows = re.findall(r"<tr.*?</tr>", panel.view.value)[1:]
    cells = [re.findall(r"<td[^>]*>(.*?)</td>", row) for row in rows]
    return {name: [int(number) for number in numbers] for name, *numbers in cells}


def test_two_bursts_around_a_minutes_end_fool_the_fixed_window(embedded):
    panel = shape_traffic(embedded)
    assert totals(panel) == {
        "Fixed window": [20, 20, 0, 0, 0],
        "Sliding window log": [10, 10, 0, 0, 10],
        "Sliding window counter": [10, 10, 0, 0, 10],
        "Token bucket": [11, 11, 0, 0, 9],
    }
    assert panel.view.value.count("<circle") == 51
    assert embedded.keys() == []


def test_moving_a_slider_and_back_gives_the_same_picture(embedded):
    panel = shape_traffic(embedded)
    before = panel.view.value
    panel.controls[3].value = 114
    assert totals(panel)["Sliding window counter"] == [19, 19, 0, 0, 1]
    panel.controls[3].value = 65
    assert panel.view.value == before


def test_no_traffic_and_then_traffic_at_the_limit(embedded):
    panel = shape_traffic(embedded)
    panel.controls[1].value = 0
    assert set(map(tuple, totals(panel).values())) == {(0, 0, 0, 0, 0)}
    panel.controls[0].value = 10
    refused = {name: row[2] for name, row in totals(panel).items()}
    assert refused.pop("Sliding window counter") > 0
    assert set(refused.values()) == {0}
