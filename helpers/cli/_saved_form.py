"""The form in which a lesson is saved: the same bytes whenever it says the same things."""

from collections import Counter
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from helpers.cli._execute import CellFailed, execute, machine_paths
from helpers.cli._notebooks import (
    KERNEL,
    WIDGET_VIEW,
    clear_outputs,
    digest,
    notebook_bytes,
    read_notebook,
)

_EXEMPT_COMMENTS = {"NBVAL_IGNORE_OUTPUT", "PYTEST_VALIDATE_IGNORE_OUTPUT", "NBVAL_SKIP"}
_EXEMPT_TAGS = {comment.lower().replace("_", "-") for comment in _EXEMPT_COMMENTS}
# What editors and Jupytext note about a cell for their own use.
_EDITOR_NOTES = {
    "ExecuteTime",
    "collapsed",
    "execution",
    "lines_to_end_of_cell_marker",
    "lines_to_next_cell",
    "scrolled",
    "trusted",
    "vscode",
}
_METADATA = {
    "kernelspec": KERNEL,
    "language_info": {"file_extension": ".py", "name": "python", "pygments_lexer": "ipython3"},
}


def is_exempt(cell: NotebookNode) -> bool:
    """Whether a tag or a comment tells nbval not to compare this cell's output."""
    lines = [line.strip() for line in cell.source.splitlines()]
    comments = {line.lstrip("#").strip() for line in lines if line.startswith("#")}
    return bool(_EXEMPT_TAGS & set(cell.metadata.get("tags", [])) or _EXEMPT_COMMENTS & comments)


def refreshed(path: Path) -> bytes:
    """Run the lesson at ``path`` and return what its file should hold. Raises CellFailed."""
    notebook = read_notebook(path)
    # An id is made from the source, so a saved id that still fits proves the source unchanged.
    kept = {
        new_id: cell.outputs
        for cell, new_id in zip(notebook.cells, _cell_ids(notebook), strict=True)
        if cell.get("outputs") and cell.get("id") == new_id and is_exempt(cell)
    }
    clear_outputs(notebook)
    execute(notebook)
    _tidy_metadata(notebook)
    for index, cell in enumerate(notebook.cells):
        if cell.cell_type == "code":
            cell.outputs = _merge_streams(cell.outputs)
            _refuse_unrepeatable(notebook, index)
            cell.outputs = kept.get(cell.id, cell.outputs)
            _tidy_outputs(cell)
    return notebook_bytes(notebook)


def _cell_ids(notebook: NotebookNode) -> list[str]:
    seen: Counter[str] = Counter()
    ids = []
    for cell in notebook.cells:
        stem = digest(cell.source)[:10]
        seen[stem] += 1
        ids.append(stem if seen[stem] == 1 else f"{stem}-{seen[stem]}")
    return ids


def _tidy_metadata(notebook: NotebookNode) -> None:
    notebook.metadata = nbformat.from_dict(_METADATA)
    notebook.nbformat_minor = 5
    for cell, new_id in zip(notebook.cells, _cell_ids(notebook), strict=True):
        cell.id = new_id
        for name, value in list(cell.metadata.items()):
            if name in _EDITOR_NOTES or (name, value) == ("tags", []):
                del cell.metadata[name]
        # The site folds the code of a cell with this tag, and this makes JupyterLab do so.
        cell.metadata.pop("jupyter", None)
        if "hide-input" in cell.metadata.get("tags", []):
            cell.metadata["jupyter"] = {"source_hidden": True}


def _merge_streams(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """Printed text arrives in pieces whose size depends on timing."""
    merged: list[NotebookNode] = []
    for output in outputs:
        if output.output_type == "stream" and merged and merged[-1].get("name") == output.name:
            merged[-1].text += output.text
        else:
            merged.append(output)
    return merged


def _tidy_outputs(cell: NotebookNode) -> None:
    for position, output in enumerate(cell.outputs):
        if output.output_type == "execute_result":
            output.execution_count = cell.execution_count
        if output.output_type == "error":
            output.traceback = [f"{output.ename}: {output.evalue}"]
        if WIDGET_VIEW in output.get("data", {}):
            output.data[WIDGET_VIEW]["model_id"] = digest(f"{cell.id} {position}")[:32]


def _refuse_unrepeatable(notebook: NotebookNode, index: int) -> None:
    for output in notebook.cells[index].outputs:
        if output.get("name") == "stderr":
            raise CellFailed(notebook, index, f"wrote to stderr:\n{output.text}")
        texts = [value for kind, value in output.get("data", {}).items() if kind == "text/plain"]
        for text in [*texts, output.get("text", ""), output.get("evalue", "")]:
            if any(folder in text for folder in machine_paths()):
                raise CellFailed(notebook, index, f"showed a path of this machine:\n{text}")
