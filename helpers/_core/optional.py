"""The packages that only some reference implementations need."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needs(package: str, user: str, note: str = "") -> Iterator[None]:
    """If an import in the block misses ``package``, say in one line how to add it."""
    module = package.lower().replace("-", "_")
    try:
        yield
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] != module:
            raise
        message = f"{user} needs {package}. {note}Add it with: python -m pip install {package}"
        raise ModuleNotFoundError(message, name=module) from None
