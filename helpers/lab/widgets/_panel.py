"""The frame of every widget: some controls, and a view that is redrawn when one of them moves."""

import re
from collections.abc import Callable, Sequence
from html import escape
from typing import Any

import ipywidgets

from helpers.lab._connect import when_emptied
from helpers.lab.widgets._static import StaticBox

_EMPTIED = (
    '<p role="status">The database has been emptied since this was drawn, because a sitting has '
    "begun. To use the controls again, run this sitting from its first cell.</p>"
)


class Panel(StaticBox):
    """Shows the HTML that ``draw()`` returns. ``draw`` must escape users' text, as ``table`` does.

    A button's own ``on_click`` handlers, added before this, run before the view is redrawn.
    A panel that ``uses_redis`` loses its controls when ``connect`` empties the database.
    """

    children: Sequence[Any]

    def __init__(
        self, title: str, controls: Sequence[Any], draw: Callable[[], str], uses_redis: bool = False
    ) -> None:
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
        remark = "<em>(a still picture: run this cell to use the controls)</em>"
        self.refusal = ipywidgets.HTML()
        shown = [self._typeable(control) for control in controls]
        super().__init__(
            [
                ipywidgets.HTML(heading),
                ipywidgets.HBox(shown, layout={"flex_flow": "row wrap", "grid_gap": "2px 12px"}),
                self.refusal,
                self.view,
            ],
            html=f"<p>{heading} {remark}</p>{self.view.value}",
            text=f"Widget: {title}",
            css_class="ks-widget",
        )
        if uses_redis:
            when_emptied.append(self._remove_controls)

    def _remove_controls(self) -> None:
        """They would show an empty database, and write into another sitting's keys."""
        heading, *_, styles = self.children
        self.children = [heading, ipywidgets.HTML(_EMPTIED), self.view, styles]
        self.remove_class("ks-widget")

    def redraw(self, _event: object = None) -> None:
        try:
            self.view.value = self._draw()
        except Exception as error:  # Jupyter would hide it in the log console
            self.view.value = f"<p><b>{type(error).__name__}:</b> {escape(str(error))}</p>"

    def _typeable(self, control: Any) -> Any:
        """Give a slider a text box, because its own readout ignores or changes what is typed."""
        if not isinstance(control, ipywidgets.IntSlider | ipywidgets.SelectionSlider):
            return control
        typed = ipywidgets.Text(_label(control), continuous_update=False).add_class("ks-typed")
        typed.layout.width = "6.5em"

        def on_typed(change: Any) -> None:
            try:
                control.value = _value(control, change.new.strip())
            except ValueError as error:
                typed.value = _label(control)
                self.refusal.value = f'<b role="alert">{escape(str(error))}</b>'
            else:
                self.refusal.value = ""

        typed.observe(on_typed, names="value")
        control.observe(lambda _: setattr(typed, "value", _label(control)), names="value")
        control.readout = False
        return ipywidgets.HBox([control, typed])


def button(label: str, action: Callable[[], object], width: str = "auto") -> ipywidgets.Button:
    made = ipywidgets.Button(description=label, layout={"width": width})
    made.on_click(lambda _: action())
    return made


def _label(control: Any) -> str:
    if isinstance(control, ipywidgets.SelectionSlider):
        return str(control._options_labels[control.index])
    return str(control.value)


def _value(control: Any, text: str) -> Any:
    """The value of ``control`` that ``text`` stands for. A ValueError is for the learner."""
    if isinstance(control, ipywidgets.SelectionSlider):
        labels = control._options_labels
        for label, value in zip(labels, control._options_values, strict=True):
            if _plain(label) == _plain(text):
                return value
        wanted = f"one of its steps, from {labels[0]} to {labels[-1]}"
    else:
        if _plain(text).isdecimal() and control.min <= int(_plain(text)) <= control.max:
            return int(_plain(text))
        wanted = f"a whole number from {control.min} to {control.max}"
    raise ValueError(f"“{control.description}” takes {wanted}, so “{text}” was not used.")


def _plain(text: str) -> str:
    """So that 9:05 means 09:05, and 1,000 means 1000."""
    return re.sub(r"[ ,]|^0+(?=\d)", "", text.casefold())
