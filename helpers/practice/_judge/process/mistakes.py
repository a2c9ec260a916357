"""Naming common mistakes. One is named only if the failure shows it, or if correcting it helps."""

import re
from collections.abc import Callable
from difflib import get_close_matches
from typing import Any, Protocol

from helpers.practice._authoring import FaultKind, Raises, is_number, same
from helpers.practice._judge.process.exceptions import PIPELINE_ADVICE
from helpers.practice._judge.process.failure import CaseFailure, UnsupportedValue
from helpers.practice._judge.process.metering import Command
from helpers.practice._judge.verdict import Counterexample, Status

Rewrite = Callable[[Command], Command]
#: The mistake's label, and advice.
Diagnosis = tuple[str, str]

FAULTS = {
    FaultKind.RACE: (
        "race",
        "This case passes when one client runs at a time. Another client can run between any two "
        "of your commands, so what you read may be out of date when you act on it.",
    ),
    FaultKind.CRASH: (
        "not crash-safe",
        "The client crashed between two commands and left the job half done. "
        "Commands that belong together must reach Redis as one atomic step.",
    ),
    FaultKind.RESEND: (
        "not retry-safe",
        "A request arrived twice and the call did not take effect exactly once. "
        "Noticing a repeat and doing the work must be one atomic step.",
    ),
}
NO_RETRY = (
    "no retry after WatchError",
    "A watched key changed, so Redis refused the transaction, and your function did not try again. "
    "Catch WatchError in a loop, and start again from WATCH.",
)
PYTHON_LOCK_ADVICE = (
    "One call waits for a Python lock that the other holds. In a real service the two calls can be "
    "in different processes, which do not share that lock. Remove it, and make the work atomic in "
    "Redis."
)
_CURSOR_INDEX = {b"SCAN": 1, b"SSCAN": 2, b"HSCAN": 2, b"ZSCAN": 2}
_DESCENDING_COMMANDS = {b"ZRANK": b"ZREVRANK", b"ZPOPMIN": b"ZPOPMAX"}


class Experiments(Protocol):
    """What a diagnosis may ask about the answer, besides its smallest failure."""

    has_return: bool
    takes_client: bool

    def commands_sent(self) -> list[Command]:
        """The start of each command that it has sent, in any case."""

    def failures(self) -> list[CaseFailure]:
        """How it fails on several cases."""

    def is_cured_by(self, rewrite: Rewrite) -> bool:
        """Whether the failing case passes with each command edited, and earlier cases still do."""


def diagnose(failure: CaseFailure, answer: Experiments) -> Diagnosis | None:
    if found := _wrong_key(failure, answer):
        return found
    if failure.results and (found := _from_result(*failure.results, answer)):
        return found
    is_silent = failure.status is Status.FAILED and answer.takes_client and not failure.commands
    if is_silent and not answer.commands_sent():
        return "no commands sent", (
            "No command reached the checker's server in any case. It sees only commands sent "
            "through the r that is passed in, and a pipeline sends nothing until execute()."
        )
    if failure.status is not Status.FAILED or failure.is_over_limit:
        return None
    if failure.left_a_scan:
        return "unfinished scan", (
            "Your function stopped scanning while the cursor was not 0. "
            "Follow the cursor until it is 0, even past an empty page."
        )
    for rewrite, diagnosis in _CURES.items():
        if all(rewrite(command) == command for command in failure.commands):
            continue
        if rewrite is _empty_for_minus_one and not _computes_an_end(answer.commands_sent()):
            continue  # An end that is always -1 was written on purpose.
        if answer.is_cured_by(rewrite):
            return diagnosis
    if _is_reversed(failure) and all(map(_is_reversed, failures := answer.failures())):
        # Any mistake in the order of two items looks like this.
        is_certain = any(len(each.results[0]) > 2 for each in failures if each.results)
        return ("reversed order", "Your items are in the opposite order.") if is_certain else None
    if _is_one_short(failure) and all(map(_is_one_short, answer.failures())):
        return (
            "rank from 0",
            "Your rank is 1 too low. Redis counts ranks from 0, and people from 1.",
        )
    return None


def waits_for_python_lock(stopped: Counterexample) -> bool:
    """Whether one of two racing calls was stopped at ``with lock:`` or ``lock.acquire()``."""
    is_race = any(step.startswith("at the same time") for step in stopped.steps[-1:])
    return is_race and bool(re.search(r": with [\w.\[\]]+:|\.acquire\(\)", stopped.line))


def _wrong_key(failure: CaseFailure, answer: Experiments) -> Diagnosis | None:
    keys = sorted(key.encode() for key in failure.keys)
    words = {word for command in failure.commands for word in command[1:] if len(word) < 200}
    for word in sorted(words.difference(keys))[:50]:
        # A pattern is no key, and a key of another day or number is no misspelling.
        for key in [] if b"*" in word else get_close_matches(word, keys, n=1, cutoff=0.65):
            is_member = word in key and len(key) - len(word) > 2
            if is_member or key in words or _letters(word) == _letters(key):
                continue
            typed, right = word.decode(errors="replace"), key.decode()
            is_stored_instead = typed in failure.stored and right not in failure.stored
            if is_stored_instead or answer.is_cured_by(_replacing(word, key)):
                advice = f"Your code uses the key {typed}, where the exercise has {right}."
                return "misspelt key", advice
    return None


def _letters(key: bytes) -> bytes:
    return re.sub(rb"[\d.-]", b"", key) if re.search(rb"\d", key) else key


def _replacing(old: bytes, new: bytes) -> Rewrite:
    """Replaces a key. If only the prefix differs, it does so in every key with that prefix."""
    (old_prefix, _, old_rest), (new_prefix, _, new_rest) = old.partition(b":"), new.partition(b":")

    def corrected(word: bytes) -> bytes:
        if old_rest == new_rest and word.startswith(old_prefix + b":"):
            return new_prefix + word.removeprefix(old_prefix)
        return new if word == old else word

    return lambda command: [command[0], *map(corrected, command[1:])]


def _from_result(expected: Any, actual: Any, answer: Experiments) -> Diagnosis | None:
    if isinstance(expected, Raises):
        return "bad argument accepted", f"These arguments must be refused with {expected.error}."
    if actual is None and not answer.has_return:
        return "no return", "No line of your function returns a value. Is a return missing?"
    if isinstance(actual, UnsupportedValue):
        if actual.type_name == "Pipeline":
            return "pipeline for its replies", PIPELINE_ADVICE
        return "not plain data", "Return plain data: numbers, text, lists, tuples, dicts or sets."
    if same(expected, actual):  # The exercise's own comparison has refused it, and said why.
        return None
    if same(expected, _each(actual, _decoded)):
        return "bytes for text", "You returned bytes where text is wanted. r gives you str already."
    if same(_each(expected, _as_number), _each(actual, _as_number)):
        return "text for a number", (
            "The value is right but its type is not: '7' is text and 7 is a number. "
            "Convert it with int(), float() or str()."
        )
    return None


def _is_reversed(failure: CaseFailure) -> bool:
    expected, actual = failure.results or (None, None)
    return isinstance(expected, list) and same(expected[::-1], actual)


def _is_one_short(failure: CaseFailure) -> bool:
    asked = any(command[0].upper() in (b"ZRANK", b"ZREVRANK") for command in failure.commands)
    if not asked or not failure.results:
        return False
    expected, actual = failure.results
    return is_number(expected) and bool(actual == expected - 1)


def _editing_ends(edit: Callable[[int, int], tuple[int, int]]) -> Rewrite:
    """A rewrite that edits the start and the end of each range of positions."""

    def rewrite(command: Command) -> Command:
        if not _reads_by_position(command):
            return command
        start, end = edit(int(command[2]), int(command[3]))
        return [*command[:2], b"%d" % start, b"%d" % end, *command[4:]]

    return rewrite


def _reads_by_position(command: Command) -> bool:
    return (
        command[0].upper() in (b"ZRANGE", b"ZREVRANGE", b"LRANGE")
        and not {b"BYSCORE", b"BYLEX"} & {word.upper() for word in command[4:]}
        and re.fullmatch(rb"-?\d{1,18} -?\d{1,18}", b" ".join(command[2:4])) is not None
    )


def _descending(command: Command) -> Command:
    name = command[0].upper()
    if name == b"ZRANGE" and _reads_by_position(command) and b"REV" not in command[4:]:
        return [*command, b"REV"]
    return [_DESCENDING_COMMANDS.get(name, command[0]), *command[1:]]


def _one_shorter(start: int, end: int) -> tuple[int, int]:
    if end == 0:
        return _EMPTY
    return (start, end - 1) if end > 0 else (start, end)


def _without_repeats(command: Command) -> Command:
    """The judge's cursor holds the position at which the next page begins."""
    at = _CURSOR_INDEX.get(command[0].upper(), len(command))
    if at >= len(command) or not command[at].isdigit() or int(command[at]) == 0:
        return command
    return [*command[:at], b"%d" % (int(command[at]) + 1), *command[at + 1 :]]


def _computes_an_end(commands: list[Command]) -> bool:
    return any(_reads_by_position(command) and command[3] != b"-1" for command in commands)


_EMPTY = (1, 0)
_empty_for_minus_one = _editing_ends(lambda start, end: _EMPTY if end == -1 else (start, end))
_CURES: dict[Rewrite, Diagnosis] = {
    _without_repeats: (
        "repeats in a scan",
        "A scan can return the same element more than once, and your function handles it twice. "
        "Collect the elements in a set.",
    ),
    _descending: (
        "ascending order",
        "Redis counts in ascending order, lowest score first, unless you say otherwise. "
        "For the highest first, use desc=True or a REV command such as ZREVRANK.",
    ),
    _editing_ends(lambda start, end: (max(0, start) if end >= 0 else start, end)): (
        "negative start",
        "A negative start counts from the far end of the board.",
    ),
    _editing_ends(_one_shorter): (
        "inclusive end",
        "A Redis range includes its end, unlike a Python slice: 0 to 2 is three members.",
    ),
    _empty_for_minus_one: (
        "range ends at -1",
        "An end of -1 means the last member, so this range is not empty.",
    ),
}


def _each(value: Any, convert: Callable[[Any], Any]) -> Any:
    if isinstance(value, list | tuple):
        return tuple(_each(item, convert) for item in value)
    if isinstance(value, set):
        return {_each(item, convert) for item in value}
    if isinstance(value, dict):
        return {_each(key, convert): _each(item, convert) for key, item in value.items()}
    return convert(value)


def _decoded(value: Any) -> Any:
    return value.decode(errors="replace") if isinstance(value, bytes) else value


def _as_number(value: Any) -> Any:
    try:
        return float(value) if isinstance(value, str) else value
    except ValueError:
        return value
