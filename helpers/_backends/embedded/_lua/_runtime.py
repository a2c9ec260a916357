"""One Lua interpreter, with the ``redis`` table and the passage of values to and from replies."""

import hashlib
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Protocol

from fakeredis._helpers import SimpleString
from lupa.lua51 import LuaRuntime, lua_type

from helpers._backends.embedded._errors import CommandError, text
from helpers._backends.embedded._lua._cjson import Cjson
from helpers._backends.embedded._lua._cmsgpack import Cmsgpack
from helpers._backends.embedded._lua._numbers import Bit, Random
from helpers._backends.embedded._lua._struct import Struct
from helpers._backends.embedded._lua._values import (
    BadArgument,
    Library,
    Mistake,
    Raised,
    as_long,
    as_number,
    as_string,
    kind,
)

_SANDBOX = Path(__file__).with_name("sandbox.lua").read_bytes()
_TEXT_OR_TAIL_CALL = re.compile(
    rb"""(?:--)?\[(=*)\[.*?\]\1\]|--[^\n]*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
    rb"|(\breturn(?=\s+redis\.call\b))",
    re.DOTALL,
)
_DEEPEST_REPLY = 200
_CONSTANTS = {
    **{b"LOG_DEBUG": 0, b"LOG_VERBOSE": 1, b"LOG_NOTICE": 2, b"LOG_WARNING": 3},
    **{b"REDIS_VERSION": b"7.0.15", b"REDIS_VERSION_NUM": 0x07000F},
}
_REPLICATION = {b"REPL_NONE": 0, b"REPL_AOF": 1, b"REPL_SLAVE": 2, b"REPL_REPLICA": 2}


class ScriptRun(Protocol):
    """The server's side of one run of a script."""

    #: The protocol of the replies that the script gets, and of the one that it gives.
    resp: int
    client_resp: int

    def command(self, words: list[bytes]) -> Any: ...

    def is_allowed(self, words: list[bytes]) -> bool: ...


class Lua:
    """Scripts share it, as they do in Redis. They can leave nothing behind in it."""

    def __init__(self) -> None:
        self._runtime = runtime = LuaRuntime(
            encoding=None,
            register_eval=False,
            register_builtins=False,
            unpack_returned_tuples=True,
            attribute_filter=_no_attributes,
        )
        self._host = host = runtime.execute(_SANDBOX, _explain, _let_signals_in, name="=sandbox")
        self._shape, self._start = host.shape, host.run
        self._redis = _Redis(runtime, host)
        names = host.globals
        members = self._members(self._redis, {**_CONSTANTS, **_REPLICATION, b"REPL_ALL": 3})
        host.offer_redis(members, self._redis._send)
        names[b"bit"] = self._offer(Bit(runtime, host))
        names[b"struct"] = self._offer(Struct(runtime, host))
        names[b"cmsgpack"] = self._offer(Cmsgpack(runtime, host))
        names[b"cjson"] = self._offer_cjson()
        dice = Random(runtime, host)
        host.set_dice(self._function(dice.random), self._function(dice.randomseed))

    def compile(self, source: bytes) -> Any:
        chunk = self._host.compile(_without_tail_calls(source), b"@user_script")
        if isinstance(chunk, tuple):
            raise CommandError(f"ERR Error compiling script (new function): {text(chunk[1])}")
        return chunk

    def load_library(self, source: bytes, register: Callable[..., None]) -> None:
        """Run a library's code, with ``register`` as its ``redis.register_function``."""
        functions: dict[bytes, Any] = {b"register_function": register, b"log": self._redis.log}
        offered = {name: self._function(function) for name, function in functions.items()}
        redis = self._host.library(self._runtime.table_from({**_CONSTANTS, **offered}))
        chunk, finish = self._host.compile_library(_without_tail_calls(source), redis)
        if isinstance(chunk, bytes):
            raise CommandError(f"ERR Error compiling function: {text(chunk)}")
        worked, problem, _ = self._start(chunk, None, None, True)
        if not worked:
            raise CommandError(f"ERR Error registering functions: {text(problem)}")
        finish()

    def run(
        self,
        run: ScriptRun,
        name: bytes,
        body: Any,
        keys: Sequence[bytes],
        argv: Sequence[bytes],
        is_function: bool = False,
    ) -> Any:
        table = self._runtime.table
        self._redis._run = run
        worked, result, place = self._start(body, table(*keys), table(*argv), not is_function)
        if worked:
            return self._reply(result, run, 0)
        raise CommandError(
            text(result + (b" script: %b, on %b." % (name, place) if place else b""))
        )

    def _reply(self, value: Any, run: ScriptRun, depth: int) -> Any:
        if type(value) is bytes or type(value) is int:
            return value
        if type(value) is float:
            return as_long(value)
        if type(value) is bool:
            if run.resp == 2:
                return 1 if value else None
            return value if run.client_resp == 3 else int(value)
        if lua_type(value) != "table":
            return None
        if depth > _DEEPEST_REPLY:
            return CommandError("ERR reached lua stack limit")
        shape, content = self._shape(value)
        depth += 1
        match shape:
            case b"array":
                items = [value[i] for i in range(1, content + 1)]
                return [x if type(x) is bytes else self._reply(x, run, depth) for x in items]
            case b"err":
                return CommandError(text(content.partition(b"\0")[0].strip(b"\r\n")))
            case b"ok":
                return SimpleString(text(content.partition(b"\0")[0]).encode())
            case b"double":
                return b"%.17g" % content if run.client_resp == 2 else float(content)
            case b"big_number":
                return text(content).encode()
            case b"verbatim_string":
                whole = kind(content[b"format"]) == kind(content[b"string"]) == "string"
                return content[b"string"] if whole else []
            case b"set":
                return [self._reply(member, run, depth) for member in content.keys()]  # noqa: SIM118
        flat = [self._reply(part, run, depth) for pair in content.items() for part in pair]
        return flat if run.client_resp == 2 else dict(zip(flat[::2], flat[1::2], strict=True))

    def _offer_cjson(self, *_: Any) -> Any:
        extras = {b"null": self._host.null, b"new": self._function(self._offer_cjson)}
        return self._offer(Cjson(self._runtime, self._host), extras)

    def _offer(self, library: Library, constants: dict[bytes, Any] | None = None) -> Any:
        return self._host.library(self._members(library, constants or {}))

    def _members(self, library: Library, constants: dict[bytes, Any]) -> Any:
        names = (name for name in vars(type(library)) if not name.startswith("_"))
        functions = {name.encode(): self._function(getattr(library, name)) for name in names}
        return self._runtime.table_from({**functions, **constants})

    def _function(self, function: Callable[..., Any]) -> Any:
        """``function``, with its mistakes worded as Lua words them."""
        host = self._host

        def placed(*args: Any) -> Any:
            try:
                return function(*args)
            except Mistake as mistake:
                place, name = host.caller()
                why = str(mistake)
                if isinstance(mistake, BadArgument):
                    why = f"bad argument #{mistake.index + 1} to '{text(name or b'?')}' ({why})"
                raise Raised(place + why.encode()) from None

        return placed


class _Redis(Library):
    _run: ScriptRun

    def error_reply(self, *args: Any) -> Any:
        if len(args) != 1 or not isinstance(args[0], bytes):
            return self._error(b"ERR wrong number or type of arguments")
        code, space, rest = args[0].partition(b"\0")[0].removeprefix(b"-").partition(b" ")
        code, rest = (code, rest) if space else (b"ERR", code)
        return self._error(code + b" " + rest.strip(b"\r\n"))

    def status_reply(self, *args: Any) -> Any:
        if len(args) != 1 or not isinstance(args[0], bytes):
            return self._error(b"ERR wrong number or type of arguments")
        return self._table([(b"ok", args[0])])

    def sha1hex(self, *args: Any) -> bytes:
        if len(args) != 1:
            raise Raised(self._error(b"ERR wrong number of arguments"))
        return hashlib.sha1(as_string(args[0]) or b"", usedforsecurity=False).hexdigest().encode()

    def log(self, *args: Any) -> tuple[()]:
        """Checks its arguments. There is no log, and a learner does not see a real server's."""
        if len(args) < 2:
            raise Raised(self._error(b"ERR redis.log() requires two arguments or more."))
        if as_number(args[0]) is None:
            raise Raised(self._error(b"ERR First argument must be a number (log level)."))
        if not 0 <= self._whole(args[0]) <= 3:
            raise Raised(self._error(b"ERR Invalid debug level."))
        return ()

    def setresp(self, *args: Any) -> tuple[()]:
        if len(args) != 1:
            raise Raised(self._error(b"ERR redis.setresp() requires one argument."))
        if self._whole(args[0]) not in (2, 3):
            raise Raised(self._error(b"ERR RESP version must be 2 or 3."))
        self._run.resp = self._whole(args[0])
        return ()

    def set_repl(self, *args: Any) -> tuple[()]:
        if len(args) != 1:
            raise Raised(self._error(b"ERR redis.set_repl() requires two arguments."))
        if not 0 <= self._whole(args[0]) <= 3:
            advice = b"Use REPL_AOF, REPL_REPLICA, REPL_ALL or REPL_NONE."
            raise Raised(self._error(b"ERR Invalid replication flags. " + advice))
        return ()

    def acl_check_cmd(self, *args: Any) -> bool:
        try:
            return self._run.is_allowed(self._words(args))
        except CommandError as error:
            raise Raised(self._to_lua(error)) from None

    def replicate_commands(self, *_: Any) -> bool:
        return True

    def breakpoint(self, *_: Any) -> bool:
        return False

    def debug(self, *_: Any) -> tuple[()]:
        return ()

    def _whole(self, value: Any) -> int:
        return as_long(as_number(value) or 0)

    def _error(self, message: bytes) -> Any:
        return self._table([(b"err", message)])

    def _send(self, *args: Any) -> Any:
        try:
            return self._to_lua(self._run.command(self._words(args)))
        except CommandError as error:
            return self._to_lua(error)

    def _words(self, args: tuple[Any, ...]) -> list[bytes]:
        if not args:
            raise CommandError("ERR Please specify at least one argument for this redis lib call")
        words = list(args)
        for i, word in enumerate(args):
            if type(word) is bytes:
                continue
            if type(word) is not int and type(word) is not float:
                raise CommandError(
                    "ERR Lua redis lib command arguments must be strings or integers"
                )
            words[i] = b"%.17g" % word
        return words

    def _to_lua(self, reply: Any) -> Any:
        if type(reply) is bytes or type(reply) is int:
            return reply
        if reply is None:
            return False if self._run.resp == 2 else None
        if isinstance(reply, list | tuple):
            items = [x if type(x) is bytes else self._to_lua(x) for x in reply]
            return self._runtime.table(*items)
        if isinstance(reply, SimpleString):
            return self._table([(b"ok", reply.value)])
        if isinstance(reply, CommandError):
            return self._error(reply.value.encode())
        if isinstance(reply, float):
            return self._table([(b"double", reply)])
        if isinstance(reply, set):
            return self._table([(b"set", self._table((member, True) for member in reply))])
        if isinstance(reply, dict):
            pairs = ((self._to_lua(key), self._to_lua(value)) for key, value in reply.items())
            return self._table([(b"map", self._table(pairs))])
        return reply.encode() if isinstance(reply, str) else int(reply)


def _without_tail_calls(source: bytes) -> bytes:
    """Lua forgets the line of ``return redis.call(...)``, which that command's error must name."""
    return _TEXT_OR_TAIL_CALL.sub(lambda found: b"return nil or" if found[2] else found[0], source)


def _let_signals_in() -> None:
    """Python handles Ctrl+C only when it runs, so a long script calls this now and then."""


def _explain(problem: object) -> Any:
    return problem.value if isinstance(problem, Raised) else None


def _no_attributes(*_: object) -> None:
    raise AttributeError("a script cannot look inside this value")
