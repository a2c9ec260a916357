"""Lettering that a browser really sets stays on the card, and clear of other lettering."""

import pytest

from helpers._system import lessons
from helpers.cli._notebooks import code_cells, read_notebook
from helpers.lab.diagrams._drawing import SMALL, Drawing
from tests.browser.driver import chromium, need_browser

pytestmark = pytest.mark.thorough

FAULTS = """svg => {
    const card = svg.getBoundingClientRect(), faults = [];
    const texts = [...svg.querySelectorAll('text')]
        .map(node => [node, node.getBoundingClientRect()]);
    texts.forEach(([node, a], index) => {
        if (node.getAttribute('font-size') < SMALL) faults.push('small: ' + node.textContent);
        if (a.left < card.left || a.right > card.right
            || a.top < card.top || a.bottom > card.bottom)
            faults.push('off the card: ' + node.textContent);
        for (const [other, b] of texts.slice(0, index))
            if (Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
                && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 4)
                faults.push(`overlap: ${other.textContent} and ${node.textContent}`);
    });
    return faults;
}""".replace("SMALL", str(SMALL))


@pytest.fixture(scope="module")
def faults_in(pytestconfig):
    need_browser(pytestconfig)
    from playwright.sync_api import sync_playwright

    with (
        sync_playwright() as playwright,
        chromium(playwright) as browser,
    ):
        page = browser.new_page()

        def faults(svg):
            page.set_content(svg)
            return page.locator("svg").evaluate(FAULTS)

        yield faults


@pytest.mark.parametrize("lesson", lessons(), ids=lambda path: path.stem)
def test_diagrams_are_legible(lesson, faults_in):
    outputs = [output for cell in code_cells(read_notebook(lesson)) for output in cell.outputs]
    pictures = [
        out.data["image/svg+xml"] for out in outputs if "image/svg+xml" in out.get("data", {})
    ]
    assert pictures
    assert [fault for svg in pictures for fault in faults_in(svg)] == []


def test_each_fault_is_seen(faults_in):
    drawing = Drawing("Faults", 60, alt="Faults")
    drawing.text(430, 10, "too far right")
    drawing.text(100, 30, "one")
    drawing.text(104, 32, "two", size=9)
    assert [fault.split(":")[0] for fault in faults_in(drawing.svg)] == [
        "off the card",
        "small",
        "overlap",
    ]
