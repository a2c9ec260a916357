"""One run of one case, under one schedule, beside the model."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import replace
from itertools import permutations
from typing import Any

from helpers.practice._authoring import (
    NOW,
    CallStep,
    Check,
    Database,
    Exercise,
    FaultKind,
    GivenStep,
    Placeholder,
    Raises,
    Step,
    TogetherStep,
    WaitStep,
    clip,
    same,
    show,
    show_key,
)
from helpers.practice._judge.process import limits
from helpers.practice._judge.process.exceptions import failure_for
from helpers.practice._judge.process.failure import CaseFailure, UnsupportedValue
from helpers.practice._judge.process.remote import AnswerSession, RemoteCall
from helpers.practice._judge.verdict import Mistake, Status

#: Past this many steps two racing calls simply take turns, so that a lock's holder gets to finish.
RACED_STEPS = 12
MAX_LINES = 40
MAX_PRINTED_LINES = 10

#: A state that the database may be in, and what the calls return if it is.
Possibility = tuple[Database, list[Any]]


class CaseRun:
    """``schedule`` settles the first choices (who goes next, crash or not). The rest are 0.

    After a race or a crash more than one state is legal, so the model is a list of states, and
    each later result removes the states that it contradicts.
    """

    def __init__(
        self, exercise: Exercise, check: Check, session: AnswerSession, schedule: Sequence[int] = ()
    ) -> None:
        self.choices: list[int] = []
        self._exercise, self._check, self._session = exercise, check, session
        self._schedule = schedule
        self._states = [Database()]
        self._steps_shown: list[str] = []
        self._log: list[list[str]] = []
        self._calls: list[RemoteCall] = []
        self._fault: FaultKind | None = None
        self._printed = ""
        self._keys: set[str] = set()
        #: Locks that a call held when it crashed or lost a reply. Their TTL would release them.
        self._abandoned: set[bytes] = set()

    def run(self, steps: Sequence[Step]) -> CaseFailure | None:
        self._session.server.reset()
        try:
            for step in steps:
                self._take(step)
        except CaseFailure as failure:
            return self.described(failure)
        return None

    def described(self, failure: CaseFailure) -> CaseFailure:
        failure.fault, failure.keys = self._fault, self._keys
        failure.commands = [command for call in self._calls for command in call.commands]
        failure.gave_up = any(call.finished and call.was_aborted for call in self._calls)
        ran = [each for call in self._calls for c in call.executed for each in c.inner or [c]]
        pages = [c.reply for c in ran if c.name.endswith(b"SCAN") and type(c.reply) is list]
        failure.left_a_scan = bool(pages) and pages[-1][0] != b"0"
        example = failure.example
        example.steps = _shortened(self._steps_shown, "… {} more steps …")
        most = MAX_PRINTED_LINES if failure.status is Status.TIMED_OUT else MAX_LINES
        rows = _shortened(self._log, "… {} more commands …", most)
        example.commands = [["A", row, ""] if isinstance(row, str) else row for row in rows]
        printed = self._printed + "".join(call.printed for call in self._calls)
        lines = [clip(line, 200) for line in printed.split("\n")]
        example.printed = "\n".join(_shortened(lines, "… {} more lines …", MAX_PRINTED_LINES))
        return failure

    def _take(self, step: Step) -> None:
        match step:
            case GivenStep(key, value, ttl):
                self._session.server.store(key, value, ttl)
                self._keys.add(key)
                for db in self._states:
                    db[key] = deepcopy(value)
                    db.expire(key, ttl)
                    db._advance()
                self._steps_shown.append(show_key(self._states[0], key))
            case WaitStep(seconds):
                self._session.server.advance(seconds)
                for db in self._states:
                    db._advance(seconds)
                if seconds:
                    self._steps_shown.append(f"{seconds:,} s later:")
            case CallStep():
                self._play([step])
            case TogetherStep(calls):
                self._play(list(calls))
            case _:
                raise TypeError(f"a check must yield steps such as call(...), not {step!r}")

    def _choose(self) -> int:
        at = len(self.choices)
        self.choices.append(self._schedule[at] if at < len(self._schedule) else 0)
        return self.choices[-1]

    def _play(self, steps: list[CallStep]) -> None:
        now = self._session.server.now
        steps = [replace(s, args=tuple(now if a is NOW else a for a in s.args)) for s in steps]
        if not self._fault:
            self._log.clear()
        self._printed += "".join(call.printed for call in self._calls)
        self._calls = [RemoteCall(self._session, client, self._log) for client in range(len(steps))]
        for letter, step in zip("AB", steps, strict=False):
            words = [show(arg) for arg in step.args]
            if self._session.takes_client:
                words.insert(0, "r")
            prefix = f"at the same time, client {letter}: " if len(steps) > 1 else ""
            self._steps_shown.append(f"{prefix}{self._exercise.name}({', '.join(words)})")
        for call, step in zip(self._calls, steps, strict=True):
            call.start(list(step.args))
        fault = self._race() if len(steps) > 1 else self._run_alone(steps[0])
        self._fault = fault or self._fault
        for client, step in enumerate(steps):
            if self._session.retries and self._calls[client].was_aborted:
                again = self._calls[client] = RemoteCall(self._session, client, self._log)
                again.start(list(step.args))
                while not again.finished:
                    again.step()
        for call in self._calls:
            is_result = self._exercise._has_result and not isinstance(call.result, Raises)
            if is_result and len(self._session.returned) < 2:
                self._session.returned.add(show(call.result))

        possibilities = [
            self._predict(db, steps, order)
            for db in self._states
            for order in permutations(range(len(steps)))
        ]
        if fault and (change := steps[0].change):  # It came after the call, or before it.
            possibilities = [(_changed(db, change), results) for db, results in possibilities]
            possibilities += [
                self._predict(_changed(db, change), steps, [0]) for db in self._states
            ]
        if self._exercise.layout == "fixed":
            self._keys.update(*(db for db, _ in possibilities))
        if fault == FaultKind.CRASH:
            possibilities += [(db, []) for db in self._states]
        else:
            self._refuse_exceptions(possibilities)
            if fault != FaultKind.RESEND:  # What a resent call returns is not pinned down.
                possibilities = self._with_right_results(possibilities)
        self._states = self._with_right_contents([db for db, _ in possibilities])
        if not fault:
            for call in self._calls:
                limits.enforce_on_call(self._check, call, self._states[0])
        if len(steps) == 1 and fault != FaultKind.CRASH:
            self._steps_shown.append(f"    → {show(self._calls[0].result)}")

    def _race(self) -> FaultKind | None:
        turn, fault = self._calls[0], None
        while running := [call for call in self._calls if not call.finished]:
            ready = [call for call in running if call.awaited_lock is None] or running
            staying = turn if turn in ready else ready[0]
            others = [call for call in ready if call is not staying]
            past_bound = sum(call.steps for call in self._calls) >= RACED_STEPS
            turn = others[0] if others and (past_bound or self._choose()) else staying
            if any(call.steps for call in running if call is not turn):
                self._fault = fault = FaultKind.RACE
            turn.step()
        return fault

    def _run_alone(self, step: CallStep) -> FaultKind | None:
        call, planned, fault = self._calls[0], step.fault, None
        while not call.finished:
            if step.change and call.steps and not fault and self._choose():
                self._interfere(step.change)
                self._fault = fault = FaultKind.RACE
            if planned == FaultKind.CRASH and call.steps and self._choose():
                call.add_note("the client crashes here")
                self._steps_shown[-1] += "    (crashes part way)"
                call.kill()
                self._abandoned |= call.claimed
                return FaultKind.CRASH
            if (lock := call.awaited_lock) and lock in self._abandoned:
                call.add_note("the client waits until the lock expires")
                self._session.server.execute("judge", [b"DEL", lock])
                self._abandoned.remove(lock)
            # redis-py never resends under WATCH: it raises WatchError.
            may_resend = planned == FaultKind.RESEND and call.at_new_request and not call.watching
            if may_resend and not fault and self._choose():
                call.deliver_unanswered()
                self._abandoned |= call.claimed
                self._steps_shown[-1] += "    (one request is sent twice)"
                fault = FaultKind.RESEND
            call.step()
        return fault

    def _interfere(self, change: Callable[[Database], None]) -> None:
        before = self._session.server.contents(self._states[0])
        after = _changed(before, change)
        for key in sorted({*before, *after}):
            if (before.get(key), before.ttl(key)) != (after.get(key), after.ttl(key)):
                self._session.server.store(key, after.get(key, []), after.ttl(key))
                self._calls[0].add_note(f"another client writes: {show_key(after, key)}")
        self._steps_shown[-1] += "    (another client writes part way)"

    def _predict(
        self, before: Database, steps: list[CallStep], order: Sequence[int]
    ) -> Possibility:
        db, model = deepcopy(before), self._exercise._model
        results: list[Any] = [step.returns for step in steps]
        for index in order:
            step = steps[index]
            if model is None:
                if step.returns is Placeholder.ASK_THE_MODEL:
                    raise ValueError("add a model, or give each call its returns=...")
                continue
            args = deepcopy(step.args)
            try:
                result = model(db, *args) if self._session.takes_client else model(*args)
            except ValueError:
                result = Raises("ValueError")
            except Exception as error:
                error.add_note(
                    f"The model raised this for the arguments {show(list(step.args))}. Make it "
                    "handle them, or keep them out of the check. A model may raise only "
                    "ValueError, so read a key that may be missing with .get(key)."
                )
                raise
            if step.returns is Placeholder.ASK_THE_MODEL:
                results[index] = deepcopy(result)
            db._advance()
        return db, results

    def _refuse_exceptions(self, possibilities: list[Possibility]) -> None:
        for index, call in enumerate(self._calls):
            if not isinstance(call.result, Raises):
                continue
            expected = [results[index] for _, results in possibilities]
            if kinds := [kind for kind in map(Raises, call.error_classes) if kind in expected]:
                call.result = kinds[0]  # A subclass is as good as the class that was asked for.
                continue
            name = call.result.error
            if name == "NotImplementedError":
                raise CaseFailure("not attempted", "", Status.NOT_ATTEMPTED)
            raise failure_for(name, call)

    def _with_right_results(self, possibilities: list[Possibility]) -> list[Possibility]:
        actual = [call.result for call in self._calls]
        answers = [list(map(self._compare, results, actual)) for _, results in possibilities]
        right = [
            o for o, a in zip(possibilities, answers, strict=True) if all(x is True for x in a)
        ]
        if right:
            return right
        complaint = next((answer for answer in answers[0] if isinstance(answer, str)), "")
        failure = CaseFailure(
            Mistake.WRONG_RESULT, complaint or "The result is not what the exercise asks for."
        )
        shown = dict.fromkeys(_show_results(results) for _, results in possibilities)
        failure.example.expected = "\n— or —\n".join(shown)
        failure.example.actual = _show_results(actual)
        pairs = zip(possibilities[0][1], actual, answers[0], strict=True)
        failure.results = next((want, got) for want, got, answer in pairs if answer is not True)
        raise failure

    def _compare(self, expected: Any, actual: Any) -> bool | str:
        if expected is None and not (self._exercise._has_result or isinstance(actual, Raises)):
            return True
        if isinstance(expected, Raises) or isinstance(actual, Raises | UnsupportedValue):
            return bool(expected == actual)
        try:
            answer = (self._exercise.compare or same)(expected, actual)
        except (TypeError, ValueError, LookupError, AttributeError, OverflowError):
            return False  # The result has a shape that the comparison did not foresee.
        return answer if isinstance(answer, str) else bool(answer)

    def _with_right_contents(self, states: list[Database]) -> list[Database]:
        fixed = self._exercise.layout == "fixed" and self._exercise._model is not None
        if not self._session.takes_client or not (fixed or limits.looks_at_contents(self._check)):
            return states
        server = self._session.server
        db = server.contents(states[0])
        for lock in {key.decode(errors="replace") for key in self._abandoned} - self._keys:
            db.pop(lock, None)
        if fixed:
            found = [limits.difference(s, db, 0.002) for s in states]
            if all(found) and found[0]:
                failure = found[0][1]
                failure.stored = set(db)
                keys = sorted({wrong[0] for wrong in found if wrong})
                shown = dict.fromkeys(_show_keys(state, keys) for state in states)
                failure.example.expected = "\n— or —\n".join(shown)
                failure.example.actual = _show_keys(db, keys)
                if len(shown) > 1:
                    failure.message = "What is stored afterwards is none of the allowed outcomes."
                raise failure
            states = [state for state, wrong in zip(states, found, strict=True) if not wrong]
            if not self._session.wrote and any(call.commands for call in self._calls):
                self._session.wrote = all(limits.difference(s, db, 5) for s in self._states)
        try:
            limits.enforce_on_contents(self._check, db)
        except CaseFailure as failure:
            failure.example.actual = _show_keys(db, list(db)[:8])
            raise
        return states


def _changed(db: Database, change: Callable[[Database], None]) -> Database:
    db = deepcopy(db)
    change(db)
    db._advance()
    return db


def _show_keys(db: Database, keys: list[str]) -> str:
    return "\n".join(show_key(db, key) for key in keys)


def _show_results(results: list[Any]) -> str:
    if len(results) == 1:
        return show(results[0])
    return f"A: {show(results[0])}, B: {show(results[1])}"


def _shortened(lines: list[Any], gap: str, most: int = MAX_LINES) -> list[Any]:
    if len(lines) <= most:
        return list(lines)
    return [*lines[: most // 2], gap.format(len(lines) - most), *lines[-most // 2 :]]
