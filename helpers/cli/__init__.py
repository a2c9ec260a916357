"""The ``keeping-score`` command. Each public module here defines one subcommand, ``command``."""

import pkgutil
from importlib import import_module

import click

__all__ = ["main"]


class _Subcommands(click.Group):
    """Imports a subcommand only when it is asked for, so that each one starts quickly."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(m.name for m in pkgutil.iter_modules(__path__) if not m.name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"{__name__}.{cmd_name}").command
        return command


@click.group(cls=_Subcommands)
def main() -> None:
    """Keeping Score: a course on leaderboards and counters with Redis."""
