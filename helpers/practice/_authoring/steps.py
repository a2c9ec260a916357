"""The steps that a check yields. The steps of one run of the generator make one test case."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any

from helpers._core import checks
from helpers.practice._authoring.model import Database


class Placeholder(Enum):
    NOW = "now"
    ASK_THE_MODEL = "ask the model"


class FaultKind(Enum):
    RACE = auto()
    CRASH = auto()
    RESEND = auto()


#: As an argument of ``call``: the judge's clock at that moment, in Unix seconds.
NOW = Placeholder.NOW


@dataclass(frozen=True)
class GivenStep:
    key: str
    value: Any
    ttl: float | None


@dataclass(frozen=True)
class WaitStep:
    seconds: float


@dataclass(frozen=True)
class CallStep:
    args: tuple[Any, ...]
    returns: Any = Placeholder.ASK_THE_MODEL
    fault: FaultKind | None = None
    change: Callable[[Database], None] | None = None


@dataclass(frozen=True)
class TogetherStep:
    calls: tuple[CallStep, CallStep]


Step = GivenStep | WaitStep | CallStep | TogetherStep


def given(key: str, value: Any, ttl: float | None = None) -> GivenStep:
    """Store ``value`` at ``key``, on the server and in the model. An empty one stores nothing."""
    return GivenStep(key, value, None if ttl is None else checks.positive("ttl", ttl))


def wait(seconds: float) -> WaitStep:
    """Move the clock on. Keys whose TTL runs out disappear."""
    if checks.number("seconds", seconds) < 0:
        raise ValueError(f"seconds must be 0 or more, not {seconds}")
    return WaitStep(seconds)


def call(*args: Any, returns: Any = Placeholder.ASK_THE_MODEL) -> CallStep:
    """Call the answer with these arguments after ``r``. ``returns`` overrides the model."""
    return CallStep(args, returns)


def together(first: CallStep, second: CallStep) -> TogetherStep:
    """Run two calls through each interleaving. It must end as if one ran and then the other."""
    return TogetherStep((_plain(first), _plain(second)))


def crash(during: CallStep) -> CallStep:
    """Kill the client between each two commands. The call must take effect whole or not at all."""
    return replace(_plain(during), fault=FaultKind.CRASH)


def resend(during: CallStep) -> CallStep:
    """Deliver each request twice, as after a lost reply. The call must take effect once."""
    return replace(_plain(during), fault=FaultKind.RESEND)


def meanwhile(during: CallStep, change: Callable[[Database], None]) -> CallStep:
    """Let another client make ``change(db)`` between each two commands. Neither may be lost."""
    return replace(_plain(during), fault=FaultKind.RACE, change=change)


def _plain(step: object) -> CallStep:
    if not isinstance(step, CallStep) or step.fault:
        raise TypeError(f"this step takes a plain call(...), not {step!r}")
    return step
