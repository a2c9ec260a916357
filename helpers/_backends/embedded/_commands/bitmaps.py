"""Bitmaps and HyperLogLogs, which are both strings."""

import operator
import re
from typing import Any

from fakeredis._helpers import OK, SimpleString

from helpers._backends.embedded import _bits, _hll
from helpers._backends.embedded._commands.arguments import integer, options
from helpers._backends.embedded._commands.base import Peer, command
from helpers._backends.embedded._errors import SYNTAX, CommandError, Limit

LARGEST_STRING = 16 * 2**20
REDIS_LARGEST_STRING = 512 * 2**20
_BAD_OFFSET = "ERR bit offset is not an integer or out of range"
_OPERATIONS = {b"AND": operator.and_, b"OR": operator.or_, b"XOR": operator.xor}
_INVERTED = bytes(range(255, -1, -1))


@command("getbit")
def get_bit(c: Peer, key: bytes, offset: bytes) -> int:
    at = _offset(offset)
    return _bits.read(c.read(key, bytes) or b"", at, 1)


@command("setbit")
def set_bit(c: Peer, key: bytes, offset: bytes, bit: bytes) -> int:
    at = _offset(offset)
    if bit not in (b"0", b"1"):
        raise CommandError("ERR bit is not an integer or out of range")
    data = c.read(key, bytes) or b""
    check_size(at // 8 + 1)
    old = _bits.read(data, at, 1)
    if old != int(bit) or at // 8 >= len(data):
        c.update(key, _bits.write(data, at, 1, int(bit)))
    return old


@command("bitcount")
def count_bits(c: Peer, key: bytes, *args: bytes) -> int:
    if (data := c.read(key, bytes)) is None:
        return 0
    if len(args) not in (0, 2, 3):
        raise CommandError(SYNTAX)
    ends = list(map(integer, args[:2]))
    return 0 if ends and 0 > ends[0] > ends[1] else _bits.count(data, ends, _in_bits(args))


@command("bitpos")
def find_bit(c: Peer, key: bytes, word: bytes, *args: bytes) -> int:
    if (bit := integer(word)) not in (0, 1):
        raise CommandError("ERR The bit argument must be 1 or 0.")
    if (data := c.read(key, bytes)) is None:
        return -bit
    if len(args) > 3:
        raise CommandError(SYNTAX)
    start, in_bits = list(map(integer, args[:1])), _in_bits(args)
    return _bits.position(data, bit, [*start, *map(integer, args[1:2])], in_bits)


@command("bitop")
def combine(c: Peer, operation: bytes, target: bytes, *keys: bytes) -> int:
    if (operation := operation.upper()) not in (*_OPERATIONS, b"NOT"):
        raise CommandError(SYNTAX)
    if operation == b"NOT" and len(keys) > 1:
        raise CommandError("ERR BITOP NOT must be called with a single source key.")
    values = [c.read(key, bytes) or b"" for key in keys]
    if operation == b"NOT":
        result = values[0].translate(_INVERTED)
    else:
        result = _bits.combine(_OPERATIONS[operation], values)
    c.replace(target, result or None)
    return len(result)


@command("bitfield", "bitfield_ro")
def use_fields(c: Peer, key: bytes, *args: bytes) -> list[int | None]:
    steps, overflow, needed = [], b"WRAP", 0
    for action, words in options(args, {b"GET": 2, b"SET": 3, b"INCRBY": 3, b"OVERFLOW": 1}):
        if action == b"OVERFLOW":
            if (overflow := words[0].upper()) not in (b"WRAP", b"SAT", b"FAIL"):
                raise CommandError("ERR Invalid OVERFLOW type specified")
            continue
        size, signed = _field(words[0])
        at = _offset(words[1][1:], size) if words[1][:1] == b"#" else _offset(words[1])
        amount = 0 if action == b"GET" else integer(words[2])
        needed = needed if action == b"GET" else max(needed, (at + size + 7) // 8)
        steps.append((action, at, size, signed, amount, overflow))
    if needed and c.name == "bitfield_ro":
        raise CommandError("ERR BITFIELD_RO only supports the GET subcommand")
    stored = c.read(key, bytes) or b""
    check_size(needed)
    data, changed = stored.ljust(needed, b"\0"), False
    replies: list[int | None] = []
    for action, at, size, signed, amount, overflow in steps:
        old = _bits.read(data, at, size, signed)
        wanted = (amount if signed else amount % 2**64) if action == b"SET" else old + amount
        new = _bits.fit(wanted, size, signed, overflow)
        if action != b"GET" and new is not None and (new != old or needed > len(stored)):
            data, changed = _bits.write(data, at, size, new), True
        replies.append(old if action == b"SET" and new is not None else new)
    if changed or needed > len(stored):
        c.update(key, data, is_news=changed)
    return replies


@command("pfadd")
def add_to_sketch(c: Peer, key: bytes, *items: bytes) -> int:
    stored = c.read(key, bytes)
    changed = _hll.add(_sketch(stored), items)
    if changed is None and stored is not None:
        return 0
    c.update(key, changed or _hll.EMPTY)
    return 1


@command("pfcount")
def count_sketches(c: Peer, *keys: bytes) -> int:
    if len(keys) > 1:
        return _hll.count_union([_sketch(c.read(key, bytes)) for key in keys])
    stored = c.read(keys[0], bytes)
    total, cached = _hll.count(_sketch(stored))
    if stored and cached != stored:
        c.update(keys[0], cached)
    return total


@command("pfmerge")
def merge_sketches(c: Peer, *keys: bytes) -> SimpleString:
    target, *sources = (_sketch(c.read(key, bytes)) for key in keys)
    c.update(keys[0], _hll.merge(target, sources))
    return OK


def check_size(size: int) -> None:
    if size > LARGEST_STRING:
        raise Limit(
            f"this offset needs a string of {size / 1e6:,.0f} MB: the size of a bitmap follows "
            "its highest offset, not how many bits are set. The embedded Redis stops at "
            f"{LARGEST_STRING // 2**20} MiB, where a real server would allocate it all"
        )


def _sketch(stored: bytes | None) -> bytes:
    return _hll.EMPTY if stored is None else _hll.checked(stored)


def _offset(word: bytes, unit: int = 1) -> int:
    at = integer(word, _BAD_OFFSET, 0) * unit
    if at // 8 >= REDIS_LARGEST_STRING:
        raise CommandError(_BAD_OFFSET)
    return at


def _field(word: bytes) -> tuple[int, bool]:
    if not re.fullmatch(rb"[iu][1-9]\d?", word) or int(word[1:]) > (63 + (word[:1] == b"i")):
        raise CommandError(
            "ERR Invalid bitfield type. Use something like i16 u8. "
            "Note that u64 is not supported but i64 is."
        )
    return int(word[1:]), word[:1] == b"i"


def _in_bits(args: Any) -> bool:
    unit = args[2].upper() if len(args) > 2 else b"BYTE"
    if unit not in (b"BIT", b"BYTE"):
        raise CommandError(SYNTAX)
    return bool(unit == b"BIT")
