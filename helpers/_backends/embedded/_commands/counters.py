"""Adding to a string or to a hash's field.

Redis adds fractions as C's long double, which is why 0.1 and 0.2 make 0.3 there. That type is
taken to have 64 bits of precision, as it has on x86-64.
"""

import re
from decimal import Decimal

from fakeredis.model import Hash

from helpers._backends.embedded._commands.arguments import LARGEST, any_double, integer
from helpers._backends.embedded._commands.base import Peer, command
from helpers._backends.embedded._errors import NOT_A_FLOAT, CommandError

_NOT_FINITE = "ERR increment would produce NaN or Infinity"
_PLACES = 17
_VAST_EXPONENT = re.compile(rb"[eE][-+]?0*[1-9]\d{4}")
# The powers of two between which a long double lies.
_LOWEST, _HIGHEST = -16445, 16384

#: A numerator and a denominator. Fraction would spend its time on reducing them.
Ratio = tuple[int, int]


@command("incr", "decr", "incrby", "decrby")
def add_whole(c: Peer, key: bytes, amount: bytes = b"1") -> int:
    step = integer(amount) * (-1 if c.name.startswith("decr") else 1)
    if step > LARGEST:
        raise CommandError("ERR decrement would overflow")
    old = c.read(key, bytes)
    total = _within_range(step + (0 if old is None else integer(old)))
    c.update(key, b"%d" % total)
    return total


@command("hincrby")
def add_whole_to_field(c: Peer, key: bytes, field: bytes, amount: bytes) -> int:
    step, fields = integer(amount), c.read(key, Hash) or Hash()
    old = integer(fields.get(field, b"0"), "ERR hash value is not an integer")
    fields[field] = b"%d" % _within_range(old + step)
    c.update(key, fields)
    return old + step


@command("incrbyfloat")
def add_fraction(c: Peer, key: bytes, amount: bytes) -> bytes:
    old = c.read(key, bytes)
    total = _sum(_long_double(b"0" if old is None else old), _long_double(amount))
    c.update(key, total)
    return total


@command("hincrbyfloat")
def add_fraction_to_field(c: Peer, key: bytes, field: bytes, amount: bytes) -> bytes:
    if (step := _long_double(amount)) is None:
        raise CommandError("ERR value is NaN or Infinity")
    fields = c.read(key, Hash) or Hash()
    old = _long_double(fields.get(field, b"0"), "ERR hash value is not a float")
    fields[field] = total = _sum(old, step)
    c.update(key, fields)
    return total


def _within_range(total: int) -> int:
    if not -LARGEST - 1 <= total <= LARGEST:
        raise CommandError("ERR increment or decrement would overflow")
    return total


def _long_double(word: bytes, error: str = NOT_A_FLOAT) -> Ratio | None:
    """``None`` for an infinity."""
    roughly = any_double(word, error)
    if len(word) >= 5120 or _VAST_EXPONENT.search(word):
        raise CommandError(error)
    number = Decimal(roughly if b"x" in word.lower() else word.decode())
    if number.is_infinite():
        return None
    top, bottom = number.as_integer_ratio()
    if not _LOWEST <= top.bit_length() - bottom.bit_length() < _HIGHEST:
        raise CommandError(error)
    return _rounded(top, bottom)


def _nearest(top: int, bottom: int) -> int:
    whole, rest = divmod(top, bottom)
    return whole + (2 * rest + whole % 2 > bottom)  # A half goes to the even side.


def _rounded(top: int, bottom: int) -> Ratio:
    shift = 64 - top.bit_length() + bottom.bit_length()
    up, down = max(shift, 0), max(-shift, 0)
    if abs(top) << up >= bottom << down + 64:
        down += 1
    return _nearest(top << up, bottom << down) << down, 1 << up


def _sum(old: Ratio | None, step: Ratio | None) -> bytes:
    if old is None or step is None:
        raise CommandError(_NOT_FINITE)
    top, bottom = _rounded(old[0] * step[1] + step[0] * old[1], old[1] * step[1])
    if top.bit_length() - bottom.bit_length() >= _HIGHEST:
        raise CommandError(_NOT_FINITE)
    units = _nearest(top * 10**_PLACES, bottom)
    digits = str(Decimal(abs(units))).zfill(_PLACES + 1)  # str(int) refuses thousands of digits.
    written = f"{'-' * (units < 0)}{digits[:-_PLACES]}.{digits[-_PLACES:]}"
    return written.rstrip("0").rstrip(".").encode()
