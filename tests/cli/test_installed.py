"""The course works the same when it is installed, far from the checkout."""

import os
import shutil
import site
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from helpers._system import course as _course
from helpers.cli._work_folder import course_files
from tests.support.course_server import CourseServer
from tests.support.nbval import run_nbval
from tests.support.programs import need_program

pytestmark = pytest.mark.thorough

UV = shutil.which("uv")
SHIPPED = [
    "helpers",
    "notebooks",
    "exercises",
    "pyproject.toml",
    "README.md",
    "LICENSE",
    ".gitignore",
]


def run(*command, cwd=None):
    result = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def copy_of_the_source(folder):
    folder.mkdir()
    for name in SHIPPED:
        path = _course.checkout() / name
        if path.is_dir():
            shutil.copytree(path, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(path, folder)
    return folder


def as_wheel(source, config):
    if UV:
        run(UV, "build", "--wheel", "--python", sys.executable, "--out-dir", "dist", cwd=source)
    else:
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", "dist", ".", cwd=source)
    return next((source / "dist").glob("*.whl"))


def as_git_url(source, config):
    git = [need_program(config, "git"), "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    run(*git, "init", cwd=source)
    run(*git, "add", ".", cwd=source)
    run(*git, "commit", "--no-gpg-sign", "-m", "The course", cwd=source)
    return f"git+{source.as_uri()}"


def install(requirement, folder):
    """Install the course alone. It borrows its dependencies from this environment."""
    venv.create(folder, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", vars={"base": folder, "platbase": folder})
    python = shutil.which("python", path=paths["scripts"])
    if UV:
        run(UV, "pip", "install", "--python", python, "--no-deps", requirement)
    else:
        run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", requirement)
    # Python does not follow the borrowed folder's own .pth files, so the checkout stays unseen.
    Path(paths["purelib"], "borrowed.pth").write_text("\n".join(site.getsitepackages()), "utf-8")
    return python, shutil.which("keeping-score", path=paths["scripts"])


@pytest.mark.parametrize("package", [as_wheel, as_git_url])
def test_installed_course_starts_and_runs_a_lesson(package, tmp_path, pytestconfig):
    source = copy_of_the_source(tmp_path / "source")
    python, command = install(package(source, pytestconfig), tmp_path / "env")
    source.rename(tmp_path / "gone")

    home = Path(run(python, "-c", "import helpers; print(*helpers.__path__)", cwd=tmp_path).strip())
    assert home.resolve().is_relative_to((tmp_path / "env").resolve())
    for pattern in ("**/*.lua", "**/*.json", "**/*.html"):
        ours = _course.checkout() / "helpers"
        assert all((home / path.relative_to(ours)).is_file() for path in ours.glob(pattern))
    assert any((home / "_course" / "exercises" / "masters").iterdir())

    borrowed = Path(sys.prefix)
    env = {
        "JUPYTERLAB_DIR": str(borrowed / "share" / "jupyter" / "lab"),
        "JUPYTER_CONFIG_PATH": str(borrowed / "etc" / "jupyter"),
    }
    with CourseServer(tmp_path, command=command, env=env) as server:
        served = [server.api(f"api/contents/{part}") for part in ("notebooks", "exercises")]
    names = {item["path"] for folder in served for item in folder["content"]}
    assert names == {"/".join(name.split("/")[:2]) for name in course_files()}
    assert "Restored exercises/01_" in run(command, "reset", "01", cwd=server.folder)
    run_nbval(home / "_course" / "notebooks" / _course.lessons()[0].name, python=python)


def test_the_library_needs_only_redis_py(tmp_path):
    venv.create(tmp_path, symlinks=os.name != "nt")
    python = shutil.which("python", path=tmp_path / ("Scripts" if os.name == "nt" else "bin"))
    run(UV, "pip", "install", "--python", python, _course.checkout() / "library")
    run(python, "-I", "-c", "import helpers.ratelimit")
