"""Boxes, arrows and words on a card, which is white in a light theme and dark in a dark one."""

import base64
import math
from collections.abc import Sequence
from enum import StrEnum
from html import escape
from textwrap import wrap
from typing import Literal

# A phone shows about 340 pixels of this width, so the smallest lettering comes out at 10.
WIDTH = 440
SMALL, NORMAL = 13, 15
_SHOWN_WIDTH = 540

# An SVG image takes its colour scheme from the page that shows it. This keeps each colour's hue.
FOLLOW_THE_THEME = (
    "<style>@media (prefers-color-scheme:dark){.ks-card{filter:invert(.93) hue-rotate(180deg)}}"
    "</style>"
)

Point = tuple[float, float]
Anchor = Literal["start", "middle", "end"]


class Ink(StrEnum):
    BLACK = "#1a1a1a"
    GREY = "#666666"
    BLUE = "#0072b2"
    RED = "#b84a00"
    GREEN = "#00785a"


class Fill(StrEnum):
    """Pale colours, on which every ink can be read."""

    WHITE = "#ffffff"
    GREY = "#eeeeee"
    BLUE = "#d6ebf7"
    ORANGE = "#fce6b8"
    GREEN = "#cdeee2"


class Drawing:
    """An SVG picture, ``WIDTH`` across, that displays itself.

    ``title`` and ``caption`` go above and below the ``height`` that is yours to draw in, where y
    runs down from 0. ``alt`` says in words what the picture shows, with the data in it.
    """

    def __init__(self, title: str, height: float, alt: str, caption: str = "") -> None:
        self.title, self.alt = title, alt
        self._shapes: list[str] = []
        title_lines, caption_lines = wrap(title, 44), wrap(caption, 58)
        self._top = 14 + 19 * len(title_lines)
        self._height = self._top + height + 17 * len(caption_lines) + 10
        for number, line in enumerate(title_lines):
            self.text(10, 18 + 19 * number - self._top, line, anchor="start", bold=True)
        for number, line in enumerate(caption_lines):
            self.label(10, height + 10 + 17 * number, line, "start")

    def text(
        self,
        x: float,
        y: float,
        words: object,
        size: int = NORMAL,
        anchor: Anchor = "middle",
        ink: str = Ink.BLACK,
        bold: bool = False,
        mono: bool = False,
    ) -> None:
        """Write ``words``, centred on ``y``. Each newline starts a line."""
        lines = str(words).splitlines()
        look = ' font-weight="bold"' if bold else ""
        if mono:
            look += ' font-family="Menlo,Consolas,monospace"'
        for number, line in enumerate(lines):
            baseline = y + size * (0.35 + 1.2 * (number - (len(lines) - 1) / 2))
            self._shapes.append(
                f'<text x="{x:.1f}" y="{baseline:.1f}" font-size="{size}" text-anchor="{anchor}" '
                f'fill="{ink}"{look}>{escape(line)}</text>'
            )

    def label(self, x: float, y: float, words: object, anchor: Anchor = "middle") -> None:
        """Small grey text, as for a heading or an axis."""
        self.text(x, y, words, SMALL, anchor, Ink.GREY)

    def box(
        self,
        x: float,
        y: float,
        width: float,
        height: float,
        label: object = "",
        fill: str = Fill.BLUE,
        edge: str = Ink.GREY,
        size: int = NORMAL,
        ink: str = Ink.BLACK,
        bold: bool = False,
        dashed: bool = False,
    ) -> None:
        """A box with its top left corner at ``x``, ``y``, and ``label`` in its middle."""
        self._shapes.append(
            f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" rx="2" '
            f'fill="{fill}" stroke="{edge}"{_dashes(dashed)}/>'
        )
        self.text(x + width / 2, y + height / 2, label, size, ink=ink, bold=bold)

    def dot(
        self, x: float, y: float, radius: float = 5, fill: str = Ink.BLUE, edge: str = "none"
    ) -> None:
        self._shapes.append(
            f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius:g}" fill="{fill}" stroke="{edge}"/>'
        )

    def line(
        self, *points: Point, ink: str = Ink.GREY, weight: float = 1, dashed: bool = False
    ) -> None:
        self._shapes.append(
            f'<polyline points="{_path(points)}" fill="none" stroke="{ink}" '
            f'stroke-width="{weight:g}"{_dashes(dashed)}/>'
        )

    def arrow(
        self, *points: Point, ink: str = Ink.GREY, weight: float = 1.3, dashed: bool = False
    ) -> None:
        """A line through ``points``, with a head on the last."""
        (from_x, from_y), (x, y) = points[-2:]
        length, head = math.hypot(x - from_x, y - from_y) or 1, 5 + 1.5 * weight
        dx, dy = head * (x - from_x) / length, head * (y - from_y) / length
        self.line(*points[:-1], (x - dx, y - dy), ink=ink, weight=weight, dashed=dashed)
        barbs = [(x - dx - dy / 2, y - dy + dx / 2), (x - dx + dy / 2, y - dy - dx / 2)]
        self._shapes.append(f'<polygon points="{_path([(x, y), *barbs])}" fill="{ink}"/>')

    @property
    def svg(self) -> str:
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {self._height:g}" '
            f'width="{WIDTH}" height="{self._height:g}" role="img" aria-label="{escape(self.alt)}" '
            f'class="ks-card" font-family="Helvetica,Arial,sans-serif">{FOLLOW_THE_THEME}'
            '<rect width="100%" height="100%" fill="#fff"/>'
            f'<g transform="translate(0 {self._top})">{"".join(self._shapes)}</g></svg>'
        )

    def _repr_html_(self) -> str:
        # As an image, since JupyterLab strips inline SVG from a notebook that it has not signed.
        source = "data:image/svg+xml;base64," + base64.b64encode(self.svg.encode()).decode()
        return (
            f'<img alt="{escape(self.alt)}" width="{_SHOWN_WIDTH}" style="max-width:100%" '
            f'src="{source}">'
        )

    def _repr_svg_(self) -> tuple[str, dict[str, str]]:
        return self.svg, {"alt": self.alt}

    def __repr__(self) -> str:
        return f"Diagram: {self.title}. {self.alt}"


def clip(text: object, letters: int) -> str:
    """``text``, cut short if it would not fit where it is going."""
    whole = str(text)
    return whole if len(whole) <= letters else whole[: letters - 1] + "…"


def _path(points: Sequence[Point]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)


def _dashes(dashed: bool) -> str:
    return ' stroke-dasharray="4 3"' if dashed else ""
