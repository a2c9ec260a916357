"""Every command takes its work folder in the same two ways: as a last word, or after ``--dir``."""

from pathlib import Path

import click

# It does not repeat what was typed, which may hold a password.
ONE_FOLDER = "Name one folder at most. A server's URL goes after start --redis."

dir_option = click.option(
    "--dir",
    "after_dir",
    metavar="DIR",
    help="The work folder, which may also be the last word. Default: the one you are in, "
    "else my-course.",
)


def named_folder(last_word: str | None, after_dir: str | None) -> Path | None:
    if (last_word and after_dir) or "://" in (last_word or after_dir or ""):
        raise click.UsageError(ONE_FOLDER)
    name = last_word or after_dir
    return Path(name) if name else None
