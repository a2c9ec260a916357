"""The Flask side: a before-request hook, and an endpoint for the top N."""

import hashlib
import inspect
import math
import re
import time
from collections.abc import Callable
from ipaddress import IPv6Address, IPv6Network, ip_address

from flask import Flask, Response, after_this_request, current_app, request
from flask.typing import ResponseReturnValue
from redis.exceptions import MaxConnectionsError, ResponseError

from .._core import checks
from .._core.client import Client
from .._core.sending import OutcomeUnknown
from .._core.times import ClockFn, check_clock
from ..ratelimit import Decision, Limiter, http_headers
from ..ratelimit.extending import without_fallback
from ._breaker import Breaker, Busy, Outage, log
from ._counts import MAX_TOP, UNKNOWN, PathCounts


class Hits:
    """Counts an app's requests by path, serves the top N, and answers 429 when ``limiter`` says so.

    ``identify`` runs inside a request and names the caller; the default is the remote address.
    Preflights and static files spend no allowance, nor does a request for which ``exempt`` is true.
    Once Redis has failed, or been silent for ``timeout`` seconds, requests are served without it,
    and one tries it again every ``pause`` seconds by ``clock``.
    ``counts`` is the :class:`PathCounts` that the hook feeds.
    """

    def __init__(
        self,
        r: Client,
        name: str,
        *,
        limiter: Limiter | None = None,
        identify: Callable[[], checks.Id | None] | None = None,
        exempt: Callable[[], bool] | None = None,
        capacity: int = 1_000,
        timeout: float = 0.5,
        pause: float = 2,
        clock: ClockFn | None = None,
    ) -> None:
        checks.instance("limiter", limiter, Limiter | None, "a Limiter or None")
        if limiter is not None and limiter.is_async:
            raise TypeError("limiter must have a blocking client, not an asyncio one")
        for argument, callback in {"identify": identify, "exempt": exempt}.items():
            if inspect.iscoroutinefunction(callback) or not (
                callback is None or callable(callback)
            ):
                raise TypeError(f"{argument} must be a plain function or None, not {callback!r}")
        if checks.positive("timeout", timeout) > 3600:
            raise ValueError(f"timeout must be at most 3,600 seconds, not {timeout}")
        self.counts = PathCounts(r, name, capacity)
        self._limiter = None if limiter is None else without_fallback(limiter)
        self._on_error = None if limiter is None else limiter.on_error
        self._identify = identify or (lambda: request.remote_addr)
        self._exempt = exempt
        self._failing: set[str] = set()
        self._retry_after = str(math.ceil(checks.positive("pause", pause)))
        self._breaker = Breaker(timeout, pause, check_clock(clock) or time.monotonic)
        self._endpoint = f"hits:{name}"

    def init_app(self, app: Flask, top_url: str | None = None) -> None:
        """Install the hook and, at ``top_url`` if given, a top-N endpoint that anyone can read."""
        if top_url is not None:
            app.add_url_rule(top_url, self._endpoint, self._top)
        app.before_request(self._before_request)

    def _before_request(self) -> ResponseReturnValue | None:
        limiter = None if self._limiter is None or self._is_exempt() else self._limiter
        path = None if request.endpoint == self._endpoint else _counted_path()
        if limiter is None and path is None:
            return None
        identity = _as_identity(self._identify()) if limiter else ""
        try:
            decision = self._breaker.call(lambda: self._limit_and_count(limiter, identity, path))
        except Busy:
            return self._unavailable() if limiter else None
        except Outage:
            return self._unavailable() if limiter and self._on_error == "refuse" else None
        except ResponseError:  # The limiter's script is refused, and waiting will not change that.
            return None if self._on_error == "allow" else self._unavailable()
        if limiter is None or decision is None:
            return None
        _add_to_response(http_headers(decision, limiter.limit))
        return None if decision.allowed else ({"error": "too many requests"}, 429)

    def _is_exempt(self) -> bool:
        is_exempt = self._exempt() if self._exempt else None
        if not isinstance(is_exempt, bool | None):  # Most objects are true, and would exempt all.
            raise TypeError(f"exempt must return a bool, not {type(is_exempt).__name__}")
        return is_exempt or _is_preflight() or _is_static_file()

    def _limit_and_count(
        self, limiter: Limiter | None, identity: str, path: str | None
    ) -> Decision | None:
        decision = self._decide(limiter, identity) if limiter else None
        if path is not None and (decision is None or decision.allowed):
            try:
                self.counts.add(path)
            except (ResponseError, MaxConnectionsError) as error:
                self._log_change("counting hits", error)
            else:
                self._log_change("counting hits", None)
        return decision

    def _decide(self, limiter: Limiter, identity: str) -> Decision:
        try:
            decision = limiter.hit(identity)
        except (ResponseError, OutcomeUnknown) as error:
            if str(error).startswith("BUSY"):  # Another client's script is hanging the server.
                raise TimeoutError(str(error)) from error
            self._log_change("the rate limit", error)
            # A server that takes no write, such as a replica, still knows who is over the limit.
            decision = limiter.peek(identity)
            if decision.allowed and self._on_error == "refuse":
                raise ResponseError("the call could not be recorded") from error
        else:
            self._log_change("the rate limit", None)
        return decision

    def _log_change(self, job: str, error: Exception | None) -> None:
        if error is not None and job not in self._failing:
            self._failing.add(job)
            log.warning("Redis fails at %s: %s", job, error)
        elif error is None and job in self._failing:
            self._failing.discard(job)
            log.warning("Redis works again for %s", job)

    def _top(self) -> ResponseReturnValue:
        n = request.args.get("n", "10")
        if not re.fullmatch("[0-9]{1,9}", n) or int(n) > MAX_TOP:
            return {"error": f"n must be a whole number from 0 to {MAX_TOP}"}, 400
        try:
            ranking = self._breaker.call(lambda: self.counts.top(int(n)))
        except (Outage, Busy, ResponseError):
            return self._unavailable()
        top = [{"path": path, "hits": hits, "rank": rank} for path, hits, rank in ranking.entries]
        return {"top": top, "max_overcount": ranking.max_overcount}

    def _unavailable(self) -> ResponseReturnValue:
        return {"error": "temporarily unavailable"}, 503, {"Retry-After": self._retry_after}


def _counted_path() -> str:
    """What this request counts as. Its query string is no part of that."""
    if request.url_rule is None:
        return UNKNOWN
    if len(request.path.encode()) > checks.MAX_TEXT_BYTES:
        return request.url_rule.rule
    return request.path


def _is_preflight() -> bool:
    automatic = getattr(request.url_rule, "provide_automatic_options", False)
    asks = "Access-Control-Request-Method" in request.headers
    return request.method == "OPTIONS" and (automatic or asks)


def _is_static_file() -> bool:
    owner = current_app.blueprints.get(request.blueprint or "", current_app)
    return owner.has_static_folder and (request.endpoint or "").rpartition(".")[2] == "static"


def _as_identity(caller: object) -> str:
    """Callers often choose this text, so any text must be accepted, and be limited."""
    if caller is None or caller == "":
        return "(anonymous)"
    # The text of most objects holds their place in memory, which differs at each request.
    if callable(caller) or (
        not isinstance(caller, str | bytes | tuple) and " at 0x" in str(caller)
    ):
        raise TypeError(f"identify must return text, an int or a UUID, not {type(caller).__name__}")
    raw = _network(str(caller)).encode(errors="backslashreplace")
    return raw.decode() if len(raw) <= checks.MAX_TEXT_BYTES else hashlib.sha256(raw).hexdigest()


def _network(text: str) -> str:
    """An IP address without its port, which some proxies add. Other text stays as it is."""
    for host in (text, text.rpartition(":")[0]):
        try:
            address = ip_address(host.removeprefix("[").removesuffix("]"))
        except ValueError:
            continue
        if host != text and not text.rpartition(":")[2].isdigit():
            break
        if isinstance(address, IPv6Address):  # One customer has a whole /64 to choose from.
            return str(address.ipv4_mapped or IPv6Network((int(address), 64), strict=False))
        return str(address)
    return text


def _add_to_response(headers: dict[str, str]) -> None:
    @after_this_request
    def add(response: Response) -> Response:
        response.headers.update(headers)
        return response
