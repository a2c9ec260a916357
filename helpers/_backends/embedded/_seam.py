"""The embedded server: fakeredis's keys and connections, behind Redis 7.0's rules of admission.

This package uses private parts of fakeredis. Nothing outside it does.
"""

import socket
import time
from collections import defaultdict
from collections.abc import Generator
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

import hiredis
import redis
from fakeredis import FakeRedisConnection, FakeServer
from fakeredis._core import Database
from fakeredis._helpers import OK, QUEUED, NoResponse, SimpleString
from redis.backoff import NoBackoff
from redis.retry import Retry

from helpers._backends.embedded import _catalogue
from helpers._backends.embedded._commands import scripts, settings
from helpers._backends.embedded._commands.base import Peer, command
from helpers._backends.embedded._errors import OUT_OF_MEMORY, CommandError, wrong_arity
from helpers._backends.embedded._lua import Programs
from helpers._backends.resp import Error, Reply, Status, encode, encode_resp3
from helpers._core.client import Client, owner_of
from helpers._core.times import ClockFn

_END_A_TRANSACTION = {"exec", "discard", "quit", "reset"}
_NEVER_QUEUED = {*_END_A_TRANSACTION, "multi", "watch"}


class EmbeddedServer(FakeServer):
    """A Redis in this process. ``clock`` may be replaced at any time; ``None`` is real time."""

    def __init__(self, clock: ClockFn | None = None) -> None:
        super().__init__(version=(7, 0))
        self.clock = clock
        #: When the latest command arrived. It stands still through a script or a transaction.
        self.real_time = time.time()
        self.dbs = defaultdict(lambda: _Database(self))
        self.programs = Programs()
        self.settings, self.is_full = dict(settings.DEFAULTS), False
        #: The latest thing asked of it that only a real server can do, caught by a script or not.
        self.limit_met = ""

    def client(self, **options: Any) -> Client:
        """A redis-py client, which speaks RESP2 unless ``options`` say otherwise."""
        options = {"protocol": 2, "retry": Retry(NoBackoff(), 0), **options}
        pool = redis.ConnectionPool(connection_class=_Connection, server=self, **options)
        return owner_of(pool)

    def session(self) -> "_Session":
        """A connection without redis-py: ``execute([b"GET", b"k"])`` returns the wire's reply."""
        return _Session(self, 0, client_class=redis.Redis, client_info={"resp": 2})

    def link(self) -> "_Link":
        """A connection for something that relays the wire's bytes."""
        return _Link(self, 0, client_class=redis.Redis, client_info={"resp": 2})


class _Database(Database):
    """Its time and its deadlines are whole milliseconds, where fakeredis has seconds in floats."""

    def __init__(self, server: EmbeddedServer) -> None:
        self._server = server
        super().__init__(server.lock)

    @property
    def time(self) -> int:
        clock = self._server.clock
        return round((self._server.real_time if clock is None else clock()) * 1000)

    @time.setter
    def time(self, _: float) -> None:
        """fakeredis would set it, but it is the server's."""

    def expired(self, item: Any) -> bool:
        return item.expireat is not None and item.expireat <= self.time

    def _remove_expired(self) -> None:
        heap = self._expiry_heap
        if heap and heap[0][0] <= self.time:
            super()._remove_expired()
            # That leaves the keys that are due this very millisecond.
            if heap and heap[0][0] <= self.time:
                self._dict = {k: item for k, item in self._dict.items() if not self.expired(item)}


class _Socket(Peer):
    #: The first deadline among the watched keys. A key that expires has changed.
    _watch_ends: float = float("inf")

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.responses: Any = SimpleQueue()  # fakeredis's Queue costs more than most commands.

    def _parse_commands(self) -> Generator[None, Any, None]:
        # fakeredis copies the rest of its buffer for every argument, which long commands feel.
        reader = hiredis.Reader()
        while True:
            reader.feed((yield))
            while (words := reader.gets()) is not False:
                self._process_command(words)

    def _process_command(self, fields: list[bytes]) -> None:
        reply = self._answer(fields) if fields else NoResponse()
        is_silent = self._reply_off or self._reply_skip or isinstance(reply, NoResponse)
        self._reply_skip, self._reply_skip_next = self._reply_skip_next, False
        if not is_silent:
            self.put_response(self._decode_result(reply))

    def _answer(self, words: list[bytes]) -> Any:
        server = self._server
        with server.lock:
            while server.closed_sockets:
                if closed := server.closed_sockets.pop()():
                    closed._cleanup(server)
            server.real_time = time.time()
            try:
                found = self._admit(words)
            except CommandError as refusal:
                if words[0].lower() == b"exec":
                    return self._exec_abort(refusal.value)
                self._transaction_failed = self._transaction is not None
                return refusal
            if self._transaction is None or found.name in _NEVER_QUEUED:
                return self.perform(found, words)
            self._transaction.append((found, words))
            return QUEUED

    def _admit(self, words: list[bytes]) -> _catalogue.Command:
        found = _catalogue.find(words)
        if found is None:
            raise _catalogue.unknown(words)
        if not found.takes(len(words)):
            raise wrong_arity(found.name)
        self.authorise(words)
        if self._transaction is not None and "no_multi" in found.flags:
            raise CommandError("ERR Command not allowed inside a transaction")
        if self._server.is_full:
            settings.evict(self)
            if self._needs_memory(found, words):
                raise CommandError(OUT_OF_MEMORY)
        if self._pubsub and found.name not in self.ACCEPTED_COMMANDS_WHILE_PUBSUB:
            raise CommandError(
                f"ERR Can't execute '{found.name}': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / "
                "PING / QUIT / RESET are allowed in this context"
            )
        return found

    def _needs_memory(self, found: _catalogue.Command, words: list[bytes]) -> bool:
        if self._transaction is None:
            return scripts.needs_memory(self, found, words)
        if found.name == "exec":
            return any(scripts.needs_memory(self, *queued) for queued in self._transaction)
        return found.name not in _END_A_TRANSACTION  # The queue itself takes memory.

    @command("watch")
    def _watch(self, *keys: bytes) -> SimpleString:
        self.ask_fakeredis(*keys)
        deadlines = (self._db[key].expireat for key in keys if key in self._db)
        self._watch_ends = min([self._watch_ends, *filter(None, deadlines)])
        return OK

    def _clear_watches(self) -> None:
        super()._clear_watches()
        self._watch_ends = float("inf")

    @command("exec")
    def _exec(self) -> list[Any] | None:
        queued, failed = self._transaction, self._transaction_failed
        if queued is None:
            raise CommandError("ERR EXEC without MULTI")
        is_spoilt = self._watch_notified or self._watch_ends <= self._db.time
        self._forget_transaction()
        self._clear_watches()
        if failed:
            raise CommandError("EXECABORT Transaction discarded because of previous errors.")
        if is_spoilt:
            return None
        self._in_transaction = True
        try:
            return [self.perform(found, words) for found, words in queued]
        finally:
            self._in_transaction = False

    def _functions(self) -> Any:
        """Where fakeredis's FUNCTION commands look."""
        return self._server.programs


class _Session(_Socket):
    def execute(self, command: list[bytes]) -> Reply:
        reply = self._answer(command)
        if not isinstance(reply, NoResponse):
            return self._decode_result(reply)
        sent = [self.responses.get() for _ in range(self.responses.qsize())]
        return sent[0] if sent else Error("ERR this command gives no reply")

    def _decode_result(self, result: Any) -> Reply:
        if isinstance(result, list):
            return [x if type(x) is bytes else self._decode_result(x) for x in result]
        if isinstance(result, dict):  # After HELLO 3.
            pairs: Any = {key: self._decode_result(value) for key, value in result.items()}
            return pairs
        if isinstance(result, SimpleString):
            return Status(result.value.decode(errors="replace"))
        return Error(result.value) if isinstance(result, CommandError) else result


class _Link(_Session):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self._ready: SimpleQueue[bytes] = SimpleQueue()
        self._bell, self._button = socket.socketpair()
        self._button.setblocking(False)

    def send(self, command: list[bytes]) -> None:
        reply = self._answer(command)
        if not isinstance(reply, NoResponse):
            self._offer(self._encoded(reply))

    def put_response(self, msg: Any) -> None:
        """Only Pub/Sub comes this way. RESP3 marks it as a push, which answers no command."""
        data = self._encoded(msg)
        self._offer(data if self._resp_version == 2 else b">" + data[1:])

    def fileno(self) -> int:
        return self._bell.fileno()

    def receive(self) -> bytes:
        self._bell.recv(4096)
        return b"".join(self._ready.get() for _ in range(self._ready.qsize()))

    def close(self) -> None:
        super().close()
        self._bell.close()
        self._button.close()

    def _encoded(self, reply: Any) -> bytes:
        return (encode if self._resp_version == 2 else encode_resp3)(self._decode_result(reply))

    def _offer(self, data: bytes) -> None:
        self._ready.put(data)
        with suppress(OSError):  # It is ringing already, or closed.
            self._button.send(b".")


class _Connection(FakeRedisConnection):
    def _connect(self) -> _Socket:
        assert self._server is not None
        if not self._server.connected:
            raise redis.ConnectionError("the embedded server is switched off")
        return _Socket(
            self._server, self.db, client_class=redis.Redis, client_info=self._client_info
        )
