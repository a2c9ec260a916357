"""Fetching a real Redis from conda-forge into the user's own folder."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from filelock import FileLock, Timeout

from helpers._backends.errors import BackendError
from helpers._backends.servers import LocalServer, fetched_folder

_RATTLER = "py-rattler>=0.30,<0.31"
_SCRATCH = "unfinished-redis-"
_OTHER_WAYS = (
    "Or install Redis 7.0 or later yourself (apt install redis-server, brew install redis). "
    "The embedded Redis needs neither."
)
_NO_BUILD = """conda-forge has no Redis for this system. Any of these will do:
  WSL     Run `wsl --install`, then start the course and this command inside it.
  Docker  Run `docker run --rm -p 127.0.0.1:6379:6379 redis`, then start the course with
          --redis redis://127.0.0.1:6379/0
  Neither Go on with the embedded Redis, which needs no server."""


def fetch_redis(say: Callable[[str], None]) -> None:
    """Fill ``fetched_folder()``. It changes only once the new server has been seen to start."""
    if sys.platform not in ("linux", "darwin"):
        raise BackendError(_NO_BUILD)
    home = fetched_folder()
    try:
        home.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(home.with_suffix(".lock"), timeout=0):
            for left_by_a_killed_fetch in home.parent.glob(f"{_SCRATCH}*"):
                shutil.rmtree(left_by_a_killed_fetch, ignore_errors=True)
            with tempfile.TemporaryDirectory(prefix=_SCRATCH, dir=home.parent) as scratch:
                _fetch(Path(scratch), home, say)
    except Timeout:
        raise BackendError("Another get-redis is running. Wait for it to finish.") from None
    except OSError as error:
        raise BackendError(f"Could not write to {home.parent}: {error}") from None


def _fetch(scratch: Path, home: Path, say: Callable[[str], None]) -> None:
    say("[1/3] Getting py-rattler, which reads conda-forge")
    _install_rattler(scratch / "rattler")
    say("[2/3] Downloading Redis from conda-forge")
    _download(scratch, home)
    say("[3/3] Trying the server")
    try:
        LocalServer(str(scratch / "new" / "bin" / "redis-server")).stop()
    except (RuntimeError, OSError) as error:
        raise BackendError(f"That build does not run here. {error}\n{_OTHER_WAYS}") from None
    if home.exists():
        home.rename(scratch / "old")
    (scratch / "new").rename(home)


def _install_rattler(target: Path) -> None:
    """It is large and needed once, so it goes in the scratch folder and not beside the course."""
    uv = shutil.which("uv", path=sysconfig.get_path("scripts")) or shutil.which("uv")
    installers = []
    if find_spec("pip"):  # First, because it knows of the user's mirror.
        pip = [sys.executable, "-P", "-m", "pip", "--disable-pip-version-check"]
        installers.append([*pip, "install", "--no-compile"])
    if uv:
        installers.append([uv, "pip", "install", "--python", sys.executable])
    if not installers:
        raise BackendError("This needs pip or uv. Run `python -m ensurepip`, and try again.")
    wanted = ["--quiet", "--only-binary", ":all:", "--target", str(target), _RATTLER]
    if not any(subprocess.run([*each, *wanted]).returncode == 0 for each in installers):
        raise BackendError(f"py-rattler did not install. Check the network. {_OTHER_WAYS}")


def _download(scratch: Path, home: Path) -> None:
    script = Path(__file__).with_name("conda_forge.py")
    env = {**os.environ, "PYTHONPATH": str(scratch / "rattler")}
    if subprocess.run([sys.executable, "-P", script, scratch, home], env=env).returncode != 0:
        raise BackendError(f"Redis was not fetched. Check the network. {_OTHER_WAYS}")
