"""A drill as a learner meets it: the order of questions, the widget, plain text and history."""

import json
from html import escape
from itertools import count
from types import SimpleNamespace

import pytest

from helpers.practice import drill
from helpers.practice._learner.drills.catalogue import LESSONS, keys_of
from helpers.practice._learner.drills.history import DrillHistory
from helpers.practice._learner.drills.quiz import GAP, Quiz
from helpers.practice._learner.drills.widget import DrillWidget

pytestmark = pytest.mark.usefixtures("progress_file")


def quiz_of(*keys):
    class FixedQuiz(Quiz):
        def _plan(self, chance):
            return list(keys)

    return FixedQuiz("02", seed=1)


def play(quiz, miss=lambda turn: False):
    asked = []
    while quiz.question:
        asked.append((quiz.turn, quiz.question))
        quiz.answer("?" if miss(quiz.turn) else quiz.question.answer)
        quiz.advance()
    return asked


def enter(widget, typed, number=None):
    widget._handle_custom_msg({"number": number or widget.screen["number"], "typed": typed}, [])
    return widget.screen["html"]


def test_a_missed_kind_comes_back_soon_with_a_new_question():
    quiz = quiz_of(*keys_of("02"))
    asked = play(quiz, miss=lambda turn: turn.number == 1 and turn.retry < 2)
    again = [at for at, (turn, _) in enumerate(asked) if turn.key == "02/zincrby_reply"]
    assert again == [0, GAP + 1, 2 * (GAP + 1)]
    assert asked[0][1] != asked[GAP + 1][1]
    assert quiz.heading == "Round over: 9 of 10 right first time."


def test_a_seed_gives_the_same_numbered_questions_whatever_is_missed():
    careless = play(Quiz("02", seed=1), miss=lambda turn: turn.number > 3 and not turn.retry)
    assert [pair for pair in careless if not pair[0].retry] == play(Quiz("02", seed=1))
    assert Quiz("02", seed=2).question != Quiz("02", seed=1).question


def test_a_miss_leads_every_new_round_until_it_is_right_first_time(progress_file, monkeypatch):
    seeds = SimpleNamespace(token_hex=count().__next__)
    monkeypatch.setattr("helpers.practice._learner.drills.quiz.secrets", seeds)
    quiz = Quiz("02")
    play(quiz, miss=lambda turn: turn.key == "02/pop" and not turn.retry)
    saved = json.loads(progress_file.read_text(encoding="utf-8"))["drills"]["02/pop"]
    assert (saved["missed"], saved["right"], saved["last"]) == (1, 1, "missed")
    assert {Quiz("02").turn.key for _ in range(5)} == {"02/pop"}
    quiz.new_round()
    assert play(quiz)[0][0].key == "02/pop"
    assert len({Quiz("02").turn.key for _ in range(5)}) > 1


def test_a_progress_file_from_a_newer_course_is_left_alone(progress_file):
    progress_file.write_text('{"version": 99}', encoding="utf-8")
    quiz = Quiz("02")
    with pytest.warns(UserWarning, match="was not saved"):
        assert quiz.answer(quiz.question.answer).right
    assert progress_file.read_text(encoding="utf-8") == '{"version": 99}'


def test_the_widget_explains_a_miss_and_moves_on_after_a_right_answer():
    quiz = quiz_of("02/trim", "02/why_zincrby")
    widget = DrillWidget(quiz)
    assert "not one number" in enter(widget, "lots")
    assert escape(quiz.question.explanation) in enter(widget, "?")
    assert "Question 2 of 2" in enter(widget, "")
    assert [label for label, _ in widget.screen["buttons"]] == [*"ABCD", "Show me"]
    assert "Another like question 1" in enter(widget, quiz.question.answer)
    assert "1 of 2 right first time" in enter(widget, quiz.question.answer)
    assert "Question 1 of 2" in enter(widget, "")


def test_an_answer_to_an_earlier_screen_is_not_marked():
    quiz = quiz_of("02/trim", "02/pop")
    widget, answer = DrillWidget(quiz), quiz.question.answer
    assert enter(widget, answer, number=1) == enter(widget, answer, number=1)
    assert list(DrillHistory().review_states()) == ["02/trim"]


def test_what_is_typed_stays_text():
    assert "Not &lt;script&gt;" in enter(DrillWidget(quiz_of("02/leader")), "<script>")


def test_a_wrong_choice_gets_its_own_rebuttal():
    feedback = quiz_of("02/why_zincrby").answer("It does no harm if it is sent twice.")
    assert "adds the points again" in feedback.verdict


def test_without_a_notebook_the_drill_is_plain_text(monkeypatch, capsys):
    asked = play(Quiz("02", seed=1), miss=lambda turn: turn.number == 1 and not turn.retry)
    typed = iter(["", "?", *(question.answer for _, question in asked[1:])])
    monkeypatch.setattr("builtins.input", lambda prompt: next(typed))
    drill(2, seed=1)
    printed = " ".join(capsys.readouterr().out.split())
    assert asked[0][1].explanation in printed
    assert printed.endswith("Round over: 9 of 10 right first time.")


@pytest.mark.parametrize("lesson", LESSONS)
def test_the_text_drill_stops_when_input_ends(lesson, monkeypatch, capsys):
    def no_input(prompt):
        raise EOFError

    monkeypatch.setattr("builtins.input", no_input)
    drill(lesson, text=True)
    assert capsys.readouterr().out.endswith("Stopped.\n")


def test_bad_arguments_are_named():
    with pytest.raises(ValueError, match="lesson must be from 00 to"):
        drill(77)
    with pytest.raises(TypeError, match="seed must be"):
        drill(2, seed=[1])
