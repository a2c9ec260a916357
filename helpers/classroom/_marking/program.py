"""Turning a notebook's code cells into the statements to run. Nothing here runs student code."""

import ast
import re
import symtable
import threading
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import lru_cache

from helpers.classroom._assignment import Assignment, Task
from helpers.classroom._handout import setup_source
from helpers.classroom._marking import flags
from helpers.practice._authoring import Function, globals_used

_SCRATCH_DATABASE = "from helpers.lab import connect\nr = connect()"
# Magics that only wrap Python, which still has to run.
_WRAPPER = re.compile(
    r"\A(?:\s*%%(?:time|capture|prun)\b.*)+|^([ \t]*(?:[\w, ]+= *)?)%(?:time|prun)[ \t]+(?!-)",
    re.MULTILINE,
)
# In a cell of one line, IPython does not ask for the %.
_BARE_MAGIC = re.compile(r"\A\s*((?:env|run|set_env|time) .*\s*)\Z")
_BARE_INSTALL = re.compile(r"^(?:pip3?|conda) install .*", re.MULTILINE)
_IMPORT = (ast.Import, ast.ImportFrom)
_DEFINITION = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
_PARSER = threading.RLock()


@dataclass(frozen=True, eq=False)
class Statement:
    #: Counts code cells from 1. Cell 0 is the grader's own.
    cell: int
    index: int
    node: ast.stmt
    #: The global names that it may set, and all that it may read, now or when it is called.
    binds: frozenset[str]
    reads: frozenset[str]

    @property
    def imports(self) -> bool:
        return isinstance(self.node, _IMPORT)

    @property
    def defines(self) -> bool:
        """An import, a definition, or an assignment that calls nothing."""
        if isinstance(self.node, ast.Assign | ast.AnnAssign):
            return not any(isinstance(part, ast.Call) for part in ast.walk(self.node))
        return isinstance(self.node, (*_IMPORT, *_DEFINITION))


@dataclass(frozen=True)
class CheckPosition:
    """Where the student last checked an answer. If they never did, where they last defined it."""

    #: How many statements have run by then.
    position: int
    #: What was checked: the function's name, unless ``check`` was given another answer.
    expression: str
    #: Whether the answer may be another one by the end of the notebook.
    changes_later: bool


@dataclass
class Program:
    sources: dict[int, str] = field(default_factory=dict)
    #: The number that IPython gave each cell's output, where that is known.
    counts: dict[int, int] = field(default_factory=dict)
    statements: list[Statement] = field(default_factory=list)
    #: For the student: what could not be run as it stood.
    notes: list[str] = field(default_factory=list)
    #: For the instructor.
    flags: set[str] = field(default_factory=set)
    #: By cell: the text of the line that cannot be parsed, and a note on it for the student.
    syntax_errors: dict[int, tuple[str, str]] = field(default_factory=dict)

    def dependencies(self, name: str) -> list[Statement]:
        """The statements that set ``name``, or anything that it depends on."""
        wanted, found = {name}, set[Statement]()
        while fresh := {each for each in self.statements if each.binds & wanted} - found:
            found |= fresh
            wanted = wanted.union(*(each.reads for each in fresh))
        return [each for each in self.statements if each in found]

    def check_position(self, name: str) -> CheckPosition:
        statements, position, expression = self.statements, 0, name
        for at, each in enumerate(statements, 1):
            if checked := _checked(each, name):
                position, expression = at, checked
        if not position:
            cell = next((each.cell for each in statements[::-1] if name in each.binds), None)
            in_cell = [at for at, each in enumerate(statements, 1) if each.cell == cell]
            position = max(in_cell, default=len(statements))
        names = {"*"}.union(*(each.binds for each in self.dependencies(name)))
        changes = any(
            names & (each.binds if isinstance(each.node, _DEFINITION) else each.binds | each.reads)
            for each in statements[position:]
        )
        return CheckPosition(position, expression, changes or expression != name)


@contextmanager
def parsing() -> Iterator[None]:
    """Neither warning filters nor Python 3.11's parser are safe to share between threads."""
    with _PARSER, warnings.catch_warnings(action="ignore"):
        yield


def read_program(
    cells: Mapping[int, str], assignment: Assignment, counts: Mapping[int, int] | None = None
) -> Program:
    """``cells`` are by number, in the order in which to run them."""
    program = Program(counts=dict(counts or {}))
    with parsing():
        setup = ast.dump(ast.parse(setup_source(assignment)))
        trees: dict[int, ast.Module] = {}
        for number, text in cells.items():
            try:
                source, tree = _as_python(text)
                if ast.dump(tree) != setup:
                    program.sources[number], trees[number] = source, tree
            except _UNPARSABLE as error:
                _note_syntax_error(program, number, text, error)
        # The scratch database is slow to start, and most notebooks never touch it.
        if any({"r", "connect"} & _uses(source) for source in program.sources.values()):
            program.sources[0] = _SCRATCH_DATABASE
            trees = {0: ast.parse(_SCRATCH_DATABASE), **trees}
        skipped = set(_starters_to_skip(trees, assignment, program.notes))
        for number, tree in trees.items():
            program.flags.update(flags.in_source(tree))
            program.statements += [
                Statement(number, index, node, frozenset(_bound(node)), _read(node))
                for index, node in enumerate(tree.body)
                if node not in skipped
            ]
    return program


def defines(source: str, name: str) -> bool:
    """Judged from the text, so that it also works for a cell that cannot be parsed."""
    return bool(re.search(rf"\b(def|class|type|import|as) +{name}\b|^{name} *[:=]", source, re.M))


def attempted(cells: list[str], assignment: Assignment) -> int:
    """How many of the assignment's functions are defined in some other way than by the starter."""
    count = 0
    with parsing():
        for task in assignment.tasks:
            starter = ast.dump(_starter(task))
            count += any(_code_of(text) != starter for text in cells if defines(text, task.name))
    return count


@lru_cache(maxsize=1024)
def source_of(task: Task, answer: Function | None) -> str:
    """One of the master's answers as a cell. ``None`` means the starter."""
    with parsing():
        return task.master.source(task.name, answer)


@lru_cache(maxsize=256)
def _starter(task: Task) -> ast.Module:
    return ast.parse(task.master.source(task.name))


def _code_of(text: str) -> str:
    try:
        return ast.dump(ast.parse(text))
    except _UNPARSABLE:
        return text


def _as_python(text: str) -> tuple[str, ast.Module]:
    """IPython's own syntax becomes calls of ``get_ipython()``."""
    with suppress(SyntaxError):
        return text, ast.parse(text)
    from IPython.core.inputtransformer2 import TransformerManager  # Slow, and seldom needed.

    text = _BARE_MAGIC.sub(r"%\1", text)
    text = _WRAPPER.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)
    text = _BARE_INSTALL.sub("", text)
    with suppress(Exception):  # On broken input it raises all sorts. The parser names the fault.
        text = TransformerManager().transform_cell(text)
    return text, ast.parse(text)


def _note_syntax_error(program: Program, number: int, text: str, error: Exception) -> None:
    where, line = f"Code cell {number}", ""
    if isinstance(error, SyntaxError) and error.lineno:
        where += f", line {error.lineno}"
        line = "".join(text.splitlines()[error.lineno - 1 : error.lineno])
    reason = f"{type(error).__name__}: {getattr(error, 'msg', error)}"[:200]
    program.notes.append(f"{where}: {reason}. The cell was not run.")
    program.syntax_errors[number] = line, program.notes[-1]


def _uses(source: str) -> set[str]:
    try:
        return globals_used(symtable.symtable(source, "cell", "exec"))
    except _UNPARSABLE:
        return set()


def _bound(statement: ast.stmt) -> Iterator[str]:
    if isinstance(statement, _DEFINITION):
        yield statement.name
        return
    for node in ast.walk(statement):
        match node:
            case ast.Name(name, ast.Store()) | ast.FunctionDef(name) | ast.ClassDef(name):
                yield name
            case ast.alias(name, other):
                yield other or name.partition(".")[0]


def _read(statement: ast.stmt) -> frozenset[str]:
    nodes = list(ast.walk(statement))
    parameters = {node.arg for node in nodes if isinstance(node, ast.arg)}
    return frozenset({node.id for node in nodes if isinstance(node, ast.Name)} - parameters)


def _checked(statement: Statement, name: str) -> str:
    """The answer that a statement gives to ``check`` for this exercise, if it gives one."""
    for node in [] if isinstance(statement.node, _DEFINITION) else ast.walk(statement.node):
        match node:
            case ast.Call(
                ast.Name("check") | ast.Attribute(attr="check"), [ast.Constant(str(key)), *rest]
            ) if key.endswith(f"/{name}"):
                given = [*rest, *(keyword.value for keyword in node.keywords)]
                return ast.unparse(given[0]) if given else name
    return ""


def _starters_to_skip(
    trees: dict[int, ast.Module], assignment: Assignment, notes: list[str]
) -> Iterator[ast.stmt]:
    """An untouched copy of a starter never replaces an answer, wherever it stands."""
    for task in assignment.tasks:
        starter = _starter(task)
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
                f"{task.name} is defined in more than one way. The last, in code cell "
                f"{found[edited[-1]]}, counts, unless the one in its answer cell or the one that "
                "you last checked is better."
            )
