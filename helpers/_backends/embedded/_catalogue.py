"""Which commands Redis 7.0 has, how many words each takes, and what each may do."""

from pathlib import Path
from typing import NamedTuple

from helpers._backends.embedded._errors import CommandError, text


class Command(NamedTuple):
    name: str  # a subcommand's is "script|load"
    arity: int
    flags: frozenset[str]

    def takes(self, words: int) -> bool:
        return words == self.arity or words >= -self.arity > 0


def _read() -> dict[bytes, Command]:
    lines = Path(__file__).with_name("commands.txt").read_text(encoding="ascii").splitlines()
    rows = (line.split() for line in lines[1:])
    return {name.encode(): Command(name, int(n), frozenset(flags)) for name, n, *flags in rows}


COMMANDS = _read()
_WITH_SUBCOMMANDS = {name.partition(b"|")[0] for name in COMMANDS if b"|" in name}


def find(words: list[bytes]) -> Command | None:
    name = words[0].lower()
    if name in _WITH_SUBCOMMANDS and len(words) > 1:
        return COMMANDS.get(name + b"|" + words[1].lower())
    return None if b"|" in name else COMMANDS.get(name)


def unknown(words: list[bytes]) -> CommandError:
    name, *rest = (text(word.partition(b"\0")[0][:128]) for word in words)
    if words[0].lower() in _WITH_SUBCOMMANDS:
        return CommandError(f"ERR unknown subcommand '{rest[0]}'. Try {name.upper()} HELP.")
    listed = ""
    for word in rest:
        if len(listed) < 128:
            listed += f"'{word[: 128 - len(listed)]}' "
    return CommandError(f"ERR unknown command '{name}', with args beginning with: {listed}")
