"""Sending a command to Redis: a write at most once, and a read as often as the client likes.

redis-py sends a command again when its reply is lost or late, so Redis can apply it twice. A write
keeps the retries that are safe (a stale connection, a server that is loading, a cluster's
redirections) and loses that one.

- A cluster's client is told which node to ask. It then follows redirections and does not retry.
- A client of one server retries whatever fails while it reads a reply, so the failure is turned
  into an error that it does not know.
"""

import asyncio
import sys
import time
from collections.abc import Callable, Iterator
from concurrent import futures
from contextlib import contextmanager
from contextvars import ContextVar
from types import MethodType
from typing import Any
from weakref import WeakSet

import redis
import redis.asyncio
from redis.exceptions import (
    ClusterDownError,
    MaxConnectionsError,
    ReadOnlyError,
    SlotNotCoveredError,
)

from . import pools
from .client import CLUSTERS, Client, unwrap

Command = tuple[Any, ...]

_NODE_UNAVAILABLE = (redis.ConnectionError, ClusterDownError, SlotNotCoveredError)
_CLIENT_MODULES = ("redis.client", "redis.asyncio.client")
_hooked: WeakSet[Any] = WeakSet()
_writing = ContextVar("writing", default=False)


class OutcomeUnknown(redis.ConnectionError, redis.TimeoutError):
    """No reply came to a write. Redis applied it once or not at all."""


class _NoReply(Exception):
    """Carries a lost reply past redis-py's retries, which would catch a ConnectionError."""


def send(r: Client, *command: Any, once: bool = True, **options: Any) -> Any:
    """Run one command on a blocking client. ``once=False`` is for what is safe to repeat."""
    return in_turn(r, _execute, r, command, once, options)


def in_turn(r: Client, work: Callable[..., Any], *args: Any) -> Any:
    """Call ``work``, which uses one of the client's connections, when the pool has one free."""
    if not pools.has_queue(r):
        try:
            return work(*args)
        except MaxConnectionsError:
            pass
    with pools.Turn(r) as turn:
        for place, seconds in turn.waits():
            futures.wait([place], seconds)
        while True:
            try:
                return work(*args)
            except MaxConnectionsError:
                time.sleep(turn.pause_before_retry())


async def send_async(r: Client, *command: Any, once: bool = True) -> Any:
    """:func:`send` for an asyncio client."""
    # Tasks always queue, because redis-py 7's full pool raises an ordinary ConnectionError.
    with pools.Turn(r) as turn:
        for place, seconds in turn.waits():
            await asyncio.wait([asyncio.wrap_future(place)], timeout=seconds)
        while True:
            try:
                return await _execute_async(r, command, once)
            except MaxConnectionsError:
                await asyncio.sleep(turn.pause_before_retry())


def _execute(r: Client, command: Command, once: bool, options: dict) -> Any:
    try:
        if type(r) is redis.Redis and r.connection is None and _is_unmodified(r):
            return _on_borrowed_connection(r, command, once, options)
        if not once:
            return r.execute_command(*command, **options)
        if isinstance(unwrap(r), CLUSTERS):
            return _to_cluster(r, command, options)
        with _no_resending(r, redis.Redis, _with_hook):
            return r.execute_command(*command, **options)
    except _NoReply as lost:
        raise OutcomeUnknown(*lost.args) from lost.__cause__


async def _execute_async(r: Client, command: Command, once: bool) -> Any:
    try:
        if not once:
            return await r.execute_command(*command)
        if isinstance(unwrap(r), CLUSTERS):
            return await _to_cluster_async(r, command)
        with _no_resending(r, redis.asyncio.Redis, _with_async_hook):
            return await r.execute_command(*command)
    except _NoReply as lost:
        raise OutcomeUnknown(*lost.args) from lost.__cause__


def _stop_if_reply_lost(error: BaseException, earlier: BaseException | None) -> None:
    """``earlier`` is the error that the caller was already handling, which says nothing here."""
    chain = [error]
    while (cause := chain[-1].__context__) is not None and cause is not earlier:
        chain.append(cause)
    # Sentinel's client reports a demoted primary's refusal as a ConnectionError.
    if isinstance(chain[-1], ConnectionRefusedError | ReadOnlyError):
        return
    for each in chain:
        # The subclasses of ConnectionError, such as LOADING, are replies that say nothing ran.
        if type(each) is redis.ConnectionError or isinstance(each, redis.TimeoutError | OSError):
            raise _NoReply(f"the outcome is unknown: no reply came to a write. {error}") from error


def _is_unmodified(r: Client) -> bool:
    """False if ``execute_command`` was replaced, as by a tracing library or a proxy."""
    method = r.execute_command
    return (
        type(method) is MethodType
        and method.__self__ is r
        and method.__func__.__globals__["__name__"] in _CLIENT_MODULES
    )


def _on_borrowed_connection(r: Client, command: Command, once: bool, options: dict) -> Any:
    """The usual client needs no hook, and skipping its layers saves a fifth of a limiter's time."""
    connection, earlier = r.connection_pool.get_connection(), sys.exception()

    def attempt() -> Any:
        connection.send_command(*command)
        try:
            if command[0] == "EVALSHA" and not options:  # A script's reply needs no conversion.
                return connection.read_response()
            return r.parse_response(connection, command[0], **options)
        except Exception as error:
            if once:
                _stop_if_reply_lost(error, earlier)
            raise

    try:
        return connection.retry.call_with_retry(attempt, lambda _: connection.disconnect())
    finally:
        r.connection_pool.release(connection)


@contextmanager
def _no_resending(r: Client, client_class: Any, with_hook: Callable) -> Iterator[None]:
    """Hook the client's ``parse_response``. The hook stays, and does nothing outside this block.

    A replaced ``execute_command`` may call another client, so then the class is hooked too.
    """
    for owner in [r] if _is_unmodified(r) else [unwrap(r), client_class]:
        if owner not in _hooked:
            owner.parse_response = with_hook(owner.parse_response)
            _hooked.add(owner)
    token = _writing.set(True)
    try:
        yield
    finally:
        _writing.reset(token)


def _with_hook(parse_response: Callable) -> Callable:
    def hooked(*args: Any, **options: Any) -> Any:
        earlier = sys.exception()
        try:
            return parse_response(*args, **options)
        except (redis.RedisError, OSError) as error:
            if _writing.get():
                _stop_if_reply_lost(error, earlier)
            raise

    return hooked


def _with_async_hook(parse_response: Callable) -> Callable:
    async def hooked(*args: Any, **options: Any) -> Any:
        earlier = sys.exception()
        try:
            return await parse_response(*args, **options)
        except (redis.RedisError, OSError) as error:
            if _writing.get():
                _stop_if_reply_lost(error, earlier)
            raise

    return hooked


def _to_cluster(r: Client, command: Command, options: dict, last_try: bool = False) -> Any:
    key, earlier = _first_key(command), sys.exception()
    try:
        return r.execute_command(*command, target_nodes=r.get_node_from_key(key), **options)
    except Exception as error:
        _stop_if_reply_lost(error, earlier)
        if last_try or not _needs_another_node(error):
            raise
    r.execute_command(*_find_node(key))
    return _to_cluster(r, command, options, last_try=True)


async def _to_cluster_async(r: Client, command: Command, last_try: bool = False) -> Any:
    key, earlier = _first_key(command), sys.exception()
    await r.initialize()
    try:
        return await r.execute_command(*command, target_nodes=r.get_node_from_key(key))
    except Exception as error:
        _stop_if_reply_lost(error, earlier)
        if last_try or not _needs_another_node(error):
            raise
    await r.execute_command(*_find_node(key))
    return await _to_cluster_async(r, command, last_try=True)


def _first_key(command: Command) -> Any:
    return command[3] if command[0] in ("EVAL", "EVALSHA") else command[1]


def _needs_another_node(error: Exception) -> bool:
    return isinstance(error, _NODE_UNAVAILABLE) and not isinstance(error, MaxConnectionsError)


def _find_node(key: Any) -> Command:
    """A command that changes nothing. The client retries it until the key's primary answers."""
    return ("EVAL", "return 1", 1, key)
