"""Where confluent-kafka has no wheel, only the cells of lesson 11 that need it fail."""

import re

import nbformat
import pytest

from helpers.cli._execute import execute
from helpers.cli._notebooks import code_cells, read_notebook
from tests.support.kafka_lesson import LESSON


def printed(cell):
    return "".join(
        out.get("text", out.get("data", {}).get("text/plain", "")) for out in cell.outputs
    )


@pytest.mark.thorough
def test_five_cells_name_the_missing_package_and_the_rest_print_the_same():
    saved, notebook = read_notebook(LESSON), read_notebook(LESSON)
    cells = code_cells(notebook)
    for cell in cells:
        cell.metadata["tags"] = ["raises-exception"]
    uninstall = "import sys; sys.modules['confluent_kafka'] = None"
    notebook.cells.insert(0, nbformat.v4.new_code_cell(uninstall))
    execute(notebook)

    errors = []
    for cell, expected in zip(cells, code_cells(saved), strict=True):
        raised = [out.evalue for out in cell.outputs if out.output_type == "error"]
        errors += raised
        assert raised or printed(cell) == printed(expected), cell.source
    assert len(errors) == 5
    assert all(re.search("confluent.kafka", error) for error in errors)
