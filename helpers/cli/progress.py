"""``keeping-score progress``: what is done, and what is next."""

from pathlib import Path

import click

from helpers.lab import _course

__all__ = ["command"]


@click.command("progress")
@click.option(
    "--dir",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="The work folder. Default: the one you are in, else my-course.",
)
def command(folder: Path | None) -> None:
    """Show which exercises you have passed, and which comes next."""
    # Imported here so that `keeping-score --help` does not wait for the exercises to load.
    from helpers.practice._progress import ProgressFile, summary

    folder = folder or _course.work_folder()
    if not (folder / _course.MANIFEST).is_file():
        raise click.ClickException(
            f"{folder} is not a work folder. `keeping-score start` makes one."
        )
    try:
        click.echo(summary(ProgressFile(folder).read()["exercises"]))
    except OSError as error:
        raise click.ClickException(str(error)) from error
