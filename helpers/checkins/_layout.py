"""Where each bit lives. Stored data depends on everything in this file.

A bitmap is as long as its highest bit, so a day is cut into shards of 262,144 ids (32 KB), and a
shard exists only if it holds a check-in::

    ks:checkins:{group}:name:2026-03-02         the day's index: a set of its shards' numbers
    ks:checkins:{group}:name:2026-03-02:15258   a shard: the index's key, a colon and the number
"""

from datetime import date

from helpers._core import checks
from helpers._core.keys import key

SHARD_IDS = 2**18
ALL_IDS = range(2**32)


class Layout:
    def __init__(self, name: str, group: str) -> None:
        self.group = group
        self._prefix = key("checkins", (group,), name)
        self.scratch = f"{self._prefix}:scratch"

    def index(self, day: date) -> str:
        return f"{self._prefix}:{day.isoformat()}"

    def shard(self, day: date, number: int) -> str:
        return f"{self.index(day)}:{number}"


def check_id(argument: str, user_id: object) -> int:
    try:
        return checks.whole(argument, user_id, 0, ALL_IDS[-1])
    except (TypeError, ValueError) as error:
        raise type(error)(f"{error} (DenseIds numbers any other kind of id)") from None


def locate(argument: str, user_id: object) -> tuple[int, int]:
    """The number of the user's shard, and of their bit within it."""
    return divmod(check_id(argument, user_id), SHARD_IDS)


def check_ids(argument: str, ids: object) -> range:
    if ids is None:
        return ALL_IDS
    if not isinstance(ids, range):
        raise TypeError(f"{argument} must be a range, not {type(ids).__name__}")
    if ids.step != 1 or ids.start < 0 or ids.stop > ALL_IDS.stop:
        raise ValueError(f"{argument} must lie within range(2**32) and have step 1, not {ids}")
    return ids or range(0)
