"""Where the course extends fakeredis. No other file touches its private parts."""

import time
from collections import defaultdict
from typing import Any

import hiredis
import redis
from fakeredis import FakeRedisConnection, FakeServer
from fakeredis._commands import Key, Signature
from fakeredis._core import CommandItem, Database
from fakeredis._helpers import OK, SimpleError, SimpleString
from fakeredis._socket import FakeSocket
from redis.backoff import NoBackoff
from redis.retry import Retry

from helpers._core.client import Client
from helpers._core.times import ClockFn
from helpers.lab._resp import Error, Reply, Status

# Redis counts whole milliseconds. fakeredis adds floats, which land a hair to either side.
_HALF_A_MILLISECOND = 0.0005


class EmbeddedServer(FakeServer):
    """A Redis in this process. ``clock`` may be replaced at any time; ``None`` is real time."""

    def __init__(self, clock: ClockFn | None = None) -> None:
        super().__init__(version=(7, 0))
        self.clock = clock
        self.dbs = defaultdict(lambda: _Database(self))

    def client(self, **options: Any) -> Client:
        """A redis-py client, which speaks RESP2 unless ``options`` say otherwise."""
        options = {"protocol": 2, "retry": Retry(NoBackoff(), 0), **options}
        pool = redis.ConnectionPool(connection_class=_Connection, server=self, **options)
        return redis.Redis.from_pool(pool)

    def session(self) -> "_Session":
        """A connection without redis-py: ``execute([b"GET", b"k"])`` returns the wire's reply."""
        return _Session(self, 0, client_class=redis.Redis, client_info={"resp": 2})


class _Database(Database):
    def __init__(self, server: EmbeddedServer) -> None:
        self._server = server
        super().__init__(server.lock)

    @property
    def time(self) -> float:
        clock = self._server.clock
        return round((self._real_time if clock is None else clock()) * 1000) / 1000

    @time.setter
    def time(self, seconds: float) -> None:
        self._real_time = seconds or time.time()

    def expired(self, item: Any) -> bool:
        return item.expireat is not None and item.expireat < self.time + _HALF_A_MILLISECOND

    def _remove_expired(self) -> None:
        heap = self._expiry_heap
        if heap and heap[0][0] < self.time + _HALF_A_MILLISECOND:
            super()._remove_expired()
            # That leaves the keys that are due this very millisecond.
            if heap and heap[0][0] < self.time + _HALF_A_MILLISECOND:
                self._dict = {k: item for k, item in self._dict.items() if not self.expired(item)}


class _Socket(FakeSocket):
    """The server's end of a connection. Commands, pipelines and Lua all call these methods."""

    def time(self) -> list[bytes]:
        seconds, microseconds = divmod(round(self._db.time * 1000) * 1000, 1_000_000)
        return [b"%d" % seconds, b"%d" % microseconds]


class _Session(_Socket):
    def execute(self, command: list[bytes]) -> Reply:
        assert self.responses is not None
        self._process_command(command)
        if self.responses.empty():
            return Error("ERR this command gives no reply")
        reply = self.responses.get()
        while not self.responses.empty():
            self.responses.get()
        return reply

    def _decode_result(self, result: Any) -> Reply:
        if isinstance(result, list):
            return [self._decode_result(item) for item in result]
        if isinstance(result, SimpleString):
            return Status(result.value.decode(errors="replace"))
        return Error(result.value) if isinstance(result, SimpleError) else result


class _Connection(FakeRedisConnection):
    def _connect(self) -> _Socket:
        assert self._server is not None
        if not self._server.connected:
            raise redis.ConnectionError("the embedded server is switched off")
        return _Socket(
            self._server, self.db, client_class=redis.Redis, client_info=self._client_info
        )
