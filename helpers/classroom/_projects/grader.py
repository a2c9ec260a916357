"""The ``Grader`` for the final project. Each stage is checked, whatever became of the others."""

import os
import re
import tempfile
import threading
from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from hashlib import sha256
from pathlib import Path, PurePosixPath

from helpers._backends import find_server
from helpers.classroom._marking.differences import NEWER_SYNTAX
from helpers.classroom._marking.process import environment
from helpers.classroom._marks import (
    NOT_CHECKED,
    ClassroomError,
    File,
    Item,
    Limits,
    Mark,
    Marks,
    Outcome,
    SubmittedWork,
    WrittenAnswer,
)
from helpers.classroom._projects import similarity
from helpers.classroom._projects.assignment import MARKED_STAGES, ProjectAssignment
from helpers.classroom._projects.upload import newest_project, unpack
from helpers.classroom._uploads import zip_bytes
from helpers.project import (
    Checker,
    Problem,
    ProjectError,
    Result,
    Stage,
    project_files,
    result_html,
    result_text,
    write_project,
)

# With the default --timeout, a request then has as long as it has under `project check`.
_TIMEOUT_FACTOR = 4
# What Python, Node and the shell print when this machine lacks something that a service needs.
_MISSING_HERE = re.compile(
    r".*(No module named|ImportError|Cannot find (module|package)|: (command )?not found"
    r"|is not recognized as|No such file or directory|Exec format error).*"
)


class ProjectGrader:
    suffix = ".zip"
    # Editing the checker changes no earlier mark, unless the instructor asks with --fresh.
    fingerprint = ""

    def __init__(self, assignment: ProjectAssignment) -> None:
        self._assignment = assignment
        self.title, self.items = assignment.title, assignment.items
        self.identity = assignment.identity

    def choose(self, files: list[File]) -> SubmittedWork:
        file, contents, candidates = newest_project(files)
        # The other files differ between releases, and a handout may come from an earlier one.
        given = {PurePosixPath(path): text for path, text in project_files().items()}
        is_untouched = all(path in given or path.suffix == ".md" for path in contents) and all(
            contents.get(path) == text for path, text in given.items() if path.suffix == ".py"
        )
        content = zip_bytes({str(path): data for path, data in sorted(contents.items())})
        attempted = 0 if is_untouched else len(self.items)
        return SubmittedWork(file, content, sha256(content).hexdigest(), attempted, candidates)

    def marker(self, limits: Limits) -> "ProjectMarker":
        return ProjectMarker(self._assignment, limits)

    def written_answers(self, content: bytes) -> dict[str, WrittenAnswer]:
        return {}

    def explain(self, item: Item, mark: Mark, reveal_hidden: bool) -> str:
        if "result" not in mark.detail:
            return "<p>Passed.</p>"
        return result_html(Result.from_dict(mark.detail["result"]))

    def compare(self, marks: Mapping[str, Marks]) -> dict[str, list[str]]:
        return similarity.to_each_other(marks)


class ProjectMarker:
    def __init__(self, assignment: ProjectAssignment, limits: Limits) -> None:
        self._assignment, self._timeout = assignment, _TIMEOUT_FACTOR * limits.seconds
        self.cancelled = threading.Event()

    def prove(self) -> None:
        """A stage that the solution fails on this machine would cost everyone its points."""
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
            write_project(Path(home, "project"), solution=True)
            for result in self._results(Path(home, "project")):
                if not result.passed:
                    raise ClassroomError(
                        f"The worked solution fails stage {result.number} on this machine, so no "
                        f"mark was changed.\n\n{result_text(result)}"
                    )

    def mark(self, content: bytes) -> Marks:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
            folder = Path(home, "project")
            unpack(content, folder)
            code = similarity.read_code(folder)
            try:
                results = list(self._results(folder))
            except ProjectError as error:
                return Marks(Outcome.NOT_A_PROJECT, str(error))
        if unsure := next((each for each in results if each.kind is Problem.CHECKER), None):
            reason = f"Stage {unsure.number}: {unsure.message} {unsure.advice}"
            return Marks(Outcome.GRADER_FAILURE, reason.strip())
        items = self._assignment.items
        marks = {item.id: _mark(item, result) for item, result in zip(items, results, strict=True)}
        marks[items[0].id].detail["files"] = similarity.own_files(code)
        return Marks(Outcome.GRADED, items=marks, flags=similarity.to_solution(code))

    def close(self) -> None:
        """Each submission's processes have ended already."""

    def _results(self, folder: Path) -> Iterator[Result]:
        never_started = None
        with self._checker(folder) as checker:
            for stage in (MARKED_STAGES[number] for number in self._assignment.points):
                result = never_started or self._check(checker, folder, stage)
                if result.kind is Problem.START and not result.history:
                    never_started = result
                yield replace(result, number=stage.number, title=stage.title)
                if result.kind is Problem.CHECKER:
                    return

    def _check(self, checker: Checker, folder: Path, stage: Stage) -> Result:
        result = checker.check(stage)
        if result.kind is Problem.CHECKER and find_server() and not self.cancelled.is_set():
            with self._checker(folder, real=True) as second:
                return second.check(stage)
        return result

    def _checker(self, folder: Path, real: bool = False) -> Checker:
        # The service finds the instructor's programs and libraries, but sees no other variable.
        tools = {name: os.environ[name] for name in ("PATH", "NODE_PATH") if name in os.environ}
        env = environment(str(folder.parent)) | tools
        return Checker(folder, real, self._timeout, cancelled=self.cancelled, env=env)


def _mark(item: Item, result: Result) -> Mark:
    if result.passed:
        return Mark(item.points, "passed")
    detail = {"result": asdict(result)}
    missing = _MISSING_HERE.search(result.log)
    if missing or ("SyntaxError" in result.log and NEWER_SYNTAX.search(result.log)):
        cause = missing[0].strip()[:200] if missing else "its syntax may need a newer Python"
        reason = f"it may depend on the student's machine: {cause}"
        return Mark(None, NOT_CHECKED, detail=detail, reason=reason)
    return Mark(0, "failed", result.test or result.message[:100], detail=detail)
