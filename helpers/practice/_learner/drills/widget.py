"""A drill as a widget. A right answer moves straight on; a miss stays until it has been read.

widget.js sends each answer whole, with the number of the screen that it answers. A stock text box
sends its text and its Enter apart, so a busy kernel would mark half an answer.
"""

from html import escape
from pathlib import Path
from threading import Lock
from typing import Any

import anywidget
import traitlets

from helpers.practice._learner.drills.marking import UnreadableError
from helpers.practice._learner.drills.question import LETTERS
from helpers.practice._learner.drills.quiz import Feedback, Quiz

_RIGHT, _MISSED = "rgba(0,158,115,.2)", "rgba(230,159,0,.25)"


class DrillWidget(anywidget.AnyWidget):
    _esm = Path(__file__).with_name("widget.js").read_text(encoding="utf-8")
    _css = Path(__file__).with_name("widget.css").read_text(encoding="utf-8")
    screen = traitlets.Dict().tag(sync=True)

    def __init__(self, quiz: Quiz) -> None:
        self._quiz = quiz
        self._feedback: Feedback | None = None
        self._marking = Lock()
        super().__init__(screen=self._screen(1))
        self.on_msg(self._on_message)

    def _repr_mimebundle_(self, **kwargs: Any) -> Any:
        """With something for a reader who has no kernel, as when the notebook is opened again."""
        data, metadata = super()._repr_mimebundle_(**kwargs) or ({}, {})
        return {**data, "text/plain": f"{self._quiz.title}: run this cell to play."}, metadata

    @property
    def _explaining(self) -> bool:
        return self._feedback is not None and not self._feedback.right

    def _on_message(self, _widget: object, message: dict[str, Any], _buffers: object) -> None:
        with self._marking:
            number, problem = self.screen["number"], ""
            if message["number"] != number:
                return  # From a second view of this drill, which was a screen behind.
            try:
                self._take(message["typed"])
            except UnreadableError as error:
                problem = str(error)
            self.screen = self._screen(number + 1, problem)

    def _take(self, typed: str) -> None:
        if self._quiz.question is None:
            if self._quiz.has_another_round:
                self._quiz.new_round()
            self._feedback = None
        elif self._explaining:
            self._quiz.advance()
            self._feedback = None
        else:
            self._feedback = self._quiz.answer(typed)
            if self._feedback.right:
                self._quiz.advance()

    def _screen(self, number: int, problem: str = "") -> dict[str, Any]:
        question = self._quiz.question
        if question is None:
            buttons = [["Another round", ""]] if self._quiz.has_another_round else []
        elif self._explaining:
            buttons = [["Next", ""]]
        else:
            # A button sends its text or, with None, what is in the box.
            letters: list[Any] = [[letter, letter] for letter in LETTERS[: len(question.choices)]]
            buttons = [*(letters or [["Check", None]]), ["Show me", "?"]]
        return {
            "number": number,
            "html": self._html(problem),
            "asking": question is not None and not self._explaining,
            "unread": bool(problem),
            "buttons": buttons,
        }

    def _html(self, problem: str) -> str:
        question, feedback = self._quiz.question, self._feedback
        parts = [f"<b>{escape(self._quiz.title)}</b>"]
        if feedback and feedback.right and not problem:
            parts.append(_note(f"✓ {feedback.verdict}", _RIGHT))
        parts.append(_note(f"{self._quiz.heading} {question.prompt if question else ''}"))
        if question and question.script:
            parts.append(f"<pre>{escape(question.listing(replies=self._explaining))}</pre>")
        if question:
            parts += map(_note, question.options())
        if feedback and not feedback.right:
            parts += [_note(f"✗ {feedback.verdict}", _MISSED), _note(feedback.explanation)]
        if problem:
            parts.append(_note(problem, _MISSED))
        return "".join(parts)


def _note(text: str, colour: str = "") -> str:
    style = f' style="background:{colour};padding:3px 8px"' if colour else ""
    return f"<p{style}>{escape(text)}</p>"
