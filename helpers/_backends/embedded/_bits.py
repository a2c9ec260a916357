"""Bitmap commands on whole integers, where fakeredis goes bit by bit. Bit 0 is the leftmost."""

from collections.abc import Callable
from functools import reduce


def read(data: bytes, offset: int, size: int, signed: bool = False) -> int:
    first, end = offset // 8, (offset + size + 7) // 8
    window = int.from_bytes(data[first:end].ljust(end - first, b"\0"))
    value = window >> (end * 8 - offset - size) & ((1 << size) - 1)
    return value - (1 << size) if signed and value >> (size - 1) else value


def write(data: bytes, offset: int, size: int, value: int) -> bytes:
    first, end = offset // 8, (offset + size + 7) // 8
    data = data.ljust(end, b"\0")
    flips = (read(data, offset, size) ^ value % (1 << size)) << (end * 8 - offset - size)
    window = (int.from_bytes(data[first:end]) ^ flips).to_bytes(end - first)
    return b"".join([memoryview(data)[:first], window, memoryview(data)[end:]])


def fit(value: int, size: int, signed: bool, overflow: bytes) -> int | None:
    """What BITFIELD stores for ``value`` under WRAP, SAT or FAIL."""
    low = -(1 << (size - 1)) if signed else 0
    high = low + (1 << size) - 1
    if overflow == b"WRAP":
        return (value - low) % (1 << size) + low
    clamped = min(max(value, low), high)
    return clamped if overflow == b"SAT" or clamped == value else None


def count(data: bytes, ends: list[int], in_bits: bool) -> int:
    return read(data, *_span(data, ends, in_bits)).bit_count()


def position(data: bytes, bit: int, ends: list[int], in_bits: bool) -> int:
    offset, size = _span(data, ends, in_bits)
    window = read(data, offset, size) ^ (0 if bit else (1 << size) - 1)
    # With no end given, the string counts as followed by zeros.
    if window or (size and not bit and len(ends) < 2):
        return offset + size - window.bit_length()
    return -1


def combine(operation: Callable[[int, int], int], values: list[bytes]) -> bytes:
    numbers = (int.from_bytes(value, "little") for value in values)
    return reduce(operation, numbers).to_bytes(max(map(len, values)), "little")


def _span(data: bytes, ends: list[int], in_bits: bool) -> tuple[int, int]:
    """The first bit of a range and its number of bits. A negative end counts from the right."""
    unit = 1 if in_bits else 8
    length = len(data) * 8 // unit
    first, last = (max(end + length, 0) if end < 0 else end for end in ends + [0, -1][len(ends) :])
    last = min(last, length - 1)
    return (first * unit, (last - first + 1) * unit) if first <= last else (0, 0)
