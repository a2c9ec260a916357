"""Working with any redis-py client: decoding or raw, RESP2 or RESP3, one server or a cluster."""

from typing import Any, TypeAlias

# redis.Redis or redis.RedisCluster. Their own hints mix in the async clients' awaitables.
Client: TypeAlias = Any


def as_text(reply: bytes | str) -> str:
    return reply.decode() if isinstance(reply, bytes) else reply


def as_number(reply: bytes | str | float) -> int | float:
    """Read a score, as an int when it is whole."""
    number = float(reply)
    return int(number) if number.is_integer() else number
