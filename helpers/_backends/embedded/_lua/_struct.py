"""The ``struct`` library, with the sizes of a 64-bit Linux server."""

import math
import re
import struct
from collections.abc import Iterator
from typing import Any, Literal

from helpers._backends.embedded._lua._values import (
    BadArgument,
    Library,
    Mistake,
    as_long,
    as_number,
    string,
)

_SIZES = {"b": 1, "h": 2, "l": 8, "t": 8, "i": 4, "f": 4, "d": 8, "x": 1, "c": 1, "s": 0}
_Order = Literal["little", "big"]


def _options(layout: bytes) -> Iterator[tuple[str, int, _Order, int]]:
    """Each field's letter, size, byte order and alignment."""
    order: _Order = "little"
    widest = 1
    for option in re.findall(r"[iIc!]\d+|[^ ]", layout.partition(b"\0")[0].decode("latin-1")):
        letter, number = option[0], int(option[1:] or -1)
        if number >= 2**31:
            raise Mistake("integral size overflow")
        if letter in "<>":
            order = "little" if letter == "<" else "big"
        elif letter == "!":
            widest = 8 if number < 0 else number
            if widest.bit_count() != 1:
                raise Mistake(f"alignment {widest} is not a power of 2")
        elif letter not in "bBhHlLTiIfdxcs":
            raise BadArgument(0, f"invalid format option '{letter}'")
        elif letter in "iI" and number > 32:
            raise Mistake(f"integral size {number} is larger than limit of 32")
        else:
            size = _SIZES[letter.lower()] if number < 0 else number
            yield letter, size, order, 1 if letter == "c" or not size else min(size, widest)


def _padding(position: int, alignment: int) -> int:
    return (alignment - (position & alignment - 1)) & alignment - 1


def _float_layout(letter: str, order: _Order) -> str:
    return ("<" if order == "little" else ">") + letter


def pack_float(layout: str, number: float) -> bytes:
    try:
        return struct.pack(layout, number)
    except OverflowError:
        return struct.pack(layout, math.copysign(math.inf, number))


class Struct(Library):
    def pack(self, *args: Any) -> bytes:
        packed, index, args = bytearray(), 0, (*args, None)
        for letter, size, order, alignment in _options(string(args[:-1], 0)):
            packed += bytes(_padding(len(packed), alignment))
            if letter == "x":
                packed.append(0)
                continue
            index += 1
            if letter in "fd":
                packed += pack_float(_float_layout(letter, order), self._number(args, index))
            elif letter in "cs":
                data = string(args, index)
                if len(data) < size:
                    raise BadArgument(index + 1, "string too short")
                packed += data[: size or None] + (b"\0" if letter == "s" else b"")
            else:
                number = self._number(args, index)
                whole = 0 if number >= 2**64 else int(number) if number > 0 else as_long(number)
                packed += (whole % 2**64 % 256**size).to_bytes(size, order)
        return bytes(packed)

    def unpack(self, *args: Any) -> tuple[Any, ...]:
        layout, data = string(args, 0), string(args, 1)
        at = as_long(self._number(args, 2)) - 1 if len(args) > 2 and args[2] is not None else 0
        if at == -1:
            raise BadArgument(2, "offset must be 1 or greater")
        values: list[Any] = []
        for letter, size, order, alignment in _options(layout):
            at += _padding(at, alignment)
            if letter == "c" and not size and 0 <= at <= len(data):
                length = as_number(values.pop()) if values else None
                if length is None:
                    raise Mistake("format 'c0' needs a previous size")
                size = as_long(length)
            if not 0 <= at <= at + size <= len(data):
                raise BadArgument(1, "data string too short")
            field = data[at : at + size]
            if letter == "s":
                field, end, _ = data[at:].partition(b"\0")
                if not end:
                    raise Mistake("unfinished string in data")
                size = len(field) + 1
            if letter in "cs":
                values.append(field)
            elif letter in "fd":
                values += struct.unpack(_float_layout(letter, order), field)
            elif letter != "x":
                low = field[:8] if order == "little" else field[-8:]
                values.append(float(int.from_bytes(low, order, signed=letter.islower())))
            at += size
        return (*values, at + 1)

    def size(self, *args: Any) -> int:
        total = 0
        for letter, size, _, alignment in _options(string(args, 0)):
            if letter == "s" or (letter == "c" and not size):
                what = "s" if letter == "s" else "c0"
                raise BadArgument(0, f"option '{what}' has no fixed size")
            total += _padding(total, alignment) + size
        return total
