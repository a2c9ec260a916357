"""``keeping-score assign``: from exercises to a handout, a solution and what grading needs."""

from pathlib import Path

import click

__all__ = ["command"]


@click.command("assign")
@click.argument("exercises", nargs=-1, required=True)
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="A new or empty folder for the assignment.",
)
@click.option("--title", help="The assignment's name. Use the one in your gradebook.")
@click.option("--hints/--no-hints", default=True, help="Whether the handout has hints. It does.")
@click.option(
    "--masters",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Look sets up in this folder of private masters, in place of the course's.",
)
def command(
    exercises: tuple[str, ...], out: Path, title: str | None, hints: bool, masters: Path | None
) -> None:
    """Make an assignment for a class.

    Each of EXERCISES is a lesson (02), one exercise (01/top_players), a private master (quiz1.py)
    or one exercise of it (quiz1.py/claim_prize). The final project is "project", and some of its
    stages "project/2-5".
    """
    # Imported here so that `keeping-score --help` does not wait for the grader to load.
    from helpers.classroom import assign, assign_project, is_public, names_the_project

    try:
        if not masters and names_the_project(exercises):
            project = assign_project(exercises, out, title=title, hints=hints)
            title, items, has_public = project.title, project.items, True
        else:
            made = assign(exercises, out, title=title, hints=hints, masters=masters)
            title, items, has_public = made.title, made.items, any(map(is_public, made.sets))
    except (ValueError, OSError) as error:
        raise click.ClickException(str(error)) from error
    click.echo(f"{title}: {', '.join(item.id for item in items)}")
    click.echo(f"Points: {sum(item.points for item in items)}")
    click.echo(f"Give students {out / 'handout'}, and keep the rest of {out} to yourself.")
    if has_public:
        click.echo("The course's own solutions are public. For an exam, use a private master.")
