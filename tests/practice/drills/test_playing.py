"""A drill as a learner meets it: the order of questions, the widget, plain text and history."""

import json
from html import escape

import pytest

from helpers._system import MANIFEST
from helpers.practice import drill
from helpers.practice._learner.drills import history
from helpers.practice._learner.drills.catalogue import LESSONS
from helpers.practice._learner.drills.quiz import GAP, Quiz
from helpers.practice._learner.drills.widget import DrillWidget


@pytest.fixture(autouse=True)
def progress_file(tmp_path, monkeypatch):
    (tmp_path / MANIFEST).parent.mkdir()
    (tmp_path / MANIFEST).write_text("{}", encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(history, "_unsaved", {})
    return (tmp_path / MANIFEST).with_name("progress.json")


def new_quiz(seed=1, weak_first=False):
    return Quiz("02", seed, history.History(), weak_first)


def play(quiz, miss=lambda turn: False):
    asked = []
    while quiz.question:
        asked.append((quiz.turn, quiz.question))
        quiz.answer(None if miss(quiz.turn) else quiz.question.answer)
        quiz.advance()
    return asked


def enter(widget, typed):
    widget.box.value = typed
    widget.box._handle_custom_msg({"event": "submit"}, [])
    return widget.panel.view.value


def press(widget, label):
    [button] = [each for each in widget.panel.controls if each.description == label]
    assert button.layout.display != "none"
    button.click()
    return widget.panel.view.value


def test_a_missed_kind_comes_back_soon_with_a_new_question():
    quiz = new_quiz(seed=2)
    assert quiz.turn.kind == "zincrby_reply"
    asked = play(quiz, miss=lambda turn: turn.number == 1 and turn.retry < 2)
    again = [at for at, (turn, _) in enumerate(asked) if turn.kind == asked[0][0].kind]
    assert again == [0, GAP + 1, 2 * (GAP + 1)]
    assert asked[0][1] != asked[GAP + 1][1]
    assert quiz.heading == "Round over: 9 of 10 right first time."


def test_a_seed_gives_the_same_numbered_questions_whatever_is_missed():
    careless = play(new_quiz(), miss=lambda turn: turn.number > 3 and not turn.retry)
    assert [pair for pair in careless if not pair[0].retry] == play(new_quiz())
    assert new_quiz(seed=2).question != new_quiz().question


def test_a_miss_is_saved_and_leads_the_next_drill_unless_it_has_a_seed(progress_file):
    first = new_quiz().question
    history.History().add("02/pop", right=False)
    saved = json.loads(progress_file.read_text(encoding="utf-8"))["drills"]
    assert saved == {"02/pop": {"missed": 1, "last": "missed"}}
    assert {new_quiz(seed, weak_first=True).turn.kind for seed in range(5)} == {"pop"}
    assert new_quiz().question == first
    history.History().add("02/pop", right=True)
    assert history.History().missed_last_time() == set()


def test_a_progress_file_from_a_newer_course_is_left_alone(progress_file):
    progress_file.write_text('{"version": 99}', encoding="utf-8")
    quiz = new_quiz(weak_first=True)
    with pytest.warns(UserWarning, match="was not saved"):
        assert quiz.answer(quiz.question.answer).right
    assert progress_file.read_text(encoding="utf-8") == '{"version": 99}'


def test_the_widget_explains_a_miss_and_moves_on_after_a_right_answer():
    quiz = new_quiz()
    widget = DrillWidget(quiz)
    assert "Question 1 of 10" in enter(widget, "")
    shown = press(widget, "Show me")
    assert escape(quiz.question.explanation) in shown
    assert "Question 2 of 10" in press(widget, "Next")
    assert "Question 3 of 10" in enter(widget, quiz.question.answer)
    while quiz.question:
        if quiz.question.choices:
            right = list(quiz.question.choices).index(quiz.question.answer)
            assert "✓" in press(widget, "ABCD"[right])
        else:
            widget.box.value = quiz.question.answer
            assert "✓" in press(widget, "Check")
    assert "9 of 10 right first time" in widget.panel.view.value
    assert "Question 1 of 10" in press(widget, "Another round")


def test_what_is_typed_stays_text():
    quiz = new_quiz()
    while quiz.turn.kind != "leader":
        quiz.advance()
    assert "Not &lt;script&gt;" in enter(DrillWidget(quiz), "<script>")


def test_a_wrong_choice_gets_its_own_rebuttal():
    quiz = new_quiz()
    while quiz.turn.kind != "why_zincrby":
        quiz.advance()
    assert "adds the points again" in quiz.answer("It does no harm if it is sent twice.").verdict


def test_without_a_notebook_the_drill_is_plain_text(monkeypatch, capsys):
    asked = play(new_quiz(), miss=lambda turn: turn.number == 1 and not turn.retry)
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
    with pytest.raises(ValueError, match="lesson must be one of 01, 02"):
        drill(7)
    with pytest.raises(TypeError, match="seed must be"):
        drill(2, seed=[1])
