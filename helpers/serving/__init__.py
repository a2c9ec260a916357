"""The read side of trending: a cache with a period for each window, served over HTTP."""

from helpers.serving._cache import Board, BoardCache, Unavailable
from helpers.serving._http import create_app
from helpers.serving._per_window import ServerPerWindow

__all__ = ["Board", "BoardCache", "ServerPerWindow", "Unavailable", "create_app"]
