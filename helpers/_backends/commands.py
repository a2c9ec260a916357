"""The kinds of command that the course refuses somewhere, and commands and replies as text."""

from collections.abc import Sequence

from helpers._backends.resp import Error, SimpleString

#: These change the server itself, or reach beyond one database.
SERVER_WIDE = frozenset(
    b"CLUSTER DEBUG FAILOVER MIGRATE MODULE MOVE REPLICAOF RESET SHUTDOWN SLAVEOF SWAPDB".split()
)
#: These change the server too, except for the subcommands that are listed.
HARMLESS_SUBCOMMANDS = {
    b"ACL": b"WHOAMI CAT HELP".split(),
    b"CLIENT": b"ID INFO LIST GETNAME SETNAME SETINFO HELP".split(),
    b"CONFIG": b"GET HELP".split(),
    b"SCRIPT": b"LOAD EXISTS KILL HELP".split(),
    b"SLOWLOG": b"GET LEN HELP".split(),
}
#: After these, a connection no longer gets exactly one reply for each command.
STREAMING = frozenset(
    b"MONITOR PSUBSCRIBE PSYNC PUNSUBSCRIBE SSUBSCRIBE SUBSCRIBE SUNSUBSCRIBE SYNC "
    b"UNSUBSCRIBE".split()
)
#: What an exercise's answer or a project may not send, because its effect would outlast one test.
REFUSED_IN_CHECKS = (
    SERVER_WIDE
    | STREAMING
    | set(b"ACL AUTH BGREWRITEAOF BGSAVE CLIENT CONFIG HELLO QUIT RESTORE SAVE SELECT".split())
)
_TIMEOUTS = {
    **dict.fromkeys(b"BLPOP BRPOP BRPOPLPUSH BLMOVE BZPOPMIN BZPOPMAX".split(), (-1, 1)),
    **dict.fromkeys([b"BLMPOP", b"BZMPOP"], (1, 1)),
    **dict.fromkeys([b"WAIT", b"WAITAOF"], (-1, 1000)),
}


def blocking_timeout(command: Sequence[bytes]) -> tuple[int, int] | None:
    """If the command blocks: the index of its timeout, and how many of its units make a second."""
    words = [word.upper() for word in command]
    if words[0] in (b"XREAD", b"XREADGROUP") and b"BLOCK" in words:
        return words.index(b"BLOCK") + 1, 1000
    return _TIMEOUTS.get(words[0])


def format_command(command: Sequence[object]) -> str:
    """One line of at most 200 characters. A script is shown as ``EVAL <script>``."""
    words = [
        word[:200].decode(errors="backslashreplace") if isinstance(word, bytes) else str(word)[:200]
        for word in command[:101]
    ]
    if len(words) > 1 and words[0].upper().startswith("EVAL"):
        words[:2] = [words[0].upper().replace("SHA", ""), "<script>"]
    return _shortened(" ".join(word or '""' for word in words))


def format_reply(reply: object) -> str:
    """One line of at most 200 characters. A string is quoted, so that "7" differs from 7."""
    match reply:
        case None:
            return "(nil)"
        case bytes():
            return _shortened(f'"{reply[:200].decode(errors="backslashreplace")}"')
        case SimpleString(text) | Error(text):
            return _shortened(text)
        case list():
            return _shortened(f"[{', '.join(map(format_reply, reply[:100]))}]")
        case dict():
            return format_reply([part for pair in reply.items() for part in pair])
    return f"{reply:.17g}" if isinstance(reply, float) else str(reply)


def _shortened(line: str) -> str:
    return line if len(line) <= 200 else line[:199] + "…"
