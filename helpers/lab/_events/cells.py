"""What the readers of times and numbers share."""

import unicodedata
from collections.abc import Iterable
from typing import TypeVar

Choice = TypeVar("Choice")


class BadCell(ValueError):
    """One row cannot be read. The message gives the cause and, if there is one, the remedy."""


class Undecided(ValueError):
    """A whole column can be read in two ways. The message starts with the line."""


class JsonNumber(str):
    """A JSON number as it was written: no digit is lost, and its decimal mark is a point."""


def clean(text: str) -> str:
    """Remove the differences that nobody can see, which would split one item into two."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("\u00a0", " ").replace("\ufeff", "")
    return text.strip().strip("\0")


def plain(text: str) -> str:
    """Turn full-width digits, narrow spaces and the typographic minus into ASCII."""
    return unicodedata.normalize("NFKC", text).replace("\u2212", "-")


def settle(
    readings: Iterable[tuple[int, str, set[Choice]]], question: str, remedy: str
) -> Choice | None:
    """Find the convention that a column follows, from the conventions that fit each cell.

    Give only the cells that depend on the answer. With none, the answer is ``None``.
    """
    proofs: dict[Choice, str] = {}
    doubt = None
    for line, text, fitting in readings:
        if len(fitting) == 1:
            proofs.setdefault(next(iter(fitting)), f"line {line}: {text!r}")
        elif fitting and doubt is None:
            doubt = f"line {line}: {text!r}"
    if len(proofs) > 1:
        raise Undecided(f"{' and '.join(proofs.values())} disagree on {question}. {remedy}")
    if doubt and not proofs:
        raise Undecided(f"{doubt} is ambiguous, and no other row shows {question}. {remedy}")
    return next(iter(proofs), None)
