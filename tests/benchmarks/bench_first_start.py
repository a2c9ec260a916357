"""A first start, beside pip

Each has only Python, a fresh copy of the source and empty caches, and runs once. `start.py` is
timed until JupyterLab is up; pip only installs the lock. Both depend on the package index.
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


def measure(r, scale=1.0):
    ours, pip = seconds_of(first_start), seconds_of(plain_pip)
    return [
        {"Way": way, "Seconds": round(seconds, 1), "Times pip's time": round(seconds / pip, 2)}
        for way, seconds in {"start.py": ours, "pip": pip}.items()
    ]
