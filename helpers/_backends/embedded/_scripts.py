"""EVAL, FCALL and their kin: what is loaded, and what a script's flags let it do."""

import hashlib
import re
from typing import Any, NamedTuple

from fakeredis._command_args_parsing import Int
from fakeredis._helpers import OK, SimpleString

from helpers._backends.embedded import _catalogue
from helpers._backends.embedded._errors import OUT_OF_MEMORY, CommandError, Limit, text
from helpers._backends.embedded._family import Family, command
from helpers._backends.embedded._lua import Lua
from helpers._backends.embedded._lua._values import Raised, as_string, kind

_FLAGS = [b"no-writes", b"allow-oom", b"allow-stale", b"no-cluster", b"allow-cross-slot-keys"]
# They change no key, but are sent on to replicas, so a read-only script may not run them.
_REPLICATED = {"pfcount", "publish", "spublish"}
_SETS = {"smembers", "sinter", "sunion", "sdiff", "spop"}
_NAME = re.compile(rb"\w+")
_BAD_NAME = (
    "Library names can only contain letters, numbers, or underscores(_) "
    "and must be at least one character long"
)


class Program(NamedTuple):
    """A script or a function. A script with no ``#!`` line has ``None`` for its flags."""

    name: bytes
    body: Any
    flags: list[bytes] | None
    description: bytes | None = None


class Library(NamedTuple):
    name: bytes
    code: bytes
    functions: dict[bytes, Program]


class Programs:
    """A server's scripts and functions. fakeredis lists and counts the ``libraries``."""

    def __init__(self) -> None:
        self.lua = Lua()
        self.scripts: dict[bytes, Program] = {}
        self.libraries: dict[bytes, Library] = {}

    def script(self, source: bytes) -> Program:
        sha = hashlib.sha1(source, usedforsecurity=False).hexdigest().encode()
        if sha not in self.scripts:
            flags = _script_flags(source)
            body = self.lua.compile(source if flags is None else source[source.index(b"\n") :])
            self.scripts[sha] = Program(sha, body, flags)
        return self.scripts[sha]

    def function(self, name: bytes) -> Program | None:
        found = (library.functions.get(name.lower()) for library in self.libraries.values())
        return next(filter(None, found), None)

    def load(self, code: bytes, replace: bool) -> bytes:
        name = _library_name(code)
        if name in self.libraries and not replace:
            raise CommandError(f"ERR Library '{text(name)}' already exists")
        functions: dict[bytes, Program] = {}

        def register(*args: Any) -> None:
            function = _registered(args)
            if function.name.lower() in functions:
                raise Raised(b"Function already exists in the library")
            functions[function.name.lower()] = function

        self.lua.load_library(code[code.index(b"\n") :], register)
        if not functions:
            raise CommandError("ERR No functions registered")
        for other in self.libraries.values():
            if other.name != name and (shared := other.functions.keys() & functions.keys()):
                raise CommandError(
                    f"ERR Function {text(functions[min(shared)].name)} already exists"
                )
        self.libraries[name] = Library(name, code, functions)
        return name

    def delete(self, name: bytes) -> None:
        if self.libraries.pop(name, None) is None:
            raise CommandError("ERR Library not found")


def _script_flags(source: bytes) -> list[bytes] | None:
    if not source.startswith(b"#!"):
        return None
    if b"\n" not in source:
        raise CommandError("ERR Invalid script shebang")
    engine, *options = source.partition(b"\n")[0].split()
    if engine != b"#!lua":
        raise CommandError(f"ERR Unexpected engine in script shebang: {text(engine)}")
    flags: list[bytes] = []
    for option in options:
        if not option.startswith(b"flags="):
            raise CommandError(f"ERR Unknown lua shebang option: {text(option)}")
        flags += option[6:].split(b",") if option[6:] else []
    for flag in flags:
        if flag not in _FLAGS:
            raise CommandError(f"ERR Unexpected flag in script shebang: {text(flag)}")
    return flags


def _library_name(code: bytes) -> bytes:
    if not code.startswith(b"#!"):
        raise CommandError("ERR Missing library metadata")
    if b"\n" not in code:
        raise CommandError("ERR Invalid library metadata")
    engine, *options = code.partition(b"\n")[0].split()
    for i, option in enumerate(options):
        if not option.lower().startswith(b"name="):
            raise CommandError(f"ERR Invalid metadata value given: {text(option)}")
        if i:
            raise CommandError("ERR Invalid metadata value, name argument was given multiple times")
    if not options:
        raise CommandError("ERR Library name was not given")
    name = options[0][5:].strip(b"'\"")
    if not _NAME.fullmatch(name):
        raise CommandError(f"ERR {_BAD_NAME}")
    if engine.lower() != b"#!lua":
        raise CommandError(f"ERR Engine '{text(engine[2:])}' not found")
    return name


def _registered(args: tuple[Any, ...]) -> Program:
    """What a call of ``redis.register_function`` asks for."""
    if len(args) == 2:
        name, body, flags, description = as_string(args[0]), args[1], [], None
        if name is None:
            raise Raised(b"first argument to redis.register_function must be a string")
        if kind(body) != "function":
            raise Raised(b"second argument to redis.register_function must be a function")
    elif len(args) != 1:
        raise Raised(b"wrong number of arguments to redis.register_function")
    elif kind(args[0]) != "table":
        raise Raised(
            b"calling redis.register_function with a single argument is only applicable to "
            b"Lua table (representing named arguments)."
        )
    else:
        name, body, flags, description = _named_arguments(args[0])
    if not _NAME.fullmatch(name):
        raise Raised(_BAD_NAME.encode())
    return Program(name, body, flags, description)


def _named_arguments(table: Any) -> tuple[bytes, Any, list[bytes], bytes | None]:
    given = {(as_string(key) or b"").lower(): value for key, value in table.items()}
    kinds = {
        b"function_name": ("string", b"function_name argument given to %b must be a string"),
        b"description": ("string", b"description argument given to %b must be a string"),
        b"callback": ("function", b"callback argument given to %b must be a function"),
        b"flags": ("table", b"flags argument to %b must be a table representing function flags"),
    }
    for key, value in given.items():
        wanted, complaint = kinds.get(key, ("", b"unknown argument given to %b"))
        if kind(as_string(value) or value) != wanted:
            raise Raised(complaint % b"redis.register_function")
    flags = [as_string(flag) or b"" for flag in given.get(b"flags", {}).values()]
    if not {flag.lower() for flag in flags} <= set(_FLAGS):
        raise Raised(b"unknown flag given")
    for key, what in [(b"function_name", b"function name"), (b"callback", b"callback")]:
        if key not in given:
            raise Raised(b"redis.register_function must get a %b argument" % what)
    return (
        as_string(given[b"function_name"]) or b"",
        given[b"callback"],
        [flag for flag in _FLAGS if flag in map(bytes.lower, flags)],
        as_string(given.get(b"description")),
    )


class _Run:
    """Stands between a running script and the server."""

    def __init__(self, socket: "Scripts", flags: list[bytes] | None, read_only: bool) -> None:
        self._socket = socket
        self._read_only = read_only or b"no-writes" in (flags or ())
        if read_only and flags is not None and b"no-writes" not in flags:
            raise CommandError("ERR Can not execute a script with write flag using *_ro command.")
        self._is_full = socket._server.is_full and not {b"allow-oom", b"no-writes"} & {
            *(flags or ())
        }
        if self._is_full and flags is not None:
            raise CommandError(OUT_OF_MEMORY)
        self.client_resp: int = socket._resp_version

    @property
    def resp(self) -> int:
        return self._socket._resp_version

    @resp.setter
    def resp(self, version: int) -> None:
        self._socket._script_resp = version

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
        reply = self._socket._perform(found, words)
        if found.name in _SETS and isinstance(reply, list) and self.resp == 3:
            return set(reply)
        return reply

    def is_allowed(self, words: list[bytes]) -> bool:
        if _catalogue.find(words) is None:
            raise CommandError("ERR Invalid command passed to redis.acl_check_cmd()")
        try:
            self._socket._authorise(words)
        except CommandError:
            return False
        return True


class Scripts(Family):
    @command("eval")
    def _eval(self, source: bytes, *rest: bytes, read_only: bool = False) -> Any:
        keys, argv = _keys_and_argv(*rest)
        return self._start(self._functions().script(source), keys, argv, read_only)

    @command("evalsha")
    def _evalsha(self, sha: bytes, *rest: bytes, read_only: bool = False) -> Any:
        keys, argv = _keys_and_argv(*rest) if len(sha) == 40 else ((), ())
        script = self._functions().scripts.get(sha.lower())
        if script is None:
            raise CommandError("NOSCRIPT No matching script. Please use EVAL.")
        return self._start(script, keys, argv, read_only)

    @command("fcall")
    def _call(self, name: bytes, *rest: bytes, read_only: bool = False) -> Any:
        function = self._functions().function(name)
        if function is None:
            raise CommandError("ERR Function not found")
        Int.decode(rest[0], "ERR Bad number of keys provided")
        return self._start(function, *_keys_and_argv(*rest), read_only, is_function=True)

    @command("eval_ro")
    def _eval_ro(self, *args: bytes) -> Any:
        return self._eval(*args, read_only=True)

    @command("evalsha_ro")
    def _evalsha_ro(self, *args: bytes) -> Any:
        return self._evalsha(*args, read_only=True)

    @command("fcall_ro")
    def _call_ro(self, *args: bytes) -> Any:
        return self._call(*args, read_only=True)

    @command("script|load")
    def _script_load(self, source: bytes) -> bytes:
        return self._functions().script(source).name

    @command("script|exists")
    def _script_exists(self, *shas: bytes) -> list[int]:
        return [int(sha.lower() in self._functions().scripts) for sha in shas]

    @command("script|flush")
    def _script_flush(self, *how: bytes) -> SimpleString:
        if [word.upper() for word in how] not in ([], [b"SYNC"], [b"ASYNC"]):
            raise CommandError("ERR SCRIPT FLUSH only support SYNC|ASYNC option")
        self._functions().scripts.clear()
        return OK

    @command("script|kill")
    def _script_kill(self) -> None:
        raise CommandError("NOTBUSY No scripts in execution right now.")

    @command("function|dump")
    @command("function|restore")
    def _function_dump(self, *_: bytes) -> None:
        raise Limit("the embedded Redis cannot dump or restore functions")

    def _functions(self) -> Any:
        if self._server.programs is None:
            self._server.programs = Programs()
        return self._server.programs

    def _start(
        self,
        program: Program,
        keys: tuple[bytes, ...],
        argv: tuple[bytes, ...],
        read_only: bool,
        is_function: bool = False,
    ) -> Any:
        run = _Run(self, program.flags, read_only)
        before = self._db, self._db_num, self._in_transaction
        run.resp, self._in_transaction = 2, True  # Nothing may block.
        try:
            return self._functions().lua.run(
                run, program.name, program.body, keys, argv, is_function
            )
        finally:
            self._script_resp = None
            self._db, self._db_num, self._in_transaction = before


def _keys_and_argv(count: bytes, *words: bytes) -> tuple[tuple[bytes, ...], tuple[bytes, ...]]:
    keys = Int.decode(count)
    if keys > len(words):
        raise CommandError("ERR Number of keys can't be greater than number of args")
    if keys < 0:
        raise CommandError("ERR Number of keys can't be negative")
    return words[:keys], words[keys:]
