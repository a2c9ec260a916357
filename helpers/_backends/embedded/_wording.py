"""Errors that fakeredis words differently from Redis."""

import re

_REAL_ONLY = {"INFO", "MEMORY", "OBJECT", "SLOWLOG", "DEBUG", "LATENCY"}
_IN_SCRIPT = r"Error running script \(call to f_\w+\): @user_script:\?: "
_CORRECTIONS = [
    (re.compile(r"\nstack traceback:.*", re.DOTALL), ""),
    (re.compile(_IN_SCRIPT + "error loading code: "), "Error compiling script (new function): "),
    (re.compile(_IN_SCRIPT), ""),
    (re.compile(r'\[string "<python>"\]'), "user_script"),
    (re.compile(r"(?<=invalid expire time in )(\w+)$"), r"'\1' command"),
    (re.compile(r"(?<=input key is needed for )(\w+)$"), r"'\1' command"),
    (re.compile(r"with a single source key$"), r"\g<0>."),
]


def corrected(error: str, command: list[bytes]) -> str:
    """The error that Redis gives, where fakeredis gave ``error`` for this command."""
    name = command[0].decode(errors="replace").lower()
    words = set(map(bytes.upper, command[2:]))
    if error.startswith("ERR Wrong number of args calling") and not name.startswith(
        ("eval", "exec")
    ):
        return f"ERR wrong number of arguments for '{name}' command"
    if error.startswith("ERR NX and XX, GT or LT") and b"NX" not in words:
        return "ERR GT and LT options at the same time are not compatible"
    if name == "zrange" and error.endswith("max is not a float") and b"BYSCORE" not in words:
        return "ERR value is not an integer or out of range"
    for pattern, replacement in _CORRECTIONS:
        error = pattern.sub(replacement, error)
    return error


def unknown_command(command: list[bytes]) -> str:
    name, *rest = (word.decode(errors="replace") for word in command)
    if name.upper() in _REAL_ONLY:
        return f"ERR the embedded Redis has no {name.upper()}. Set COURSE_REDIS to 'local' for it."
    listed = "".join(f"'{word}' " for word in rest)[:128]
    return f"ERR unknown command '{name}', with args beginning with: {listed}"


def too_large(size: int, limit: int) -> str:
    return (
        f"ERR this offset needs a string of {size / 1e6:,.0f} MB: the size of a bitmap follows "
        "its highest offset, not how many bits are set. The embedded Redis stops at "
        f"{limit // 2**20} MiB. A real server would allocate it all."
    )
