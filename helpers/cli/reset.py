"""``keeping-score reset``: start a lesson or its exercises again, keeping a backup."""

from pathlib import Path, PureWindowsPath

import click

from helpers._system import MANIFEST, exercises, lessons, matching
from helpers.cli._naming_the_folder import dir_option, named_folder
from helpers.cli._work_folder import WorkFolder, course_files
from helpers.practice._learner import forget_notebook


@click.command("reset")
@click.argument("words", nargs=-1, required=True, metavar="LESSON... [DIR]")
@dir_option
def command(words: tuple[str, ...], after_dir: str | None) -> None:
    """Get a fresh copy of a lesson or its exercises, and keep a backup of yours.

    LESSON is a number. 02 resets both, notebooks/02 only the lesson, and exercises/02 only its
    exercises. Hints and predictions start again. What you have passed stays passed.
    """
    directory = words[-1] if len(words) > 1 and _is_folder(words[-1]) else None
    wanted = words[:-1] if directory else words
    folder = WorkFolder.existing(named_folder(directory, after_dir))
    names = sorted({name for word in wanted for name in _notebooks_meant_by(word, folder)})
    folder.restore(names)
    for name in names:
        click.echo(f"Restored {name}")
    if folder.backup.exists():
        click.echo(f"Your versions are in {folder.backup}")
    for name in names:
        forget_notebook(folder.root, name)
    click.echo(
        "The course's JupyterLab shows the fresh copy by itself. "
        "In another editor, close the notebook without saving, and open it again."
    )


def _is_folder(word: str) -> bool:
    """A bare word that could be either is a lesson: ./02 is the folder."""
    folder = Path(word).expanduser()
    if (folder / MANIFEST).is_file() and folder.name != word:
        return True
    return folder.is_dir() and not matching(word, lessons() + exercises())


def _notebooks_meant_by(word: str, folder: WorkFolder) -> list[str]:
    """Their paths in the work folder."""
    path = PureWindowsPath(word)  # It takes either kind of slash.
    parts = {"notebooks": lessons(folder.root), "exercises": exercises(folder.root)}
    numbered = parts["notebooks"] + parts["exercises"]
    found = matching(path.name, parts.get(path.parent.name, numbered))
    # An edition may also have notebooks without a number.
    others = [file for file in course_files(folder.source).values() if file not in numbered]
    found = [file for file in others if file.name == f"{path.stem}.ipynb"] or found
    if not found:
        known = ", ".join(lesson.stem for lesson in parts["notebooks"])
        raise click.UsageError(f"No notebook is called {word!r}. The lessons are: {known}.")
    return [notebook.relative_to(folder.source).as_posix() for notebook in found]
