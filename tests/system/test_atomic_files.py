"""Windows refuses to replace a file that another program has open. These tests play its part."""

from pathlib import Path

import pytest

from helpers._system import files


@pytest.fixture
def held_open(tmp_path, monkeypatch):
    """held_open(n) gives a file that the first n attempts cannot replace."""

    def make(refusals):
        attempts, replace = iter(range(refusals, -1, -1)), Path.replace

        def refuse_or_replace(draft, target):
            if next(attempts):
                raise PermissionError("Access is denied")
            return replace(draft, target)

        monkeypatch.setattr(Path, "replace", refuse_or_replace)
        monkeypatch.setattr(files, "_PAUSES", (0, 0, 0))
        (tmp_path / "grades.csv").write_bytes(b"old")
        return tmp_path / "grades.csv"

    return make


def test_a_file_that_is_open_for_a_moment_is_replaced(held_open):
    path = held_open(2)
    files.write_atomically(path, b"new")
    assert path.read_bytes() == b"new"


def test_a_file_that_stays_open_is_named_and_kept(held_open, tmp_path):
    path = held_open(100)
    with pytest.raises(PermissionError, match=r"grades\.csv cannot be replaced.*close it"):
        files.write_atomically(path, b"new")
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]
