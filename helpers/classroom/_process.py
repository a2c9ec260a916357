"""One student process: its own folder, a bare environment, and limits on time and memory."""

import json
import os
import queue
import signal
import site
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import psutil

from helpers._system import APART, kill_tree

STARTUP_SECONDS = 120
_MAX_LINE_BYTES = 10_000
_MAX_FLAGS = 20
# What Python itself may need in order to start. Every other variable stays behind.
_INHERITED = ("SYSTEMROOT", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONHOME")


@dataclass(frozen=True)
class Limits:
    #: For one top-level statement, and for one call of an answer.
    seconds: float = 5
    megabytes: int = 1024


class GraderFailure(Exception):
    """No fault of the student's."""


class Lost(Exception):
    """The process is gone. Its text completes the sentence "The code ..."."""


class StudentProcess:
    def __init__(
        self, sources: dict[int, str], names: list[str], limits: Limits, flags: set[str]
    ) -> None:
        """Start it, with no student code run yet. What it notices is added to ``flags``."""
        self.out_of_memory = False
        self._limits, self._flags = limits, flags
        self._replies: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._closed = threading.Event()
        self._folder = tempfile.TemporaryDirectory(prefix="submission-", ignore_cleanup_errors=True)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "helpers.classroom._student"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            cwd=self._folder.name,
            env=_environment(self._folder.name),
            **APART,
        )
        self._last_words = ""
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        threading.Thread(target=self._watch_memory, daemon=True).start()
        try:
            self.send(sources, names, round(limits.seconds * 20 * (len(names) + 1)) + 60)
            self.receive(STARTUP_SECONDS)
        except Lost as lost:
            reason = f"Python {lost} before any of the notebook had run. {self._last_words}"
            raise GraderFailure(reason.strip()) from None

    def ask(self, *request: Any) -> Any:
        self.send(*request)
        return self.receive(self._limits.seconds)

    def send(self, *request: Any) -> None:
        assert self._process.stdin
        with suppress(OSError, ValueError):  # The next receive says that it has gone.
            self._process.stdin.write(json.dumps(request).encode() + b"\n")
            self._process.stdin.flush()

    def receive(self, seconds: float) -> Any:
        try:
            reply = self._replies.get(timeout=seconds)
        except queue.Empty:
            self.close()
            raise Lost(f"was still running after {seconds:g} s") from None
        if reply is Lost:
            self.close()
            too_big = f"used over {self._limits.megabytes:,} MB of memory"
            raise Lost(too_big if self.out_of_memory else "ended the interpreter")
        return reply

    def close(self) -> None:
        if self._closed.is_set():
            return
        self._closed.set()
        self._kill()
        self._reader.join(1)  # It may still hold a flag.
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()
        self._folder.cleanup()

    def _read(self) -> None:
        assert self._process.stdout
        with self._process.stdout as pipe:
            # Requests go one at a time, so a pile of replies is only noise.
            while self._replies.qsize() < 10 and (line := pipe.readline(_MAX_LINE_BYTES)):
                try:
                    message = json.loads(line)
                except (ValueError, RecursionError):
                    message = None
                match message:
                    case {"reply": reply}:
                        self._replies.put(reply)
                    case {"flag": str(flag)} if len(self._flags) < _MAX_FLAGS:
                        self._flags.add(flag[:100])
                    case _:
                        self._last_words = line.decode(errors="replace").strip()
        self._replies.put(Lost)

    def _watch_memory(self) -> None:
        with suppress(psutil.Error):
            me = psutil.Process(self._process.pid)
            family = [me]
            for tick in count(1):
                if self._closed.wait(0.05):
                    return
                if tick % 10 == 0:  # Finding children means reading the whole process table.
                    family = [me, *me.children(recursive=True)]
                if sum(map(_resident_bytes, family)) > self._limits.megabytes * 2**20:
                    self.out_of_memory = True
                    self._kill()
                    return

    def _kill(self) -> None:
        kill_tree(self._process)
        if sys.platform != "win32":
            with suppress(OSError):  # Children that outlived it are still in its group.
                os.killpg(self._process.pid, signal.SIGKILL)


def _resident_bytes(process: psutil.Process) -> int:
    try:
        return int(process.memory_info().rss)
    except psutil.Error:
        return 0


def _environment(folder: str) -> dict[str, str]:
    search = [each for each in os.environ.get("PYTHONPATH", "").split(os.pathsep) if each]
    return {
        **{name: os.environ[name] for name in _INHERITED if name in os.environ},
        **dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"), folder),
        "PATH": os.defpath,
        "PYTHONPATH": os.pathsep.join(str(Path(each).resolve()) for each in search),
        "PYTHONUSERBASE": site.getuserbase(),
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "MPLBACKEND": "Agg",
        "OPENBLAS_NUM_THREADS": "1",
    }
