import threading

import pytest

from helpers._backends import free_port
from helpers.lab.web import get, serve


def echo(environ, start_response):
    start_response("404 Not Found", [("X-Query", environ["QUERY_STRING"])])
    return [environ["PATH_INFO"].encode("latin-1")]


def test_get_returns_any_status_and_ignores_proxies(monkeypatch, capfd):
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("no_proxy", "")
    with serve(echo) as url:
        reply = get(f"{url}/zoë and%20ada?n=1")
    assert (reply.status, reply.text, reply.headers["x-query"]) == (404, "/zoë and ada", "n=1")
    assert capfd.readouterr() == ("", "")


def test_leaving_the_block_stops_the_server():
    port = free_port()
    with pytest.raises(KeyError), serve(echo, port) as url:
        assert url == f"http://127.0.0.1:{port}"
        raise KeyError
    assert not any("serve_forever" in thread.name for thread in threading.enumerate())
    with serve(echo, port) as url:
        assert get(url).text == "/"


def test_get_needs_an_http_url():
    with pytest.raises(ValueError, match="url"):
        get("/top")


def test_serving_looks_up_no_host_name(monkeypatch):
    def hello(environ, start_response):
        start_response("200 OK", [])
        return [environ["SERVER_NAME"].encode()]

    for name in ("getfqdn", "gethostbyaddr"):
        monkeypatch.setattr(f"socket.{name}", lambda *_: pytest.fail("it asked for a name"))
    with serve(hello) as url:
        assert get(url).text == "127.0.0.1"
