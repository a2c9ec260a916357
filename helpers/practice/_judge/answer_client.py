"""The ``r`` that an answer gets: a redis-py client whose connections end at the judge.

Each request travels as one message, so the judge sees exactly where a round trip begins and ends.
"""

from collections import deque
from collections.abc import Callable, Iterable
from itertools import count
from typing import Any

import redis

#: Takes a connection's number and some commands, and returns their replies.
Exchange = Callable[[int, list[list[bytes]]], list[Any]]

_numbers = count()


class _Relay(redis.Connection):
    def __init__(self, exchange: Exchange, **options: Any) -> None:
        self._exchange = exchange
        self._number = next(_numbers)
        self._replies: deque[Any] = deque()
        super().__init__(**options)

    def connect(self) -> None:
        """The judge has done the handshake on its side."""

    def disconnect(self, *args: Any, **kwargs: Any) -> None:
        # A new number is a new connection, with no WATCH or MULTI left over.
        self._number = next(_numbers)
        self._replies.clear()

    def can_read(self, timeout: float = 0) -> bool:
        return bool(self._replies)

    def pack_commands(self, commands: Iterable[Any]) -> Any:
        encode = self.encoder.encode
        return [[*encode(name).split(), *map(encode, args)] for name, *args in commands]

    def send_command(self, *args: Any, **kwargs: Any) -> None:
        self.send_packed_command(self.pack_commands([args]))

    def send_packed_command(self, command: Any, check_health: bool = True) -> None:
        self._replies.extend(self._exchange(self._number, command))

    def read_response(self, disable_decoding: bool = False, **kwargs: Any) -> Any:
        reply = self._replies.popleft()
        if isinstance(reply, redis.RedisError):
            raise reply
        return reply if disable_decoding else self._decoded(reply)

    def _decoded(self, reply: Any) -> Any:
        if isinstance(reply, list):
            return [self._decoded(item) for item in reply]
        if isinstance(reply, dict):
            return {self._decoded(key): self._decoded(item) for key, item in reply.items()}
        return self.encoder.decode(reply)


def relayed_client(exchange: Exchange) -> redis.Redis:
    pool = redis.ConnectionPool(
        _Relay, exchange=exchange, decode_responses=True, protocol=2, driver_info=None
    )
    return redis.Redis(connection_pool=pool)
