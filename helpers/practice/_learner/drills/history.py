"""How each kind of question has gone, kept under ``drills`` in the learner's progress file."""

import warnings
from typing import Any

from helpers._system import enclosing_work_folder
from helpers.practice._learner.progress_file import ProgressFile

# Outside a work folder, the history lasts as long as the kernel.
_unsaved: dict[str, Any] = {}


class History:
    """A file that cannot be used never stops a drill."""

    def __init__(self) -> None:
        folder = enclosing_work_folder()
        self._file = ProgressFile(folder) if folder else None

    def missed_last_time(self) -> set[str]:
        try:
            records = self._file.read()["drills"] if self._file else _unsaved
        except OSError:
            records = _unsaved
        return {key for key in records if _record(records, key).get("last") == "missed"}

    def add(self, key: str, right: bool) -> None:
        if self._file:
            try:
                with self._file.editing() as data:
                    _count(data["drills"], key, right)
                return
            except OSError as error:
                warnings.warn(f"Your progress was not saved: {error}", stacklevel=1)
                self._file = None
        _count(_unsaved, key, right)


def _record(records: dict[str, Any], key: str) -> dict[str, Any]:
    record = records.get(key)
    return record if isinstance(record, dict) else {}


def _count(records: dict[str, Any], key: str, right: bool) -> None:
    record, outcome = _record(records, key), "right" if right else "missed"
    before = record.get(outcome)
    records[key] = {
        **record,
        outcome: before + 1 if isinstance(before, int) else 1,
        "last": outcome,
    }
