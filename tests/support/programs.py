"""Finding the programs that tests start."""

import os
import shutil
from pathlib import Path

import pytest

from helpers._backends import find_server


def need(config, found, what):
    """Return `found`. If it is missing, skip the test, or fail it under --require-servers."""
    if found:
        return found
    if config.getoption("--require-servers"):
        pytest.fail(f"{what} is not installed, and --require-servers was given", pytrace=False)
    pytest.skip(f"{what} is not installed")


def need_program(config, name):
    return need(config, shutil.which(name), name)


def server_program(flavour):
    """The server on PATH, or the one that COURSE_TEST_REDIS8 or COURSE_TEST_VALKEY names."""
    if flavour == "redis":
        return find_server()
    program = os.environ.get(f"COURSE_TEST_{flavour.upper()}")
    return program if program and Path(program).is_file() else None


def need_server(config, flavour="redis"):
    what = "redis-server" if flavour == "redis" else f"{flavour} (COURSE_TEST_{flavour.upper()})"
    return need(config, server_program(flavour), what)
