"""The ``cmsgpack`` library: MessagePack as it was before binary and extension types."""

import io
import struct
from typing import Any

from helpers._backends.embedded._lua._struct import pack_float
from helpers._backends.embedded._lua._values import (
    Arguments,
    BadArgument,
    Library,
    Mistake,
    as_long,
    kind,
    string,
)

_DEEPEST = 16
# Each first byte, with the layout of the number or the length that follows it.
_INTEGERS = dict(zip(range(0xCC, 0xD4), "BHIQbhiq", strict=True))
_NUMBERS = {0xCA: "f", 0xCB: "d", **_INTEGERS}
_STRINGS = {0xD9: "B", 0xDA: "H", 0xDB: "I"}
_ARRAYS = {0xDC: "H", 0xDD: "I"}
_MAPS = {0xDE: "H", 0xDF: "I"}
_CONSTANTS = {0xC0: None, 0xC2: False, 0xC3: True}


def _smallest(number: int, forms: dict[int, str]) -> bytes:
    for first, layout in forms.items():
        half = 256 ** struct.calcsize(">" + layout) // 2
        if (0 <= number < 2 * half) if layout.isupper() else (-half <= number < 0):
            return struct.pack(">B" + layout, first, number)
    raise Mistake("too large to pack")


def _packed(value: Any, depth: int) -> bytes:
    match kind(value):
        case "boolean":
            return b"\xc3" if value else b"\xc2"
        case "string":
            size = len(value)
            return (bytes([0xA0 | size]) if size < 32 else _smallest(size, _STRINGS)) + bytes(value)
        case "number" if as_long(value) == value:
            whole = as_long(value)
            return bytes([whole % 256]) if -32 <= whole < 128 else _smallest(whole, _INTEGERS)
        case "number":
            single = pack_float(">f", value)
            is_exact = struct.unpack(">f", single)[0] == value
            return b"\xca" + single if is_exact else b"\xcb" + struct.pack(">d", value)
        case "table" if depth < _DEEPEST:
            pairs = list(value.items())
            size = len(pairs)
            if all(type(key) is int and 0 < key <= size for key, _ in pairs):
                head = bytes([0x90 | size]) if size < 16 else _smallest(size, _ARRAYS)
                parts = [item for _, item in sorted(pairs, key=lambda pair: pair[0])]
            else:
                head = bytes([0x80 | size]) if size < 16 else _smallest(size, _MAPS)
                parts = [part for pair in pairs for part in pair]
            return head + b"".join(_packed(part, depth + 1) for part in parts)
    return b"\xc0"


def _take(stream: io.BytesIO, size: int) -> bytes:
    data = stream.read(size)
    if len(data) < size:
        raise Mistake("Missing bytes in input.")
    return data


def _take_number(stream: io.BytesIO, layout: str) -> Any:
    return struct.unpack(">" + layout, _take(stream, struct.calcsize(">" + layout)))[0]


class Cmsgpack(Library):
    def pack(self, *args: Any) -> bytes:
        if not args:
            raise BadArgument(-1, "MessagePack pack needs input.")
        return b"".join(_packed(value, 0) for value in args)

    def unpack(self, *args: Any) -> tuple[Any, ...]:
        return self._unpack(string(args, 0), 0, 0)

    def unpack_one(self, *args: Any) -> tuple[Any, ...]:
        return self._unpack(string(args, 0), 1, self._offset(args, 1))

    def unpack_limit(self, *args: Any) -> tuple[Any, ...]:
        return self._unpack(string(args, 0), as_long(self._number(args, 1)), self._offset(args, 2))

    def _offset(self, args: Arguments, index: int) -> int:
        given = index < len(args) and args[index] is not None
        return as_long(self._number(args, index)) if given else 0

    def _unpack(self, data: bytes, limit: int, offset: int) -> tuple[Any, ...]:
        if offset < 0 or limit < 0:
            raise Mistake(
                f"Invalid request to unpack with offset of {offset} and limit of {len(data)}."
            )
        if offset > len(data):
            raise Mistake(f"Start offset {offset} greater than input length {len(data)}.")
        stream, everything = io.BytesIO(data), not limit and not offset
        stream.seek(offset)
        values: list[Any] = []
        while stream.tell() < len(data) and (everything or len(values) < limit):
            values.append(self._next(stream))
        if everything:
            return tuple(values)
        return (stream.tell() if stream.tell() < len(data) else -1, *values)

    def _next(self, stream: io.BytesIO) -> Any:
        first = _take(stream, 1)[0]
        if first in _CONSTANTS:
            return _CONSTANTS[first]
        if first in _NUMBERS:
            return float(_take_number(stream, _NUMBERS[first].replace("Q", "q")))
        if first < 0x80 or first >= 0xE0:
            return first - 256 * (first >> 7)
        layout = _STRINGS.get(first) or _ARRAYS.get(first) or _MAPS.get(first)
        if not layout and first >= 0xC0:
            raise Mistake("Bad data format in input.")
        size = _take_number(stream, layout) if layout else first & (31 if first >= 0xA0 else 15)
        if first in _MAPS or first < 0x90:
            return self._table((self._next(stream), self._next(stream)) for _ in range(size))
        if first in _ARRAYS or first < 0xA0:
            return self._table((i + 1, self._next(stream)) for i in range(size))
        return _take(stream, size)
