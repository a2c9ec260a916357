"""``keeping-score grade``: from submissions to marks, feedback and a class report."""

import os
import sys
from pathlib import Path
from typing import Any

import click

from helpers import classroom

_MAX_DEFAULT_JOBS = 8
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command("grade")
@click.argument("assignment", metavar="DIR", type=click.Path(exists=True, path_type=Path))
@click.argument("submissions", required=False, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for this assignment's results. Give the same one every time.",
)
@click.option("--gradebook", type=_FILE, help="A Canvas export or Moodle worksheet to fill in.")
@click.option("--column", help="The gradebook's column. Default: the assignment's title, or Grade.")
@click.option(
    "--scale/--no-scale", default=None, help="Scale to the column's maximum. Default: on."
)
@click.option("--groups", type=_FILE, help="Canvas's export of a group set, or group,student rows.")
@click.option("--adjustments", type=_FILE, help="The file of marks that answers.html saved.")
@click.option("--deadline", help='In the time zone of the worksheet, as in "2026-03-02 23:59".')
@click.option("--late-penalty", help="A share of the assignment's points: 10% or 10%/day.")
@click.option("--jobs", type=click.IntRange(1), help="Notebooks at a time. Default: one per core.")
@click.option(
    "--timeout",
    type=click.FloatRange(0.1, 3600),
    help="Seconds for one statement, or for one call of an answer. Default: 5.",
)
@click.option("--memory", type=click.IntRange(100), help="MB for one notebook. Default: 1024.")
@click.option(
    "--reveal-hidden/--no-reveal-hidden",
    default=None,
    help="Show students hidden checks' counterexamples.",
)
@click.option("--fresh", is_flag=True, help="Mark everyone again, though nothing has changed.")
def command(jobs: int | None, **options: Any) -> None:
    """Grade SUBMISSIONS against the assignment in DIR, and add them to its results.

    SUBMISSIONS is a folder of notebooks or zipped projects, or the zip that Canvas or Moodle gives.
    Leave it out to apply adjustments or a corrected check. The results remember the gradebook and
    the options. Students' code runs with your rights: this is no security sandbox.
    """
    try:
        classroom.grade(jobs=jobs or min(_cores(), _MAX_DEFAULT_JOBS), **options)
    except KeyboardInterrupt:
        click.echo("\nInterrupted. The same command carries on from here.", err=True)
        sys.exit(130)


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
