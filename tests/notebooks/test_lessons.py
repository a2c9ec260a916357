"""One set of saved outputs must be true on every backend."""

import copy

import pytest

from helpers._backends import LocalServer
from helpers._system import lessons
from helpers.cli._notebooks import notebook_bytes, read_notebook
from tests.support.lesson_rules import sittings, tagged
from tests.support.nbval import run_nbval
from tests.support.programs import need_server

each_lesson = pytest.mark.parametrize("lesson", lessons(), ids=lambda path: path.stem)


@pytest.fixture(params=["embedded", "local", "redis8", "valkey"])
def backend_settings(request, pytestconfig):
    """COURSE_SERVER is for lesson 14, which starts servers of its own or plays their recording."""
    if request.param == "embedded":
        yield {"COURSE_SERVER": "none"}
    elif request.param == "local":
        yield {"COURSE_REDIS": "local", "COURSE_SERVER": need_server(pytestconfig)}
    else:
        with LocalServer(need_server(pytestconfig, request.param)) as server:
            yield {"COURSE_REDIS": server.url, "COURSE_SERVER": server.program}


@each_lesson
def test_saved_outputs(lesson, backend_settings):
    run_nbval(lesson, backend_settings)


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("lesson", "number"),
    [
        pytest.param(lesson, number, id=f"{lesson.stem}-{number + 1}")
        for lesson in lessons()
        for number in range(len(sittings(read_notebook(lesson))))
    ],
)
def test_a_sitting_needs_no_other_and_its_cells_can_run_twice(lesson, number, tmp_path):
    """It leaves out the your-turn cells, on which nothing may depend.

    nbval counts from 0, so here its cells 0 and 1 are the sitting's first.
    """
    notebook = read_notebook(lesson)
    doubled = []
    for cell in sittings(notebook)[number]:
        again = copy.deepcopy(cell)
        again.id = f"{cell.id}-again"
        if cell.source.startswith("%%redis"):
            # A repeated ZADD or DEL rightly replies 0. Every later cell is still compared.
            again.metadata["tags"] = ["nbval-ignore-output"]
        doubled += [] if cell in tagged(notebook, "your-turn") else [cell, again]
    notebook.cells = doubled
    path = tmp_path / lesson.name
    path.write_bytes(notebook_bytes(notebook))
    run_nbval(path)
