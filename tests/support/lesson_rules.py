"""What nbval cannot see in a saved lesson. Each rule yields the faults that it finds."""

import posixpath
import re
from urllib.parse import unquote, urlsplit

import mistune

from helpers.cli._notebooks import code_cells
from helpers.cli._saved_form import WIDGET_VIEW, is_exempt

NAMES_BACKEND_OR_TIMES = re.compile(
    r"\b(backend|doctor|remeasure|perf_counter|monotonic|timeit)\b|%time\b|\btime\.time\("
)
ELIDED_BY_PANDAS = re.compile(
    r"<t[hd]>\.\.\.</t[hd]>|^\[\d+ rows x \d+ columns\]$|\bLength: \d+, dtype", re.MULTILINE
)


def shows(cell, kind):
    return any(kind in output.get("data", {}) for output in cell.outputs)


def texts(cell):
    for output in cell.outputs:
        data = output.get("data", {})
        yield from (output.get("text", ""), data.get("text/plain", ""), data.get("text/html", ""))


def unexecuted_cells(notebook):
    for number, cell in enumerate(code_cells(notebook), start=1):
        skipped = "nbval-skip" in cell.metadata.get("tags", []) or "NBVAL_SKIP" in cell.source
        if skipped or cell.execution_count != number:
            yield f"skipped, or not run in order: {cell.source}"


def errors(notebook):
    for cell in code_cells(notebook):
        if any(out.output_type == "error" or out.get("name") == "stderr" for out in cell.outputs):
            yield f"shows an error or a warning: {cell.source}"


def too_many_exemptions(notebook):
    cells = code_cells(notebook)
    exempt = sum(map(is_exempt, cells))
    if exempt * 6 > len(cells):
        yield f"{exempt} of {len(cells)} code cells are exempt; the limit is one in six"


def needless_exemptions(notebook):
    for cell in filter(is_exempt, code_cells(notebook)):
        if not (shows(cell, WIDGET_VIEW) or NAMES_BACKEND_OR_TIMES.search(cell.source)):
            yield f"exempt, but names no backend, times nothing and has no widget: {cell.source}"


def hidden_rows(notebook):
    for cell in code_cells(notebook):
        if any(ELIDED_BY_PANDAS.search(text) for text in texts(cell)):
            yield f"pandas left out part of a table, which nbval then cannot check: {cell.source}"


def broken_links(notebook, name, files):
    """`name` is the notebook's own path in the work folder, and `files` are all the paths there."""
    for cell in notebook.cells:
        html = mistune.html(cell.source) if cell.cell_type == "markdown" else ""
        for link in re.findall(r'<(?:a|img)\b[^>]*?\b(?:href|src)="([^"]*)"', html):
            parts = urlsplit(link)
            target = posixpath.join(posixpath.dirname(name), unquote(parts.path))
            if parts.path and not parts.scheme and posixpath.normpath(target) not in files:
                yield f"{link} is not in the work folder"


RULES = [unexecuted_cells, errors, too_many_exemptions, needless_exemptions, hidden_rows]
