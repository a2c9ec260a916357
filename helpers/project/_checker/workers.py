"""The learner's service as a process: starting it, keeping its log, and ending all of it."""

import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from io import BufferedReader
from pathlib import Path

import psutil

from helpers._backends import LOOPBACK, free_port
from helpers._system import kill_tree

MAX_OUTPUT_BYTES = 10_000_000
_KEPT_BYTES = 32_000
# Whatever a worker starts inherits this variable, and can be found by it after its parent has gone.
_MARK = "KEEPING_SCORE_WORKER"
# Go reads only a zone's name. Without the file of that name, C reads only an offset.
_TIME_ZONE = "Asia/Tokyo" if Path("/usr/share/zoneinfo/Asia/Tokyo").exists() else "JST-9"


class Worker:
    def __init__(
        self, index: int, command: str, folder: str, redis_url: str, mark: str, data: str = ""
    ) -> None:
        self.index, self.command, self.port = index, command, 0
        self._folder, self._mark = folder, f"{mark}-{index}"
        self._process: subprocess.Popen[bytes] | None = None
        self._output, self._written = b"", 0
        self._environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith("COURSE_")},
            # So that `python` is the course's, which has Flask and redis-py.
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()]),
            "REDIS_URL": redis_url,
            "DATA_DIR": data,
            "PYTHONUNBUFFERED": "1",
            "PYTHONUTF8": "1",
            # A service that reads local time then fails on every machine, and not only on some.
            "TZ": _TIME_ZONE,
            _MARK: self._mark,
        }

    @property
    def is_started(self) -> bool:
        return self._process is not None

    @property
    def exit_code(self) -> int | None:
        return self._process.poll() if self._process else None

    @property
    def has_flooded(self) -> bool:
        return self._written > MAX_OUTPUT_BYTES

    def start(self) -> None:
        self.port, self._began = free_port(), time.time()
        self._process = subprocess.Popen(
            self.command,
            shell=True,
            cwd=self._folder,
            env={**self._environment, "PORT": str(self.port)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        self._reader = threading.Thread(target=self._read, args=[self._process.stdout], daemon=True)
        self._reader.start()

    def is_listening(self) -> bool:
        with suppress(OSError), socket.create_connection((LOOPBACK, self.port), timeout=1):
            return True
        return False

    def has_open_file_in(self, folder: Path) -> bool:
        if self._process is None:
            return False
        try:
            shell = psutil.Process(self._process.pid)
            processes = [shell, *shell.children(recursive=True)]
            files = [Path(file.path) for process in processes for file in process.open_files()]
        except psutil.Error:
            return True  # One has just ended. The caller restarts the workers, which is safe.
        return any(file.is_relative_to(folder) for file in files)

    def kill(self) -> None:
        if self._process:
            kill_tree(self._process)
            end_marked(self._mark, self._began)
            self._reader.join(5)
        self._process = None

    def clear_log(self) -> None:
        self._output, self._written = b"", 0

    def log(self) -> list[str]:
        if self.exit_code is not None:
            self._reader.join(1)
        return self._output.decode(errors="replace").splitlines()

    def _read(self, pipe: BufferedReader) -> None:
        with pipe:
            while not self.has_flooded and (chunk := pipe.read1()):
                self._output = (self._output + chunk)[-_KEPT_BYTES:]
                self._written += len(chunk)


def _marked(mark: str, since: float) -> Iterator[psutil.Process]:
    for process in psutil.process_iter():
        # On macOS, environ() can raise the last two for a process that is ending.
        with suppress(psutil.Error, OSError, SystemError):
            is_recent = process.create_time() > since - 5  # The system's figure is a rough one.
            if is_recent and process.environ().get(_MARK, "").startswith(mark):
                yield process


def end_marked(mark: str, since: float) -> None:
    """End every process that the workers with this mark have started."""
    for _ in range(100):  # One may start another as it goes.
        if not (found := list(_marked(mark, since))):
            return
        for process in found:
            with suppress(psutil.Error):
                process.kill()
        time.sleep(0.02)


def strays(mark: str, since: float) -> int:
    """How many of them no longer descend from this process."""
    marked = {process.pid for process in _marked(mark, since)}
    marked -= {child.pid for child in psutil.Process().children(recursive=True)}
    return sum(map(psutil.pid_exists, marked))
