"""Predict-then-reveal questions. The answer comes from the experiment, never from the question."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

import ipywidgets
from IPython.display import display

from helpers.lab.widgets._static import StaticBox


class Prediction:
    """A question that has been asked. ``choice`` is the label picked so far, or None."""

    def __init__(self, question: str, outcomes: Mapping[str, Any]) -> None:
        self.choice: str | None = None
        self._outcomes = outcomes
        self._note = ipywidgets.HTML("<em>Pick one, then run the experiment below.</em>")
        self._buttons = [self._button(label) for label in outcomes]
        heading = f"<b>Predict:</b> {escape(question)}"
        choices = "".join(f"<li>{escape(label)}</li>" for label in outcomes)
        self._box = StaticBox(
            [
                ipywidgets.HTML(f'<div style="line-height:1.5">{heading}</div>'),
                ipywidgets.HBox(self._buttons, layout={"flex_flow": "row wrap"}),
                self._note,
            ],
            html=f"<p>{heading}</p><ul>{choices}</ul>",
            text=f"Predict: {question} ({' / '.join(outcomes)})",
            css_class="ks-predict",
        )

    def choose(self, label: str) -> None:
        """Pick a choice by its label, as a click on its button does."""
        if label not in self._outcomes:
            raise ValueError(f"label must be one of {list(self._outcomes)}, not {label!r}")
        self.choice = label
        for button in self._buttons:
            button.button_style = "primary" if button.description == label else ""
        self._note.value = f"You predicted <b>{escape(label)}</b>. Now run the experiment."

    def reveal(self, result: Any) -> None:
        """Say which choice the experiment's ``result`` bears out, and whether it was yours."""
        true = [label for label, outcome in self._outcomes.items() if _fits(outcome, result)]
        if len(true) != 1:
            raise ValueError(
                f"the result {result!r} fits {len(true)} of the choices {list(self._outcomes)}. "
                "If you changed or skipped a cell above, run the lesson again from the top."
            )
        print(f"The experiment says: {true[0]}")
        if self.choice == true[0]:
            print("You predicted it.")
        elif self.choice is not None:
            print(f"You predicted: {self.choice}. Read on to see why not.")

    def _button(self, label: str) -> ipywidgets.Button:
        button = ipywidgets.Button(description=label, layout={"width": "auto", "min_width": "5em"})
        button.on_click(lambda _: self.choose(label))
        return button


def predict(question: str, choices: Sequence[Any] | Mapping[str, Any]) -> Prediction:
    """Ask ``question`` with a button per choice. Later, call ``reveal(result)`` on the reply.

    ``choices`` lists the possible results, or maps each button's label to a result. In place of
    a result, give a function that says whether a result fits, such as ``lambda n: n > 100``.
    """
    outcomes = choices if isinstance(choices, Mapping) else {str(each): each for each in choices}
    if isinstance(choices, str) or len(outcomes) < 2:
        raise ValueError("choices must hold at least two different results")
    prediction = Prediction(question, outcomes)
    display(prediction._box)
    return prediction


def _fits(outcome: Any, result: Any) -> bool:
    return bool(outcome(result) if callable(outcome) else outcome == result)
