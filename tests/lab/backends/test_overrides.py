"""Why the embedded server overrides each part of fakeredis that it does.

If one of these fails after an upgrade because fakeredis is now right, delete that override.
"""

import cProfile
import pstats
import signal
import time
from functools import partial

import fakeredis
import pytest
import redis
from fakeredis._socket import FakeSocket
from fakeredis._socket._resp import extract_command

from helpers._backends import EmbeddedServer, embedded_client
from helpers._backends.embedded._expiry import Expiry
from helpers.lab._magic._transcript import split

LOOP = "for _ = 1, tonumber(ARGV[1]) do end"
MANY = " ".join(map(str, range(3000)))
# The commands, and what Redis replies to the last of them. Of an error, a part is given.
REPLIES = {
    "PFCOUNT estimates": ([f"PFADD h {MANY}", "PFCOUNT h"], 3004),
    "PFADD says whether a register changed": ([f"PFADD h {MANY}", "PFADD h 3008"], 0),
    "PFMERGE": ([f"PFADD h {MANY}", "PFMERGE m h absent", "PFCOUNT m"], 3004),
    "ZINCRBY by 0 changes nothing": (
        ["ZADD z 1 a", "WATCH z", "ZINCRBY z 0 a", "MULTI", "EXEC"],
        [],
    ),
    "ZRANGESTORE drops the TTL": (
        ["ZADD z 1 a", "ZADD top 1 b", "EXPIRE top 100", "ZRANGESTORE top z 0 9", "TTL top"],
        -1,
    ),
    "INCRBYFLOAT": (["INCRBYFLOAT f 0.1", "INCRBYFLOAT f 0.2", "GET f"], "0.3"),
    "HINCRBYFLOAT": (["HINCRBYFLOAT h f 10.5", "HINCRBYFLOAT h f 0.1", "HGET h f"], "10.6"),
    "an unknown command": (["Nope a b"], "'Nope', with args beginning with: 'a' 'b'"),
    "a TTL of 0": (["SET k v EX 0"], "invalid expire time in 'set' command"),
    "FLUSHDB SYNC": (["SET k v", "FLUSHDB SYNC", "DBSIZE"], 0),
    "a #!lua line": ([r'EVAL "#!lua\nreturn 1" 0'], 1),
    "no-writes": (
        [r"""EVAL "#!lua flags=no-writes\nreturn redis.call('SET', 'k', 1)" 0"""],
        "Write commands are not allowed from read-only scripts",
    ),
    "the line of a Lua error": ([r'EVAL "local a\nreturn a + 1" 0'], "user_script:2: attempt to"),
    "the line of a syntax error": ([r'EVAL "local a\nreturn a +" 0'], "user_script:2: unexpected"),
    "the line of a command's error": (
        ["SET k v", r"""EVAL "local a\nreturn redis.call('INCR', 'k')" 0"""],
        "on @user_script:2.",
    ),
    "SCRIPT LOAD compiles": (['SCRIPT LOAD "return 1 +"'], "Error compiling script"),
    "a forgotten local": (['EVAL "total = 1" 0'], "user_script:1: Attempt to modify a readonly"),
    "pcall gives text": (
        ["SET k v", """EVAL "return type(select(2, pcall(redis.call, 'INCR', 'k')))" 0"""],
        "string",
    ),
    "replicate_commands": (['EVAL "return redis.replicate_commands()" 0'], 1),
}
# Work that passes in a notebook must also pass on the oldest server that may grade it.
NEWER_THAN_7_0 = [
    "ZRANK z a WITHSCORE",
    "ZREVRANK z a WITHSCORE",
    "HEXPIRE h 9 FIELDS 1 f",
    'EVAL "return type(os)" 0',
]
# Each command that the embedded server calls its own limit. Stock fakeredis answers it as if the
# caller had made a mistake, or with a reply that looks right.
LIMITS = {
    "INFO memory": "",
    "OBJECT ENCODING k": "unknown command",
    "MEMORY USAGE k": "unknown command",
    "XINFO HELP": "unknown",
    "PFCOUNT copied": "not a valid HyperLogLog",
    'EVAL "return cmsgpack.pack(1)" 0': "nonexistent global variable",
    """EVAL "return struct.pack('b', 1)" 0""": "nonexistent global variable",
    'EVAL "return redis.REDIS_VERSION" 0': None,
    'EVAL "return cjson.encode_number_precision(3)" 0': "a nil value",
    """EVAL "return redis.pcall('INFO', 'memory')" 0""": "",
    # The tests below show what is wrong with these replies.
    "CONFIG SET maxmemory 1": "OK",
    "LMPOP 1 list LEFT": None,
    "SETBIT k 140000000 1": 0,
    "BITFIELD k SET u8 140000000 1": [0],
    "SETRANGE k 17000000 x": 17_000_001,
}


@pytest.fixture
def stock():
    return fakeredis.FakeRedis(version=(7, 0), decode_responses=True, protocol=2)


def last_reply(r, lines):
    connection = r.connection_pool.get_connection()
    for line in lines:
        try:
            connection.send_command(*split(line))
            reply = connection.read_response()
        except redis.ResponseError as error:
            reply = error
    r.connection_pool.release(connection)
    return reply


def gives(r, lines, expected):
    reply = last_reply(r, lines)
    if isinstance(reply, Exception):
        return isinstance(expected, str) and expected in str(reply)
    return reply == expected


@pytest.mark.parametrize("case", REPLIES)
def test_the_reply_is_redis_s(r, case):
    assert gives(r, *REPLIES[case])


@pytest.mark.parametrize("case", REPLIES)
def test_stock_fakeredis_gives_another_reply(stock, case):
    assert not gives(stock, *REPLIES[case])


@pytest.mark.parametrize("line", NEWER_THAN_7_0)
def test_what_redis_7_0_lacks_is_an_error(embedded, stock, line):
    assert isinstance(last_reply(embedded, [line]), redis.ResponseError)
    assert not isinstance(last_reply(stock, [line]), redis.ResponseError)


@pytest.mark.parametrize("line", LIMITS)
def test_what_fakeredis_cannot_do_is_recorded_as_its_limit(stock, line):
    server = EmbeddedServer()
    r = server.client()
    for each in (r, stock):
        each.pfadd("sketch", "a")
        each.set("copied", each.execute_command("GET", "sketch", NEVER_DECODE=True))
    assert "a limit of the embedded stand-in" in str(last_reply(r, [line]))
    assert server.limit_met
    assert not r.exists("k")
    assert gives(stock, [line], LIMITS[line])


def test_stock_fakeredis_ignores_maxmemory(stock):
    assert gives(stock, ["CONFIG SET maxmemory 1", "SET k v"], "OK")


def test_stock_fakeredis_keeps_the_list_that_lmpop_emptied(stock):
    assert gives(stock, ["RPUSH list a", "LMPOP 1 list LEFT", "KEYS *"], ["list"])


def test_stock_fakeredis_takes_all_the_memory_that_an_offset_asks_for(stock):
    assert gives(stock, ["SETBIT k 140000000 1", "STRLEN k"], 17_500_001)


@pytest.mark.parametrize("line", ["ZINCR z 1 a", "XINFO NOPE", "GET", 'EVAL "return cmsg.x" 0'])
def test_a_mistake_is_no_limit(line):
    server = EmbeddedServer()
    assert isinstance(last_reply(server.client(), [line]), redis.ResponseError)
    assert not server.limit_met


def test_a_crash_in_fakeredis_is_a_limit(stock, monkeypatch):
    monkeypatch.setattr(FakeSocket, "echo", lambda *_: 1 / 0)
    server = EmbeddedServer()
    with pytest.raises(redis.ResponseError, match="could not run ECHO"):
        server.client().echo("hello")
    assert server.limit_met
    with pytest.raises(ZeroDivisionError):
        stock.echo("hello")


def test_no_command_of_redis_7_0_is_unknown(real):
    if not real.info()["redis_version"].startswith("7.0."):
        pytest.skip("this needs Redis 7.0")
    session = EmbeddedServer().session()
    for name in set(real.command_list()) - {"acl", "client", "config", "xgroup", "xinfo"}:
        # This raises for an unknown command.
        session._name_to_func(extract_command(name.encode().split(b"|"))[0])
    assert real.command_count() > 200


def expiry_facts(r, advance):
    r.setex("setex", 60, "v")
    r.set("getex", "v")
    r.getex("getex", ex=60)
    r.set("k", "v", px=2500)
    facts = {
        "SETEX keeps the fraction": r.pttl("setex") == 60_000,
        "GETEX keeps the fraction": r.pttl("getex") == 60_000,
        "TTL rounds up": r.ttl("k") == 3,
    }
    advance(2.5)
    return facts | {"a key is gone at its deadline": r.keys("k") == [] and not r.exists("k")}


def test_deadlines_are_exact(stock, monkeypatch):
    now = [1000.25]

    def advance(seconds):
        now[0] += seconds

    assert all(expiry_facts(embedded_client(clock=lambda: now[0]), advance).values())
    monkeypatch.setattr(time, "time", lambda: now[0])  # fakeredis has no clock of its own to set.
    assert not any(expiry_facts(stock, advance).values())


def test_an_entry_that_was_just_read_has_been_idle_for_0_ms(embedded, stock, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 1000.0)
    lines = ["XGROUP CREATE s g 0 MKSTREAM", "XADD s 1 f v", "XREADGROUP GROUP g me STREAMS s >"]
    lines.append("XPENDING s g IDLE 0 - + 9")
    assert last_reply(embedded, lines) == [["1-0", "me", 0, 1]]
    assert last_reply(stock, lines) == []


def test_time_follows_the_clock(monkeypatch):
    r = embedded_client(clock=lambda: 1000.25)
    assert r.time() == (1000, 250_000)
    monkeypatch.setattr(Expiry, "time", FakeSocket.time)  # Stock TIME ignores the database's time.
    assert r.time() != (1000, 250_000)


def function_calls(action):
    with cProfile.Profile() as profile:
        action()
    return pstats.Stats(profile).total_calls


@pytest.mark.parametrize("line", ["BITOP AND both a a", "BITCOUNT a 1 -2 BIT"])
def test_a_large_bitmap_is_not_read_byte_by_byte(embedded, stock, line):
    for r in (embedded, stock):
        r.setbit("a", 400_000, 1)
    assert function_calls(lambda: last_reply(embedded, [line])) < 5000
    assert function_calls(lambda: last_reply(stock, [line])) > 50_000


def test_bitfield_does_not_go_bit_by_bit(embedded, stock):
    line = "BITFIELD counters" + " INCRBY u32 #7 1" * 100
    calls = [function_calls(partial(last_reply, r, [line])) for r in (embedded, stock)]
    assert calls[0] * 2 < calls[1]
    assert embedded.get("counters") == stock.get("counters")


def test_a_long_command_is_not_copied_for_each_argument(embedded, stock, monkeypatch):
    sizes, extract_line = [], FakeSocket._extract_line

    def measured(self, buffer):
        sizes.append(len(buffer))
        return extract_line(self, buffer)

    monkeypatch.setattr(FakeSocket, "_extract_line", measured)
    assert embedded.sadd("s", *range(3000)) == 3000
    assert sum(sizes) == 0
    stock.sadd("s", *range(3000))
    assert sum(sizes) > 10_000_000


def test_python_runs_during_a_long_script(embedded, stock):
    """Python raises KeyboardInterrupt only while it runs."""

    def calls_during_a_loop(r):
        r.eval(LOOP, 0, 1)
        short, long = (function_calls(partial(r.eval, LOOP, 0, n)) for n in (1, 20_000_000))
        return long - short

    assert calls_during_a_loop(stock) == 0 < calls_during_a_loop(embedded)


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer signal")
def test_an_interrupt_ends_a_script_even_inside_pcall(embedded):
    embedded.eval("return 1", 0)
    previous = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.05)
        with pytest.raises(KeyboardInterrupt):
            embedded.eval("while true do pcall(function() while true do end end) end", 0)
    finally:
        signal.signal(signal.SIGVTALRM, previous)
    assert embedded.eval("return 1", 0) == 1
