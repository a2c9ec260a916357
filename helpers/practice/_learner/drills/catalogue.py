"""Which kinds of question each lesson has, and how one is made."""

from collections.abc import Mapping
from random import Random

from helpers._backends import embedded_client
from helpers.practice._authoring import Draw
from helpers.practice._learner.drills import bitmaps, boards, limiters, points, uniques, windows
from helpers.practice._learner.drills.question import Desk, Kind, Question

LESSONS: Mapping[str, Mapping[str, Kind]] = {
    "01": boards.KINDS,
    "02": points.KINDS,
    "03": bitmaps.KINDS,
    "04": uniques.KINDS,
    "05": limiters.KINDS,
    "06": windows.KINDS,
}


def lesson_number(lesson: int | str) -> str:
    """The two digits that 2, "2", "02" and "02_zincrby_drills" all mean."""
    number = str(lesson).partition("_")[0].zfill(2)
    if number not in LESSONS:
        raise ValueError(f"lesson must be one of {', '.join(LESSONS)}, not {lesson!r}")
    return number


def make_question(lesson: str, kind: str, seed: int | str) -> Question:
    """The same arguments give the same question. Its commands run on a new, private server."""
    desk = Desk(lambda clock: embedded_client(clock=clock))
    return LESSONS[lesson][kind](Draw(Random(f"{lesson}/{kind}/{seed}")), desk)
