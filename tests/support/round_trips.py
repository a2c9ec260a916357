"""Counting how often a client waits for the server."""

from contextlib import contextmanager
from unittest.mock import patch

from redis.connection import AbstractConnection


@contextmanager
def round_trips():
    """Yield a list that gains an item for each write to a socket. Warm the client up first."""
    sent = []
    send = AbstractConnection.send_packed_command

    def counted(connection, command, *args, **kwargs):
        sent.append(command)
        return send(connection, command, *args, **kwargs)

    with patch.object(AbstractConnection, "send_packed_command", counted):
        yield sent
