"""The types that ``_marking``, ``_projects`` and ``_results`` share."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import PurePosixPath
from typing import IO, Any, Protocol, Self

NOT_ATTEMPTED, NOT_CHECKED = "not attempted", "not checked"


class ClassroomError(ValueError):
    """Something that the instructor gave cannot be used. The message says what to do."""


class Outcome(StrEnum):
    GRADED = "graded"
    UNREADABLE = "not a notebook"
    WRONG_ASSIGNMENT = "wrong assignment"
    NOT_A_PROJECT = "not a project"
    GRADER_FAILURE = "grader failure"


class Unreadable(ValueError):
    """None of a student's files can be marked. The message says why."""

    def __init__(self, message: str, outcome: Outcome = Outcome.UNREADABLE) -> None:
        super().__init__(message)
        self.outcome = outcome


@dataclass(frozen=True)
class Limits:
    #: For one top-level statement, and for one call of an answer.
    seconds: float = 5
    megabytes: int = 1024


@dataclass(frozen=True)
class Item:
    """An exercise, a project stage or a written question. Only the last has a ``question``."""

    id: str
    title: str
    points: float
    question: str = ""
    good_answer: str = ""


@dataclass
class Mark:
    #: ``None`` means that a person has to give the points.
    points: float | None
    status: str
    #: A short label that is the same for everyone who makes this mistake.
    mistake: str = ""
    #: The student's text, for a written question.
    answer: str = ""
    #: The grader's own JSON, from which it explains the mark and compares submissions.
    detail: dict[str, Any] = field(default_factory=dict)
    #: Why there are no points, or why the student may have seen another result.
    reason: str = ""


@dataclass
class Marks:
    """``dataclasses.asdict`` gives JSON-ready data, and ``from_dict`` reads it back."""

    outcome: Outcome
    reason: str = ""
    #: By the item's id: one for each, or none at all.
    items: dict[str, Mark] = field(default_factory=dict)
    #: For the student: what could not be run.
    notes: list[str] = field(default_factory=list)
    #: For the instructor: signs of copying.
    flags: list[str] = field(default_factory=list)

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        items = {key: Mark(**mark) for key, mark in data["items"].items()}
        return cls(**{**data, "outcome": Outcome(data["outcome"]), "items": items})


@dataclass(frozen=True)
class File:
    """A file in a folder or in a zip."""

    path: PurePosixPath
    open: Callable[[], IO[Any]]
    #: A time that can be compared with those of the other files of the same folder or zip.
    modified: Any


@dataclass(frozen=True)
class SubmittedWork:
    """The notebook or project that was chosen from a student's files."""

    file: File
    content: bytes
    #: The same for the same work, even if it was saved again.
    digest: str
    #: How many items the student attempted.
    attempted: int
    #: How many notebooks or projects there were to choose from.
    candidates: int = 1


@dataclass(frozen=True)
class WrittenAnswer:
    html: str
    #: The student's code for the exercises that the question is about.
    code: str


class Marker(Protocol):
    """Marks one submission after another. One thread at a time may use it."""

    #: Another thread sets this to stop the marking.
    cancelled: threading.Event

    def prove(self) -> None:
        """Raise ``ClassroomError`` unless the solution passes on this machine."""

    def mark(self, content: bytes) -> Marks: ...

    def close(self) -> None: ...


class Grader(Protocol):
    """All that ``_results`` needs to know of an assignment of notebooks or of the project."""

    title: str
    items: list[Item]
    #: Different for each assignment. It stays the same when a check is edited.
    identity: str
    #: When this changes, everyone is marked again.
    fingerprint: str
    #: The file extension for the copies of work that the results keep.
    suffix: str

    def choose(self, files: list[File]) -> SubmittedWork:
        """``files`` are oldest first. Raises ``Unreadable``."""

    def marker(self, limits: Limits) -> Marker: ...

    def explain(self, item: Item, mark: Mark, reveal_hidden: bool) -> str:
        """HTML for the student."""

    def written_answers(self, content: bytes) -> dict[str, WrittenAnswer]:
        """By the question's id."""

    def compare(self, marks: Mapping[str, Marks]) -> dict[str, list[str]]:
        """By student, flags for work that is too similar to another student's."""
