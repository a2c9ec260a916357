"""Upgrading one notebook, cell by cell, so that the learner's answers and added cells stay.

A copy records in its own metadata which cells the course gave it. So an upgrade of one notebook is
one atomic write, and an old copy that is put back later is upgraded again.
"""

import json
import re
import secrets
from collections import defaultdict
from difflib import SequenceMatcher
from pathlib import Path

from nbformat import NotebookNode

from helpers.cli._notebooks import clear_outputs, digest, read_notebook

#: The key in a notebook's metadata. docs/formats.md describes its value.
RECORD = "keeping_score"
#: The first two releases wrote no record. These are the hashes and ids of the cells they gave.
_RELEASED_HASHES = Path(__file__).with_name("released_cells.json")
_RELEASED_ID = re.compile(
    r"[0-9a-f]{10}(-\d+)?|(prompt|answer|check|help)-.+|title|setup|closing|progress|quick-fire|drill"
)
#: Taking the # off one of these lines is not work that could be lost.
_HELP_CALLS = re.compile(r"""([\s#]*(hint|solution)\(["'][\w/]+["']\)\s*)+""")
#: The share of their words that two versions of one cell have in common, at least.
_SIMILAR = 0.5


def fresh_copy(original: Path) -> NotebookNode:
    """The notebook as a learner gets it. Saved outputs would give the predictions away."""
    notebook = read_notebook(original)
    clear_outputs(notebook)
    content = [(cell.cell_type, cell.source, cell.metadata) for cell in notebook.cells]
    notebook.metadata[RECORD] = {
        "edition": digest(json.dumps(content, sort_keys=True))[:16],
        # An open tab sees from this that its file has been replaced.
        "copy": secrets.token_hex(8),
        "cells": {cell.id: _hash(cell) for cell in notebook.cells},
    }
    return notebook


def is_current(
    name: str, mine: NotebookNode, fresh: NotebookNode, current_in_manifest: bool
) -> bool:
    """Whether ``mine``, at the path ``name``, was copied from the same original as ``fresh``."""
    if RECORD in mine.metadata:
        return bool(mine.metadata[RECORD]["edition"] == fresh.metadata[RECORD]["edition"])
    # An earlier release made this copy, or a tool has removed its metadata.
    _, released = _given_cells(name, mine)
    outdated = released - set(map(_hash, fresh.cells))
    return current_in_manifest and not any(_hash(cell) in outdated for cell in mine.cells)


def upgrade(
    name: str, mine: NotebookNode, fresh: NotebookNode, is_edition: bool
) -> tuple[NotebookNode, list[str]]:
    """``fresh`` with the answers and added cells of ``mine``, and a list of the work left out."""
    given_ids, given_hashes = _given_cells(name, mine)
    old_cells = [cell for cell in mine.cells if cell.source.strip()]
    from_course = _course_cells(old_cells, given_ids, given_hashes, fresh)
    unedited = given_hashes | set(map(_hash, fresh.cells))
    edited = [cell for cell in old_cells if cell.id in from_course and _hash(cell) not in unedited]

    # Any cell that an instructor added may be a place for an answer. It is known by its id.
    new_ids = {cell.id for cell in fresh.cells if not _RELEASED_ID.fullmatch(cell.id)}
    from_instructor = new_ids & given_ids if is_edition else set()
    answers, filled_in, left_out = {}, {}, []
    new_tasks = {_named_task(cell) for cell in fresh.cells if cell.id not in from_instructor}
    for cell in edited:
        task = _task(cell, fresh)
        if cell.id in from_instructor:
            filled_in[cell.id] = cell
        elif task in answers:  # A second answer to one task stays as an added cell.
            from_course.discard(cell.id)
        elif task and task in new_tasks:
            answers[task] = cell
        elif task:
            left_out.append(f"your answer to {task}, which is no longer in this notebook")
        elif not _HELP_CALLS.fullmatch(cell.source):
            left_out.append(f"your edit of the cell that begins “{_first_line(cell)}”")

    added = _place_added_cells(old_cells, from_course, fresh)
    cells = list(added[0])
    for position, cell in enumerate(fresh.cells, start=1):
        if cell.id in from_instructor:
            answer = filled_in.get(cell.id)
            if answer and _hash(cell) not in given_hashes:  # Both have changed it, so keep both.
                theirs = NotebookNode(answer, id=secrets.token_hex(4), metadata={})
                added[position].insert(0, theirs)
                answer = None
        else:
            answer = answers.pop(_named_task(cell) or "", None)
        if answer:
            cell = NotebookNode(answer, id=cell.id, metadata=cell.metadata)
        cells += [cell, *added[position]]
    return NotebookNode(fresh, cells=cells), left_out


def _hash(cell: NotebookNode) -> str:
    return digest(cell.source.strip())[:10]


def _first_line(cell: NotebookNode) -> str:
    return str(cell.source.strip().splitlines()[0][:60])


def _given_cells(name: str, mine: NotebookNode) -> tuple[set[str], set[str]]:
    """The ids, and the hashes of the text, of the cells as the learner received them."""
    if RECORD in mine.metadata:
        cells = mine.metadata[RECORD]["cells"]
        return set(cells), set(cells.values())
    ids = {cell.id for cell in mine.cells if _RELEASED_ID.fullmatch(cell.id)}
    return ids, set(json.loads(_RELEASED_HASHES.read_bytes()).get(name, "").split())


def _course_cells(
    cells: list[NotebookNode], ids: set[str], hashes: set[str], fresh: NotebookNode
) -> set[str]:
    """The ids of the cells that came from the course. The learner added the rest.

    Cutting and pasting a cell can change its id. A copy beside its original is the learner's.
    """
    with_given_id = [cell for cell in cells if cell.id in ids]
    texts = {cell.source for cell in with_given_id}
    tasks = {_task(cell, fresh) for cell in with_given_id}
    found = {cell.id for cell in with_given_id}
    for cell in cells:
        task = _task(cell, fresh)
        if task and task not in tasks:
            tasks.add(task)
            found.add(cell.id)
        elif not task and _hash(cell) in hashes and cell.source not in texts:
            found.add(cell.id)
    return found


def _named_task(cell: NotebookNode) -> str | None:
    """The exercise, turn or written question that this cell is for answering."""
    tags = cell.metadata.get("tags", [])
    if "your-turn" in tags:
        checked = re.findall(r"""check\(\s*["'](\d+/\w+)["']""", cell.source)
        defined = [task for task in checked if f"def {task.partition('/')[2]}(" in cell.source]
        return (defined or checked)[-1] if checked else None
    if "your-answer" in tags and "answer" in cell.metadata:
        return f"“{cell.metadata.answer}”"
    if cell.cell_type == "markdown" and cell.id.startswith("answer-"):  # In a handout.
        return f"“{cell.id.removeprefix('answer-')}”"
    exercise: str | None = cell.metadata.get("keeping_score", {}).get("exercise")
    return exercise


def _task(cell: NotebookNode, fresh: NotebookNode) -> str | None:
    """As ``_named_task``. A turn whose check has been deleted is known by its function's name."""
    task = _named_task(cell)
    if task or "your-turn" not in cell.metadata.get("tags", []):
        return task
    functions = re.findall(r"^def (\w+)", cell.source, re.MULTILINE)
    known = filter(None, map(_named_task, fresh.cells))
    return next((task for task in known if task.partition("/")[2] in functions), None)


def _place_added_cells(
    old_cells: list[NotebookNode], from_course: set[str], fresh: NotebookNode
) -> dict[int, list[NotebookNode]]:
    """The learner's own cells, by the number of cells of ``fresh`` that come before them."""
    added = defaultdict(list)
    taken_ids = {cell.id for cell in fresh.cells}
    for index, cell in enumerate(old_cells):
        if cell.id in from_course:
            continue
        above = [other for other in old_cells[:index] if other.id in from_course]
        below = [other for other in old_cells[index:] if other.id in from_course]
        if cell.id in taken_ids:
            cell.id = secrets.token_hex(4)
        added[_position(above, below, fresh)].append(cell)
    return added


def _position(above: list[NotebookNode], below: list[NotebookNode], fresh: NotebookNode) -> int:
    """Where in ``fresh`` a cell goes that had these cells of the course above and below it."""
    if not below:
        return len(fresh.cells)
    if not above:
        return 0
    previous, following = _counterpart(above[-1], fresh), _counterpart(below[0], fresh)
    # A cell just above an answer may define something that the answer uses.
    if following is not None and (previous is None or _task(below[0], fresh)):
        return following
    if previous is not None:
        return previous + 1
    # Both neighbours are gone. Use the end of the section of the nearest cell above that is left.
    survivors = (_counterpart(cell, fresh) for cell in reversed(above))
    start = next((position for position in survivors if position is not None), 0)
    later = range(start + 1, len(fresh.cells))
    return next((n for n in later if _heading(fresh.cells[n])), len(fresh.cells))


def _counterpart(old: NotebookNode, fresh: NotebookNode) -> int | None:
    """The position in ``fresh`` of the new version of a cell, if it has one."""
    task, heading, words = _task(old, fresh), _heading(old), old.source.split()

    def similarity(position: int) -> float:
        new = fresh.cells[position]
        if new.id == old.id or (task and task == _named_task(new)):
            return 2
        if heading and heading == _heading(new):
            return 1
        if new.cell_type != old.cell_type:
            return 0
        return SequenceMatcher(None, words, new.source.split(), autojunk=False).ratio()

    best = max(range(len(fresh.cells)), key=similarity, default=None)
    return best if best is not None and similarity(best) >= _SIMILAR else None


def _heading(cell: NotebookNode) -> str:
    """The heading with which a cell begins, or ""."""
    is_heading = cell.cell_type == "markdown" and cell.source.startswith("#")
    return _first_line(cell).lstrip("# ") if is_heading else ""
