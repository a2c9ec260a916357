"""Sending a command to Redis: a write at most once, and a read as often as the client likes.

redis-py sends a command again when its reply is lost or late, and so can count it twice. For a
write, the client keeps every retry that is safe (a stale connection, a server that is still
loading, a cluster's redirections) and loses that one.
"""

import asyncio
import functools
import inspect
import sys
import time
import traceback
from types import MethodType
from typing import Any

import redis
import redis.asyncio
from redis.exceptions import ClusterDownError, MaxConnectionsError, ReadOnlyError

from helpers._core import pools
from helpers._core.client import Client

# A client whose method has been wrapped, as by a tracing library, must see every command.
_PLAIN_EXECUTE = inspect.unwrap(redis.Redis.execute_command)
_TRY_AGAIN = object()


class OutcomeUnknown(redis.ConnectionError, redis.TimeoutError):
    """A write was sent and no reply came. Redis applied it once or not at all."""


def send(r: Client, *command: Any, once: bool = True, **options: Any) -> Any:
    """Run one command on a blocking client. ``once=False`` is for what is safe to repeat."""
    pauses = None
    while True:
        try:
            return _execute(r, command, once, **options)
        except _NoReply as lost:
            raise _unknown(lost.__cause__) from lost.__cause__
        except MaxConnectionsError:  # Redis is well: this process's other calls hold the pool
            pauses = pauses or pools.pauses()
            if (pause := next(pauses, None)) is None:
                raise
            time.sleep(pause)


async def send_async(r: Client, *command: Any, once: bool = True) -> Any:
    """:func:`send` for an asyncio client."""
    pauses = None
    async with pools.Queue.of(r):
        while True:
            try:
                return await _execute(r, command, once)
            except _NoReply as lost:
                raise _unknown(lost.__cause__) from lost.__cause__
            except MaxConnectionsError:  # the application's own commands hold the rest
                pauses = pauses or pools.pauses()
                if (pause := next(pauses, None)) is None:
                    raise
                await asyncio.sleep(pause)


def _unknown(cause: BaseException | None) -> OutcomeUnknown:
    return OutcomeUnknown(f"the outcome is unknown: the write was sent, but no reply came. {cause}")


class _NoReply(Exception):
    """Carries a lost reply past redis-py's retries, which would catch a ConnectionError."""


def _execute(r: Client, command: tuple[Any, ...], once: bool, **options: Any) -> Any:
    method = r.execute_command
    is_plain = type(method) is MethodType and method.__func__ is _PLAIN_EXECUTE
    if (
        is_plain
        and command[0] == "EVALSHA"
        and type(r) is redis.Redis
        and not (options or r.connection)
    ):
        reply = _on_a_borrowed_connection(r.connection_pool, command, once)
        if reply is not _TRY_AGAIN:
            return reply
    # A proxy for a client, such as a web framework's, hands out the client's own method.
    client: Client = getattr(method, "__self__", None) if once else None
    if kind := _twin_class(client.__class__):
        return kind.execute_command(_twin(client, kind), *command, **options)
    if client is not None and isinstance(client, redis.asyncio.RedisCluster):
        return _once_on_async_cluster(client, command)
    return method(*command, **options)


def _on_a_borrowed_connection(pool: Any, command: tuple[Any, ...], once: bool) -> Any:
    """A first try with none of the client's layers, which are a fifth of a limiter's time."""
    connection, earlier, unsafe_to_resend = pool.get_connection(), sys.exception(), False
    try:
        connection.send_command(*command)
        unsafe_to_resend = once
        return connection.read_response()
    except (redis.ConnectionError, redis.TimeoutError) as error:
        connection.disconnect()
        if unsafe_to_resend:
            _stop_retries(error, earlier)
        if not connection.retry.get_retries():
            raise
        return _TRY_AGAIN
    finally:
        pool.release(connection)


def _twin(client: Client, kind: Any) -> Client:
    """The same client, with the same pool and settings, but for what it does on a lost reply."""
    twin: Client = object.__new__(kind)
    twin.__dict__ = client.__dict__
    return twin


@functools.cache
def _twin_class(kind: Any) -> Any:
    if not {redis.Redis, redis.RedisCluster, redis.asyncio.Redis} & set(kind.__mro__):
        return None

    def parse_response(self: Client, *args: Any, **options: Any) -> Any:
        earlier = sys.exception()
        try:
            return kind.parse_response(self, *args, **options)
        except Exception as error:
            _stop_retries(error, earlier)
            raise

    async def parse_response_async(self: Client, *args: Any, **options: Any) -> Any:
        earlier = sys.exception()
        try:
            return await kind.parse_response(self, *args, **options)
        except Exception as error:
            _stop_retries(error, earlier)
            raise

    def get_redis_connection(self: Client, node: Any) -> Client:
        client = kind.get_redis_connection(self, node)
        return _twin(client, _twin_class(client.__class__))

    changes: dict[str, Any] = {"__del__": lambda self: None}  # the pool is not the twin's to close
    if issubclass(kind, redis.RedisCluster):
        changes["get_redis_connection"] = get_redis_connection
    elif issubclass(kind, redis.asyncio.Redis):
        changes["parse_response"] = parse_response_async
    else:
        changes["parse_response"] = parse_response
    return type(kind.__name__, (kind,), changes)


def _stop_retries(error: Exception, earlier: BaseException | None) -> None:
    # Sentinel's client turns a demoted primary's refusal into a ConnectionError.
    refused = isinstance(error.__context__, ReadOnlyError) and error.__context__ is not earlier
    if _is_broken_link(error) and not refused:
        raise _NoReply from error


def _is_broken_link(error: Exception) -> bool:
    # The subclasses of ConnectionError, such as LOADING, are replies that say nothing ran.
    return type(error) is redis.ConnectionError or isinstance(error, redis.TimeoutError | OSError)


async def _once_on_async_cluster(r: Client, command: tuple[Any, ...]) -> Any:
    """This client has no twin, but it follows redirections and never resends to a named node."""
    key = command[3] if command[0] in ("EVAL", "EVALSHA") else command[1]
    failures = 0
    while True:
        await r.initialize()
        try:
            return await r.execute_command(*command, target_nodes=r.get_node_from_key(key))
        except (redis.ConnectionError, redis.TimeoutError, ClusterDownError) as error:
            calls = {frame.f_code.co_name for frame, _ in traceback.walk_tb(error.__traceback__)}
            if _is_broken_link(error) and "connect_check_health" not in calls:
                raise _NoReply from error
            failures += 1
            if isinstance(error, MaxConnectionsError) or failures > r.retry.get_retries():
                raise
