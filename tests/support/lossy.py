"""A loopback proxy in front of a test's own server or cluster, which can lose one reply."""

import socket
from functools import partial

import redis
import redis.asyncio

from helpers._backends import LOOPBACK, Relay, encode

# What a client says to set itself up, as opposed to what it was asked to send.
SETTING_UP = {b"HELLO", b"CLIENT", b"CLUSTER", b"COMMAND", b"READONLY", b"ASKING", b"PING"}
NOTHING_RAN = (b"-NOSCRIPT", b"-MOVED", b"-ASK")


class Lossy:
    """``lose(n)`` lets n replies through, and closes the connection in place of the next."""

    def __init__(self, server):
        self.is_cluster = hasattr(server, "nodes")
        ports = [node.port for node in getattr(server, "nodes", [server])]
        self._relays = {port: Relay(partial(self._serve, port)) for port in ports}
        self.lose(None)

    def lose(self, after, *, late=False):
        """With ``late``, the connection stays open and the reply never comes."""
        self._after, self._late, self.replies, self.lost = after, late, 0, False

    def client(self, library=redis, **options):
        """A client with every option left alone. ``library`` may be ``redis.asyncio``."""
        port = next(iter(self._relays.values())).port
        if not self.is_cluster:
            return library.Redis(host=LOOPBACK, port=port, **options)
        return library.RedisCluster(LOOPBACK, port, address_remap=self._remap, **options)

    def hang_up(self):
        """Close every connection, as a server does to idle ones."""
        for relay in self._relays.values():
            relay.disconnect_all()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for relay in self._relays.values():
            relay.close()

    def _remap(self, address):
        relay = self._relays.get(address[1])
        return (LOOPBACK, relay.port) if relay else address

    def _serve(self, port, client):
        counts = asking = muted = False
        with _ServerSocket() as server:
            server.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            server.connect((LOOPBACK, port))
            for message in client.messages(server):
                if isinstance(message, list):
                    if not asking:
                        counts, asking = message[0].upper() not in SETTING_UP, True
                    server.sendall(encode(message))
                    continue
                if asking and counts and not message.startswith(NOTHING_RAN):
                    muted = self.replies == self._after
                    self.replies += 1
                    self.lost |= muted
                asking = False
                if not muted:
                    client.send(message)
                elif not self._late:
                    server.shutdown(socket.SHUT_WR)
                    while server.recv(65_536):  # Let the server finish the rest of a pipeline.
                        pass
                    return


class _ServerSocket(socket.socket):
    def receive(self):
        if not (data := self.recv(65_536)):
            raise ConnectionError("the server closed the connection")
        return data
