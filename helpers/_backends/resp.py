"""Replies as they are on the wire, before redis-py turns them into Python's shapes."""

from dataclasses import dataclass
from typing import Any, BinaryIO, Protocol, TypeAlias


@dataclass(frozen=True)
class SimpleString:
    """A reply such as OK, which redis-cli prints without quotes."""

    text: str


@dataclass(frozen=True)
class Error:
    """An error reply, with its code: ``ERR syntax error``."""

    text: str


Reply: TypeAlias = "SimpleString | Error | bytes | int | list[Reply] | None"


class Session(Protocol):
    """One connection to a server, with its own MULTI and WATCH."""

    def execute(self, command: list[bytes]) -> Reply: ...

    def close(self) -> None: ...


class ServerLink(Protocol):
    """A connection whose replies, and messages from Pub/Sub, are taken as bytes when they come."""

    def send(self, command: list[bytes]) -> None: ...

    def fileno(self) -> int:
        """What to wait on, until there is something to receive."""

    def receive(self) -> bytes: ...

    def close(self) -> None: ...


def encode(reply: Reply) -> bytes:
    if reply is None:
        return b"$-1\r\n"
    if isinstance(reply, bytes):
        return b"$%d\r\n%b\r\n" % (len(reply), reply)
    if isinstance(reply, int):
        return b":%d\r\n" % reply
    if isinstance(reply, list):
        return b"*%d\r\n" % len(reply) + b"".join(map(encode, reply))
    line = reply.text.replace("\r", " ").replace("\n", " ").encode(errors="replace")
    return (b"+" if isinstance(reply, SimpleString) else b"-") + line + b"\r\n"


def encode_resp3(reply: Any) -> bytes:
    """For a session that has said HELLO 3, whose replies may also be dicts, floats and bools."""
    if reply is None:
        return b"_\r\n"
    if isinstance(reply, bool):
        return b"#t\r\n" if reply else b"#f\r\n"
    if isinstance(reply, float):
        return b",%.17g\r\n" % reply
    if isinstance(reply, dict):
        parts = (part for pair in reply.items() for part in pair)
        return b"%%%d\r\n" % len(reply) + b"".join(map(encode_resp3, parts))
    if isinstance(reply, list | set):
        kind = b"~" if isinstance(reply, set) else b"*"
        return kind + b"%d\r\n" % len(reply) + b"".join(map(encode_resp3, reply))
    return encode(reply.encode() if isinstance(reply, str) else reply)


def read(stream: BinaryIO) -> Any:
    """One reply, in RESP2 or RESP3."""
    line = stream.readline()
    kind, rest = line[:1], line[1:-2]
    if kind == b"_" or (kind in (b"$", b"*") and rest == b"-1"):
        return None
    match kind:
        case b"+":
            return SimpleString(rest.decode(errors="replace"))
        case b"-":
            return Error(rest.decode(errors="replace"))
        case b":":
            return int(rest)
        case b",":
            return float(rest)
        case b"#":
            return rest == b"t"
        case b"$":
            return stream.read(int(rest) + 2)[:-2]
        case b"=":
            return stream.read(int(rest) + 2)[4:-2]
        case b"*" | b"~":
            return [read(stream) for _ in range(int(rest))]
        case b"%":
            return {read(stream): read(stream) for _ in range(int(rest))}
    raise ConnectionError("the server closed the connection")
