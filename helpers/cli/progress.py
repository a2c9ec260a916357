"""``keeping-score progress``: what is done, and what is next."""

import click

from helpers.cli._naming_the_folder import dir_option, named_folder
from helpers.cli._work_folder import WorkFolder
from helpers.practice._learner import ProgressReport


@click.command("progress")
@click.argument("directory", required=False, metavar="[DIR]")
@dir_option
def command(directory: str | None, after_dir: str | None) -> None:
    """Show what to do next, and what you have done."""
    folder = WorkFolder.existing(named_folder(directory, after_dir))
    click.echo(ProgressReport(folder.root).text())
