"""An assignment as grading needs it: ``grading/assignment.json`` and the masters beside it."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from helpers.practice._authoring import Exercise, Master, load_master

VERSION = 1
MANIFEST = Path("grading", "assignment.json")
MASTERS = Path("grading", "masters")


class ClassroomError(ValueError):
    """Something that the instructor gave cannot be used. The message says what to do."""


@dataclass(frozen=True)
class Task:
    """One exercise of an assignment."""

    master: Master
    name: str

    @property
    def id(self) -> str:
        return self.master.id_of(self.name)

    @property
    def exercise(self) -> Exercise:
        return self.master.exercise(self.name)

    @property
    def hidden_titles(self) -> list[str]:
        return [check.title for check in self.exercise._checks if check.hidden]


@dataclass(frozen=True)
class Assignment:
    title: str
    #: Secret, and the same for the whole class, so that everyone meets the same cases.
    seed: str
    tasks: list[Task]

    @property
    def max_score(self) -> int:
        return sum(task.exercise.points for task in self.tasks)

    @property
    def sets(self) -> dict[Master, list[str]]:
        """Each master, with the names that are taken from it."""
        sets: dict[Master, list[str]] = {}
        for task in self.tasks:
            sets.setdefault(task.master, []).append(task.name)
        return sets

    def files(self) -> dict[Path, bytes]:
        """What ``load`` reads, by path inside the assignment's folder."""
        exercises = [{"master": task.master.path.name, "name": task.name} for task in self.tasks]
        data = {"version": VERSION, "title": self.title, "seed": self.seed, "exercises": exercises}
        masters = {MASTERS / master.path.name: master.path.read_bytes() for master in self.sets}
        return {MANIFEST: json.dumps(data, indent=1).encode() + b"\n", **masters}

    def fingerprint(self) -> str:
        """Changes when anything that decides a mark does."""
        return hashlib.sha256(b"".join(self.files().values())).hexdigest()

    @classmethod
    def load(cls, folder: Path) -> Self:
        path = folder / MANIFEST
        try:
            data = json.loads(path.read_bytes())
        except (FileNotFoundError, NotADirectoryError):
            raise ClassroomError(
                f"{folder} is not an assignment: it has no {MANIFEST.as_posix()}. "
                "Give the folder that `keeping-score assign --out` wrote."
            ) from None
        except ValueError:
            data = None
        match data:
            case {"version": int(version)} if version > VERSION:
                raise ClassroomError(f"{path} is from a newer course. Update yours to use it.")
            case {"version": 1, "title": str(title), "seed": str(seed), "exercises": [_, *_]}:
                return cls(title, seed, [_task(path, entry) for entry in data["exercises"]])
        raise ClassroomError(f"{path} is damaged. Run `keeping-score assign` again.")


def _task(manifest: Path, entry: object) -> Task:
    match entry:
        case {"master": str(file), "name": str(name)}:
            master = load_master(manifest.parent / MASTERS.name / file)
            master.exercise(name)
            return Task(master, name)
    raise ClassroomError(f"{manifest} is damaged. Run `keeping-score assign` again.")
