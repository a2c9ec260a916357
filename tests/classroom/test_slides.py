"""A lecture from each lesson, and one of them in a browser that has no network."""

import re

import pytest

from helpers._system import lessons, number_of
from helpers.classroom._slides.deck import deck
from helpers.cli._notebooks import read_notebook
from tests.browser.driver import chromium, need_browser
from tests.support.command import keeping_score
from tests.support.lesson_rules import WHY, tagged


def slides_of(lesson):
    """Each slide as (what is on the screen, its notes)."""
    slides = []
    for cell in deck(read_notebook(lesson), number_of(lesson)).cells:
        kind = cell.metadata.get("slideshow", {}).get("slide_type")
        slides += [["", ""]] if kind == "slide" else []
        slides[-1][kind == "notes"] += cell.source + str(cell.get("outputs", ""))
    return slides


@pytest.mark.parametrize("lesson", lessons(), ids=lambda path: path.stem)
def test_each_answer_follows_its_question_and_no_picture_or_explanation_is_lost(lesson):
    notebook, slides = read_notebook(lesson), slides_of(lesson)
    screens, notes = zip(*slides, strict=True)
    questions = [n for n, screen in enumerate(screens) if "<b>Predict:</b>" in screen]
    answers = [n for n, screen in enumerate(screens) if "The experiment says" in screen]
    whys = [cell.source for cell in notebook.cells if cell.source.startswith(WHY)]
    assert len(questions) == sum("predict(" in cell.source for cell in notebook.cells) > 0
    assert answers == [n + 1 for n in questions]
    for answer, why in zip(answers, whys, strict=True):
        assert re.match(r"\s*([^[\n]{0,40})", why.removeprefix(WHY))[1] in notes[answer]
    assert "".join(screens).count("image/svg+xml;base64") >= len(tagged(notebook, "diagram"))


def test_an_unknown_lesson_is_refused_before_anything_is_written(tmp_path):
    said = keeping_score("slides", "01", "99", "--out", tmp_path / "out", exit_code=2)
    assert "No lesson is called '99'" in said
    assert not (tmp_path / "out").exists()


@pytest.mark.thorough
def test_a_lecture_runs_with_no_network_and_every_slide_fits(pytestconfig, tmp_path):
    need_browser(pytestconfig)
    from playwright.sync_api import sync_playwright

    keeping_score("slides", "05", "--out", tmp_path)
    [path] = tmp_path.glob("*.html")
    with sync_playwright() as playwright, chromium(playwright) as browser:
        page, trouble = browser.new_context(offline=True).new_page(), []
        page.on("requestfailed", lambda request: trouble.append(request.url))
        page.on("pageerror", trouble.append)
        page.goto(path.as_uri())
        page.locator(".reveal.ready").wait_for()
        count = len(slides_of(lessons()[5]))
        for _ in range(count - 1):
            page.keyboard.press("ArrowRight")
            assert page.evaluate("Reveal.getCurrentSlide().scrollHeight") <= 720
        assert page.evaluate("Reveal.isLastSlide() && Reveal.getTotalSlides()") == count
        page.keyboard.press("Home")
        page.keyboard.press("ArrowRight")
        with page.expect_popup() as speaker:
            page.keyboard.press("s")
        speaker.value.get_by_text("you will be able to").wait_for()
        assert trouble == []
