"""Getting what is on the screen onto the disk: JupyterLab saves at once, and others wait for it."""

import time
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

#: A tick of the extension in labextensions/, and a slow save.
QUIET_SECONDS = 4
MOST_WAITS = 4


def _lock(state: Path) -> FileLock:
    return FileLock(state / "jupyterlab.lock", timeout=0)


@contextmanager
def announced(state: Path) -> Iterator[None]:
    """In this block, ``is_served`` is true of the work folder whose state is in ``state``."""
    with ExitStack() as stack:
        with suppress(OSError, NotImplementedError):  # Another JupyterLab may have said so.
            stack.enter_context(_lock(state))
        yield


def is_served(state: Path) -> bool:
    try:
        with _lock(state):
            return False
    except Timeout:
        return True


def wait_until_saved(files: Collection[Path]) -> bool:
    """Wait until JupyterLab has nothing more to save. False if the files keep changing."""

    def stamps() -> list[int]:
        return [path.stat().st_mtime_ns for path in files if path.exists()]

    for _ in range(MOST_WAITS):
        before = stamps()
        time.sleep(QUIET_SECONDS)
        if stamps() == before:
            return True
    return False
