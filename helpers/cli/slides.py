"""``keeping-score slides``: a lecture from a lesson."""

from pathlib import Path

import click

from helpers import classroom
from helpers._system import lessons, matching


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
    chosen = []
    for name in names:
        if not (found := matching(name, lessons())):
            known = ", ".join(lesson.stem for lesson in lessons())
            raise click.UsageError(f"No lesson is called {name!r}. The lessons are: {known}.")
        chosen += found
    for lesson in chosen:
        click.echo(f"Wrote {classroom.write_slides(lesson, out)}")
