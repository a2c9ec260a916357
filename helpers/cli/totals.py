"""``keeping-score totals``: one table for the term, from each assignment's results."""

import re
from itertools import count
from pathlib import Path

import click

from helpers import classroom
from helpers._system import write_atomically


@click.command("totals")
@click.argument("results", nargs=-1, required=True, metavar="RESULTS[=WEIGHT]...")
@click.option(
    "--out",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The CSV file to write.",
)
def command(results: tuple[str, ...], out: Path) -> None:
    """Add up the results of several assignments.

    With weights, as in `week1=20 week2=20 exam=60`, each is worth that much. Without, each is worth
    its own points. Missing work counts as 0, and excused work is left out.
    """
    weighted = [_weighted(text) for text in results]
    if any(out.resolve().is_relative_to(folder.resolve()) for folder, _ in weighted):
        raise click.UsageError("--out must be outside the folders of results.")
    table, remarks = classroom.totals(weighted)
    if out.exists() and out.read_bytes() != table:  # It may hold a person's edits.
        names = (out.with_stem(f"{out.stem}.{number}") for number in count(1))
        earlier = out.rename(next(name for name in names if not name.exists()))
        remarks.append(f"The earlier {out.name} is now {earlier.name}.")
    write_atomically(out, table)
    click.echo("\n".join([*remarks, f"Wrote {out}."]))


def _weighted(text: str) -> tuple[Path, float | None]:
    folder, equals, weight = text.rpartition("=")
    if not equals or Path(text).is_dir():
        return Path(text), None
    if not re.fullmatch(r"(\d+\.?\d*|\.\d+)%?", weight.strip()):
        raise click.UsageError(f"The weight in {text} must be a number from 0 up.")
    return Path(folder), float(weight.strip("% "))
