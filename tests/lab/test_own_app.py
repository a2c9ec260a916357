"""The wire that a learner's own client uses, and lesson 13's files."""

import hashlib
import os
import re
import shlex
import time
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

import httpx2
import pytest
import redis

from helpers._backends import LocalServer
from helpers._system import lessons, number_of
from helpers.cli._notebooks import code_cells, read_notebook
from helpers.lab import own_app
from helpers.lab._connect import disconnect
from helpers.lab.diagrams.clients import connections, waits
from helpers.lab.wire import open_wire, stand_in
from tests.support.programs import need_server

AWARD = {"id": "run-1", "player": "ada", "points": 50}


@pytest.fixture
def course(monkeypatch):
    monkeypatch.setenv("COURSE_REDIS", "")
    monkeypatch.setenv("REDIS_URL", "")
    yield
    disconnect()


@pytest.fixture
def wire():
    with stand_in() as wire:
        yield wire


@pytest.fixture
def service(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    own_app.copy_app()
    yield Path("my_app", "scoreboard.py")
    own_app.stop_app()


@pytest.mark.parametrize("protocol", [2, 3])
def test_replies_and_messages_keep_their_shapes(wire, protocol):
    with redis.Redis.from_url(wire.url, protocol=protocol) as r, r.pubsub() as listener:
        r.zadd("board", {"ada": 1.5})
        assert (r.zscore("board", "ada"), r.zscore("board", "ben")) == (1.5, None)
        listener.subscribe("news")
        assert listener.get_message(timeout=30)["type"] == "subscribe"
        assert r.publish("news", b"a\r\n\xff") == 1
        assert listener.get_message(timeout=30)["data"] == b"a\r\n\xff"
    assert wire.connections == 2


@pytest.mark.parametrize("protocol", [2, 3])
@pytest.mark.parametrize("password", [None, "wrong"])
def test_nothing_passes_without_the_password(wire, protocol, password):
    parts = urlsplit(wire.url)
    options = {"password": password, "protocol": protocol, "retry": None}
    with pytest.raises(redis.AuthenticationError):
        redis.Redis(parts.hostname, parts.port, **options).set("key", 1)
    with redis.Redis.from_url(wire.url) as r:
        assert r.dbsize() == 0
    assert parts.password not in f"{wire} {wire.commands}".lower()


def test_a_pipeline_longer_than_the_sockets_buffers(wire):
    with redis.Redis.from_url(wire.url, socket_timeout=60) as r:
        pipe = r.pipeline(transaction=False)
        for _ in range(200):
            pipe.echo(b"x" * 100_000)
        assert sum(map(len, pipe.execute())) == 20_000_000


def test_one_reply_is_lost_after_its_command_has_run(wire):
    with redis.Redis.from_url(wire.url) as r:
        with pytest.raises(redis.ConnectionError), wire.losing_a_reply(hang_up=True):
            r.incr("plays")
        with wire.losing_a_reply(hang_up=True):
            pass
        assert r.incr("plays") == 2


def test_someones_server_is_guarded_and_keeps_its_password(course, monkeypatch, pytestconfig):
    with LocalServer(need_server(pytestconfig)) as server:
        theirs = redis.Redis.from_url(server.url)
        theirs.set("in-database-0", 1)
        theirs.config_set("requirepass", "their-secret")
        monkeypatch.setenv("COURSE_REDIS", f"redis://:their-secret@127.0.0.1:{server.port}/3")
        open_wire()
        theirs.select(3)
        theirs.set("theirs", 1)
        assert "their-secret" not in os.environ["REDIS_URL"]
        with redis.Redis.from_url(os.environ["REDIS_URL"]) as r:
            pipe = r.pipeline(transaction=False).incr("ours").incr("theirs").flushall().incr("ours")
            first, refused, also_refused, last = pipe.execute(raise_on_error=False)
        assert (first, last) == (1, 2)
        assert "did not make" in str(refused) and "was not sent" in str(also_refused)
        assert theirs.mget("ours", "theirs") == [b"2", b"1"]
        theirs.select(0)
        assert theirs.keys() == [b"in-database-0"]
        disconnect()


def test_a_changed_file_is_kept_and_a_missing_one_comes_back(service):
    service.write_text("@mine\ndef create_app():\n    pass\n", encoding="utf-8-sig")
    service.with_name("pytest.ini").unlink()
    assert all(Path(name).is_file() for name in own_app.copy_app())
    shown = repr(own_app.show("scoreboard.py", "create_app", "Award"))
    assert shown == "@mine\ndef create_app():\n    pass\n\n\n# scoreboard.py has no Award"


@pytest.mark.thorough
def test_the_learners_tests_fail_without_deduplication(service, capsys):
    lines = service.read_text(encoding="utf-8").splitlines(keepends=True)
    service.write_text("".join(line for line in lines if "'SET'" not in line), encoding="utf-8")
    own_app.run_tests()
    assert set(re.findall(r"^FAILED \S+::(\S+)", capsys.readouterr().out, re.MULTILINE)) == {
        "test_a_retry_counts_once_and_is_not_limited[fake]",
        "test_a_reused_id_is_a_conflict[fake]",
        "test_a_lost_reply_counts_once[award]",
        "test_a_lost_reply_counts_once[publish]",
    }


def test_the_app_is_the_code_that_the_lesson_builds(service):
    [lesson] = [path for path in lessons() if number_of(path) == "13"]
    cells = "\n".join(cell.source for cell in code_cells(read_notebook(lesson)))
    for name in ["NewAward", "add_award", "read_top"]:
        assert repr(own_app.show("scoreboard.py", name)) in cells
    assert "helpers" not in service.read_text(encoding="utf-8")


def test_an_earlier_releases_files_are_renewed_unless_one_was_changed(service, monkeypatch):
    files, new = [service, service.with_name("test_scoreboard.py")], service.read_bytes()
    digest = hashlib.sha256(b"old").hexdigest()
    monkeypatch.setattr(own_app, "_EARLIER", {file.name: digest for file in files})
    for tests, expected in [(b"changed", b"old"), (b"old", new)]:
        files[0].write_bytes(b"old")
        files[1].write_bytes(tests)
        own_app.copy_app()
        assert service.read_bytes() == expected


def test_the_app_keeps_its_address_and_does_not_start_without_redis(service, course, monkeypatch):
    open_wire()
    address = own_app.start_app()
    assert "top ten" in httpx2.get(address, trust_env=False).text
    assert own_app.start_app() == address
    with stand_in() as wire:
        monkeypatch.setenv("REDIS_URL", wire.url.replace("://:", "://:wrong"))
        with pytest.raises(RuntimeError, match="did not start"):
            own_app.start_app()


def test_terminal_commands_quote_their_paths():
    folder, python = "Zoë's course/my_app", "my env/python"
    posix, *_ = own_app._terminal_steps(folder, python, None, powershell=False).values()
    assert shlex.split(posix) == ["cd", folder, python, "-m", "pytest"]
    windows, *_ = own_app._terminal_steps(folder, python, None, powershell=True).values()
    assert windows == "cd 'Zoë''s course/my_app'\n& 'my env/python' -m pytest"


def test_screens_give_their_connections_back_and_do_not_delay_a_stop(service, course, caplog):
    open_wire()
    source = service.read_text(encoding="utf-8")
    service.write_text(source.replace("connections=100", "connections=2"), encoding="utf-8")
    with (
        httpx2.Client(base_url=own_app.start_app(), trust_env=False, timeout=30) as web,
        redis.Redis.from_url(os.environ["REDIS_URL"]) as r,
    ):
        for is_last in [False, False, True]:
            with ExitStack() as stack:
                streams = [stack.enter_context(web.stream("GET", "/live")) for _ in range(2)]
                screens = [filter(None, stream.iter_lines()) for stream in streams]
                assert all(next(screen).startswith("data: [") for screen in screens)
                assert web.post("/awards", json=AWARD).json() == {"total": 50}
                assert all('"ada"' in next(screen) for screen in screens)
                if is_last:
                    own_app.stop_app()
            deadline = time.monotonic() + 30
            while r.pubsub_numsub("puffin:changed")[0][1]:
                assert time.monotonic() < deadline
                time.sleep(0.01)
    assert [record.message for record in caplog.records if record.levelname == "ERROR"] == []


def test_the_service_refuses_bad_input_and_takes_odd_names(service, course):
    open_wire()
    with httpx2.Client(base_url=own_app.start_app(), trust_env=False, timeout=30) as web:
        for wrong in [{"points": 0}, {"points": 1.5}, {"player": ""}, {"id": "x" * 65}]:
            assert web.post("/awards", json=AWARD | wrong).status_code == 422
        assert [web.get(f"/top?n={n}").status_code for n in [0, 101, "lots"]] == [422] * 3
        names = [" ", "<b>{zoë}:*", "a\nb"]
        for name in names:
            award = AWARD | {"id": name, "player": name}
            assert web.post("/awards", json=award).json() == {"total": 50}
        assert sorted(row["member"] for row in web.get("/top").json()) == names


def test_the_diagrams_count_from_their_logs():
    assert (
        "2 handshake commands, and 1 " in connections({"a": ["HELLO", "CLIENT SETINFO", "GET"]}).alt
    )
    log = ["ask", "ask", "reply", "ask", "reply", "reply"]
    assert "3 requests, at most 2 waiting" in waits({"a": log}).alt
