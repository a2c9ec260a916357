"""The frame of every widget: some controls, and a view that is redrawn when one of them moves."""

from collections.abc import Callable, Sequence
from html import escape
from typing import Any

import ipywidgets

from helpers.lab.widgets._static import StaticBox


class Panel(StaticBox):
    """Shows the HTML that ``draw()`` returns. ``draw`` must escape users' text, as ``table`` does.

    A button's own ``on_click`` handlers, added before this, run before the view is redrawn.
    """

    def __init__(self, title: str, controls: Sequence[Any], draw: Callable[[], str]) -> None:
        self.controls, self._draw = list(controls), draw
        self.view = ipywidgets.HTML(draw())
        self.view.add_class("ks-view")
        for control in controls:
            if isinstance(control, ipywidgets.Button):
                control.on_click(self.redraw)
            else:
                control.style.description_width = "initial"
                control.observe(self.redraw, names="value")
        heading = f"<b>{escape(title)}</b>"
        remark = "<em>(a still picture: run the notebook to use the controls)</em>"
        super().__init__(
            [
                ipywidgets.HTML(heading),
                ipywidgets.HBox(controls, layout={"flex_flow": "row wrap", "grid_gap": "2px 12px"}),
                self.view,
            ],
            html=f"<p>{heading} {remark}</p>{self.view.value}",
            text=f"Widget: {title}",
            css_class="ks-widget",
        )

    def redraw(self, _event: object = None) -> None:
        try:
            self.view.value = self._draw()
        except Exception as error:  # Jupyter would hide it in the log console
            self.view.value = f"<p><b>{type(error).__name__}:</b> {escape(str(error))}</p>"
