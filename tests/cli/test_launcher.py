"""start.py, on a tiny project with no dependencies."""

import os
import shutil
import subprocess
import sys

import pytest

from helpers._system import checkout

pytestmark = pytest.mark.thorough

PROJECT = """
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"
[project]
name = "tiny"
version = "1"
scripts = {keeping-score = "tiny:main"}
"""
ECHO = "import sys\ndef main():\n    print(sys.argv[1:])\n    return 3\n"


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "my projects"
    folder.mkdir()
    shutil.copy(checkout() / "start.py", folder)
    files = {
        "pyproject.toml": PROJECT,
        "requirements.txt": "-e .\n",
        "requirements-test.txt": "",
        "tiny.py": ECHO,
        "pytest.py": ECHO + "main()\n",
    }
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def launch(project, *arguments, env=None):
    command = [sys.executable, project / "start.py", *arguments]
    return subprocess.run(command, cwd=project.parent, env=env, capture_output=True, text=True)


def test_it_installs_once_and_hands_over(project):
    first = launch(project, "reset", "two words")
    assert (first.returncode, first.stdout) == (3, "['reset', 'two words']\n"), first.stderr
    assert "Installing" in first.stderr
    uncached = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"}
    second = launch(project, "test", "-k", "ranks", env=uncached)
    assert any(project.glob("__pycache__/pytest.*.pyc"))
    assert second.stdout == "['-n', 'logical', '--dist', 'worksteal', '-k', 'ranks']\n"

    (project / "requirements.txt").write_text("-e .\n# upgraded\n", encoding="utf-8")
    assert "Installing" in launch(project).stderr
    moved = project.rename(project.with_name("moved"))
    assert launch(moved, "doctor").stdout == "['doctor']\n"


def test_it_uses_pip_when_there_is_no_uv(project):
    folders = os.environ["PATH"].split(os.pathsep)
    path = os.pathsep.join(folder for folder in folders if not shutil.which("uv", path=folder))
    result = launch(project, "doctor", env={**os.environ, "PATH": path})
    assert result.stdout == "['doctor']\n", result.stderr


def test_a_failed_install_is_explained_and_tried_again(project):
    (project / "requirements.txt").write_text("-e ./missing\n", encoding="utf-8")
    for _ in range(2):
        result = launch(project)
        assert result.returncode == 1
        assert "The install failed" in result.stderr
