"""Starting, asking and ending the checker's process, which runs the service."""

import os
import secrets
import tempfile
import threading
import time
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Self

from helpers._backends import LocalServer, start_local
from helpers._system import Child, ChildEnded
from helpers.project._checker.workers import end_marked
from helpers.project._folder import read_settings
from helpers.project._result import Problem, Result
from helpers.project._stages import Stage

#: Seconds for one answer. It is there to end a hang, and no test is of speed.
TIMEOUT = 20
# A service that takes almost all of its timeout over every request still ends some time.
_TIMEOUTS_PER_STAGE = 30


class Checker:
    """Checks the service in ``folder``, on the embedded Redis or on a ``real`` one of its own.

    ``explain=False`` gives the first failure as it is, without the time it takes to shorten it.
    """

    def __init__(
        self,
        folder: Path,
        real: bool = False,
        timeout: float = TIMEOUT,
        explain: bool = True,
        cancelled: threading.Event | None = None,
        env: Mapping[str, str] = os.environ,
    ) -> None:
        self._mark = secrets.token_hex(16)
        self._settings = {
            "folder": str(folder.resolve()),
            **read_settings(folder)._asdict(),
            "mark": self._mark,
            "timeout": timeout,
            "explain": explain,
        }
        self._real, self._timeout, self._env = real, timeout, env
        self._cancelled = cancelled or threading.Event()
        self._stack = ExitStack()
        self._process: Child | None = None
        #: How many processes the service cut loose. They have been ended too.
        self.strays = 0

    def check(self, stage: Stage) -> Result:
        process = self._process or self._start()
        process.send({"stage": stage.number})
        try:
            result = self._await(process, stage)
        except ChildEnded as error:
            message = f"The checker stopped unexpectedly. {error}"
            result = Result(stage.number, stage.title, False, kind=Problem.CHECKER, message=message)
        if not result.passed:
            self.close()  # The next stage must not inherit a stuck worker or an endless script.
        return result

    def play(self, button: str = "") -> None:
        """Start the game, after ``OPENING`` has passed, or press one of its buttons."""
        if process := self._process:
            process.send({"button": button})

    def game_state(self) -> dict[str, Any]:
        """The game's next report. Raises ``TimeoutError`` or ``ChildEnded``."""
        assert self._process
        return self._process.receive(1)

    def close(self) -> None:
        self._process = None
        self._stack.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _start(self) -> Child:
        port = None
        if self._real:
            port = self._stack.enter_context(start_local(LocalServer, "COURSE_REDIS")).port
        home = self._stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        self._stack.callback(end_marked, self._mark, time.time())
        self._process = Child("helpers.project._checker", env=self._env)
        self._stack.callback(self._process.close)
        self._process.send({**self._settings, "port": port, "home": home})
        return self._process

    def _await(self, process: Child, stage: Stage) -> Result:
        seconds = _TIMEOUTS_PER_STAGE * max(self._timeout, TIMEOUT)
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            if self._cancelled.is_set():
                raise ChildEnded("It was interrupted.")
            with suppress(TimeoutError):
                reply = process.receive(0.2)
                self.strays = max(self.strays, reply["strays"])
                self._settings["build"] = reply["build"]  # Empty once it has succeeded.
                return Result.from_dict(reply["result"])
        message = f"The stage had not ended after {seconds:g} s."
        return Result(stage.number, stage.title, False, kind=Problem.HANG, message=message)
