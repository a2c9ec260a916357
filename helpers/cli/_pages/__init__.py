"""The live pages of ``demo`` and ``project play``: their templates, and serving them."""

import webbrowser
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from flask import Flask

TEMPLATES = Path(__file__).parent
port_option = click.option(
    "--port", type=click.IntRange(0, 65_535), default=0, help="Default: any free one."
)
no_browser_option = click.option(
    "--no-browser", is_flag=True, help="Print the address and open no browser."
)


def show(app: "Flask", port: int, no_browser: bool, step: Callable[[], None]) -> None:
    """Serve ``app`` on loopback, and call ``step`` again and again until Ctrl+C."""
    from helpers.lab import web

    with web.serve(app, port) as url:
        try:
            click.echo(f"The boards are at {url}/ until you press Ctrl+C.")
            if not no_browser:
                webbrowser.open(url)
            while True:
                step()
        except KeyboardInterrupt:
            click.echo("\nStopping...")
