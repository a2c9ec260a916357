"""The learner's progress: ``.keeping-score/progress.json`` in their work folder.

docs/formats.md describes it. Unknown fields are kept as they are.
"""

import json
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock

from helpers._system import MANIFEST, write_atomically

VERSION = 1
_FIELDS = {"passed": bool, "attempts": int, "hints": int, "saw_solution": bool}
#: Progress that has no work folder to go to, or that cannot be saved, lasts as long as the kernel.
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


def read_progress(work_folder: Path | None) -> dict[str, Any]:
    return ProgressFile(work_folder).read() if work_folder else unsaved


def update_progress(
    work_folder: Path | None, change: Callable[[dict[str, Any]], None]
) -> tuple[dict[str, Any], str]:
    """Returns the changed progress, and why it could not be saved or ""."""
    problem = ""
    if work_folder:
        try:
            with ProgressFile(work_folder).editing() as saved:
                change(saved)
            return saved, ""
        except OSError as error:
            problem = f"Your progress was not saved. {error}"
    change(unsaved)
    return unsaved, problem


def _is_record(record: Any) -> bool:
    return isinstance(record, dict) and all(
        isinstance(record.get(name, kind()), kind) for name, kind in _FIELDS.items()
    )


def stages_passed(saved: dict[str, Any]) -> dict[str, bool]:
    """Whether each stage of the final project has been passed. Empty before its first check."""
    stages = saved.get("project")
    return stages if isinstance(stages, dict) else {}
