"""Each page's Python blocks run from top to bottom, with `r` an embedded client."""

from importlib.util import find_spec

import pytest

from tests.docs.pages import FENCE, PAGES, blocks, read
from tests.support.programs import need


def examples(page):
    """The page with all but its Python blanked out, so that a traceback has its line numbers."""
    text = read(page)
    lines = [""] * (text.count("\n") + 1)
    for fence in FENCE.finditer(text):
        for block in blocks(fence[0], "python"):
            first = text.count("\n", 0, fence.start()) + 1
            lines[first : first + block.count("\n")] = block.splitlines()
    return "\n".join(lines)


def run(page, r):
    exec(compile(examples(page), str(page), "exec"), {"__name__": "example", "r": r})


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(read(page), "python")], ids=lambda page: page.name
)
def test_examples_run(page, embedded, tmp_path, monkeypatch, pytestconfig):
    if "connect_kafka" in examples(page):
        need(pytestconfig, find_spec("confluent_kafka"), "confluent-kafka")
    monkeypatch.chdir(tmp_path)
    run(page, embedded)


def test_a_false_example_fails_at_its_line(embedded, tmp_path):
    page = tmp_path / "page.md"
    text = "# A\n\n```python\nr.set('n', 1)\n```\n\n```python\nassert r.get('n') == '2'\n```\n"
    page.write_text(text, encoding="utf-8")
    with pytest.raises(AssertionError) as failure:
        run(page, embedded)
    assert failure.traceback[-1].lineno + 1 == 8
