"""``keeping-score project``: the final project's starter, its checker and its live page."""

import json
import os
import sys
from dataclasses import asdict
from datetime import datetime
from pathlib import Path

import click

from helpers import project
from helpers._system import MANIFEST, ChildEnded, work_folder, write_atomically
from helpers.cli._pages import no_browser_option, port_option, show

__all__ = ["command"]

REPORT_VERSION = 1
_folder_argument = click.argument(
    "folder",
    metavar="[DIR]",
    default=".",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
)
SUMMARY = "checker-report.md"


@click.group("project")
def command() -> None:
    """Build the game's backend, and have it checked."""


@command.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--solution", is_flag=True, help="Write the worked solution, not the starter.")
def new(folder: Path, solution: bool) -> None:
    """Write a service to begin with, and the stages' texts, in DIR."""
    try:
        project.write_project(folder, solution)
    except (project.ProjectError, OSError) as error:
        raise click.ClickException(str(error)) from error
    what = "worked solution" if solution else "starter"
    click.echo(f"Wrote the {what} in {folder}. Begin with {folder / 'README.md'}.")


@command.command()
@_folder_argument
@click.option("--stage", "number", type=int, metavar="N", help="Check only this stage.")
@click.option(
    "--json",
    "report",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write the results to this file.",
)
@click.option("--redis", metavar="local", help="Start a real Redis, as COURSE_REDIS=local does.")
@click.option(
    "--timeout",
    type=click.FloatRange(0.1, 3600),
    default=20,
    help="Seconds until a request counts as hung. Starting may take three times that. Default: 20.",
)
def check(
    folder: Path, number: int | None, report: Path | None, redis: str | None, timeout: float
) -> None:
    """Check the service in DIR, or here, stage by stage, up to the first that fails."""
    from helpers._backends import BackendError

    stages = [stage for stage in project.STAGES if number in (None, stage.number)]
    if not stages:
        raise click.UsageError(f"The stages are 1 to {len(project.STAGES)}.")
    if redis not in (None, "local"):
        raise click.UsageError("The checker empties its Redis, so --redis takes only 'local'.")
    results: list[project.Result] = []
    try:
        with project.Checker(folder, _is_local(redis), timeout) as checker:
            for stage in stages:
                click.echo(f"Stage {stage.number:>2}  {stage.title} ... ", nl=False)
                results.append(result := checker.check(stage))
                click.echo("passed" if result.passed else "FAILED")
                for usage in result.usage:
                    click.echo(f"          {usage}")
                if not result.passed:
                    click.echo(f"\n{project.result_text(result)}")
                    click.echo(f"The contract and hints are in {folder / stage.text}.")
                    break
        if checker.strays:
            click.echo("Your service left processes behind. The checker has ended them.")
        _remember(folder, results)
        if report:
            data = {"version": REPORT_VERSION, "stages": list(map(asdict, results))}
            write_atomically(report, json.dumps(data, indent=1).encode() + b"\n")
    except (project.ProjectError, BackendError, OSError) as error:
        raise click.ClickException(str(error)) from error
    if not results[-1].passed:
        sys.exit(1)
    if number is None:
        click.echo(f"All {len(stages)} stages passed. Puffin Dash has a backend.")
        _write_summary(folder / SUMMARY, results)


def _write_summary(path: Path, results: "list[project.Result]") -> None:
    today = f"{datetime.now().astimezone():%Y-%m-%d}"
    try:
        write_atomically(path, project.report_markdown(results, today).encode())
    except OSError as error:
        click.echo(f"The report was not saved: {error}", err=True)
    else:
        faults = sum(sum(result.faults.values()) for result in results)
        click.echo(f"It survived {faults:,} races and faults. The report is in {path}.")


@command.command()
@_folder_argument
@port_option
@no_browser_option
def play(folder: Path, port: int, no_browser: bool) -> None:
    """Send simulated players to the service in DIR, or here, and show its live boards."""
    from helpers._backends import BackendError
    from helpers.cli._pages.play import PlayPage

    try:
        with project.Checker(folder, _is_local()) as checker:
            click.echo("Starting Redis and two workers...")
            if not (result := checker.check(project.OPENING)).passed:
                click.echo(f"\n{project.result_text(result)}\n")
                raise click.ClickException(
                    "To play, the service must start, take awards and show the top players. "
                    "That is stages 1 to 3 of `keeping-score project check`."
                )
            checker.play()
            page = PlayPage(checker)
            while not page.state:
                page.update()
            show(page.app, port, no_browser, page.update)
    except ChildEnded as error:
        raise click.ClickException(f"The game stopped unexpectedly. {error}") from error
    except (project.ProjectError, BackendError, OSError) as error:
        raise click.ClickException(str(error)) from error
    totals = "Awards: {acknowledged:,}. Points lost: {lost:,}. Points doubled: {doubled:,}."
    click.echo(totals.format_map(page.state))


def _is_local(option: str | None = None) -> bool:
    return (option or os.environ.get("COURSE_REDIS", "").strip()) == "local"


def _remember(folder: Path, results: "list[project.Result]") -> None:
    """In the work folder that holds the project, or else in the one that ``progress`` shows."""
    from helpers.practice._learner import ProgressFile, stages_passed

    places = [folder.resolve(), *folder.resolve().parents, work_folder()]
    if not (home := next((place for place in places if (place / MANIFEST).is_file()), None)):
        click.echo("The project is not in a work folder, so `progress` will not show it.", err=True)
        return
    try:
        with ProgressFile(home).editing() as saved:
            unpassed = {f"{stage.number:02}": False for stage in project.STAGES}
            passed = {f"{result.number:02}": True for result in results if result.passed}
            saved["project"] = unpassed | stages_passed(saved) | passed
    except OSError as error:
        click.echo(f"Your progress was not saved: {error}", err=True)
