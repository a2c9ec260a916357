"""The cached boards over HTTP, with the headers that let a CDN answer in the app's place."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from .._core import checks
from .._core.optional import needs
from ._cache import RETRY_AFTER, BoardCache, Unavailable

if TYPE_CHECKING:
    from flask import Flask, Response
    from flask.typing import ResponseReturnValue


def create_app(cache: BoardCache) -> Flask:
    """A Flask app that answers ``GET /trending/<window>`` from ``cache``."""
    checks.instance("cache", cache, BoardCache, "a BoardCache")
    with needs("Flask", f"{__spec__.parent}.create_app"):  # The cache alone does not.
        from flask import Flask, jsonify, request

    app = Flask(__name__, static_folder=None)

    @app.after_request
    def never_cache_an_error(response: Response) -> Response:
        if response.status_code >= 400:
            response.headers["Cache-Control"] = "no-store"
        return response

    @app.get("/trending/<int:window>")
    def trending(window: int) -> ResponseReturnValue:
        if window not in cache.periods:
            return {"error": f"the windows are {sorted(cache.periods)}"}, 404
        try:
            board = cache.get(window)
        except Unavailable:
            retry_after = {"Retry-After": str(RETRY_AFTER)}
            return {"error": "the board is not available yet"}, 503, retry_after

        top = [{"rank": e.rank, "article": e.member, "shares": e.score} for e in board.entries]
        response = jsonify(window=window, top=top)
        # Only what is left of the period: a whole one would let a CDN double the board's age.
        response.headers["Cache-Control"] = f"public, max-age={max(1, math.ceil(board.fresh_for))}"
        # The age stays out of the body, so that an unchanged board keeps its ETag.
        response.headers["X-Board-Age"] = str(int(board.age))
        response.add_etag()
        response.make_conditional(request)  # 304 with no body, if If-None-Match has this ETag
        return response

    return app
