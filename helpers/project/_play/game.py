"""The game, in rounds: send the writes, read and audit the boards, and then cause a fault.

Each step waits for its answers before the next begins, so the audit meets no request in flight.
"""

import random
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from queue import SimpleQueue
from typing import Any, NoReturn

import click

from helpers.project._checker.answers import HttpCall, brief, shown
from helpers.project._checker.history_run import Service
from helpers.project._checker.proxy import Trap
from helpers.project._checker.stage_run import own_lines
from helpers.project._play import traffic
from helpers.project._play.audit import Audit
from helpers.project._requests import award
from helpers.project._steps import MINUTE, A, B, Request

_ROUND_SECONDS, _GAME_SECONDS_PER_ROUND = 0.5, 30
_REPORT_SECONDS, _FAULT_SECONDS, _BURST_SECONDS = 0.25, 3, 0.3
_BURST_AWARDS, _LOG_LINES, _EVENTS = 40, 40, 30
_NEVER = 10**9
# A client may need a moment to reconnect, so fewer failed rounds than this are not reported.
_FAILED_ROUNDS = 6


class LiveGame:
    """Carries on from ``OPENING``. ``messages`` name buttons, and ``publish`` gets the state."""

    def __init__(
        self, service: Service, messages: SimpleQueue[Any], publish: Callable[[Any], None]
    ) -> None:
        self._proxy, self._workers, self._timeout = service.proxy, service.workers, service.timeout
        self._messages, self._publish, self._rng = messages, publish, random.Random("play")
        self._audit = Audit()
        for each in traffic.FIRST_AWARDS:
            self._audit.note(each, True)
        #: The buttons that wait for their turn, in order.
        self._pressed: dict[str, None] = {}
        self._presses: Counter[str] = Counter()
        self._up = {A, B}
        self._restart_at = [0.0, 0.0]
        self._statuses: list[int | None] = [200, 200]
        self._redis_back_at = self._report_at = 0.0
        self._event_numbers = count(1)
        self._shown: dict[str, Any] = {"boards": {}, "keys": 0, "trouble": None, "events": []}
        self._failed_rounds = 0

    def run(self) -> NoReturn:
        while True:
            began, was_away = time.monotonic(), self._proxy.is_away
            if self._up:
                self._advance(_GAME_SECONDS_PER_ROUND)
                self._write(was_away)
            self._read(was_away)
            if self._pressed and self._up and not was_away:
                self._cause_fault(button := next(iter(self._pressed)))
                del self._pressed[button]
            self._proxy.sent.clear()
            for worker in self._workers:
                worker.clear_log()
            self._wait(lambda: False, began + _ROUND_SECONDS - time.monotonic())

    def _write(self, is_outage: bool) -> None:
        retries = [each.to(B - each.worker) for each in self._audit.unanswered.values()]
        new = traffic.new_awards(self._rng, busy=set(self._audit.in_doubt()))
        if is_outage:
            self._audit.faults = {e.fields["player"]: "outage" for e in new} | self._audit.faults
        calls = self._finish(self._send(retries + new))
        failed = [call for call in calls if call.request.fields["id"] in self._audit.unanswered]
        self._failed_rounds = self._failed_rounds + 1 if failed and not is_outage else 0
        self._shown["trouble"] = None
        if self._failed_rounds >= _FAILED_ROUNDS:
            answer, worker = failed[0].answer, self._workers[failed[0].request.worker]
            log = click.unstyle("\n".join(own_lines(worker.log())[-_LOG_LINES:]))
            self._shown["trouble"] = {"answer": shown(answer) if answer else "nothing", "log": log}

    def _read(self, is_outage: bool) -> None:
        self._finish(self._send(traffic.other_writes(self._rng, self._now)))
        calls = self._finish(self._send(list(traffic.READS.values())))
        answers = {name: call.answer for name, call in zip(traffic.READS, calls, strict=False)}
        self._shown["boards"] = {name: vars(answer) for name, answer in answers.items() if answer}
        self._shown["keys"] = self._proxy.count_keys()
        if (board := answers.get("all")) and board.status == 200 and not is_outage:
            with suppress(TypeError, KeyError, ValueError):  # The page reports an unreadable board.
                scores = {row["player"]: int(row["score"]) for row in board.body["players"]}
                for player in self._audit.compare(scores):
                    earned, score = self._audit.earned[player], scores.get(player, 0)
                    says = "agrees" if score == earned else f"says {score:,}"
                    self._say(f"{player} has now earned {earned:,} points. Your service {says}.")

    def _cause_fault(self, button: str) -> None:
        # A burst has players of its own, or the points that it loses could hide doubled ones.
        player = self._rng.choice(traffic.PLAYERS[button == "burst" :: 2])
        if button == "burst":
            awards = [award(player, self._rng.randint(1, 20)) for _ in range(_BURST_AWARDS)]
            with self._proxy.lock:  # Redis pauses, so that the awards overlap on any computer.
                calls = self._send([each.to(at % 2) for at, each in enumerate(awards)])
                time.sleep(_BURST_SECONDS)
            self._say(f"{len(calls)} awards for {player} arrived at once.")
        else:
            calls = self._interrupt(player, button)
        self._audit.faults[player] = button
        self._presses[button] += 1
        self._finish(calls)
        if button != "burst" and player in self._audit.in_doubt():
            self._say(f"The game will send {player}'s award again, with the same id.")
        self._advance(MINUTE)  # As in stage 15. A lock that a killed worker held can expire.

    def _interrupt(self, player: str, button: str) -> list[HttpCall]:
        """Strike after an award's last command. Later presses try the first, second and so on."""
        worker = sorted(self._up)[self._presses[button] % len(self._up)]
        counter = self._proxy.trap = Trap(worker, _NEVER, loses_reply=True)
        self._finish(self._send([award(player, 10).to(worker)]))
        at = (self._presses[button] - 1) % max(_NEVER - counter.at, 1) + 1
        trap = self._proxy.trap = Trap(worker, at, loses_reply=True)
        points = self._rng.randint(5, 95)
        calls = self._send([award(player, points).to(worker)])
        self._wait(lambda: trap.is_sprung or all(call.is_done for call in calls), self._timeout)
        self._proxy.trap, when = None, ""
        if trap.is_sprung:
            when = f" during {player}'s award of {points} points, just after {trap.command} ran"
        if button == "kill":
            self._kill(worker, f"was killed{when}")
        else:
            self._proxy.go_away()
            self._redis_back_at = time.monotonic() + _FAULT_SECONDS
            self._say(f"Redis was cut off{when}.")
        trap.released.set()
        return calls

    def _send(self, requests: list[Request]) -> list[HttpCall]:
        """Like a load balancer, this avoids a worker that is down."""
        sent = [r if r.worker in self._up else r.to(B - r.worker) for r in requests if self._up]
        ports = [worker.port for worker in self._workers]
        return [HttpCall(each, ports[each.worker], self._now, self._proxy.news) for each in sent]

    def _finish(self, calls: list[HttpCall]) -> list[HttpCall]:
        self._wait(lambda: all(call.is_done for call in calls), self._timeout)
        for worker in self._up & {call.request.worker for call in calls if not call.is_done}:
            self._kill(worker, f"was killed, because it had not answered in {self._timeout:g} s")
        for call in calls:
            if call.request.route == "POST /awards":
                status = call.answer.status if call.answer else None
                self._statuses[call.request.worker] = status
                self._audit.note(call.request, status == 200)
        return calls

    def _wait(self, has_happened: Callable[[], bool], seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while True:
            self._proxy.news.clear()
            if has_happened():
                return
            if time.monotonic() > self._report_at:
                self._recover()
                self._report()
            if time.monotonic() > deadline:
                return
            self._proxy.news.wait(0.05)

    def _recover(self) -> None:
        if self._proxy.is_away and time.monotonic() > self._redis_back_at:
            self._proxy.come_back()
            self._say("Redis is back, with its data but without its scripts.")
        for at, worker in enumerate(self._workers):
            if (code := worker.exit_code) is not None:
                last_line = brief("".join(worker.log()[-1:]))
                self._kill(at, f"ended with exit code {code}", last_line)
            elif not worker.is_started:
                if time.monotonic() > self._restart_at[at]:
                    worker.start()
            elif at not in self._up and worker.is_listening():
                self._up.add(at)
                self._statuses[at] = 200
                self._say(f"Worker {'AB'[at]} has restarted.")

    def _report(self) -> None:
        self._report_at = time.monotonic() + _REPORT_SECONDS
        while not self._messages.empty():
            self._pressed[self._messages.get()["button"]] = None
        workers = [
            {"up": at in self._up, "started": worker.is_started, "status": self._statuses[at]}
            for at, worker in enumerate(self._workers)
        ]
        live = {"now": self._now, "workers": workers, "away": self._proxy.is_away}
        buttons = {"pressed": list(self._pressed), "presses": self._presses}
        self._publish(self._shown | live | buttons | self._audit.report())

    def _kill(self, worker: int, how: str, last_line: str = "") -> None:
        self._workers[worker].kill()
        self._up.discard(worker)
        self._restart_at[worker] = time.monotonic() + _FAULT_SECONDS
        self._say(f"Worker {'AB'[worker]} {how}. {last_line}".strip())

    def _advance(self, seconds: int) -> None:
        with self._proxy.lock:
            self._proxy.server.advance(seconds)

    def _say(self, text: str) -> None:
        event = (next(self._event_numbers), self._now, text)
        self._shown["events"] = [*self._shown["events"], event][-_EVENTS:]

    @property
    def _now(self) -> int:
        return int(self._proxy.server.now)
