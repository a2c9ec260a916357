"""Waiting for a slot, and limiting a function."""

import asyncio
import functools
import inspect
import math
import os
import threading
import time
from collections.abc import Callable
from concurrent import futures
from numbers import Integral
from typing import Any, TypeVar, cast
from weakref import WeakValueDictionary

from redis.exceptions import MaxConnectionsError

from .._core import checks, pools
from .._core.awaiting import finish
from .._core.checks import Id
from ._limiters import Decision, Limiter

Function = TypeVar("Function", bound=Callable[..., Any])

_queues: WeakValueDictionary[tuple, pools.Queue] = WeakValueDictionary()
_queues_lock = threading.Lock()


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
    identity: Id,
    cost: int = 1,
    *,
    timeout: float | None = None,
    sleep: Callable[[float], object] | None = None,
) -> Any:
    """Hit until allowed, sleeping for ``retry_after`` in between, and return the last decision.

    This process's waiters for one identity go one at a time, in the order in which they came.
    Returns a refusal if the cost cannot fit within ``timeout`` seconds, or ever. With a clock that
    you move yourself, pass ``sleep=clock.advance``. With an asyncio client, await the call.
    """
    checks.instance("limiter", limiter, Limiter, "a Limiter")
    seconds = _checked_timeout(timeout)
    pause = sleep
    if pause is None:
        pause = asyncio.sleep if limiter.is_async else time.sleep
    if not callable(pause):
        raise TypeError(f"sleep must be a callable or None, not {type(sleep).__name__}")

    async def hit_until_allowed(seconds_left: float) -> Decision:
        while True:
            decision = await _resolve("hit", limiter.hit(identity, cost), limiter.is_async)
            if sleep is None:  # A given sleep may move a clock of its own, and take no real time.
                seconds_left = pools.deadline.get() - time.monotonic()
            if not decision.retry_after or decision.retry_after > seconds_left:
                return decision
            await _resolve("sleep", pause(decision.retry_after), limiter.is_async)
            seconds_left -= decision.retry_after

    async def wait() -> Decision:
        if not isinstance(cost, Integral) or cost > limiter.limit:  # Waiting would not help.
            return await hit_until_allowed(0)
        deadline, queue = time.monotonic() + seconds, _queue_for(limiter, identity)
        place, token = queue.join(), pools.deadline.set(deadline)
        try:
            if place is None:
                return await hit_until_allowed(seconds)
            if limiter.is_async:
                await asyncio.wait([asyncio.wrap_future(place)], timeout=timeout)
            else:
                futures.wait([place], timeout)
            # If the time is up, this makes one try, which gives the refusal its figures.
            return await hit_until_allowed(deadline - time.monotonic())
        except MaxConnectionsError as error:
            if time.monotonic() < deadline:
                raise
            return limiter._decide_without_redis(cost, error)  # a refusal
        finally:
            queue.leave(place)
            pools.deadline.reset(token)

    return finish(limiter, wait())


def _queue_for(limiter: Limiter, identity: Id) -> pools.Queue:
    """Only the first waiter asks Redis. If all did, each free slot would wake every one of them."""
    keys = limiter._keys(checks.identifier("identity", identity))
    with _queues_lock:  # A forked child has none of its parent's waiters, hence the pid.
        return _queues.setdefault((os.getpid(), id(limiter._r), *keys), pools.Queue(1))


def rate_limited(
    limiter: Limiter, identity: Id | Callable[..., Any], cost: int = 1
) -> Callable[[Function], Function]:
    """Decorate a function, plain or ``async``, so that a refused call raises :class:`RateLimited`.

    ``identity`` is one for all calls, or a function that takes the call's arguments. Only an
    ``async`` function can have an ``async`` identity, or a limiter with an asyncio client.
    """
    checks.instance("limiter", limiter, Limiter, "a Limiter")
    if not callable(identity):
        checks.identifier("identity", identity)
    checks.whole("cost", cost, 1, limiter.limit)
    identify = identity if callable(identity) else lambda *_, **__: identity

    def decorate(function: Function) -> Function:
        def limited(*args: Any, **kwargs: Any) -> Any:
            _raise_if_refused(limiter.hit(identify(*args, **kwargs), cost))
            return function(*args, **kwargs)

        async def limited_async(*args: Any, **kwargs: Any) -> Any:
            caller = await _resolve("identity", identify(*args, **kwargs), can_await=True)
            if limiter.is_async:
                _raise_if_refused(await limiter.hit(caller, cost))
            else:  # the client blocks; the loop must not
                _raise_if_refused(await asyncio.to_thread(limiter.hit, caller, cost))
            return await function(*args, **kwargs)

        if inspect.iscoroutinefunction(function):
            return cast(Function, functools.wraps(function)(limited_async))
        if limiter.is_async or inspect.iscoroutinefunction(identity):
            raise TypeError("with an asyncio client or an async identity, decorate an async def")
        return cast(Function, functools.wraps(function)(limited))

    return decorate


async def _resolve(argument: str, result: Any, can_await: bool) -> Any:
    if not inspect.isawaitable(result):
        return result
    if can_await:
        return await result
    if inspect.iscoroutine(result):
        result.close()
    raise TypeError(f"{argument} must not be async, because the limiter's client is a blocking one")


def _raise_if_refused(decision: Decision) -> None:
    if not decision.allowed:
        raise RateLimited(decision)


def _checked_timeout(timeout: float | None) -> float:
    if timeout is None:
        return math.inf
    if checks.number("timeout", timeout) < 0:
        raise ValueError(f"timeout must be 0 or more, or None, not {timeout}")
    return timeout
