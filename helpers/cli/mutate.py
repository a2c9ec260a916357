"""``keeping-score mutate``: mutation testing of the exercises' checks."""

from pathlib import Path

import click

from helpers.practice._authoring import find_master, load_master, master_paths, turn_masters
from helpers.practice._judge import mutate


@click.command("mutate")
@click.argument("names", nargs=-1, metavar="[NAME]...")
def command(names: tuple[str, ...]) -> None:
    """For authors: make small changes to right answers, and see that each one fails.

    NAME is a set such as 03, an exercise such as 03/who_came, or the path of a master. With no
    NAME, every set and every lesson's turns are tried.
    """
    killed = equivalent = problems = 0
    turns = [master.path for master in turn_masters().values()]
    for name in names or map(str, master_paths() + turns):
        if name.endswith(".py") or Path(name).is_file() or Path(name, "__init__.py").exists():
            master, exercise = load_master(name), ""
        else:
            number, _, exercise = name.partition("/")
            master = find_master(number)
        report = mutate(master.path, [exercise] if exercise else None)
        for problem in report.problems:
            click.echo(problem)
        title = master.id_of(exercise) if exercise else master.path.stem
        click.echo(_summary(title, report.killed, report.equivalent, len(report.problems)))
        killed, equivalent = killed + report.killed, equivalent + report.equivalent
        problems += len(report.problems)
    if len(names) != 1:
        click.echo(_summary("In all", killed, equivalent, problems))
    if problems:
        raise SystemExit(1)


def _summary(title: str, killed: int, equivalent: int, problems: int) -> str:
    return f"{title}: {killed:,} fail, {equivalent:,} are equivalent, {problems:,} to look into"
