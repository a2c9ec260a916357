"""Finding the project among a student's files, zipped or not, and keeping it as one zip."""

import io
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from helpers.classroom._marks import ClassroomError, File, Outcome, Unreadable
from helpers.classroom._uploads import DAMAGED_ZIP, zip_files
from helpers.project import SETTINGS

MAX_BYTES = 200_000_000
Contents = dict[PurePosixPath, bytes]
# RuntimeError is for a zip with a password.
_UNREADABLE = (*DAMAGED_ZIP, OSError, EOFError, RuntimeError, zlib.error)


def newest_project(files: list[File]) -> tuple[File, Contents, int]:
    """The file that stands for the project, what is in it, and how many there were to pick from."""
    loose = _settings_among(files)
    zips = [file for file in files if file.path.suffix.lower() == ".zip"]
    if loose:  # A zip inside the project's folder is part of the project.
        zips = [file for file in zips if not file.path.is_relative_to(loose.path.parent)]
    candidates = [file for file in files if file is loose or file in zips]
    problems = []
    for file in reversed(candidates):
        try:
            contents = _beside(file, files) if file is loose else _in_zip(file)
        except ClassroomError as error:
            problems.append(str(error))
        except _UNREADABLE:
            problems.append(f"{file.path.name} cannot be read. Is it cut short, or locked?")
        else:
            return file, contents, len(candidates)
    problems.append(f"Nothing here is a zip, or a folder with a {SETTINGS}.")
    raise Unreadable(problems[0], Outcome.NOT_A_PROJECT)


def unpack(content: bytes, folder: Path) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for name in archive.namelist():
            # Many programs drop the permission that a start script needs.
            Path(archive.extract(name, folder)).chmod(0o700)


def _settings_among(files: list[File]) -> File | None:
    found = [file for file in files if file.path.name == SETTINGS]
    return min(found, key=lambda file: len(file.path.parts), default=None)


def _in_zip(file: File) -> Contents:
    with zipfile.ZipFile(io.BytesIO(_read(file, MAX_BYTES))) as archive:
        files = zip_files(archive, file.path.name, MAX_BYTES)
        if not (settings := _settings_among(files)):
            raise ClassroomError(f"{file.path.name} has no {SETTINGS} in it.")
        return _beside(settings, files)


def _beside(settings: File, files: list[File]) -> Contents:
    root, contents, room = settings.path.parent, {}, MAX_BYTES
    for file in files:
        if file.path.is_relative_to(root):
            contents[file.path.relative_to(root)] = content = _read(file, room)
            room -= len(content)
    return contents


def _read(file: File, room: int) -> bytes:
    with file.open() as stream:
        content = stream.read(room + 1)
    if len(content) > room:
        raise ClassroomError(f"The project is larger than the limit, {MAX_BYTES // 10**6} MB.")
    return content
