"""A small course of the tests' own, which they are free to edit and upgrade."""

import pytest

from helpers._system import course
from tests.support.notebook_files import write_notebook


@pytest.fixture
def small_course(tmp_path, monkeypatch):
    """The root of the course. The current directory is an empty folder beside it."""
    root = (tmp_path / "checkout").resolve()
    for name in ("notebooks/00_start_here", "notebooks/02_ranks", "exercises/02_ranks"):
        write_notebook(root / f"{name}.ipynb", "print('Zoë')", output="Zoë\n")
    monkeypatch.setattr(course, "checkout", lambda: root)
    monkeypatch.setattr("helpers.cli.refresh.checkout", lambda: root)
    (tmp_path / "home").mkdir()
    monkeypatch.chdir(tmp_path / "home")
    return root
