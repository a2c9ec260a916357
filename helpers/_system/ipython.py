"""Getting on with IPython, without the cost of importing it."""

import sys
from typing import Any


class WithoutTraceback:
    """A base for an exception whose message says all there is to say. A notebook shows one line."""

    #: False makes the line a sentence of its own.
    shows_its_name = True

    def _render_traceback_(self) -> list[str]:
        """IPython prints these lines in place of a traceback."""
        message = str(self)
        if self.shows_its_name:
            return [f"{type(self).__name__}: {message}"]
        return [message[:1].upper() + message[1:]]


def running_shell() -> Any:
    """The shell of the notebook or terminal that this runs in, or None."""
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
