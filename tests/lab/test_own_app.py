"""The wire that a learner's own client uses, and lesson 13's files."""

import os
import time
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

import httpx2
import pytest
import redis

from helpers._backends import LocalServer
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
def test_the_learners_tests_catch_the_slip_that_the_lesson_suggests(service, capsys):
    source = service.read_text(encoding="utf-8")
    service.write_text(source.replace(", event_id=award.id", ""), encoding="utf-8")
    own_app.run_tests()
    assert "1 failed, 4 passed, 4 skipped" in capsys.readouterr().out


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
            assert web.post("/awards", json=AWARD | {"player": name}).json() == {"total": 50}
        assert sorted(row["member"] for row in web.get("/top").json()) == names


def test_the_diagrams_count_from_their_logs():
    assert "2 greetings, and 1 " in connections({"a": ["HELLO", "CLIENT SETINFO", "GET"]}).alt
    log = ["ask", "ask", "reply", "ask", "reply", "reply"]
    assert "3 requests, at most 2 waiting" in waits({"a": log}).alt
