import json

import pytest

from helpers.lab import _recordings, recorded, remeasure
from tests.benchmarks import catalogue, headlines
from tests.support.programs import need_server


def test_a_recording_says_where_it_was_made(capsys):
    assert "members" in recorded("update_cost")
    assert _recordings.load("update_cost")["server"] in capsys.readouterr().out


def test_an_unknown_recording_lists_the_known_ones():
    with pytest.raises(ValueError, match="update_cost"):
        recorded("../nothing")


@pytest.mark.thorough
@pytest.mark.parametrize("name", _recordings.measurement_names())
def test_a_learner_can_measure_again(pytestconfig, name):
    need_server(pytestconfig)
    assert list(remeasure(name, scale=0.01).columns) == list(recorded(name).columns)


def test_without_a_server_remeasure_says_what_to_install(monkeypatch, capsys):
    monkeypatch.setenv("PATH", "")
    assert remeasure("update_cost") is None
    assert "get-redis" in capsys.readouterr().out


def test_the_performance_page_shows_the_current_recordings():
    assert catalogue.PAGE.read_text(encoding="utf-8") == catalogue.page(), (
        "run: python -m tests.benchmarks --docs"
    )


def test_the_readme_shows_the_current_recordings():
    assert headlines.README.read_text(encoding="utf-8") == headlines.readme(), (
        "run: python -m tests.benchmarks --docs"
    )


def test_a_new_recording_changes_its_headline(tmp_path, monkeypatch):
    recording = _recordings.load("grading")
    recording["rows"][0]["seconds each"] = 12.34
    (tmp_path / "grading.json").write_text(json.dumps(recording), encoding="utf-8")
    monkeypatch.setattr(_recordings, "FOLDER", tmp_path)
    assert "| 12.34 s each;" in headlines.readme()


def test_each_headline_is_named_after_a_benchmark():
    assert {headline.__name__ for headline in headlines.HEADLINES} <= set(catalogue.names())
