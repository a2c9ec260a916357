"""Runs a notebook a statement at a time, and again without a statement that ends its process."""

import time
from itertools import groupby

from helpers._system import ForkServer
from helpers.classroom._marking.process import ProcessLost, StudentProcess
from helpers.classroom._marking.program import CheckPosition, Program, Statement
from helpers.classroom._marks import Limits
from helpers.practice._judge import JudgeAddress

#: After this many lost processes, or this many times the time limit, only definitions are run.
DEFINITIONS_ONLY_AFTER_CRASHES, DEFINITIONS_ONLY_AFTER_TIMEOUTS = 3, 6
GIVE_UP_AFTER_CRASHES = 8
_MAX_PASSES = 5
_SECONDS_TO_IMPORT = 30
_DEFINITIONS_ONLY = "So much ran long or crashed that only imports and definitions were run."


class NotebookRunner:
    def __init__(
        self, program: Program, names: list[str], limits: Limits, fork_server: ForkServer
    ) -> None:
        self.program = program
        self._names, self._limits, self._fork_server = names, limits, fork_server
        self._process: StudentProcess | None = None
        self._fatal: set[Statement] = set()
        self._definitions_only = False
        #: For each statement that failed: the exception's name if it raised one, and a note.
        self.failures: dict[Statement, tuple[str, str]] = {}
        #: How many statements this process has been through, and which of them lacked a name.
        self._position = 0
        self._needs_retry: list[Statement] = []
        self._seconds_run = 0.0

    @property
    def notes(self) -> list[str]:
        failed = [each for each in self.program.statements if each.cell and each in self.failures]
        notes = [self.failures[statement][1] for statement in failed]
        return [_DEFINITIONS_ONLY, *notes] if self._definitions_only else notes

    @property
    def out_of_memory(self) -> bool:
        return bool(self._process and self._process.out_of_memory)

    def select(self, name: str, at: CheckPosition | None) -> bool:
        """Run as far as ``at``, or else to the end, and choose the function to be judged.

        Return whether there is such a function. Positions must come in order.
        """
        position = at.position if at else len(self.program.statements)
        request = ("select", at.expression) if at else ("restore", name)
        try:
            return bool(self._run_to(position).ask(*request))
        except ProcessLost:
            self.close()
        return bool(self._run_to(position).ask(*request))

    def finish(self) -> None:
        """Run what is left, for the notes and flags that it may give."""
        if self._position < len(self.program.statements):
            self._run_to(len(self.program.statements))

    def connect_to_judge(self, address: JudgeAddress) -> None:
        assert self._process
        self._process.send("answer", address)

    def wait_for_answer(self) -> None:
        """Wait for the end of an answer. A process that does not reply is closed."""
        assert self._process
        try:
            self._process.receive(self._limits.seconds)
        except ProcessLost:
            self.close()

    def close(self) -> None:
        if self._process:
            self._process.close()
            self._process = None

    def _run_to(self, position: int) -> StudentProcess:
        program = self.program
        while len(self._fatal) < GIVE_UP_AFTER_CRASHES:
            if not self._process:
                self._process = StudentProcess(
                    program.sources, self._names, self._limits, program.flags, self._fork_server
                )
                self._position, self._needs_retry, self._seconds_run = 0, [], 0.0
            fresh = [
                s for s in program.statements[self._position : position] if s not in self._fatal
            ]
            try:
                waiting = self._needs_retry + self._run(self._process, fresh)
                # Cells may be out of order, so what lacked a name is tried again after the rest.
                for _ in range(_MAX_PASSES if fresh else 0):
                    tried, waiting = waiting, self._run(self._process, waiting)
                    if len(waiting) in (0, len(tried)):
                        break
            except ProcessLost as lost:
                self._fatal.add(self._running)
                self._note_failure(self._running, "", f"{lost}, so it was left out.")
                self._definitions_only |= len(self._fatal) >= DEFINITIONS_ONLY_AFTER_CRASHES
                self.close()
            else:
                self._position, self._needs_retry = max(position, self._position), waiting
                return self._process
        raise ProcessLost("crashed or ran too long again and again")

    def _run(self, process: StudentProcess, statements: list[Statement]) -> list[Statement]:
        """Return the statements that raised NameError."""
        needs_retry = []
        for cell, group in groupby(statements, key=lambda statement: statement.cell):
            for statement in group:
                self._running = statement
                if self._seconds_run > DEFINITIONS_ONLY_AFTER_TIMEOUTS * self._limits.seconds:
                    self._definitions_only = True
                if self._definitions_only and cell and not statement.defines:
                    continue
                self.failures.pop(statement, None)
                start = time.monotonic()
                count = self.program.counts.get(cell) or cell
                process.send("run", str(cell), statement.index, count)
                seconds = self._limits.seconds
                if statement.imports or not cell or "get_ipython" in statement.reads:
                    seconds += _SECONDS_TO_IMPORT  # A library can be slow to load from a cold disk.
                match process.receive(seconds):
                    case [str(error), str(text)]:
                        raised = f"raised {error}: {text}" if text else f"raised {error}"
                        self._note_failure(statement, error, raised)
                        if error == NameError.__name__:
                            needs_retry.append(statement)
                self._seconds_run += time.monotonic() - start
            process.ask("finish", str(cell))
        return needs_retry

    def _note_failure(self, statement: Statement, error: str, text: str) -> None:
        note = f"Code cell {statement.cell}, line {statement.node.lineno} {text}"
        self.failures[statement] = error, note
