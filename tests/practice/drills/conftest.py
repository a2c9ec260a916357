import pytest

from helpers._system import MANIFEST
from helpers.practice._learner import progress_file as progress_module


@pytest.fixture
def progress_file(tmp_path, monkeypatch):
    """The path of the progress file in a new work folder, which is the current one."""
    (tmp_path / MANIFEST).parent.mkdir()
    (tmp_path / MANIFEST).write_text("{}", encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(progress_module.unsaved, "drills", {})
    monkeypatch.setattr("IPython.get_ipython", lambda: None)
    return (tmp_path / MANIFEST).with_name("progress.json")
