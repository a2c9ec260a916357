"""python -m tests.benchmarks [NAME...]: measure on a real server, started here."""

import json

import click

from helpers._backends import LocalServer, find_server
from helpers.lab import _recordings
from tests.benchmarks import catalogue, headlines


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(catalogue.names()))
@click.option("--scale", default=1.0, help="Do this share of the work.")
@click.option("--save", is_flag=True, help="Replace the recording that lessons and docs show.")
@click.option("--docs", is_flag=True, help="Only rewrite the docs' figures from the recordings.")
def main(names, scale, save, docs):
    """Run the named benchmarks and measurements, or all of them."""
    if docs:
        catalogue.PAGE.write_text(catalogue.page(), encoding="utf-8", newline="\n")
        headlines.README.write_text(headlines.readme(), encoding="utf-8", newline="\n")
        return
    program = find_server()
    if program is None:
        raise click.ClickException("put redis-server or valkey-server on PATH")
    for name in names or catalogue.names():
        with LocalServer(program) as server, server.client(socket_timeout=600) as r:
            recording = _recordings.take(catalogue.module(name), r, scale)
        click.echo(f"\n{name}: {recording['server']}, {recording['hardware']}")
        click.echo(catalogue.table(recording["rows"]))
        if save:
            text = json.dumps(recording, indent=1, ensure_ascii=False) + "\n"
            (_recordings.FOLDER / f"{name}.json").write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
