"""``keeping-score reset``: start a lesson again, keeping a backup."""

from pathlib import Path

import click

from helpers._system import MANIFEST, exercises, lessons, matching
from helpers.cli._autosave import is_served, wait_until_saved
from helpers.cli._naming_the_folder import dir_option, named_folder
from helpers.cli._work_folder import WorkFolder, WorkFolderError, course_files

__all__ = ["command"]


@click.command("reset")
@click.argument("words", nargs=-1, required=True, metavar="LESSON... [DIR]")
@dir_option
def command(words: tuple[str, ...], after_dir: str | None) -> None:
    """Restore a lesson and its exercises, keeping a backup of yours.

    LESSON is a number, such as 02. Your recorded progress stays as it is.
    """
    directory = words[-1] if len(words) > 1 and _is_folder(words[-1]) else None
    wanted = words[:-1] if directory else words
    chosen = {path for lesson in wanted for path in _notebooks_of(lesson)}
    names = [name for name, original in course_files().items() if original in chosen]
    try:
        folder = WorkFolder.existing(named_folder(directory, after_dir))
        if is_served(folder.state):
            click.echo("Waiting a moment for JupyterLab to save your work.")
            if not wait_until_saved([folder.root / name for name in names]):
                raise click.ClickException(
                    "Nothing was reset, because the notebook is still changing. "
                    "Stop its running cell, or close its tab, and try again."
                )
        backup = folder.restore(names)
    except (WorkFolderError, OSError) as error:
        raise click.ClickException(str(error)) from None
    for name in names:
        click.echo(f"Restored {name}")
    if backup:
        click.echo(f"Your versions are in {backup}")
    click.echo(
        "If one is open and its tab has a dot, for changes not yet saved, keep them first with "
        "File > Save Notebook As.\nOtherwise choose File > Reload Notebook from Disk."
    )


def _is_folder(word: str) -> bool:
    """A bare word that could be either is a lesson: ./02 is the folder."""
    folder = Path(word).expanduser()
    if (folder / MANIFEST).is_file() and folder.name != word:
        return True
    return folder.is_dir() and not matching(word, lessons() + exercises())


def _notebooks_of(lesson: str) -> list[Path]:
    found = matching(lesson, lessons() + exercises())
    if not found:
        known = ", ".join(path.stem for path in lessons())
        raise click.UsageError(f"No lesson is called {lesson!r}. The lessons are: {known}.")
    return found
