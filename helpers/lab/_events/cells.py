"""What the readers of files hand to the readers of times, names and numbers."""

import unicodedata
from dataclasses import dataclass

import pandas as pd

Causes = dict[int, str]  # why each of these lines cannot be read


@dataclass
class Rows:
    """The wanted cells of a file. The index is named for what it counts: line, row or record."""

    cells: pd.DataFrame  # with a column for each option
    broken: Causes  # lines that have no row in ``cells``
    delimiter: str | None = None
    encoding_assumed: bool = False  # The file is not Unicode, and Windows-1252 was taken.


class BadCell(ValueError):
    """One row cannot be read. The message gives the cause and, if there is one, the remedy."""


class BadFile(ValueError):
    """The whole file cannot be read. The message goes on from the file's name."""


def clean(text: str) -> str:
    """Remove the differences that nobody can see, which would split one item into two."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("\u00a0", " ").replace("\ufeff", "")
    return text.strip()


def plain(text: str) -> str:
    """As ``clean``, and turn full-width digits, narrow spaces and the true minus into ASCII."""
    if text.isascii():
        return text.strip()
    return unicodedata.normalize("NFKC", clean(text)).replace("\u2212", "-")


def quote_first(cells: pd.Series) -> str:
    return f"{cells.index.name} {cells.index[0]}: '{cells.iloc[0]}'"


def settle(cells: pd.Series, one: pd.Series, other: pd.Series, question: str) -> bool:
    """Whether a column follows ``one`` convention and not the ``other``.

    The two masks mark the cells that fit each, among those whose meaning depends on the answer.
    """
    proofs = [cells[mask] for mask in (one & ~other, other & ~one) if mask.any()]
    if len(proofs) > 1:
        raise BadFile(f", {' and '.join(sorted(map(quote_first, proofs)))} disagree on {question}")
    if not proofs and one.any():
        doubt = quote_first(cells[one])
        raise BadFile(f", {doubt} is ambiguous, and no other row shows {question}")
    return bool((one & ~other).any())


def check_unpacked(size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise BadFile(f" unpacks to more than the limit, max_bytes={max_bytes:_}")
