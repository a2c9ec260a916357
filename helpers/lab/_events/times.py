"""Turning a column of cells into moments in UTC."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, time, tzinfo

import numpy as np
import pandas as pd

from helpers.lab._events.cells import BadCell, BadFile, Causes, plain
from helpers.lab._events.layouts import NO_DATE, TIME_OF_DAY, TimeLayout, find_dayfirst, find_layout

PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
UNITS = (*PER_SECOND, "excel")
EXCEL_DAY_OF_1970 = 25_569
# From 1980 to 2100, no number makes sense in two units.
LIKELY_SECONDS = (315_532_800, 4_102_444_800)
POSSIBLE_SECONDS = (-62_135_596_800, 253_402_300_800)  # the years 1 to 9999
COMPACT_DATES = {"%Y%m%d": 10**4, "%Y%m%d%H%M%S": 10**10}  # and the worth of a year in each
NUMBER = re.compile(r"-?\d{1,20}([.,]\d+)?([eE]\+?\d\d?)?", re.ASCII)
ROUNDED = re.compile(r"\d([.,]\d{1,5})?[eE].*")  # A spreadsheet shows six digits, and saves that.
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
    place: str

    def __call__(self, cells: pd.Series, causes: Causes) -> np.ndarray:
        if cells.dtype.kind == "M":
            causes.update(dict.fromkeys(cells.index[cells.isna()], "is empty"))
            if cells.dt.tz is None:
                return self._to_utc(cells.to_numpy("M8[us]"), cells.index, causes)
            return cells.dt.tz_convert(None).to_numpy("M8[us]")
        if cells.dtype.kind in "if" and not self.time_format:
            return self._numbers(cells.astype(f"{cells.dtype.kind}8"), causes)
        texts = [plain(str(cell)) for cell in cells.to_numpy()]
        return self._texts(pd.Series(texts, cells.index, object), causes)

    def _texts(self, texts: pd.Series, causes: Causes) -> np.ndarray:
        """Read all the cells that are like the first unread one, until none is left."""
        dayfirst = self.dayfirst
        if dayfirst is None:
            dayfirst = not self.time_format and find_dayfirst(texts, self.place)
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
        counts = pd.to_numeric(texts.str.replace(",", "."))
        moments = self._numbers(counts if counts.dtype == "int64" else counts.astype(float), causes)
        if self.unit is None:
            for line in texts.index[texts.str.fullmatch(ROUNDED)]:
                causes[line] = (
                    "looks like a time that a spreadsheet has rounded. "
                    'Export it with all its digits, or accept it with unit="s" or unit="ms"'
                )
        return moments

    def _numbers(self, cells: pd.Series, causes: Causes) -> np.ndarray:
        counts, lines = cells.to_numpy(), cells.index
        if self.unit == "excel":
            counts = np.round((counts - EXCEL_DAY_OF_1970) * 86_400.0)
        moments = np.full(len(counts), NO_TIME)
        low, high = POSSIBLE_SECONDS if self.unit else LIKELY_SECONDS
        for per in [PER_SECOND.get(self.unit, 1)] if self.unit else PER_SECOND.values():
            fits = (counts >= low * per) & (counts < high * per)
            moments[fits] = _microseconds(counts[fits], per).view("M8[us]")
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
        # No zone can place the calendar's very ends, which some programs write for "never".
        extreme = (local < np.datetime64("0001-01-03")) | (local > np.datetime64("9999-12-29"))
        if extreme.any() and str(self.tz) != "UTC":
            causes.update(dict.fromkeys(lines[extreme], f"is too far off to place in {self.tz}"))
            local = np.where(extreme, NO_TIME, local)
        placed = pd.DatetimeIndex(local).tz_localize(self.tz, ambiguous="NaT", nonexistent="NaT")
        moments = placed.tz_convert(None).to_numpy("M8[us]", copy=True)
        for index in np.flatnonzero(np.isnat(moments) & ~np.isnat(local)):
            try:
                moment = self._at_a_change_of_clocks(local[index].item())
                moments[index] = moment.astimezone(UTC).replace(tzinfo=None)
            except BadCell as error:
                causes[lines[index]] = str(error)
        return moments

    def _at_a_change_of_clocks(self, local: datetime) -> datetime:
        first, second = (local.replace(tzinfo=self.tz, fold=fold) for fold in (0, 1))
        # Some countries change their clocks at midnight. A bare date still means that day.
        if local.time() == time():
            return first
        if first.timestamp() > second.timestamp():
            raise BadCell(f"never happened in {self.tz}: the clocks went forward. Check tz=")
        if self.repeated_hour is None:
            raise BadCell(
                f"happened twice in {self.tz}: the clocks went back. "
                'Pass repeated_hour="first" or "second"'
            )
        return first if self.repeated_hour == "first" else second


def _microseconds(counts: np.ndarray, per_second: int) -> np.ndarray:
    if counts.dtype.kind == "f":
        return np.round(counts * (10**6 / per_second)).astype("int64")
    return counts // 1000 if per_second > 10**6 else counts * (10**6 // per_second)


def _parse(cells: np.ndarray, layout: TimeLayout) -> np.ndarray:
    """What each cell says, as if in UTC, or NaT if it does not fit."""
    cells = np.where((cells == "now") | (cells == "today"), "", cells)  # pandas would read these
    cells = cells + layout.ending if layout.ending else cells
    try:
        read = pd.to_datetime(cells, format=layout.format, utc=True, errors="coerce", cache=False)
    except (ValueError, re.error) as error:
        raise BadFile(f": time_format={layout.format!r} is not a layout ({error})") from None
    moments = read.tz_convert(None).to_numpy("M8[us]", copy=True)
    if layout.half:
        local = moments
        if "%z" in layout.format:  # The hour that was written is not the hour in UTC.
            bare = layout.format.partition("%z")[0]
            local = pd.to_datetime(cells, format=bare, exact=False, errors="coerce")
        hours = np.nan_to_num(pd.DatetimeIndex(local).hour.to_numpy()).astype("int64")
        moments += (hours % 12 + (12 if layout.half == "p" else 0) - hours).astype("m8[h]")
        moments[hours > 12] = NO_TIME
    return moments
