"""Starting and stopping the judge's process, and asking it for verdicts."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, Self

from helpers._backends import BackendError, LocalServer, RealDatabase, find_server, start_local
from helpers._system import STARTUP_SECONDS, Child, ChildEnded
from helpers.practice._authoring import load_master
from helpers.practice._judge.run_answer import JudgeAddress, answer
from helpers.practice._judge.verdict import Mistake, Status, Verdict


class Judge:
    """One warm judge process, started when first needed and again after it was killed.

    ``timeout`` is the seconds that one call of an answer may take. One thread at a time may use
    a judge. This class judges on the embedded server.
    """

    def __init__(self, timeout: float = 3) -> None:
        self.timeout = timeout
        self._process: Child | None = None
        self._stateful: tuple[object, Verdict] | None = None

    def check(
        self,
        master: Path,
        name: str,
        function: Callable[..., Any] | None,
        seed: int | str = 0,
        explain: bool = True,
        every_check: bool = False,
    ) -> Verdict:
        """Judge a function that lives in this process."""
        start_answer = partial(answer, function=function)
        verdict = self.check_remote(master, name, start_answer, seed, explain, every_check)
        if verdict.mistake == Mistake.PYTHON_STATE:
            self._stateful = function, verdict
        elif self._stateful and self._stateful[0] is function and verdict.counterexample:
            return self._stateful[1]  # Its variables still hold what the last check put there.
        return verdict

    def check_remote(
        self,
        master: Path,
        name: str,
        start_answer: Callable[[JudgeAddress], object],
        seed: int | str = 0,
        explain: bool = True,
        every_check: bool = False,
    ) -> Verdict:
        """Judge a function that lives anywhere on this machine.

        ``start_answer(address)`` must make sure that ``answer(address, function)`` runs in the
        function's process. It may wait or return at once.
        ``explain=False`` gives the first failure as it is, without the time it takes to shrink it.
        ``every_check`` goes on after a failure, for partial credit, and runs hidden checks last.
        """
        loaded = load_master(master)
        loaded.exercise(name)
        request = {
            "master": str(loaded.path),
            "name": name,
            "seed": seed,
            "explain": explain,
            "every_check": every_check,
            "timeout": self.timeout,
            "port": self._port(),
        }
        try:
            reply = self._ask(request, start_answer)
        except (ChildEnded, OSError) as error:
            self.close()
            message = f"The judge {_how_it_failed(error)}".strip()
            return Verdict(loaded.id_of(name), Status.JUDGE_FAILURE, message, "judge failure")
        except BaseException:
            self.close()  # It is part way through a check that nobody will finish.
            raise
        if reply["exiting"]:
            self.close()
        return Verdict.from_dict(reply["verdict"])

    def start(self) -> None:
        """Start the process, if it is not running, without waiting for it."""
        if not (self._process and self._process.is_running):
            env = {**os.environ, "PYTHONHASHSEED": "0"}
            self._process = Child("helpers.practice._judge.process", str(os.getpid()), env=env)

    def close(self) -> None:
        if self._process:
            self._process.close()
            self._process = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _port(self) -> int | None:
        """The port of the real server for the next check, or None for the embedded server."""
        return None

    def _ask(self, request: object, start_answer: Callable[[JudgeAddress], object]) -> Any:
        self.start()
        assert self._process
        self._process.send(request)
        while "address" in (reply := self._process.receive(STARTUP_SECONDS + 20 * self.timeout)):
            start_answer(reply["address"])
        return reply


class GradingJudge(Judge):
    """Judges on a private real server where one is installed, and otherwise on the embedded one."""

    _own_server: LocalServer | None = None

    def close(self) -> None:
        super().close()
        self._stop_server()  # An endless script may be running there.

    def _port(self) -> int | None:
        if self._own_server and self._own_server.process.poll() is not None:
            self._stop_server()
        if self._own_server is None and find_server():
            try:
                self._own_server = start_local(LocalServer, "COURSE_REDIS")
                RealDatabase(self._own_server.url, private=True).close()
            except BackendError:  # It does not start, or is older than Redis 7.0.
                self._stop_server()
        return self._own_server.port if self._own_server else None

    def _stop_server(self) -> None:
        if self._own_server:
            self._own_server.stop()
        self._own_server = None


class NotebookJudge(GradingJudge):
    """Judges on the embedded server, and asks an installed real server to confirm each failure.

    Under ``COURSE_REDIS=local`` it uses the real server from the start.
    """

    _wants_real = False

    def check(self, master: Path, name: str, *args: Any, **options: Any) -> Verdict:
        check = partial(super().check, master, name, *args)
        self._wants_real = os.environ.get("COURSE_REDIS", "").strip() == "local"
        verdict = check(**options)
        uses_redis = load_master(master).exercise(name)._takes_client
        if self._wants_real or not (uses_redis and _may_depend_on_the_server(verdict)):
            return verdict
        self._wants_real = True
        if self._port() is None:
            return verdict
        real = check(**{**options, "explain": False})
        if real.status is Status.PASSED:
            return real
        # Keeping the first verdict saves finding the smallest failing case again.
        agrees = (real.status, real.check) == (verdict.status, verdict.check)
        return verdict if agrees or real.status is Status.JUDGE_FAILURE else check(**options)

    def _port(self) -> int | None:
        return super()._port() if self._wants_real else None


def _may_depend_on_the_server(verdict: Verdict) -> bool:
    if verdict.mistake in (Mistake.ENDLESS_LOOP, Mistake.PYTHON_STATE):
        return False  # These are in the answer's Python.
    has_failed = verdict.status in (Status.FAILED, Status.ERROR, Status.TIMED_OUT)
    return has_failed or verdict.mistake == Mistake.NEEDS_REAL_SERVER


def _how_it_failed(error: Exception) -> str:
    if isinstance(error, ChildEnded):
        return f"stopped unexpectedly. {error}"
    if isinstance(error, TimeoutError):
        return "did not answer in time."
    return f"could not be reached: {error}"
