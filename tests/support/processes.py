"""Ending a process that a test started, with everything that it started in turn."""

from contextlib import suppress

import psutil


def kill_tree(process):
    with suppress(psutil.NoSuchProcess):
        for child in psutil.Process(process.pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                child.kill()
    process.kill()
    process.wait()
