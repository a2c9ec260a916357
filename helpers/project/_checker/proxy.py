"""Stands between the workers and Redis, to record their commands, hold them and cut them off."""

import threading
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from helpers._backends import (
    LOOPBACK,
    REFUSED_IN_CHECKS,
    Error,
    Relay,
    RelayClient,
    SimpleString,
    blocking_timeout,
    encode,
    encode_resp3,
)
from helpers.practice._judge import Executed, MeteredSession, Server
from helpers.project._checker.full import FullSession

# Client libraries send these by themselves, when they connect or when a script is new.
_HOUSEKEEPING = frozenset(b"CLIENT COMMAND FUNCTION HELLO INFO PING QUIT SCRIPT SELECT".split())
_INFO = b"# Server\r\nredis_version:7.0.0\r\nredis_mode:standalone\r\nloading:0\r\nrole:master\r\n"
_COMMITS = frozenset(b"EVAL EVALSHA EXEC FCALL".split())
_OK = SimpleString("OK")
_MAX_RECORDED = 50_000
LOST = Error("(the reply is lost)")
AWAY = Error("(Redis is away)")


@dataclass(frozen=True)
class Sent:
    worker: int
    words: list[bytes]
    reply: Any
    #: What it made Redis run, which budgets are charged for.
    executed: Sequence[Executed] = ()

    @property
    def counts(self) -> bool:
        """Whether a budget is charged for it."""
        return self.words[0].upper() not in _HOUSEKEEPING and not is_error(self.reply, "NOSCRIPT")


@dataclass
class Trap:
    """Stops a worker at the ``at``-th command that can take effect, until it is released.

    That is before the command runs, or with ``loses_reply`` after, and the connection then closes.
    """

    worker: int
    at: int
    loses_reply: bool
    #: Whether to count only the commands that run a transaction or a script.
    only_commits: bool = False
    #: Whether the command is thrown away when the worker is released, because it has been killed.
    drops_command: bool = False
    is_sprung: bool = False
    #: The name of the command that sprang it.
    command: str = ""
    released: threading.Event = field(default_factory=threading.Event)


class Proxy:
    def __init__(self, server: Server) -> None:
        self.server = server
        self.sent: list[Sent] = []
        self.trap: Trap | None = None
        self.is_away = self.is_full = False
        #: Set whenever there is something new to see.
        self.news = threading.Event()
        #: Set when a worker has closed a connection on which it was waiting for a reply.
        self.hung_up = threading.Event()
        #: Held while a command runs.
        self.lock = threading.Lock()
        self._relays: list[Relay] = []
        self._own = server.session()

    def open(self, worker: int) -> str:
        """A URL for this worker alone, so that each command is known to be its."""
        self._relays.append(Relay(partial(self._serve, worker)))
        return f"redis://{LOOPBACK}:{self._relays[-1].port}/0"

    def go_away(self) -> None:
        """A new connection is let in, and cut at its first real command.

        Tries can then be counted, whatever a client library does in the background to reconnect.
        """
        self.is_away = True
        for relay in self._relays:
            relay.disconnect_all()

    def come_back(self) -> None:
        with self.lock:
            self._own.execute([b"SCRIPT", b"FLUSH"])
        self.is_away = False

    def count_keys(self) -> Any:
        """This also makes the embedded Redis free the keys that have expired."""
        with self.lock:
            return self._own.execute([b"DBSIZE"])

    def restart_empty(self) -> None:
        self.go_away()
        with self.lock:
            self._own.execute([b"FLUSHDB"])
        self.come_back()

    def items_stored(self) -> Counter[bytes]:
        """Each key, plus its members. A string is an item for each kilobyte that it has begun."""
        sizes = {"zset": b"ZCARD", "set": b"SCARD", "hash": b"HLEN", "list": b"LLEN"}
        ask: Any = self._own.execute
        items: Counter[bytes] = Counter()
        with self.lock:
            for key in sorted(ask([b"KEYS", b"*"])):
                if (kind := ask([b"TYPE", key]).text) != "string":
                    items[key] = 1 + ask([sizes.get(kind, b"XLEN"), key])
                elif ask([b"GETRANGE", key, b"0", b"3"]) == b"HYLL":
                    items[key] = 12  # Its full size, because servers pack a small one differently.
                else:
                    items[key] = 1 + ask([b"STRLEN", key]) // 1024
        return items

    def _serve(self, worker: int, client: RelayClient) -> None:
        write, in_multi = encode, False
        connection = FullSession(self.server.plain_session(), lambda: self.is_full)
        with closing(self.server.session(connection)) as session:
            for words in client.commands():
                reply = self._run(worker, words, session, in_multi)
                name = words[0].upper()
                if name == b"HELLO" and not isinstance(reply, Error):
                    write = encode_resp3 if isinstance(reply, dict) else encode
                if name in (b"MULTI", b"EXEC", b"DISCARD"):
                    in_multi = name == b"MULTI"
                if name != b"QUIT" and not self.is_away and client.has_disconnected():
                    self.hung_up.set()
                client.send(write(reply))

    def _run(self, worker: int, words: list[bytes], session: MeteredSession, in_multi: bool) -> Any:
        """The reply. Raises ``ConnectionError`` where the worker is to get none."""
        name = words[0].upper()
        if self.is_away and (name == b"PING" or name not in _HOUSEKEEPING):
            self._record(worker, words, AWAY)
            raise ConnectionError
        acts = name == b"EXEC" or not (in_multi or name == b"MULTI" or name in _HOUSEKEEPING)
        trap = self.trap if acts and self.trap and self.trap.worker == worker else None
        if trap and trap.only_commits and name not in _COMMITS:
            trap = None
        if trap and not trap.loses_reply and trap.at == 1:
            self._spring(trap, name)
            if trap.drops_command:
                raise ConnectionError
        with self.lock:
            session.executed = []
            reply = _answer(words, session)
        if trap and not is_error(reply, "NOSCRIPT"):
            if trap.loses_reply and trap.at == 1:
                self._record(worker, words, LOST)
                self._spring(trap, name)
                raise ConnectionError
            trap.at -= 1
        self._record(worker, words, reply, *session.executed)
        return reply

    def _spring(self, trap: Trap, name: bytes) -> None:
        trap.command = name[:30].decode(errors="replace")
        self.trap, trap.is_sprung = None, True
        self.news.set()
        trap.released.wait()

    def _record(self, worker: int, words: list[bytes], reply: Any, *executed: Executed) -> None:
        if len(self.sent) < _MAX_RECORDED:
            self.sent.append(Sent(worker, words, reply, executed))


def _answer(words: list[bytes], session: MeteredSession) -> Any:
    name, rest = words[0].upper(), [word.upper() for word in words[1:4]]
    if name == b"INFO":
        return _INFO
    if name == b"QUIT" or [name, *rest] == [b"SELECT", b"0"]:
        return _OK
    if name == b"CLIENT" and rest[:1] in ([b"SETINFO"], [b"SETNAME"]):
        return _OK
    if name == b"CLIENT":
        return Error("ERR unknown subcommand")
    # A blocking command would wait on a clock that stands still.
    if (name in REFUSED_IN_CHECKS and name != b"HELLO") or blocking_timeout(words):
        return Error(f"ERR {name.decode()} is not available in the project")
    return session.execute(words)


def is_error(reply: Any, code: str) -> bool:
    return isinstance(reply, Error) and reply.text.startswith(code)
