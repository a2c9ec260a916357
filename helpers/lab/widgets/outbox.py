"""Three ways to get awards from SQL to Redis, modelled in plain Python and put through faults."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from helpers.lab.widgets._html import note, table
from helpers.lab.widgets._panel import Panel, button

__all__ = ["break_the_writes"]

POINTS = 10


@dataclass
class _Scores:
    """The player's score under each design, and the third design's checkpoint."""

    two_writes: int = 0
    sent_column: int = 0
    checkpointed: int = 0
    checkpoint: int = 0


class _Model:
    """One ledger of equal awards. Each action returns a sentence that says what happened."""

    def __init__(self) -> None:
        self.start_again()

    def start_again(self) -> str:
        self.awards = self.marked_sent = 0
        self.redis, self.saved = _Scores(), _Scores()
        return "Both databases are empty, and there is no snapshot."

    def award(self) -> str:
        self.awards += 1
        self.redis.two_writes += POINTS
        self.relay()
        return f"Award {self.awards} was committed, and its writer then updated Redis."

    def award_then_crash(self) -> str:
        self.awards += 1
        return f"Award {self.awards} was committed, and its writer crashed before reaching Redis."

    def relay(self) -> str:
        self._deliver()
        self.marked_sent = self.awards
        return "A relay delivered whatever was in each outbox."

    def relay_then_crash(self) -> str:
        self._deliver()
        return "A relay delivered whatever was in each outbox, and crashed before writing to SQL."

    def snapshot(self) -> str:
        self.saved = replace(self.redis)
        return "Redis saved a snapshot."

    def kill(self) -> str:
        self.redis = replace(self.saved)
        return "Redis was killed, and came back with only what it had saved."

    def designs(self) -> list[tuple[str, int, int]]:
        """Each design's name, its score in Redis, and how many awards wait in its outbox."""
        return [
            ("Dual write", self.redis.two_writes, 0),
            ("Outbox with a sent column", self.redis.sent_column, self.awards - self.marked_sent),
            (
                "Outbox with a checkpoint",
                self.redis.checkpointed,
                self.awards - self.redis.checkpoint,
            ),
        ]

    def _deliver(self) -> None:
        self.redis.sent_column += (self.awards - self.marked_sent) * POINTS
        self.redis.checkpointed += (self.awards - self.redis.checkpoint) * POINTS
        self.redis.checkpoint = self.awards


def break_the_writes(player: str) -> Panel:
    """Crash the writer, the relay or Redis, and see which designs keep ``player``'s total right."""
    model = _Model()
    model.award()
    happened = model.award_then_crash()

    def act(action: Callable[[], str]) -> None:
        nonlocal happened
        happened = action()

    def draw() -> str:
        total = model.awards * POINTS
        rows = [
            (design, total, score, waiting, _verdict(total, score, waiting))
            for design, score, waiting in model.designs()
        ]
        wrong = [i for i, row in enumerate(rows) if row[-1].startswith("wrong")]
        header = ["Design", "In SQL", "In Redis", "Awards in the outbox", "The board is"]
        caption = f"Points for {player}, at {POINTS} an award"
        return note(happened) + table(header, rows, caption, wrong)

    actions = {
        "Award": model.award,
        "Award, then crash": model.award_then_crash,
        "Relay": model.relay,
        "Relay, then crash": model.relay_then_crash,
        "Snapshot": model.snapshot,
        "Kill Redis": model.kill,
        "Start again": model.start_again,
    }
    buttons = [button(label, partial(act, action)) for label, action in actions.items()]
    return Panel("Three designs under faults", buttons, draw)


def _verdict(total: int, score: int, waiting: int) -> str:
    error = score + waiting * POINTS - total
    if error:
        return f"wrong: it will end with {abs(error)} too {'many' if error > 0 else 'few'}"
    return "behind" if waiting else "right"
