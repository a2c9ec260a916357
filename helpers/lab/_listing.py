"""Showing the library's own code in a lesson, so that the two cannot drift apart."""

import inspect
import textwrap
from typing import Any


class Listing:
    def __init__(self, code: str) -> None:
        self._code = code

    def _repr_markdown_(self) -> str:
        return f"```python\n{self._code}\n```"

    def __repr__(self) -> str:
        return self._code


def listing(*parts: Any) -> Listing:
    """The source of some modules, classes or functions, one after another."""
    sources = [textwrap.dedent(inspect.getsource(part)).strip() for part in parts]
    return Listing("\n\n\n".join(sources))
