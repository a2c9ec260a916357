"""Which kinds of question each lesson has, and how one is made."""

import inspect
import pkgutil
from importlib import import_module
from random import Random

from helpers.practice._authoring import Draw
from helpers.practice._learner.drills import kinds
from helpers.practice._learner.drills.question import DrillQuestion, Kind, Sandbox, Why

LESSONS = [module.name.removeprefix("lesson_") for module in pkgutil.iter_modules(kinds.__path__)]


def kinds_of(lesson: str) -> dict[str, Kind]:
    module = import_module(f"{kinds.__name__}.lesson_{lesson}")
    found: dict[str, Kind] = {}
    for name, value in vars(module).items():
        is_own_function = inspect.isfunction(value) and value.__module__ == module.__name__
        if isinstance(value, Why) or (is_own_function and not name.startswith("_")):
            found[name] = value
    return found


def lesson_number(lesson: int | str) -> str:
    """The two digits that 2, "2", "02" and "02_zincrby_drills" all mean."""
    number = str(lesson).partition("_")[0]
    if not number or number.zfill(2) not in LESSONS:
        raise ValueError(f"lesson must be from {min(LESSONS)} to {max(LESSONS)}, not {lesson!r}")
    return number.zfill(2)


def keys_of(lesson: str) -> list[str]:
    """The lesson's kinds by the names that they have in a progress file, such as "02/trim"."""
    return [f"{lesson}/{kind}" for kind in kinds_of(lesson)]


def lesson_of(key: str) -> str:
    return key.partition("/")[0]


def make_question(key: str, seed: int | str) -> DrillQuestion:
    """The same arguments give the same question. Its commands run on a new, private server."""
    from helpers._backends import embedded_client  # Slow, and progress() has no need of it.

    lesson, kind = key.split("/")
    sandbox = Sandbox(lambda clock: embedded_client(clock=clock))
    return kinds_of(lesson)[kind](Draw(Random(f"{key}/{seed}")), sandbox)
