"""``keeping-score new-master``: a first exercise to edit."""

from pathlib import Path

import click

from helpers._system import write_atomically

_MASTER = '''\
"""A first quiz"""

from helpers.practice.authoring import Exercise, call, given

exercise = Exercise(
    "add_coins",  # The name of the function that students write.
    title="Add coins",
    prompt="""
        The key `coins` holds a number, or is missing, which means 0.
        Write `add_coins(r, amount)`, which adds `amount` to it and returns the new total.
    """,
)


@exercise.starter
def _(r, amount):
    raise NotImplementedError


@exercise.solution
def _(r, amount):
    """`INCRBY` adds to the number and replies with the total, in one atomic command."""
    return r.incrby("coins", amount)


# The same task in plain Python, where `db` is a dict that stands for Redis.
# A student's function must return the same result, and leave the same data.
@exercise.model
def _(db, amount):
    db["coins"] = db.get("coins", 0) + amount
    return db["coins"]


# A check runs many times, with other values from `draw`. Each run starts on an empty server.
@exercise.check
def _(draw):
    """Each call adds to the total."""
    if draw.each([False, True]):
        yield given("coins", draw.integer(0, 100))
    for _ in draw.repeat(1, 3):
        yield call(draw.integer(1, 50))
'''


@click.command("new-master")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def command(file: Path) -> None:
    """For authors: write a small working exercise to FILE, such as quiz1.py."""
    if file.suffix != ".py":
        raise click.UsageError("FILE must end in .py, as quiz1.py does.")
    if file.exists():
        raise click.ClickException(f"{file} exists already. Choose another name.")
    write_atomically(file, _MASTER.encode())
    click.echo(f'Wrote {file}. Edit it, and then run: keeping-score validate "{file}"')
