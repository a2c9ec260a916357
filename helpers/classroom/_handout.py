"""What students get: one notebook, and the visible checks that it runs."""

import ast
import re
from collections.abc import Iterator
from copy import deepcopy
from random import Random

from helpers.classroom._assignment import Assignment, Task, is_public
from helpers.classroom._text import count_of
from helpers.practice._authoring import (
    NOW,
    START,
    CallStep,
    Check,
    Draw,
    EdgeTracker,
    Exercise,
    Master,
    MasterError,
    Placeholder,
    Raises,
)
from helpers.practice._learner import Cell, cell, exercise_cells, notebook_text

CHECKS = "checks"
_MAX_EXTRA_CASES = 200
BLANK_ANSWER = "*Double-click here, and write your answer in place of this line.*"
_HOW_TO = """\
This assignment is worth {points}. Write each answer in its cell and run it, then run the \
`check` below it. `r` is a scratch database for trying things out. Keep the `checks` folder beside \
this notebook, and **hand in the notebook alone**.

An exercise earns a share of its points for each check that it passes. Marking calls your \
functions with other inputs than the ones here, and may try more, so keep to everything that the \
prompt asks. It runs the cells from top to bottom, without `!` lines and most `%` lines. Saved \
outputs earn nothing."""
_SETUP = """\
from helpers.lab import connect
from helpers.practice import check, hint, solution, use_master

{uses}
r = connect()"""
_IMPORTS_FOR_RECORDED_CASES = """\
import datetime as _datetime
import zoneinfo as _zoneinfo
from helpers.practice.authoring import Raises as _Raises
from helpers.practice.authoring import call as _call
"""


def setup_source(assignment: Assignment) -> str:
    paths = [f"{CHECKS}/{master.file_name}" for master in assignment.sets]
    return _SETUP.format(uses="\n".join(f"use_master({path!r})" for path in paths))


def notebook(assignment: Assignment, hints: bool, solved: bool) -> str:
    how_to = _HOW_TO.format(points=count_of(sum(item.points for item in assignment.items), "point"))
    title = f"{assignment.title}: solution" if solved else assignment.title
    cells = [
        cell("markdown", "title", f"# {title}\n\n{how_to}"),
        cell("code", "setup", setup_source(assignment)),
    ]
    number = 1
    for master in assignment.sets:
        points = {task.name: task.item.points for task in assignment.tasks if task.master is master}
        introduction = master.introduction
        if len(points) < len(master.exercises) and is_public(master):
            # Its first paragraph describes the whole set. The rest holds terms that prompts use.
            introduction = introduction.partition("\n\n")[2] or introduction
        if introduction or len(assignment.sets) > 1:
            text = f"# {master.title}\n\n{introduction}".strip()
            cells.append(cell("markdown", f"set-{master.number}", text))
        cells += _without_solutions(exercise_cells(master, points, solved, number), hints)
        number += len(points)
    for question in assignment.questions:
        cells += question_cells(question, solved)
    return notebook_text(cells)


def question_cells(question: Task, solved: bool = False) -> list[Cell]:
    item, stem = question.item, f"{question.master.number}-{question.name}"
    prompt = f"## In words: {item.title}\n\n*{count_of(item.points, 'point')}*\n\n{item.question}"
    answer = item.good_answer if solved and item.good_answer else BLANK_ANSWER
    return [cell("markdown", f"prompt-{stem}", prompt), cell("markdown", f"answer-{stem}", answer)]


def answer_cell_id(task: Task) -> str:
    return str(cell("code", f"answer-{task.master.number}-{task.name}", "")["id"])


def is_prompt(cell_id: str, source: str) -> bool:
    """Some editors drop the cells' ids, so the text is tested too."""
    return cell_id.startswith("prompt-") or bool(re.match(r"## .*\n\n\*[\d.]+ points?\*", source))


def _without_solutions(cells: list[Cell], hints: bool) -> Iterator[Cell]:
    for each in cells:
        if not each["id"].startswith("help-"):
            yield each
        elif hints and each["source"][0].startswith("# hint("):
            yield {**each, "source": [each["source"][0].strip()]}


def answered_by_model(master: Master, names: list[str]) -> list[str]:
    """The functions among ``names`` that take no client, so that the model is itself a solution."""
    exercises = map(master.exercise, names)
    return [e.name for e in exercises if e._model and not (e._takes_client or e._model_is_hidden)]


def visible_checks(master: Master, names: list[str], hints: bool) -> str:
    """A master without answers. Where a model is a solution, recorded cases replace it."""
    text = master.stripped(names, hints)
    pure = answered_by_model(master, names)
    if not pure:
        return text
    variables = {v: e for v, e in master._variables.items() if e.name in pure}
    gone = tuple(f"{variable}.{part}" for variable in variables for part in ("model", "check"))
    parts = [
        ast.unparse(node)
        for node in ast.parse(text).body
        if not any(ast.unparse(d).startswith(gone) for d in getattr(node, "decorator_list", []))
    ]
    parts.append(_IMPORTS_FOR_RECORDED_CASES)
    for variable, exercise in variables.items():
        parts += [_recorded(variable, exercise, c) for c in exercise._checks if not c.hidden]
    # Stripping again drops the helpers that only the model and the generators used.
    return Master(master.path, "\n\n".join(parts)).stripped(names, hints)


def _recorded(variable: str, exercise: Exercise, check: Check) -> str:
    cases, edges = set(), EdgeTracker()
    for number in range(check.cases + _MAX_EXTRA_CASES):
        if number >= check.cases and edges.finished:
            break
        random = Random(f"handout/{exercise.name}/{check.title}/{number}")
        steps = check.generate(Draw(random, edges))
        cases.add(f"[{', '.join(_recorded_call(exercise, step) for step in steps)}]")
    # Shortest first, because a failure shrinks towards the first.
    ordered = sorted(cases, key=lambda case: (len(case), case))
    docstring = f"{check.title}.\n\n{check.advice}"
    return (
        f"@{variable}.check(cases=1)\n"
        f"def _(draw):\n    {docstring!r}\n    yield from draw.each([{', '.join(ordered)}])"
    )


def _recorded_call(exercise: Exercise, step: object) -> str:
    try:
        if not isinstance(step, CallStep):
            raise TypeError("a check has a step that is not a call")
        assert exercise._model is not None
        args, result = [START if arg is NOW else arg for arg in step.args], step.returns
        if result is Placeholder.ASK_THE_MODEL:
            try:
                result = exercise._model(*deepcopy(args))
            except ValueError:
                result = Raises("ValueError")
        return f"_call({', '.join([*map(_literal, args), f'returns={_literal(result)}'])})"
    except TypeError as error:
        raise MasterError(
            f"the model of {exercise.name} is a solution, and cannot be left out of a handout: "
            f"{error}. Use model(hidden=True), and call(..., returns=...) in visible checks."
        ) from error


def _literal(value: object) -> str:
    """Source code for plain data."""
    match value:
        case Raises():
            return f"_Raises({value.error!r})"
        case float():
            return f"float('{value}')"
        case None | int() | str() | bytes():
            return repr(value)
        case dict():
            return f"dict({_literal(list(value.items()))})"
        case list():
            return f"[{', '.join(map(_literal, value))}]"
        case tuple():
            return f"tuple({_literal(list(value))})"
        case set() | frozenset():
            return f"{type(value).__name__}({_literal(sorted(value, key=repr))})"
    if type(value).__module__ == "datetime":
        return repr(value).replace("datetime.", "_datetime.").replace("zoneinfo.", "_zoneinfo.")
    raise TypeError(f"a {type(value).__name__} is not plain data")
