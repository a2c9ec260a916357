"""The rules for a database on someone's server: whose it is, and what may be sent to it."""

import random
import threading
import time
from contextlib import ExitStack, suppress
from typing import Any

import redis

from helpers._backends.errors import BackendError, RefusedCommand
from helpers._backends.real._address import SECONDS_TO_ANSWER, WAY_OUT, Address
from helpers._backends.real._lua import CLAIM, ENROL, LEDGER
from helpers._core.client import Client

# These reach other databases or the whole server. Functions would slip past the Lua guard.
REFUSED = frozenset(
    b"FLUSHALL SWAPDB MOVE MIGRATE RESET SHUTDOWN DEBUG REPLICAOF SLAVEOF FAILOVER CLUSTER "
    b"MODULE FUNCTION FCALL FCALL_RO".split()
)
# Of these commands, only the subcommands that look and do not touch.
_ONLY = {
    b"ACL": b"WHOAMI CAT HELP".split(),
    b"CLIENT": b"ID INFO LIST GETNAME SETNAME SETINFO HELP".split(),
    b"CONFIG": b"GET HELP".split(),
    b"SCRIPT": b"LOAD EXISTS KILL HELP".split(),
    b"SLOWLOG": b"GET LEN HELP".split(),
}
_MAY_WRITE = {b"FLUSHDB", b"EVAL", b"EVALSHA"}
SECONDS_TO_LEAVE = 2  # for a kernel that is just shutting down


class Guest:
    """The course's hold on one database."""

    def __init__(self, address: Address, r: Client) -> None:
        self._address, self._r = address, r
        self._channel = f"keeping-score:v1:db{address.db}"
        self._presence: Any = None
        self._claiming = threading.Lock()
        self._commands: dict[bytes, Any] = {}

    def take(self) -> None:
        """Empty the database, if no one else is using it and all that it holds is the course's."""
        self._stay()
        try:
            self.check_keys("take")
        except BaseException:
            self.leave()
            raise

    def _stay(self) -> None:
        """Claim the database, unless the claim still stands. A restart of the server ends it."""
        with self._claiming:
            if self._presence is not None:
                with suppress(redis.ConnectionError):
                    self._presence.connection.can_read()
                    return
            self._be_alone()

    def _be_alone(self) -> None:
        # The claim is a subscription, because the server drops one the moment its process dies.
        deadline = time.monotonic() + SECONDS_TO_LEAVE
        self.leave()
        while True:
            with ExitStack() as unless_alone:
                presence = unless_alone.enter_context(self._r.pubsub())
                presence.subscribe(self._channel)
                presence.get_message(timeout=SECONDS_TO_ANSWER)
                if self.users() == 1:
                    self._presence = presence
                    unless_alone.pop_all()
                    return
            if time.monotonic() > deadline:
                raise BackendError(
                    f"Another running notebook is using {self._address}, so nothing was changed. "
                    "Shut down its kernel (in JupyterLab: Running Terminals and Kernels, in the "
                    "left bar) and run this cell again. To keep several notebooks open, give each "
                    "a database number of its own, or set COURSE_REDIS to 'local'."
                )
            time.sleep(random.SystemRandom().uniform(0.02, 0.2))

    def users(self) -> int:
        return int(self._r.pubsub_numsub(self._channel)[0][1])

    def leave(self) -> None:
        if self._presence is not None:
            self._presence.close()
        self._presence = None

    def check_keys(self, action: str = "look") -> None:
        count, *example = CLAIM(self._r, [LEDGER], [action])
        if count:
            keys = "1 key" if count == 1 else f"{count:,} keys"
            such_as = f" (such as {shown_key(example[0])})" if example else ""
            raise BackendError(
                f"{self._address} holds {keys} that the course did not make{such_as}, so nothing "
                f"was changed. End COURSE_REDIS with the number of an empty database. {WAY_OUT}"
            )

    def admit(self, commands: list[list[bytes]]) -> None:
        """Refuse the whole batch, or enter the keys that it writes in the ledger."""
        for command in commands:
            self._check_allowed(command)
        keys = {key for command in commands for key in self._written(command)}
        if LEDGER.encode() in keys:
            raise RefusedCommand(f"{LEDGER} is the course's own record. Choose another name.")
        if keys or any(command[0].upper() in _MAY_WRITE for command in commands):
            self._stay()
        # Asked anew each time: a FLUSHDB from outside may have taken the ledger since.
        if keys and (theirs := ENROL(self._r, [LEDGER], list(keys))) is not None:
            raise RefusedCommand(
                f"the course did not make {shown_key(theirs)}, so it leaves it be."
            )

    def _check_allowed(self, command: list[bytes]) -> None:
        name, rest = command[0].upper(), command[1:]
        if name in _ONLY and rest and rest[0].upper() not in _ONLY[name]:
            name += b" " + rest[0].upper()
        elif not (
            name in REFUSED
            or (name == b"SELECT" and rest != [b"%d" % self._address.db])
            or (name == b"COPY" and b"DB" in map(bytes.upper, rest[2:]))
        ):
            return
        advice = "FLUSHDB empties the course's database." if name == b"FLUSHALL" else ""
        raise RefusedCommand(
            f"{name.decode(errors='replace')} was not sent: it reaches beyond {self._address}. "
            + (advice or "To try it on a private server, set COURSE_REDIS to 'local'.")
        )

    def _written(self, command: list[bytes]) -> list[bytes]:
        name = command[0].upper()
        if name in (b"EVAL", b"EVALSHA"):
            has_count = len(command) > 2 and command[2].isdigit()
            return command[3 : 3 + int(command[2])] if has_count else []
        if name == b"XGROUP":
            return command[2:3]
        if name not in self._commands:
            self._commands[name] = self._ask(b"INFO", name)[0]
        if self._commands[name] is None:
            return []
        _, _, flags, first, last, step, *_ = self._commands[name]
        if b"write" not in flags:
            return []
        if b"movablekeys" in flags:
            return self._ask(b"GETKEYS", *command)
        return command[first : last + 1 or None : step] if first else []

    def _ask(self, *question: bytes) -> list[Any]:
        try:
            # As bytes, the name misses redis-py's reply parsers.
            return list(self._r.execute_command(b"COMMAND", *question))
        except redis.ResponseError:
            if question[0] == b"GETKEYS":
                return []  # A malformed command. The server says so when it arrives.
            raise


def shown_key(key: bytes) -> str:
    return repr(key[:60].decode(errors="replace"))
