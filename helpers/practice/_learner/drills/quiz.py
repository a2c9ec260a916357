"""The order of the questions, and the score. The widget and the text form both show this."""

from random import Random
from typing import NamedTuple

from helpers.practice._authoring import Draw
from helpers.practice._learner.drills.catalogue import LESSONS, make_question
from helpers.practice._learner.drills.history import History
from helpers.practice._learner.drills.marking import chosen, is_right
from helpers.practice._learner.drills.question import Question

#: How many of the round's own questions come between a miss and another of its kind.
GAP = 2


class Turn(NamedTuple):
    kind: str
    number: int
    retry: int = 0


class Feedback(NamedTuple):
    right: bool
    verdict: str
    explanation: str


class Quiz:
    """A round asks each of a lesson's kinds once, and goes on until each has been got right.

    Retries are extra to the numbered questions, so that those depend on the seed alone.
    """

    def __init__(self, lesson: str, seed: int | str, history: History, weak_first: bool) -> None:
        self.lesson = lesson
        self.question: Question | None = None
        self._seed, self._history, self._weak_first = seed, history, weak_first
        self._kinds = LESSONS[lesson]
        self._round = 0
        self.new_round()

    def new_round(self) -> None:
        self._round += 1
        self._right_first_time = 0
        draw = Draw(Random(f"{self.lesson}/{self._seed}/{self._round}"))
        kinds = draw.sample(self._kinds, len(self._kinds), len(self._kinds))
        if self._weak_first:
            weak = self._history.missed_last_time()
            kinds.sort(key=lambda kind: f"{self.lesson}/{kind}" not in weak)
        self._waiting = [Turn(kind, number) for number, kind in enumerate(kinds, 1)]
        self.advance()

    def advance(self) -> None:
        """Move to the next question. At the end of the round, ``question`` is None."""
        self.question = None
        if self._waiting:
            self.turn = self._waiting.pop(0)
            seed = f"{self._seed}/{self._round}/{self.turn.retry}"
            self.question = make_question(self.lesson, self.turn.kind, seed)

    @property
    def heading(self) -> str:
        if self.question is None:
            return f"Round over: {self._right_first_time} of {len(self._kinds)} right first time."
        if self.turn.retry:
            return f"Another like question {self.turn.number}."
        return f"Question {self.turn.number} of {len(self._kinds)}."

    def answer(self, typed: str | None) -> Feedback:
        """Mark an answer, or with None give up. An UnreadableError leaves everything as it was."""
        question = self.question
        assert question is not None
        right = typed is not None and is_right(question, typed)
        self._history.add(f"{self.lesson}/{self.turn.kind}", right)
        answer = question.answer.rstrip(".")
        if right:
            self._right_first_time += not self.turn.retry
            return Feedback(True, f"Right: {answer}.", question.explanation)
        self._ask_again_soon()
        if typed is None:
            return Feedback(False, f"The answer is: {answer}.", question.explanation)
        rebuttal = question.choices[chosen(question, typed)] if question.choices else ""
        verdict = f"Not {typed.strip()}. {rebuttal}".strip()
        return Feedback(False, f"{verdict} The answer is: {answer}.", question.explanation)

    def _ask_again_soon(self) -> None:
        numbered = [at for at, turn in enumerate(self._waiting) if not turn.retry]
        place = numbered[GAP] if len(numbered) > GAP else len(self._waiting)
        self._waiting.insert(place, self.turn._replace(retry=self.turn.retry + 1))
