"""Errors that fakeredis words differently from Redis."""

import re

_CORRECTIONS = [
    (re.compile(r"(?<=invalid expire time in )(\w+)$"), r"'\1' command"),
    (re.compile(r"(?<=input key is needed for )(\w+)$"), r"'\1' command"),
    (re.compile(r"with a single source key$"), r"\g<0>."),
]


def corrected(error: str, command: list[bytes]) -> str:
    """The error that Redis gives, where fakeredis gave ``error`` for this command."""
    name = command[0].decode(errors="replace").lower()
    words = set(map(bytes.upper, command[2:]))
    if error.startswith("ERR Wrong number of args calling") and " script: " not in error:
        return f"ERR wrong number of arguments for '{name}' command"
    if error.startswith("ERR NX and XX, GT or LT") and b"NX" not in words:
        return "ERR GT and LT options at the same time are not compatible"
    if name == "zrange" and error.endswith("max is not a float") and b"BYSCORE" not in words:
        return "ERR value is not an integer or out of range"
    for pattern, replacement in _CORRECTIONS:
        error = pattern.sub(replacement, error)
    return error


def too_large(size: int, limit: int) -> str:
    return (
        f"this offset needs a string of {size / 1e6:,.0f} MB: the size of a bitmap follows "
        "its highest offset, not how many bits are set. The embedded Redis stops at "
        f"{limit // 2**20} MiB, where a real server would allocate it all"
    )
