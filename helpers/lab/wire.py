"""A loopback port in front of the course's database, for a client that a learner makes.

It gives the embedded server an address, counts what passes, and can lose a reply. On someone's
server, commands pass the same guard as those of ``connect``'s client.
"""

import os
import secrets
import selectors
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field

import hiredis
import redis

from helpers._backends import LOOPBACK, BackendError, Error, Link, Status, encode
from helpers.lab._clock import Clock
from helpers.lab._connect import connect, link

__all__ = ["Wire", "open_wire", "stand_in"]

_GREETINGS = (b"AUTH", b"CLIENT", b"HELLO", b"SELECT")
_SECONDS_TO_LOSE = 10


@dataclass
class _Loss:
    hang_up: bool
    has_happened: threading.Event = field(default_factory=threading.Event)


class Wire:
    """Listens at ``url``, which holds a password of its own, since any local user can connect."""

    def __init__(self, open_link: Callable[[], Link]) -> None:
        self._open_link = open_link
        self._password = secrets.token_hex(16).encode()
        self._listener = socket.create_server((LOOPBACK, 0), backlog=256)
        self._clients: set[socket.socket] = set()
        self._losses: list[_Loss] = []
        self._lock = threading.Lock()
        port = self._listener.getsockname()[1]
        self.url = f"redis://:{self._password.decode()}@{LOOPBACK}:{port}/0"
        #: How many connections have been opened since ``reset``.
        self.connections = 0
        #: The name of each command since ``reset``. Never its arguments, which may be secret.
        self.commands: list[str] = []
        threading.Thread(target=self._accept, daemon=True).start()

    def __repr__(self) -> str:
        return f"connections opened: {self.connections}, commands sent: {len(self.commands)}"

    def reset(self) -> None:
        """Start counting again."""
        self.connections, self.commands = 0, []

    @contextmanager
    def losing_a_reply(self, *, hang_up: bool = False) -> Iterator[None]:
        """The block's first command runs, and its reply never comes. Greetings are let through.

        The client is left waiting or, with ``hang_up``, finds its connection closed.
        """
        loss = _Loss(hang_up)
        self._losses = [loss]
        try:
            yield
        finally:
            with self._lock:
                was_sent, self._losses = not self._losses, []
            if was_sent:
                loss.has_happened.wait(_SECONDS_TO_LOSE)

    def hang_up(self) -> None:
        """Close every connection, as a restart would. Clients can connect again."""
        for client in list(self._clients):
            with suppress(OSError):
                client.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)  # On Linux, closing does not end accept().
        self._listener.close()
        self.hang_up()

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                client = self._listener.accept()[0]
                self.connections += 1
                self._clients.add(client)
                threading.Thread(target=self._serve, args=[client], daemon=True).start()

    def _serve(self, client: socket.socket) -> None:
        with ExitStack() as stack:
            stack.enter_context(suppress(OSError, BackendError, redis.RedisError))
            stack.enter_context(suppress(hiredis.ProtocolError))
            stack.enter_context(client)
            stack.callback(self._clients.discard, client)
            _Call(self, client, stack.enter_context(closing(self._open_link()))).relay()

    def _note(self, words: list[bytes]) -> _Loss | None:
        """Record a command. Returns the loss that its reply is to suffer, if any."""
        name = words[0].upper()
        shown = b" ".join(words[:2]).upper() if name == b"CLIENT" else name
        with self._lock:
            self.commands.append(shown.decode(errors="replace"))
            return self._losses.pop() if self._losses and name not in _GREETINGS else None


class _Call:
    """One client's connection. One thread serves both ways, since a TLS socket allows no more."""

    def __init__(self, wire: Wire, client: socket.socket, server: Link) -> None:
        self._wire, self._client, self._server = wire, client, server
        self._requests = hiredis.Reader()
        self._unsent = bytearray()
        self._is_admitted = False
        self._loss: _Loss | None = None

    def relay(self) -> None:
        self._client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._client.setblocking(False)  # A client reads nothing while it sends a long pipeline.
        read, write = selectors.EVENT_READ, selectors.EVENT_WRITE
        with selectors.DefaultSelector() as selector:
            selector.register(self._client, read)
            selector.register(self._server, read)
            while True:
                for ready, events in selector.select():
                    if ready.fileobj is self._server:
                        self._take_replies()
                    elif events & read:
                        self._take_requests()
                if self._unsent:
                    with suppress(BlockingIOError):
                        del self._unsent[: self._client.send(self._unsent)]
                selector.modify(self._client, read | write if self._unsent else read)

    def _take_requests(self) -> None:
        if not (data := self._client.recv(65_536)):
            raise ConnectionError
        self._requests.feed(data)
        while (words := self._requests.gets()) is not False:
            if not (isinstance(words, list) and words and all(type(w) is bytes for w in words)):
                raise ConnectionError
            loss = self._wire._note(words)
            self._loss = self._loss or loss
            if own_reply := self._pass_on(words):
                self._unsent += encode(own_reply)

    def _pass_on(self, words: list[bytes]) -> Status | Error | None:
        """The wire's password is the wire's affair, and goes no further."""
        name = words[0].upper()
        in_hello = name == b"HELLO" and len(words) >= 5 and words[2].upper() == b"AUTH"
        if in_hello or name == b"AUTH":
            if not secrets.compare_digest(words[4 if in_hello else -1], self._wire._password):
                return Error("WRONGPASS invalid username-password pair or user is disabled.")
            self._is_admitted = True
            if not in_hello:
                return Status("OK")
            del words[2:5]
        if not self._is_admitted:
            return Error("NOAUTH Authentication required.")
        self._server.send(words)
        return None

    def _take_replies(self) -> None:
        data = self._server.receive()
        if self._loss is None:
            self._unsent += data
        elif data:
            self._loss.has_happened.set()
            if self._loss.hang_up:
                raise ConnectionError


_wire: Wire | None = None


def open_wire(clock: Clock | None = None) -> Wire:
    """Empty the course's database, as ``connect`` does, and put its address in ``REDIS_URL``.

    That changes this process's environment alone. A kernel keeps one wire, at one address.
    """
    global _wire
    connect(clock).close()
    _wire = _wire or Wire(link)
    _wire.hang_up()
    _wire.reset()
    os.environ["REDIS_URL"] = _wire.url
    return _wire


@contextmanager
def stand_in() -> Iterator[Wire]:
    """A new, empty embedded server behind a wire, for one test."""
    from helpers._backends import EmbeddedServer  # Slow, so only when used.

    with closing(Wire(EmbeddedServer().link)) as wire:
        yield wire
