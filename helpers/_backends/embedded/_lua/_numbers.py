"""The ``bit`` library, and Redis's own ``math.random``."""

import math
import operator
import struct
from collections.abc import Callable
from functools import reduce
from typing import Any

from helpers._backends.embedded._lua._values import (
    Arguments,
    BadArgument,
    Library,
    Mistake,
    as_long,
)

_ALL = 0xFFFFFFFF


def _signed(bits: int) -> int:
    return ((bits & _ALL) ^ 0x80000000) - 0x80000000


class Bit(Library):
    """Everything is done on 32 bits, and every result is signed."""

    def tobit(self, *args: Any) -> int:
        return _signed(self._bits(args, 0))

    def bnot(self, *args: Any) -> int:
        return _signed(~self._bits(args, 0))

    def band(self, *args: Any) -> int:
        return self._fold(operator.and_, args)

    def bor(self, *args: Any) -> int:
        return self._fold(operator.or_, args)

    def bxor(self, *args: Any) -> int:
        return self._fold(operator.xor, args)

    def lshift(self, *args: Any) -> int:
        return _signed(self._bits(args, 0) << self._bits(args, 1) % 32)

    def rshift(self, *args: Any) -> int:
        return _signed(self._bits(args, 0) >> self._bits(args, 1) % 32)

    def arshift(self, *args: Any) -> int:
        return _signed(self._bits(args, 0)) >> self._bits(args, 1) % 32

    def rol(self, *args: Any) -> int:
        bits, by = self._bits(args, 0), self._bits(args, 1) % 32
        return _signed(bits << by | bits >> 32 - by)

    def ror(self, *args: Any) -> int:
        bits, by = self._bits(args, 0), self._bits(args, 1) % 32
        return _signed(bits >> by | bits << 32 - by)

    def bswap(self, *args: Any) -> int:
        return _signed(int.from_bytes(self._bits(args, 0).to_bytes(4), "little"))

    def tohex(self, *args: Any) -> bytes:
        bits, digits = self._bits(args, 0), _signed(self._bits(args, 1)) if len(args) > 1 else 8
        return ((b"%08X" if digits < 0 else b"%08x") % bits)[8 - min(abs(digits), 8) :]

    def _fold(self, operation: Callable[[int, int], int], args: Arguments) -> int:
        order = [0, *range(len(args) - 1, 0, -1)]
        return _signed(reduce(operation, (self._bits(args, i) for i in order)))

    def _bits(self, args: Arguments, index: int) -> int:
        # Adding this leaves the number, rounded, in the low bits of the double.
        return int.from_bytes(struct.pack(">d", self._number(args, index) + 3 * 2**51)[4:])


class Random(Library):
    """POSIX's drand48, so that a seed gives the numbers that it gives in Redis."""

    _state = 0x1234ABCD330E

    def random(self, *args: Any) -> float:
        self._state = (self._state * 0x5DEECE66D + 11) % 2**48
        fraction = (self._state >> 17) % 0x7FFFFFFF / 0x7FFFFFFF
        if not args:
            return fraction
        if len(args) > 2:
            raise Mistake("wrong number of arguments")
        low, high = [1, *(self._int(args, i) for i in range(len(args)))][-2:]
        if low > high:
            raise BadArgument(len(args) - 1, "interval is empty")
        return math.floor(fraction * _signed(high - low + 1)) + low

    def randomseed(self, *args: Any) -> tuple[()]:
        self._state = (self._int(args, 0) & _ALL) << 16 | 0x330E
        return ()

    def _int(self, args: Arguments, index: int) -> int:
        return _signed(as_long(self._number(args, index)))
