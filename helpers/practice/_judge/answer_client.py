"""The ``r`` that an answer gets: a redis-py client whose connections end at the judge.

Each request travels as one message, so the judge sees exactly where a round trip begins and ends.

Lua that a cell loads or registers outside its function is tied to the notebook's own server.
Importing this module wraps those parts of redis-py, so that such Lua reaches the judge.
"""

import threading
from collections import deque
from collections.abc import Callable, Iterable
from functools import wraps
from itertools import count
from typing import Any

import redis
from redis.commands.core import FunctionCommands, Script, ScriptCommands

#: Takes a connection's number and some commands, and returns their replies.
Exchange = Callable[[int, list[list[bytes]]], list[Any]]

_numbers = count()
#: The source of each script that this process has loaded on any server, by its SHA-1.
_sources: dict[bytes, bytes] = {}
#: The libraries of functions that were loaded outside an answer, by name.
_libraries: dict[bytes, bytes] = {}
#: In a thread that runs an answer: its ``client``, and the ``libraries`` that it has yet to load.
_this_thread = threading.local()


class _ConnectionToJudge(redis.Connection):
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
        libraries = getattr(_this_thread, "libraries", None)
        if libraries and any(words[0].upper().startswith(b"FCALL") for words in command):
            _this_thread.libraries = None
            self._exchange(self._number, [[b"FUNCTION", b"LOAD", code] for code in libraries])
        self._replies.extend(self._exchange(self._number, list(map(_with_source, command))))

    def read_response(self, disable_decoding: bool = False, **kwargs: Any) -> Any:
        reply = self._replies.popleft()
        if isinstance(reply, redis.RedisError):
            raise reply
        return reply if disable_decoding else self._decoded(reply)

    def _decoded(self, reply: Any) -> Any:
        if isinstance(reply, list):
            return [self._decoded(item) for item in reply]
        return self.encoder.decode(reply)


def relayed_client(exchange: Exchange) -> redis.Redis:
    pool = redis.ConnectionPool(
        _ConnectionToJudge, exchange=exchange, decode_responses=True, protocol=2
    )
    client = _this_thread.client = Redis(connection_pool=pool)
    # Newest first, because it keeps a function's name that two libraries claim.
    _this_thread.libraries = [*reversed(_libraries.values())]
    return client


class Redis(redis.Redis):
    """It has the name of the class that learners know, because errors quote it."""

    def lock(self, *args: Any, **kwargs: Any) -> Any:
        lock = super().lock(*args, **kwargs)
        lock.sleep = 0  # The judge holds back a call that waits, until the lock is free.
        return lock


def _with_source(command: list[bytes]) -> list[bytes]:
    name = command[0].upper()
    if name.startswith(b"EVALSHA") and command[1:] and command[1] in _sources:
        return [name.replace(b"SHA", b""), _sources[command[1]], *command[2:]]
    return command


_load, _run = ScriptCommands.script_load, Script.__call__
_load_library = FunctionCommands.function_load


@wraps(_load)
def _load_and_remember(client: Any, script: Any) -> Any:
    sha = _load(client, script)
    if isinstance(sha, str | bytes):  # A pipeline has no reply yet.
        encode = client.get_encoder().encode
        _sources[encode(sha)] = bytes(encode(script))
    return sha


@wraps(_load_library)
def _load_library_and_remember(client: Any, code: Any, replace: Any = False) -> Any:
    name = _load_library(client, code, replace)
    if isinstance(name, str | bytes) and not isinstance(client, Redis):
        encode = client.get_encoder().encode
        _libraries.pop(encode(name), None)
        _libraries[encode(name)] = bytes(encode(code))
    return name


@wraps(_run)
def _run_on_the_answers_client(
    script: Any, keys: Any = None, args: Any = None, client: Any = None
) -> Any:
    own = getattr(_this_thread, "client", None)
    if (
        own
        and client is None
        and script.registered_client.connection_pool is not own.connection_pool
    ):
        client = own
    return _run(script, keys, args, client)


ScriptCommands.script_load = _load_and_remember  # type: ignore[assignment]
Script.__call__ = _run_on_the_answers_client  # type: ignore[assignment]
FunctionCommands.function_load = _load_library_and_remember  # type: ignore[assignment]
