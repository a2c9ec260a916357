"""The one way in for a package that must change a board and its own state in one atomic step.

``helpers.ledger`` does, for its bookmark. Its scripts start with ``WRITING``, and so may use what
those files define: the board's keys and ``options``, ``find``, ``put``, ``remove`` and
``expire_in``. They run through ``Store.run``, which passes the options as ``ARGV[1]``.
"""

from helpers.leaderboard._board import Leaderboard
from helpers.leaderboard._store import LUA, MAX_BATCH, WRITING, Store

__all__ = ["MAX_BATCH", "REPLACING", "WRITING", "store_of"]

REPLACING = LUA / "replace.lua"


def store_of(board: Leaderboard) -> Store:
    return board._store
