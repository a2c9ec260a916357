"""Reading numbers and options as Redis does, which is stricter than ``int`` and ``float``."""

import math
import random
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TypeVar

from helpers._backends.embedded._errors import (
    NOT_A_FLOAT,
    NOT_AN_INTEGER,
    SYNTAX,
    CommandError,
    Limit,
)

_Item = TypeVar("_Item")

LARGEST = 2**63 - 1
MUST_BE_POSITIVE = "ERR value is out of range, must be positive"
_MOST_PICKS = 10_000_000
_INTEGER = re.compile(rb"0|-?[1-9]\d{0,18}")
_DECIMAL = re.compile(rb"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|inf|infinity)", re.IGNORECASE)
_HEX = re.compile(rb"[-+]?0x(?:[\da-f]+\.?[\da-f]*|\.[\da-f]+)(?:p[-+]?\d{1,2})?", re.IGNORECASE)
_NOT_ZERO = re.compile(rb"[-+0.]*[1-9]")


def integer(word: bytes, error: str = NOT_AN_INTEGER, least: int = -LARGEST - 1) -> int:
    if _INTEGER.fullmatch(word) and least <= (number := int(word)) <= LARGEST:
        return number
    raise CommandError(error)


def any_double(word: bytes, error: str) -> float:
    """What is too large becomes infinite, and what is too small, zero."""
    if _DECIMAL.fullmatch(word):
        return float(word)
    if _HEX.fullmatch(word):
        return float.fromhex(word.decode())
    raise CommandError(error)


def double(word: bytes, error: str = NOT_A_FLOAT) -> float:
    number = any_double(word, error)
    if (not number or math.isinf(number)) and _NOT_ZERO.match(word):
        raise CommandError(error)
    return number


def options(
    words: Sequence[bytes], known: Mapping[bytes, int], error: str = SYNTAX
) -> Iterator[tuple[bytes, Sequence[bytes]]]:
    """Each option in capitals, with the number of words that ``known`` gives it."""
    at = 0
    while at < len(words):
        name = words[at].upper()
        end = at + 1 + known.get(name, len(words))
        if end > len(words):
            raise CommandError(error.replace("{}", words[at].decode(errors="replace")))
        yield name, words[at + 1 : end]
        at = end


def keys_end_and_count(
    args: Sequence[bytes], ends: tuple[bytes, bytes]
) -> tuple[Sequence[bytes], bytes, int]:
    """The arguments of LMPOP and ZMPOP."""
    keys = integer(args[0], "ERR numkeys should be greater than 0", 1)
    if keys + 1 >= len(args) or args[keys + 1].upper() not in ends:
        raise CommandError(SYNTAX)
    count = 0
    for _, (value,) in options(args[keys + 2 :], {b"COUNT": 1}):
        if count:
            raise CommandError(SYNTAX)
        count = integer(value, "ERR count should be greater than 0", 1)
    return args[1 : keys + 1], args[keys + 1].upper(), count or 1


def count_to_pick(args: Sequence[bytes], option: bytes) -> int:
    """The count of HRANDFIELD or ZRANDMEMBER, which only ``option`` may follow."""
    count = integer(args[0])
    if [word.upper() for word in args[1:]] not in ([], [option]):
        raise CommandError(SYNTAX)
    return count


def picks(items: Sequence[_Item], count: int) -> list[_Item]:
    """Different ones, or for a negative count, any."""
    if count >= 0 or not items:
        return list(items) if count >= len(items) or not items else random.sample(items, count)
    if -count > _MOST_PICKS:
        raise Limit(f"the embedded Redis picks at most {_MOST_PICKS:,} members")
    return random.choices(items, k=-count)
