"""Waiting in order for a connection. redis-py raises when its pool is used up, and has no queue."""

import math
import os
import threading
import time
from collections import OrderedDict
from collections.abc import Iterator
from concurrent.futures import Future
from contextvars import ContextVar
from typing import Any, Self
from weakref import WeakKeyDictionary

import redis.asyncio
from redis.exceptions import MaxConnectionsError

from .client import Client, unwrap

POOL_WAIT_SECONDS = 5
#: A caller with a timeout sets this to the ``time.monotonic()`` at which it stops waiting.
deadline: ContextVar[float] = ContextVar("deadline", default=math.inf)


class Queue:
    """Admits ``size`` threads or tasks at a time, in the order in which they came."""

    def __init__(self, size: int) -> None:
        self._lock, self._free = threading.Lock(), size
        self._waiting: OrderedDict[Future, None] = OrderedDict()

    def join(self) -> Future | None:
        """``None`` if there is room now. Otherwise a future that is done when there is."""
        with self._lock:
            if self._free:
                self._free -= 1
                return None
            place: Future = Future()
            self._waiting[place] = None
            return place

    def leave(self, place: Future | None) -> None:
        """Call this once with what ``join`` returned, whether or not the turn came."""
        with self._lock:
            if place is not None and not place.done():
                del self._waiting[place]
            elif self._waiting:
                self._waiting.popitem(last=False)[0].set_result(None)
            else:
                self._free += 1


class _PoolQueue(Queue):
    replies = 0


_queues: WeakKeyDictionary[Any, _PoolQueue] = WeakKeyDictionary()
if hasattr(os, "register_at_fork"):  # A child has none of the threads that held a turn.
    os.register_at_fork(after_in_child=_queues.clear)


def has_queue(r: Client) -> bool:
    """Threads skip the queue until the pool is first found full, which makes each call quicker."""
    return bool(_queues) and _pool_of(unwrap(r)) in _queues


def _pool_of(client: Client) -> Any:
    """A cluster has a pool for each node, and one queue for them all."""
    return getattr(client, "connection_pool", client)


def _pool_size(client: Client) -> int:
    if isinstance(client, redis.asyncio.RedisCluster):
        return client.connection_kwargs["max_connections"]
    if isinstance(client, redis.RedisCluster):
        client = client.get_redis_connection(client.get_default_node())
    return client.connection_pool.max_connections


class Turn:
    """One command's place in a pool's queue, which it holds for a ``with`` block.

    It waits while the commands ahead get replies. It raises ``MaxConnectionsError`` when none has
    for ``POOL_WAIT_SECONDS``, or at the caller's ``deadline``.
    """

    _retrying_since: float | None = None

    def __init__(self, r: Client) -> None:
        client = unwrap(r)
        self._queue = _queues.setdefault(_pool_of(client), _PoolQueue(_pool_size(client)))
        self._place = self._queue.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure is None:
            self._queue.replies += 1
        self._queue.leave(self._place)

    def waits(self) -> Iterator[tuple[Future, float]]:
        """Until the turn comes, yield a future to wait for, and the most seconds to wait."""
        replies = None
        while self._place is not None and not self._place.done():
            seconds_left = deadline.get() - time.monotonic()
            if seconds_left <= 0 or replies == self._queue.replies:
                raise MaxConnectionsError("Too many connections, and none became free in time")
            replies = self._queue.replies
            yield self._place, min(POOL_WAIT_SECONDS, seconds_left)

    def pause_before_retry(self) -> float:
        """The pool was full although this is our turn. Nothing says when it has room, so poll."""
        now = time.monotonic()
        self._retrying_since = self._retrying_since or now
        waited = now - self._retrying_since
        if waited >= POOL_WAIT_SECONDS or now >= deadline.get():
            raise MaxConnectionsError("Too many connections, and none became free in time")
        return min(0.001 + waited / 10, 0.05)
