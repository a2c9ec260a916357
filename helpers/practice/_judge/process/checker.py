"""Checking one answer: generate cases, run them, shrink a failing case and explain it."""

import re
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from random import Random

from helpers.practice._authoring import (
    CallStep,
    Check,
    Draw,
    EdgeTracker,
    Master,
    Step,
    TogetherStep,
    returns_a_value,
    same_code,
    simpler_records,
    size,
)
from helpers.practice._judge.messages import Channel
from helpers.practice._judge.process.case_run import CaseRun
from helpers.practice._judge.process.failure import CaseFailure
from helpers.practice._judge.process.metering import Command
from helpers.practice._judge.process.mistakes import FAULTS, NO_RETRY, Rewrite, diagnose
from helpers.practice._judge.process.remote import AnswerSession
from helpers.practice._judge.process.server import Server
from helpers.practice._judge.run_answer import running_here
from helpers.practice._judge.verdict import Mistake, Status, Verdict

# Budgets count runs, not seconds, so that a busy machine reaches the same verdict.
MAX_SCHEDULES = 100
RUNS_PER_CASE = 4
SHRINK_RUNS = 200
#: How far a check may go past its number of cases, to try every edge case.
MAX_EXTRA_CASES = 100
#: How many of a check's cases are used to test a diagnosis.
DIAGNOSIS_CASES = 8
#: Fewer, because a case with a race or a crash is run in many ways.
DIAGNOSIS_CASES_WITH_FAULTS = 3
#: All the checks together may take this many times the timeout for one call.
TOTAL_TIMEOUT_FACTOR = 10
_CANNOT_RUN_AGAIN = (Mistake.ENDLESS_LOOP, Mistake.PROCESS_ENDED, Mistake.TOO_SLOW)

Case = list[Step]


class AnswerChecker:
    def __init__(
        self, master: Master, name: str, server: Server, timeout: float, explain: bool
    ) -> None:
        self.id, self.server, self.timeout = master.id_of(name), server, timeout
        self._master, self._exercise, self._explains = master, master.exercise(name), explain
        self._passed: list[str] = []
        self._passed_at: list[int] = []
        #: The first cases of each check that the answer passed.
        self._passed_cases: list[tuple[Check, Case]] = []
        self._failed: Verdict | None = None
        self._failures: list[CaseFailure] | None = None
        self._runs = 0
        self._cut_short = False

    def run(self, clients: list[Channel], source: str, seed: object, every_check: bool) -> Verdict:
        name, self._seed = self._exercise.name, seed
        self.has_return, self.takes_client = returns_a_value(source), self._exercise._takes_client
        self._session = AnswerSession(self.server, clients, self.takes_client)
        self._deadline = time.monotonic() + TOTAL_TIMEOUT_FACTOR * self.timeout
        checks = list(enumerate(self._exercise._checks))
        if every_check:  # An answer that has met hidden inputs could show them in a later failure.
            checks.sort(key=lambda pair: pair[1].hidden)
        for at, check in checks:
            self._check: Check = check
            if not (verdict := self._run_check()):
                self._passed_at.append(at)
            elif not every_check or verdict.mistake in _CANNOT_RUN_AGAIN:
                self._failed = verdict
                break
            else:
                self._failed = self._failed or verdict
        if not (verdict := self._failed):
            return Verdict(self.id, Status.PASSED, passed=self._passed, passed_at=self._passed_at)
        is_starter = same_code(source, self._master.source(name))
        if is_starter and verdict.status in (Status.FAILED, Status.ERROR):
            verdict.status, verdict.mistake = Status.NOT_ATTEMPTED, "not attempted"
            verdict.message = f"This is still the starter code. {verdict.message}"
            verdict.advice = "Work out why from the case below, then edit the function."
        return self._with_credit(verdict)

    def _with_credit(self, verdict: Verdict) -> Verdict:
        verdict.passed_at = self._passed_at
        verdict.constant = len(self._session.returned) < 2 and not self._session.wrote
        return verdict

    def stuck(self) -> Verdict:
        """The verdict for a command that never comes back."""
        failure = CaseFailure(
            "endless script",
            "Redis never finished the last command below, so it was stopped.",
            Status.TIMED_OUT,
            "Look for a loop that never ends in your Lua script, or for a command that blocks.",
        )
        return self._with_credit(self._verdict(self._case_run.described(failure)))

    def _cases(self, edges: EdgeTracker) -> Iterator[tuple[Draw, Case]]:
        check = self._check
        for number in range(check.cases + MAX_EXTRA_CASES):
            draw = Draw(Random(f"{self._seed}/{self._exercise.name}/{check.title}/{number}"), edges)
            yield draw, list(check.generate(draw))
        raise ValueError(f"“{check.title}” has more edge cases than fit in {number + 1} cases")

    def _run_check(self) -> Verdict | None:
        check, seen, first_run, edges = self._check, set(), self._runs, EdgeTracker()
        self._cut_short = False
        for count, (draw, case) in enumerate(self._cases(edges), 1):
            if tuple(draw._record) not in seen:
                seen.add(tuple(draw._record))
                if failure := self._explore(case):
                    return self._explain(failure, draw, case)
                if len(seen) <= 3 and _without_faults(case) == case:
                    self._passed_cases.append((check, case))
            is_spent = self._runs - first_run >= RUNS_PER_CASE * check.cases
            if (count >= check.cases or is_spent) and edges.finished:
                break
        runs = self._runs - first_run
        tried = "1 case" if len(seen) == 1 else f"{len(seen)} cases"
        if runs > len(seen):
            tried += f", run in {runs} ways"
        if self._cut_short:
            tried += f", at most {MAX_SCHEDULES} for each case"
        self._passed.append(f"{check.title} ({tried})")
        return None

    def _explore(
        self, case: Case, check: Check | None = None, session: AnswerSession | None = None
    ) -> CaseFailure | None:
        """Run a case under each schedule, those with the fewest interruptions first."""
        schedules: deque[list[int]] = deque([[]])
        for _ in range(MAX_SCHEDULES):
            schedule = schedules.popleft()
            run = self._case_run = CaseRun(
                self._exercise, check or self._check, session or self._session, schedule
            )
            self._runs += 1
            if failure := run.run(case):
                return failure
            if time.monotonic() > self._deadline:
                seconds = TOTAL_TIMEOUT_FACTOR * self.timeout
                text = f"Checking took over {seconds:g} s, and was stopped."
                return run.described(CaseFailure(Mistake.TOO_SLOW, text, Status.TIMED_OUT))
            schedules += ([*run.choices[:at], 1] for at in range(len(schedule), len(run.choices)))
            if not schedules:
                return None
        self._cut_short = True
        return None

    def _explain(self, failure: CaseFailure, draw: Draw, case: Case) -> Verdict:
        if failure.status is Status.NOT_ATTEMPTED:
            text = "Replace the line “raise NotImplementedError” with your code."
            advice = "Run that cell, then check again."
            return Verdict(self.id, failure.status, text, failure.kind, advice)
        # Only the first failure is shown.
        if failure.kind in _CANNOT_RUN_AGAIN or not self._explains or self._failed:
            return self._verdict(failure)
        if verdict := self._unrepeatable(failure, case):
            return verdict
        failure, smallest = self._shrink(failure, draw, case)
        if failure.fault and (plain := self._explore(_without_faults(smallest))):
            failure, smallest = plain, _without_faults(smallest)
        if failure.kind in _CANNOT_RUN_AGAIN:
            return self._verdict(failure)
        if failure.gave_up and self._is_cured_by_retrying(smallest):
            return self._verdict(failure, *NO_RETRY)
        others = [other for _, other in islice(self._cases(EdgeTracker()), DIAGNOSIS_CASES)]
        label = advice = ""
        if failure.fault:
            self._sample = [smallest, *others[:DIAGNOSIS_CASES_WITH_FAULTS]]
            label, advice = FAULTS[failure.fault]
        else:
            self._sample = [smallest, *map(_without_faults, [case, *others])]
            with suppress(OverflowError, RecursionError):  # from a huge or deeply nested result
                label, advice = diagnose(failure, self) or ("", "")
        return self._verdict(failure, label, f"{advice} {self._advice_of_check(failure)}")

    def _unrepeatable(self, failure: CaseFailure, case: Case) -> Verdict | None:
        """The verdict on an answer that does not do the same when a case is run again."""
        if failure.kind == "ResponseError":  # Redis keeps loaded Functions from case to case.
            return None
        again = self._explore(case)
        differs = again is None or repr(again.results) != repr(failure.results)
        for check, earlier in [] if differs else self._passed_cases[:3]:
            if again := self._explore(earlier, check):
                failure, differs = again, True
                break
        if not differs or (again and again.kind in _CANNOT_RUN_AGAIN):
            return None
        advice = (
            "The case below was run twice, each time on a new database, and your function behaved "
            "differently. So it depends on something else: a Python variable that lasts between "
            "calls, Python's clock, or a random number. Other processes cannot see your variables, "
            "so keep in Redis what must be remembered."
        )
        return self._verdict(failure, Mistake.PYTHON_STATE, advice)

    def _shrink(self, failure: CaseFailure, draw: Draw, case: Case) -> tuple[CaseFailure, Case]:
        # The answer has failed by now, so a time limit here changes only how small the case gets.
        last_run, deadline = self._runs + SHRINK_RUNS, time.monotonic() + self.timeout
        tried = {tuple(draw._record)}
        records = simpler_records(draw)
        while self._runs < last_run and time.monotonic() < deadline:
            if (record := next(records, None)) is None:
                break
            smaller = Draw(record)
            smaller_case = list(self._check.generate(smaller))
            if tuple(smaller._record) in tried or size(smaller) >= size(draw):
                continue
            tried.add(tuple(smaller._record))
            found = self._explore(smaller_case)
            if found and found.kind in (Mistake.ENDLESS_LOOP, Mistake.PROCESS_ENDED):
                return found, smaller_case
            if found and (found.kind, found.fault) == (failure.kind, failure.fault):
                failure, draw, case = found, smaller, smaller_case
                records = simpler_records(draw)
        if not self.takes_client and len(case) > 1:  # Without Redis, each call stands alone.
            for step in case:
                if isinstance(step, CallStep) and (found := self._explore([step])):
                    return found, [step]
        return failure, case

    def commands_sent(self) -> list[Command]:
        self.failures()  # The failing case may be one that the answer refuses early.
        return list(map(list, self._session.sent))

    def failures(self) -> list[CaseFailure]:
        if self._failures is None:
            self._failures = list(filter(None, map(self._explore, self._sample)))
        return self._failures

    def is_cured_by(self, rewrite: Rewrite) -> bool:
        self._session.rewrite = rewrite
        try:
            cases = [(self._check, self._sample[0]), *self._passed_cases]
            return not any(self._explore(case, check) for check, case in cases)
        finally:
            self._session.rewrite = None

    def _is_cured_by_retrying(self, case: Case) -> bool:
        self._session.retries = True
        try:
            return not self._explore(case)
        finally:
            self._session.retries = False

    def _advice_of_check(self, failure: CaseFailure) -> str:
        """The sentences of the check's advice that the master gives to an answer like this one.

        That is one of its wrong answers, which fails the same cases in the same way.
        """
        advice, own = self._check.advice, None
        cases = self._sample[:1] if failure.is_over_limit else self._sample
        for function, message in self._exercise._wrong:
            if message not in advice:
                continue
            own = own or [_outcome(self._explore(case)) for case in cases]
            with running_here(self._master.function(self._exercise.name, function)) as channels:
                session = AnswerSession(self.server, channels, self.takes_client)
                outcomes = (_outcome(self._explore(case, session=session)) for case in cases)
                if all(ours == theirs for ours, theirs in zip(own, outcomes, strict=True)):
                    sentences = re.split(r"(?<=[^.][.?]) ", advice)
                    rule = next((each for each in sentences if message in each), advice)
                    return f"A common mistake fails in the same way. Check this: {rule}"
        return ""

    def _verdict(self, failure: CaseFailure, label: str = "", advice: str = "") -> Verdict:
        check = self._check
        if not label and failure.kind in (Mistake.WRONG_RESULT, Mistake.WRONG_DATA):
            label = f"{failure.kind}: {check.title}"
        return Verdict(
            self.id,
            failure.status,
            failure.message,
            label or failure.kind,
            f"{advice.strip()} {failure.advice}".strip(),
            check.title,
            failure.example,
            self._passed,
            about_check="" if check.advice in advice else check.advice,
        )


def _without_faults(case: Case) -> Case:
    """The same calls, one after another, with no crash, resend or other client."""
    steps: Case = []
    for step in case:
        if isinstance(step, TogetherStep):
            steps += step.calls
        elif isinstance(step, CallStep):
            steps.append(replace(step, fault=None, change=None))
        else:
            steps.append(step)
    return steps


def _outcome(failure: CaseFailure | None) -> object:
    if failure is None or failure.is_over_limit:
        return failure and failure.message
    return failure.kind, len(failure.example.steps), failure.example.actual
