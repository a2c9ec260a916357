"""Waiting for a slot, and limiting a function."""

import asyncio
import functools
import inspect
import math
import time
from collections.abc import Callable
from typing import Any, TypeVar, cast

from helpers._core import checks
from helpers.ratelimit._decision import Decision
from helpers.ratelimit._interface import Limiter

Function = TypeVar("Function", bound=Callable[..., Any])


class RateLimited(Exception):
    """Raised in place of a refused call. ``decision`` says when to try again."""

    def __init__(self, decision: Decision) -> None:
        super().__init__(decision)
        self.decision = decision

    def __str__(self) -> str:
        if self.decision.retry_after is None:
            return "the cost is above the limit, so this call can never be allowed"
        return f"rate limit reached: try again in {self.decision.retry_after} s"


def wait_for_slot(
    limiter: Limiter,
    identity: str,
    cost: int = 1,
    *,
    timeout: float | None = None,
    sleep: Callable[[float], object] = time.sleep,
) -> Decision:
    """Hit until allowed, sleeping for ``retry_after`` in between, and return the last decision.

    Returns a refusal as soon as the cost cannot fit within ``timeout`` seconds of sleep, or ever.
    Waiters form no queue. With a clock that you move yourself, pass ``sleep=clock.advance``.
    """
    patience, slept = _patience(timeout), 0.0
    while True:
        decision = limiter.hit(identity, cost)
        if not decision.retry_after or slept + decision.retry_after > patience:
            return decision
        sleep(decision.retry_after)
        slept += decision.retry_after


def rate_limited(
    limiter: Limiter, identity: str | Callable[..., str], cost: int = 1
) -> Callable[[Function], Function]:
    """Decorate a function, plain or ``async``, so that a refused call raises :class:`RateLimited`.

    ``identity`` is one string for all calls, or a function that takes the call's arguments.
    """
    if not isinstance(limiter, Limiter):
        raise TypeError(f"limiter must be a Limiter, not {type(limiter).__name__}")
    if not callable(identity):
        checks.text("identity", identity)
    checks.whole("cost", cost, 1, limiter.limit)

    def charge(args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        decision = limiter.hit(identity(*args, **kwargs) if callable(identity) else identity, cost)
        if not decision.allowed:
            raise RateLimited(decision)

    def decorate(function: Function) -> Function:
        def limited(*args: Any, **kwargs: Any) -> Any:
            charge(args, kwargs)
            return function(*args, **kwargs)

        async def limited_async(*args: Any, **kwargs: Any) -> Any:
            await asyncio.to_thread(charge, args, kwargs)  # the client blocks; the loop must not
            return await function(*args, **kwargs)

        wrapper = limited_async if inspect.iscoroutinefunction(function) else limited
        return cast(Function, functools.wraps(function)(wrapper))

    return decorate


def _patience(timeout: float | None) -> float:
    if timeout is None:
        return math.inf
    if checks.number("timeout", timeout) < 0:
        raise ValueError(f"timeout must be 0 or more, or None, not {timeout}")
    return timeout
