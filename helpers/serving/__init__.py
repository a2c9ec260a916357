"""The read side of trending: a cache with a period for each window, served over HTTP."""

from helpers._core.optional import needs

with needs("Flask", __name__):
    from helpers.serving._cache import Board, BoardCache, Unavailable
    from helpers.serving._http import create_app
    from helpers.serving._per_window import ServerPerWindow

__all__ = ["Board", "BoardCache", "ServerPerWindow", "Unavailable", "create_app"]
