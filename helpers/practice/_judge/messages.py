"""Plain data as lines of JSON. Nothing that arrives can run code or build an arbitrary object."""

import json
import socket
from contextlib import suppress
from datetime import date, datetime, timedelta
from numbers import Integral, Real
from typing import Any
from zoneinfo import ZoneInfo

from redis.connection import DefaultParser

from helpers._backends import Error, SimpleString

LOOPBACK = "127.0.0.1"
MAX_MESSAGE_BYTES = 8_000_000


class NotPlainData(TypeError):
    """Its argument is the name of the type that cannot travel."""


class Disconnected(Exception):
    """The other side has gone, or sent something that is no message."""


def pack(value: Any) -> Any:
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, bytes | bytearray | memoryview):
        return {"bytes": bytes(value).decode("latin-1")}
    if isinstance(value, list):
        return [pack(item) for item in value]
    if isinstance(value, dict):
        return {"dict": [[pack(key), pack(item)] for key, item in value.items()]}
    if isinstance(value, tuple | set | frozenset):
        return {"tuple" if isinstance(value, tuple) else "set": [pack(item) for item in value]}
    if isinstance(value, Real):
        return int(value) if isinstance(value, Integral) else float(value)
    if isinstance(value, datetime):
        return {"datetime": [value.isoformat(), getattr(value.tzinfo, "key", None)]}
    if isinstance(value, date):
        return {"date": value.isoformat()}
    if isinstance(value, timedelta):
        return {"timedelta": value.total_seconds()}
    if isinstance(value, SimpleString):
        return pack(value.text.encode())
    if isinstance(value, Error):
        return {"error": value.text}
    raise NotPlainData(type(value).__name__)


def unpack(value: Any) -> Any:
    if isinstance(value, list):
        return [unpack(item) for item in value]
    if not isinstance(value, dict):
        return value
    match value:
        case {"bytes": text}:
            return text.encode("latin-1")
        case {"dict": pairs}:
            return {unpack(key): unpack(item) for key, item in pairs}
        case {"tuple": items}:
            return tuple(map(unpack, items))
        case {"set": items}:
            return set(map(unpack, items))
        case {"datetime": [text, zone]}:
            moment = datetime.fromisoformat(text)
            return moment.astimezone(ZoneInfo(zone)) if zone else moment
        case {"date": text}:
            return date.fromisoformat(text)
        case {"timedelta": seconds}:
            return timedelta(seconds=seconds)
        case {"error": text}:
            return DefaultParser.parse_error(text)  # The exception that redis-py would raise.
    raise ValueError("unknown kind of value")


class Channel:
    """One end of a loopback connection. A message is a list that starts with its kind."""

    def __init__(self, connection: socket.socket) -> None:
        if connection.family == socket.AF_INET:
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.socket = connection
        self._incoming = connection.makefile("rb")

    def send(self, *message: Any) -> None:
        line = json.dumps(pack(list(message))).encode() + b"\n"
        if len(line) > MAX_MESSAGE_BYTES:
            raise OverflowError(f"{len(line):,} bytes is too much to send to or from the judge")
        try:
            self.socket.sendall(line)
        except OSError as error:
            raise Disconnected from error

    def receive(self) -> Any:
        try:
            return unpack(json.loads(self._incoming.readline(MAX_MESSAGE_BYTES)))
        except TimeoutError:
            raise
        except Exception as error:
            raise Disconnected from error

    def close(self) -> None:
        with suppress(OSError):
            self.socket.shutdown(socket.SHUT_RDWR)
        self._incoming.close()
        self.socket.close()
