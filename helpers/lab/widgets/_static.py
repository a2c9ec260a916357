"""A box of widgets that has something to show to readers with no kernel."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets


class _KeysAndStyles(anywidget.AnyWidget):
    """Shows nothing. It loads the key handlers and the styles for the box that it is in."""

    _esm = Path(__file__).with_name("keys.js").read_text(encoding="utf-8")
    _css = Path(__file__).with_name("frame.css").read_text(encoding="utf-8")


class StaticBox(ipywidgets.VBox):
    """JupyterLab shows the live children. GitHub, the site and nbval get ``html`` or ``text``."""

    def __init__(self, children: Sequence[Any], html: str, text: str, css_class: str) -> None:
        frame = {"border_left": "4px solid #56b4e9", "padding": "6px 12px", "max_width": "860px"}
        super().__init__([*children, _KeysAndStyles()], layout=frame)
        self._still = {"text/html": html, "text/plain": text}
        self.add_class("ks-frame").add_class(css_class)

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, Any]:
        return {**super()._repr_mimebundle_(**kwargs), **self._still}
