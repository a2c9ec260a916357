"""One database on a real server, and the connections through which a lesson reaches it."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import redis

from helpers._backends import resp
from helpers._backends.errors import RefusedCommand
from helpers._backends.real._address import Address
from helpers._backends.real._guard import OWNED_KEYS, SharedDatabaseGuard
from helpers._backends.real._rewriting import DEADLINE_OFFSET, Rewriter
from helpers._core.client import Client
from helpers._core.lua import Script
from helpers._core.times import ClockFn

_SWEEP = Script(__file__, "sweep.lua")


class RealDatabase:
    """``private`` says that the server is this process's own, so that nothing needs guarding."""

    def __init__(self, url: str, private: bool = False) -> None:
        self.address = Address(url)
        self.server_name = self.address.server_name()
        self.clock: ClockFn | None = None
        self._direct = self.address.client(decode_responses=False)
        self.guard = None if private else SharedDatabaseGuard(self.address, self._direct)
        self._rewriter = Rewriter("" if private else OWNED_KEYS, self.address.db)
        self._next_deadline: float = 0
        bases = (PreparingConnection, self.address.connection_class)
        self._connection_class = type("CourseConnection", bases, {"database": self})

    def empty(self) -> None:
        self.address.server_name()  # Fails within seconds if the server has gone since.
        self._direct.connection_pool.disconnect(inuse_connections=False)
        with self.address.explained():
            if self.guard:
                self.guard.claim_and_empty()
            else:
                self._direct.flushall()

    def client(self, **options: Any) -> Client:
        return self.address.client(connection_class=self._connection_class, **options)

    def session(self) -> resp.Session:
        return _RawConnection(self._connection_class(**self.address.options), self.address)

    def link(self) -> resp.ServerLink:
        return _RawConnection(self._connection_class(**self.address.options), self.address)

    def close(self) -> None:
        if self.guard:
            self.guard.release()
        self._direct.close()

    def prepare(self, commands: list[list[bytes]]) -> list[list[bytes]]:
        """What to send in place of these commands. Raises RefusedCommand if any may not go."""
        if self.guard:
            self.guard.check_and_record(commands)
        now = self._now_ms()
        prepared = [self._rewriter.rewrite(command, now) for command in commands]
        if any(command[0].upper() in (b"EVAL", b"EXEC") for command in prepared):
            self._next_deadline = 0  # It may set a sooner one.
        return prepared

    def expire_due_keys(self) -> None:
        now = self._now_ms()
        if now is not None and DEADLINE_OFFSET + now >= self._next_deadline:
            with self.address.explained():
                soonest = _SWEEP(
                    self._direct,
                    [OWNED_KEYS] if self.guard else [],
                    [DEADLINE_OFFSET // 2, DEADLINE_OFFSET + now],
                )
            self._next_deadline = soonest or math.inf

    def _now_ms(self) -> int | None:
        return None if self.clock is None else round(self.clock() * 1000)


class PreparingConnection(redis.connection.AbstractConnection):
    """Mixed into redis-py's connection: every way of sending a command passes through here."""

    database: RealDatabase

    def send_command(self, *args: Any, **kwargs: Any) -> None:
        self.send_packed_command(self.pack_command(*args), kwargs.get("check_health", True))

    def pack_command(self, *args: Any) -> Any:
        return self.pack_commands([args])

    def pack_commands(self, commands: Iterable[Sequence[Any]]) -> Any:
        encode = self.encoder.encode
        # redis-py gives a two-word name, such as "SCRIPT LOAD", as one argument.
        words = [
            [*(bytes(encode(name)).split() or [b""]), *(bytes(encode(word)) for word in rest)]
            for name, *rest in commands
        ]
        return super().pack_commands(self.database.prepare(words))


class _RawConnection:
    """A ``Session`` or a ``ServerLink``. One connection is used as only one of the two.

    It reads replies itself, because redis-py forgets whether one was a status or a string.
    """

    def __init__(self, connection: Any, address: Address) -> None:
        self._connection, self._address = connection, address
        with address.explained():
            connection.connect()
        self._socket = connection._get_socket()
        self._replies = self._socket.makefile("rb")

    def execute(self, command: list[bytes]) -> resp.Reply:
        with self._address.explained():
            try:
                self._connection.send_command(*command)
            except RefusedCommand as refusal:
                return resp.Error(f"ERR {refusal}")
            return resp.read(self._replies)

    def send(self, command: list[bytes]) -> None:
        try:
            packed = self._connection.pack_command(*command)
        except RefusedCommand as refusal:
            # The server says it, so that it takes its turn among the replies.
            script = b"return redis.error_reply(ARGV[1])"
            packed = [resp.encode([b"EVAL", script, b"0", f"ERR {refusal}".encode()])]
        self._socket.sendall(b"".join(packed))

    def fileno(self) -> int:
        return int(self._socket.fileno())

    def receive(self) -> bytes:
        if not (data := self._socket.recv(65_536)):
            raise ConnectionError("the server closed the connection")
        return bytes(data)

    def close(self) -> None:
        self._replies.close()
        self._connection.disconnect()
