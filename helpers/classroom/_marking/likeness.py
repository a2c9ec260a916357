"""Work that is more like the solutions, or like another's, than a short right answer explains.

Code is compared as its set of phrases: runs of a few tokens, with the names, comments, layout and
prints taken out. What the starter gave everyone is left out too.
"""

import ast
import builtins
import keyword
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import combinations

from helpers.classroom._assignment import Assignment, Task
from helpers.classroom._marking.notebook import Notebook
from helpers.classroom._marking.program import Program, parsing, read_program
from helpers.classroom._marks import Mark, Marks

PHRASE_TOKENS = 4
#: The share of their phrases that two answers have in common, from which they count as one.
ALIKE = 0.7
#: This many phrases of an answer may match the solution because there is no other way to say it.
SHORT = 25
#: Phrases in common, over all the items, that raise a flag.
ENOUGH = 25
_MAX_TOKENS, _MAX_NAMED = 2000, 5
_KEPT = {*keyword.kwlist, *dir(builtins)}
_TOKEN = re.compile(r"\.?\w+|[^\w\s'\"]")

Phrases = frozenset[tuple[str, ...]]


def traits(program: Program, task: Task) -> dict[str, str]:
    """An answer's code without its names, and the words of its comments."""
    statements = [each for each in program.behind(task.name) if each.cell and not each.imports]
    tokens: list[str] = []
    for statement in statements:
        with suppress(RecursionError, ValueError):
            tokens += _tokens(statement.node)
    cells = dict.fromkeys(program.sources[each.cell] for each in statements)
    comments = " ".join(re.findall(r"(?:#|-- )(.*)", "\n".join(cells)))
    return {"code": " ".join(tokens[:_MAX_TOKENS]), "comments": _words(comments)}


def to_solutions(
    assignment: Assignment, notebook: Notebook, marks: dict[str, Mark]
) -> Iterator[str]:
    text = _words(" ".join(cell.source for cell in notebook.cells), None)
    evidence, copied = 0, []
    for task in assignment.tasks:
        starter, solution, *_ = _known(task)
        mine, its = _of_mark(marks[task.id]) - starter, solution - starter
        reasoning = _words(task.master.reasoning(task.name))
        if reasoning.count(" ") >= PHRASE_TOKENS and reasoning in text:
            evidence += ENOUGH
        elif len(mine & its) > SHORT and _likeness(mine, its) >= 0.9:
            evidence += len(mine & its) - SHORT
        else:
            continue
        copied.append(task.id)
    if evidence >= ENOUGH:
        yield f"copies the solution of {', '.join(copied)}"
    elif _words(f"{assignment.title}: solution This assignment") in text:
        yield "is the solution notebook"


def to_each_other(assignment: Assignment, marks: Mapping[str, Marks]) -> dict[str, list[str]]:
    evidence: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)
    known = {task.id: _known(task) for task in assignment.tasks}
    for item in assignment.items:
        starter, *right = known.get(item.id) or [_phrases(_words(item.question))]
        authors: dict[Phrases, list[str]] = defaultdict(list)
        for name, each in marks.items():
            if item.id in each.items:
                authors[_of_mark(each.items[item.id]) - starter].append(name)
        uses = Counter(p for phrases, names in authors.items() for p in [*phrases] * len(names))
        # What much of the class wrote, or the master did, is just how it is done.
        common = {phrase for phrase, count in uses.items() if count > max(5, len(marks) / 4)}
        common = common.union(*right)
        rare = {phrases: unusual for phrases in authors if (unusual := phrases - common)}
        for one, other in [*zip(rare, rare, strict=True), *combinations(rare, 2)]:
            if (shared := len(rare[one] & rare[other])) and _likeness(one, other) >= ALIKE:
                for a in authors[one]:
                    for b in authors[other]:
                        evidence[a, b][item.id] = evidence[b, a][item.id] = shared
    flags = defaultdict(list)
    for (a, b), shares in sorted(evidence.items()):
        if a != b and sum(shares.values()) >= ENOUGH:
            flags[a].append(f"is like the work of {b} in {', '.join(shares)}")
    return {
        name: lines[:_MAX_NAMED]
        + [f"and of {len(lines[_MAX_NAMED:])} more"] * (len(lines) > _MAX_NAMED)
        for name, lines in flags.items()
    }


@lru_cache(maxsize=256)
def _known(task: Task) -> list[Phrases]:
    """Of the starter, the solution and the other right answers."""
    exercise, found = task.exercise, []
    for answer in (exercise._starter, exercise._solution, *exercise._also_right):
        with parsing():
            source = task.master.source(task.name, answer)
        program = read_program({1: source}, Assignment("", "", []))
        found.append(_phrases(*traits(program, task).values()))
    return found


def _of_mark(mark: Mark) -> Phrases:
    code, comments = mark.detail.get("code", ""), mark.detail.get("comments", "")
    return _phrases(code, comments, _words(mark.answer))


def _phrases(*texts: str) -> Phrases:
    return frozenset(
        tuple(words[at : at + PHRASE_TOKENS])
        for words in map(str.split, texts)
        for at in range(len(words) - PHRASE_TOKENS + 1)
    )


def _likeness(one: Phrases, other: Phrases) -> float:
    """Against the smaller, so that padding a copy with comments or dead code does not hide it."""
    return len(one & other) / max(1, min(len(one), len(other)))


def _words(text: str, limit: int | None = _MAX_TOKENS) -> str:
    return " ".join(re.findall(r"\w+", text.casefold())[:limit])


def _tokens(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.Expr(ast.Constant() | ast.Call(ast.Name("print"))) | ast.arguments() | ast.Pass():
            return
        case ast.Name(name):
            yield name if name in _KEPT else "name"
        case ast.Constant(value):  # A Lua script is as long as its text.
            yield from _TOKEN.findall(re.sub(r"--.*", "", str(value))) or ["''"]
        case ast.Attribute(value, attribute):
            yield from (*_tokens(value), f".{attribute}")
        case _:
            yield (isinstance(node, ast.keyword) and node.arg) or type(node).__name__
            hints = (getattr(node, "returns", None), getattr(node, "annotation", None))
            for child in ast.iter_child_nodes(node):
                if child not in hints and not isinstance(child, ast.expr_context):
                    yield from _tokens(child)
