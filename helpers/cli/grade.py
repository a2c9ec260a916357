"""``keeping-score grade``: from submissions to marks, feedback and a class report."""

import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import click

from helpers import classroom

_MAX_DEFAULT_JOBS = 8
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_T = TypeVar("_T")


@click.command("grade")
@click.argument("folder", metavar="DIR", type=click.Path(exists=True, path_type=Path))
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
def command(
    folder: Path,
    submissions: Path | None,
    out: Path,
    gradebook: Path | None,
    groups: Path | None,
    adjustments: Path | None,
    jobs: int | None,
    fresh: bool,
    **settings: Any,
) -> None:
    """Grade SUBMISSIONS against the assignment in DIR, and add them to its results.

    SUBMISSIONS is a folder of notebooks or zipped projects, or the zip that Canvas or Moodle gives.
    Leave it out to apply adjustments or a corrected check. The results remember the gradebook and
    the options. Students' code runs with your rights: this is no security sandbox.
    """
    has_results = (out / "grades.csv").exists() or (out / "record/results.json").exists()
    if not submissions and not has_results:
        raise click.UsageError(f"{out} holds no results yet, so give SUBMISSIONS.")
    given = {name: value for name, value in settings.items() if value is not None}
    jobs = jobs or min(_cores(), _MAX_DEFAULT_JOBS)
    try:
        summary = classroom.grade(
            folder, out, submissions, gradebook, groups, adjustments, given, jobs, fresh, _progress
        )
    except (ValueError, OSError) as error:
        raise click.ClickException(str(error)) from error
    except KeyboardInterrupt:
        click.echo("\nInterrupted. The same command carries on from here.", err=True)
        sys.exit(130)
    _print_summary(summary, out)


def _print_summary(summary: "classroom.Summary", out: Path) -> None:
    for heading, lines in summary.notices.items():
        click.echo("\n  ".join([f"{heading} ({len(lines)}):", *lines]))
    earlier = f" ({summary.kept} kept from an earlier run)" if summary.kept else ""
    click.echo(f"{summary.marked} of {summary.students} submissions have a mark{earlier}.")
    click.echo(f"Wrote grades.csv, report.html and feedback.zip in {out}.")
    if summary.has_unmarked_answers:
        click.echo(f"Mark the written answers in {out / 'answers.html'}.")
    if summary.column:
        click.echo(f"Filled in {summary.column}: import {out / 'gradebook.csv'}.")
    if summary.has_failures:
        raise click.ClickException("The grader failed on some. The same command tries those again.")


def _progress(work: Iterable[_T], length: int) -> Iterator[_T]:
    with click.progressbar(work, length, label="Grading", show_pos=True, file=sys.stderr) as bar:
        yield from bar


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
