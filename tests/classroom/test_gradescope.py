"""The zip's own scripts, on Gradescope's folder layout under a temporary root."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support.classes import BUMP, WRONG_BUMP, notebook, write_files
from tests.support.installing import Environment

pytestmark = [
    pytest.mark.thorough,
    pytest.mark.skipif(sys.platform == "win32", reason="Gradescope runs Linux"),
]


@pytest.fixture(scope="module")
def root(quiz_folder, tmp_path_factory, pytestconfig):
    root = tmp_path_factory.mktemp("autograder")
    with zipfile.ZipFile(quiz_folder / "gradescope.zip") as archive:
        for entry in archive.infolist():
            Path(archive.extract(entry, root / "source")).chmod(entry.external_attr >> 16)
    shutil.copy(root / "source" / "run_autograder", root)
    # An empty environment gets what the zip lists from uv's cache, so pip need ask no index.
    Environment(root / "venv", pytestconfig).install("-r", root / "source" / "requirements.txt")
    done = run(root, "source/setup.sh")
    assert done.returncode == 0, done.stdout + done.stderr
    return root


def run(root, script):
    env = {
        "AUTOGRADER_ROOT": str(root),
        "PATH": os.pathsep.join(map(str, [root / "bin", Path(sys.executable).parent, os.defpath])),
        "PIP_NO_INDEX": "1",
    }
    return subprocess.run([root / script], cwd=root, env=env, capture_output=True, text=True)


def submit(root, content):
    write_files(root, {"submission/my work.ipynb": content})
    done = run(root, "run_autograder")
    assert done.returncode == 0, done.stderr
    return json.loads((root / "results" / "results.json").read_bytes()), done.stdout


def test_marks_wait_for_publication_and_flags_stay_hidden(root, quiz):
    where = "import helpers.leaderboard\nraise KeyError(helpers.__file__)"
    results, log = submit(root, notebook(BUMP, "def square(n):\n    return n * abs(n)", where))
    assert [(t["score"], t["max_score"], t["visibility"]) for t in results["tests"]] == [
        (2, 2, "after_published"),
        (0.33, 1, "after_published"),
    ]
    assert "imports the reference implementation" in log
    assert "reference" not in json.dumps(results)
    assert results["stdout_visibility"] == "hidden"
    assert {each["output_format"] for each in [results, *results["tests"]]} == {"text"}
    assert str(root / "venv") in results["output"]
    assert "987654" not in json.dumps(results)


def test_a_file_that_is_no_notebook_is_explained_at_once(root):
    assert "not a Jupyter notebook" in submit(root, b"%PDF")[0]["output"]


def test_a_broken_check_gives_no_mark(root):
    master = root / "source" / "grading" / "masters" / "quiz.py"
    sound = master.read_text("utf-8")
    master.write_text(sound.replace("return db[key]", "return 1 / 0"), "utf-8")
    write_files(root, {"submission/my work.ipynb": notebook(WRONG_BUMP)})
    done = run(root, "run_autograder")
    master.write_text(sound, "utf-8")
    assert done.returncode == 1
    assert "ZeroDivisionError" in done.stderr
    assert not (root / "results" / "results.json").exists()


def test_an_image_whose_python_is_too_old_gets_a_newer_one(root, tmp_path):
    """Stand-ins play apt-get, the old Python and uv's download. All after them is real."""
    shutil.copytree(root / "source", tmp_path / "source")
    stand_ins = {
        "bin/apt-get": 'echo "apt-get $*" >> log',
        "bin/python3": '[ "$1 $2" = "-m venv" ] && cp -R later "$3"',
        "later/bin/pip": 'echo "pip $*" >> log',
        "later/bin/uv": f'echo "uv $1 $2 $3 $4" >> log; ln -s "{root}/venv" "$5"',
    }
    for name, script in stand_ins.items():
        write_files(tmp_path, {name: f"#!/bin/sh\n{script}\n".encode()})
        (tmp_path / name).chmod(0o755)
    done = run(tmp_path, "source/setup.sh")
    assert done.returncode == 0, done.stdout + done.stderr
    assert (tmp_path / "log").read_text().splitlines() == [
        "apt-get update",
        "apt-get install -y python3-venv",
        "pip install uv",
        "uv venv --seed --python 3.12",
    ]
