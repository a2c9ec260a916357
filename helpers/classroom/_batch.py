"""Grading a class in parallel. Each student's marks are saved as soon as they are known."""

import hashlib
import json
import queue
from collections.abc import Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path

from helpers._system import write_atomically
from helpers.classroom._assignment import Assignment
from helpers.classroom._feedback import feedback_page
from helpers.classroom._marking import Marker, Marks, Outcome
from helpers.classroom._notebook import NotANotebook, best_notebook
from helpers.classroom._process import Limits
from helpers.classroom._submissions import Submission
from helpers.classroom._text import safe_file_name

VERSION = 1
FEEDBACK, SAVED = "feedback", "marks"


@dataclass
class Result:
    """All that is kept in memory of one student. The verdicts stay on disk."""

    submission: Submission
    #: The name of their feedback page and their saved marks, without the suffix.
    page: str
    outcome: Outcome
    reason: str
    score: int | None
    points: list[int | None]
    #: For each exercise, the label of the mistake, or nothing.
    mistakes: list[str]
    flags: list[str]
    file: str
    notebooks: int
    resumed: bool


class Batch:
    def __init__(
        self, assignment: Assignment, out: Path, limits: Limits, reveal_hidden: bool, fresh: bool
    ) -> None:
        self._assignment, self._out, self._limits = assignment, out, limits
        self._reveal_hidden, self._fresh = reveal_hidden, fresh
        self._conditions = [assignment.fingerprint(), version("keeping-score"), asdict(limits)]
        # The last one in is the first out, so a judge is started only when all others are busy.
        self._idle: queue.LifoQueue[Marker] = queue.LifoQueue()

    def grade(self, submissions: list[Submission], jobs: int) -> Generator[Result, None, None]:
        """Yield each result as it is reached. Threads do: the work is in other processes."""
        markers = [Marker(self._assignment, self._limits) for _ in range(jobs)]
        for marker in markers:
            self._idle.put(marker)
        pool = ThreadPoolExecutor(jobs)
        try:
            pairs = zip(submissions, _page_names(submissions), strict=True)
            pending = {pool.submit(self._grade, *pair) for pair in pairs}
            while pending:
                # On Windows, Ctrl+C does not interrupt a wait that has no end.
                done, pending = wait(pending, 0.2, FIRST_COMPLETED)
                yield from (future.result() for future in done)
        finally:
            for marker in markers:
                marker.cancelled.set()
            pool.shutdown(cancel_futures=True)
            for marker in markers:
                marker.close()

    def _grade(self, submission: Submission, page: str) -> Result:
        assignment = self._assignment
        try:
            file, cells, notebooks = best_notebook(submission.files, assignment)
        except NotANotebook as error:
            file, notebooks = submission.files[-1], 0
            marks, resumed = Marks(Outcome.UNREADABLE, str(error)), False
        else:
            marks, resumed = self._marks(cells, self._out / SAVED / f"{page}.json")
        html = feedback_page(assignment, submission.student, marks, self._reveal_hidden)
        write_atomically(self._out / FEEDBACK / f"{page}.html", html)
        return Result(
            submission,
            page,
            marks.outcome,
            marks.reason,
            marks.score(assignment),
            marks.points(assignment),
            [verdict.mistake for verdict in marks.verdicts],
            marks.flags,
            str(file.path),
            notebooks,
            resumed,
        )

    def _marks(self, cells: list[str], path: Path) -> tuple[Marks, bool]:
        key = hashlib.sha256(json.dumps([self._conditions, cells]).encode()).hexdigest()
        if not self._fresh and (saved := _saved_marks(path, key)):
            return saved, True
        marker = self._idle.get()
        try:
            marks = marker.mark(cells)
        finally:
            self._idle.put(marker)
        if marks.outcome is not Outcome.GRADER_FAILURE:
            data = {"version": VERSION, "key": key, "marks": asdict(marks)}
            write_atomically(path, json.dumps(data).encode())
        return marks, False


def _saved_marks(path: Path, key: str) -> Marks | None:
    try:
        data = json.loads(path.read_bytes())
        is_current = (data["version"], data["key"]) == (VERSION, key)
        return Marks.from_dict(data["marks"]) if is_current else None
    except (OSError, ValueError, LookupError, TypeError):
        return None


def _page_names(submissions: list[Submission]) -> Iterator[str]:
    """Different for everyone, even where the file system ignores case."""
    taken = set()
    for submission in submissions:
        wanted = "_".join(map(safe_file_name, filter(None, [submission.student, submission.id])))
        name, number = wanted, 1
        while name.casefold() in taken:
            number += 1
            name = f"{wanted}-{number}"
        taken.add(name.casefold())
        yield name
