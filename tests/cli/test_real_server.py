"""get-redis, and redis-cli on the course's server."""

import json
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from filelock import FileLock

from helpers._backends import (
    Backend,
    BackendError,
    LocalCluster,
    LocalServer,
    cli_options,
    fetched_folder,
    fetching,
    find_cli,
    find_server,
    free_port,
    notebook_servers,
    start_local,
    wait_until,
)
from helpers._backends.real._address import Address
from helpers._system import kill_tree
from tests.support.command import PROGRAM, keeping_score
from tests.support.programs import need, need_server

posix = pytest.mark.skipif(os.name == "nt", reason="conda-forge has no Redis for Windows")


@pytest.fixture(autouse=True)
def tools(tmp_path, monkeypatch):
    """A user's folder, and a folder for temporary files, that no other test shares."""
    monkeypatch.setenv("COURSE_TOOLS", str(tmp_path / "José's tools"))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path / "José's tools"


def folders_in(tools):
    return [path.name for path in tools.glob("*") if path.is_dir()]


@pytest.fixture
def cli(pytestconfig, capfd):
    """Run redis-cli, and return what it replied and what the course said."""
    need(pytestconfig, find_cli() and find_server(), "redis-cli")

    def run(*arguments):
        said = keeping_score("redis-cli", *arguments)
        return capfd.readouterr().out.strip(), said

    return run


@posix
@pytest.mark.thorough
def test_the_fetched_server_is_found_by_everything(tools, monkeypatch, capfd):
    (tools / "unfinished-redis-killed" / "new").mkdir(parents=True)
    assert "[2/3] Downloading" in keeping_score("get-redis")
    assert folders_in(tools) == [fetched_folder().name]
    assert find_server() == str(fetched_folder() / "bin" / "redis-server")

    monkeypatch.setenv("PATH", "")
    assert "already" in keeping_score("get-redis")
    assert str(fetched_folder()) in keeping_score("doctor", "--redis", "local")
    keeping_score("start", tools / "course", "--redis", "local", "--copy-only")
    with start_local(LocalCluster, "COURSE_CLUSTER") as cluster, cluster.client() as r:
        assert r.incr("plays") == 1
    capfd.readouterr()
    keeping_score("redis-cli", "PING")
    assert capfd.readouterr().out == "PONG\n"
    subprocess.run([fetched_folder() / "bin" / "redis-sentinel", "--version"], check=True)


@posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_an_interrupted_fetch_leaves_nothing(tools, name):
    # An installer that never ends holds the fetch at its first step.
    stalled = "import time, helpers._backends.fetching as f; f._install_rattler = "
    stalled += "lambda to: (to.mkdir(), time.sleep(300)); "
    command = [*PROGRAM[:-1], stalled + PROGRAM[-1], "get-redis"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as fetch:
        try:
            wait_until(lambda: any(tools.glob("*/rattler")), "the fetch to begin", seconds=120)
            fetch.send_signal(getattr(signal, name))
            assert "Stopped" in fetch.communicate(timeout=60)[1]
        finally:
            kill_tree(fetch)
    assert (fetch.returncode, folders_in(tools)) == (1, [])


@posix
def test_a_build_that_does_not_run_replaces_nothing(tools, monkeypatch):
    (fetched_folder() / "bin").mkdir(parents=True)
    monkeypatch.setattr(fetching, "_install_rattler", Path.mkdir)
    monkeypatch.setattr(fetching, "_download", lambda scratch, home: (scratch / "new").mkdir())
    assert "does not run here" in keeping_score("get-redis", "--again", exit_code=1)
    assert (folders_in(tools), folders_in(fetched_folder())) == ([fetched_folder().name], ["bin"])


@posix
def test_without_a_network_it_says_what_else_to_do(tools, monkeypatch):
    for name in ("PIP_NO_INDEX", "UV_OFFLINE", "UV_NO_CACHE"):
        monkeypatch.setenv(name, "1")
    assert "brew install redis" in keeping_score("get-redis", exit_code=1)
    assert folders_in(tools) == []


@posix
def test_two_fetches_do_not_meet(tools):
    (tools / "unfinished-redis-running").mkdir(parents=True)
    with FileLock(fetched_folder().with_suffix(".lock")):
        assert "Another get-redis" in keeping_score("get-redis", exit_code=1)
    assert folders_in(tools) == ["unfinished-redis-running"]


def test_windows_is_told_its_routes(tools, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(BackendError, match=r"(?s)WSL.*Docker"):
        patch.setattr(sys, "platform", "win32")
        fetching.fetch_redis(print)
    assert not tools.exists()


def test_nothing_is_fetched_unless_asked_for(tools, monkeypatch):
    monkeypatch.setenv("PATH", "")
    for command in (["redis-cli"], ["doctor", "--redis", "local"], ["--redis", "local"]):
        assert "keeping-score get-redis" in keeping_score(*command, exit_code=1)
    assert not tools.exists()


@pytest.mark.parametrize("typed", ["get_redis", "getredis", "get-reddis"])
def test_a_mistyped_name_makes_no_work_folder(small_course, typed):
    assert "Did you mean 'get-redis'" in keeping_score(typed, "--copy-only", exit_code=2)


def test_redis_cli_sees_a_running_notebooks_keys(cli, monkeypatch):
    monkeypatch.setenv("JPY_SESSION_NAME", "notebooks/01_leaderboard.ipynb")
    with closing(Backend("local")) as first, first.database.client() as r:
        r.zadd("league", {"ada": 5})
        reply, said = cli("ZRANGE", "league", "0", "-1")
        assert (reply, "01_leaderboard.ipynb" in said) == ("ada", True)
        with closing(Backend("local")):
            port = first.database.address.options["port"]
            reply, said = cli("DBSIZE")
            assert (reply, f"add -p {port}" in said) == ("0", True)
            assert cli("-p", port, "DBSIZE")[0] == "1"


def test_with_no_notebook_it_gets_a_server_that_ends_with_it(cli, tmp_path):
    reply, said = cli("INCR", "plays")
    assert (reply, "empty server" in said) == ("1", True)
    assert list(tmp_path.glob("keeping-score-*")) == []


def test_a_card_left_by_a_dead_server_is_passed_over(tmp_path):
    (tmp_path / "keeping-score-old").mkdir()
    card = {"notebook": "01", "port": free_port(), "pid": os.getpid()}
    (tmp_path / "keeping-score-old" / "notebook.json").write_text(json.dumps(card), "utf-8")
    assert notebook_servers() == []


def test_a_urls_password_and_database_are_used_and_not_shown(cli, monkeypatch, pytestconfig):
    with LocalServer(need_server(pytestconfig), "--requirepass", "hun/ter2") as server:
        url = f"redis://:hun%2Fter2@127.0.0.1:{server.port}/3"
        monkeypatch.setenv("COURSE_REDIS", url)
        assert cli("SET", "name", "Zoë") == ("OK", "")
        with server.client(password="hun/ter2", db=3) as r:
            assert r.get("name") == "Zoë"
        assert "ter2" not in str(cli_options(url)[0])
    said = keeping_score("redis-cli", exit_code=1)
    assert ("Start the server" in said, "ter2" in said) == (True, False)


def test_tls_is_passed_on_and_another_servers_password_is_not(monkeypatch):
    monkeypatch.setattr(Address, "server_name", lambda self: "Redis")
    monkeypatch.setenv("REDISCLI_AUTH", "theirs")
    words, env = cli_options("rediss://127.0.0.1:1/0?ssl_ca_certs=ca.pem")
    assert " ".join(words) == "-h 127.0.0.1 -p 1 --cacert ca.pem --tls --sni 127.0.0.1"
    assert "REDISCLI_AUTH" not in env
