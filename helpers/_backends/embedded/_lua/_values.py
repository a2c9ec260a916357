"""How the libraries, which are Python, read a script's values and report its mistakes."""

import math
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from lupa.lua51 import lua_type

Arguments = tuple[Any, ...]
_TYPES = {type(None): "nil", bool: "boolean", int: "number", float: "number", bytes: "string"}


class Mistake(Exception):
    """An error that a script can catch. The place of the call is put in front of it."""


class BadArgument(Mistake):
    def __init__(self, index: int, why: str) -> None:
        super().__init__(why)
        self.index = index


class Raised(Exception):
    """A finished Lua error, on its way through Python."""

    def __init__(self, value: Any) -> None:
        self.value = value


def kind(value: Any) -> str:
    return _TYPES.get(type(value)) or lua_type(value) or "userdata"


def expected(args: Arguments, index: int, wanted: str) -> BadArgument:
    got = kind(args[index]) if index < len(args) else "no value"
    return BadArgument(index, f"{wanted} expected, got {got}")


def as_long(number: float) -> int:
    """C's cast to a 64-bit integer, which gives the lowest of them for what does not fit."""
    return int(number) if math.isfinite(number) and abs(number) < 2**63 else -(2**63)


def as_number(value: Any) -> float | None:
    if type(value) in (int, float):
        return float(value)
    if isinstance(value, bytes) and b"_" not in value:
        with suppress(ValueError, OverflowError):
            return float.fromhex(value.decode()) if b"x" in value.lower() else float(value)
    return None


def as_string(value: Any) -> bytes | None:
    if type(value) in (int, float):
        return b"%.14g" % value
    return value if isinstance(value, bytes) else None


def string(args: Arguments, index: int) -> bytes:
    value = as_string(args[index]) if index < len(args) else None
    if value is None:
        raise expected(args, index, "string")
    return value


class Library:
    """A table of functions, each a public method that takes whatever the script passed."""

    def __init__(self, runtime: Any, host: Any) -> None:
        self._runtime, self._null = runtime, host.null

    def _number(self, args: Arguments, index: int) -> float:
        value = as_number(args[index]) if index < len(args) else None
        if value is None:
            raise expected(args, index, "number")
        return value

    def _table(self, pairs: Iterable[tuple[Any, Any]]) -> Any:
        # One at a time, as Redis's C does it: the order that `pairs` gives depends on that.
        table = self._runtime.table()
        for key, value in pairs:
            if key is None or key != key:
                raise Raised(b"table index is " + (b"nil" if key is None else b"NaN"))
            table[key] = value
        return table
