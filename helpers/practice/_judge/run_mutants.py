"""Mutation testing: every mutant of a right answer must fail the master's checks."""

import ast
import inspect
import re
import tomllib
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from random import Random

from helpers.practice._authoring import (
    Function,
    Master,
    MasterError,
    Mutant,
    load_master,
    mutants_of,
)
from helpers.practice._judge.judge import Judge
from helpers.practice._judge.verdict import Mistake, Status

#: A mutant's loops are stopped by a count, because on a busy machine time would stop a right one.
MAX_TURNS = 20_000
TIMEOUT = 20
_LUA_WHILE = re.compile(r"\bwhile (.+?) do\b")
_LUA_COUNTED = r"for turn = 1, 1001 do if not (\1) then break end assert(turn <= 1000);"


@dataclass
class MutationReport:
    killed: int = 0
    #: Those that passed, and are listed with the reason why they are right too.
    equivalent: int = 0
    #: Mutants that passed with no listing, and listings that are no longer true.
    problems: list[str] = field(default_factory=list)


def mutate(
    path: Path | str,
    names: Collection[str] | None = None,
    *,
    judge: Judge | None = None,
    sample: int | None = None,
    seed: int | str = 0,
) -> MutationReport:
    """Judge the mutants of a master's right answers: all, or a ``sample`` of that many.

    Those that are right too are listed in a TOML file beside their exercise's file or, for a
    single-file master, in ``equivalent/<the master's name>.toml``.
    ``seed`` chooses the sample and the checks' inputs.
    """
    if judge is None:
        with Judge(TIMEOUT) as judge:
            return mutate(path, names, judge=judge, sample=sample, seed=seed)
    master, report = load_master(path), MutationReport()
    listed = _listed(master)
    chosen = master.exercises if names is None else names
    mutants = {(name, label): m for name in chosen for label, m in _mutants(master, name).items()}
    for name, label in sorted(listed - mutants.keys()):
        if names is None or name in names:
            report.problems.append(
                f"{master.id_of(name)} lists a mutant that does not exist: {label}"
            )
    tried = list(mutants)
    if sample is not None and sample < len(tried):
        tried = Random(f"{seed}/{master.number}").sample(tried, sample)
    for name, label in tried:
        function = _function(name, mutants[name, label])
        verdict = judge.check(master.path, name, function, seed, explain=False)
        passed = verdict.status is Status.PASSED
        if verdict.status is Status.JUDGE_FAILURE or verdict.mistake == Mistake.TOO_SLOW:
            report.problems.append(f"{verdict.exercise} could not judge {label}: {verdict.message}")
        elif passed != ((name, label) in listed):
            what = "passes" if passed else "lists as equivalent, but fails"
            report.problems.append(f"{verdict.exercise} {what}: {label}")
        elif passed:
            report.equivalent += 1
        else:
            report.killed += 1
    return report


def _mutants(master: Master, name: str) -> dict[str, Mutant]:
    exercise = master.exercise(name)
    if not inspect.signature(master.function(name)).parameters:
        return {}  # The answer is a constant, such as an estimate, and many near it are right too.
    answers = {"solution": exercise._solution} if exercise._solution else {}
    answers |= {f"other {n}": answer for n, answer in enumerate(exercise._also_right, 1)}
    return {
        f"{role}: {mutant.label}": mutant
        for role, answer in answers.items()
        for mutant in mutants_of(master.source(name, answer))
    }


def _listed(master: Master) -> set[tuple[str, str]]:
    if master.path.is_dir():
        return {entry for path in master.path.glob("*.toml") for entry in _read_list(path)}
    return _read_list(master.path.parent / "equivalent" / f"{master.path.stem}.toml")


def _read_list(path: Path) -> set[tuple[str, str]]:
    try:
        tables = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.exists() else {}
    except (OSError, ValueError) as error:
        raise MasterError(f"cannot read {path}: {error}") from error
    listed = set()
    for name, reasons in tables.items():
        if not isinstance(reasons, dict) or not all(
            reason.strip() and isinstance(labels, list) for reason, labels in reasons.items()
        ):
            raise MasterError(f"{path}: under [{name}], write \"a reason\" = ['a mutant', …]")
        for labels in reasons.values():
            listed |= {(name, str(label)) for label in labels}
    return listed


def _function(name: str, mutant: Mutant) -> Function:
    tree = ast.parse(mutant.source)
    for node in ast.walk(tree):
        if isinstance(node, ast.While | ast.For):
            node.body.insert(0, ast.Expr(ast.parse("__turn__()", mode="eval").body))
        elif isinstance(node, ast.comprehension):
            node.ifs.insert(0, ast.parse("__turn__()", mode="eval").body)
        elif isinstance(node, ast.Constant) and "redis.call" in str(node.value):
            node.value = _LUA_WHILE.sub(_LUA_COUNTED, str(node.value))
    code = compile(ast.fix_missing_locations(tree), "<mutant>", "exec")

    def run(*args: object) -> object:
        turns = count()

        def turn() -> bool:
            if next(turns) > MAX_TURNS:
                raise RuntimeError("the mutant's loop does not end")
            return True

        names: dict[str, Function] = {"__turn__": turn}
        exec(code, names)
        return names[name](*args)

    return run
