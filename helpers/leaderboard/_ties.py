"""A second field as a prefix: 16 hex digits that sort, as text, the way the board reads."""

import struct

from helpers._core.client import as_number

SECOND_FIELD = ("second_high", "second_low")
TIES = ("member", "earliest", *SECOND_FIELD)
PREFIX_WIDTH = 16

_SIGN_BIT = 1 << 63
_ALL_BITS = (1 << 64) - 1


def to_prefix(second: float, order: str, ties: str) -> str:
    # Adding 0.0 turns -0.0 into 0.0, which has other bits.
    bits = int.from_bytes(struct.pack(">d", second * _direction(order, ties) + 0.0))
    # A double's bits sort as its value does, once the negative ones are turned round.
    bits ^= _ALL_BITS if bits & _SIGN_BIT else _SIGN_BIT
    return f"{bits:016x}"


def from_prefix(prefix: str, order: str, ties: str) -> int | float | None:
    bits = int(prefix, 16)
    if bits in (0, _ALL_BITS):  # last in the tie: no second field was given
        return None
    bits ^= _SIGN_BIT if bits & _SIGN_BIT else _ALL_BITS
    return as_number(struct.unpack(">d", bits.to_bytes(8))[0] * _direction(order, ties))


def _direction(order: str, ties: str) -> int:
    return 1 if ties == f"second_{order}" else -1
