"""``keeping-score progress``: what is done, and what is next."""

from pathlib import Path

import click

from helpers.cli._work_folder import WorkFolder, WorkFolderError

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
    from helpers.practice._learner import ProgressFile, summary

    try:
        click.echo(summary(ProgressFile(WorkFolder.existing(folder).root).read()["exercises"]))
    except (WorkFolderError, OSError) as error:
        raise click.ClickException(str(error)) from error
