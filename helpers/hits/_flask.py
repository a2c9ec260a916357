"""The Flask side: a before-request hook, and an endpoint for the top N."""

import hashlib
import math
import re
import time
from collections.abc import Callable

from flask import Flask, Response, after_this_request, jsonify, request

from helpers._core import checks
from helpers._core.client import Client
from helpers._core.times import ClockFn, check_clock
from helpers.hits._breaker import Breaker, Unavailable
from helpers.hits._counts import MAX_TOP, PathCounts
from helpers.ratelimit import Decision, Limiter, http_headers

UNKNOWN = "(unknown)"
"""The one member that counts every request which matches no route."""


class Hits:
    """Counts an app's requests by path, serves the top N, and answers 429 when ``limiter`` says so.

    ``identify`` runs inside a request and names the caller; the default is the remote address.
    A request waits at most ``timeout`` seconds for Redis. After a failure, requests are served
    without Redis, and one tries it again every ``pause`` seconds by ``clock``.
    ``counts`` is the :class:`PathCounts` that the hook feeds.
    """

    def __init__(
        self,
        r: Client,
        name: str,
        *,
        limiter: Limiter | None = None,
        identify: Callable[[], str | None] | None = None,
        capacity: int = 1_000,
        timeout: float = 0.5,
        pause: float = 2,
        clock: ClockFn | None = None,
    ) -> None:
        if limiter is not None and not isinstance(limiter, Limiter):
            raise TypeError(f"limiter must be a Limiter or None, not {type(limiter).__name__}")
        if identify is not None and not callable(identify):
            raise TypeError(f"identify must be a callable or None, not {type(identify).__name__}")
        if checks.positive("timeout", timeout) > 3600:
            raise ValueError(f"timeout must be at most 3,600 seconds, not {timeout}")
        self.counts = PathCounts(r, name, capacity)
        self._limiter = limiter
        self._identify = identify or (lambda: request.remote_addr)
        self._pause = checks.positive("pause", pause)
        self._breaker = Breaker(timeout, pause, check_clock(clock) or time.monotonic)
        self._endpoint = f"hits:{name}"

    def init_app(self, app: Flask, top_url: str | None = None) -> None:
        """Install the hook and, at ``top_url`` if given, a top-N endpoint that anyone can read."""
        if top_url is not None:
            app.add_url_rule(top_url, self._endpoint, self._top)
        app.before_request(self._before_request)

    def _before_request(self) -> Response | None:
        limiter = self._limiter
        path = None if request.endpoint == self._endpoint else _resource()
        if limiter is None and path is None:
            return None
        identity = _as_identity(self._identify()) if limiter else ""
        try:
            decision = self._breaker.call(lambda: self._limit_and_count(identity, path))
        except Unavailable:
            return self._unavailable() if limiter and limiter.on_error == "refuse" else None
        if limiter is None or decision is None:
            return None
        _add_to_response(http_headers(decision, limiter.limit))
        return None if decision.allowed else _error(429, "too many requests")

    def _limit_and_count(self, identity: str, path: str | None) -> Decision | None:
        decision = self._limiter.hit(identity) if self._limiter else None
        if decision is not None and decision.degraded:
            raise Unavailable
        if path is not None and (decision is None or decision.allowed):
            self.counts.add(path)
        return decision

    def _top(self) -> Response:
        n = request.args.get("n", "10")
        if not re.fullmatch("[0-9]{1,9}", n) or int(n) > MAX_TOP:
            return _error(400, f"n must be a whole number from 0 to {MAX_TOP}")
        try:
            ranking = self._breaker.call(lambda: self.counts.top(int(n)))
        except Unavailable:
            return self._unavailable()
        top = [{"path": path, "hits": hits, "rank": rank} for path, hits, rank in ranking.entries]
        return jsonify(top=top, max_overcount=ranking.max_overcount)

    def _unavailable(self) -> Response:
        response = _error(503, "temporarily unavailable")
        response.headers["Retry-After"] = str(math.ceil(self._pause))
        return response


def _resource() -> str:
    """What this request counts as. Its query string is no part of that."""
    if request.url_rule is None:
        return UNKNOWN
    if len(request.path.encode()) > checks.MAX_TEXT_BYTES:
        return request.url_rule.rule
    return request.path


def _as_identity(caller: str | None) -> str:
    """Callers often choose this text, so none of it may be an error, or a way round the limit."""
    if caller is None or caller == "":
        return "(anonymous)"
    raw = str(caller).encode(errors="backslashreplace")
    return raw.decode() if len(raw) <= checks.MAX_TEXT_BYTES else hashlib.sha256(raw).hexdigest()


def _add_to_response(headers: dict[str, str]) -> None:
    @after_this_request
    def add(response: Response) -> Response:
        response.headers.update(headers)
        return response


def _error(status: int, message: str) -> Response:
    response = jsonify(error=message)
    response.status_code = status
    return response
