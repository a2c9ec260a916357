"""Listing the files in a folder or a zip, without unpacking it, and writing a zip."""

import io
import zipfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath, PureWindowsPath

from helpers.classroom._marks import ClassroomError, File
from helpers.project import SETTINGS

MAX_ZIP_BYTES = 2_000_000_000
MAX_ZIP_FILES = 20_000
#: What zipfile raises for a damaged list of contents.
DAMAGED_ZIP = (zipfile.BadZipFile, NotImplementedError, ValueError)
# Systems and tools make these. No student's work needs them.
_CLUTTER = {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini", ".DS_Store", ".git", ".venv"}
_CLUTTER |= {".ipynb_checkpoints", ".mypy_cache", ".pytest_cache", ".ruff_cache"}


@contextmanager
def open_files(
    path: Path, ignore: Collection[Path] = (), max_bytes: int = MAX_ZIP_BYTES
) -> Iterator[list[File]]:
    """The files of a folder, a zip or one notebook, but for those in ``ignore``."""
    if path.is_dir():
        yield _without_clutter(list(_folder_files(path, [each.resolve() for each in ignore])))
    elif path.suffix.lower() == ".ipynb":
        yield [File(PurePosixPath(path.name), partial(path.open, "rb"), 0)]
    else:
        try:
            archive = zipfile.ZipFile(path)
        except DAMAGED_ZIP:
            raise ClassroomError(f"{path} is neither a folder nor a whole zip file.") from None
        with archive:
            yield zip_files(archive, path.name, max_bytes)


def _without_clutter(files: list[File]) -> list[File]:
    """A dot file, such as ``.env``, is kept only inside a project's folder."""

    def is_hidden(path: PurePosixPath) -> bool:
        return any(part.startswith(".") for part in path.parts)

    files = [f for f in files if _CLUTTER.isdisjoint(f.path.parts) and f.path.name[:2] != "._"]
    projects = {f.path.parent for f in files if f.path.name == SETTINGS and not is_hidden(f.path)}
    return [f for f in files if not is_hidden(f.path) or projects.intersection(f.path.parents)]


def _folder_files(folder: Path, ignore: list[Path]) -> Iterator[File]:
    ignore = [each for each in ignore if not folder.resolve().is_relative_to(each)]
    for path in sorted(folder.rglob("*")):
        inside = PurePosixPath(path.relative_to(folder).as_posix())
        if path.is_file() and not any(map(path.resolve().is_relative_to, ignore)):
            yield File(inside, partial(path.open, "rb"), path.stat().st_mtime)


def zip_files(archive: zipfile.ZipFile, name: str, max_bytes: int) -> list[File]:
    entries = archive.infolist()
    if len(entries) > MAX_ZIP_FILES or sum(entry.file_size for entry in entries) > max_bytes:
        raise ClassroomError(
            f"{name} is refused: it unpacks to more than the limit, "
            f"{max_bytes // 10**6:,} MB or {MAX_ZIP_FILES:,} files."
        )
    files = []
    for entry in entries:
        either_slash = PureWindowsPath(entry.filename)
        if either_slash.anchor or ".." in either_slash.parts:
            raise ClassroomError(f"{name} is refused: the path {entry.filename!r} leads out of it.")
        path = PurePosixPath(_entry_name(entry).replace("\\", "/"))
        if path.name and not entry.filename.endswith(("/", "\\")):
            files.append(File(path, partial(archive.open, entry), entry.date_time))
    return _without_clutter(files)


def zip_bytes(files: Mapping[str, bytes], executable: Collection[str] = ()) -> bytes:
    """The same files always give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            if name in executable:
                entry.create_system = 3  # Unix, so that the mode counts in a zip made on Windows.
                entry.external_attr = 0o100755 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _entry_name(entry: zipfile.ZipInfo) -> str:
    """Many programs write names in UTF-8 without setting the flag that says so."""
    try:
        is_flagged = entry.flag_bits & 0x800
        return entry.filename if is_flagged else entry.filename.encode("cp437").decode("utf-8")
    except UnicodeError:
        return entry.filename
