"""Turning one cell into a moment in UTC."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta, tzinfo
from decimal import Decimal

from helpers.lab._events.cells import BadCell, plain
from helpers.lab._events.dates import read_date

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
EXCEL_EPOCH = datetime.fromisoformat("1899-12-30")  # A spreadsheet's days have no time zone.
PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
UNITS = (*PER_SECOND, "excel")
# From 1980 to 2100, no number makes sense in two units.
LIKELY_SECONDS = (315_532_800, 4_102_444_800)
NUMBER = re.compile(r"-?\d{1,20}([.,]\d+)?([eE]\+?\d\d?)?", re.ASCII)
COMPACT_DATE = re.compile(r"((?:1[89]|20)\d{6})(\d{6})?", re.ASCII)
ROUNDED = re.compile(r"\d([.,]\d{1,5})?[eE].*")  # A spreadsheet shows six digits, and saves that.
ISO_DATE = re.compile(r"\d{4}-?\d\d-?\d\d($|[T ]\d\d:?\d\d)")


@dataclass(frozen=True)
class TimeReader:
    tz: tzinfo
    dayfirst: bool
    unit: str | None
    time_format: str | None
    repeated_hour: str | None

    def __call__(self, text: str) -> datetime:
        try:
            moment = self._read(plain(text))
            return (moment if moment.tzinfo else self._place(moment)).astimezone(UTC)
        except OverflowError:
            raise BadCell("is outside the years 1 to 9999. Check unit=") from None

    def _read(self, text: str) -> datetime:
        if self.time_format:
            try:
                return datetime.strptime(text, self.time_format)  # noqa: DTZ007
            except (ValueError, re.error):
                raise BadCell(f"does not fit time_format={self.time_format!r}") from None
        if self.unit is None and (compact := COMPACT_DATE.fullmatch(text)):
            text = f"{compact[1]}T{compact[2] or '000000'}"
        if NUMBER.fullmatch(text):
            return self._from_number(text)
        if ISO_DATE.match(text):
            with suppress(ValueError):
                return datetime.fromisoformat(text)
        return read_date(text, self.dayfirst)

    def _from_number(self, text: str) -> datetime:
        count = Decimal(text.replace(",", "."))
        unit = self.unit or _likely_unit(text, count)
        if unit == "excel":
            return EXCEL_EPOCH + timedelta(seconds=round(count * 86_400))
        return EPOCH + timedelta(microseconds=round(count * 10**6 / PER_SECOND[unit]))

    def _place(self, local: datetime) -> datetime:
        first, second = (local.replace(tzinfo=self.tz, fold=fold) for fold in (0, 1))
        # Some countries change their clocks at midnight. A bare date still means that day.
        if first.utcoffset() == second.utcoffset() or local.time() == time():
            return first
        if first.timestamp() > second.timestamp():
            raise BadCell(f"never happened in {self.tz}: the clocks went forward. Check tz=")
        if self.repeated_hour is None:
            raise BadCell(
                f"happened twice in {self.tz}: the clocks went back. "
                'Pass repeated_hour="first" or "second"'
            )
        return first if self.repeated_hour == "first" else second


def _likely_unit(text: str, count: Decimal) -> str:
    if ROUNDED.fullmatch(text):
        raise BadCell(
            "looks like a time that a spreadsheet has rounded. "
            'Export it with all its digits, or accept it with unit="s" or unit="ms"'
        )
    for unit, per_second in PER_SECOND.items():
        if LIKELY_SECONDS[0] <= count / per_second < LIKELY_SECONDS[1]:
            return unit
    raise BadCell(
        'is a number of unknown unit. Pass unit="s" or unit="ms" for time since 1970, '
        'unit="excel" for a spreadsheet\'s day numbers, or time_format="%Y" for years'
    )
