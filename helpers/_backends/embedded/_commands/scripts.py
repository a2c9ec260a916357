"""EVAL, FCALL and their kin, and what a script's flags let it do."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from fakeredis._helpers import OK, SimpleString

from helpers._backends.embedded import _catalogue
from helpers._backends.embedded._commands.arguments import integer
from helpers._backends.embedded._commands.base import Peer, command
from helpers._backends.embedded._errors import OUT_OF_MEMORY, CommandError, Limit
from helpers._backends.embedded._lua import LuaProgram, script_flags

_SPARES_MEMORY = {b"allow-oom", b"no-writes"}
# They change no key, but are sent on to replicas, so a read-only script may not run them.
_REPLICATED = {"pfcount", "publish", "spublish"}
_SETS = {"smembers", "sinter", "sunion", "sdiff", "spop"}


class _Run:
    """Stands between a running script and the server."""

    def __init__(self, c: Peer, flags: list[bytes] | None) -> None:
        self._caller, self.client_resp = c, c._resp_version
        declared = flags or ()
        self._read_only = c.name.endswith("_ro") or b"no-writes" in declared
        if flags is not None and self._read_only and b"no-writes" not in flags:
            raise CommandError("ERR Can not execute a script with write flag using *_ro command.")
        self._is_full = c._server.is_full and not _SPARES_MEMORY.intersection(declared)

    @property
    def resp(self) -> int:
        return self._caller._resp_version

    @resp.setter
    def resp(self, version: int) -> None:
        self._caller._script_resp = version

    def command(self, words: list[bytes]) -> Any:
        found = _catalogue.find(words)
        if found is None:
            raise CommandError("ERR Unknown Redis command called from script")
        if not found.takes(len(words)):
            raise CommandError("ERR Wrong number of args calling Redis command from script")
        if "noscript" in found.flags:
            raise CommandError("ERR This Redis command is not allowed from script")
        writes = "write" in found.flags
        if self._read_only and (writes or found.name in _REPLICATED):
            raise CommandError("ERR Write commands are not allowed from read-only scripts.")
        if self._is_full:
            if "denyoom" in found.flags:
                raise CommandError(OUT_OF_MEMORY)
            self._is_full = not writes  # A script that has begun to write is let finish.
        reply = self._caller.perform(found, words)
        if found.name in _SETS and isinstance(reply, list) and self.resp == 3:
            return set(reply)
        return reply

    def is_allowed(self, words: list[bytes]) -> bool:
        if _catalogue.find(words) is None:
            raise CommandError("ERR Invalid command passed to redis.acl_check_cmd()")
        try:
            self._caller.authorise(words)
        except CommandError:
            return False
        return True


@command("eval", "eval_ro")
def run_source(c: Peer, source: bytes, *rest: bytes) -> Any:
    keys, argv = _keys_and_argv(*rest)
    return _start(c, c._server.programs.script(source), keys, argv)


@command("evalsha", "evalsha_ro")
def run_loaded(c: Peer, sha: bytes, *rest: bytes) -> Any:
    keys, argv = _keys_and_argv(*rest) if len(sha) == 40 else ((), ())
    script = c._server.programs.scripts.get(sha.lower())
    if script is None:
        raise CommandError("NOSCRIPT No matching script. Please use EVAL.")
    return _start(c, script, keys, argv)


@command("fcall", "fcall_ro")
def run_function(c: Peer, name: bytes, *rest: bytes) -> Any:
    function = c._server.programs.function(name)
    if function is None:
        raise CommandError("ERR Function not found")
    integer(rest[0], "ERR Bad number of keys provided")
    return _start(c, function, *_keys_and_argv(*rest))


@command("script|load")
def load(c: Peer, source: bytes) -> Any:
    return c._server.programs.script(source).name


@command("script|exists")
def are_loaded(c: Peer, *shas: bytes) -> list[int]:
    return [int(sha.lower() in c._server.programs.scripts) for sha in shas]


@command("script|flush")
def forget(c: Peer, *how: bytes) -> SimpleString:
    if [word.upper() for word in how] not in ([], [b"SYNC"], [b"ASYNC"]):
        raise CommandError("ERR SCRIPT FLUSH only support SYNC|ASYNC option")
    c._server.programs.scripts.clear()
    return OK


@command("script|kill")
def kill(_: Peer) -> None:
    raise CommandError("NOTBUSY No scripts in execution right now.")


@command("function|dump", "function|restore")
def dump_or_restore(*_: Any) -> None:
    raise Limit("the embedded Redis cannot dump or restore functions")


def needs_memory(c: Peer, found: _catalogue.Command, words: list[bytes]) -> bool:
    """Whether a full server refuses this command outright. A script's flags decide for it."""
    programs, program = c._server.programs, None
    if found.name.startswith("evalsha"):
        program = programs.scripts.get(words[1].lower())
    elif found.name.startswith("eval"):
        with suppress(CommandError):
            program = LuaProgram(b"", None, script_flags(words[1]))
    elif found.name.startswith("fcall"):
        program = programs.function(words[1])
    if program and program.flags is not None:
        return not _SPARES_MEMORY.intersection(program.flags)
    return "denyoom" in found.flags


def _start(c: Peer, program: LuaProgram, keys: Sequence[bytes], argv: Sequence[bytes]) -> Any:
    run, is_function = _Run(c, program.flags), c.name.startswith("fcall")
    before = c._db, c._db_num, c._in_transaction
    run.resp, c._in_transaction = 2, True  # Nothing may block.
    try:
        return c._server.programs.lua.run(run, program.name, program.body, keys, argv, is_function)
    finally:
        c._script_resp = None
        c._db, c._db_num, c._in_transaction = before


def _keys_and_argv(count: bytes, *words: bytes) -> tuple[tuple[bytes, ...], tuple[bytes, ...]]:
    keys = integer(count)
    if keys > len(words):
        raise CommandError("ERR Number of keys can't be greater than number of args")
    if keys < 0:
        raise CommandError("ERR Number of keys can't be negative")
    return words[:keys], words[keys:]
