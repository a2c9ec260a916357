"""``RESULTS/record/``: all that is known of one assignment. The other files are written from it."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any, Self

from helpers._system import write_atomically
from helpers.classroom._marks import ClassroomError, Item, Marks, Outcome
from helpers.classroom._results.submissions import ParsedFilename, sender

#: Version 3 only added fields, so version 2 is read in the same way.
VERSION = 3
RECORD = "record/results.json"


@dataclass(eq=False)
class Attempt:
    """One piece of work that was handed in. It is never removed."""

    system: str
    #: Each way to parse the file's name.
    readings: list[ParsedFilename]
    file: str
    digest: str
    #: Where its copy is, inside RESULTS. Empty if it could not be read, or was not kept.
    copy: str
    attempted: int
    candidates: int
    #: The run that first saw it.
    run: int
    marks: Marks | None = None
    #: The assignment's fingerprint and the limits under which it got those marks.
    conditions: str = ""
    #: When it was handed in, in the gradebook's words.
    time: str = ""
    #: By the gradebook's own deadline. A bare flag counts as one day.
    days_late: int = 0

    @property
    def sender(self) -> ParsedFilename:
        return sender(self.readings)

    @property
    def grader_failed(self) -> bool:
        return self.marks is not None and self.marks.outcome is Outcome.GRADER_FAILURE

    @property
    def priority(self) -> int:
        """An attempt never replaces one of higher priority, even if it is newer."""
        if self.marks is None or self.marks.outcome is Outcome.GRADED:
            return 3 if self.attempted else 1  # 1 is an untouched handout.
        return 2 if self.grader_failed and self.attempted else 0

    def answer_id(self, item: Item) -> str:
        """The same for two attempts only if their answers to this item are the same."""
        mark = self.marks.items.get(item.id) if self.marks else None
        answer: object = self.digest
        if mark and item.question:
            answer = [mark.answer, mark.detail.get("pictures", [])]
        elif mark and mark.detail.get("code"):
            answer = [mark.detail["code"], mark.points, mark.mistake]
        return digest_of(json.dumps(answer).encode())


@dataclass
class Settings:
    """Options hold until they are given again, so that leaving one out changes no mark."""

    timeout: float = 5
    memory: int = 1024
    reveal_hidden: bool = False
    column: str = ""
    scale: bool = True
    deadline: str = ""
    late_penalty: str = ""


@dataclass
class PublishedGrade:
    """One student's result as it was last written. ``totals`` reads these."""

    name: str
    id: str
    #: Logins, email addresses and the like, by which other assignments know the same person.
    aliases: list[str]
    score: float | None
    status: str
    #: The index in ``Record.attempts`` of the attempt that counted. Version 2 did not store it.
    attempt: int | None = None


@dataclass
class Record:
    identity: str
    title: str
    max_score: float = 0
    runs: int = 0
    settings: Settings = field(default_factory=Settings)
    attempts: list[Attempt] = field(default_factory=list)
    #: Canvas, Moodle, or empty for plain files.
    system: str = ""
    #: The name and the copy of each gradebook that was given. The last is the one in use.
    exports: list[list[str]] = field(default_factory=list)
    #: The names that each student has had in them.
    names: dict[str, list[str]] = field(default_factory=dict)
    #: By id: the marks written to gradebook.csv, starting with the last that an export showed.
    #: Any other mark in an export was typed by the instructor.
    entered: dict[str, list[float]] = field(default_factory=dict)
    #: By id: a mark in the export that did not come from here, and has been dealt with.
    adopted: dict[str, float] = field(default_factory=dict)
    #: Digests of the comments that were written into a gradebook.
    comments: list[str] = field(default_factory=list)
    published: dict[str, PublishedGrade] = field(default_factory=dict)
    #: Each change of a mark, oldest first.
    changes: list[str] = field(default_factory=list)
    #: By path, the digest of what was written. While files are being replaced there are two.
    written: dict[str, list[str]] = field(default_factory=dict)
    #: By path, the digest of each of the instructor's sheets when those files were written.
    followed: dict[str, str] = field(default_factory=dict)

    def add(self, new: Attempt) -> Attempt:
        """Work that the same student has handed in before stays one attempt."""
        for old in self.attempts:
            is_same_work = old.digest == new.digest or (new.copy and old.copy == new.copy)
            if is_same_work and (old.system, old.sender.label) == (new.system, new.sender.label):
                if new.sender.upload > old.sender.upload:
                    old.readings, old.file, old.run = new.readings, new.file, new.run
                if new.sender.upload:
                    old.days_late = min(old.days_late, new.days_late)
                old.copy = old.copy or new.copy
                return old
        self.attempts.append(new)
        return new

    @property
    def export_is_newest(self) -> bool:
        """Whether the gradebook in use is not an older one that was given again."""
        copies = [copy for copy, _ in groupby(copy for _, copy in self.exports)]
        return copies[-1] not in copies[:-1]

    def save(self, folder: Path) -> None:
        write_atomically(folder / RECORD, json.dumps({"version": VERSION, **asdict(self)}).encode())

    @classmethod
    def load(cls, folder: Path) -> Self:
        path = folder / RECORD
        try:
            data = json.loads(path.read_bytes())
            if (version := data.pop("version")) in (2, VERSION):
                data["settings"] = Settings(**data["settings"])
                data["attempts"] = [_attempt(each) for each in data["attempts"]]
                data["published"] = {k: PublishedGrade(**v) for k, v in data["published"].items()}
                return cls(**data)
            is_newer = version > VERSION
        except (ValueError, LookupError, TypeError, AttributeError):
            is_newer = False
        if is_newer:
            raise ClassroomError(f"{path} is from a newer course. Update yours to use it.")
        raise ClassroomError(f"{path} is damaged. Restore it, or grade into a new folder.")


def _attempt(data: dict[str, Any]) -> Attempt:
    readings = [ParsedFilename(**each) for each in data["readings"]]
    marks = data["marks"] and Marks.from_dict(data["marks"])
    return Attempt(**{**data, "readings": readings, "marks": marks})


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def copy_name(digest: str, suffix: str) -> str:
    return f"record/copies/{digest}{suffix}"


def keep_copy(folder: Path, content: bytes, suffix: str) -> str:
    name = copy_name(digest_of(content), suffix)
    if not (folder / name).exists():
        write_atomically(folder / name, content)
    return name
