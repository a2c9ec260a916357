"""start.py, on a tiny project with no dependencies."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import start
from helpers._system import checkout
from tests.support.installing import run, without_uv
from tests.support.programs import need

pytestmark = pytest.mark.thorough

PROJECT = """
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"
[project]
name = "keeping-score"
version = "1"
scripts = {keeping-score = "tiny:main"}
[tool.hatch.build.targets.wheel]
only-include = ["tiny.py"]
"""
ECHO = "import sys\ndef main():\n    print(sys.argv[1:])\n    return 3\n"


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "José Ángel"
    (folder / "helpers").mkdir(parents=True)
    shutil.copy(checkout() / "start.py", folder)
    files = {
        "pyproject.toml": PROJECT,
        "requirements.txt": "-e .\n",
        "requirements-test.txt": "",
        "tiny.py": ECHO,
        "helpers/__init__.py": "",
        "helpers/child.py": "print('found')",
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
    assert "[3/3] Downloading" in first.stderr
    uncached = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"}
    second = launch(project, "test", "-k", "ranks", env=uncached)
    assert "Installing" in second.stderr  # the tests' own lock
    assert launch(project).stderr == launch(project, "test").stderr == ""
    assert any(project.glob("__pycache__/pytest.*.pyc"))
    assert second.stdout == "['-n', 'logical', '--dist', 'worksteal', '-k', 'ranks']\n"

    (project / "requirements.txt").write_text("-e .\n# upgraded\n", encoding="utf-8")
    assert "Installing" in launch(project).stderr
    moved = project.rename(project.with_name("moved"))
    assert launch(moved, "doctor").stdout == "['doctor']\n"


def test_with_only_python_it_fetches_uv_and_pip_finishes_if_uv_cannot(project):
    env = {**os.environ, "PATH": without_uv(), "UV_OFFLINE": "1", "UV_NO_CACHE": "1"}
    result = launch(project, "doctor", env=env)
    assert result.stdout == "['doctor']\n", result.stderr
    assert list(project.glob(".venv/*/uv*"))
    assert "pip takes over" in result.stderr


def test_helpers_is_found_whatever_becomes_of_the_pth_file(project):
    launch(project)
    (pth,) = project.glob(".venv/**/*keeping_score*.pth")
    assert pth.read_bytes().isascii()  # So every code page reads it alike.
    pth.unlink()  # As good as hidden.
    python = shutil.which("python", path=project / ".venv" / (start.SCRIPTS.name))
    assert run(python, "-P", "-m", "helpers.child", cwd=project.parent) == "found\n"


@pytest.mark.skipif(sys.platform != "linux", reason="it builds a locale with glibc's tool")
def test_it_starts_under_a_windows_code_page(project, tmp_path, pytestconfig):
    need(pytestconfig, Path("/usr/share/i18n/locales/en_US").exists(), "Debian's locales")
    run("localedef", "-f", "CP1252", "-i", "en_US", tmp_path / "en_US.CP1252")
    env = {**os.environ, "LOCPATH": str(tmp_path), "LC_ALL": "en_US.CP1252", "PYTHONUTF8": ""}
    assert (
        run(sys.executable, "-c", "import sys; print(sys.stdout.encoding)", env=env) == "cp1252\n"
    )
    result = launch(project, "doctor", env=env)
    assert result.stdout == "['doctor']\n", result.stderr


def test_uv_is_given_pips_mirror(monkeypatch, tmp_path):
    pytest.importorskip("pip")
    environment = {**os.environ}
    for name in ("UV_DEFAULT_INDEX", "UV_INDEX_URL"):
        environment.pop(name, None)
    monkeypatch.setenv("PIP_INDEX_URL", tmp_path.as_uri())
    monkeypatch.setattr(os, "environ", environment)
    monkeypatch.setattr(start, "PIP", [sys.executable, "-m", "pip"])
    start.lend_pips_index_to_uv()
    assert environment["UV_DEFAULT_INDEX"] == tmp_path.as_uri()


def test_a_failed_install_is_explained_and_tried_again(project):
    (project / "requirements.txt").write_text("-e ./missing\n", encoding="utf-8")
    for _ in range(2):
        result = launch(project)
        assert result.returncode == 1
        assert "The install failed" in result.stderr
