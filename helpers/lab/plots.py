"""The lessons' plots. Each has a title that states its finding, labelled axes and alt text.

Without ``alt``, the alt text is made from the data. A plot follows a light or dark theme. Series
differ in dash or hatching as well as in colour.
"""

import base64
import io
import math
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from itertools import cycle
from textwrap import fill
from typing import Any
from urllib.parse import quote

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter
from PIL import Image

from helpers.lab.diagrams._drawing import FOLLOW_THE_THEME

__all__ = ["COLOURS", "Picture", "bars", "canvas", "heatmap", "histogram", "lines"]

# Okabe and Ito's palette, which people with colour blindness can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
# Inches. Any wider, and the lettering is too small once a phone has shrunk the picture to fit.
_WIDTH = 5.0
_DPI = 125
_TITLE_LETTERS = 49
_MOST_LABELS = 16
_MOST_DESCRIBED = 8
_DASHES = ("-", "--", "-.", ":")
_HATCHES = ("", "//", "..", "xx")


class Picture:
    """The figure that ``axes`` belong to, as a PNG with ``alt`` text. It displays itself."""

    def __init__(self, axes: Any, alt: str) -> None:
        self.alt = alt
        self._title = " ".join(axes.figure.get_suptitle().splitlines()) or axes.get_title(
            loc="left"
        )
        drawn, small = io.BytesIO(), io.BytesIO()
        axes.figure.savefig(drawn, format="png", dpi=_DPI, facecolor="white")
        # A palette makes the file a third of the size, and notebooks are saved with their plots.
        image = Image.open(drawn).convert("RGB").quantize(128, Image.Quantize.MAXCOVERAGE)
        image.save(small, format="png")
        self.png, self._size = small.getvalue(), image.size

    def _repr_html_(self) -> str:
        # JupyterLab gives a bare image/png no alt text, and only an SVG can follow the theme.
        png = "data:image/png;base64," + base64.b64encode(self.png).decode()
        width, height = self._size
        svg = (
            f"<svg xmlns='http://www.w3.org/2000/svg' class='ks-card' width='{width}' "
            f"height='{height}' viewBox='0 0 {width} {height}'>{FOLLOW_THE_THEME}"
            f"<image width='{width}' height='{height}' href='{png}'/></svg>"
        )
        source = "data:image/svg+xml," + quote(svg, safe="/:;,+='")
        return f'<img alt="{escape(self.alt)}" style="max-width:100%" src="{source}">'

    def _repr_png_(self) -> tuple[bytes, dict[str, str]]:
        return self.png, {"alt": self.alt}

    def __repr__(self) -> str:
        return f"Plot: {self._title}. {self.alt}"


_PLAIN_NUMBERS = "{:,.10g}".format

Numbers = Iterable[float]
Marks = Mapping[str, float]


def canvas(title: str, xlabel: str, ylabel: str, height: float = 3.6) -> Axes:
    """Empty axes in the course's style. Draw on them, then show ``Picture(axes, alt)``."""
    axes = Figure(figsize=(_WIDTH, height), layout="constrained").subplots()
    axes.figure.suptitle(
        fill(title, _TITLE_LETTERS), x=0.015, ha="left", size=11, weight="bold", parse_math=False
    )
    xlabel, ylabel = fill(xlabel, _TITLE_LETTERS), fill(ylabel, round(height * 10))
    axes.set(xlabel=xlabel, ylabel=ylabel, axisbelow=True)
    axes.set_prop_cycle(color=COLOURS)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", color="#e4e4e4")
    return axes


def lines(
    x: Iterable[Any],
    series: Mapping[str, Numbers],
    *,
    title: str,
    xlabel: str,
    ylabel: str,
    alt: str = "",
    log: str = "",
    marks: Marks | None = None,
) -> Picture:
    """A line per series. ``log`` is "x", "y" or "xy"; ``marks`` are labelled horizontal rules."""
    axes, x = canvas(title, xlabel, ylabel), list(x)
    columns = {label: list(values) for label, values in series.items()}
    for (label, values), dash in zip(columns.items(), cycle(_DASHES)):
        axes.plot(x, values, dash, label=label, marker="o" if len(x) <= 15 else "")
    for (label, level), dash in zip((marks or {}).items(), cycle(reversed(_DASHES))):
        axes.axhline(level, color="black", linestyle=dash, linewidth=1, label=label)
    if "x" in log:
        axes.set_xscale("log")
    if isinstance(x[0], int | float | np.number):
        _plain_numbers(axes.xaxis)
    if "y" in log:
        axes.set_yscale("log")
    elif axes.dataLim.y0 >= 0:
        axes.set_ylim(0, axes.get_ylim()[1] * 1.04)
    return _finish(axes, alt or f"Lines of {ylabel} by {xlabel}. {_describe(x, columns)}")


def bars(
    labels: Iterable[object],
    series: Mapping[str, Numbers],
    *,
    title: str,
    xlabel: str,
    ylabel: str,
    alt: str = "",
    log: bool = False,
) -> Picture:
    """A group of bars per label, with a bar per series."""
    axes, names = canvas(title, xlabel, ylabel), [str(label) for label in labels]
    width = 0.8 / len(series)
    columns = {label: list(values) for label, values in series.items()}
    for i, ((label, values), hatch) in enumerate(zip(columns.items(), cycle(_HATCHES))):
        places = np.arange(len(names)) - 0.4 + width * (i + 0.5)
        drawn = axes.bar(places, values, width, label=label, hatch=hatch, ec="white", log=log)
        if len(names) * len(series) <= 12:
            axes.bar_label(drawn, fmt=_PLAIN_NUMBERS, fontsize=9)
    crowded = len(names) * max(map(len, names), default=0) > 48
    slant: dict[str, Any] = {"rotation": 35, "ha": "right"} if crowded else {}
    every = math.ceil(len(names) / _MOST_LABELS)
    axes.set_xticks(range(0, len(names), every), names[::every], parse_math=False, **slant)
    axes.margins(y=0.12)
    return _finish(axes, alt or f"Bars of {ylabel} by {xlabel}. {_describe(names, columns)}")


def histogram(
    values: Numbers,
    *,
    title: str,
    xlabel: str,
    ylabel: str,
    alt: str = "",
    bins: int | Sequence[float] = 30,
    marks: Marks | None = None,
) -> Picture:
    """How often each value occurs. ``marks`` are labelled vertical rules."""
    axes = canvas(title, xlabel, ylabel)
    counts, edges, _ = axes.hist(list(values), bins=bins, edgecolor="white")
    alt = alt or f"A histogram of {xlabel}. {_describe(list(edges), {ylabel: list(counts)})}"
    for (label, place), dash in zip((marks or {}).items(), cycle(_DASHES[1:])):
        axes.axvline(place, color="black", linestyle=dash, linewidth=1.3, label=label)
    _plain_numbers(axes.xaxis)
    return _finish(axes, alt, legend=bool(marks))


def heatmap(
    frame: Any, *, title: str, xlabel: str, ylabel: str, alt: str = "", fmt: str = "{:.0f}"
) -> Picture:
    """A DataFrame as shaded cells, each with its value written in by ``fmt``."""
    axes = canvas(title, xlabel, ylabel, height=1.6 + 0.32 * len(frame))
    values = frame.to_numpy(dtype=float, na_value=np.nan)
    axes.imshow(values, cmap="Blues", aspect="auto", vmin=0)
    for (row, column), value in np.ndenumerate(values):
        if not np.isnan(value):
            ink = "white" if value > 0.6 * np.nanmax(values) else "black"
            axes.text(column, row, fmt.format(value), ha="center", va="center", color=ink, size=9)
    axes.set_xticks(range(values.shape[1]), map(str, frame.columns), parse_math=False)
    axes.set_yticks(range(values.shape[0]), map(str, frame.index), parse_math=False)
    axes.grid(visible=False)
    rows = {str(name): list(row) for name, row in zip(frame.index, values, strict=True)}
    described = _describe(list(frame.columns), rows)
    return Picture(axes, alt or f"A table of {ylabel} by {xlabel}. {described}")


def _describe(x: Sequence[Any], series: Mapping[str, Sequence[Any]]) -> str:
    """Alt text: each value of a short series, or the ends and extremes of a long one."""
    sentences = []
    for label, values in series.items():
        shown = [i for i, value in enumerate(values) if np.isfinite(value)]
        if len(shown) > _MOST_DESCRIBED:
            lowest, highest = min(shown, key=values.__getitem__), max(shown, key=values.__getitem__)
            shown = sorted({shown[0], lowest, highest, shown[-1]})
        points = [f"{_short(values[i])} at {_short(x[i])}" for i in shown]
        sentences.append(f"{label}: {'; '.join(points) or 'no values'}.")
    return " ".join(sentences)


def _short(value: Any) -> str:
    if isinstance(value, float | np.floating):
        number = float(value)
        return _PLAIN_NUMBERS(round(number) if abs(number) >= 1000 else float(f"{number:.4g}"))
    return f"{value:,}" if isinstance(value, int | np.integer) else str(value)


def _plain_numbers(axis: Any) -> None:
    axis.set_major_formatter(FuncFormatter(lambda value, _: _PLAIN_NUMBERS(value)))
    axis.set_minor_formatter(NullFormatter())


def _finish(axes: Axes, alt: str, legend: bool = False) -> Picture:
    _plain_numbers(axes.yaxis)
    labels = axes.get_legend_handles_labels()[1]
    if legend or len(labels) > 1:
        columns = max(1, min(len(labels), 60 // (max(map(len, labels)) + 7)))
        axes.figure.legend(loc="outside lower center", ncols=columns, frameon=False)
    return Picture(axes, alt)
