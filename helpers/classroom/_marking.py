"""Marking one notebook, and deciding whose fault it is when a check cannot be finished."""

import threading
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import partial
from typing import Any, Self

from helpers.classroom._assignment import Assignment, Task
from helpers.classroom._notebook import mentioned
from helpers.classroom._process import GraderFailure, Limits, Lost
from helpers.classroom._program import read_program
from helpers.classroom._session import Session
from helpers.practice._judge import Judge, Status, Verdict

MAX_NOTES = 20
_NEVER_ARRIVED = "never reached the judge"


class Outcome(StrEnum):
    GRADED = "graded"
    UNREADABLE = "not a notebook"
    WRONG_ASSIGNMENT = "wrong assignment"
    GRADER_FAILURE = "grader failure"


@dataclass
class Marks:
    """``dataclasses.asdict`` gives JSON-ready data, and ``from_dict`` reads it back."""

    outcome: Outcome
    reason: str = ""
    #: One for each exercise, or none at all.
    verdicts: list[Verdict] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)

    def points(self, assignment: Assignment) -> list[int | None]:
        """For each exercise. ``None`` is a blank."""
        if not self.verdicts:
            return [None] * len(assignment.tasks)
        return [
            None
            if verdict.status is Status.JUDGE_FAILURE
            else task.exercise.points * (verdict.status is Status.PASSED)
            for task, verdict in zip(assignment.tasks, self.verdicts, strict=True)
        ]

    def score(self, assignment: Assignment) -> int | None:
        points = self.points(assignment)
        return None if None in points else sum(filter(None, points))

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        verdicts = [Verdict.from_dict(verdict) for verdict in data["verdicts"]]
        return cls(**{**data, "outcome": Outcome(data["outcome"]), "verdicts": verdicts})


class Marker:
    """Marks notebooks one after another, with one warm judge."""

    def __init__(self, assignment: Assignment, limits: Limits) -> None:
        self._assignment, self._limits = assignment, limits
        self._names = [task.name for task in assignment.tasks]
        self._judge = Judge(patience=limits.seconds)
        #: Set from another thread, this ends the work at the next exercise.
        self.cancelled = threading.Event()

    def mark(self, cells: list[str]) -> Marks:
        if not mentioned(cells, self._assignment):
            first = self._names[0]
            reason = f"The notebook has none of this assignment's functions, such as {first}."
            return Marks(Outcome.WRONG_ASSIGNMENT, reason)
        try:
            return self._mark(cells)
        except Exception as error:  # Whatever it was, the rest of the class still gets marked.
            kind = "" if isinstance(error, GraderFailure) else f"{type(error).__name__}: "
            return Marks(Outcome.GRADER_FAILURE, f"{kind}{error}")

    def close(self) -> None:
        self._judge.close()

    def _mark(self, cells: list[str]) -> Marks:
        self._judge.start()
        program = read_program(cells, self._assignment)
        with Session(program, self._names, self._limits) as session:
            verdicts = [self._verdict(session, task) for task in self._assignment.tasks]
        for name, verdict in zip(self._names, verdicts, strict=True):
            if verdict.status is Status.NOT_ATTEMPTED and name in program.broken:
                verdict.status, verdict.mistake = Status.ERROR, "SyntaxError"
                verdict.message = program.broken[name]
        notes = list(dict.fromkeys([*program.notes, *session.notes]))[:MAX_NOTES]
        failures = [f"{v.exercise}: {v.message}" for v in verdicts if _is_unjudged(v)]
        outcome = Outcome.GRADER_FAILURE if failures else Outcome.GRADED
        return Marks(outcome, " ".join(failures), verdicts, notes, sorted(program.flags))

    def _verdict(self, session: Session, task: Task) -> Verdict:
        verdict = self._examine(session, task)
        if _is_unjudged(verdict):
            verdict = self._examine(session, task)  # Both processes are fresh this time.
        # Either may be the doing of the code or of the machine. The solution shows which.
        if _NEVER_ARRIVED in verdict.message and _is_unjudged(verdict):
            if self._solution_passes(task):
                text = "Code in the notebook kept this function from reaching the checker."
                return Verdict(task.id, Status.ERROR, text, "blocked the checker")
        elif verdict.mistake == "too slow" and not self._solution_passes(task):
            text = "This machine was too slow for the solution too. Try fewer --jobs."
            return Verdict(task.id, Status.JUDGE_FAILURE, text, "judge failure")
        return self._without_hidden_inputs(session, task, verdict)

    def _without_hidden_inputs(self, session: Session, task: Task, verdict: Verdict) -> Verdict:
        """A process that has met a hidden check could print its inputs in a later failure."""
        met = [
            check.title for check in task.exercise._checks[: len(verdict.passed)] if check.hidden
        ]
        if not met or verdict.status is Status.PASSED or verdict.check in task.hidden_titles:
            return verdict
        visible = self._examine(session, task, hidden=False)
        return replace(verdict, check=met[-1]) if visible.status is Status.PASSED else visible

    def _examine(self, session: Session, task: Task, hidden: bool = True) -> Verdict:
        if self.cancelled.is_set():
            raise GraderFailure("Grading was interrupted.")
        try:
            if not session.select(task.name):
                text = f"The notebook defines no function called {task.name}."
                return Verdict(task.id, Status.NOT_ATTEMPTED, text, "not attempted")
        except Lost as lost:
            session.close()
            return Verdict(task.id, Status.ERROR, f"The notebook's code {lost}.", "process ended")
        admit, seed = partial(session.admit, task.name), self._assignment.seed
        verdict = self._judge.examine(task.master.path, task.name, admit, seed, hidden)
        if session.out_of_memory and verdict.status is not Status.PASSED:
            verdict.status, verdict.mistake = Status.ERROR, "out of memory"
            verdict.message = f"Your code used over {self._limits.megabytes:,} MB, and was stopped."
        if verdict.status in (Status.TIMED_OUT, Status.JUDGE_FAILURE) or task.hidden_titles:
            session.close()  # A thread may be running still, or it may remember hidden inputs.
        else:
            session.settle()
        if verdict.status is Status.NOT_ATTEMPTED:
            return Verdict(task.id, verdict.status, "This is still the starter.", "not attempted")
        return verdict

    def _solution_passes(self, task: Task) -> bool:
        source = task.master.source(task.name, task.exercise._solution)
        with Session(
            read_program([source], self._assignment), [task.name], self._limits
        ) as session:
            return self._examine(session, task).status is Status.PASSED


def _is_unjudged(verdict: Verdict) -> bool:
    return verdict.status is Status.JUDGE_FAILURE
