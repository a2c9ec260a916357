"""Choosing exercises, proving them, and writing an assignment's folder."""

import secrets
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from helpers._system import write_atomically
from helpers.classroom import _gradescope, _handout
from helpers.classroom._assignment import Assignment, Task, is_public
from helpers.classroom._marks import ClassroomError
from helpers.classroom._projects.assignment import ProjectAssignment
from helpers.classroom._text import as_number, safe_file_name
from helpers.practice._authoring import Master, MasterError, find_master, load_master
from helpers.practice._judge import GradingJudge, Status, validate, verdict_text

_MAX_POINTS = 1000


def assign(
    wanted: Sequence[str],
    out: Path,
    *,
    title: str | None = None,
    hints: bool = True,
    masters: Path | None = None,
) -> Assignment | ProjectAssignment:
    """Write an assignment to ``out``. Nothing is written unless all of it can be used."""
    if out.exists() and any(out.iterdir()):
        raise ClassroomError(
            f"{out} is not empty, and may hold an assignment that is in use. Choose a new folder."
        )
    targets = [_split_points(text) for text in wanted]
    title = " ".join((title or "").split())
    made: Assignment | ProjectAssignment
    if not masters and any(text.partition("/")[0] == "project" for text, _ in targets):
        made = ProjectAssignment.of(targets, title)
        files = made.files(hints)
    else:
        made = _choose_exercises(targets, title, masters)
        files = _prove_and_build(made, hints)
    for path, content in files.items():
        write_atomically(out / path, content)
    return made


def advice(made: Assignment | ProjectAssignment) -> list[str]:
    """What the instructor should know about an assignment that uses the course's own material."""
    is_project = isinstance(made, ProjectAssignment)
    public = [] if isinstance(made, ProjectAssignment) else [*filter(is_public, made.sets)]
    questions = {master.id_of(name) for master in public for name in master.questions}
    lines = []
    if unused := sorted(questions - {item.id for item in made.items}):
        lines.append(f"Written questions that you can add by name: {', '.join(unused)}")
    if public or is_project:
        lines.append("The course's own solutions are public. For an exam, use a private master.")
    return lines


def _split_points(text: str) -> tuple[str, float | None]:
    """Split a text such as "02/award=5"."""
    target, equals, number = text.rpartition("=")
    if not equals or "/" in number or number.endswith(".py"):  # The sign is part of a path.
        return text, None
    points = as_number(number)
    if not points or points != round(points, 2) or points > _MAX_POINTS:
        raise ClassroomError(
            f"The points in {text} must be a number from 0.01 to {_MAX_POINTS}, "
            "with at most two decimals."
        )
    return target, int(points) if points.is_integer() else points


def _choose_exercises(
    targets: list[tuple[str, float | None]], title: str, masters: Path | None
) -> Assignment:
    chosen: dict[Task, float | None] = {}
    for text, points in targets:
        for task in _tasks(text, masters):
            chosen[task] = points or chosen.get(task)
    tasks = [replace(task, points=points) for task, points in chosen.items()]
    _refuse_clashes(tasks)
    numbers = dict.fromkeys(task.master.number for task in tasks)
    title = title or f"Assignment {' '.join(numbers)}"
    questions = [task for task in tasks if task.item.question]
    exercises = [task for task in tasks if task not in questions]
    assignment = Assignment(title, secrets.token_hex(16), exercises, questions)
    return replace(assignment, proved=assignment.masters_digest())


def _prove_and_build(assignment: Assignment, hints: bool) -> dict[Path, bytes]:
    checks = {
        master: _handout.visible_checks(master, names, hints)
        for master, names in assignment.sets.items()
    }
    _prove(assignment, checks)
    files = assignment.files()
    files[Path("gradescope.zip")] = _gradescope.autograder_zip(assignment)
    for folder, solved in (("handout", False), ("solution", True)):
        notebook = Path(folder, f"{safe_file_name(assignment.title)}.ipynb")
        files[notebook] = _handout.notebook(assignment, hints, solved).encode()
        for master, text in checks.items():
            files[Path(folder, _handout.CHECKS, master.file_name)] = text.encode()
    return files


def _tasks(text: str, folder: Path | None) -> list[Task]:
    """What "02", "02/award,award_at", "quiz1.py" or "quiz1.py/claim_prize" means."""
    where, _, name = text.rpartition("/")
    if not where or name.endswith(".py"):
        where, name = text, ""
    if where.endswith(".py"):
        master = load_master(Path(where).expanduser())
    else:  # With --masters, a missing set is an error. The course's set of that number is public.
        master = find_master(where, folder)
    names = name.split(",") if name else [*master.exercises]
    if not name and not is_public(master):
        names += master.questions  # The course's questions need marking by hand, so are optional.
    return [Task(master, each) for each in names]


def _refuse_clashes(tasks: list[Task]) -> None:
    numbers: dict[str, Master] = {}
    names: dict[str, Task] = {}
    for task in tasks:
        other = numbers.setdefault(task.master.number, task.master)
        if other is not task.master:
            raise ClassroomError(
                f"{other.path} and {task.master.path} are both set {other.number!r}. "
                "Rename one, so that they differ before the first underscore."
            )
        if (namesake := names.setdefault(task.name, task)) is not task:
            raise ClassroomError(
                f"{namesake.id} and {task.id} are functions of one name, and in one notebook the "
                "second would replace the first. Rename one, or leave it out."
            )


def _prove(assignment: Assignment, checks: dict[Master, str]) -> None:
    """Prove it with the seed that will mark the class, and with the handout's checks."""
    problems = []
    with GradingJudge(timeout=10) as judge, tempfile.TemporaryDirectory() as folder:
        for master, names in assignment.sets.items():
            problems += validate(
                master.path,
                names,
                judge=judge,
                thorough=not is_public(master),  # The course's own tests prove the rest.
                seed=assignment.seed,
            )
            handout = Path(folder, master.file_name)
            handout.write_text(checks[master], encoding="utf-8")
            for name in [] if problems else _handout.answered_by_model(master, names):
                solution = master.function(name, master.exercise(name)._solution)
                verdict = judge.check(handout, name, solution)
                if verdict.status is not Status.PASSED:
                    problems.append(f"the solution fails in the handout: {verdict_text(verdict)}")
    if problems:
        raise MasterError("\n\n".join(["These exercises cannot be used for marking:", *problems]))
