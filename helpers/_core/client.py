"""Working with a redis-py client: decoding or raw, RESP2 or RESP3, one server or a cluster."""

import inspect
from typing import Any, TypeAlias

import redis.asyncio
from redis.exceptions import RedisClusterException, RedisError

# redis.Redis or redis.RedisCluster. Their own hints mix in the async clients' awaitables.
Client: TypeAlias = Any

# Some of a cluster client's errors are not a RedisError.
REDIS_FAILURES = (RedisError, RedisClusterException)
_PIPELINES = (
    redis.client.Pipeline,
    redis.cluster.ClusterPipeline,
    redis.asyncio.client.Pipeline,
    redis.asyncio.cluster.ClusterPipeline,
)


def check_client(r: object, *, asyncio_too: bool = False) -> Client:
    """Refuse what cannot answer at once. Such a client could drop a write with no error."""
    execute = getattr(r, "execute_command", None)
    if inspect.iscoroutinefunction(execute) and not asyncio_too:
        raise TypeError("r must be a redis.Redis or a redis.RedisCluster, not an asyncio client")
    if not callable(execute) or isinstance(r, _PIPELINES):
        raise TypeError(f"r must be a redis.Redis or a redis.RedisCluster, not {type(r).__name__}")
    return r


def owner_of(pool: Any) -> Client:
    """A client that closes ``pool`` with itself, but is not collected while a pipeline uses it."""
    pool.owner = redis.Redis.from_pool(pool)
    return pool.owner


def as_text(reply: bytes | str) -> str:
    return reply.decode() if isinstance(reply, bytes) else reply


def as_number(reply: bytes | str | float) -> int | float:
    """Read a score, as an int when it is whole."""
    number = float(reply)
    return int(number) if number.is_integer() else number
