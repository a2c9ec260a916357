"""Running a stage's tests, and cutting a failure down to the shortest history that shows it."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

import click

from helpers._backends import format_command, format_reply
from helpers._system import Step
from helpers.project._checker.answers import brief
from helpers.project._checker.hints import HUNG_UP, IN_PROCESS, WITHOUT_FAULT
from helpers.project._checker.history_run import HistoryRun, Service
from helpers.project._checker.proxy import Sent
from helpers.project._checker.workers import Worker
from helpers.project._model import NotInContract
from helpers.project._result import CHECKER, NAMES, Problem, Result, Usage
from helpers.project._stages import Stage
from helpers.project._steps import Action, Case, Fault, Race, RedisFault

_MAX_STRIKES = 20
_MAX_REPLAYED_ACTIONS = 3000
_SHOWN_STEPS, _SHOWN_LOG_LINES = 24, 20
_LIBRARY_FRAME = re.compile(r'^  File ".*site-packages.*\n(?:    .*\n)*', re.MULTILINE)
# The proxy sees that a worker has hung up only when it has the reply to send.
_HANG_UP_SECONDS = 0.3


def run_stage(stage: Stage, service: Service, explain: bool) -> Result:
    proxy = service.proxy

    def run(case: Case, actions: Sequence[Action], at: int) -> HistoryRun:
        attempt = HistoryRun(service, at)
        attempt.run(actions, case.start)
        return attempt

    def explained(case: Case, attempt: HistoryRun) -> Result:
        assert attempt.failure
        if attempt.failure.kind is Problem.ANSWER:
            if proxy.hung_up.wait(_HANG_UP_SECONDS):
                attempt.failure.advice = HUNG_UP
                return _failed(stage, case, attempt, proxy.server.limit_met)
            if any(isinstance(action, Race | Fault) for action in attempt.actions):
                calm = run(case, case.actions, 0)
                if calm.failure and calm.failure.kind is Problem.ANSWER:
                    attempt = calm
            if explain and not attempt.bypassed_redis:
                attempt = _shortest(attempt, case, run, service.workers)
            has_faults = any(isinstance(each, Race | Fault | RedisFault) for each in case.actions)
            if has_faults and not attempt.faults:
                case = replace(case, advice=WITHOUT_FAULT)
            elif case.has_budget:
                case = replace(case, advice="")  # It is about the budget.
        return _failed(stage, case, attempt, proxy.server.limit_met)

    usage: list[Usage] = []
    faults: Counter[str] = Counter()
    for case in stage.cases:
        for at in range(1, _MAX_STRIKES + 1):
            attempt = run(case, case.actions, at)
            if attempt.failure and attempt.missing_route not in case.optional_routes:
                return explained(case, attempt)
            usage += attempt.usage
            faults += attempt.faults
            if not attempt.has_struck:
                break
    return Result(stage.number, stage.title, True, usage=_highest(usage), faults=dict(faults))


def _highest(usage: list[Usage]) -> list[Usage]:
    """The highest use of each budget. With no budget of commands, the request that took most."""
    in_order = sorted(usage, key=lambda each: each.used)
    budgeted = {(each.subject, each.unit, each.budget): each for each in in_order if each.budget}
    rows = sorted(budgeted.values())
    if any(each.unit == "commands" for each in rows):
        return rows
    return [each for each in in_order if each.unit == "commands" and each.used][-1:] + rows


def _shortest(
    first: HistoryRun,
    case: Case,
    run: Callable[[Case, Sequence[Action], int], HistoryRun],
    workers: Sequence[Worker],
) -> HistoryRun:
    """Leave out ever smaller runs of actions, for as long as the same route is still wrong."""

    def fails_alike(attempt: HistoryRun) -> bool:
        found, wanted = attempt.failure, first.failure
        return bool(found and wanted and found.sort == wanted.sort)

    best, size, replayed = first, max(len(first.actions) // 2, 1), 0
    while size:
        at, before = 0, best
        while at + size < len(best.actions) and replayed < _MAX_REPLAYED_ACTIONS:
            replayed += len(best.actions) - size
            try:
                attempt = run(case, best.actions[:at] + best.actions[at + size :], first.at)
            except NotInContract:
                at += size
                continue
            if fails_alike(attempt):
                best = attempt
            elif attempt.failure and attempt.failure.kind is not Problem.ANSWER:
                return first  # A worker may be stuck now.
            else:
                at += size
        if size > 1 or best is before:
            size //= 2
    if best is first:
        return first
    # What a worker remembers from the earlier runs could have made the short one fail.
    for worker in workers:
        worker.kill()
    again = run(case, best.actions, first.at)
    return again if fails_alike(again) else first


def _failed(stage: Stage, case: Case, attempt: HistoryRun, limit_met: str) -> Result:
    failure = attempt.failure
    assert failure
    kind, advice = failure.kind, failure.advice or case.advice
    if limit_met:
        kind = Problem.CHECKER
        advice = f"Your service may be right, but {limit_met}. Check it with --redis local."
    elif (
        kind is Problem.ANSWER
        and attempt.bypassed_redis
        and (attempt.missing_route or not failure.advice)
    ):
        advice = IN_PROCESS
    log = [
        f"{name} | {brief(click.unstyle(line))}"
        for name, lines in zip(NAMES, attempt.logs, strict=False)
        for line in own_lines(lines)[-_SHOWN_LOG_LINES:]
    ]
    commands = [_step(sent) for sent in attempt.sent if sent.counts or sent.words[0] == b"PING"]
    return Result(
        stage.number,
        stage.title,
        passed=False,
        test=case.title if attempt.actions else "The service starts",
        kind=kind,
        message=failure.message,
        advice=advice,
        history=_abridged(attempt.history),
        commands=_abridged(commands),
        log="\n".join(log),
    )


def own_lines(log: list[str]) -> list[str]:
    """In a traceback, the frames of Flask and redis-py would crowd out the learner's."""
    return _LIBRARY_FRAME.sub("", "".join(f"{line}\n" for line in log)).splitlines()


def _abridged(steps: list[Step]) -> list[Step]:
    if (extra := len(steps) - _SHOWN_STEPS) < 2:
        return steps
    return [*steps[:6], Step(CHECKER, f"({extra:,} more)"), *steps[6 + extra :]]


def _step(sent: Sent) -> Step:
    command, reply = format_command(sent.words), format_reply(sent.reply)
    return Step(sent.worker, brief(command, 140), brief(reply, 80))
