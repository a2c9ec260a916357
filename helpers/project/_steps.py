"""What a stage's tests are made of."""

import json
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from enum import Enum, auto
from typing import Any, Self, TypeAlias
from urllib.parse import quote, urlencode

A, B = 0, 1
MINUTE, HOUR, DAY, WEEK = 60, 3600, 86_400, 604_800


def moment(text: str) -> int:
    return int(datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp())


#: A Wednesday.
START = moment("2026-03-04 10:00")


@dataclass(frozen=True)
class Request:
    #: As in the contract: ``GET /players/{player}``.
    route: str
    #: What the path does not take goes in a GET's query, or in a POST's body.
    fields: dict[str, Any]
    worker: int = A
    is_valid: bool = True
    max_commands: int | None = None
    #: The most values that Redis may send back, in all.
    max_values: int | None = None

    @property
    def is_read(self) -> bool:
        return self.route.startswith("GET")

    def to(self, worker: int) -> Self:
        return replace(self, worker=worker)

    def invalid(self) -> Self:
        return replace(self, is_valid=False)

    def within(self, commands: int | None = None, values: int | None = None) -> Self:
        return replace(self, max_commands=commands, max_values=values)

    def on_the_wire(self) -> tuple[str, str, str | None]:
        """The method, the target and the body."""
        method, path = self.route.split()
        rest = {name: value for name, value in self.fields.items() if f"{{{name}}}" not in path}
        # In a path, a plus sign needs no escape, and does not mean a space.
        path = path.format(**{name: quote(str(value), "+") for name, value in self.fields.items()})
        if method == "POST":
            return method, path, json.dumps(rest, ensure_ascii=False)
        return method, f"{path}?{urlencode(rest, quote_via=quote)}" if rest else path, None

    def __str__(self) -> str:
        return " ".join(filter(None, self.on_the_wire()))


@dataclass(frozen=True)
class Wait:
    seconds: int


@dataclass(frozen=True)
class Stored:
    """Redis must now hold no more than this many items."""

    at_most: int
    at_least: int = 0


@dataclass(frozen=True)
class Race:
    """Worker A is held before one of its commands, while worker B serves ``second``."""

    first: Request
    second: Request
    #: At which command. Without it, the test is run once for each.
    at: int | None = None


@dataclass(frozen=True)
class Contention:
    """Each time that worker A is about to commit, worker B first serves one more of ``others``."""

    request: Request
    others: list[Request]


@dataclass(frozen=True)
class Rush:
    """Both workers get several copies of a write at once, and of a read, in no fixed order.

    A race inside a ledger has no Redis command at which a worker could be held.
    """

    write: Request
    read: Request


class FaultKind(Enum):
    LOST_REPLY = auto()
    KILL_AFTER = auto()
    KILL_BEFORE = auto()


@dataclass(frozen=True)
class Fault:
    """The reply to one of worker A's commands is lost, or A is killed before or after it runs."""

    request: Request
    kind: FaultKind
    #: At which command. Without it, the test is run once for each.
    at: int | None = None


@dataclass(frozen=True)
class RedisOutage:
    """Redis is away for this request, and comes back with its data but without its scripts."""

    request: Request


@dataclass(frozen=True)
class RedisFull:
    """Redis has reached its memory limit for this request, and has room again afterwards."""

    request: Request


@dataclass(frozen=True)
class RedisEmptied:
    """Redis restarts between two requests, and comes back with no data."""


RedisFault: TypeAlias = RedisOutage | RedisFull | RedisEmptied
Action: TypeAlias = Request | Wait | Stored | Race | Contention | Rush | Fault | RedisFault


@dataclass(frozen=True)
class Case:
    """One test. It starts with an empty Redis and an empty ledger."""

    title: str
    actions: list[Action]
    advice: str = ""
    start: int = START
    #: Routes of other stages. The test ends early for a service that does not have one of them.
    optional_routes: frozenset[str] = frozenset()

    @property
    def has_budget(self) -> bool:
        return any(
            isinstance(action, Stored) or (isinstance(action, Request) and action.max_commands)
            for action in self.actions
        )
