"""The learner's own copy of the course: making it, upgrading it and resetting parts of it."""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from itertools import count
from pathlib import Path, PurePath
from typing import Self

import click

from helpers._system import (
    EDITION_COPY,
    EDITION_FILE,
    MANIFEST,
    course_root,
    originals,
    work_folder,
    write_atomically,
)
from helpers.cli._notebooks import digest, notebook_bytes, parse_notebook, read_notebook
from helpers.cli._upgrade import fresh_copy, is_current, upgrade

MANIFEST_VERSION = 1
#: In a backup folder: the work that an upgrade could not carry over.
LEFT_OUT = "only-in-this-backup.txt"
_PARTS = ("notebooks", "exercises")


class WorkFolderError(click.ClickException):
    """Says why a folder cannot be used, and what to do."""


@dataclass
class Changes:
    """What an update did. Files are named by their paths in the work folder."""

    added: list[str] = field(default_factory=list)
    upgraded: list[str] = field(default_factory=list)
    #: A line for each answer or edit that is now only in the backup.
    left_out: list[str] = field(default_factory=list)
    #: A sentence for each file that was not upgraded, with the reason.
    skipped: list[str] = field(default_factory=list)


def is_for_learners(path: PurePath) -> bool:
    private = any(name == "masters" or name.startswith((".", "_")) for name in path.parts)
    return len(path.parts) > 1 and path.parts[0] in _PARTS and not private


def course_files(source: Path | None = None) -> dict[str, Path]:
    """Everything that a learner gets from ``source``, by its path in the work folder."""
    root = source or course_root()
    files = {}
    for path in sorted(path for part in _PARTS for path in (root / part).rglob("*")):
        inside = path.relative_to(root)
        if path.is_file() and is_for_learners(inside):
            files[inside.as_posix()] = path
    return files


class WorkFolder:
    """``source`` is the folder with the originals, which is its edition or the course."""

    def __init__(self, root: Path) -> None:
        self.root = root.expanduser().resolve()
        self.source = originals(self.root)
        self.manifest = self.root / MANIFEST
        self.state = self.manifest.parent
        in_originals = any(self.root.is_relative_to(self.source / part) for part in _PARTS)
        if self.root == self.source or in_originals:
            raise WorkFolderError(
                f"{self.root} holds the course's originals. Name another folder, such as my-course."
            )

    @classmethod
    def existing(cls, root: Path | None) -> Self:
        """The work folder at ``root``, or the default one, which ``start`` must have made."""
        folder = cls(root or work_folder())
        if not folder.manifest.is_file():
            raise WorkFolderError(
                f"{folder.root} is not a work folder. "
                "Name yours with --dir, or make one with keeping-score start."
            )
        return folder

    @cached_property
    def backup(self) -> Path:
        """Where this command puts the files that it replaces. It exists once there are some."""
        # Not under a hidden folder, which JupyterLab would refuse to open.
        today = datetime.now(UTC).astimezone().date()
        folders = (self.root / "backups" / f"{today}-{number}" for number in count(1))
        return next(folder for folder in folders if not folder.exists())

    @property
    def edition_source(self) -> Path | None:
        """The folder or zip that the edition was last read from."""
        path = self.root / EDITION_COPY / EDITION_FILE
        with suppress(OSError, ValueError, KeyError, TypeError):
            return Path(json.loads(path.read_bytes())["source"])
        return None

    def update(self, edition: dict[str, bytes] | None = None) -> Changes:
        """Copy what is missing, and upgrade what is out of date.

        Given the files of an ``edition``, the folder follows that from now on.
        """
        is_new = not self.root.exists() or not any(self.root.iterdir())
        given = self._read_manifest()
        # In a folder that holds other things, ignoring everything would hide the learner's work.
        if is_new:
            write_atomically(self.root / ".gitignore", b"# Delete this file to use git here.\n*\n")
        if edition:
            self._store_edition(edition)
        changes = Changes()
        for name, original in course_files(self.source).items():
            latest = _fingerprint(original)
            if not (self.root / name).exists():
                write_atomically(self.root / name, _for_learner(original))
                changes.added.append(name)
            else:
                try:
                    if original.suffix == ".ipynb":
                        self._upgrade_notebook(name, given.get(name) == latest, changes)
                    else:
                        self._upgrade_other_file(name, given.get(name), changes)
                except (WorkFolderError, OSError) as error:
                    changes.skipped.append(f"{name} was not upgraded. {error}")
                    continue
            given[name] = latest
        self._write_manifest(given)
        return changes

    def restore(self, names: list[str]) -> None:
        """Back up these files, and put fresh copies in their place."""
        given = self._read_manifest()
        for name in names:
            if (self.root / name).is_file():
                write_atomically(self.backup / name, (self.root / name).read_bytes())
            write_atomically(self.root / name, _for_learner(self.source / name))
            given[name] = _fingerprint(self.source / name)
        self._write_manifest(given)

    def _store_edition(self, files: dict[str, bytes]) -> None:
        self.source = self.root / EDITION_COPY
        for path in sorted(self.source.rglob("*"), reverse=True):  # A folder follows its files.
            if path.is_file() and path.relative_to(self.source).as_posix() not in files:
                path.unlink()
            elif path.is_dir() and not any(path.iterdir()):
                path.rmdir()
        for name, content in files.items():
            path = self.source / name
            if not path.is_file() or path.read_bytes() != content:
                write_atomically(path, content)

    def _upgrade_notebook(self, name: str, current_in_manifest: bool, changes: Changes) -> None:
        content, fresh = (self.root / name).read_bytes(), fresh_copy(self.source / name)
        try:
            mine = parse_notebook(content, name)
            if is_current(name, mine, fresh, current_in_manifest):
                return
            notebook, lost = upgrade(name, mine, fresh, self.source == self.root / EDITION_COPY)
        except (ValueError, AttributeError, KeyError, TypeError):
            raise WorkFolderError(
                "It is not a valid notebook. "
                f"To back it up and get a fresh copy, run: keeping-score reset {name}"
            ) from None
        # The backup and the list come first, so that an interruption loses neither.
        write_atomically(self.backup / name, content)
        left_out = [f"{name}: {work}" for work in lost]
        if left_out:
            lines = "\n".join([*changes.left_out, *left_out, ""])
            write_atomically(self.backup / LEFT_OUT, lines.encode())
        write_atomically(self.root / name, notebook_bytes(notebook))
        changes.upgraded.append(name)
        changes.left_out += left_out

    def _upgrade_other_file(self, name: str, given: str | None, changes: Changes) -> None:
        content, latest = (self.root / name).read_bytes(), (self.source / name).read_bytes()
        if digest(latest) in (digest(content), given):
            return
        if digest(content) != given:
            raise WorkFolderError("You have changed it. To get the new one, rename yours.")
        write_atomically(self.backup / name, content)
        write_atomically(self.root / name, latest)
        changes.upgraded.append(name)

    def _read_manifest(self) -> dict[str, str]:
        """The fingerprint of each file as it was when the learner got it."""
        if not self.manifest.exists():
            return {}
        content = self.manifest.read_bytes()
        try:
            saved = json.loads(content)
            if saved["version"] > MANIFEST_VERSION:
                raise WorkFolderError(
                    f"{self.root} was made by a newer version of the course. Upgrade this one."
                )
            return dict(saved["files"])
        except (ValueError, KeyError, TypeError):
            write_atomically(self.state / f"manifest.damaged-{digest(content)[:8]}.json", content)
            return {}

    def _write_manifest(self, given: dict[str, str]) -> None:
        text = json.dumps({"version": MANIFEST_VERSION, "files": given}, indent=1, sort_keys=True)
        write_atomically(self.manifest, f"{text}\n".encode())


def _for_learner(original: Path) -> bytes:
    if original.suffix == ".ipynb":
        return notebook_bytes(fresh_copy(original))
    return original.read_bytes()


def _fingerprint(original: Path) -> str:
    """A notebook's fingerprint covers only the text of its cells."""
    if original.suffix == ".ipynb":
        cells = read_notebook(original).cells
        return digest(json.dumps([cell.source for cell in cells if cell.source.strip()]))
    return digest(original.read_bytes())
