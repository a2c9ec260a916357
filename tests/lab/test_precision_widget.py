"""The precision widget of lesson 4."""

import math
import re
from statistics import fmean
from xml.etree import ElementTree

import pytest

from helpers.hyperloglog import HyperLogLog
from helpers.lab.widgets.precision import TRIALS, _errors, _strip, tune_precision


def figures(panel):
    return re.findall(r"<td[^>]*>([^<]*)</td>", panel.view.value)


def typical(errors):
    return math.sqrt(fmean(error**2 for error in errors))


def test_four_times_the_bytes_halves_the_error():
    panel = tune_precision()
    assert figures(panel)[:3] == ["1,024", "768", "3.25%"]
    panel.controls[0].value = 8
    assert figures(panel)[:3] == ["256", "192", "6.50%"]


def test_a_larger_crowd_gives_new_trials_in_the_same_space():
    panel = tune_precision()
    before = figures(panel)
    panel.controls[1].value = 1_000_000_000
    assert figures(panel)[:3] == before[:3]
    assert figures(panel)[3:] != before[3:]


def test_the_picture_agrees_with_the_table():
    panel = tune_precision()
    beyond = int(figures(panel)[3].split()[0])
    assert panel.view.value.count('fill="#d55e00"') == 2 * beyond > 0
    assert panel.view.value.count("<circle") == 2 * (TRIALS - beyond)


@pytest.mark.parametrize("visitors", [100_000, 1_000_000_000])
def test_simulated_sketches_have_the_standard_error(visitors):
    assert typical(_errors(10, visitors)) == pytest.approx(HyperLogLog(10).standard_error, rel=0.25)


def test_simulated_sketches_are_as_wrong_as_real_ones():
    errors = []
    for trial in range(TRIALS):
        sketch = HyperLogLog(9)
        sketch.update(f"{trial}:{number}" for number in range(1_000))
        errors.append(sketch.count() / 1_000 - 1)
    assert typical(_errors(9, 1_000)) == pytest.approx(typical(errors), rel=0.3)


def test_a_title_stays_text():
    title = '<script>"&'
    picture = ElementTree.fromstring(_strip(title, [0.0], 0.01, 0.04))
    assert picture.get("aria-label") == picture.find("text").text == title
