"""The manual's pages and the lessons, as the tests of the docs read them."""

import json
import re
from functools import cache
from pathlib import Path
from urllib.parse import quote

from helpers._system import lessons

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\[([^]]*)\]\(([^)\s]+)\)")
COUNTS = ["one", "two", "three", "four", "five", "six"]
ESTIMATE = re.compile(
    r"takes (?:(?P<count>\w+) sittings? of )?(?:about )?(?:\d+ to )?(?P<length>\d+) minutes"
)


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(text, *languages):
    return [
        re.sub(f"^{indent}", "", body, flags=re.MULTILINE)
        for indent, language, body in FENCE.findall(text)
        if language in languages
    ]


def prose(text):
    return FENCE.sub("", text)


def rows(text):
    """The cells of each row of every table in the text, without the tables' heads."""
    bodies = re.findall(r"^\| ---.*\n((?:\|.*\n?)+)", text, re.MULTILINE)
    lines = "".join(bodies).splitlines()
    return [[cell.strip() for cell in line[1:-1].split("|")] for line in lines]


@cache
def cells(notebook, kind):
    found = json.loads(read(notebook))["cells"]
    return ["".join(cell["source"]) for cell in found if cell["cell_type"] == kind]


def sections(path):
    """Each heading of a page or notebook, with the prose under it."""
    text = "\n\n".join(cells(path, "markdown")) if path.suffix == ".ipynb" else read(path)
    _, *parts = re.split(r"^#+ (.*)$", prose(text), flags=re.MULTILINE)
    return list(zip(parts[::2], parts[1::2], strict=True))


def anchor(path, heading):
    """Jupyter and GitHub keep a notebook's heading as it is, and simplify a Markdown page's."""
    text = heading.replace("`", "").replace(" ", "-")
    if path.suffix == ".ipynb":
        return quote(text, safe="?/:@!$&'*+,;=")
    return re.sub(r"[^\w-]", "", text.lower())


def lesson_link(lesson, heading=None):
    """The link from a page in docs/, with the lesson's number as its text."""
    fragment = f"#{anchor(lesson, heading)}" if heading else ""
    return f"[{int(lesson.name[:2])}](../notebooks/{lesson.name}{fragment})"


def minutes_stated(opening):
    """Three sittings of 15 to 20 minutes make 60: a schedule must allow the longer time."""
    found = ESTIMATE.search(" ".join(opening.split()))
    assert found, f"No estimate of the time in: {opening[:60]}"
    return (COUNTS.index(found["count"] or "one") + 1) * int(found["length"])


def minutes():
    """Each lesson's own estimate of its length, by the lesson's number."""
    return [minutes_stated(cells(lesson, "markdown")[0]) for lesson in lessons()]
