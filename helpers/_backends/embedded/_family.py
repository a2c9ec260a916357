"""The base of each family of commands that the course answers itself, in fakeredis's place."""

from collections.abc import Callable
from typing import Any, TypeVar

from fakeredis._socket import FakeSocket

from helpers._backends.embedded._catalogue import Command

_Method = TypeVar("_Method", bound=Callable[..., Any])

#: The method for each command that is ours, by its name in the catalogue.
METHODS: dict[str, Callable[..., Any]] = {}


def command(name: str) -> Callable[[_Method], _Method]:
    """The method gets the words after the name, as bytes and in a number that Redis accepts."""

    def register(method: _Method) -> _Method:
        METHODS[name] = method
        return method

    return register


class Family(FakeSocket):
    _server: Any

    def _perform(self, found: Command, words: list[bytes]) -> Any:
        """Run a command that has been admitted. An error comes back as a value."""
        raise NotImplementedError

    def _authorise(self, words: list[bytes]) -> None:
        self._server.acl.validate_command(self._client_info.user, self._client_info, words)
