"""The row that every ranking returns."""

from typing import NamedTuple


class Entry(NamedTuple):
    """One row of a ranking. The best rank is 1, and a whole score is an ``int``."""

    member: str
    score: int | float
    rank: int
