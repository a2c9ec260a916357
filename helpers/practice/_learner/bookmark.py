"""The bookmark: the lesson that the learner last worked on, and how far they are in each lesson.

docs/formats.md describes its file.
"""

import json
from contextlib import suppress
from pathlib import Path

from helpers._system import MANIFEST, lessons, originals, write_atomically
from helpers.practice._learner.saved_notebook import Sitting, read_sittings

BOOKMARK = MANIFEST.with_name("bookmark.json")


class Bookmark:
    """A lesson is named by its path in the work folder. A missing or damaged file is empty."""

    def __init__(self, work_folder: Path | None) -> None:
        self._folder = work_folder
        self.lesson = ""
        #: How many sittings of each lesson are finished.
        self.finished: dict[str, int] = {}
        with suppress(OSError, ValueError, TypeError, AttributeError):
            match work_folder and json.loads((work_folder / BOOKMARK).read_bytes()):
                case {"version": 1, "lesson": str(lesson), "finished": counts}:
                    self.finished = {name: max(int(n), 0) for name, n in counts.items()}
                    self.lesson = lesson
                case {"version": 1, "lesson": str(lesson), "sitting": int(sitting)}:
                    # Written by an earlier release, when the lesson may have had more sittings.
                    sitting = min(sitting, len(read_sittings(originals(work_folder) / lesson)))
                    self.lesson, self.finished = lesson, {lesson: max(sitting - 1, 0)}

    def next_sitting(self, lesson: str) -> Sitting | None:
        """None if the lesson is finished."""
        sittings = read_sittings(originals(self._folder) / lesson)
        remaining = sittings[self.finished.get(lesson, 0) :]
        return remaining[0] if remaining else None

    def move(self, lesson: str, finished: int) -> None:
        """Going back to an earlier sitting, or to a finished lesson, does not move it back."""
        if self.next_sitting(lesson) is not None:
            self.lesson = lesson
            self.finished[lesson] = max(finished, self.finished.get(lesson, 0))
            self._save()

    def forget(self, lesson: str) -> None:
        if self.finished.pop(lesson, None):
            self._save()

    def _save(self) -> None:
        assert self._folder is not None
        sitting = self.finished.get(self.lesson, 0) + 1
        saved = {"version": 1, "lesson": self.lesson, "sitting": sitting, "finished": self.finished}
        with suppress(OSError):  # A folder that cannot be written to must not stop a lesson.
            write_atomically(self._folder / BOOKMARK, json.dumps(saved).encode())


def place_to_open(work_folder: Path) -> tuple[str, Sitting | None]:
    """The first unfinished sitting from the bookmark onwards, with its lesson."""
    bookmark = Bookmark(work_folder)
    names = [f"notebooks/{path.name}" for path in lessons(work_folder)]
    start = names.index(bookmark.lesson) if bookmark.lesson in names else 0
    for lesson in names[start:]:
        if sitting := bookmark.next_sitting(lesson):
            return lesson, sitting
    return names[start], None
