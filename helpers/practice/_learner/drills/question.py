"""A drill question, and the sandbox in which its commands run to find the answer."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import redis

from helpers._core.client import Client, as_number
from helpers.lab import Clock
from helpers.practice._authoring import PLAYERS, Draw

LETTERS = "ABCD"
_REPLY = "What does the last command reply?"


@dataclass(frozen=True)
class DrillQuestion:
    """``script`` pairs each line shown with its reply. ``choices`` says why each wrong one is."""

    prompt: str
    answer: str
    explanation: str
    script: tuple[tuple[str, str], ...] = ()
    choices: Mapping[str, str] = field(default_factory=dict)
    #: The (name, score) pairs that are true, for an answer that gives a name with its score.
    scores: frozenset[tuple[str, float]] = frozenset()

    @property
    def asks_for_reply(self) -> bool:
        return self.prompt == _REPLY

    def listing(self, replies: bool = False) -> str:
        width = max((len(line) for line, reply in self.script if reply), default=0)
        return "\n".join(
            f"{line:<{width}}  → {reply}" if replies and reply else line
            for line, reply in self.script
        )

    def options(self) -> list[str]:
        return [f"{letter}. {text}" for letter, text in zip(LETTERS, self.choices, strict=False)]


class Sandbox:
    """An empty database with a clock of its own, and a record of what was sent to it.

    Commands sent with ``run`` appear in the question, and those sent with ``r`` do not.
    """

    def __init__(self, connect: Callable[[Clock], Client]) -> None:
        self.clock = Clock()
        self.r = connect(self.clock)
        self._start = self.clock()
        self._script: list[tuple[str, str]] = []
        # Questions ask what Redis replies, not what redis-py makes of that.
        self._plain = redis.Redis(connection_pool=self.r.connection_pool)
        self._plain.response_callbacks.clear()

    def run(self, command: str, by: str = "") -> Any:
        """Send a command, show it in the question, and return its reply."""
        reply = self._plain.execute_command(*command.split())
        self.note(f"{by}: {command}" if by else command, spell(reply))
        return reply

    def zadd(self, key: str, scores: Mapping[str, float]) -> Any:
        pairs = " ".join(f"{score} {member}" for member, score in scores.items())
        return self.run(f"ZADD {key} {pairs}")

    def leader(self, key: str) -> str:
        return str(self.r.zrange(key, 0, 0, desc=True)[0])

    def note(self, line: str, reply: str = "") -> None:
        self._script.append((line, reply))

    def wait(self, seconds: int) -> None:
        self.clock.advance(seconds)
        self.note(f"# {seconds} seconds pass")

    def go_to(self, second: int) -> None:
        """Move the clock, unannounced, to so many seconds after its first midnight."""
        self.clock.advance_to(self._start + second)

    def ask(self, prompt: str, answer: object, explanation: str) -> DrillQuestion:
        return DrillQuestion(
            prompt, spell(answer), explanation, tuple(self._script), {}, self._scores()
        )

    def ask_reply(self, command: str, explanation: str) -> DrillQuestion:
        return self.ask(_REPLY, self.run(command), explanation)

    def _scores(self) -> frozenset[tuple[str, float]]:
        pairs: set[tuple[str, float]] = set()
        for key in self.r.scan_iter(_type="zset"):
            if not key.startswith("ks:"):  # No question shows the library's own keys.
                pairs.update(map(tuple, self.r.zrange(key, 0, -1, withscores=True)))
        if self._script and self._script[-1][0].startswith("ZPOP"):
            name, score = self._script[-1][1].split()
            pairs.add((name, float(score)))
        return frozenset(pairs)


Kind = Callable[[Draw, Sandbox], DrillQuestion]


@dataclass(frozen=True)
class Why:
    """A kind with choices, in a new order each time. ``wrong`` maps each to its rebuttal."""

    prompt: str
    right: str
    explanation: str
    wrong: Mapping[str, str]

    def __call__(self, draw: Draw, _sandbox: Sandbox) -> DrillQuestion:
        notes = {self.right: "", **self.wrong}
        choices = {text: notes[text] for text in draw.sample(notes, len(notes), len(notes))}
        return DrillQuestion(self.prompt, self.right, self.explanation, choices=choices)


def names(draw: Draw, count: int) -> list[str]:
    return draw.sample(PLAYERS, count, count)


def tens(draw: Draw, low: int, high: int) -> int:
    return 10 * draw.integer(low // 10, high // 10)


def spell(reply: object) -> str:
    if isinstance(reply, list):
        return " ".join(map(spell, reply)) or "(empty array)"
    if isinstance(reply, float):
        return str(as_number(reply))
    return "(nil)" if reply is None else str(reply)
