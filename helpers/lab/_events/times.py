"""Turning a column of cells into moments in UTC."""

import re
from dataclasses import dataclass
from datetime import tzinfo

import numpy as np
import pandas as pd

from helpers.lab._events.cells import BadCell, BadFile, Causes, plain, quote_first
from helpers.lab._events.layouts import NO_DATE, TIME_OF_DAY, TimeLayout, find_dayfirst, find_layout

PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
UNITS = (*PER_SECOND, "excel")
EXCEL_DAY_OF_1970 = 25_569
# From 1980 to 2100, no number makes sense in two units.
LIKELY_SECONDS = (315_532_800, 4_102_444_800)
POSSIBLE_SECONDS = (-62_135_596_800, 253_402_300_800)  # the years 1 to 9999
FAR_FUTURE_SECONDS = 1_900_000_000  # in 2030
# Each layout, and what one year adds to a number in that layout.
COMPACT_DATES = {"%Y%m%d": 10**4, "%Y%m%d%H%M": 10**8, "%Y%m%d%H%M%S": 10**10}
NUMBER = re.compile(r"-?\d{1,20}([.,]\d+)?([eE]\+?\d\d?)?", re.ASCII)
ROUNDED = re.compile(r"\d([.,]\d{1,5})?[eE].*")  # A spreadsheet shows six digits, and saves that.
DOTTED_HALF = re.compile(r"(?<![a-z])([ap])\.?m\b\.?", re.IGNORECASE)
NOT_REAL = "is not a real date and time"
NO_TIME = np.datetime64("NaT", "us")


def has_year(time_format: str) -> bool:
    return re.search("%[YyGcx]", time_format.replace("%%", "")) is not None


def holds_times_of_day(cells: pd.Series) -> bool:
    return any(TIME_OF_DAY.fullmatch(plain(text)) for text in cells.head(100))


def join(dates: pd.Series, clocks: pd.Series, clock_format: str | None) -> pd.Series:
    """A date and a time of day as one cell, which is empty if either is."""
    days = {text: re.sub(r"[T ]00:00(:00(\.0+)?)?$", "", plain(text)) for text in dates.unique()}
    hours = {text: plain(text) for text in clocks.unique()}
    if clock_format:
        read = _parse(np.array([*hours.values()], object), TimeLayout(clock_format, zoned=False))
        for text, moment in zip(hours, read, strict=True):
            hours[text] = hours[text] if np.isnat(moment) else str(moment).partition("T")[2]
    pairs = zip(map(days.get, dates.to_numpy()), map(hours.get, clocks.to_numpy()), strict=True)
    return pd.Series([day and hour and f"{day} {hour}" for day, hour in pairs], dates.index, object)


@dataclass(frozen=True)
class TimeReader:
    """Each method gives moments in UTC, with NaT for a bad cell, and adds the causes."""

    tz: tzinfo
    dayfirst: bool | None
    unit: str | None
    time_format: str | None
    repeated_hour: str | None

    def __call__(self, cells: pd.Series, causes: Causes) -> np.ndarray:
        if cells.dtype.kind == "M":
            causes.update(dict.fromkeys(cells.index[cells.isna()], "is empty"))
            moments = cells.to_numpy("M8[us]")
            return moments if cells.dt.tz else self._to_utc(moments, cells.index, causes)
        if cells.dtype.kind in "if" and not self.time_format:
            return self._numbers(cells, causes)
        texts = [plain(str(cell)) for cell in cells.to_numpy()]
        return self._texts(pd.Series(texts, cells.index, object), causes)

    def _texts(self, texts: pd.Series, causes: Causes) -> np.ndarray:
        """Read all the cells that are like the first unread one, until none is left."""
        dayfirst = self.dayfirst
        if dayfirst is None:
            dayfirst = not self.time_format and find_dayfirst(texts)
        cells, lines = texts.to_numpy(), texts.index
        moments = np.full(len(cells), NO_TIME)
        unread = np.ones(len(cells), bool)
        tried, first = set(), 0
        while first < len(cells) and unread[first := first + int(unread[first:].argmax())]:
            text = cells[first]
            try:
                if not self.time_format and NUMBER.fullmatch(text):
                    alike = np.fromiter((bool(NUMBER.fullmatch(cell)) for cell in cells), bool)
                    moments[alike], unread[alike] = self._numerals(texts[alike], causes), False
                    continue
                layout = self._layout(text, dayfirst)
                if layout not in tried:
                    tried.add(layout)
                    rest = np.flatnonzero(unread)
                    read = _parse(cells[rest], layout)
                    unread[rest] = np.isnat(read)
                    moments[rest] = (
                        read if layout.zoned else self._to_utc(read, lines[rest], causes)
                    )
                if unread[first]:
                    raise BadCell(self._misfit(text, dayfirst))
            except BadCell as error:
                causes[lines[first]], unread[first] = str(error), False
        return moments

    def _layout(self, text: str, dayfirst: bool) -> TimeLayout:
        if not self.time_format:
            return find_layout(text, dayfirst)
        if not has_year(self.time_format):
            raise BadCell(f"cannot be read by a time_format with no year: it {NO_DATE}")
        return TimeLayout(self.time_format, zoned="%z" in self.time_format.lower())

    def _misfit(self, text: str, dayfirst: bool) -> str:
        if self.time_format:
            return f"does not fit time_format={self.time_format!r}"
        matters = find_layout(text, dayfirst) != find_layout(text, not dayfirst)
        return NOT_REAL + (f", with dayfirst={dayfirst}" if matters else "")

    def _numerals(self, texts: pd.Series, causes: Causes) -> np.ndarray:
        moments = self._numbers(pd.to_numeric(texts.str.replace(",", ".")), causes)
        if self.unit is None:
            for line in texts.index[texts.str.fullmatch(ROUNDED)]:
                causes[line] = (
                    "looks like a time that a spreadsheet has rounded. "
                    'Export it with all its digits, or accept it with unit="s" or unit="ms"'
                )
        return moments

    def _numbers(self, cells: pd.Series, causes: Causes) -> np.ndarray:
        counts, lines = cells.to_numpy("int64" if cells.dtype.kind == "i" else float), cells.index
        if self.unit == "excel":
            counts = np.round((counts - EXCEL_DAY_OF_1970) * 86_400.0)
        moments = np.full(len(counts), NO_TIME)
        low, high = POSSIBLE_SECONDS if self.unit else LIKELY_SECONDS
        units = ["s" if self.unit == "excel" else self.unit] if self.unit else list(PER_SECOND)
        for unit in units:
            fits = (counts >= low * PER_SECOND[unit]) & (counts < high * PER_SECOND[unit])
            read = pd.to_datetime(counts[fits], unit=unit)
            moments[fits] = read.round("us") if counts.dtype.kind == "f" else read
            if self.unit is None:
                _refuse_if_they_could_be_dates(moments[fits], cells[fits])
        cause = "is outside the years 1 to 9999. Check unit="
        if self.unit is None:
            cause = (
                'is a number of unknown unit. Pass unit="s" or unit="ms" for time since 1970, '
                'unit="excel" for a spreadsheet\'s day numbers, or time_format="%Y" for years'
            )
            for layout, year in COMPACT_DATES.items():
                fits = (counts >= 1800 * year) & (counts < 2100 * year)
                read = _parse(counts[fits].astype("int64").astype(str), TimeLayout(layout, False))
                causes.update(dict.fromkeys(lines[fits][np.isnat(read)], NOT_REAL))
                moments[fits] = self._to_utc(read, lines[fits], causes)
        for line in lines[np.isnat(moments)]:
            causes.setdefault(line, cause)
        # A spreadsheet's days have no time zone.
        return self._to_utc(moments, lines, causes) if self.unit == "excel" else moments

    def _to_utc(self, local: np.ndarray, lines: pd.Index, causes: Causes) -> np.ndarray:
        if str(self.tz) == "UTC":
            return local
        # No zone can place the calendar's very ends, which some programs write for "never".
        extreme = (local < np.datetime64("0001-01-03")) | (local > np.datetime64("9999-12-29"))
        causes.update(dict.fromkeys(lines[extreme], f"is too far off to place in {self.tz}"))
        times = pd.DatetimeIndex(np.where(extreme, NO_TIME, local))
        placed = times.tz_localize(self.tz, ambiguous="NaT", nonexistent="NaT")
        if not placed.hasnans:
            return placed.to_numpy("M8[us]", copy=True)
        first = np.full(len(times), self.repeated_hour != "second")
        forced = times.tz_localize(self.tz, ambiguous=first, nonexistent="shift_forward")
        # Some countries change their clocks at midnight. A bare date still means that day.
        doubtful = placed.isna() & times.notna() & (times != times.normalize())
        skipped = doubtful & (forced.tz_localize(None) != times)
        if self.repeated_hour is None:
            cause = f"happened twice in {self.tz}: the clocks went back. "
            cause += 'Pass repeated_hour="first" or "second"'
            causes.update(dict.fromkeys(lines[doubtful], cause))
        cause = f"never happened in {self.tz}: the clocks went forward. Check tz="
        causes.update(dict.fromkeys(lines[skipped], cause))
        return forced.to_numpy("M8[us]", copy=True)


def _refuse_if_they_could_be_dates(moments: np.ndarray, cells: pd.Series) -> None:
    """2024030110 is an hour of 1 March 2024, and also a second of 2034."""
    seconds = moments.astype("M8[s]").astype("int64")
    if not len(seconds) or seconds.min() < FAR_FUTURE_SECONDS:
        return
    digits = np.unique(seconds).astype(str)
    for layout in ("%Y%m%d%H", "%y%m%d%H%M"):
        if not np.isnat(_parse(digits, TimeLayout(layout, zoned=False))).any():
            raise BadFile(
                f", {quote_first(cells)} is ambiguous. It could be a date and a time "
                f'(pass time_format="{layout}"), or a count since 1970 (pass unit=).'
            )


def _parse(cells: np.ndarray, layout: TimeLayout) -> np.ndarray:
    """What each cell says, as if in UTC, or NaT if it does not fit."""
    cells = np.where((cells == "now") | (cells == "today"), "", cells)  # pandas would read these
    cells = cells + layout.ending if layout.ending else cells
    if "%p" in layout.format:  # It reads pm, but not p.m.
        cells = np.array([DOTTED_HALF.sub(r"\1m", cell) for cell in cells], object)
    try:
        read = pd.to_datetime(cells, format=layout.format, utc=True, errors="coerce", cache=False)
    except (ValueError, re.error) as error:
        raise BadFile(f": time_format={layout.format!r} is not a layout ({error})") from None
    return read.to_numpy("M8[us]", copy=True)
