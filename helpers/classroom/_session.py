"""A notebook that has been run, and is run again without whatever killed its process."""

import time
from itertools import groupby
from typing import Self

from helpers.classroom._process import Limits, Lost, StudentProcess
from helpers.classroom._program import Program, Statement
from helpers.practice._judge import Ticket

#: After this many lost processes, or this many times the time limit, only definitions are run.
CAREFUL_AFTER_LOSSES, CAREFUL_AFTER_LIMITS = 3, 6
GIVE_UP_AFTER_LOSSES = 8
_MAX_PASSES = 5
_SECONDS_TO_IMPORT = 30


class Session:
    def __init__(self, program: Program, names: list[str], limits: Limits) -> None:
        self._program, self._names, self._limits = program, names, limits
        self._process: StudentProcess | None = None
        self._fatal: set[Statement] = set()
        self._careful = False
        self._problems: dict[Statement, str] = {}

    @property
    def notes(self) -> list[str]:
        notes = [
            f"Code cell {statement.cell}, line {statement.line} {problem}"
            for statement, problem in self._problems.items()
            if statement.cell
        ]
        careful = "So much ran long or crashed that only imports and definitions were run."
        return [careful] * self._careful + notes

    @property
    def out_of_memory(self) -> bool:
        return bool(self._process and self._process.out_of_memory)

    def select(self, name: str) -> bool:
        """Get a process ready to answer for ``name``. Return whether it has such a function."""
        try:
            if self._process:
                return bool(self._process.ask("select", name))
        except Lost:
            self.close()
        while len(self._fatal) < GIVE_UP_AFTER_LOSSES:
            if self._load():
                assert self._process
                return bool(self._process.ask("select", name))
        raise Lost("crashed or ran too long again and again")

    def admit(self, name: str, ticket: Ticket) -> None:
        assert self._process
        self._process.send("answer", name, ticket)

    def settle(self) -> None:
        """Wait for the end of an answer. A process that is not sound afterwards is dropped."""
        assert self._process
        try:
            self._process.receive(self._limits.seconds)
        except Lost:
            self.close()

    def close(self) -> None:
        if self._process:
            self._process.close()
            self._process = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _load(self) -> bool:
        program = self._program
        self._process = StudentProcess(program.sources, self._names, self._limits, program.flags)
        deadline = time.monotonic() + CAREFUL_AFTER_LIMITS * self._limits.seconds
        waiting = [statement for statement in program.statements if statement not in self._fatal]
        try:
            # Cells may be out of order, so what lacked a name is tried again after the rest.
            for _ in range(_MAX_PASSES):
                tried, waiting = waiting, self._run(self._process, waiting, deadline)
                if len(waiting) in (0, len(tried)):
                    break
        except Lost as lost:
            self._fatal.add(self._running)
            self._problems[self._running] = f"{lost}, so it was left out."
            self._careful |= len(self._fatal) >= CAREFUL_AFTER_LOSSES
            self.close()
            return False
        return True

    def _run(
        self, process: StudentProcess, statements: list[Statement], deadline: float
    ) -> list[Statement]:
        """Return the statements that raised NameError."""
        lacking = []
        for cell, group in groupby(statements, key=lambda statement: statement.cell):
            for statement in group:
                self._running = statement
                self._careful |= time.monotonic() > deadline
                if self._careful and cell and not statement.defines:
                    continue
                self._problems.pop(statement, None)
                process.send("run", str(cell), statement.index)
                # A cold disk can make a library slow to load, and that is not the student's doing.
                extra = _SECONDS_TO_IMPORT if statement.imports or not cell else 0
                match process.receive(self._limits.seconds + extra):
                    case [str(error), str(text)]:
                        self._problems[statement] = f"raised {error}{': ' * bool(text)}{text}"
                        lacking += [statement] * (error == "NameError")
            process.ask("finish", str(cell))
        return lacking
