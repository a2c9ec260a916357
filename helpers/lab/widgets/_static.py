"""A box of widgets that has something to show to readers with no kernel."""

from collections.abc import Sequence
from typing import Any

import ipywidgets


class StaticBox(ipywidgets.VBox):
    """JupyterLab shows the live children. GitHub, the site and nbval get ``html`` or ``text``."""

    def __init__(self, children: Sequence[Any], html: str, text: str, css_class: str) -> None:
        frame = {"border_left": "4px solid #56b4e9", "padding": "6px 12px", "max_width": "860px"}
        super().__init__(children, layout=frame)
        self._still = {"text/html": html, "text/plain": text}
        self.add_class(css_class)

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, Any]:
        return {**super()._repr_mimebundle_(**kwargs), **self._still}
