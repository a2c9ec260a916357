"""One assignment, made once from a private master."""

import pytest

from helpers.classroom._assignment import Assignment
from tests.support.classes import QUIZ
from tests.support.command import keeping_score


@pytest.fixture(scope="session")
def quiz_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("assignment")
    keeping_score("assign", QUIZ, "--out", folder, "--title", "Quiz 1")
    return folder


@pytest.fixture(scope="session")
def quiz(quiz_folder):
    return Assignment.load(quiz_folder)
