"""Questions, plots and the frame of a widget."""

import io

import ipywidgets
import pytest
from ipywidgets import IntSlider, SelectionSlider
from PIL import Image

from helpers._system import MANIFEST, predictions_file, write_atomically
from helpers.lab import connect, plots, predict
from helpers.lab.diagrams.sorted_sets import skip_list
from helpers.lab.widgets._panel import Panel
from helpers.lab.widgets.awards import award_points
from helpers.lab.widgets.board import browse

HOSTILE = '"><script>alert(1)</script>'


@pytest.mark.parametrize(
    ("choice", "verdict"),
    [
        (None, ["You made no prediction."]),
        ("many", ["You predicted it."]),
        ("one", ["You predicted: one. Open “Why?” below to see what happened."]),
    ],
)
def test_reveal_compares_the_choice_with_the_result(capsys, choice, verdict):
    guess = predict("How many?", {"one": 1, "many": lambda n: n > 1})
    if choice:
        guess.choose(choice)
    capsys.readouterr()
    guess.reveal(7)
    assert capsys.readouterr().out.splitlines() == ["The experiment says: many", *verdict]


def test_the_answer_given_before_the_result_stands_until_a_reset(tmp_path, monkeypatch, capsys):
    write_atomically(tmp_path / MANIFEST, b"{}")
    monkeypatch.setenv("JPY_SESSION_NAME", str(tmp_path / "lesson.ipynb"))
    guess = predict("Which stands?", [1, 2, 3])
    guess.choose("3")
    guess.choose("1")
    guess.reveal(2)
    guess.choose("2")
    assert guess.choice == "1"

    monkeypatch.setattr("helpers.lab._predict._asked", {})
    after_a_restart = predict("Which stands?", [1, 2, 3])
    after_a_restart.choose("2")
    capsys.readouterr()
    after_a_restart.reveal(2)
    assert "You predicted: 1." in capsys.readouterr().out

    predictions_file(tmp_path, tmp_path / "lesson.ipynb").unlink()
    assert predict("Which stands?", [1, 2, 3]).choice is None


def test_a_learners_own_experiment_may_give_any_result(monkeypatch, capsys):
    monkeypatch.setattr("helpers.lab._predict._attended", lambda: True)
    predict("How many?", [1, 2]).reveal(3)
    assert "The experiment says: 3" in capsys.readouterr().out


def test_a_result_that_fits_no_choice_is_an_error():
    with pytest.raises(ValueError, match="fits 0 of the choices"):
        predict("How many?", [1, 2]).reveal(3)


def test_a_question_stays_text():
    guess = predict(HOSTILE, [HOSTILE, "b"])
    guess.choose(HOSTILE)
    assert "<script>" not in guess._box._repr_mimebundle_()["text/html"] + guess._note.value


def test_a_plot_is_an_opaque_picture_with_alt_text_and_takes_any_name():
    words = {"title": "$x_$", "xlabel": "x", "ylabel": "y", "alt": HOSTILE}
    picture = plots.bars([r"$\nonsense$"], {"n": [1]}, **words)
    assert Image.open(io.BytesIO(picture.png)).convert("RGBA").getpixel((0, 0)) == (255,) * 4
    assert 'alt="&quot;&gt;&lt;script&gt;' in picture._repr_html_()


def test_the_board_widget_follows_its_controls_and_escapes_names(embedded):
    for score, name in enumerate([HOSTILE, *"abcdefghij"]):
        embedded.zadd("b", {name: score})
    panel = browse(embedded, "b", player="j")
    assert "script" not in panel.view.value
    panel.controls[0].value = 2
    assert "&lt;script&gt;" in panel.view.value
    assert "<script>" not in panel.view.value


def test_an_error_while_drawing_is_shown_in_the_widget():
    slider = ipywidgets.IntSlider(1)
    panel = Panel("t", [slider], lambda: str(1 / slider.value))
    slider.value = 0
    assert "ZeroDivisionError" in panel.view.value


@pytest.mark.parametrize(
    ("control", "typed", "value", "refusal"),
    [
        (IntSlider(55, max=170), "61", 61, ""),
        (IntSlider(55, max=170), "5561", 55, "a whole number from 0 to 170"),
        (IntSlider(1, max=999), "-1", 1, "a whole number from 0 to 999"),
        (SelectionSlider(options=["09:00", "09:05"]), " 9:05", "09:05", ""),
        (SelectionSlider(options=[("500", 500), ("1,000", 1000)]), "1000", 1000, ""),
        (SelectionSlider(options=["09:00", "09:05"]), HOSTILE, "09:00", "from 09:00 to 09:05"),
    ],
)
def test_a_typed_value_is_used_or_refused_in_words(control, typed, value, refusal):
    panel = Panel("Typing", [control], lambda: str(control.value))
    [shown] = panel.children[1].children
    box = shown.children[1]
    box.value = typed
    assert (control.value, panel.view.value) == (value, str(value))
    assert refusal in panel.refusal.value
    assert bool(panel.refusal.value) == bool(refusal)
    assert "<script>" not in panel.refusal.value


def test_backticks_in_a_question_become_code():
    still = predict("What is `1 < 2`?", [True, False])._box._repr_mimebundle_()["text/html"]
    assert "<code>1 &lt; 2</code>" in still


def test_the_skip_list_adds_up_to_each_members_rank(embedded):
    embedded.zadd("board", {f"p{n}": n for n in range(19)})
    assert "zoe is not on this board" in skip_list(embedded, "board", "zoe").alt
    for n in range(19):
        assert (
            f"says {embedded.zrank('board', f'p{n}')}." in skip_list(embedded, "board", f"p{n}").alt
        )


def test_a_plot_describes_its_own_data():
    words = {"title": "t", "xlabel": "Day", "ylabel": "Visits"}
    assert plots.bars(["Mon", "Tue"], {"shop": [1200, 0.1 + 0.2]}, **words).alt == (
        "Bars of Visits by Day. shop: 1,200 at Mon; 0.3 at Tue."
    )
    hill = plots.lines(range(21), {"shop": [100 - (x - 10) ** 2 for x in range(21)]}, **words)
    assert hill.alt.endswith("shop: 0 at 0; 100 at 10; 0 at 20.")


def test_a_range_as_a_choice_covers_the_fractions_in_it(capsys):
    predict("How many?", {"Few": range(10), "Many": range(10, 99)}).reveal(9.5)
    assert "The experiment says: Few" in capsys.readouterr().out


def test_a_widget_says_when_a_later_sitting_has_emptied_its_database():
    panel = award_points(connect(), "board")
    assert len(panel.children[1].children) == len(panel.controls)
    connect()
    assert "run this sitting from its first cell" in panel.children[1].value
    assert not any(isinstance(child, ipywidgets.HBox) for child in panel.children)
