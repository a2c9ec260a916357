"""Marking one notebook, and deciding whose fault it is when a check cannot be finished."""

import threading
from contextlib import closing, suppress
from dataclasses import asdict

from helpers.classroom._assignment import Assignment, Task
from helpers.classroom._marking import similarity
from helpers.classroom._marking.differences import find_difference
from helpers.classroom._marking.notebook import Notebook, picture_digests, text_of
from helpers.classroom._marking.process import GraderFailure, ProcessLost, student_fork_server
from helpers.classroom._marking.program import (
    CheckPosition,
    Program,
    defines,
    read_program,
    source_of,
)
from helpers.classroom._marking.runner import NotebookRunner
from helpers.classroom._marks import (
    NOT_ATTEMPTED,
    NOT_CHECKED,
    ClassroomError,
    Limits,
    Mark,
    Marks,
    Outcome,
)
from helpers.practice._authoring import Function
from helpers.practice._judge import GradingJudge, Status, Verdict, verdict_text

MAX_NOTES = 20


class NotebookMarker:
    """Marks notebooks one after another, with one judge process for them all."""

    def __init__(self, assignment: Assignment, limits: Limits) -> None:
        self._assignment, self._limits = assignment, limits
        self._judge = GradingJudge(timeout=limits.seconds)
        self._fork_server = student_fork_server()
        self._starters: dict[Task, float] = {}
        #: Set from another thread, this ends the work at the next exercise.
        self.cancelled = threading.Event()

    def prove(self) -> None:
        """Each solution must pass. An edited master's right and wrong answers are tried too."""
        assignment, problems = self._assignment, []
        is_edited = assignment.proved not in ("", assignment.masters_digest())
        self._start()
        for task in assignment.tasks:
            exercise = task.exercise
            if exercise._solution is None:
                raise ClassroomError(f"{task.id} has lost its solution, so nothing was graded.")
            answers = [("solution", exercise._solution, True)]
            if is_edited:
                answers += [("right answer", each, True) for each in exercise._also_right]
                answers += [("wrong answer", each, False) for each, _ in exercise._wrong]
            if assignment.proved != assignment.masters_digest() and exercise._starter:
                answers += [("starter", exercise._starter, False)]
            for role, answer, is_right in answers:
                verdict = self._try(task, answer)
                who = f"{task.master.path}: the {role} at line {answer.__code__.co_firstlineno}"
                if is_right and verdict.status is not Status.PASSED:
                    problems.append(f"{who} does not pass:\n{verdict_text(verdict)}")
                elif not is_right and verdict.status is Status.PASSED:
                    problems.append(f"{who} passes {task.id}")
        if problems:
            opening = "These exercises cannot be used for marking, so no mark was changed:"
            raise ClassroomError("\n\n".join([opening, *problems]))

    def mark(self, content: bytes) -> Marks:
        notebook = Notebook(content, self._assignment)
        if not notebook.mentions():
            first = self._assignment.items[0].id
            reason = f"The notebook has nothing of this assignment, such as {first}."
            return Marks(Outcome.WRONG_ASSIGNMENT, reason)
        try:
            return self._mark(notebook)
        except Exception as error:  # The rest of the class must still be marked.
            kind = "" if isinstance(error, GraderFailure) else f"{type(error).__name__}: "
            return Marks(Outcome.GRADER_FAILURE, f"{kind}{error}")

    def close(self) -> None:
        self._judge.close()
        self._fork_server.close()

    def _start(self) -> None:
        self._judge.start()
        self._fork_server.start()

    def _mark(self, notebook: Notebook) -> Marks:
        self._start()
        assignment = self._assignment
        program = read_program(notebook.sources, assignment, notebook.counts)
        verdicts, runner = self._run(program, assignment.tasks)
        self._retry_failures(notebook, verdicts)
        items = {}
        for task in assignment.tasks:
            items[task.id] = self._mark_exercise(task, verdicts[task], notebook, runner)
        for question in assignment.questions:
            items[question.id] = _mark_question(notebook, question)
        flags = sorted([*program.flags, *similarity.to_solutions(assignment, notebook, items)])
        failures = [f"{v.exercise}: {v.message}" for v in verdicts.values() if _is_unjudged(v)]
        outcome = Outcome.GRADER_FAILURE if failures else Outcome.GRADED
        notes = list(dict.fromkeys([*program.notes, *runner.notes]))[:MAX_NOTES]
        return Marks(outcome, " ".join(failures), items, notes, flags)

    def _retry_failures(self, notebook: Notebook, verdicts: dict[Task, Verdict]) -> None:
        """Run the cells in other ways that the student may have meant. The best verdict counts."""

        def retry(cells: dict[int, str], tasks: list[Task]) -> None:
            if cells and (failed := [task for task in tasks if _has_failed(verdicts[task])]):
                program = read_program(cells, self._assignment, notebook.counts)
                for task, verdict in self._run(program, failed)[0].items():
                    verdicts[task] = self._better(task, verdict, verdicts[task])

        retry(notebook.in_execution_order(), [*filter(notebook.shows_a_pass, verdicts)])
        for task in verdicts:
            retry(notebook.without_later_versions(task), [task])

    def _mark_exercise(
        self, task: Task, verdict: Verdict, notebook: Notebook, runner: NotebookRunner
    ) -> Mark:
        for number, (_, note) in runner.program.syntax_errors.items():
            is_its_cell = defines(notebook.sources[number], task.name)
            if is_its_cell and verdict.status is Status.NOT_ATTEMPTED:
                verdict = Verdict(task.id, Status.ERROR, note, "SyntaxError")
        detail = {"verdict": asdict(verdict), **similarity.normalized_answer(runner.program, task)}
        reason = ""
        if _has_failed(verdict):
            if cause := find_difference(notebook, runner, task, verdict):
                return Mark(None, NOT_CHECKED, verdict.mistake, detail=detail, reason=cause)
            if notebook.shows_a_pass(task) and verdict.check not in task.hidden_titles:
                reason = "its saved output shows a pass"
        points = self._points(task, verdict)
        return Mark(points, verdict.status.value, verdict.mistake, detail=detail, reason=reason)

    def _run(
        self, program: Program, tasks: list[Task]
    ) -> tuple[dict[Task, Verdict], NotebookRunner]:
        """Judge each answer at the point in the notebook where the student checked it."""
        positions = {task: program.check_position(task.name) for task in tasks}
        in_order = sorted(tasks, key=lambda task: positions[task].position)
        with closing(self._runner(program)) as runner:
            verdicts = {task: self._verdict(runner, task, positions[task]) for task in in_order}
            for task, first in verdicts.items():
                is_missing = first.status is Status.NOT_ATTEMPTED or first.exception is NameError
                if _has_failed(first) and (positions[task].changes_later or is_missing):
                    verdicts[task] = self._better(task, first, self._verdict(runner, task, None))
            with suppress(ProcessLost):
                runner.finish()
        return verdicts, runner

    def _runner(self, program: Program) -> NotebookRunner:
        names = [task.name for task in self._assignment.tasks]
        return NotebookRunner(program, names, self._limits, self._fork_server)

    def _better(self, task: Task, first: Verdict, second: Verdict) -> Verdict:
        """The second, if they earn the same."""

        def rank(verdict: Verdict) -> tuple[bool, bool, float, bool]:
            # A verdict that was not reached might have been a pass, so it beats any failure.
            is_pass = verdict.status is Status.PASSED
            was_attempted = verdict.status is not Status.NOT_ATTEMPTED
            return is_pass, _is_unjudged(verdict), self._points(task, verdict) or 0, was_attempted

        return max(second, first, key=rank)

    def _points(self, task: Task, verdict: Verdict) -> float | None:
        """Checks that the starter passes earn nothing, but cost their weight if they break."""
        if _is_unjudged(verdict):
            return None
        if verdict.status is Status.PASSED:
            return task.item.points
        if verdict.constant or not verdict.passed_at or not self._assignment.gives_partial_credit:
            return 0
        if task not in self._starters:
            assert task.exercise._starter
            if _is_unjudged(starter := self._try(task, task.exercise._starter)):
                raise GraderFailure(starter.message)
            self._starters[task] = _weight(task, starter)
        given, whole = self._starters[task], sum(c.weight for c in task.exercise._checks)
        gained = _weight(task, verdict) - given
        return round(task.item.points * gained / (whole - given), 2) if gained > 0 else 0

    def _verdict(self, runner: NotebookRunner, task: Task, at: CheckPosition | None) -> Verdict:
        verdict = self._judge_answer(runner, task, at)
        if _is_unjudged(verdict):  # Both processes are new this time.
            verdict = self._judge_answer(runner, task, at)
        # The code or the machine may cause these two. If the solution passes, it is the code.
        if not verdict.connected:
            if self._solution_passes(task):
                text = "Code in the notebook kept this function from reaching the checker."
                return Verdict(task.id, Status.ERROR, text, "blocked the checker")
        elif verdict.status is Status.TIMED_OUT and not self._solution_passes(task):
            text = "This machine was too slow for the solution too. Try fewer --jobs."
            return Verdict(task.id, Status.JUDGE_FAILURE, text, "judge failure")
        return verdict

    def _judge_answer(
        self, runner: NotebookRunner, task: Task, at: CheckPosition | None
    ) -> Verdict:
        if self.cancelled.is_set():
            raise GraderFailure("Grading was interrupted.")
        try:
            if not runner.select(task.name, at):
                text = f"The notebook defines no function called {task.name}."
                return Verdict(task.id, Status.NOT_ATTEMPTED, text, NOT_ATTEMPTED)
        except ProcessLost as lost:
            runner.close()
            return Verdict(task.id, Status.ERROR, f"The notebook's code {lost}.", "process ended")
        path, seed = task.master.path, self._assignment.seed
        verdict = self._judge.check_remote(
            path, task.name, runner.connect_to_judge, seed, every_check=True
        )
        if runner.out_of_memory and verdict.status is not Status.PASSED:
            verdict.status, verdict.mistake = Status.ERROR, "out of memory"
            verdict.message = f"Your code used over {self._limits.megabytes:,} MB, and was stopped."
        if verdict.status in (Status.TIMED_OUT, Status.JUDGE_FAILURE) or task.hidden_titles:
            runner.close()  # A thread may be running still, or it may remember hidden inputs.
        else:
            runner.wait_for_answer()
        if verdict.status is Status.NOT_ATTEMPTED:
            verdict.message = "This is still the starter, or raises NotImplementedError."
            verdict.advice, verdict.check, verdict.counterexample = "", "", None
        return verdict

    def _solution_passes(self, task: Task) -> bool:
        assert task.exercise._solution
        return self._try(task, task.exercise._solution).status is Status.PASSED

    def _try(self, task: Task, answer: Function) -> Verdict:
        """Judge one of the master's own answers, just as a student's would be."""
        program = read_program({1: source_of(task, answer)}, self._assignment)
        with closing(self._runner(program)) as runner:
            return self._judge_answer(runner, task, None)


def _mark_question(notebook: Notebook, question: Task) -> Mark:
    """Only an answer that is certainly blank gets its 0 without a person reading it."""
    cells, reason = notebook.answer(question), ""
    if not cells and (cells := notebook.misplaced_answer(question)):
        reason = "nothing is under the question, but there is text elsewhere"
    elif not notebook.has_question(question):
        reason = "the question is not in the notebook"
    elif not cells:
        return Mark(0, NOT_ATTEMPTED, NOT_ATTEMPTED)
    detail = {"pictures": picture_digests(cells)}
    return Mark(None, "not found" if reason else "answered", "", text_of(cells), detail, reason)


def _weight(task: Task, verdict: Verdict) -> float:
    return sum(task.exercise._checks[at].weight for at in verdict.passed_at)


def _is_unjudged(verdict: Verdict) -> bool:
    return verdict.status is Status.JUDGE_FAILURE


def _has_failed(verdict: Verdict) -> bool:
    return verdict.status not in (Status.PASSED, Status.JUDGE_FAILURE)
