"""``keeping-score doctor``: which backend is in use, and what is wrong. It changes no data."""

import os
import platform
import sys
from collections.abc import Iterator
from contextlib import closing
from importlib import metadata
from pathlib import Path

import click

from helpers._system import course_root, work_folder
from helpers.cli._naming_the_folder import dir_option, named_folder
from helpers.cli._shadows import shadows

_PACKAGES = [
    "redis",
    "hiredis",
    "fakeredis",
    "lupa",
    "jupyterlab",
    "ipykernel",
    "ipywidgets",
    "pandas",
    "matplotlib",
]
_REINSTALL = "Run `python start.py` again, or reinstall keeping-score."

Finding = tuple[str, str]  # "ok", "note" or "problem", and a sentence


@click.command("doctor")
@click.argument("directory", required=False, metavar="[DIR]")
@dir_option
@click.option("--redis", metavar="URL|local", help="Check this backend, not COURSE_REDIS's.")
def command(directory: str | None, after_dir: str | None, redis: str | None) -> None:
    """Say which Redis the lessons will use, and what is wrong."""
    folder = named_folder(directory, after_dir) or work_folder()
    setting = os.environ.get("COURSE_REDIS", "") if redis is None else redis
    problems = 0
    for verdict, text in _findings(setting.strip(), folder):
        click.echo(f"{verdict:<8} {text}")
        problems += verdict == "problem"
    if problems:
        sys.exit(1)
    click.echo("Ready for the lessons.")


def _findings(setting: str, folder: Path) -> Iterator[Finding]:
    yield "ok", f"Python {platform.python_version()} at {sys.executable}"
    yield _packages()
    if folder != work_folder() and not folder.expanduser().is_dir():
        yield "problem", f"There is no folder {folder}."
    # The lessons can also be run where they came, in a checkout.
    for root in dict.fromkeys([folder.expanduser().resolve(), course_root()]):
        yield from (("problem", sentence) for sentence in shadows(root))
    if os.environ.get("REDIS_URL"):
        yield "note", "REDIS_URL is set. The course ignores it, and reads only COURSE_REDIS."
    try:
        yield from _backend(setting)
    except ImportError as error:
        yield "problem", f"A package does not load: {error}. {_REINSTALL}"


def _packages() -> Finding:
    found, missing = [], []
    for name in _PACKAGES:
        try:
            found.append(f"{name} {metadata.version(name)}")
        except metadata.PackageNotFoundError:
            missing.append(name)
    if missing:
        return "problem", f"Not installed: {', '.join(missing)}. {_REINSTALL}"
    return "ok", ", ".join(found)


def _backend(setting: str) -> Iterator[Finding]:
    # Imported here, so that a broken install is a finding and not a crash.
    from helpers._backends import Backend, BackendError, Error, RealDatabase, find_server
    from helpers.safety import eviction_risk

    if program := find_server():
        yield "ok", f"--redis local runs {program}"
    elif setting != "local":
        yield "note", "There is no server for --redis local. `keeping-score get-redis` fetches one."
    try:
        with closing(Backend(setting)) as backend:
            yield "ok", f"Backend {backend.description}"
            database = backend.database
            if isinstance(database, RealDatabase):
                with database.address.explained(), database.address.client() as r:
                    if risk := eviction_risk(r):
                        yield "note", f"Unsafe for counts that matter: {risk}"
            if isinstance(database, RealDatabase) and database.guard:
                with database.address.explained():
                    database.guard.check_keys()
                    in_use = database.guard.users()
                yield "ok", "The database holds no one else's keys."
                if in_use:
                    yield "note", "A running notebook is using it, so a second one will be refused."
                return  # That check was a script already.
            with closing(database.session()) as session:
                reply = session.execute([b"EVAL", b"return 1", b"0"])
            if isinstance(reply, Error):
                yield "problem", f"Lua scripts do not run: {reply.text}"
            else:
                yield "ok", "It runs Lua scripts."
    except BackendError as error:
        yield "problem", str(error)
