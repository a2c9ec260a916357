"""Argument checks. Each returns the value to use, or raises an error that names the argument."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from types import UnionType
from typing import TypeAlias
from uuid import UUID

MAX_TEXT_BYTES = 512
# A double holds every whole number below this size, and scores and Lua numbers are doubles.
EXACT_LIMIT = 2**53

# A member, an identity or an id. It is stored, and comes back, as its text.
Id: TypeAlias = str | int | UUID


def instance(argument: str, value: object, kind: type | UnionType, wanted: str) -> None:
    if not isinstance(value, kind):
        raise TypeError(f"{argument} must be {wanted}, not {type(value).__name__}")


def text(argument: str, value: object, max_bytes: int = MAX_TEXT_BYTES) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{argument} must be a str, not {type(value).__name__}")
    try:
        size = len(value.encode())
    except UnicodeEncodeError:
        raise ValueError(f"{argument} is not valid Unicode: {value[:40]!a}") from None
    if not 0 < size <= max_bytes:
        raise ValueError(f"{argument} must be 1 to {max_bytes:,} bytes long, not {size:,}")
    return value


def identifier(argument: str, value: object, max_bytes: int = MAX_TEXT_BYTES) -> str:
    """Text, or the text of an int or a UUID, so that ``7`` and ``"7"`` are one member."""
    if not isinstance(value, str):
        if isinstance(value, bool) or not isinstance(value, Integral | UUID):
            kind = type(value).__name__
            raise TypeError(f"{argument} must be a str, an int or a UUID, not {kind}")
        value = str(value if isinstance(value, UUID) else int(value))
    return text(argument, value, max_bytes)


def whole(argument: str, value: object, low: int = 0, high: int = EXACT_LIMIT - 1) -> int:
    if type(value) is not int:
        if isinstance(value, bool) or not isinstance(value, Integral):
            raise TypeError(f"{argument} must be an int, not {type(value).__name__}")
        value = int(value)  # numpy's integers, which redis-py cannot send
    if not low <= value <= high:
        raise ValueError(f"{argument} must be from {low:,} to {high:,}, not {value:,}")
    return value


def number(argument: str, value: object) -> int | float:
    """Accept an int or a float that is smaller in size than 2**53."""
    if type(value) is int or type(value) is float:  # isinstance is slow on Real and Integral
        plain = value
    elif isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{argument} must be a number, not {type(value).__name__}")
    else:
        plain = int(value) if isinstance(value, Integral) else float(value)
    if abs(plain) >= EXACT_LIMIT or math.isnan(plain):
        raise ValueError(f"{argument} must be a number smaller in size than 2**53, not {plain}")
    return plain


def positive(argument: str, value: object) -> int | float:
    checked = number(argument, value)
    if checked <= 0:
        raise ValueError(f"{argument} must be more than 0, not {checked}")
    return checked


def one_of(argument: str, value: object, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        listed = ", ".join(map(repr, choices))
        raise ValueError(f"{argument} must be one of {listed}, not {value!r}")
    return value
