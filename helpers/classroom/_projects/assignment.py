"""The final project as an assignment: ``grading/project.json``, a handout and a solution."""

import json
import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from helpers._system import write_atomically
from helpers.classroom._marks import ClassroomError, Item
from helpers.project import STAGES, Stage, project_files

VERSION = 1
MANIFEST = Path("grading", "project.json")
_NAME = "project"
_STAGES = re.compile(rf"{_NAME}/(\d{{1,3}})(?:-(\d{{1,3}}))?")
# The starter passes the first, so it earns nothing.
_MARKED = {stage.number: stage for stage in STAGES[1:]}


@dataclass(frozen=True)
class ProjectAssignment:
    title: str
    #: Tells this assignment's results from another's.
    identity: str
    stages: list[Stage]

    @property
    def items(self) -> list[Item]:
        return [
            Item(f"{_NAME}/{stage.number:02}", f"Stage {stage.number}. {stage.title}", 1)
            for stage in self.stages
        ]

    @classmethod
    def load(cls, folder: Path) -> Self | None:
        """``None`` if the folder holds no project."""
        path = folder / MANIFEST
        if not path.is_file():
            return None
        try:
            data = json.loads(path.read_bytes())
        except ValueError:
            data = None
        match data:
            case {"version": int(version)} if version > VERSION:
                raise ClassroomError(f"{path} is from a newer course. Update yours to use it.")
            case {"version": 1, "title": str(title), "id": str(identity), "stages": [_, *_]}:
                stages = [stage for number, stage in _MARKED.items() if number in data["stages"]]
                if len(stages) == len(data["stages"]):
                    return cls(title, identity, stages)
        raise ClassroomError(f"{path} is damaged. Run `keeping-score assign` again.")


def names_the_project(wanted: Sequence[str]) -> bool:
    return any(text == _NAME or _STAGES.fullmatch(text) for text in wanted)


def assign_project(
    wanted: Sequence[str], out: Path, *, title: str | None = None, hints: bool = True
) -> ProjectAssignment:
    """Each of ``wanted`` is "project", "project/9" or "project/2-5"."""
    if out.exists() and any(out.iterdir()):
        raise ClassroomError(
            f"{out} is not empty, and may hold an assignment that is in use. Choose a new folder."
        )
    numbers = sorted({number for text in wanted for number in _numbers(text)} & _MARKED.keys())
    if not numbers:
        raise ClassroomError("The starter passes stage 1 already. Assign a later one too.")
    title = " ".join((title or "").split()) or "Final project"
    made = ProjectAssignment(title, secrets.token_hex(16), [_MARKED[each] for each in numbers])
    data = {"version": VERSION, "title": title, "id": made.identity, "stages": numbers}
    files = {MANIFEST: json.dumps(data).encode() + b"\n"}
    for path, content in project_files(solution=True).items():
        files["solution" / path] = content
    for path, content in project_files().items():
        files["handout" / path] = content if hints else content.partition(b"\n## Hints")[0]
    files[Path("handout", "ASSIGNMENT.md")] = (
        f"# {title}\n\nBegin with [README.md](README.md). Each of these stages earns a point if it "
        f"passes the checker: {', '.join(map(str, numbers))}.\n\nHand in this folder as one zip. "
        "Nothing is installed for it, so include any library that the course lacks.\n"
    ).encode()
    for path, content in files.items():
        write_atomically(out / path, content)
    return made


def _numbers(text: str) -> range:
    if text == _NAME:
        return range(1, len(STAGES) + 1)
    if not (found := _STAGES.fullmatch(text)):
        raise ClassroomError(f"The project is an assignment of its own. Assign {text} apart.")
    first, last = int(found[1]), int(found[2] or found[1])
    if not 1 <= first <= last <= len(STAGES):
        raise ClassroomError(f"{text} names no stages. They are 1 to {len(STAGES)}.")
    return range(first, last + 1)
