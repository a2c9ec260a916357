"""``keeping-score assign``: from exercises to a handout, a solution and what grading needs."""

from pathlib import Path

import click

from helpers import classroom


@click.command("assign")
@click.argument("exercises", nargs=-1, required=True)
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="A new or empty folder for the assignment.",
)
@click.option("--title", help="The assignment's name. Use the one in your gradebook.")
@click.option("--hints/--no-hints", default=True, help="Hints in the handout. Default: on.")
@click.option(
    "--masters",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Look sets up in this folder of private masters, in place of the course's.",
)
def command(
    exercises: tuple[str, ...], out: Path, title: str | None, hints: bool, masters: Path | None
) -> None:
    """Make an assignment for a class.

    Each of EXERCISES is a lesson (02), some exercises (01/top_players,rank_of), a private master
    (quiz1.py) or one exercise of it (quiz1.py/claim_prize). The final project is "project", and
    some of its stages "project/2-5,9". Add =N, as in 02/award=5, to make each one that it names
    worth N points. If two arguments give points to one exercise, the later one counts.
    """
    made = classroom.assign(exercises, out, title=title, hints=hints, masters=masters)
    click.echo(f"{made.title}: {', '.join(item.id for item in made.items)}")
    click.echo(f"Points: {sum(item.points for item in made.items):g}")
    click.echo(f"Give students {out / 'handout'}, and keep the rest of {out} to yourself.")
    for line in classroom.advice(made):
        click.echo(line)
