"""The rules for a database on someone's server: whose it is, and what may be sent to it."""

import random
import threading
import time
from contextlib import ExitStack, suppress
from typing import Any

import redis

from helpers._backends.commands import HARMLESS_SUBCOMMANDS, SERVER_WIDE
from helpers._backends.errors import BackendError, RefusedCommand
from helpers._backends.real._address import SECONDS_TO_ANSWER, USE_EMBEDDED, Address
from helpers._core.client import Client
from helpers._core.lua import Script

# The set of the names of the keys that the course made. It also shows that the course was here.
OWNED_KEYS = "keeping-score:v1:keys"
_CLAIM = Script(__file__, "claim.lua")
_RECORD_KEYS = Script(__file__, "record_keys.lua")
# FCALL is here because the commands inside a Function would not pass through guard.lua.
REFUSED = SERVER_WIDE | {b"FLUSHALL", b"FUNCTION", b"FCALL", b"FCALL_RO"}
_MAY_WRITE = {b"FLUSHDB", b"EVAL", b"EVALSHA"}
SECONDS_TO_LEAVE = 2  # for a kernel that is just shutting down


class SharedDatabaseGuard:
    """Lets one kernel at a time use a database, and change only the keys that the course made."""

    def __init__(self, address: Address, r: Client) -> None:
        self._address, self._r = address, r
        self._channel = f"keeping-score:v1:db{address.db}"
        self._subscription: Any = None
        self._claiming = threading.Lock()
        self._commands: dict[bytes, Any] = {}

    def claim_and_empty(self) -> None:
        """Empty the database, if no one else is using it and all that it holds is the course's."""
        self._keep_claim()
        try:
            self.check_keys("empty")
        except BaseException:
            self.release()
            raise

    def _keep_claim(self) -> None:
        """Claim the database, unless the claim still stands. A restart of the server ends it."""
        with self._claiming:
            if self._subscription is not None:
                with suppress(redis.ConnectionError):
                    self._subscription.connection.can_read()
                    return
            self._claim()

    def _claim(self) -> None:
        # The claim is a subscription, because the server drops one the moment its process dies.
        deadline = time.monotonic() + SECONDS_TO_LEAVE
        self.release()
        while True:
            with ExitStack() as cleanup:
                subscription = cleanup.enter_context(self._r.pubsub())
                subscription.subscribe(self._channel)
                subscription.get_message(timeout=SECONDS_TO_ANSWER)
                if self.users() == 1:
                    self._subscription = subscription
                    cleanup.pop_all()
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

    def release(self) -> None:
        if self._subscription is not None:
            self._subscription.close()
        self._subscription = None

    def check_keys(self, action: str = "count") -> None:
        count, *example = _CLAIM(self._r, [OWNED_KEYS], [action])
        if count:
            keys = "1 key" if count == 1 else f"{count:,} keys"
            such_as = f" (such as {shown_key(example[0])})" if example else ""
            raise BackendError(
                f"{self._address} holds {keys} that the course did not make{such_as}, so nothing "
                f"was changed. End COURSE_REDIS with the number of an empty database. "
                f"{USE_EMBEDDED}"
            )

    def check_and_record(self, commands: list[list[bytes]]) -> None:
        """Refuse the whole batch, or record the keys that it writes as the course's own."""
        for command in commands:
            self._check_allowed(command)
        keys = {key for command in commands for key in self._written(command)}
        if OWNED_KEYS.encode() in keys:
            raise RefusedCommand(f"{OWNED_KEYS} is the course's own record. Choose another name.")
        if keys or any(command[0].upper() in _MAY_WRITE for command in commands):
            self._keep_claim()
        # Asked anew each time: a FLUSHDB from outside may have deleted the record since.
        if keys and (theirs := _RECORD_KEYS(self._r, [OWNED_KEYS], list(keys))) is not None:
            raise RefusedCommand(
                f"the course did not make {shown_key(theirs)}, so it will not change it."
            )

    def _check_allowed(self, command: list[bytes]) -> None:
        name, rest = command[0].upper(), command[1:]
        if (
            name in HARMLESS_SUBCOMMANDS
            and rest
            and rest[0].upper() not in HARMLESS_SUBCOMMANDS[name]
        ):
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
            # As bytes, the name COMMAND misses redis-py's reply parsers.
            self._commands[name] = self._r.execute_command(b"COMMAND", b"INFO", name)[0]
        if self._commands[name] is None:
            return []
        _, _, flags, first, last, step, *_ = self._commands[name]
        if b"write" not in flags:
            return []
        if b"movablekeys" not in flags:
            return command[first : last + 1 or None : step] if first else []
        try:
            return list(self._r.execute_command(b"COMMAND", b"GETKEYS", *command))
        except redis.ResponseError:
            return []  # A malformed command. The server says so when it arrives.


def shown_key(key: bytes) -> str:
    return repr(key[:60].decode(errors="replace"))
