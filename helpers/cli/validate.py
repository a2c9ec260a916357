"""``keeping-score validate``: find the mistakes in a master."""

from pathlib import Path

import click

from helpers.practice._authoring import load_master
from helpers.practice._judge import GradingJudge, advised_parts, validate


@click.command("validate")
@click.argument("master", type=click.Path(exists=True, path_type=Path))
def command(master: Path) -> None:
    """For authors: test the exercises in the file or folder MASTER.

    The exit status is 1 if there is a problem.
    """
    with GradingJudge(timeout=10) as judge:
        problems = validate(master, judge=judge)
    if problems:
        raise click.ClickException("\n\n".join([f"{master} is not ready to assign.", *problems]))
    click.echo(f"{master} is ready to assign.")
    for name, exercise in load_master(master).exercises.items():
        if parts := advised_parts(exercise):
            click.echo("\n- ".join([f"Optional: {name} would be better with", *parts]))
