"""PFADD, PFCOUNT and PFMERGE on strings that are, byte for byte, the ones Redis would store.

A string is "HYLL", the encoding, three spare bytes, eight of cached count, then the registers.
Where Redis would refuse a string, these functions raise its error.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from helpers._backends.embedded._errors import CommandError
from helpers._backends.embedded._sparse import REGISTERS, Sparse
from helpers.hyperloglog import estimate, place

_DENSE, _SPARSE = b"HYLL\0\0\0\0", b"HYLL\1\0\0\0"
_HEADER = 16
_DENSE_SIZE = _HEADER + REGISTERS * 6 // 8
_STALE = 0x80  # in the header's last byte
EMPTY = _SPARSE + bytes(7) + bytes([_STALE]) + bytes(Sparse())

# Parsing a sparse string costs more than adding to it, so the latest results are kept.
_parsed: dict[bytes, Sparse] = {}
_MOST_PARSED = 256


def add(stored: bytes, items: Sequence[bytes]) -> bytes | None:
    """The new string, or None if no register changed."""
    return _lift(checked(stored), map(place, items))


def count(stored: bytes) -> tuple[int, bytes]:
    """The estimate, and the string with that estimate cached in it."""
    if not checked(stored)[_HEADER - 1] & _STALE:
        return int.from_bytes(stored[8:_HEADER], "little"), stored
    total = estimate(_registers(stored).tobytes())
    return total, stored[:8] + total.to_bytes(8, "little") + stored[_HEADER:]


def count_union(sketches: Sequence[bytes]) -> int:
    return estimate(_union(sketches).tobytes())


def merge(target: bytes, sources: Sequence[bytes]) -> bytes:
    union = _union([target, *sources])
    if any(sketch[4] == 0 for sketch in (target, *sources)):
        return _stale(_DENSE, target) + _packed(union)
    used = union.nonzero()[0]
    lifted = _lift(target, zip(used.tolist(), union[used].tolist(), strict=True))
    return lifted or _stale(_SPARSE, target) + target[_HEADER:]


def _lift(stored: bytes, places: Iterable[tuple[int, int]]) -> bytes | None:
    places = iter(places)
    if stored[4] == 0:
        return _lift_dense(stored, places)
    sparse, changed = _take_parsed(stored), False
    try:
        for pending in places:
            changed |= sparse.lift(*pending)
    except OverflowError:
        dense = _stale(_DENSE, stored) + _packed(sparse.registers())
        return _lift_dense(dense, [pending, *places]) or dense
    body = _keep_parsed(sparse)
    return _stale(_SPARSE, stored) + body if changed else None


def _lift_dense(stored: bytes, places: Iterable[tuple[int, int]]) -> bytes | None:
    # Six bits each, lowest first. The spare byte lets the last register read two, as the rest do.
    body, changed = bytearray(stored[_HEADER:] + b"\0"), False
    for register, value in places:
        at, shift = divmod(register * 6, 8)
        pair = body[at] | body[at + 1] << 8
        if value > pair >> shift & 63:
            pair = pair & ~(63 << shift) | value << shift
            body[at], body[at + 1], changed = pair & 255, pair >> 8, True
    return _stale(_DENSE, stored) + body[:-1] if changed else None


def checked(stored: bytes) -> bytes:
    is_sparse = stored[:5] == _SPARSE[:5] and len(stored) >= _HEADER
    if not is_sparse and not (stored[:5] == _DENSE[:5] and len(stored) == _DENSE_SIZE):
        raise CommandError("WRONGTYPE Key is not a valid HyperLogLog string value.")
    return stored


def _stale(encoding: bytes, stored: bytes) -> bytes:
    return encoding + stored[8 : _HEADER - 1] + bytes([stored[_HEADER - 1] | _STALE])


def _take_parsed(stored: bytes) -> Sparse:
    try:
        return _parsed.pop(stored[_HEADER:], None) or Sparse(stored[_HEADER:])
    except ValueError:
        raise CommandError("INVALIDOBJ Corrupted HLL object detected") from None


def _keep_parsed(sparse: Sparse) -> bytes:
    if len(_parsed) >= _MOST_PARSED:
        _parsed.clear()
    body = bytes(sparse)
    _parsed[body] = sparse
    return body


def _union(sketches: Sequence[bytes]) -> Any:
    import numpy as np  # Here, so that connect() does not wait for it.

    return np.maximum.reduce([_registers(checked(sketch)) for sketch in sketches])


def _registers(stored: bytes) -> Any:
    import numpy as np

    if stored[4] == 1:
        sparse = _take_parsed(stored)
        registers = sparse.registers()
        _keep_parsed(sparse)
        return np.frombuffer(registers, np.uint8)
    a, b, c = np.frombuffer(stored, np.uint8, offset=_HEADER).reshape(-1, 3).T
    return (np.stack([a, a >> 6 | b << 2, b >> 4 | c << 4, c >> 2], axis=1) & 63).ravel()


def _packed(registers: Any) -> bytes:
    import numpy as np

    a, b, c, d = np.frombuffer(registers, np.uint8).reshape(-1, 4).T
    return np.stack([a | b << 6, b >> 2 | c << 4, c >> 4 | d << 2], axis=1).tobytes()
