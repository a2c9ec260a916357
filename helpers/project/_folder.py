"""A project's folder: writing a new one, and reading its start command."""

import tomllib
from pathlib import Path

from helpers._system import read_text, write_atomically

SETTINGS = "project.toml"
TEMPLATE = Path(__file__).with_name("_template")


class ProjectError(ValueError):
    """The folder or the request cannot be used. The message says what to do."""


def project_files(solution: bool = False) -> dict[Path, bytes]:
    """The starter or the worked solution, with the texts, by path inside the project's folder."""
    return {
        path.relative_to(part): path.read_bytes()
        for part in (TEMPLATE / "texts", TEMPLATE / ("solution" if solution else "starter"))
        for path in sorted(part.rglob("*"))
        if path.is_file() and "__pycache__" not in path.relative_to(part).parts
    }


def write_project(folder: Path, solution: bool = False) -> None:
    """Writes nothing if any of the names is taken."""
    files = project_files(solution)
    for path in files:
        if (folder / path).exists() or (folder / path).is_symlink():
            raise ProjectError(
                f"{folder / path} exists already, so nothing was written. Choose a new folder."
            )
    for path, content in files.items():
        write_atomically(folder / path, content)


def start_command(folder: Path) -> str:
    example = 'start = "python app.py"'
    if not (folder / SETTINGS).is_file():
        raise ProjectError(
            f"{folder} has no {SETTINGS}, which says how to start the service: {example}. "
            "`keeping-score project new DIR` writes a project to begin with."
        )
    try:
        settings = tomllib.loads(read_text(folder / SETTINGS, max_bytes=10**6).text)
    except ValueError as error:
        raise ProjectError(f"{SETTINGS} cannot be read: {error}. It needs: {example}") from None
    match settings:
        case {"start": str(command)} if command.strip():
            return command
    raise ProjectError(f"{SETTINGS} needs a line such as: {example}")
