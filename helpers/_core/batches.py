"""Many items in one call: reading them, and splitting them into steps.

Redis serves nobody else while a script runs, so a long job is sent a step at a time.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TypeVar

MAX_BATCH = 10_000

Item = TypeVar("Item")


def batch(argument: str, values: Iterable[Item], most: int = MAX_BATCH) -> list[Item]:
    """Read one call's worth of items. An endless iterator is refused like any other long one."""
    # Text is iterable too, and "ada" must not turn into three visitors.
    if isinstance(values, str | bytes | bytearray) or not isinstance(values, Iterable):
        raise TypeError(f"{argument} must be a list or other iterable, not {type(values).__name__}")
    items = list(islice(values, most + 1))
    if len(items) > most:
        raise ValueError(f"{argument} may hold at most {most:,} items")
    return items


def steps(items: Sequence[Item], size: int) -> Iterator[Sequence[Item]]:
    return (items[first : first + size] for first in range(0, len(items), size))
