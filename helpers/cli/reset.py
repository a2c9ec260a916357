"""``keeping-score reset``: start a lesson again, keeping a backup."""

from pathlib import Path

import click

from helpers._system import exercises, lessons, matching
from helpers.cli._work_folder import WorkFolder, WorkFolderError, course_files

__all__ = ["command"]


@click.command("reset")
@click.argument("wanted", nargs=-1, required=True, metavar="LESSON...")
@click.option(
    "--dir",
    "directory",
    type=click.Path(file_okay=False, path_type=Path),
    help="The work folder. Default: the one you are in, else my-course.",
)
def command(wanted: tuple[str, ...], directory: Path | None) -> None:
    """Restore a lesson and its exercises, keeping a backup of yours.

    LESSON is a number, such as 02. Your recorded progress stays as it is.
    """
    chosen = {path for lesson in wanted for path in _notebooks_of(lesson)}
    names = [name for name, original in course_files().items() if original in chosen]
    try:
        backup = WorkFolder.existing(directory).restore(names)
    except (WorkFolderError, OSError) as error:
        raise click.ClickException(str(error)) from None
    for name in names:
        click.echo(f"Restored {name}")
    if backup:
        click.echo(f"Your versions are in {backup}")
    click.echo("If one is open in JupyterLab, choose File > Reload Notebook from Disk.")


def _notebooks_of(lesson: str) -> list[Path]:
    found = matching(lesson, lessons() + exercises())
    if not found:
        known = ", ".join(path.stem for path in lessons())
        raise click.UsageError(f"No lesson is called {lesson!r}. The lessons are: {known}.")
    return found
