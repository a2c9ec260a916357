"""Waiting for a connection. redis-py raises when its pool is used up, although Redis is well."""

import asyncio
import random
import time
from collections.abc import Iterator
from contextlib import suppress
from contextvars import ContextVar
from typing import Any, ClassVar
from weakref import WeakKeyDictionary

from redis.exceptions import MaxConnectionsError

from helpers._core.client import Client

POOL_WAIT_SECONDS = 5
_JITTER = random.SystemRandom()
# A caller with a deadline of its own sets this, to wait less.
pool_wait: ContextVar[float] = ContextVar("pool_wait", default=POOL_WAIT_SECONDS)


class Queue:
    """Tasks take turns at a pool. Thousands that all polled it would stall their event loop."""

    _by_pool: ClassVar[WeakKeyDictionary[Any, "Queue"]] = WeakKeyDictionary()

    def __init__(self, connections: int) -> None:
        self._loop, self._turns = asyncio.get_running_loop(), asyncio.Semaphore(connections)
        self._replies = 0

    @classmethod
    def of(cls, r: Client) -> "Queue":
        pool = getattr(r, "connection_pool", r)  # a cluster's client has one for each node
        queue = cls._by_pool.get(pool)
        if queue is None or queue._loop is not asyncio.get_running_loop():
            connections = getattr(pool, "max_connections", None)
            queue = cls(connections or r.connection_kwargs["max_connections"])
            cls._by_pool[pool] = queue
        return queue

    async def __aenter__(self) -> None:
        while self._turns.locked():
            replies = self._replies
            with suppress(TimeoutError):
                async with asyncio.timeout(POOL_WAIT_SECONDS):
                    await self._turns.acquire()
                    return
            if self._replies == replies:  # a queue that moves is worth waiting in
                raise MaxConnectionsError("Too many connections, and none has had a reply")
        await self._turns.acquire()

    async def __aexit__(self, failure: type[BaseException] | None, *_: object) -> None:
        self._replies += failure is None
        self._turns.release()


def pauses() -> Iterator[float]:
    """How long to sleep before each new try at a pool, until the wait is over."""
    deadline, pause = time.monotonic() + min(POOL_WAIT_SECONDS, pool_wait.get()), 0.001
    while (left := deadline - time.monotonic()) > 0:
        yield min(left, pause * (0.5 + _JITTER.random()))  # or the waiters would all wake at once
        pause = min(2 * pause, 0.2)
