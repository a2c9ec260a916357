"""``keeping-score slides``: a lecture from a lesson."""

from pathlib import Path

import click

from helpers import classroom
from helpers._system import lessons, matching

__all__ = ["command"]


@click.command("slides")
@click.argument("names", nargs=-1, required=True, metavar="LESSON...")
@click.option(
    "--out",
    required=True,
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder to write. Take all of it to the lecture: it needs no network.",
)
def command(names: tuple[str, ...], out: Path) -> None:
    """Make slides from a lesson, such as 05.

    Open the page in a browser, and press S for the speaker's notes.
    """
    chosen = {name: matching(name, lessons()) for name in names}
    for name in (name for name, found in chosen.items() if not found):
        known = ", ".join(lesson.stem for lesson in lessons())
        raise click.UsageError(f"No lesson is called {name!r}. The lessons are: {known}.")
    try:
        for [lesson] in chosen.values():
            click.echo(f"Wrote {classroom.write_slides(lesson, out)}")
    except OSError as error:
        raise click.ClickException(f"Could not write the slides: {error}") from error
