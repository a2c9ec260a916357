"""``%%redis`` and ``%redis``: Redis commands in a notebook, printed as redis-cli prints them."""

from helpers._system import running_shell
from helpers.lab._magic._console import Console

__all__ = ["Console", "register"]


def register(console: Console) -> None:
    """Point both magics at ``console``. Outside IPython, do nothing."""
    shell = running_shell()
    if shell is None:
        return
    from IPython.core.magic import no_var_expand

    @no_var_expand  # Braces and dollar signs belong to Redis here: {hash tags}, XREAD's $.
    def redis(line: str, cell: str = "") -> None:
        """Run Redis commands, one on each line, against the database of the last connect()."""
        print(console.run(f"{line}\n{cell}"), end="")

    shell.register_magic_function(redis, "line_cell", "redis")
