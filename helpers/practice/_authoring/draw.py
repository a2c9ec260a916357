"""Seeded inputs that shrink.

Every random choice is one recorded integer. To shrink a case, the judge edits that record and runs
the check's own generator on it again, so a smaller case still obeys the generator's rules. The
record depends on the seed alone, and on no library's version, so a mark can be reproduced.
"""

from collections.abc import Iterable, Iterator, Sequence
from random import Random
from typing import TypeVar

from helpers.practice._authoring.model import ZSet

T = TypeVar("T")

PLAYERS = ("ada", "bo", "cy", "dee", "eli", "fay", "gus", "hal", "ivy", "jo", "kit", "lou")


class Draw:
    """The source of a check's inputs. Take every random value from it."""

    def __init__(self, source: Random | Sequence[int]) -> None:
        self._source = source
        self._record: list[int] = []
        self._optional: list[tuple[int, int]] = []

    def integer(self, low: int, high: int) -> int:
        """From ``low`` to ``high``, both included, with the ends favoured. Shrinks towards 0."""
        if low > high:
            raise ValueError(f"low must not be above high, but {low} > {high}")
        simplest = min(max(0, low), high)
        if isinstance(self._source, Random):
            roll, spot = self._source.random(), self._source.random()
            value = (
                low if roll < 0.1 else high if roll < 0.2 else low + int(spot * (high - low + 1))
            )
        else:
            value = simplest + self._replayed()
        value = min(max(value, low), high)
        self._record.append(value - simplest)
        return value

    def choice(self, options: Sequence[T]) -> T:
        """One of ``options``. Shrinks towards the first."""
        return options[self.integer(0, len(options) - 1)]

    def repeat(self, low: int, high: int) -> Iterator[int]:
        """Like ``range(n)`` for some n from ``low`` to ``high``. Any turn can shrink away."""
        yield from range(low)
        for turn in range(low, high):
            start = len(self._record)
            if isinstance(self._source, Random):
                more = self._source.random() >= 1 / (high - turn + 1)
            else:
                more = self._replayed() != 0
            self._record.append(int(more))
            if not more:
                return
            yield turn
            self._optional.append((start, len(self._record)))

    def sample(self, options: Iterable[T], low: int, high: int) -> list[T]:
        """From ``low`` to ``high`` different items of ``options``."""
        left = list(options)
        turns = self.repeat(low, min(high, len(left)))
        return [left.pop(self.integer(0, len(left) - 1)) for _ in turns]

    def player(self) -> str:
        """One of twelve short names."""
        return self.choice(PLAYERS)

    def board(self, low: int = 0, high: int = 8, ties: bool = True) -> ZSet:
        """From ``low`` to ``high`` players (12 at most) with scores such as 0, 10 and 20."""
        if not 0 <= low <= high <= len(PLAYERS):
            raise ValueError(f"a board has 0 to {len(PLAYERS)} players, not {low} to {high}")
        names, scores = list(PLAYERS), [*range(10, 70 if ties else 200, 10), 0]
        board = ZSet()
        for _ in self.repeat(low, high):
            name, score = self.choice(names), self.choice(scores)
            board[name] = score
            names.remove(name)
            # A used score goes to the back, so a shrunk board has a tie only if the tie matters.
            scores.remove(score)
            if ties:
                scores.append(score)
        return board

    def _replayed(self) -> int:
        assert not isinstance(self._source, Random)
        at = len(self._record)
        return self._source[at] if at < len(self._source) else 0


def size(draw: Draw) -> tuple[int, list[int]]:
    """Orders cases: the smaller is the simpler."""
    return len(draw._record), [abs(value) for value in draw._record]


def simpler_records(draw: Draw) -> Iterator[list[int]]:
    """Edits of a record that may give a simpler case, boldest first."""
    record = draw._record
    for start, _ in sorted(draw._optional):
        yield record[:start]
    for start, end in sorted(draw._optional):
        yield record[:start] + record[end:]
    turns = {start for start, _ in draw._optional}
    for at, value in enumerate(record):
        if at not in turns:
            sign = 1 if value > 0 else -1
            for smaller in sorted({0, 1, abs(value) // 2, abs(value) * 7 // 8, abs(value) - 1}):
                if 0 <= smaller < abs(value):
                    yield [*record[:at], sign * smaller, *record[at + 1 :]]
