"""What connect() promises on every backend."""

import gc
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
import redis

from helpers._backends import BackendError, wait_until
from helpers._core.lua import Script
from helpers._system import has_ended
from helpers.lab import Clock, backend, connect


def test_each_call_empties_the_one_database(every_backend):
    first = connect()
    first.set("old", 1)
    second = connect()
    assert (second.keys(), second.dbsize(), second.randomkey()) == ([], 0, None)
    second.set("new", 1)
    assert first.keys() == list(first.scan_iter()) == ["new"]
    assert (first.dbsize(), first.randomkey()) == (1, "new")
    assert backend().startswith(every_backend if every_backend in ("embedded", "local") else "URL")


def test_replies_have_the_same_shapes(every_backend):
    pipe = connect().pipeline()
    pipe.zadd("z", {"é": 0.1, "b": 2}).zrange("z", 0, -1, withscores=True).zincrby("z", 1, "b")
    pipe.zpopmax("z").zmscore("z", ["é", "no"]).hset("h", "f", 1).hgetall("h").sadd("s", 1)
    pipe.smembers("s").type("z").eval("return {1, 'a', {KEYS[1], #ARGV}, false}", 1, "k", "x")
    assert repr(pipe.execute()) == (
        "[2, [('é', 0.1), ('b', 2.0)], 3.0, [('b', 3.0)], [0.1, None], 1, {'f': '1'}, 1, "
        "{'1'}, 'zset', [1, 'a', ['k', 1], None]]"
    )


def test_a_pipeline_outlives_the_name_of_its_client(every_backend):
    rival = connect()
    pipe = connect().pipeline()
    pipe.watch("k")
    gc.collect()
    rival.set("k", "theirs")
    pipe.multi()
    with pytest.raises(redis.WatchError, match="Watched variable changed"):
        pipe.set("k", "ours").execute()


def give_ttls(r, clock):
    for key in "abcdef":
        r.set(key, "v")
    r.expire("a", 60)
    r.pexpire("b", 60_000)
    r.getex("c", ex=60)
    r.getex("d", px=60_000)
    r.pexpireat("e", round(clock() * 1000) + 60_000)
    r.eval("redis.call('expire', KEYS[1], tonumber(ARGV[1]), 'NX')", 1, "f", 60)
    r.register_script("redis.call('SET', KEYS[1], 'v', 'ex', 60)")(["g"], client=r)
    r.set("h", "ex", ex=60, nx=True)
    r.execute_command("SETEX", "i", 60, "v")
    r.psetex("j", 60_000, "v")
    return "abcdefghij"


@pytest.mark.parametrize("way", ["direct", "pipeline", "transaction"])
def test_ttls_follow_the_clock_alone(every_backend, way):
    clock = Clock(1_772_409_600.7)
    r = connect(clock)
    writer = r if way == "direct" else r.pipeline(transaction=way == "transaction")
    keys = give_ttls(writer, clock)
    if way != "direct":
        writer.execute()
    assert [r.ttl(key) for key in keys] == [60] * len(keys)
    clock.advance(59.999)
    assert r.pipeline().pttl("a").ttl("a").execute() == [1, 0]
    assert [r.eval("return redis.call('PTTL', KEYS[1])", 1, key) for key in keys] == [1] * len(keys)
    assert r.dbsize() == len(keys)
    clock.advance(0.001)
    assert (r.keys(), r.ttl("a"), r.time()) == ([], -2, (1_772_409_660, 700_000))


def test_real_time_ends_a_key_only_without_a_clock(every_backend):
    r = connect(Clock())
    r.set("k", "v", px=1)
    started = time.monotonic()
    wait_until(lambda: time.monotonic() > started + 0.01, "ten times the TTL to pass")
    assert r.pttl("k") == 1
    r = connect()
    r.set("k", "v", px=1)
    wait_until(lambda: not r.exists("k"), "the key to expire", seconds=2)


def test_ttl_options_and_errors_keep_their_meaning(every_backend):
    clock = Clock()
    r = connect(clock)
    r.set("k", 1, ex=60)
    clock.advance(20)
    assert not r.expire("k", 99, nx=True)
    assert not r.expire("k", 40, gt=True)
    assert r.expire("k", 30, lt=True)
    r.incr("k")
    r.rename("k", "moved")
    assert (r.ttl("moved"), r.expiretime("moved")) == (30, clock() + 30)
    r.set("sooner", 1, ex=1)
    clock.advance(1)
    assert not r.exists("sooner")
    with pytest.raises(redis.ResponseError, match=r"^invalid expire time in 'set' command$"):
        r.set("k", 1, ex=0)
    r.persist("moved")
    clock.advance(99)
    assert r.ttl("moved") == -1
    r.expireat("moved", int(clock()) - 1)
    assert r.keys() == []


def test_only_the_newest_clock_counts(every_backend):
    old, new = Clock(), Clock()
    connect(old)
    connect(new)
    r = connect(new)
    r.set("k", 1, ex=60)
    old.advance(100)
    new.advance(10)
    assert r.ttl("k") == 50


def test_script_that_the_server_already_knows_still_follows_the_clock(use, real, tmp_path):
    (tmp_path / "s.lua").write_text("#!lua\nredis.call('SETEX', KEYS[1], 5, 1)", encoding="utf-8")
    script = Script(str(tmp_path / "beside.py"), "s.lua")
    real.script_load(script.source)
    use("redis")
    clock = Clock()
    r = connect(clock)
    script(r, ["k"])
    clock.advance(5)
    assert not r.exists("k")
    with pytest.raises(redis.ResponseError, match="user_script:2"):
        r.eval("local a = 1\nreturn a + {}", 0)
    with pytest.raises(redis.ResponseError, match=r"[Ww]rong number"):
        r.eval("redis.call('GET')", 0)


def test_redis_url_is_ignored(use, monkeypatch):
    use("embedded")
    monkeypatch.setenv("REDIS_URL", "nonsense")
    assert connect().ping()


def test_clock_must_be_a_clock():
    with pytest.raises(TypeError, match="clock"):
        connect(time.time)


def test_local_without_a_server_program(use, monkeypatch, tmp_path):
    monkeypatch.setenv("COURSE_REDIS", "local")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(BackendError, match="neither redis-server nor valkey-server"):
        connect()


def test_local_server_that_died_is_replaced(use):
    use("local")
    server = psutil.Process(connect().info()["process_id"])
    server.kill()
    wait_until(lambda: has_ended(server), "the server to end")
    assert connect().ping()


KERNEL = """
import os, signal, sys
from helpers.lab import connect
r = connect()
if hasattr(os, "killpg"):  # What Jupyter's stop button does.
    signal.signal(signal.SIGINT, lambda *_: None)
    os.killpg(0, signal.SIGINT)
print(r.info()["process_id"], r.config_get("dir")["dir"], flush=True)
sys.stdin.readline()
print(r.ping())
"""


@pytest.mark.parametrize("killed", [False, True])
def test_local_server_survives_an_interrupt_and_goes_with_the_kernel(use, killed):
    use("local")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [sys.executable, "-c", KERNEL], start_new_session=True, **pipes
    ) as kernel:
        pid, folder = kernel.stdout.readline().strip().split(" ", 1)
        server = psutil.Process(int(pid))
        if killed:
            kernel.kill()
        else:
            assert kernel.communicate("\n")[0].strip() == "True"
    wait_until(lambda: has_ended(server) and not Path(folder).exists(), "the server to go", 10)
