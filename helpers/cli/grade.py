"""``keeping-score grade``: from submissions to marks, feedback and a class report."""

import os
import sys
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from helpers.classroom import Batch, Result, Submission

__all__ = ["command"]

_MAX_DEFAULT_JOBS = 8


@click.command("grade")
@click.argument("folder", metavar="DIR", type=click.Path(exists=True, path_type=Path))
@click.argument("submissions", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the results. Give the same one again to resume.",
)
@click.option(
    "--gradebook",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A Canvas export or Moodle worksheet, of which a copy is filled in.",
)
@click.option("--column", help="The gradebook's column. Default: the assignment's title, or Grade.")
@click.option("--no-scale", is_flag=True, help="Enter raw points, whatever the column's maximum.")
@click.option("--jobs", type=click.IntRange(1), help="Notebooks at a time. Default: one per core.")
@click.option(
    "--timeout",
    type=click.FloatRange(0.1, 3600),
    default=5.0,
    show_default=True,
    help="Seconds for one statement, or for one call of an answer.",
)
@click.option(
    "--memory",
    type=click.IntRange(100),
    default=1024,
    show_default=True,
    help="Megabytes for one notebook.",
)
@click.option("--reveal-hidden", is_flag=True, help="Show students hidden checks' counterexamples.")
@click.option("--fresh", is_flag=True, help="Grade everyone again, in place of resuming.")
def command(**options: Any) -> None:
    """Grade SUBMISSIONS against the assignment in DIR.

    SUBMISSIONS is a folder of notebooks, or the zip that Canvas or Moodle gives. Students' code
    runs with your rights: this is no security sandbox.
    """
    if not options["gradebook"] and (options["column"] or options["no_scale"]):
        raise click.UsageError("--column and --no-scale need --gradebook.")
    try:
        _grade(**options)
    except (ValueError, OSError) as error:
        raise click.ClickException(str(error)) from error
    except KeyboardInterrupt:
        click.echo("\nInterrupted. The same command carries on from here.", err=True)
        sys.exit(130)


def _grade(
    folder: Path,
    submissions: Path,
    out: Path,
    gradebook: Path | None,
    column: str | None,
    no_scale: bool,
    jobs: int | None,
    timeout: float,
    memory: int,
    reveal_hidden: bool,
    fresh: bool,
) -> None:
    # Imported here so that `keeping-score --help` does not wait for the grader to load.
    from helpers._system import write_atomically
    from helpers.classroom import (
        Assignment,
        Batch,
        Gradebook,
        Limits,
        Outcome,
        grades_csv,
        needing_attention,
        open_submissions,
        report_page,
    )

    filled = out / "gradebook.csv"
    if out.resolve() == submissions.resolve():
        raise ValueError("--out must not be the folder of submissions itself.")
    if gradebook and gradebook.resolve() in (filled.resolve(), (out / "grades.csv").resolve()):
        raise ValueError(f"{gradebook} would be overwritten. Move it out of {out}.")
    assignment = Assignment.load(folder)
    book = Gradebook(gradebook, assignment, column, not no_scale) if gradebook else None
    with open_submissions(submissions, [out, folder, *filter(None, [gradebook])]) as found:
        if book:
            book.check_fits(found)
        out.mkdir(parents=True, exist_ok=True)
        batch = Batch(assignment, out, Limits(timeout, memory), reveal_hidden, fresh)
        results = _with_progress(batch, found, jobs or min(_cores(), _MAX_DEFAULT_JOBS))

    content, lists = book.fill(results) if book else (b"", {})
    attention = needing_attention(results, lists)
    write_atomically(out / "grades.csv", grades_csv(assignment, results))
    if book:
        write_atomically(filled, content)
    write_atomically(out / "report.html", report_page(assignment, results, attention))

    for heading, lines in attention.items():
        click.echo("\n  ".join([f"{heading} ({len(lines)}):", *lines]))
    marked = sum(result.score is not None for result in results)
    resumed = sum(result.resumed for result in results)
    earlier = f" ({resumed} kept from an earlier run)" if resumed else ""
    click.echo(f"{marked} of {len(results)} submissions have a mark{earlier}.")
    click.echo(f"Wrote grades.csv, report.html and feedback/ in {out}.")
    if book:
        click.echo(f"Filled in {book.describe()}: import {filled}.")
    if any(result.outcome is Outcome.GRADER_FAILURE for result in results):
        raise click.ClickException("The grader failed on some. The same command tries those again.")


def _with_progress(batch: "Batch", found: list["Submission"], jobs: int) -> list["Result"]:
    with (
        closing(batch.grade(found, jobs)) as work,
        click.progressbar(work, len(found), label="Grading", show_pos=True, file=sys.stderr) as bar,
    ):
        results = {id(result.submission): result for result in bar}
    return [results[id(submission)] for submission in found]


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
