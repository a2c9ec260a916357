"""A finished plot, in the forms that JupyterLab, GitHub and a screen reader need."""

import base64
import io
from html import escape
from typing import Any

from PIL import Image

DPI = 125


class Picture:
    """The figure that ``axes`` belong to, as a PNG with ``alt`` text. It displays itself."""

    def __init__(self, axes: Any, alt: str) -> None:
        self.alt = alt
        self._title = " ".join(axes.figure.get_suptitle().splitlines()) or axes.get_title(
            loc="left"
        )
        drawn, small = io.BytesIO(), io.BytesIO()
        axes.figure.savefig(drawn, format="png", dpi=DPI, facecolor="white")
        # A palette makes the file a third of the size, and notebooks are saved with their plots.
        image = Image.open(drawn).convert("RGB").quantize(128, Image.Quantize.MAXCOVERAGE)
        image.save(small, format="png")
        self.png = small.getvalue()

    def _repr_html_(self) -> str:
        # JupyterLab gives a bare image/png no alt text.
        source = "data:image/png;base64," + base64.b64encode(self.png).decode()
        return f'<img alt="{escape(self.alt)}" style="max-width:100%" src="{source}">'

    def _repr_png_(self) -> tuple[bytes, dict[str, str]]:
        return self.png, {"alt": self.alt}

    def __repr__(self) -> str:
        return f"Plot: {self._title}. {self.alt}"
