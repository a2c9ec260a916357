"""The ``keeping-score`` command. A module with no leading underscore defines a subcommand."""

import pkgutil
import sys
from difflib import get_close_matches
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from helpers._system import escape_unprintable_output

__all__ = ["main"]


class _Subcommands(click.Group):
    """Imports a subcommand only when it is asked for, so that each one starts quickly."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        names = (module.name for module in pkgutil.iter_modules(__path__))
        return sorted(name.replace("_", "-") for name in names if not name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        # jsonschema would spend two seconds on this optional import, which nbformat has no use for.
        sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
        command: click.Command = import_module(f".{cmd_name.replace('-', '_')}", __name__).command
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Anything that is not a subcommand is meant for ``start``."""
        commands = self.list_commands(ctx)
        first = args[0] if args else ""
        if first in (*commands, "-h", "--help", "--version"):
            return super().parse_args(ctx, args)
        # A mistyped subcommand must not become a new work folder.
        similar = get_close_matches(first, commands, n=1, cutoff=0.75)
        is_word = first[:1].isalpha() and first.replace("-", "").replace("_", "").isalpha()
        if is_word and not Path(first).is_dir() and (similar or first in ("help", "test")):
            guess = similar[0] if similar else "--help"
            raise click.UsageError(
                f"No such command {first!r}. Did you mean {guess!r}? "
                f"For a work folder of that name, use 'start {first}'.",
                ctx,
            )
        return super().parse_args(ctx, ["start", *args])

    def invoke(self, ctx: click.Context) -> Any:
        """Bad input and files that cannot be used get a message, and no traceback."""
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # Click ends quietly on this one.
            raise
        except (ValueError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Subcommands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="keeping-score")
def main() -> None:
    """Keeping Score: a course on leaderboards and counters with Redis.

    With no command, this runs start.
    """
    escape_unprintable_output()
