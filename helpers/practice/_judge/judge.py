"""Starting, asking and killing the judge. Whoever does this gets the verdicts, and nobody else."""

import json
import os
import queue
import subprocess
import sys
import tempfile
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, Self

from helpers._backends import LocalServer
from helpers._system import APART, kill_tree
from helpers.practice._authoring import load_master
from helpers.practice._judge.run_answer import Ticket, answer
from helpers.practice._judge.verdict import Status, Verdict

STARTUP_SECONDS = 120


class Judge:
    """One warm judge process, started when first needed and again after it was killed.

    ``patience`` is the seconds that one call of an answer may take. With ``real_server``, which
    the judge empties for every case, commands go there in place of the embedded server.
    One thread at a time may use a judge.
    """

    def __init__(self, patience: float = 3, real_server: LocalServer | None = None) -> None:
        self.patience = patience
        self._real_server = real_server
        self._process: subprocess.Popen[bytes] | None = None

    def check(
        self,
        master: Path,
        name: str,
        function: Callable[..., Any] | None,
        seed: int | str = 0,
        hidden: bool = True,
        explain: bool = True,
    ) -> Verdict:
        """Judge a function that lives in this process."""
        return self.examine(
            master, name, lambda ticket: answer(ticket, function), seed, hidden, explain
        )

    def examine(
        self,
        master: Path,
        name: str,
        admit: Callable[[Ticket], object],
        seed: int | str = 0,
        hidden: bool = True,
        explain: bool = True,
    ) -> Verdict:
        """Judge a function that lives anywhere on this machine.

        ``admit(ticket)`` must see to it that ``answer(ticket, function)`` runs where the function
        is. It may wait for that or return at once. ``hidden=False`` skips the hidden checks.
        ``explain=False`` gives the first failure as it is, without the time it takes to shrink it.
        """
        loaded = load_master(master)
        loaded.exercise(name)
        request = {
            "master": str(loaded.path),
            "name": name,
            "seed": seed,
            "hidden": hidden,
            "explain": explain,
            "patience": self.patience,
            "port": self._real_server and self._real_server.port,
        }
        try:
            self._send(request)
            reply = self._receive()
            if "ticket" in reply:
                admit(reply["ticket"])
                reply = self._receive()
        except _JudgeLost as lost:
            self.close()
            message = f"The judge {lost}"
            return Verdict(loaded.id_of(name), Status.JUDGE_FAILURE, message, "judge failure")
        except BaseException:
            self.close()  # It is part way through a check that nobody will finish.
            raise
        if reply["exiting"]:
            self.close()
        return Verdict.from_dict(reply["verdict"])

    def start(self) -> None:
        """Start the process, if it is not running, without waiting for it."""
        if self._process and self._process.poll() is None:
            return
        self.close()
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 (closed with the process)
        # -P: a learner's own random.py or redis.py must not shadow the real one.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "helpers.practice._judge.process", str(os.getpid())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            env={**os.environ, "PYTHONHASHSEED": "0"},
            **APART,
        )
        self._replies: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        pipe = self._process.stdout
        threading.Thread(target=_read_lines, args=(pipe, self._replies), daemon=True).start()
        self._kill = weakref.finalize(self, _kill, self._process, self._errors)

    def close(self) -> None:
        if self._process:
            self._kill()
            self._process = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _send(self, request: dict[str, Any]) -> None:
        try:
            self.start()
            assert self._process and self._process.stdin
            self._process.stdin.write(json.dumps(request).encode() + b"\n")
            self._process.stdin.flush()
        except OSError as error:
            raise _JudgeLost(f"could not be reached: {error}") from error

    def _receive(self) -> dict[str, Any]:
        deadline = time.monotonic() + STARTUP_SECONDS + 20 * self.patience
        while time.monotonic() < deadline:
            with suppress(queue.Empty):
                if line := self._replies.get(timeout=0.2):
                    return dict(json.loads(line))
                self._errors.seek(0)
                last_words = self._errors.read().decode(errors="replace").strip().splitlines()[-1:]
                raise _JudgeLost(" ".join(["stopped unexpectedly.", *last_words]))
        raise _JudgeLost("did not answer in time.")


class _JudgeLost(Exception):
    pass


def _read_lines(pipe: IO[bytes], lines: queue.SimpleQueue[bytes]) -> None:
    with pipe:
        for line in pipe:
            lines.put(line)
    lines.put(b"")


def _kill(process: subprocess.Popen[bytes], errors: IO[bytes]) -> None:
    kill_tree(process)
    errors.close()
    if process.stdin:
        with suppress(OSError):
            process.stdin.close()
