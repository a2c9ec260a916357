"""A round as it is played, and its score. The widget and the text form both show this."""

import secrets
from random import Random
from typing import NamedTuple

from helpers.practice._learner.drills.catalogue import keys_of, lesson_of, make_question
from helpers.practice._learner.drills.history import DrillHistory, shuffled
from helpers.practice._learner.drills.marking import chosen, is_right
from helpers.practice._learner.drills.question import DrillQuestion

#: How many of the round's own questions come between a miss and another of its kind.
GAP = 2


class QueuedQuestion(NamedTuple):
    key: str
    number: int
    retry: int = 0


class Feedback(NamedTuple):
    right: bool
    verdict: str
    explanation: str


class Quiz:
    """A drill on ``lesson`` or, without one, a review. A round goes on until each kind is right.

    Retries are extra to the numbered questions, so that those depend on the ``seed`` alone.
    """

    def __init__(self, lesson: str | None = None, seed: int | str | None = None) -> None:
        self.title = f"Drill for lesson {lesson}" if lesson else "Review"
        self.history = DrillHistory()
        self.question: DrillQuestion | None = None
        self._lesson, self._is_seeded = lesson, seed is not None
        self._seed = secrets.token_hex() if seed is None else seed
        self._round = 0
        self.new_round()

    def new_round(self) -> None:
        self._round += 1
        self._right_first_time = 0
        self._keys = self._plan(Random(f"{self._seed}/{self._round}"))
        self._waiting = [QueuedQuestion(key, number) for number, key in enumerate(self._keys, 1)]
        self.advance()

    def advance(self) -> None:
        """Move to the next question. At the end of the round, ``question`` is None."""
        self.question = None
        if self._waiting:
            self.turn = self._waiting.pop(0)
            seed = f"{self._seed}/{self._round}/{self.turn.retry}"
            self.question = make_question(self.turn.key, seed)

    @property
    def has_another_round(self) -> bool:
        return bool(self._plan(Random(0)))

    @property
    def heading(self) -> str:
        if self.question is None:
            score = f"Round over: {self._right_first_time} of {len(self._keys)} right first time."
            return score if self.has_another_round else f"{score} That is all for today."
        if self.turn.retry:
            return f"Another like question {self.turn.number}."
        origin = "" if self._lesson else f", from lesson {lesson_of(self.turn.key)}"
        return f"Question {self.turn.number} of {len(self._keys)}{origin}."

    def answer(self, typed: str) -> Feedback:
        """Mark an answer, or with "?" give up. An UnreadableError leaves everything as it was."""
        question, typed = self.question, typed.strip()
        assert question is not None
        right = typed != "?" and is_right(question, typed)
        self.history.add(self.turn.key, right, retry=bool(self.turn.retry))
        answer = question.answer.rstrip(".")
        if right:
            if not self.turn.retry:
                self._right_first_time += 1
            return Feedback(True, f"Right: {answer}.", question.explanation)
        self._ask_again_soon()
        if typed == "?":
            return Feedback(False, f"The answer is: {answer}.", question.explanation)
        rebuttal = question.choices[chosen(question, typed)] if question.choices else ""
        verdict = f"Not {typed.rstrip('.')}. {rebuttal}".strip()
        return Feedback(False, f"{verdict} The answer is: {answer}.", question.explanation)

    def _plan(self, chance: Random) -> list[str]:
        if self._lesson is None:
            return self.history.review_round(chance)
        keys = shuffled(keys_of(self._lesson), chance)
        return keys if self._is_seeded else self.history.missed_first(keys)

    def _ask_again_soon(self) -> None:
        numbered = [at for at, turn in enumerate(self._waiting) if not turn.retry]
        place = numbered[GAP] if len(numbered) > GAP else len(self._waiting)
        self._waiting.insert(place, self.turn._replace(retry=self.turn.retry + 1))
