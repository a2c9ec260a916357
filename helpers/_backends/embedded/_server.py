"""The embedded server, and three kinds of connection to it."""

import socket
from collections.abc import Generator
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

import hiredis
import redis
from fakeredis import FakeRedisConnection, FakeServer
from fakeredis._helpers import PushMessage, SimpleError, SimpleString
from redis.backoff import NoBackoff
from redis.retry import Retry

from helpers._backends import resp
from helpers._backends.embedded._bitmaps import Bitmaps
from helpers._backends.embedded._corrections import Corrections
from helpers._backends.embedded._expiry import ClockedDatabases, Expiry
from helpers._backends.embedded._hyperloglog import HyperLogLogs
from helpers._backends.embedded._scripts import Scripts
from helpers._backends.resp import Error, Reply, encode, encode_resp3
from helpers._core.client import Client, owner_of
from helpers._core.times import ClockFn


class EmbeddedServer(FakeServer):
    """A Redis in this process. ``clock`` may be replaced at any time; ``None`` is real time."""

    def __init__(self, clock: ClockFn | None = None) -> None:
        super().__init__(version=(7, 0))
        self.clock = clock
        self.dbs = ClockedDatabases(self)
        #: The latest thing asked of it that only a real server can do, even if the caller hid
        #: the error. It is a clause, such as "the embedded Redis has no INFO".
        self.limit_met = ""

    def client(self, **options: Any) -> Client:
        """A redis-py client, which speaks RESP2 unless ``options`` say otherwise."""
        options = {"protocol": 2, "retry": Retry(NoBackoff(), 0), **options}
        pool = redis.ConnectionPool(connection_class=_RedisPyConnection, server=self, **options)
        return owner_of(pool)

    def empty(self) -> None:
        with self.client() as r:
            r.flushall()

    def expire_due_keys(self) -> None:
        """A real server must be told that the clock moved. This one reads the clock itself."""

    def session(self) -> "_EmbeddedSession":
        """A connection without redis-py: ``execute([b"GET", b"k"])`` returns the raw reply."""
        return _EmbeddedSession(self)

    def link(self) -> "_EmbeddedLink":
        """A connection that gives replies as bytes, for a proxy to pass on."""
        return _EmbeddedLink(self)


class _Socket(Bitmaps, Corrections, Expiry, HyperLogLogs, Scripts):
    """The server's end of a connection. In fakeredis, each command is a method of this class."""

    def __init__(self, server: FakeServer, db: int = 0, client_info: Any = None) -> None:
        super().__init__(server, db, client_class=redis.Redis, client_info=client_info)

    def _parse_commands(self) -> Generator[None, Any, None]:
        # fakeredis copies the rest of its buffer for every argument, so a long command is slow.
        reader = hiredis.Reader()
        while True:
            reader.feed((yield))
            while (words := reader.gets()) is not False:
                self._process_command(words)


class _RedisPyConnection(FakeRedisConnection):
    def _connect(self) -> _Socket:
        return _Socket(self._server, self.db, self._client_info)


class _EmbeddedSession(_Socket):
    def execute(self, command: list[bytes]) -> Reply:
        self._process_command(command)
        queue: Any = self.responses
        replies = [queue.get() for _ in range(queue.qsize())]
        return replies[0] if replies else Error("ERR this command gives no reply")

    def _decode_result(self, result: Any) -> Any:
        if isinstance(result, list):
            return [self._decode_result(item) for item in result]
        if isinstance(result, dict):  # After HELLO 3.
            return {key: self._decode_result(value) for key, value in result.items()}
        if isinstance(result, SimpleString):
            return resp.SimpleString(result.value.decode(errors="replace"))
        if isinstance(result, SimpleError):
            return Error(result.value)
        return result


class _EmbeddedLink(_EmbeddedSession):
    def __init__(self, server: FakeServer) -> None:
        super().__init__(server)
        self._replies: SimpleQueue[bytes] = SimpleQueue()
        # A byte on this pair tells a selector that there are replies to receive.
        self._readable, self._writable = socket.socketpair()
        self._writable.setblocking(False)

    def send(self, command: list[bytes]) -> None:
        self._process_command(command)

    def put_response(self, msg: Any) -> None:
        data = encode(msg) if self._client_info.protocol_version == 2 else encode_resp3(msg)
        self._replies.put(b">" + data[1:] if isinstance(msg, PushMessage) else data)
        with suppress(OSError):  # The pair is full of such bytes, or closed.
            self._writable.send(b".")

    def fileno(self) -> int:
        return self._readable.fileno()

    def receive(self) -> bytes:
        self._readable.recv(4096)
        return b"".join(self._replies.get() for _ in range(self._replies.qsize()))

    def close(self) -> None:
        super().close()
        self._readable.close()
        self._writable.close()
