"""Every lesson, in a real browser, launched by the real `keeping-score start`."""

from itertools import pairwise

import pytest
from nbformat.v4 import new_code_cell, new_notebook

from helpers._system import lessons
from helpers.cli._notebooks import WIDGET_VIEW, notebook_bytes, read_notebook
from tests.browser.driver import jupyterlab, need_browser
from tests.browser.learner import Learner
from tests.browser.widgets import unresponsive
from tests.support.lesson_rules import shows

pytestmark = [pytest.mark.thorough, pytest.mark.timeout(900)]

FAULTY_WIDGETS = """
from ipywidgets import HTML, Dropdown, IntSlider
from helpers.lab.widgets._static import StaticBox

def show(control, on_change):
    view = HTML("start").add_class("ks-view")
    control.observe(lambda change: on_change(view, change.new), "value")
    display(StaticBox([control, view], "", "", "ks-widget"))

def echo(view, value):
    view.value = str(value)

show(IntSlider(description="sound"), echo)
show(Dropdown(options=[1, 2], description="sound"), echo)
show(IntSlider(description="deaf"), lambda view, value: None)
show(IntSlider(description="crashes"), lambda view, value: 1 / 0)
"""


@pytest.fixture(scope="module")
def lab(pytestconfig, tmp_path_factory):
    need_browser(pytestconfig)
    with pytest.MonkeyPatch.context() as patch:
        # This starts before the fixture that hides a developer's own settings from each test.
        for name in ("COURSE_REDIS", "COURSE_DATABASE", "COURSE_KAFKA", "COURSE_CLUSTER"):
            patch.delenv(name, raising=False)
        with jupyterlab(tmp_path_factory.mktemp("lab")) as lab:
            yield lab


def test_the_printed_address_opens_the_first_lesson_with_no_pop_up(lab):
    with lab.open() as notebook:
        assert notebook.path() == f"notebooks/{lessons()[0].name}"
        assert (
            notebook.page.locator(".jp-Dialog, .Toastify__toast, .jp-OutputArea-child").all() == []
        )


@pytest.mark.parametrize("lesson", lessons(), ids=lambda path: path.stem)
def test_each_sitting_runs_and_its_widgets_respond(lab, lesson, pytestconfig):
    """Keys and clicks are slow, so they drive every lesson only under --by-hand."""
    by_hand = lesson == lessons()[0] or pytestconfig.getoption("--by-hand")
    cells = enumerate(read_notebook(lesson).cells)
    widgets = [n for n, cell in cells if cell.cell_type == "code" and shows(cell, WIDGET_VIEW)]
    with lab.open(f"notebooks/{lesson.name}") as notebook:
        learner = Learner(notebook)
        starts = learner.tagged("sitting")
        # A widget is tried in its own sitting, since the next one empties the database.
        for start, end in pairwise([*starts, len(learner.cells)]):
            if by_hand:
                learner.select(start)
                learner.work_until(end)
            else:
                notebook.run_cells(start, end)
            for position in range(start, end):
                if position in widgets:
                    learner.node(position).locator(".ks-frame, .ks-drill").first.wait_for()
                    assert unresponsive(notebook, learner.node(position)) == []
        assert notebook.problems() == []


def test_a_deaf_or_crashing_widget_is_caught(lab):
    kernelspec = read_notebook(lessons()[0]).metadata
    content = new_notebook(cells=[new_code_cell(FAULTY_WIDGETS)], metadata=kernelspec)
    (lab.server.folder / "faulty.ipynb").write_bytes(notebook_bytes(content))
    with lab.open("faulty.ipynb") as notebook:
        notebook.run_all()
        assert [text.split()[0] for text in unresponsive(notebook)] == ["deaf", "crashes"]
        assert "ZeroDivisionError" in notebook.problems()[0]


def test_a_learner_types_an_answer_and_gets_it_checked(lab):
    call = "r.zrange(key, 0, n - 1, desc=True, withscores=True)"
    with lab.open("exercises/01_leaderboard.ipynb") as notebook:
        notebook.run_cell("r = connect()")
        assert "Not attempted" in notebook.run_cell('check("01/top_players")')

        notebook.run_cell("def top_players", typed=f"def top_players(r, key, n): return {call}")
        assert "-1 means the last member" in notebook.run_cell('check("01/top_players")')
        hinted = notebook.run_cell('hint("01/top_players")', typed='hint("01/top_players")')
        assert "Hint 1 of 3" in hinted

        mended = f"def top_players(r, key, n): return {call} if n else []"
        notebook.run_cell("def top_players", typed=mended)
        assert "Passed" in notebook.run_cell('check("01/top_players")')
        assert "1 of 6" in notebook.run_cell("progress()")
