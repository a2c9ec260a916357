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
from itertools import combinations_with_replacement

from helpers.classroom._assignment import Assignment, Task
from helpers.classroom._marking.notebook import Notebook
from helpers.classroom._marking.program import Program, read_program, source_of
from helpers.classroom._marks import Mark, Marks

PHRASE_TOKENS = 4
#: The share of their phrases that two answers have in common, from which they count as one.
SIMILAR = 0.7
#: This many phrases of an answer may match the solution because there is no other way to say it.
UNAVOIDABLE = 25
#: Two people may hit on this many phrases of an answer by chance, besides those.
BY_CHANCE = 12
#: Phrases in common, over all the items, that raise a flag.
FLAG_AT = 25
_MAX_TOKENS, _MAX_NAMED = 2000, 5
_KEPT = {*keyword.kwlist, *dir(builtins)}
_TOKEN = re.compile(r"\.?\w+|[^\w\s'\"]")

Phrases = frozenset[tuple[str, ...]]


def normalized_answer(program: Program, task: Task) -> dict[str, str]:
    """An answer's code without its names, and the words of its comments."""
    statements = [
        each for each in program.dependencies(task.name) if each.cell and not each.imports
    ]
    words: list[str] = []
    for statement in statements:
        with suppress(RecursionError, ValueError):
            words += tokens(statement.node)
    cells = dict.fromkeys(program.sources[each.cell] for each in statements)
    comments = " ".join(re.findall(r"(?:#|-- )(.*)", "\n".join(cells)))
    return {"code": " ".join(words[:_MAX_TOKENS]), "comments": _words(comments)}


def to_solutions(
    assignment: Assignment, notebook: Notebook, marks: dict[str, Mark]
) -> Iterator[str]:
    text = _words(" ".join(cell.source for cell in notebook.cells), None)
    evidence, copied = 0, []
    for task in assignment.tasks:
        starter, solution, *_ = _phrases_of_master(task)
        written, solution = _phrases_of_mark(marks[task.id]) - starter, solution - starter
        reasoning = _words(task.master.reasoning(task.name))
        verbatim = _words(source_of(task, task.exercise._solution), None)
        if reasoning.count(" ") >= PHRASE_TOKENS and reasoning in text:
            evidence += FLAG_AT
        elif len(solution) > UNAVOIDABLE and verbatim in text:
            evidence += len(solution) - BY_CHANCE  # The names are the same too.
        elif len(written & solution) > UNAVOIDABLE and _similarity(written, solution) >= 0.9:
            evidence += len(written & solution) - UNAVOIDABLE
        else:
            continue
        copied.append(task.id)
    if evidence >= FLAG_AT:
        yield f"copies the solution of {', '.join(copied)}"
    elif _words(f"{assignment.title}: solution This assignment") in text:
        yield "is the solution notebook"


def to_each_other(assignment: Assignment, marks: Mapping[str, Marks]) -> dict[str, list[str]]:
    evidence: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    tasks = {task.id: task for task in assignment.tasks}
    for item in assignment.items:
        task = tasks.get(item.id)
        starter, *right = _phrases_of_master(task) if task else [phrases(_words(item.question))]
        given = frozenset().union(*right)
        theirs = {name: each.items[item.id] for name, each in marks.items() if each.items}
        answers = {name: _phrases_of_mark(mark) - starter for name, mark in theirs.items()}
        for pair, shared in _similar_pairs(answers):
            explained = BY_CHANCE + min(len(shared & given), UNAVOIDABLE)
            evidence[pair][item.id] += max(0, len(shared) - explained)
        if task:  # Comments seldom agree by chance, so they count double.
            told = [task.exercise.prompt, *task.exercise.hints, source_of(task, None)]
            quoted = phrases(*map(_words, told))
            said = {n: phrases(m.detail.get("comments", "")) - quoted for n, m in theirs.items()}
            for pair, shared in _similar_pairs(said):
                evidence[pair][item.id] += 2 * len(shared)
    flags = defaultdict(list)
    for (a, b), shares in sorted(evidence.items()):
        if shares.total() >= FLAG_AT:
            flags[a].append(f"is like the work of {b} in {', '.join(+shares)}")
    for lines in flags.values():
        if len(lines) > _MAX_NAMED:
            lines[_MAX_NAMED:] = [f"and of {len(lines) - _MAX_NAMED} more"]
    return dict(flags)


def _similar_pairs(work: Mapping[str, Phrases]) -> Iterator[tuple[tuple[str, str], Phrases]]:
    """Each pair whose work is alike, both ways round, with the unusual phrases that they share."""
    authors: dict[Phrases, list[str]] = defaultdict(list)
    for name, written in work.items():
        authors[written].append(name)
    uses = Counter(phrase for written in work.values() for phrase in written)
    # What much of the class wrote is no sign of copying.
    common = {phrase for phrase, count in uses.items() if count > max(5, len(work) / 4)}
    rare = {written: unusual for written in authors if (unusual := written - common)}
    for one, other in combinations_with_replacement(rare, 2):
        if (shared := rare[one] & rare[other]) and _similarity(one, other) >= SIMILAR:
            pairs = {(a, b) for a in authors[one] for b in authors[other] if a != b}
            yield from ((pair, shared) for pair in pairs | {(b, a) for a, b in pairs})


@lru_cache(maxsize=256)
def _phrases_of_master(task: Task) -> list[Phrases]:
    """For the starter, the solution and the other right answers, in that order."""
    exercise, found = task.exercise, []
    for answer in (exercise._starter, exercise._solution, *exercise._also_right):
        program = read_program({1: source_of(task, answer)}, Assignment("", "", []))
        found.append(phrases(normalized_answer(program, task)["code"]))
    return found


def _phrases_of_mark(mark: Mark) -> Phrases:
    return phrases(mark.detail.get("code", ""), _words(mark.answer))


def phrases(*texts: str, length: int = PHRASE_TOKENS) -> Phrases:
    return frozenset(
        tuple(words[at : at + length])
        for words in map(str.split, texts)
        for at in range(len(words) - length + 1)
    )


def _similarity(one: Phrases, other: Phrases) -> float:
    """The share of the smaller set, so that padding a copy with dead code does not hide it."""
    return len(one & other) / max(1, min(len(one), len(other)))


def _words(text: str, limit: int | None = _MAX_TOKENS) -> str:
    return " ".join(re.findall(r"\w+", text.casefold())[:limit])


def tokens(node: ast.AST) -> Iterator[str]:
    """The code without its names, docstrings, annotations and prints."""
    match node:
        case ast.Expr(ast.Constant() | ast.Call(ast.Name("print"))) | ast.arguments() | ast.Pass():
            return
        case ast.Name(name):
            yield name if name in _KEPT else "name"
        case ast.Constant(value):  # A Lua script is as long as its text.
            yield from _TOKEN.findall(re.sub(r"--.*", "", str(value))) or ["''"]
        case ast.Attribute(value, attribute):
            yield from (*tokens(value), f".{attribute}")
        case _:
            yield (isinstance(node, ast.keyword) and node.arg) or type(node).__name__
            hints = (getattr(node, "returns", None), getattr(node, "annotation", None))
            for child in ast.iter_child_nodes(node):
                if child not in hints and not isinstance(child, ast.expr_context):
                    yield from tokens(child)
