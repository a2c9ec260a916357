"""Options and fixtures for every test. At the root, so that pytest knows the options anywhere."""

import os
import tempfile

import pytest

from helpers._backends import LocalCluster, LocalServer, embedded_client
from tests.support.programs import need_server

# name: (server, options of the client)
CLIENTS = {
    "embedded": ("embedded", {}),
    "redis": ("redis", {}),
    "redis-raw-resp2": ("redis", {"decode_responses": False, "protocol": 2}),
    "redis8-raw-resp3": ("redis8", {"decode_responses": False, "protocol": 3}),
    "valkey-resp3": ("valkey", {"protocol": 3}),
    "cluster": ("cluster", {}),
    "cluster-raw": ("cluster", {"decode_responses": False}),
}


def pytest_addoption(parser):
    parser.addoption(
        "--require-servers",
        action="store_true",
        help="fail a test whose program is missing instead of skipping it; implies --thorough",
    )
    parser.addoption("--by-hand", action="store_true", help="do every lesson by keys and mouse")
    parser.addoption("--thorough", action="store_true", help="also run the slow, exhaustive tests")


def pytest_configure(config):
    """No test reads or writes the folder that `get-redis` fills for the developer."""
    tools = tempfile.TemporaryDirectory(prefix="course-tools-")
    config.add_cleanup(tools.cleanup)
    os.environ["COURSE_TOOLS"] = tools.name


def pytest_runtest_setup(item):
    wanted = item.config.getoption("--thorough") or item.config.getoption("--require-servers")
    if item.get_closest_marker("thorough") and not wanted:
        pytest.skip("slow and exhaustive: pass --thorough")


@pytest.fixture(autouse=True)
def _no_course_settings(monkeypatch):
    """A developer's own settings must never point a test at a server that it did not start."""
    for name in ("REDIS", "DATABASE", "KAFKA", "CLUSTER", "SERVER"):
        monkeypatch.delenv(f"COURSE_{name}", raising=False)


@pytest.fixture(scope="session")
def shared_server(pytestconfig):
    """shared_server("redis" | "redis8" | "valkey" | "cluster") starts each once, on first use."""
    running = {}

    def get(flavour):
        if flavour not in running:
            if flavour == "cluster":
                running[flavour] = LocalCluster(need_server(pytestconfig))
            else:
                running[flavour] = LocalServer(need_server(pytestconfig, flavour))
        return running[flavour]

    yield get
    for server in running.values():
        server.stop()


def _empty_client(name, shared_server):
    flavour, options = CLIENTS[name]
    client = (
        embedded_client() if flavour == "embedded" else shared_server(flavour).client(**options)
    )
    client.flushall()
    yield client
    client.close()


@pytest.fixture(params=["embedded", "redis"])
def r(request, shared_server):
    """A decoding client of an empty database, embedded and real."""
    yield from _empty_client(request.param, shared_server)


@pytest.fixture(params=CLIENTS)
def any_client(request, shared_server):
    """Each kind of client that a reference implementation must accept."""
    yield from _empty_client(request.param, shared_server)


@pytest.fixture
def embedded(shared_server):
    yield from _empty_client("embedded", shared_server)


@pytest.fixture
def real(shared_server):
    yield from _empty_client("redis", shared_server)


@pytest.fixture
def own_server(pytestconfig):
    """A server that this test may kill, restart or reconfigure."""
    with LocalServer(need_server(pytestconfig)) as server:
        yield server
