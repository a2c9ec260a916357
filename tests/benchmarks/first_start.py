"""python -m tests.benchmarks.first_start: a first start against a plain pip install of the lock.

Each has only Python, a fresh copy of the source and empty caches.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

from tests.support.course_server import CourseServer
from tests.support.installing import copy_of_the_source, run, without_uv


def with_only_python(scratch):
    caches = {"PIP_CACHE_DIR": str(scratch / "pip"), "UV_CACHE_DIR": str(scratch / "uv")}
    return {**os.environ, **caches, "PATH": without_uv()}


def first_start(scratch, source):
    began = time.monotonic()
    command = [sys.executable, source / "start.py"]
    with CourseServer(scratch, command=command, env=with_only_python(scratch), seconds=900):
        return time.monotonic() - began


def plain_pip(scratch, source):
    run(sys.executable, "-m", "venv", scratch / "env")
    pip = scratch / "env" / ("Scripts" if os.name == "nt" else "bin") / "pip"
    began = time.monotonic()
    run(pip, "install", "-r", "requirements.txt", cwd=source, env=with_only_python(scratch))
    return time.monotonic() - began


def seconds_of(way):
    with tempfile.TemporaryDirectory() as scratch:
        return way(Path(scratch), copy_of_the_source(Path(scratch, "source")))


if __name__ == "__main__":
    ours = seconds_of(first_start)
    print(f"python start.py, until JupyterLab is up: {ours:.1f} s", flush=True)
    pips = seconds_of(plain_pip)
    print(f"pip install -r requirements.txt: {pips:.1f} s\nRatio: {ours / pips:.2f}")
