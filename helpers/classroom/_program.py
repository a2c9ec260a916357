"""Turning a notebook's code cells into the statements to run. Nothing here runs student code."""

import ast
import re
import symtable
import threading
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from helpers.classroom import _flags
from helpers.classroom._assignment import Assignment
from helpers.classroom._handout import setup_source
from helpers.practice._authoring import globals_used

_SCRATCH_DATABASE = "from helpers.lab import connect\nr = connect()"
# Magics that only wrap Python, which still has to run.
_WRAPPER = re.compile(r"\A\s*%%(?:time|capture|prun)\b.*|^([ \t]*)%time[ \t]+", re.MULTILINE)
_BARE_INSTALL = re.compile(r"^(?:pip3?|conda) install .*", re.MULTILINE)
_IMPORT = (ast.Import, ast.ImportFrom)
_UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
# Neither warning filters nor Python 3.11's parser are safe to share between threads.
_PARSER = threading.Lock()


@dataclass(frozen=True)
class Statement:
    #: Counts code cells from 1. Cell 0 is the grader's own.
    cell: int
    index: int
    line: int
    #: An import, a definition, or an assignment that calls nothing.
    defines: bool
    imports: bool


@dataclass
class Program:
    sources: dict[int, str] = field(default_factory=dict)
    statements: list[Statement] = field(default_factory=list)
    #: For the student: what could not be run as it stood.
    notes: list[str] = field(default_factory=list)
    #: For the instructor.
    flags: set[str] = field(default_factory=set)
    #: Why an exercise's function is missing, where a syntax error explains it.
    broken: dict[str, str] = field(default_factory=dict)


def read_program(cells: list[str], assignment: Assignment) -> Program:
    program = Program()
    with _PARSER, warnings.catch_warnings(action="ignore"):
        setup = ast.dump(ast.parse(setup_source(assignment)))
        trees: dict[int, ast.Module] = {}
        for number, text in enumerate(cells, 1):
            try:
                source, tree = _as_python(text)
                if ast.dump(tree) != setup:
                    program.sources[number], trees[number] = source, tree
            except _UNPARSABLE as error:
                _note_syntax_error(program, assignment, number, text, error)
        # The scratch database is slow to start, and most notebooks never touch it.
        if any({"r", "connect"} & _uses(source) for source in program.sources.values()):
            program.sources[0] = _SCRATCH_DATABASE
            trees = {0: ast.parse(_SCRATCH_DATABASE), **trees}
        skipped = set(_stale_starters(trees, assignment, program.notes))
        for number, tree in trees.items():
            program.flags.update(_flags.in_source(tree))
            program.statements += [
                Statement(
                    number, index, node.lineno, _only_defines(node), isinstance(node, _IMPORT)
                )
                for index, node in enumerate(tree.body)
                if node not in skipped
            ]
    return program


def _as_python(text: str) -> tuple[str, ast.Module]:
    """IPython's own syntax becomes calls of ``get_ipython()``, which does nothing when grading."""
    with suppress(SyntaxError):
        return text, ast.parse(text)
    from IPython.core.inputtransformer2 import TransformerManager  # Slow, and seldom needed.

    text = _BARE_INSTALL.sub("", _WRAPPER.sub(lambda found: found[1] or "", text))
    with suppress(Exception):  # On broken input it raises all sorts. The parser names the fault.
        text = TransformerManager().transform_cell(text)
    return text, ast.parse(text)


def _note_syntax_error(
    program: Program, assignment: Assignment, number: int, text: str, error: Exception
) -> None:
    line = f", line {error.lineno}" if isinstance(error, SyntaxError) and error.lineno else ""
    reason = f"{type(error).__name__}: {getattr(error, 'msg', error)}"[:200]
    note = f"Code cell {number}{line}: {reason}. The cell was not run."
    program.notes.append(note)
    for task in assignment.tasks:
        if re.search(rf"def\s+{task.name}\b", text):
            program.broken[task.name] = note


def _uses(source: str) -> set[str]:
    try:
        return globals_used(symtable.symtable(source, "cell", "exec"))
    except _UNPARSABLE:
        return set()


def _stale_starters(
    trees: dict[int, ast.Module], assignment: Assignment, notes: list[str]
) -> Iterator[ast.stmt]:
    """An untouched copy of a starter never replaces an answer, wherever it stands."""
    for task in assignment.tasks:
        starter = ast.parse(task.master.source(task.name))
        found = {
            node: number
            for number, tree in trees.items()
            for node in tree.body
            if isinstance(node, ast.FunctionDef) and node.name == task.name
        }
        if len(found) < 2:
            continue
        # Whole cells are compared too: an answer may differ only in a constant above its function.
        untouched = [n for n in found if ast.dump(trees[found[n]]) == ast.dump(starter)]
        edited = [node for node in found if ast.dump(node) != ast.dump(starter.body[-1])]
        if edited:
            yield from (node for node in found if node not in edited)
        if len(untouched) < len(found):
            yield from (node for each in untouched for node in trees[found[each]].body)
        if len({ast.dump(node) for node in edited}) > 1:
            notes.append(
                f"{task.name} is defined in more than one way. "
                f"The last, in code cell {found[edited[-1]]}, was marked."
            )


def _only_defines(node: ast.stmt) -> bool:
    if isinstance(node, ast.Assign | ast.AnnAssign):
        return not any(isinstance(part, ast.Call) for part in ast.walk(node))
    return isinstance(node, (*_IMPORT, ast.FunctionDef, ast.ClassDef))
