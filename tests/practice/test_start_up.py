"""These processes start hundreds of times in a class or a test run, so they import little."""

import subprocess
import sys

import pytest

SLOW = {"IPython", "doctest", "fakeredis", "matplotlib", "nbformat", "numpy", "pandas"}


@pytest.mark.parametrize(
    ("modules", "needed"),
    [
        ("helpers.practice._judge.process.__main__, helpers.practice.authoring", ["fakeredis"]),
        (
            "helpers.classroom._marking.student, helpers.classroom._marking.grader,"
            " helpers.practice.authoring",
            [],
        ),
    ],
    ids=["judge", "grader"],
)
def test_no_slow_library_is_imported_in_vain(modules, needed):
    code = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert sorted(SLOW.intersection(loaded)) == needed
