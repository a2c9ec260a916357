"""Reading an answer in whichever way a person, redis-cli or Python would write it."""

import re
from decimal import Decimal

from helpers.practice._learner.drills.question import LETTERS, Question

_NUMBER = re.compile(r"([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d{1,2})?)(?:st|nd|rd|th|s)?")
_THOUSANDS = re.compile(r"(?<=\d)[,_](?=\d{3}\b)")
# "(integer)", the "1)" of a list, the b of b'60', and punctuation.
_DRESSING = re.compile(
    r"""\((?:integer|double)\)|^\d+\) |(?<=["'] )\d+\) |\bb(?=["'])|[][()"'`“”‘’,;#]"""
)
_FILLER = {"and", "then", "call", "seconds", "second", "s", "bytes", "byte", "points", "array"}
_NOTHING = {"nil", "none", "null", "nothing", "nobody", "empty"}


class UnreadableError(ValueError):
    """What was typed is no answer to this question, so it is neither right nor wrong."""


def is_right(question: Question, typed: str) -> bool:
    if question.choices:
        return chosen(question, typed) == question.answer
    given, wanted = _values(typed), _values(question.answer)
    if not given:
        raise UnreadableError("Type an answer first.")
    if isinstance(wanted[0], Decimal) and any(isinstance(value, str) for value in given):
        raise UnreadableError("That is not a number. Use digits, as in 60.")
    return given == wanted


def chosen(question: Question, typed: str) -> str:
    """The choice that a letter, or the choice's own words, stand for."""
    said = typed.strip(" .()\"'").casefold()
    for letter, choice in zip(LETTERS, question.choices, strict=False):
        if said in (letter.casefold(), choice.strip(".").casefold()):
            return choice
    raise UnreadableError(f"Answer with a letter from A to {LETTERS[len(question.choices) - 1]}.")


def _values(text: str) -> list[Decimal | str | None]:
    text = " ".join(text.casefold().replace("−", "-").split())
    if text == "[]":
        return [None]
    words = _DRESSING.sub(" ", _THOUSANDS.sub("", text)).split()
    return [_value(word.rstrip(".")) for word in words if word.rstrip(".") not in _FILLER]


def _value(word: str) -> Decimal | str | None:
    if number := _NUMBER.fullmatch(word):
        return Decimal(number[1])
    return None if word in _NOTHING else word
