"""Finding out whether this code runs in IPython, without the cost of importing it."""

import sys
from typing import Any


def running_shell() -> Any:
    """The shell of the notebook or terminal that this runs in, or None."""
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
