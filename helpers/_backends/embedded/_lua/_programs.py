"""A server's scripts and libraries of functions, with what their first lines declare."""

import hashlib
import re
from functools import cached_property
from typing import Any, NamedTuple

from helpers._backends.embedded._errors import CommandError, text
from helpers._backends.embedded._lua._runtime import Lua
from helpers._backends.embedded._lua._values import Raised, as_string, kind

_FLAGS = [b"no-writes", b"allow-oom", b"allow-stale", b"no-cluster", b"allow-cross-slot-keys"]
_NAME = re.compile(rb"\w+")
_BAD_NAME = (
    "Library names can only contain letters, numbers, or underscores(_) "
    "and must be at least one character long"
)


class LuaProgram(NamedTuple):
    """A script or a function. A script with no ``#!`` line has ``None`` for its flags."""

    name: bytes
    body: Any
    flags: list[bytes] | None
    description: bytes | None = None


class FunctionLibrary(NamedTuple):
    name: bytes
    code: bytes
    functions: dict[bytes, LuaProgram]


class Programs:
    """A server's scripts and functions. fakeredis lists and counts the ``libraries``."""

    def __init__(self) -> None:
        self.scripts: dict[bytes, LuaProgram] = {}
        self.libraries: dict[bytes, FunctionLibrary] = {}

    @cached_property
    def lua(self) -> Lua:
        return Lua()

    def script(self, source: bytes) -> LuaProgram:
        sha = hashlib.sha1(source, usedforsecurity=False).hexdigest().encode()
        if sha not in self.scripts:
            flags = script_flags(source)
            body = self.lua.compile(source if flags is None else source[source.index(b"\n") :])
            self.scripts[sha] = LuaProgram(sha, body, flags)
        return self.scripts[sha]

    def function(self, name: bytes) -> LuaProgram | None:
        found = (library.functions.get(name.lower()) for library in self.libraries.values())
        return next(filter(None, found), None)

    def load(self, code: bytes, replace: bool) -> bytes:
        name = _library_name(code)
        if name in self.libraries and not replace:
            raise CommandError(f"ERR Library '{text(name)}' already exists")
        functions: dict[bytes, LuaProgram] = {}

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
        self.libraries[name] = FunctionLibrary(name, code, functions)
        return name

    def delete(self, name: bytes) -> None:
        if self.libraries.pop(name, None) is None:
            raise CommandError("ERR Library not found")


def script_flags(source: bytes) -> list[bytes] | None:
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


def _registered(args: tuple[Any, ...]) -> LuaProgram:
    """What a call of ``redis.register_function`` asks for."""
    flags: list[bytes]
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
    return LuaProgram(name, body, flags, description)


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
