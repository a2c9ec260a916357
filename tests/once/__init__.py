"""Every public write, with its reply lost. Each ``rows_*.py`` here lists some classes' writes.

Such a file has ``WRITES``, a list of :class:`Write`, and ``READS``, which maps each of its classes
to the names of its other public methods.
"""

from collections.abc import Callable
from typing import NamedTuple


class Write(NamedTuple):
    """``method`` is such as ``"Leaderboard.add"``, with any remark after a space.

    ``prepare(r)`` fills an empty database, and returns two functions: one makes the write, and one
    reads what it may change. Both must give the same on every run. A write ``in_steps`` may stop
    partway; it is then made again, and must end as if it had been made once.
    """

    method: str
    prepare: Callable
    in_steps: bool = False
