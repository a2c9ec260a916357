"""The Redis side: a leaderboard that changes only together with its checkpoint.

Its scripts start with the leaderboard's own, so scores and checkpoint change in one atomic step.
"""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

from redis import RedisError

from .._core.client import Client, as_number, as_text
from .._core.lua import KeyLost, Script
from .._core.sending import in_turn
from ..leaderboard import Leaderboard
from ..leaderboard.extending import MAX_ENTRIES, PRELUDES, REPLACE, run
from ._journal import START, Checkpoint

BATCH = MAX_ENTRIES
# What a board with no checkpoint reports. No ledger holds it.
NO_CHECKPOINT = Checkpoint(-1, "")

_LOOK = Script(__file__, *PRELUDES, "prelude.lua", "look.lua")
_ADVANCE = Script(__file__, *PRELUDES, "prelude.lua", "advance.lua")
_REPLACE = Script(__file__, *PRELUDES, "prelude.lua", "guard.lua", REPLACE)


class Mirror:
    """A board and its checkpoint. With a ``ttl``, it goes that long after its last write."""

    def __init__(self, r: Client, board: Leaderboard, ttl: int = 0) -> None:
        self._r, self._board, self._ttl = r, board, ttl

    def checkpoint(self) -> Checkpoint:
        return self.look([])[0]

    def look(self, members: Sequence[str]) -> tuple[Checkpoint, dict[str, int | float]]:
        """The checkpoint and these members' scores, read at one instant."""
        if (reply := _run(_LOOK, [self._board], *members)) is None:
            return NO_CHECKPOINT, {}
        stored, *scores = map(as_text, reply)
        position, _, stamp = stored.partition(":")
        found = {m: as_number(score) for m, score in zip(members, scores, strict=True) if score}
        return Checkpoint(int(position), stamp) if stored else NO_CHECKPOINT, found

    def scan(self) -> dict[str, float]:
        """Every score, read a little at a time, and so not all from the same instant."""
        pairs = in_turn(self._r, lambda: list(self._r.zscan_iter(self._board.key, count=BATCH)))
        return {as_text(member): score for member, score in pairs}

    def advance(self, old: Checkpoint, new: Checkpoint, totals: Mapping[str, int]) -> bool:
        """Set the totals and the checkpoint. Does nothing if that is no longer ``old``."""
        checkpoints, rows = (_stored(old), _stored(new)), chain(*totals.items())
        return bool(_run(_ADVANCE, [self._board], self._ttl, "", *checkpoints, *rows))

    def fill(self, totals: Mapping[str, int], upto: Checkpoint) -> None:
        """Load an empty board. Each batch checks that the one before it is still there."""
        rows, reached = list(totals.items()), NO_CHECKPOINT
        for start in range(0, len(rows), BATCH):
            step = Checkpoint(start, "loading")
            _check(self.advance(reached, step, dict(rows[start : start + BATCH])))
            reached = step
        _check(self.advance(reached, upto if rows else START, {}))

    def move_onto(self, live: "Mirror", at: Checkpoint) -> None:
        """Become the live board in one step, provided that this one has reached ``at``."""
        _check(_run(_REPLACE, [self._board, live._board], 0, "", 0, 0, "-inf", _stored(at)))


def _run(script: Script, boards: Sequence[Leaderboard], *args: object) -> Any:
    """``None`` if the board has lost a key. It then counts as having no checkpoint."""
    try:
        return run(script, boards, *args)
    except KeyLost:
        return None


def _stored(checkpoint: Checkpoint) -> str:
    return "" if checkpoint == NO_CHECKPOINT else f"{checkpoint.position}:{checkpoint.stamp}"


def _check(done: object) -> None:
    if not done:
        raise RedisError("Redis lost the new board while it was being built. Rebuild it again.")
