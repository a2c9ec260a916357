"""The errors that a command can answer with."""

from fakeredis._helpers import SimpleError as CommandError

__all__ = ["CommandError"]

NOT_AN_INTEGER = "ERR value is not an integer or out of range"
NOT_A_FLOAT = "ERR value is not a valid float"
WRONG_TYPE = "WRONGTYPE Operation against a key holding the wrong kind of value"
OUT_OF_MEMORY = "OOM command not allowed when used memory > 'maxmemory'."
SYNTAX = "ERR syntax error"


class Limit(CommandError):
    """Something that Redis does and the embedded server cannot. It is nobody's mistake."""

    def __init__(self, what: str) -> None:
        self.what = what
        super().__init__(
            f"ERR {what}. That is a limit of the embedded stand-in, not of Redis: "
            "set COURSE_REDIS to 'local' for a real server."
        )


def text(word: bytes) -> str:
    """``word`` as it can stand in an error, which is one line."""
    return word.decode(errors="replace").replace("\r", " ").replace("\n", " ")


def wrong_arity(name: str) -> CommandError:
    return CommandError(f"ERR wrong number of arguments for '{name}' command")
