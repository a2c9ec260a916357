"""What the judge decides, as plain data."""

import builtins
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Self


class Status(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    NOT_ATTEMPTED = "not attempted"
    ERROR = "error"
    TIMED_OUT = "timed out"
    #: No fault of the answer's: a grader leaves the mark blank.
    JUDGE_FAILURE = "judge failure"


class Mistake(StrEnum):
    """The values of ``Verdict.mistake`` that code acts on. Any other value is only shown."""

    WRONG_RESULT = "wrong result"
    WRONG_DATA = "wrong data"
    ENDLESS_LOOP = "endless loop"
    PROCESS_ENDED = "process ended"
    TOO_SLOW = "too slow"
    #: The answer behaves differently when a case is run again.
    PYTHON_STATE = "depends on state outside Redis"
    #: No verdict was reached, because the embedded server cannot run the answer.
    NEEDS_REAL_SERVER = "needs a real server"


@dataclass
class Counterexample:
    """The smallest failing case found, written out for a person."""

    #: What was stored, called and waited for, in order. The last step is the one that failed.
    steps: list[str] = field(default_factory=list)
    expected: str = ""
    actual: str = ""
    #: [client, command, reply] for the last step, or for all from the first fault on.
    commands: list[list[str]] = field(default_factory=list)
    #: The learner's line that raised.
    line: str = ""
    printed: str = ""


@dataclass
class Verdict:
    """``dataclasses.asdict`` gives JSON-ready data, and ``from_dict`` reads it back."""

    exercise: str
    status: Status
    message: str = ""
    #: A short label that is the same for everyone who makes this mistake.
    mistake: str = ""
    advice: str = ""
    #: The title of the check that failed.
    check: str = ""
    counterexample: Counterexample | None = None
    #: The checks that passed, each with how much was tried.
    passed: list[str] = field(default_factory=list)
    #: Where those stand among the exercise's checks, from 0.
    passed_at: list[int] = field(default_factory=list)
    #: It failed, never returned two different values, and never made a change that was asked for.
    constant: bool = False
    #: False if the process that holds the answer never connected to the judge.
    connected: bool = True
    #: What the master says about the failed check. It may not apply to this answer's mistake.
    about_check: str = ""

    @property
    def exception(self) -> type[BaseException] | None:
        """The class of the built-in exception that the answer raised, if that is its mistake."""
        return builtin_exception(self.mistake) if self.status is Status.ERROR else None

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        example = data["counterexample"] and Counterexample(**data["counterexample"])
        return cls(**{**data, "status": Status(data["status"]), "counterexample": example})


def builtin_exception(name: str) -> type[BaseException] | None:
    """An exception comes from a student's process as a name. This gives its class."""
    found = getattr(builtins, name, None)
    return found if isinstance(found, type) and issubclass(found, BaseException) else None
