"""One call of an answer, seen from the judge, which lets its commands run one at a time."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from helpers._backends import Error, SimpleString, format_command, format_reply
from helpers.practice._authoring import Raises, clip
from helpers.practice._judge.messages import Channel, Disconnected
from helpers.practice._judge.process.failure import CaseFailure, UnsupportedValue
from helpers.practice._judge.process.metering import Command, Executed
from helpers.practice._judge.process.server import Server
from helpers.practice._judge.verdict import Mistake, Status

MAX_ROUND_TRIPS = 1000
# Housekeeping that no other client can observe. It is not counted, raced or shown.
_UNCOUNTED = (b"SCRIPT", b"FUNCTION", b"UNWATCH")
_UNLOADED = ("NOSCRIPT", "ERR Function not found")
_ABORTED = "aborted: a watched key changed"


@dataclass
class AnswerSession:
    """What the calls of one answer share."""

    server: Server
    channels: list[Channel]
    takes_client: bool
    #: Edits each command before it runs, to test a guess about what is wrong.
    rewrite: Callable[[Command], Command] | None = None
    #: Runs a call again if it ends with its transaction refused, to test whether a retry helps.
    retries: bool = False
    #: The first four words of each command that any call has sent.
    sent: set[tuple[bytes, ...]] = field(default_factory=set)
    #: The first two different values that calls returned.
    returned: set[str] = field(default_factory=set)
    #: Whether any call has changed the data just as the model did.
    wrote: bool = False


class RemoteCall:
    """Between steps the call is either finished, or waiting with a command that has not run."""

    def __init__(self, session: AnswerSession, client: int, log: list[list[str]]) -> None:
        self.finished = self.watching = self.was_aborted = False
        self.result: Any = None
        self.error = self.line = self.printed = ""
        self.commands: list[Command] = []
        #: The commands that ran, with a transaction's own in place of MULTI and EXEC.
        self.executed: list[Executed] = []
        #: The classes of the exception that the call raised, its own first.
        self.error_classes: list[str] = []
        #: The keys that it made by SET with NX and a TTL, as one takes a lock.
        self.claimed: set[bytes] = set()
        self.round_trips = self.steps = 0
        self._session, self._client, self._log = session, client, log
        self._channel = session.channels[client]
        self._waiting: deque[Command] = deque()
        self._replies: list[Any] = []
        self._refused_key: bytes | None = None
        self._requests = 0
        self._counted = self._in_multi = False
        self._connections: set[tuple[int, int]] = set()

    def start(self, args: list[Any]) -> None:
        self._exchange(self._session.takes_client, args)
        self._run_until_next_command()

    @property
    def at_new_request(self) -> bool:
        return not self._replies

    @property
    def awaited_lock(self) -> bytes | None:
        """The key that this call failed to claim and is about to try again, while it is taken."""
        key = self._refused_key
        if key is None or self.finished or _key_to_claim(self._waiting[0]) != key:
            return None
        return key if self._session.server.execute("judge", [b"EXISTS", key]) else None

    def step(self) -> None:
        """Run one command, or one whole transaction, and let the answer's Python go on."""
        before = len(self.commands)
        while not self.finished and len(self.commands) == before:
            self._run_next()
            while self._in_multi and self._waiting:
                self._run_next()
            self._run_until_next_command()
        self.steps += 1

    def deliver_unanswered(self) -> None:
        """Run the waiting request and lose its replies, so that it runs again."""
        for command in self._waiting:
            self._note_claim(command, self._execute(command))
        self.add_note("the reply is lost, so the client sends the request again")

    def kill(self) -> None:
        """Nothing more from this call reaches the server, not even from a ``finally``."""
        while not self.finished:
            self._exchange(None)
        self._session.server.disconnect(self._connections)

    def add_note(self, text: str) -> None:
        self._log.append(["AB"[self._client], text, ""])

    @property
    def has_compiled_a_script(self) -> bool:
        return bool(self._session.server.lua.scripts)

    def scripts(self) -> set[bytes]:
        """The source of each script that this call ran. An unknown one is empty."""
        sent = [(words[0].upper(), words[1]) for words in self.commands if len(words) > 1]
        return {
            self._session.server.lua.scripts.get(script, b"")
            if name.startswith(b"EVALSHA")
            else script
            for name, script in sent
            if name.startswith(b"EVAL")
        }

    def _run_until_next_command(self) -> None:
        while not self.finished:
            if not self._waiting:
                self._exchange(self._replies)
            elif self._waiting[0][0].upper() in _UNCOUNTED:
                self._run_next()
            else:
                return
        if self.watching or self._in_multi:
            self._session.server.disconnect(self._connections)

    def _run_next(self) -> None:
        command = self._waiting.popleft()
        name = command[0].upper()
        reply = self._execute(command)
        self._replies.append(reply)
        self._session.sent.add(tuple(word[:50] for word in command[:4]))
        if name in (b"MULTI", b"EXEC", b"DISCARD"):
            self._in_multi = name == b"MULTI"
        if name in (b"WATCH", b"UNWATCH", b"EXEC", b"DISCARD"):
            self.watching = name == b"WATCH"
        if name not in _UNCOUNTED and not _is_unloaded(reply):
            self.commands.append(command)
            self.executed += self._session.server.executed
            self.was_aborted = name == b"EXEC" and reply is None
            self._note_claim(command, reply)
            if not self._counted:
                self.round_trips += 1
            self._counted = True

    def _note_claim(self, command: Command, reply: Any) -> None:
        key = None if reply == SimpleString("QUEUED") else _key_to_claim(command)
        self._refused_key = None if reply else key
        if key and reply and {b"EX", b"PX"} & {word.upper() for word in command[3:]}:
            self.claimed.add(key)

    def _execute(self, command: Command) -> Any:
        entry = ["AB"[self._client], format_command(command), "…"]
        self._log.append(entry)
        rewrite = self._session.rewrite
        server = self._session.server
        reply = server.execute(self._connection, (rewrite or list)(command))
        entry[2] = format_reply(reply)
        if command[0].upper() == b"EXEC" and reply is None:
            entry[2] = _ABORTED
        if command[0].upper() in _UNCOUNTED or _is_unloaded(reply):
            self._log.pop()
        for inner in [inner for each in server.executed for inner in each.inner]:
            sent = f"  in the script: {format_command(inner.words)}"
            self._log.append([entry[0], sent, format_reply(inner.reply)])
        return reply

    def _exchange(self, *message: Any) -> None:
        try:
            self._channel.send(*message)
            self._take(self._channel.receive())
        except TimeoutError:
            seconds = self._channel.socket.gettimeout()
            raise _endless(f"Your function was still running after {seconds:g} s.") from None
        except Disconnected:
            text = "The Python process that ran your function has ended."
            raise CaseFailure(Mistake.PROCESS_ENDED, text, Status.ERROR) from None
        self._requests += 1
        if self._requests > MAX_ROUND_TRIPS:
            failure = _endless(
                f"One call made {MAX_ROUND_TRIPS:,} round trips and was still going."
            )
            if sum(command[0].upper() == b"EXEC" for command in self.commands) > 1 and all(
                row[2] == _ABORTED for row in self._log[-50:] if row[1] == "EXEC"
            ):
                failure.advice = (
                    "Every EXEC is aborted, because you are changing the watched key yourself. "
                    "Call multi() first, and then queue the writes on the pipeline."
                )
            raise failure

    def _take(self, message: Any) -> None:
        """Nothing in ``message`` is trusted, its shape included."""
        match message:
            case ["request", int(number), list(commands), str(printed)] if all(
                map(_is_command, commands)
            ):
                self.printed = printed
                self._connection = (self._client, number)
                self._connections.add(self._connection)
                self._waiting, self._replies, self._counted = deque(commands), [], False
                return
            case ["returned", value, str(printed)]:
                self.result = value
            case ["unsupported", str(type_name), str(printed)]:
                self.result = UnsupportedValue(clip(type_name, 60))
            case ["raised", [[str(name), *bases], str(text), str(line)], str(printed)]:
                self.result, self.line = Raises(clip(name, 60)), clip(line)
                self.error, self.error_classes = clip(text), [name, *map(str, bases)]
            case _:
                raise Disconnected
        self.finished, self.printed = True, printed


def _endless(message: str) -> CaseFailure:
    return CaseFailure(Mistake.ENDLESS_LOOP, f"{message} It was stopped.", Status.TIMED_OUT)


def _is_unloaded(reply: Any) -> bool:
    return isinstance(reply, Error) and reply.text.startswith(_UNLOADED)


def _is_command(words: Any) -> bool:
    return isinstance(words, list) and bool(words) and all(isinstance(w, bytes) for w in words)


def _key_to_claim(command: Command) -> bytes | None:
    name, options = command[0].upper(), [word.upper() for word in command[3:]]
    claims = (name == b"SETNX" and len(command) > 1) or (name == b"SET" and b"NX" in options)
    return command[1] if claims else None
