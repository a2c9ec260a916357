"""A loopback proxy in front of a test's own server or cluster, which can lose one reply."""

import select
import socket
import threading
from contextlib import suppress

import redis
import redis.asyncio

LOOPBACK = "127.0.0.1"
# What a client says to set itself up, as opposed to what it was asked to send.
SETTING_UP = {b"HELLO", b"CLIENT", b"CLUSTER", b"COMMAND", b"READONLY", b"ASKING", b"PING"}


class Lossy:
    """``lose(n)`` lets n replies through, and closes the connection in place of the next."""

    def __init__(self, server):
        self.is_cluster = hasattr(server, "nodes")
        ports = [node.port for node in getattr(server, "nodes", [server])]
        self._listeners = {port: socket.create_server((LOOPBACK, 0), backlog=256) for port in ports}
        self._ports = {port: each.getsockname()[1] for port, each in self._listeners.items()}
        self._links = []
        self.lose(None)
        for port in ports:
            threading.Thread(target=self._accept, args=(port,), daemon=True).start()

    def lose(self, after, *, late=False):
        """With ``late``, the connection stays open and the reply never comes."""
        self._after, self._late, self.replies, self.lost = after, late, 0, False

    def client(self, library=redis, **options):
        """A client with every option left alone. ``library`` may be ``redis.asyncio``."""
        port = next(iter(self._ports.values()))
        if not self.is_cluster:
            return library.Redis(host=LOOPBACK, port=port, **options)
        return library.RedisCluster(LOOPBACK, port, address_remap=self._remap, **options)

    def hang_up(self):
        """Close every connection, as a server does to idle ones."""
        while self._links:
            with suppress(OSError):
                self._links.pop().shutdown(socket.SHUT_RDWR)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for listener in self._listeners.values():
            with suppress(OSError):
                listener.shutdown(socket.SHUT_RDWR)
            listener.close()
        self.hang_up()

    def _remap(self, address):
        return LOOPBACK, self._ports.get(address[1], address[1])

    def _accept(self, port):
        with suppress(OSError):
            while True:
                near, _ = self._listeners[port].accept()
                self._links.append(near)
                threading.Thread(target=self._relay, args=(near, port), daemon=True).start()

    def _relay(self, near, port):
        with suppress(OSError), near, socket.create_connection((LOOPBACK, port)) as far:
            for end in (near, far):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            counts = asking = muted = False
            while True:
                source = select.select([near, far], [], [])[0][0]
                if not (data := source.recv(1 << 20)):
                    return
                if source is near:
                    if not asking:
                        counts, asking = data.split(b"\r\n", 3)[2].upper() not in SETTING_UP, True
                    far.sendall(data)
                    continue
                if asking and counts and not data.startswith((b"-NOSCRIPT", b"-MOVED", b"-ASK")):
                    muted = self.replies == self._after
                    self.replies += 1
                    self.lost |= muted
                asking = False
                if not muted:
                    near.sendall(data)
                elif not self._late:
                    return
