"""``keeping-score refresh``: bring saved lessons and exercise notebooks up to date."""

from pathlib import Path
from traceback import format_exc

import click

from helpers._system import checkout, exercises, lessons, matching, number_of, write_atomically
from helpers.practice._authoring import find_master
from helpers.practice._learner import learner_notebook, notebook_path


@click.command("refresh")
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--check", is_flag=True, help="Change nothing, and fail if anything is stale.")
def command(names: tuple[str, ...], check: bool) -> None:
    """For authors: run lessons and save them, and rebuild their exercises.

    NAME is a lesson's number, such as 03, or the path of a notebook. With no NAME, everything is
    refreshed. Lessons always run on the embedded backend.
    """
    notebooks, numbers = _select(names)
    outcomes = [_refresh_lesson(path, check) for path in notebooks]
    outcomes += [_refresh_exercises(number, check) for number in numbers]
    if not all(outcomes):
        raise SystemExit(1)


def _select(names: tuple[str, ...]) -> tuple[list[Path], list[str]]:
    """The notebooks to run, and the numbers of the exercise masters to build."""
    root = checkout()
    if root is None:
        raise click.ClickException("refresh edits the course itself: run it from a git checkout.")
    saved = lessons()
    masters = sorted((root / "exercises" / "masters").glob("[0-9][0-9]_*"))
    course = saved + masters
    chosen = [] if names else course
    drafts = []
    for name in names:
        path = Path(name).resolve()
        is_ours = path in course or path in exercises()
        if path.suffix == ".ipynb" and path.is_file() and not is_ours:
            drafts.append(path)
        elif found := matching(name, course):
            chosen += found
        else:
            known = ", ".join(lesson.stem for lesson in saved)
            raise click.UsageError(f"No lesson is called {name!r}. The lessons are: {known}.")
    numbers = {number_of(master) for master in masters if master in chosen}
    return [lesson for lesson in saved if lesson in chosen] + drafts, sorted(numbers)


def _refresh_lesson(path: Path, check: bool) -> bool:
    # Imported here so that `keeping-score --help` does not wait for Jupyter's client.
    from helpers.cli._execute import CellFailed
    from helpers.cli._saved_form import refreshed

    before = path.read_bytes()
    try:
        after = refreshed(path)
    except (CellFailed, ValueError) as error:
        click.echo(f"FAILED     {_label(path)} was not saved: {error}\n", err=True)
        return False
    if path.read_bytes() != before:
        click.echo(f"FAILED     {_label(path)} was edited while it ran. Refresh again.", err=True)
        return False
    return _save(path, after, check)


def _refresh_exercises(number: str, check: bool) -> bool:
    try:
        master = find_master(number)
        path, wanted = notebook_path(master), learner_notebook(master).encode()
    except Exception:  # A master is an author's code, and can raise anything.
        click.echo(f"FAILED     exercises {number} were not built:\n{format_exc()}", err=True)
        return False
    return _save(path, wanted, check)


def _save(path: Path, content: bytes, check: bool) -> bool:
    """Return whether the file is up to date afterwards."""
    if path.is_file() and path.read_bytes() == content:
        click.echo(f"unchanged  {_label(path)}")
    elif check:
        click.echo(f"STALE      {_label(path)}")
        return False
    else:
        write_atomically(path, content)
        click.echo(f"saved      {_label(path)}")
    return True


def _label(path: Path) -> str:
    return f"{path.parent.name}/{path.name}"
