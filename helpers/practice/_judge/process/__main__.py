"""The judge's process. For each request on stdin it writes an address, and then a verdict."""

import json
import os
import secrets
import socket
import sys
import threading
import time
from contextlib import ExitStack, suppress
from dataclasses import asdict
from typing import Any

import psutil

from helpers._system import has_ended
from helpers.practice._authoring import clip, load_master
from helpers.practice._judge.messages import LOOPBACK, Channel, Disconnected
from helpers.practice._judge.process.checker import AnswerChecker
from helpers.practice._judge.process.mistakes import PYTHON_LOCK_ADVICE, waits_for_python_lock
from helpers.practice._judge.process.server import Server
from helpers.practice._judge.verdict import Mistake, Status, Verdict

MAX_MEMORY_BYTES = 1_000_000_000


class _Process:
    def __init__(self, owner: int) -> None:
        self._owner = psutil.Process(owner)
        # Verdicts get the pipe to themselves: a print in a master or a script goes to stderr.
        self._pipe = os.fdopen(os.dup(1), "w", encoding="utf-8")
        os.dup2(2, 1)
        self._checker: AnswerChecker | None = None

    def serve(self) -> None:
        threading.Thread(target=self._watch, daemon=True).start()
        for line in sys.stdin.buffer:
            request = json.loads(line)
            with ExitStack() as stack:
                try:
                    verdict = self._check(request, stack)
                except Exception as error:
                    master = load_master(request["master"])
                    check = getattr(self._checker, "_check", None)
                    title = f"the check “{check.title}”" if check else "this check"
                    cause = master.describe(error, check and check.generate)
                    notes = getattr(error, "__notes__", [])
                    message = "\n".join([f"The judge could not run {title}. {cause}", *notes])
                    name = master.id_of(request["name"])
                    verdict = Verdict(name, Status.JUDGE_FAILURE, message, "judge failure")
                self._checker = None
            self._send(verdict=asdict(verdict), exiting=False)

    def _check(self, request: dict[str, Any], stack: ExitStack) -> Verdict:
        master, timeout = load_master(request["master"]), request["timeout"]
        server = Server(request["port"])
        stack.callback(server.close)
        self._checker = AnswerChecker(master, request["name"], server, timeout, request["explain"])
        token = secrets.token_hex(16)
        with socket.create_server((LOOPBACK, 0)) as listener:
            listener.settimeout(3 * timeout)
            self._send(address={"port": listener.getsockname()[1], "token": token})
            try:
                control, *clients = (_accept(listener, token, stack) for _ in range(3))
                defined, source = control.receive()
            except (OSError, Disconnected, TypeError, ValueError):
                message = "The answer's process never reached the judge."
                status = Status.JUDGE_FAILURE
                return Verdict(self._checker.id, status, message, "judge failure", connected=False)
        for client in clients:
            client.socket.settimeout(timeout)
        if not defined:
            text = f"There is no function called {request['name']} yet."
            advice = "Run the cell that defines it, then check again."
            return Verdict(self._checker.id, Status.NOT_ATTEMPTED, text, "not attempted", advice)
        verdict = self._checker.run(clients, str(source), request["seed"], request["every_check"])
        if verdict.mistake == Mistake.ENDLESS_LOOP and verdict.counterexample:
            with suppress(OSError, Disconnected, TypeError, ValueError):
                control.socket.settimeout(timeout)
                control.send("where")
                (line,) = control.receive()
                verdict.counterexample.line = clip(str(line))
            if waits_for_python_lock(verdict.counterexample):
                verdict.advice = PYTHON_LOCK_ADVICE
        return _unless_past_a_limit(verdict, server)

    def _send(self, **message: Any) -> None:
        print(json.dumps(message), file=self._pipe, flush=True)

    def _watch(self) -> None:
        """Nothing can interrupt a Lua loop, so report it and end the process."""
        me = psutil.Process()
        while not has_ended(self._owner):
            time.sleep(0.1)
            if (checker := self._checker) and (since := checker.server.busy_since):
                too_long = time.monotonic() - since > checker.timeout
                if too_long or me.memory_info().rss > MAX_MEMORY_BYTES:
                    verdict = _unless_past_a_limit(checker.stuck(), checker.server)
                    self._send(verdict=asdict(verdict), exiting=True)
                    break
        os._exit(0)


def _unless_past_a_limit(verdict: Verdict, server: Server) -> Verdict:
    """An answer that the stand-in could not serve may be right, however it went on from there."""
    if not server.limit_met or verdict.status is Status.PASSED:
        return verdict
    message = (
        f"This answer may be right, but {server.limit_met}. "
        "That is a limit of the stand-in, not of Redis."
    )
    advice = (
        "Solve it with the lesson's commands, or check again with a real server at hand: "
        "`keeping-score get-redis` fetches one."
    )
    status, mistake = Status.JUDGE_FAILURE, Mistake.NEEDS_REAL_SERVER
    return Verdict(verdict.exercise, status, message, mistake, advice)


def _accept(listener: socket.socket, token: str, stack: ExitStack) -> Channel:
    while True:
        channel = Channel(listener.accept()[0])
        stack.callback(channel.close)
        channel.socket.settimeout(listener.gettimeout())
        if channel.receive() == [token]:
            return channel
        channel.close()


if __name__ == "__main__":
    _Process(int(sys.argv[1])).serve()
