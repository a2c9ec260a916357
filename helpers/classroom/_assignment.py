"""An assignment as grading needs it: ``grading/assignment.json`` and the masters beside it."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from helpers.classroom._marks import ClassroomError, Item
from helpers.practice._authoring import Exercise, Master, load_master, master_paths

#: Version 2 added partial credit and questions, and version 3 points that ``assign`` sets.
VERSION = 3
MANIFEST = Path("grading", "assignment.json")
MASTERS = Path("grading", "masters")


@dataclass(frozen=True)
class Task:
    """One exercise of an assignment, or one question."""

    master: Master
    name: str
    #: Set by ``assign``, in place of the master's points.
    points: float | None = None

    def __post_init__(self) -> None:
        if self.name not in self.master.questions:
            self.master.exercise(self.name)  # This raises an error for a name that it lacks.

    @property
    def id(self) -> str:
        return self.master.id_of(self.name)

    @property
    def exercise(self) -> Exercise:
        return self.master.exercise(self.name)

    @property
    def hidden_titles(self) -> list[str]:
        return [check.title for check in self.exercise._checks if check.hidden]

    @property
    def item(self) -> Item:
        if asked := self.master.questions.get(self.name):
            points = self.points or asked.points
            return Item(self.id, asked.title, points, asked.prompt, asked.answer)
        return Item(self.id, self.exercise.title, self.points or self.exercise.points)


@dataclass(frozen=True)
class Assignment:
    title: str
    #: Secret, and the same for the whole class, so that everyone meets the same cases.
    seed: str
    tasks: list[Task]
    questions: list[Task] = field(default_factory=list)
    #: Version 1 told its students that an exercise earns all of its points or none.
    version: int = VERSION
    #: The digest of the masters that ``assign`` proved.
    proved: str = ""

    @property
    def items(self) -> list[Item]:
        return [task.item for task in self.tasks + self.questions]

    @property
    def gives_partial_credit(self) -> bool:
        return self.version > 1

    @property
    def sets(self) -> dict[Master, list[str]]:
        """Each master that has exercises here, with the names that are taken from it."""
        sets: dict[Master, list[str]] = {}
        for task in self.tasks:
            sets.setdefault(task.master, []).append(task.name)
        return sets

    def files(self) -> dict[Path, bytes]:
        """What ``load`` reads, by path inside the assignment's folder."""
        data: dict[str, Any] = {"version": self.version, "title": self.title, "seed": self.seed}
        data["exercises"] = _entries(self.tasks)
        if self.version > 1:
            data |= {"questions": _entries(self.questions), "proved": self.proved}
        return {MANIFEST: json.dumps(data, indent=1).encode() + b"\n", **self._masters()}

    def fingerprint(self) -> str:
        """Changes when anything that decides a mark does."""
        return _digest(self.files().values())

    def masters_digest(self) -> str:
        return _digest(self._masters().values())

    def _masters(self) -> dict[Path, bytes]:
        masters = dict.fromkeys(task.master for task in self.tasks + self.questions)
        return {MASTERS / master.file_name: master.as_one_file() for master in masters}

    @classmethod
    def load(cls, folder: Path) -> Self:
        path = folder / MANIFEST
        match data := read_manifest(path, VERSION):
            case {"version": int(), "title": str(title), "seed": str(seed), "exercises": list()}:
                tasks = [_task(path, entry) for entry in data["exercises"]]
                questions = [_task(path, entry) for entry in data.get("questions") or []]
                if tasks or questions:
                    proved = str(data.get("proved", ""))
                    return cls(title, seed, tasks, questions, data["version"], proved)
        raise damaged(path)


def is_public(master: Master) -> bool:
    """Whether it is one of the course's own sets, whose solutions every student has."""
    return master.path in [path.resolve() for path in master_paths()]


def read_manifest(path: Path, newest_version: int) -> Any:
    try:
        data = json.loads(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        raise ClassroomError(
            f"{path.parents[1]} is not an assignment: it has no {MANIFEST.as_posix()}. "
            "Give the folder that `keeping-score assign --out` wrote."
        ) from None
    except ValueError:
        raise damaged(path) from None
    match data:
        case {"version": int(version)} if version > newest_version:
            raise ClassroomError(f"{path} is from a newer course. Update yours to use it.")
    return data


def damaged(manifest: Path) -> ClassroomError:
    return ClassroomError(f"{manifest} is damaged. Run `keeping-score assign` again.")


def _entries(tasks: list[Task]) -> list[dict[str, Any]]:
    entries: list[dict[str, Any]] = []
    for task in tasks:
        entries.append({"master": task.master.file_name, "name": task.name})
        if task.points:
            entries[-1]["points"] = task.points
    return entries


def _digest(contents: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(contents)).hexdigest()


def _task(manifest: Path, entry: object) -> Task:
    match entry:
        case {"master": str(file), "name": str(name), **rest}:
            master = load_master(manifest.parent / MASTERS.name / file)
            if isinstance(points := rest.get("points"), int | float | None):
                return Task(master, name, points)
    raise damaged(manifest)
