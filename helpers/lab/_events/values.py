"""Names, and numbers with a decimal point or a decimal comma."""

import re
from contextlib import suppress
from functools import partial

import numpy as np
import pandas as pd

from helpers._core import checks
from helpers.lab._events.cells import BadCell, Causes, clean, plain, settle

CODES = "USD|EUR|GBP|JPY|CNY|INR|CAD|AUD|NZD|CHF|SEK|NOK|DKK|PLN|CZK|BRL|MXN|ZAR"
CURRENCY = re.compile(rf" ?([A-Z]{{0,2}}[$£¥\u20a0-\u20bf]|{CODES}|kr|zł|Kč) ?")


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands} '’]\d{{3}})+"
    digits = rf"(?:{grouped}|\d+)(?:[{decimal}]\d*)?|[{decimal}]\d+"
    return re.compile(rf"[-+]?(?:{digits})(?:[eE][-+]?\d+)?", re.ASCII)


PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}


def read_names(cells: pd.Series, causes: Causes) -> np.ndarray:
    names = np.array([clean(text) for text in cells.to_numpy()], object)
    longest = checks.MAX_TEXT_BYTES
    doubtful = np.array([not (name.isascii() and 0 < len(name) <= longest) for name in names], bool)
    for line, name in zip(cells.index[doubtful], names[doubtful], strict=True):
        try:
            checks.text("it", name)
        except ValueError as error:
            causes[line] = f"cannot be a name: {error}"
    return names


def read_numbers(
    cells: pd.Series, causes: Causes, decimal: str | None, delimiter: str | None
) -> np.ndarray:
    numbers = _plain_numbers(cells, decimal, delimiter)
    if numbers is None:
        decimal = decimal or _find_decimal(cells, delimiter)
        numbers = np.zeros(len(cells))
        currencies: list[str] = []  # the first one met
        for index, (line, cell) in enumerate(cells.items()):
            try:
                numbers[index] = _number(cell, decimal, currencies)
            except BadCell as error:
                causes[line] = str(error)
    for line in cells.index[~(abs(numbers) < checks.EXACT_LIMIT)]:
        causes[line] = "is too large: a score must be smaller in size than 2**53"
    return numbers


def _plain_numbers(
    cells: pd.Series, decimal: str | None, delimiter: str | None
) -> np.ndarray | None:
    """The usual column, of digits and a mark that can only be the decimal mark, in one step."""
    with suppress(TypeError, ValueError):
        text = "\n".join(cells.to_numpy())
        mark = "," if "," in text else "."
        if decimal is None and delimiter == "," and mark == ".":
            decimal = mark
        if decimal is None and re.search(rf"[{mark}](?!\d{{3}}\b)", text):
            decimal = mark  # No group of thousands has that many digits.
        if not re.search(rf"[^-+0-9eE\n{mark if decimal == mark else ''}]", text):
            numbers = np.array(text.replace(",", ".").split("\n"), float)
            return numbers if len(numbers) == len(cells) else None
    return None


def _number(cell: object, decimal: str, currencies: list[str]) -> float:
    if not isinstance(cell, str):
        return float(str(cell))  # An integer too large for a float becomes infinity.
    number = _read(cell, decimal)
    if number is None:
        if any(_read(cell, mark) is not None for mark in PATTERNS):
            raise BadCell(f'does not fit decimal="{decimal}"')
        raise BadCell("is not a number")
    if currency := CURRENCY.search(plain(cell)):
        currencies[:] = currencies or [currency[1]]
        if currency[1] != currencies[0]:
            raise BadCell(f"cannot be added to the amounts in {currencies[0]} above it")
    return number


def _read(text: str, decimal: str) -> float | None:
    text = plain(text)
    if (currency := CURRENCY.search(text)) and not (
        re.search(r"\d", text[: currency.start()]) and re.search(r"\d", text[currency.end() :])
    ):
        text = text.replace(currency[0], "", 1)
    text = re.sub(r"^\((.+)\)$|^(.+)-$", r"-\1\2", text)  # Accountants write -3 as (3) or as 3-.
    if not PATTERNS[decimal].fullmatch(text):
        return None
    return float(re.sub(rf"[^-+\deE{decimal}]", "", text).replace(",", "."))


def _find_decimal(cells: pd.Series, delimiter: str | None) -> str:
    """The column's decimal mark. ``1,5`` shows it; ``1,500`` does not."""
    texts = cells[[isinstance(cell, str) and not cell.isdigit() for cell in cells]]
    point, comma = (texts.map(partial(_read, decimal=mark)).astype(float) for mark in ".,")
    fits_point, fits_comma = point.notna() & (point != comma), comma.notna() & (point != comma)
    # A program that puts commas between cells, and none in its numbers, writes decimal points.
    commas = "," in "".join(texts[fits_point])
    if delimiter == "," and not commas and fits_point[fits_comma].all():
        return "."
    question = 'the decimal mark. Pass decimal="." or decimal=",".'
    return "," if settle(texts, fits_comma, fits_point, question) else "."
