"""Redis's sparse encoding of a HyperLogLog: runs of equal registers, one or two bytes each.

A run's bytes are 00xxxxxx (up to 64 zeros), 01xxxxxx xxxxxxxx (up to 16,384 zeros), or 1vvvvvxx
(up to 4 registers of a value up to 32). The length depends on the order of the writes, so runs
are split and joined just when Redis does it. STRLEN then agrees, and so does the turn to dense.
"""

import re
from bisect import bisect_right
from itertools import accumulate

REGISTERS = 16_384
MOST_BYTES = 3000 - 16  # hll-sparse-max-bytes, less the header
_HIGHEST_VALUE = 32
_LONGEST_VALUE_RUN = 4
_RUN = re.compile(rb"[\x40-\x7f].|.", re.DOTALL)


class Sparse:
    def __init__(self, body: bytes = b"\x7f\xff") -> None:
        self._runs: list[bytes] = _RUN.findall(body)
        self._starts = [0, *accumulate(map(_length, self._runs))]
        self._size = len(body)
        if self._starts[-1] != REGISTERS:
            raise ValueError("the runs do not cover the registers")

    def __bytes__(self) -> bytes:
        return b"".join(self._runs)

    def registers(self) -> bytearray:
        registers = bytearray(REGISTERS)
        for start, run in zip(self._starts, self._runs, strict=False):
            if run[0] & 0x80:
                registers[start : start + _length(run)] = [_value(run)] * _length(run)
        return registers

    def lift(self, register: int, value: int) -> bool:
        """Raise a register to at least ``value``. OverflowError says it is time to turn dense."""
        if value > _HIGHEST_VALUE:
            raise OverflowError
        at = bisect_right(self._starts, register) - 1
        old = _value(self._runs[at])
        if old >= value:
            return False
        start, end = self._starts[at], self._starts[at + 1]
        starts, runs = [register], [_run(value, 1)]
        if start < register:
            starts, runs = [start, register], [_run(old, register - start), *runs]
        if register + 1 < end:
            starts.append(register + 1)
            runs.append(_run(old, end - register - 1))
        growth = sum(map(len, runs)) - len(self._runs[at])
        if growth > 0 and self._size + growth > MOST_BYTES:
            raise OverflowError
        self._starts[at : at + 1], self._runs[at : at + 1] = starts, runs
        self._size += growth
        self._join_neighbours(max(at - 1, 0))
        return True

    def _join_neighbours(self, at: int) -> None:
        for _ in range(5):
            if at + 1 >= len(self._runs):
                return
            run, following = self._runs[at], self._runs[at + 1]
            length = self._starts[at + 2] - self._starts[at]
            if length <= _LONGEST_VALUE_RUN and 0 < _value(run) == _value(following):
                self._runs[at : at + 2] = [_run(_value(run), length)]
                del self._starts[at + 1]
                self._size -= 1
            else:
                at += 1


def _run(value: int, length: int) -> bytes:
    if value:
        return (0x80 | (value - 1) << 2 | length - 1).to_bytes(1)
    return (length - 1).to_bytes(1) if length <= 64 else (0x4000 | length - 1).to_bytes(2)


def _value(run: bytes) -> int:
    return (run[0] >> 2 & 0x1F) + 1 if run[0] & 0x80 else 0


def _length(run: bytes) -> int:
    return (run[0] & 0x03 if run[0] & 0x80 else int.from_bytes(run) & 0x3FFF) + 1
