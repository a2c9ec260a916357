"""A drill as a widget. A right answer moves straight on; a miss stays until it has been read."""

from collections.abc import Callable
from functools import partial
from html import escape
from typing import Any

import ipywidgets

from helpers.lab.widgets._html import note
from helpers.lab.widgets._panel import Panel
from helpers.practice._learner.drills.marking import UnreadableError
from helpers.practice._learner.drills.question import LETTERS
from helpers.practice._learner.drills.quiz import Feedback, Quiz

_RIGHT, _MISSED = "rgba(0,158,115,.2)", "rgba(230,159,0,.25)"


class DrillWidget:
    def __init__(self, quiz: Quiz) -> None:
        self._quiz = quiz
        self._feedback: Feedback | None = None
        self._problem = ""
        self.box = ipywidgets.Text(description="Answer", layout={"width": "17em"})
        # Observing the value would also hand in half an answer when the box loses focus.
        self.box.on_msg(self._on_message)
        self._letters = [_button(letter, partial(self._answer, letter)) for letter in LETTERS]
        self._check = _button("Check", self._submit)
        self._give_up = _button("Show me", partial(self._answer, None))
        self._next = _button("Next", self._submit)
        controls = [self.box, *self._letters, self._check, self._give_up, self._next]
        self.panel = Panel(f"Drill for lesson {quiz.lesson}", controls, self._draw)
        # The question is read first, and answered below.
        title, row, view = self.panel.children
        self.panel.children = (title, view, row)
        self._show_controls()

    @property
    def _explaining(self) -> bool:
        return self._feedback is not None and not self._feedback.right

    def _on_message(self, _box: object, message: dict[str, Any], _buffers: object) -> None:
        if message.get("event") == "submit":
            self._submit()
            self.panel.redraw()

    def _submit(self) -> None:
        if self._quiz.question is None:
            self._quiz.new_round()
        elif self._explaining:
            self._quiz.advance()
        else:
            self._answer(self.box.value)
            return
        self._feedback = None
        self._show_controls()

    def _answer(self, typed: str | None) -> None:
        if self._explaining or self._quiz.question is None:
            return  # the second half of a double click
        try:
            self._feedback = self._quiz.answer(typed)
        except UnreadableError as error:
            self._problem = str(error)
            return
        if self._feedback.right:
            self._quiz.advance()
        self._show_controls()

    def _show_controls(self) -> None:
        question = self._quiz.question
        asking = question is not None and not self._explaining
        choices = len(question.choices) if question and asking else 0
        shown = [*self._letters[:choices], self._give_up if asking else self._next]
        shown += [self._check] if asking and not choices else []
        for button in [*self._letters, self._check, self._give_up, self._next]:
            button.layout.display = None if button in shown else "none"
        self._next.description = "Next" if question else "Another round"
        self._problem = self.box.value = ""
        self.box.placeholder = "Type, then press Enter" if asking else "Press Enter to go on"

    def _draw(self) -> str:
        question, feedback = self._quiz.question, self._feedback
        parts = [_banner(f"✓ {feedback.verdict}", _RIGHT)] if feedback and feedback.right else []
        parts.append(note(f"{self._quiz.heading} {question.prompt if question else ''}"))
        if question and question.script:
            listing = escape(question.listing(replies=self._explaining))
            parts.append(f'<pre style="line-height:1.4;margin:6px 16px">{listing}</pre>')
        if question:
            parts += map(note, question.options())
        if feedback and not feedback.right:
            parts += [_banner(f"✗ {feedback.verdict}", _MISSED), note(feedback.explanation)]
        if self._problem:
            parts.append(_banner(self._problem, _MISSED))
        return "".join(parts)


def _button(label: str, action: Callable[[], None]) -> ipywidgets.Button:
    button = ipywidgets.Button(description=label, layout={"width": "auto", "min_width": "3.5em"})
    button.on_click(lambda _: action())
    return button


def _banner(text: str, colour: str) -> str:
    return f'<div role="status" style="background:{colour};padding:1px 8px">{note(text)}</div>'
