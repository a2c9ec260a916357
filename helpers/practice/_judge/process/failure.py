"""How one run of a case went wrong."""

from dataclasses import dataclass, field
from typing import Any

from helpers.practice._authoring import FaultKind
from helpers.practice._judge.verdict import Counterexample, Status


@dataclass
class CaseFailure(Exception):
    #: The mistake's label. Shrinking keeps to failures that have the same one.
    kind: str
    message: str
    status: Status = Status.FAILED
    advice: str = ""
    example: Counterexample = field(default_factory=Counterexample)
    #: The expected and the actual result, when the two differ.
    results: tuple[Any, Any] | None = None
    #: What the failing call sent.
    commands: list[list[bytes]] = field(default_factory=list)
    #: The keys that the case was given, or should have made.
    keys: set[str] = field(default_factory=set)
    #: The fault that had happened by then, if any.
    fault: FaultKind | None = None
    #: The keys that the server held, if it was the stored data that differed.
    stored: set[str] = field(default_factory=set)
    #: The last thing that a call did was to have its transaction refused.
    gave_up: bool = False
    #: The last page of a scan that the call read did not have the cursor 0.
    left_a_scan: bool = False
    #: The result was right, but it cost too much.
    is_over_limit: bool = False


@dataclass(frozen=True)
class UnsupportedValue:
    """Stands for a returned value that is not plain data."""

    type_name: str

    def __repr__(self) -> str:
        return f"<{self.type_name}>"
