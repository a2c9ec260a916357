"""Reading an answer in whichever way a person, redis-cli or Python would write it."""

import re
from decimal import Decimal

from helpers.practice._learner.drills.question import LETTERS, DrillQuestion

Value = Decimal | str | None

_NUMBER = re.compile(r"([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d{1,2})?)(?:st|nd|rd|th)?([a-z%]*)")
_THOUSANDS = re.compile(r"(?<=\d)[,_](?=\d{3}\b)")
# "(integer)", the "1)" of a list, the b of b'60', a possessive, and punctuation.
_DECORATION = re.compile(
    r"""\((?:integer|double)\)|^\d+\) |(?<=["'] )\d+\) |\bb(?=["'])|(?<=\w)['’]s\b|"""
    r"""[][(){}"'`“”‘’,;#=!&>→]|:(?![a-z])| - """
)
_COUNTING = "zero one two three four five six seven eight nine ten eleven twelve"
_PLACES = "zeroth first second third fourth fifth sixth seventh eighth ninth tenth"
_NUMBER_WORDS = {word: n for row in (_COUNTING, _PLACES) for n, word in enumerate(row.split())}
_NOTHING = {"nil", "none", "null", "nothing", "nobody", "empty"}
_FILLER = re.compile(
    r"and|then|the|it|is|are|of|them|at|in|with|all|only|just|left|more|answer|array|list|"
    r"(allow|refus|count)ed|remain(s|ing)?|(call|byte|bit|point|member|player|user|visitor|share|"
    r"hit|request|token|key|time|place|rank|position|score|number|name|item|total)s?"
)
_MILLISECONDS = re.compile(r"ms|milliseconds?")
_SECONDS = re.compile(r"s|secs?|seconds?")
_MINUTES = re.compile(r"m|mins?|minutes?")
# Where the reply can be nil, or is no count of things, "none" is not a way of saying 0.
_NO_COUNT = re.compile(
    r"Z(REV)?RANK|ZSCORE|H?GET|ZINCRBY|INCRBY|DECRBY|BIT(POS|FIELD)|TTL|ZADD .* INCR"
)
_NO_NUMBER = "That is not one number. Use digits, as in 60."


class UnreadableError(ValueError):
    """What was typed is no answer to this question, so it is neither right nor wrong."""


def is_right(question: DrillQuestion, typed: str) -> bool:
    if question.choices:
        return chosen(question, typed) == question.answer
    given, wanted = _values(typed), _values(question.answer)
    if not given:
        raise UnreadableError("Type an answer first.")
    if isinstance(wanted[0], str):
        return _names(question, given) == wanted
    return [_number(question, given)] == wanted


def chosen(question: DrillQuestion, typed: str) -> str:
    """The choice that a letter, a number or the choice's own words stand for."""
    said = _words(typed).removeprefix("option ").removeprefix("answer ")
    options = zip(LETTERS.casefold(), question.choices, strict=False)
    for number, (letter, choice) in enumerate(options, 1):
        if said in (letter, str(number), _words(choice), f"{letter} {_words(choice)}"):
            return choice
    raise UnreadableError(f"Answer with a letter from A to {LETTERS[len(question.choices) - 1]}.")


def _names(question: DrillQuestion, given: list[Value]) -> list[Value]:
    """A name may bring its score along, as it does in a reply, if that score is true."""
    said = [value for value in given if not (isinstance(value, str) and _FILLER.fullmatch(value))]
    return [
        value
        for before, value in zip([None, *said], said, strict=False)
        if not (isinstance(value, Decimal) and (before, float(value)) in question.scores)
    ]


def _number(question: DrillQuestion, given: list[Value]) -> Decimal | None:
    """A number may come with its unit, or with other words from the question."""
    last_line = question.script[-1][0] if question.script else ""
    asked = _words(f"{question.prompt} {last_line}").split()
    can_be_nil = question.answer == "(nil)" or (
        question.asks_for_reply and _NO_COUNT.match(last_line)
    )
    unit = _MILLISECONDS if "ms" in asked else _SECONDS
    in_seconds = "How many seconds" in question.prompt or last_line.startswith("TTL")
    numbers: list[Decimal | None] = []
    for value in given:
        if not isinstance(value, str):
            numbers.append(value if value is not None or can_be_nil else Decimal(0))
        elif numbers and unit.fullmatch(value):
            continue
        elif in_seconds and _MINUTES.fullmatch(value) and numbers and numbers[-1]:
            numbers[-1] *= 60
        elif value in _NUMBER_WORDS:
            numbers.append(Decimal(_NUMBER_WORDS[value]))
        elif not (_FILLER.fullmatch(value) or _is_among(value, asked)):
            raise UnreadableError(_NO_NUMBER)
    if len(set(numbers)) != 1:
        raise UnreadableError(_NO_NUMBER)
    return numbers[0]


def _is_among(word: str, asked: list[str]) -> bool:
    """Not a word that changes what a number means, as "million" or another unit would."""
    changes = word in ("no", "not", "million", "minus") or _SECONDS.fullmatch(word)
    forms = {word, f"{word}s", word.removesuffix("s")}
    return not (changes or _MINUTES.fullmatch(word)) and not forms.isdisjoint(asked)


def _words(text: str) -> str:
    return " ".join(re.findall(r"[\w%]+", text.casefold()))


def _values(text: str) -> list[Value]:
    text = " ".join(re.sub("[−–]", "-", text.casefold()).replace("no one", "nobody").split())
    if text == "[]":
        return [None]
    values: list[Value] = []
    for word in _DECORATION.sub(" ", _THOUSANDS.sub("", text)).split():
        word = word.rstrip(".?")
        if number := _NUMBER.fullmatch(word):
            values += [Decimal(number[1]), *filter(None, [number[2]])]
        elif word:
            values.append(None if word in _NOTHING else word)
    return values
