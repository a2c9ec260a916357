"""The steps that a check yields. Together they make one case: a little story to play out."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum
from typing import Any

from helpers._core import checks
from helpers.practice._authoring.model import Database


class Placeholder(Enum):
    NOW = "now"
    ASK_THE_MODEL = "ask the model"


#: As an argument of ``call``: the judge's clock at that moment, in Unix seconds.
NOW = Placeholder.NOW


@dataclass(frozen=True)
class Given:
    key: str
    value: Any
    ttl: float | None


@dataclass(frozen=True)
class Wait:
    seconds: float


@dataclass(frozen=True)
class Call:
    args: tuple[Any, ...]
    returns: Any = Placeholder.ASK_THE_MODEL
    fault: str | None = None
    change: Callable[[Database], None] | None = None


@dataclass(frozen=True)
class Together:
    calls: tuple[Call, Call]


Step = Given | Wait | Call | Together


def given(key: str, value: Any, ttl: float | None = None) -> Given:
    """Store ``value`` at ``key``, on the server and in the model. An empty one stores nothing."""
    return Given(key, value, None if ttl is None else checks.positive("ttl", ttl))


def wait(seconds: float) -> Wait:
    """Move the clock on. Keys whose TTL runs out disappear."""
    if checks.number("seconds", seconds) < 0:
        raise ValueError(f"seconds must be 0 or more, not {seconds}")
    return Wait(seconds)


def call(*args: Any, returns: Any = Placeholder.ASK_THE_MODEL) -> Call:
    """Call the answer with these arguments after ``r``. ``returns`` overrides the model."""
    return Call(args, returns)


def together(first: Call, second: Call) -> Together:
    """Run two calls through each interleaving. It must end as if one ran and then the other."""
    return Together((_plain(first), _plain(second)))


def crash(during: Call) -> Call:
    """Kill the client between each two commands. The call must take effect whole or not at all."""
    return replace(_plain(during), fault="crash")


def resend(during: Call) -> Call:
    """Deliver each request twice, as after a lost reply. The call must take effect once."""
    return replace(_plain(during), fault="resend")


def meanwhile(during: Call, change: Callable[[Database], None]) -> Call:
    """Let another client make ``change(db)`` between each two commands. Neither may be lost."""
    return replace(_plain(during), fault="race", change=change)


def _plain(step: object) -> Call:
    if not isinstance(step, Call) or step.fault:
        raise TypeError(f"this step takes a plain call(...), not {step!r}")
    return step
