"""Failures that may come from a difference between the student's machine and the grader's."""

import re
import sys

from helpers.classroom._assignment import Task
from helpers.classroom._marking.notebook import Notebook
from helpers.classroom._marking.program import defines
from helpers.classroom._marking.runner import NotebookRunner
from helpers.practice._judge import Status, Verdict, builtin_exception

#: A line that Python 3.12 or later may accept: quotes, a backslash or a line break inside an
#: f-string's braces, a t-string, type parameters, or several exceptions without brackets.
NEWER_SYNTAX = re.compile(
    r"""\b(rf|fr|f)["'].*\{[^}\n]*(["'\\#]|$)|\b(rt|tr|t)["']"""
    r"""|^\s*(type \w+|(async )?(def|class) \w+\[|except [\w.]+,)""",
    re.IGNORECASE | re.MULTILINE,
)
_MISSING_HERE = (ImportError, ModuleNotFoundError, FileNotFoundError)
#: What the use of a newer function or argument raises.
_NEWER_LIBRARY = (AttributeError, TypeError, NameError)
_SYNTAX_ERRORS = ("SyntaxError", "IndentationError", "TabError")


def find_difference(notebook: Notebook, run: NotebookRunner, task: Task, verdict: Verdict) -> str:
    """For an answer that failed: why it may work on the student's machine, or an empty string."""
    here = sys.version_info[:2]
    is_newer = notebook.python > here
    versions = "the grader has Python {}.{}".format(*here)
    if is_newer:
        versions += f", and the student had {'.'.join(map(str, notebook.python))}"
    needed = [*run.program.dependencies(task.name), *run.program.dependencies("*")]
    names = {task.name}.union(*(statement.reads for statement in needed))

    for number, (line, note) in run.program.syntax_errors.items():
        cell = notebook.code[number]
        is_needed = verdict.exception is NameError or any(defines(cell.source, n) for n in names)
        may_be_valid = cell.count or is_newer or NEWER_SYNTAX.search(line)
        if is_needed and may_be_valid and cell.error not in _SYNTAX_ERRORS:
            return f"it may need a newer Python: {versions}. {note}"

    for statement in needed:
        if statement.cell and statement in run.failures:
            cell, (error, note) = notebook.code[statement.cell], run.failures[statement]
            if not cell.error and (cell.count or builtin_exception(error) in _MISSING_HERE):
                return f"code that it needs fails on the grader's machine. {note}"

    has_passed = notebook.shows_a_pass(task)
    was_seen = any(verdict.mistake in cell.output for cell in notebook.code.values())
    if verdict.exception in _MISSING_HERE and (has_passed or not was_seen):
        return f"it needs something that the grader's machine lacks. {verdict.message}"
    if verdict.exception in _NEWER_LIBRARY and (has_passed or (is_newer and not was_seen)):
        return f"the notebook does not show this error, and {versions}. {verdict.message}"
    if verdict.status is Status.TIMED_OUT and has_passed:
        return f"it passed in the student's notebook, but is too slow here. {verdict.message}"
    return ""
