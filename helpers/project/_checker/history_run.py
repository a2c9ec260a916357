"""One run of one history, from an empty Redis, against the model.

A worker is held, cut off or killed at a numbered command, so a right service never fails by chance.
"""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from copy import deepcopy
from datetime import UTC, datetime
from typing import NamedTuple

from helpers._system import Step
from helpers.practice._judge import cost_of
from helpers.project._checker.answers import HttpCall, brief, difference, shown
from helpers.project._checker.data_folder import DataFolder
from helpers.project._checker.hints import (
    CLIENT_RETRIES,
    GAVE_UP,
    SENT_AGAIN,
    WROTE_WHEN_FULL,
    hint_for,
    repeats_lost_command,
)
from helpers.project._checker.orders import in_fitting_order, possible_games, why_impossible
from helpers.project._checker.proxy import Proxy, Sent, Trap
from helpers.project._checker.workers import MAX_OUTPUT_BYTES, Worker
from helpers.project._model import Answer, Game
from helpers.project._result import CHECKER, NAMES, Problem, Usage
from helpers.project._steps import (
    MINUTE,
    A,
    Action,
    B,
    Contention,
    Fault,
    FaultKind,
    Race,
    RedisEmptied,
    RedisFull,
    RedisOutage,
    Request,
    Rush,
    Stored,
    Wait,
)

MAX_TRIES = 3
_MAX_COMMANDS = 10_000
# A worker that has sent this many in a race may be waiting for a lock that the held one has.
_COMMANDS_BEFORE_RELEASE = 20
# One that has been silent for this long may be waiting for the held one's lock on the ledger.
_SECONDS_BEFORE_RELEASE = 1
_TIMEOUTS_TO_START = 3
_WRITES_IN_A_RUSH, _READS_IN_A_RUSH, _SECONDS_TO_GATHER = 8, 4, 0.02
_RACE = "A request was held while another one ran"
_HEALTH = Request("GET /health", {})


class Service(NamedTuple):
    proxy: Proxy
    workers: Sequence[Worker]
    data: DataFolder
    timeout: float


class Failure(Exception):
    def __init__(self, kind: Problem, message: str, advice: str = "", route: str = "") -> None:
        self.kind, self.message, self.advice = kind, message, advice
        #: A shorter history must fail in the same way.
        self.sort = (kind, route, advice)


class HistoryRun:
    """``at`` says at which of worker A's commands a race or a fault happens. At 0, none does."""

    def __init__(self, service: Service, at: int) -> None:
        self._proxy, self._workers, self._data, self._timeout = service
        self.at = at
        #: Every state that the game can be in, given the answers so far.
        self._games = [Game()]
        self._now = self._mark = 0
        self.history: list[Step] = []
        #: The actions that were begun.
        self.actions: list[Action] = []
        #: Whether worker A sent a command number ``at``, so that there may be a later one to try.
        self.has_struck = False
        #: The races and faults that have happened.
        self.faults: Counter[str] = Counter()
        #: Whether a request was answered with 200, and without a word to Redis.
        self.bypassed_redis = False
        self.failure: Failure | None = None
        self._has_repeated_command = False
        self.usage: list[Usage] = []
        #: The route of the failed request, if the service does not have it.
        self.missing_route = ""

    def run(self, actions: Sequence[Action], start: int) -> None:
        self._now = start
        try:
            self._data.restore(self._workers)
            self._empty_redis()  # A worker may compare Redis with its ledger when it starts.
            self._start_workers()
            self._data.save_initial(self._workers)
            self._empty_redis()
            self._proxy.sent, self._mark = [], 0
            self._proxy.hung_up.clear()
            for worker in self._workers:
                worker.clear_log()
            self._remark(f"it is {self._time()}")
            for action in actions:
                self.actions.append(action)
                self._perform(action)
        except Failure as failure:
            self.failure = failure
        finally:
            self.sent = list(self._proxy.sent)
            self.logs = [worker.log() for worker in self._workers]
            self._proxy.trap, self._proxy.is_away, self._proxy.is_full = None, False, False

    def _empty_redis(self) -> None:
        with self._proxy.lock:
            self._proxy.server.reset()
            self._proxy.server.now = self._now

    def _perform(self, action: Action) -> None:
        if not isinstance(action, Request | Wait):
            self._start_workers()  # What a worker sends as it starts must not meet the fault.
        match action:
            case Request():
                self._ask(action)
            case Wait(seconds):
                self._wait(seconds)
            case Stored(at_most, at_least):
                self._weigh(at_most, at_least)
            case Race(first, second, at):
                self._race(first.to(A), second.to(B), at)
            case Contention(request, others):
                self._contend(request.to(A), others)
            case Rush(write, read):
                self._rush(write, read)
            case Fault(request, kind, at):
                before = self._now
                self._fault(request.to(A), kind, at)
                if at and self._now == before:
                    self._wait(MINUTE)  # Later steps need the same time for every service.
            case RedisOutage(request):
                self._outage(request)
            case RedisFull(request):
                self._full(request)
            case RedisEmptied():
                self._proxy.restart_empty()
                self.faults["Redis came back empty"] += 1
                self._remark("Redis restarts, and comes back empty")
                self._recover(A)
                self._recover(B)

    def _ask(self, request: Request) -> None:
        call = self._finish(self._send(request))
        sent = self._since(request.worker)
        if call.answer and call.answer.status == 200 and not sent and not self._data.has_files:
            self.bypassed_redis = True
        self._judge(call)
        if request.route == _HEALTH.route and not sent:
            message = "GET /health said that all is well without asking Redis."
            raise Failure(Problem.ANSWER, message, "Send PING to the server at REDIS_URL.")
        cost = cost_of(command for each in sent if each.counts for command in each.executed)
        for what, spent, budget in [
            ("commands", cost.commands, request.max_commands),
            ("values", cost.values, request.max_values),
        ]:
            self.usage.append(Usage(request.route, what, spent, budget))
            if budget is not None and spent > budget:
                what = "values from Redis" if what == "values" else what
                message = f"{request.route} took {spent:,} {what}, and the budget is {budget}."
                raise Failure(Problem.BUDGET, f"{message} {cost.note}".strip())

    def _weigh(self, budget: int, least: int) -> None:
        items = self._proxy.items_stored()
        self.usage.append(Usage("Stored in Redis", "items", items.total(), budget))
        if items.total() > budget:
            largest = ", ".join(
                f"{brief(key.decode(errors='replace'), 60)} ({size:,})"
                for key, size in items.most_common(4)
            )
            message = f"Redis holds {items.total():,} items, and the budget is {budget}."
            raise Failure(Problem.BUDGET, f"{message} Keys: {len(items):,}, led by {largest}.")
        if items.total() < least:
            message = f"Redis holds {items.total():,} items, and the board alone needs {least}."
            raise Failure(Problem.ANSWER, message, "Put the boards back into Redis.")

    def _wait(self, seconds: int) -> None:
        self._now += seconds
        with self._proxy.lock:
            self._proxy.server.advance(seconds)
        if self.history[-1].sent.startswith("it is "):
            self.history.pop()
        self._remark(f"it is {self._time()}")

    def _race(self, first: Request, second: Request, at: int | None) -> None:
        trap, held = self._send_into_trap(first, at, loses_reply=False)
        try:
            if trap.is_sprung:
                self.faults[_RACE] += 1
                self.history.append(Step(A, brief(str(first)), f"held before {trap.command}"))
            else:
                self._finish(held)
            other, is_prompt = self._interfere(second)
        finally:
            trap.released.set()
        if trap.is_sprung:
            self._finish(held, "goes on")
        if not is_prompt:
            self._finish(other)
        self._judge(held, other)

    def _contend(self, request: Request, others: Sequence[Request]) -> None:
        trap = self._proxy.trap = Trap(A, min(self.at, 1), loses_reply=False, only_commits=True)
        held, label, is_prompt = self._send(request), brief(str(request)), True
        calls: list[HttpCall] = []
        try:
            for other in others:
                self._until(lambda: held.is_done or trap.is_sprung, held)  # noqa: B023
                if not trap.is_sprung:
                    break
                self.history.append(Step(A, label, f"held before {trap.command}"))
                self.faults[_RACE] += 1
                label = "goes on"
                call, is_prompt = self._interfere(other.to(B))
                calls.append(call)
                if not is_prompt:
                    break
                sprung, trap = trap, Trap(A, 1, loses_reply=False, only_commits=True)
                self._proxy.trap = trap
                sprung.released.set()
        finally:
            self._proxy.trap = None
            trap.released.set()
        answer = self._finish(held, label).answer
        if not is_prompt:
            self._finish(calls[-1])
        has_given_up = calls and answer and answer.status != 200
        self._judge(held, *calls, advice=GAVE_UP if has_given_up else "")

    def _rush(self, write: Request, read: Request) -> None:
        self._remark(f"the next {_WRITES_IN_A_RUSH + _READS_IN_A_RUSH} requests are sent at once")
        self.faults["Many requests came at once"] += 1
        with self._proxy.lock:  # The copies wait at their first command, and go on together.
            calls = [self._send(write.to(at % 2)) for at in range(_WRITES_IN_A_RUSH)]
            time.sleep(_SECONDS_TO_GATHER)
        calls += [self._send(read.to(at % 2)) for at in range(_READS_IN_A_RUSH)]
        for call in calls:
            self._finish(call)
        for call in in_fitting_order(self._games[0], calls, self._now):
            self._judge(call)

    def _interfere(self, request: Request) -> tuple[HttpCall, bool]:
        """Send worker B a request while A is held. Also says whether B could answer it."""
        call = self._send(request)
        deadline = time.monotonic() + min(_SECONDS_BEFORE_RELEASE, self._timeout / 2)

        def may_be_waiting() -> bool:
            if len(self._since(B)) > _COMMANDS_BEFORE_RELEASE:
                return True
            return time.monotonic() > deadline and self._data.has_files

        self._until(lambda: call.is_done or may_be_waiting(), call)
        if is_prompt := call.is_done:
            self._finish(call)
        return call, is_prompt

    def _fault(self, request: Request, kind: FaultKind, at: int | None) -> None:
        kills = kind is not FaultKind.LOST_REPLY
        trap, call = self._send_into_trap(request, at, kind is not FaultKind.KILL_BEFORE)
        if trap.is_sprung and kills:
            trap.drops_command = True
            self._workers[A].kill()
        trap.released.set()
        if not trap.is_sprung:
            self._judge(self._finish(call))
            return
        self.faults["A worker was killed" if kills else "A reply from Redis was lost"] += 1
        what = {
            FaultKind.LOST_REPLY: f"{trap.command} runs, and its reply is lost",
            FaultKind.KILL_AFTER: f"{trap.command} runs, and the worker is killed",
            FaultKind.KILL_BEFORE: f"the worker is killed before {trap.command} runs",
        }
        self.history.append(Step(A, brief(str(request)), what[kind]))
        if not kills:
            answer = self._finish(call, "goes on").answer
            self._has_repeated_command = repeats_lost_command(self._since(A))
            mark = self._mark
            self._recover(A)
            if answer and answer.status != 503:
                self._mark = mark
                self._judge(call, is_cut_off=True)
                return
        done = deepcopy(self._games)
        for game in done:
            game.answer(request, self._now)
        self._games += done
        self._wait(MINUTE)
        if "id" in request.fields:
            self._ask(request.to(B))

    def _outage(self, request: Request) -> None:
        self._proxy.go_away()
        self.faults["Redis was away"] += 1
        self._remark("Redis goes away")
        call = self._send(request)

        def tries() -> int:
            return sum(each.counts for each in self._since(request.worker))

        self._until(lambda: call.is_done or tries() > MAX_TRIES, call)
        if tries() > MAX_TRIES:
            self.history.append(Step(request.worker, brief(str(request)), "still trying"))
            message = f"{request.route} tried Redis more than {MAX_TRIES} times."
            raise Failure(Problem.BUDGET, message, CLIENT_RETRIES)
        answer = self._finish(call).answer
        if answer and (wrong := difference(answer, Answer(503))):
            advice = hint_for(wrong, [answer.status], self._since(request.worker), is_cut_off=True)
            raise Failure(Problem.ANSWER, f"{request.route}: {wrong}.", advice, request.route)
        self._proxy.come_back()
        self._remark("Redis is back, with its data but without its scripts")
        self._recover(A)
        self._recover(B)

    def _full(self, request: Request) -> None:
        before, self._proxy.is_full = self._proxy.items_stored(), True
        self.faults["Redis was full"] += 1
        self._remark("Redis is full")
        call = self._finish(self._send(request))
        if request.is_read or (call.answer and call.answer.status != 503):
            self._judge(call)
        if added := self._proxy.items_stored() - before:
            key = brief(min(added).decode(errors="replace"), 60)
            message = f"Redis was full, but {request.route} stored more in the key {key}."
            raise Failure(Problem.ANSWER, message, WROTE_WHEN_FULL, request.route)
        self._proxy.is_full = False
        self._remark("Redis has room again")

    def _judge(self, *calls: HttpCall, is_cut_off: bool = False, advice: str = "") -> None:
        """Keep the states in which some order of these calls gives these answers."""
        self._games, complaints = possible_games(self._games, calls, self._now)
        if self._games:
            return
        message = why_impossible(calls, complaints, is_cut_off)
        statuses = [call.answer.status for call in calls if call.answer]
        for call in calls:
            if call.answer and call.answer.status in (404, 405) and not self._has_asked_redis(call):
                self.missing_route = call.request.route
        sent = self._proxy.sent[self._mark :]
        advice = advice or hint_for(message, statuses, sent, is_cut_off)
        if not advice and self._has_repeated_command:
            advice = SENT_AGAIN
        raise Failure(Problem.ANSWER, message, advice, calls[0].request.route)

    def _send(self, request: Request) -> HttpCall:
        if not self._workers[request.worker].is_started:
            self._start_workers()
        self._mark = len(self._proxy.sent)
        return HttpCall(request, self._workers[request.worker].port, self._now, self._proxy.news)

    def _send_into_trap(
        self, request: Request, at: int | None, loses_reply: bool
    ) -> tuple[Trap, HttpCall]:
        trap = self._proxy.trap = Trap(A, at if at and self.at else self.at, loses_reply)
        call = self._send(request)
        self._until(lambda: call.is_done or trap.is_sprung, call)
        self._proxy.trap = None
        self.has_struck |= trap.is_sprung and at is None
        return trap, call

    def _finish(self, call: HttpCall, label: str = "") -> HttpCall:
        self._until(lambda: call.is_done, call)
        worker, label = call.request.worker, label or brief(str(call.request))
        self.history.append(Step(worker, label, shown(call.answer) if call.answer else "no answer"))
        if not call.answer:
            message = f"{call.request.route} got no HTTP answer ({call.error})."
            raise Failure(Problem.CRASH, message, "Did the worker stop? The log may say why.")
        return call

    def _until(self, has_happened: Callable[[], bool], call: HttpCall) -> None:
        deadline, request = time.monotonic() + self._timeout, call.request
        while True:
            self._proxy.news.clear()
            self._refuse_floods()
            if has_happened():
                return
            if len(self._proxy.sent) - self._mark > _MAX_COMMANDS:
                problem = f"had sent {_MAX_COMMANDS:,} commands, and still not answered."
                advice = "Look for a loop that never ends."
                break
            if time.monotonic() > deadline:
                problem = f"got no answer in {self._timeout:g} s."
                advice = "What is the worker waiting for?"
                if self._proxy.lock.locked():
                    advice = "Redis is still running a command. Does a Lua script loop for ever?"
                break
            self._proxy.news.wait(0.02)
        self.history.append(Step(request.worker, brief(str(request)), "no answer"))
        raise Failure(Problem.HANG, f"{request.route} {problem}", advice)

    def _refuse_floods(self) -> None:
        if any(worker.has_flooded for worker in self._workers):
            message = f"The service printed more than {MAX_OUTPUT_BYTES // 10**6} MB."
            raise Failure(Problem.FLOOD, message, "Look for a print in a loop.")

    def _start_workers(self) -> None:
        new = [worker for worker in self._workers if not worker.is_started]
        for worker in new:
            worker.start()
        seconds = _TIMEOUTS_TO_START * self._timeout
        deadline = time.monotonic() + seconds
        for worker in new:
            while not worker.is_listening():
                self._refuse_floods()
                if (code := worker.exit_code) is not None:
                    message = f"`{worker.command}` ended with exit code {code} before it listened."
                    advice = "It must stay in the foreground, and listen on the port in PORT."
                    raise Failure(
                        Problem.START, message, "The log should say why." if code else advice
                    )
                if time.monotonic() > deadline:
                    message = f"`{worker.command}` was not listening after {seconds:g} s."
                    raise Failure(
                        Problem.START, message, "Listen on 127.0.0.1, at the port in PORT."
                    )
                time.sleep(0.03)
            self._recover(worker.index, has_just_started=True)

    def _recover(self, worker: int, has_just_started: bool = False) -> None:
        """Give a client that connects in the background the time that it needs."""
        deadline, mark = time.monotonic() + self._timeout, len(self._proxy.sent)
        while True:
            call = self._send(_HEALTH.to(worker))
            self._until(lambda: call.is_done, call)  # noqa: B023 (called within the pass)
            if not call.answer or call.answer.status != 503:
                del self._proxy.sent[mark:]
                return
            if time.monotonic() > deadline:
                message = f"Redis is there, but after {self._timeout:g} s {NAMES[worker]} still"
                message += " answers GET /health with 503."
                if has_just_started:
                    raise Failure(Problem.START, message, "Connect to the server at REDIS_URL.")
                raise Failure(Problem.RECOVERY, message, "Try Redis again with each new request.")
            time.sleep(0.05)

    def _has_asked_redis(self, call: HttpCall) -> bool:
        return any(each.counts for each in self._since(call.request.worker))

    def _since(self, worker: int) -> list[Sent]:
        return [each for each in self._proxy.sent[self._mark :] if each.worker == worker]

    def _remark(self, text: str) -> None:
        self.history.append(Step(CHECKER, text))

    def _time(self) -> str:
        return f"{datetime.fromtimestamp(self._now, UTC):%a %Y-%m-%d %H:%M:%S} UTC ({self._now})"
