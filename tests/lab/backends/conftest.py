"""Pointing connect() at each backend, on servers that the tests start."""

import pytest

from helpers.lab._connect import disconnect
from tests.support.programs import need_server

BACKENDS = ["embedded", "local", "redis", "redis8", "valkey"]


@pytest.fixture
def use(monkeypatch, pytestconfig, shared_server):
    """use(name) sets COURSE_REDIS to one of BACKENDS, or to a URL. It returns the setting."""

    def choose(name):
        setting = "" if name == "embedded" else name
        if name == "local":
            need_server(pytestconfig)
        elif name in BACKENDS[2:]:
            with shared_server(name).client() as outsider:
                outsider.flushall()
            setting = shared_server(name).url
        monkeypatch.setenv("COURSE_REDIS", setting)
        return setting

    yield choose
    disconnect()


@pytest.fixture(params=BACKENDS)
def every_backend(request, use):
    use(request.param)
    return request.param
