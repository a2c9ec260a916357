"""Small notebooks for tests."""

from nbformat.v4 import new_code_cell, new_notebook, new_output

from helpers._system import write_atomically
from helpers.cli._notebooks import notebook_bytes, read_notebook


def write_notebook(path, *sources, output=None):
    """Write a code cell for each source. With `output`, each looks as if it had printed that."""
    cells = [new_code_cell(source) for source in sources]
    for count, cell in enumerate(cells if output else [], start=1):
        cell.execution_count = count
        cell.outputs = [new_output("stream", name="stdout", text=output)]
    write_atomically(path, notebook_bytes(new_notebook(cells=cells)))
    return path


def sources(path):
    return [cell.source for cell in read_notebook(path).cells]
