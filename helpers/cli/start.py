"""``keeping-score start``: make or update the work folder, and open it in JupyterLab."""

import os
from pathlib import Path

import click

from helpers._backends import find_server
from helpers._system import EDITION_FILE, work_folder
from helpers.cli._edition import read_edition
from helpers.cli._jupyterlab import serve
from helpers.cli._naming_the_folder import ONE_FOLDER, dir_option, named_folder
from helpers.cli._shadows import shadows
from helpers.cli._work_folder import Changes, WorkFolder, WorkFolderError, course_files
from helpers.practice._learner import place_to_open


@click.command("start", context_settings={"allow_extra_args": True})
@click.argument("directory", required=False, metavar="[DIR]")
@dir_option
@click.option(
    "--edition",
    metavar="DIR_OR_ZIP",
    type=click.Path(path_type=Path),
    help="Follow an instructor's edition from now on, or take a new version of it.",
)
@click.option(
    "--redis",
    metavar="local|URL",
    help="Use a real Redis: 'local' gives each notebook a temporary server. Or give a URL.",
)
@click.option("--port", type=click.IntRange(1, 65535), help="Default: the first free from 8888.")
@click.option("--no-browser", is_flag=True, help="Print the address and open no browser.")
@click.option("--copy-only", is_flag=True, help="Fill the work folder and stop.")
def command(
    directory: str | None,
    after_dir: str | None,
    edition: Path | None,
    redis: str | None,
    port: int | None,
    no_browser: bool,
    copy_only: bool,
) -> None:
    """Copy the course into a work folder and open it in JupyterLab.

    DIR is the work folder, my-course by default. An upgrade keeps your answers.
    If DIR is an instructor's edition, it is opened for editing, and nothing is copied.
    """
    # None of these messages repeats what was typed: it may hold a password.
    if click.get_current_context().args:
        raise click.UsageError(ONE_FOLDER)
    named = named_folder(directory, after_dir)
    if redis is not None and redis != "local" and not redis.startswith(("redis://", "rediss://")):
        raise click.UsageError("--redis must be 'local', or start with redis:// or rediss://.")
    if redis == "local" and not find_server():
        raise click.ClickException(
            "--redis local needs redis-server or valkey-server. "
            "Run `keeping-score get-redis`, or leave the option out to use the embedded Redis."
        )
    try:
        folder = WorkFolder(named or work_folder())
        is_edition = (folder.root / EDITION_FILE).is_file()
        if not is_edition:
            _report(folder, folder.update(_edition_files(folder, edition)))
        elif edition:
            raise WorkFolderError(
                f"{folder.root} is an edition. Name another work folder, such as my-course."
            )
        else:
            click.echo(
                f"{folder.root} is an edition, and you are editing its originals.\n"
                f'To study it, run: python start.py --edition "{folder.root}"'
            )
    except OSError as error:
        raise click.ClickException(
            f"Could not write to the work folder. {error}\n"
            "To use another folder, name it, as in: python start.py ~/my-course"
        ) from None
    for warning in shadows(folder.root):
        click.echo(f"Warning: {warning}")
    if copy_only:
        return
    if redis is not None:
        os.environ["COURSE_REDIS"] = redis
    lesson, sitting = place_to_open(folder.root)
    if is_edition:
        own = [name for name in course_files(folder.root) if name.startswith("notebooks/")]
        lesson, sitting = min(own, default=""), None
    if sitting:
        click.echo(f"Opening {lesson} at sitting {sitting.number}.")
    cell = sitting.opening if sitting else ""
    serve(folder.root, folder.state / "jupyter", lesson, cell, port, browser=not no_browser)


def _edition_files(folder: WorkFolder, named: Path | None) -> dict[str, bytes] | None:
    """The edition that was named, or else the latest version of the one that ``folder`` follows."""
    source = named or folder.edition_source
    try:
        return read_edition(source) if source else None
    except WorkFolderError as error:
        if named:
            raise
        click.echo(f"{error}\nYou keep the version that you have. Give a new one with --edition.")
        return None


def _report(folder: WorkFolder, changes: Changes) -> None:
    click.echo(f"Your work folder is {folder.root}")
    if folder.edition_source:
        click.echo(f"It follows the edition {folder.edition_source}")
    if changes.added:
        click.echo(f"Copied {_files(changes.added)} into it.")
    if changes.upgraded:
        click.echo(
            f"Upgraded {_files(changes.upgraded)}, keeping your answers and the cells that you "
            f"added. The old versions are in {folder.backup}"
        )
    if changes.left_out:
        click.echo("This work of yours is now only in the old versions:")
        for line in changes.left_out:
            click.echo(f"  {line}")
    for line in changes.skipped:
        click.echo(line)


def _files(names: list[str]) -> str:
    return "1 file" if len(names) == 1 else f"{len(names)} files"
