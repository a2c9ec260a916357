"""The learner's own copy of the course, and the manifest that tells their edits from ours."""

import json
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Self

from nbformat import NotebookNode

from helpers._system import MANIFEST, course_root, work_folder, write_atomically
from helpers.cli._notebooks import clear_outputs, digest, notebook_bytes, read_notebook

MANIFEST_VERSION = 1
_PARTS = ("notebooks", "exercises")


class WorkFolderError(Exception):
    """Says why a folder cannot be used, and what to do."""


@dataclass
class Changes:
    """What an update did, as paths within the work folder."""

    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    kept_but_newer: list[str] = field(default_factory=list)
    backup: Path | None = None


def course_files() -> dict[str, Path]:
    """Everything that a learner gets, by its path in the work folder."""
    root = course_root()
    files = {}
    for path in sorted(path for part in _PARTS for path in (root / part).rglob("*")):
        inside = path.relative_to(root)
        private = any(name == "masters" or name.startswith((".", "_")) for name in inside.parts)
        if path.is_file() and not private:
            files[inside.as_posix()] = path
    return files


class WorkFolder:
    def __init__(self, root: Path) -> None:
        self.root = root.expanduser().resolve()
        self.manifest = self.root / MANIFEST
        self.state = self.manifest.parent
        course = course_root()
        if self.root == course or any(self.root.is_relative_to(course / part) for part in _PARTS):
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

    def update(self) -> Changes:
        """Copy what is missing, and renew what the learner has not changed."""
        is_new = not self.root.exists() or not any(self.root.iterdir())
        given = self._read_manifest()
        # In a folder that holds other things, ignoring everything would hide the learner's work.
        if is_new:
            write_atomically(self.root / ".gitignore", b"# Delete this file to use git here.\n*\n")
        changes = Changes()
        for name, original in course_files().items():
            copy, latest = self.root / name, _fingerprint(original)
            current = _fingerprint(copy) if copy.exists() else None
            if current not in (None, latest, given.get(name)):
                if given.get(name) != latest:
                    changes.kept_but_newer.append(name)
                continue
            if current != latest:
                # Outputs and tags are the learner's too, and the fingerprint does not cover them.
                if current is not None and copy.suffix == ".ipynb":
                    changes.backup = changes.backup or self._new_backup_folder()
                    write_atomically(changes.backup / name, copy.read_bytes())
                write_atomically(copy, _for_learner(original))
                (changes.added if current is None else changes.updated).append(name)
            given[name] = latest
        self._write_manifest(given)
        return changes

    def restore(self, names: list[str]) -> Path | None:
        """Put fresh copies in place. Returns the folder that holds the old ones, if any."""
        given, originals = self._read_manifest(), course_files()
        existing = [name for name in names if (self.root / name).is_file()]
        backup = self._new_backup_folder() if existing else None
        if backup:
            for name in existing:
                write_atomically(backup / name, (self.root / name).read_bytes())
        for name in names:
            write_atomically(self.root / name, _for_learner(originals[name]))
            given[name] = _fingerprint(originals[name])
        self._write_manifest(given)
        return backup

    def _new_backup_folder(self) -> Path:
        # Not under a hidden folder, which JupyterLab would refuse to open.
        today = datetime.now(UTC).astimezone().date()
        folders = (self.root / "backups" / f"{today}-{number}" for number in count(1))
        folder = next(folder for folder in folders if not folder.exists())
        folder.mkdir(parents=True)
        return folder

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
            # Without it, every file that differs counts as the learner's, so nothing is lost.
            write_atomically(self.state / f"manifest.damaged-{digest(content)[:8]}.json", content)
            return {}

    def _write_manifest(self, given: dict[str, str]) -> None:
        text = json.dumps({"version": MANIFEST_VERSION, "files": given}, indent=1, sort_keys=True)
        write_atomically(self.manifest, f"{text}\n".encode())


def _for_learner(original: Path) -> bytes:
    """Saved outputs would give the predictions away."""
    if original.suffix != ".ipynb":
        return original.read_bytes()
    notebook = read_notebook(original)
    clear_outputs(notebook)
    return notebook_bytes(notebook)


def _fingerprint(path: Path) -> str:
    """Running a notebook leaves this as it was. Editing a cell does not."""
    if path.suffix == ".ipynb":
        try:
            return digest(json.dumps(_sources(read_notebook(path))))
        except (ValueError, AttributeError):
            pass  # A damaged notebook may still hold work: it counts as changed.
    return digest(path.read_bytes())


def _sources(notebook: NotebookNode) -> list[str]:
    # Shift+Enter in the last cell adds an empty one, which is no edit.
    return [cell.source for cell in notebook.cells if cell.source.strip()]
