"""Adding to a string or to a hash's field.

Redis adds fractions as C's long double, which is why 0.1 and 0.2 make 0.3 there. That type is
taken to have 64 bits of precision, as it has on x86-64.
"""

import re
from decimal import Decimal
from fractions import Fraction

from fakeredis.model import Hash

from helpers._backends.embedded._commands.arguments import LARGEST, any_double, integer
from helpers._backends.embedded._commands.base import Caller, command
from helpers._backends.embedded._errors import NOT_A_FLOAT, CommandError

_NOT_FINITE = "ERR increment would produce NaN or Infinity"
_PLACES = 17
_SMALLEST, _LARGEST = Fraction(1, 2**16446), 2**16384


@command("incr", "decr", "incrby", "decrby")
def add_whole(c: Caller, key: bytes, amount: bytes = b"1") -> int:
    step = integer(amount) * (-1 if c.name.startswith("decr") else 1)
    if step > LARGEST:
        raise CommandError("ERR decrement would overflow")
    old = c.read(key, bytes)
    total = _within_range(step + (0 if old is None else integer(old)))
    c.update(key, b"%d" % total)
    return total


@command("hincrby")
def add_whole_to_field(c: Caller, key: bytes, field: bytes, amount: bytes) -> int:
    step, fields = integer(amount), c.read(key, Hash) or Hash()
    old = integer(fields.get(field, b"0"), "ERR hash value is not an integer")
    fields[field] = b"%d" % _within_range(old + step)
    c.update(key, fields)
    return old + step


@command("incrbyfloat")
def add_fraction(c: Caller, key: bytes, amount: bytes) -> bytes:
    old = c.read(key, bytes)
    total = _sum(_long_double(b"0" if old is None else old), _long_double(amount))
    c.update(key, total)
    return total


@command("hincrbyfloat")
def add_fraction_to_field(c: Caller, key: bytes, field: bytes, amount: bytes) -> bytes:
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


def _long_double(word: bytes, error: str = NOT_A_FLOAT) -> Fraction | None:
    """``None`` for an infinity."""
    roughly = any_double(word, error)
    if len(word) >= 5120 or re.search(rb"[eE][-+]?0*[1-9]\d{4}", word):
        raise CommandError(error)
    number = Decimal(roughly if b"x" in word.lower() else word.decode())
    if number.is_infinite():
        return None
    exact = Fraction(number)
    if exact and abs(number.adjusted()) > 4000 and not _SMALLEST < abs(exact) < _LARGEST:
        raise CommandError(error)
    return _rounded(exact)


def _rounded(number: Fraction) -> Fraction:
    top, bottom = abs(number.numerator), number.denominator
    if top.bit_length() <= 64 and bottom.bit_count() == 1:
        return number
    scale = Fraction(2) ** (64 - top.bit_length() + bottom.bit_length())
    if abs(number) * scale >= 2**64:
        scale /= 2
    return round(number * scale) / scale


def _sum(old: Fraction | None, step: Fraction | None) -> bytes:
    if old is None or step is None or abs(int(total := _rounded(old + step))) >= _LARGEST:
        raise CommandError(_NOT_FINITE)
    units = round(total * 10**_PLACES)
    digits = str(Decimal(abs(units))).zfill(_PLACES + 1)  # str(int) refuses thousands of digits.
    written = f"{'-' * (units < 0)}{digits[:-_PLACES]}.{digits[-_PLACES:]}"
    return written.rstrip("0").rstrip(".").encode()
