"""``keeping-score get-redis``: a real server, with no admin rights."""

import signal
from functools import partial

import click

from helpers._backends import BackendError, fetch_redis, fetched_folder, fetched_program


@click.command("get-redis")
@click.option("--again", is_flag=True, help="Replace the one that you have with the newest.")
def command(again: bool) -> None:
    """Fetch a real Redis, with redis-cli and Sentinel, from conda-forge.

    It goes in a folder of your own, and runs only when the course starts it.
    """
    if again or not all(map(fetched_program, ("redis-server", "redis-cli", "redis-sentinel"))):
        # Being told to end is handled like Ctrl+C, so that the half-made folder is removed.
        before = signal.signal(signal.SIGTERM, signal.default_int_handler)
        click.get_current_context().call_on_close(partial(signal.signal, signal.SIGTERM, before))
        try:
            fetch_redis(click.echo)
        except BackendError as error:
            raise click.ClickException(str(error)) from None
        except KeyboardInterrupt:
            raise click.ClickException("Stopped. Run this command again to start afresh.") from None
    else:
        click.echo("You have fetched it already. --again gets the newest.")
    click.echo(
        f"redis-server, redis-cli and redis-sentinel are in {fetched_folder() / 'bin'}\n"
        "To take the lessons on it:  keeping-score start --redis local\n"
        "To type commands at it:     keeping-score redis-cli\n"
        "In a checkout, write `python start.py` for `keeping-score`."
    )
