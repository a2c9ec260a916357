"""How each kind of question has gone, and so when it is due. It is kept in the progress file."""

import time
import warnings
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from random import Random
from typing import Any, Self

from helpers._system import enclosing_work_folder, lessons, number_of
from helpers.practice._learner.drills.catalogue import LESSONS, keys_of, lesson_of
from helpers.practice._learner.progress_file import read_progress, unsaved, update_progress

#: Days until a kind returns, by how many reviews in a row it has survived.
GAPS = (0, 1, 3, 7, 16, 35, 90)
REVIEW_LENGTH = 8


def today() -> date:
    """The learner's own date, which the course clock does not move."""
    return datetime.fromtimestamp(time.time(), UTC).astimezone().date()


@dataclass(frozen=True)
class ReviewState:
    """One kind's record. One with no date, as in older files, is due at once."""

    missed: bool = False
    step: int = 0
    since: date | None = None

    @classmethod
    def of(cls, record: Any) -> Self:
        record = record if isinstance(record, dict) else {}
        if record.get("last") == "missed":
            return cls(missed=True)
        with suppress(KeyError, TypeError, ValueError, OverflowError):
            step = min(max(int(record["step"]), 0), len(GAPS) - 1)
            return cls(False, step, date.fromisoformat(record["since"]))
        return cls()

    @property
    def due(self) -> date:
        # A date still to come was written by a wrong clock, and must not hide the kind till then.
        if self.since is None or self.since > today():
            return today()
        return self.since + timedelta(GAPS[self.step])


class DrillHistory:
    """A file that cannot be used never stops a drill."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder or enclosing_work_folder()
        self._saved_in = self._folder

    def review_states(self) -> dict[str, ReviewState]:
        return {key: ReviewState.of(record) for key, record in self._read()["drills"].items()}

    def lessons_begun(self) -> set[str]:
        saved = self._read()
        records = saved["exercises"].items()
        tried = [key for key, record in records if record.get("attempts") or record.get("passed")]
        begun = set(map(lesson_of, [*tried, *saved["drills"]]))
        return begun & set(map(number_of, lessons(self._folder)))

    def add(self, key: str, right: bool, retry: bool = False) -> None:
        """A ``retry`` comes just after the explanation, so it shows nothing about memory."""
        _, problem = update_progress(
            self._saved_in, lambda saved: _count(saved["drills"], key, right, retry)
        )
        if problem:
            warnings.warn(problem, stacklevel=1)
            self._saved_in = None

    def missed_first(self, keys: list[str]) -> list[str]:
        states = self.review_states()
        return sorted(keys, key=lambda key: not states.get(key, ReviewState()).missed)

    def review_round(self, chance: Random) -> list[str]:
        """What was missed, then what is due, then what was never asked. Lessons take turns."""
        states = self.review_states()
        keys = shuffled(self._keys_begun(), chance)
        missed = [key for key in keys if key in states and states[key].missed]
        due = [key for key in keys if key in states and states[key].due <= today()]
        due = sorted((key for key in due if key not in missed), key=lambda key: states[key].due)
        new = [key for key in keys if key not in states]
        return [*_in_turns(missed), *_in_turns(due), *_in_turns(new)][:REVIEW_LENGTH]

    def days_until_due(self) -> list[int]:
        """For each kind that was asked before. It is 0 or less for one that is due."""
        states = self.review_states()
        return [(states[key].due - today()).days for key in self._keys_begun() if key in states]

    def _keys_begun(self) -> list[str]:
        begun = self.lessons_begun()
        return [key for lesson in LESSONS if lesson in begun for key in keys_of(lesson)]

    def _read(self) -> dict[str, Any]:
        try:
            return read_progress(self._saved_in)
        except OSError:
            return unsaved


def shuffled(keys: list[str], chance: Random) -> list[str]:
    # Python promises the same numbers in every version for random(), but not for shuffle().
    return sorted(keys, key=lambda _: chance.random())


def _in_turns(keys: list[str]) -> list[str]:
    """Each lesson's first, then each lesson's second, and so on."""
    in_order = [lesson_of(key) for key in keys]
    return sorted(keys, key=lambda key: in_order[: keys.index(key)].count(lesson_of(key)))


def _count(records: dict[str, Any], key: str, right: bool, retry: bool) -> None:
    record = records[key] = records[key] if isinstance(records.get(key), dict) else {}
    state, outcome = ReviewState.of(record), "right" if right else "missed"
    before = record.get(outcome)
    record[outcome] = before + 1 if isinstance(before, int) else 1
    # Being right before a kind is due, as in a second drill on one day, earns no longer gap.
    if not right or (not retry and state.due <= today()):
        step = min(state.step + 1, len(GAPS) - 1) if right else 0
        record.update(last=outcome, step=step, since=today().isoformat())
