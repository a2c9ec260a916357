"""The learner's progress: ``.keeping-score/progress.json`` in their work folder.

docs/formats.md describes it. Unknown fields are kept as they are.
"""

import json
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock

from helpers._system import MANIFEST, write_atomically
from helpers.practice._authoring import MasterError, load_master, master_paths, turn_masters

VERSION = 1
_FIELDS = {"passed": bool, "attempts": int, "hints": int, "saw_solution": bool}
#: Progress that has no work folder to go to lasts as long as the kernel.
unsaved: dict[str, Any] = {"exercises": {}, "drills": {}}


class ProgressError(OSError):
    """The file cannot be used, and has been left as it is."""


class ProgressFile:
    def __init__(self, work_folder: Path) -> None:
        self.path = work_folder / MANIFEST.parent / "progress.json"
        self._lock = FileLock(self.path.with_suffix(".lock"), timeout=10)

    def read(self) -> dict[str, Any]:
        with self._lock:
            return self._load()

    @contextmanager
    def editing(self) -> Iterator[dict[str, Any]]:
        """Yield the contents to change. No other kernel reads or writes until they are saved."""
        with self._lock:
            data = self._load()
            yield data
            write_atomically(self.path, json.dumps(data, indent=1, sort_keys=True).encode())

    def _load(self) -> dict[str, Any]:
        empty = {"version": VERSION, "exercises": {}, "drills": {}}
        try:
            data = json.loads(self.path.read_bytes())
        except FileNotFoundError:
            return empty
        except (ValueError, RecursionError):
            data = None
        match data:
            case {"version": int(version)} if version > VERSION:
                raise ProgressError(f"{self.path} is from a newer course. Update yours to use it.")
            case {"version": 1, "exercises": dict(records), "drills": dict()}:
                if all(map(_is_record, records.values())):
                    return dict(data)
        names = (self.path.with_name(f"progress.damaged-{number}.json") for number in count(1))
        aside = self.path.replace(next(name for name in names if not name.exists()))
        warnings.warn(f"Your progress file was damaged. It is kept as {aside}.", stacklevel=1)
        return empty


def _is_record(record: Any) -> bool:
    return isinstance(record, dict) and all(
        isinstance(record.get(name, kind()), kind) for name, kind in _FIELDS.items()
    )


def _mark(record: dict[str, Any]) -> str:
    return "●" if record.get("passed") else "◐" if record.get("attempts") else "○"


def _turn_lines(records: dict[str, dict[str, Any]]) -> Iterator[str]:
    masters = turn_masters().values()
    width = max((len(master.path.stem) for master in masters), default=0)
    for master in masters:
        marks = "".join(_mark(records.get(master.id_of(name), {})) for name in master.exercises)
        yield f"{master.path.stem:<{width}}  {marks.count('●')} of {len(marks)}  {marks}"


def stages_passed(saved: dict[str, Any]) -> dict[str, bool]:
    """Whether each stage of the final project has been passed. Empty before its first check."""
    stages = saved.get("project")
    return stages if isinstance(stages, dict) else {}


def _project_lines(saved: dict[str, Any]) -> Iterator[str]:
    if stages := stages_passed(saved):
        marks = "".join("●" if stages[number] else "○" for number in sorted(stages))
        yield from ("", f"The final project  {marks.count('●')} of {len(marks)} stages  {marks}")


def summary(saved: dict[str, Any], in_hand: Sequence[str] = ()) -> str:
    """A line for each set of exercises, and then what to do next.

    That is looked for from the first of ``in_hand`` that is a set's number, or else from the set
    that was last worked on.
    """
    records, lines, upcoming = saved["exercises"], [], {}
    width = max((len(path.stem) for path in master_paths()), default=0)
    for path in master_paths():
        try:
            master = load_master(path)
        except MasterError as error:
            lines.append(f"{path.stem:<{width}}  cannot be loaded: {error}")
            continue
        marks, upcoming[master.number] = "", ""
        for name, exercise in master.exercises.items():
            record = records.get(master.id_of(name), {})
            marks += _mark(record)
            if not record.get("passed") and not upcoming[master.number]:
                where = f"exercises/{master.path.stem}.ipynb"
                upcoming[master.number] = f"Next: {exercise.title} ({name}), in {where}"
        lines.append(f"{master.path.stem:<{width}}  {marks.count('●')} of {len(marks)}  {marks}")
    lines += ["", "Your turn, in the lessons:", *_turn_lines(records), *_project_lines(saved)]
    furthest = max((key.partition("/")[0] for key in records), default="")
    guesses = [*in_hand, str(saved.get("in_hand")), furthest]
    start = next((number for number in guesses if number in upcoming), "")
    onwards = [upcoming[number] for number in sorted(upcoming, key=lambda number: number < start)]
    last = next(filter(None, onwards), "You have passed every exercise.")
    return "\n".join([*lines, "", "● passed   ◐ tried   ○ not started", last])
