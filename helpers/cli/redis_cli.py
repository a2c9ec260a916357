"""``keeping-score redis-cli``: Redis's own prompt, on the course's server."""

import os
import signal
import subprocess
import sys
from contextlib import ExitStack

import click

from helpers._backends import (
    LOOPBACK,
    BackendError,
    LocalServer,
    cli_options,
    find_cli,
    notebook_servers,
    start_local,
)


@click.command(
    "redis-cli", context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False}
)
@click.option("--redis", metavar="local|URL", help="Use this server, not COURSE_REDIS's.")
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def command(redis: str | None, arguments: tuple[str, ...]) -> None:
    """Open redis-cli on the course's server.

    That is the URL in COURSE_REDIS, or else the private server of a running notebook, or else an
    empty one that ends when you leave. ARGUMENTS go to redis-cli.
    """
    program = find_cli()
    if program is None:
        raise click.ClickException("There is no redis-cli here. Run `keeping-score get-redis`.")
    setting = (os.environ.get("COURSE_REDIS", "") if redis is None else redis).strip()
    with ExitStack() as stack:
        try:
            options, env = cli_options(_private_url(stack) if setting in ("", "local") else setting)
        except BackendError as error:
            raise click.ClickException(str(error)) from None
        # Ctrl+C is for redis-cli, where it ends a MONITOR. The server must outlast it.
        stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, lambda *_: None))
        status = subprocess.run([program, *options, *arguments], env=env).returncode
    sys.exit(status)


def _private_url(stack: ExitStack) -> str:
    if running := notebook_servers():
        click.echo(f"This is the server of {running[0].notebook}.", err=True)
        for other in running[1:]:
            click.echo(f"For that of {other.notebook}, add -p {other.port}", err=True)
        return f"redis://{LOOPBACK}:{running[0].port}/0"
    server = stack.enter_context(start_local(LocalServer, "COURSE_REDIS"))
    click.echo(
        f"This is an empty server at {server.url}, which ends when you leave.\n"
        "To see a notebook's keys, start the course with --redis local.",
        err=True,
    )
    return server.url
