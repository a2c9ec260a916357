"""Stopping, coming back, going back a cell and changing one's mind, in lesson 1."""

import json

import pytest

from helpers._system import lessons
from tests.browser.driver import jupyterlab, need_browser
from tests.browser.learner import Learner
from tests.support.command import keeping_score

pytestmark = [pytest.mark.thorough, pytest.mark.timeout(900)]
LESSON = f"notebooks/{lessons()[1].name}"


def test_a_learner_stops_half_way_and_finishes_the_next_day(pytestconfig, tmp_path):
    need_browser(pytestconfig)
    with jupyterlab(tmp_path) as lab, lab.open(LESSON) as notebook:
        learner = Learner(notebook)
        around, ties = learner.position_of("how_many.reveal"), learner.position_of("who_leads.rev")
        learner.select(0)
        learner.work_until(ties + 1)
        change_an_answer_and_go_back(learner, around)
        for _ in range(3):  # Saves that overlap must not be taken for someone else's edit.
            learner.keys.press("ControlOrMeta+s")
        saved = lab.server.folder / LESSON
        while "ks-out-of-step" not in saved.read_text(encoding="utf-8"):
            notebook.settle()
        assert notebook.page.locator(".jp-Dialog").count() == 0

    with jupyterlab(tmp_path) as lab, lab.open() as notebook:
        learner = Learner(notebook)
        begins = learner.tagged("sitting")[1]
        assert notebook.path() == LESSON
        assert "at sitting 2" in lab.server.output()
        assert_in_view(learner.node(begins))
        assert learner.output(learner.position_of("who_leads =")).get_by_text("Predict:").count()
        assert notebook.dead_widgets() == []

        [refusal] = learner.run(ties).strip().splitlines()
        assert "under “Pages, and the players around you”" in refusal
        learner.select(begins)
        learner.work_until(len(learner.cells))
        assert notebook.page.locator(".ks-out-of-step").count() == 0
        type_into_the_controls(learner)
        assert "under “Pages, and" in learner.run(ties)

    assert "5 of 5  ●●●●●" in keeping_score("progress", lab.server.folder)
    bookmark = json.loads((lab.server.folder / ".keeping-score/bookmark.json").read_text())
    assert bookmark == {"version": 1, "lesson": LESSON, "sitting": 3}


def assert_in_view(node):
    from playwright.sync_api import expect

    expect(node).to_be_in_viewport(timeout=60_000)


def change_an_answer_and_go_back(learner, reveal):
    question = learner.output(learner.position_of("how_many ="))
    assert "You predicted it" in learner.output(reveal).inner_text()
    question.get_by_role("button", name="4").click()
    learner.output(reveal).get_by_text("You predicted: 4").wait_for()
    # `around` has been mended since, and a later question has been asked.
    again = learner.run(reveal)
    assert "The experiment says: 5" in again
    assert "You predicted: 4" in again
    assert "not what the text describes, because a cell has run twice" in again


def type_into_the_controls(learner):
    widget = learner.page.locator(".ks-widget")
    cells = learner.page.locator(".jp-Cell").count()
    widget.locator("select").focus()
    learner.keys.type("rosa")
    widget.get_by_text("Around rosa", exact=True).wait_for()
    assert learner.page.locator(".jp-Cell").count() == cells
    for typed, shown in [("12", "Page 12 of"), ("-1", "a whole number from 1 to 26")]:
        widget.locator("b").first.click()
        widget.locator(".ks-typed input").click()
        learner.keys.type(f"{typed}\n")
        widget.get_by_text(shown).wait_for()
