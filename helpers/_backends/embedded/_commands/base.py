"""What a command is written with: the table that it enters, and the connection that it gets."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from fakeredis._commands import SUPPORTED_COMMANDS
from fakeredis._core import CommandItem
from fakeredis._core._database import Item
from fakeredis._socket import FakeSocket
from fakeredis._socket._resp import convert_to_resp2

from helpers._backends.embedded._catalogue import Command
from helpers._backends.embedded._errors import WRONG_TYPE, CommandError, Limit

_Function = TypeVar("_Function", bound=Callable[..., Any])

#: The function for each command that is ours, by its name in the catalogue.
OURS: dict[str, Callable[..., Any]] = {}


def command(*names: str) -> Callable[[_Function], _Function]:
    """The function gets the caller, then the words after the name, as many as Redis accepts."""

    def register(function: _Function) -> _Function:
        OURS.update(dict.fromkeys(names, function))
        return function

    return register


class Peer(FakeSocket):
    """The server's end of a connection."""

    _server: Any
    #: The command that is running.
    name = ""

    def perform(self, found: Command, words: list[bytes]) -> Any:
        """Run a command that has been admitted. An error comes back as a value."""
        self.name = found.name
        args = words[2:] if "|" in found.name else words[1:]
        try:
            return OURS.get(found.name, Peer.ask_fakeredis)(self, *args)
        except Limit as error:
            limit = error
        except CommandError as error:
            return error
        except Exception as error:
            what = f"{found.name.upper()} ({type(error).__name__}: {error})"
            limit = Limit(f"the embedded Redis broke down in {what}")
        self._server.limit_met = limit.what
        return limit

    def ask_fakeredis(self, *args: bytes) -> Any:
        name = self.name.replace("|", " ")
        signature = SUPPORTED_COMMANDS.get(name)
        if signature is None:
            raise Limit(f"the embedded Redis has no {name.upper()}")
        values, *found = signature.apply(args, self._db, self.version)
        if not found:  # The key is missing, and this is the reply for that.
            return values
        try:
            reply = getattr(self, signature.func_name)(*values)
        finally:
            for item in found[0]:
                if item._modified and (item or item.key in self._db):
                    item.writeback()
        self._keyspace_notifications(found[0], name.encode())
        return convert_to_resp2(reply) if self._resp_version == 2 else reply

    def authorise(self, words: list[bytes]) -> None:
        self._server.acl.validate_command(self._client_info.user, self._client_info, words)

    def read(self, key: bytes, *kinds: type) -> Any:
        """What is stored, or ``None``. Change it in place and call ``update``."""
        item = self._db._dict.get(key)
        if item is None or (item.expireat is not None and key not in self._db):
            return None
        if kinds and type(item.value) not in kinds:
            raise CommandError(WRONG_TYPE)
        return item.value

    def update(self, key: bytes, value: Any, is_news: bool = True) -> None:
        """Store a value under a key that has just been read, keeping its TTL."""
        items = self._db._dict
        if not value and not isinstance(value, bytes):
            if items.pop(key, None) is None:
                return
        elif key in items:
            # What fakeredis's COPY stores would lose its TTL when given a value.
            item, deadline = items[key], items[key].expireat
            item.value, item.expireat = value, deadline
        else:
            items[key] = Item(value)
        if is_news:
            self._db.notify_watch(key)
            self.announce(key)

    def replace(self, key: bytes, value: Any) -> None:
        if self.read(key) is not None:
            self._db._dict[key].expireat = None
        self.update(key, value)

    def announce(self, key: bytes) -> None:
        """Tell those who subscribe to keyspace notifications."""
        if self._server.subscribers or self._server.psubscribers:
            item = CommandItem(key, self._db)
            item.updated()
            self._keyspace_notifications([item], self.name.encode())

    def double(self, number: float) -> bytes | float:
        return b"%.17g" % number if self._resp_version == 2 else number

    def mapping(self, pairs: Iterable[tuple[bytes, Any]]) -> Any:
        return [part for pair in pairs for part in pair] if self._resp_version == 2 else dict(pairs)

    def paired(self, pairs: Iterable[tuple[bytes, Any]]) -> list[Any]:
        """A list of pairs, which RESP2 flattens."""
        return self.mapping(pairs) if self._resp_version == 2 else [list(pair) for pair in pairs]
