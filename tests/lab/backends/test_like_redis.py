"""The embedded server beside Redis 7.0: seeded commands and scripts must get the same replies."""

import json
import random
import re
from pathlib import Path

import pytest

from helpers._backends import EmbeddedServer, Error, RealDatabase
from helpers._backends.embedded._catalogue import COMMANDS
from helpers.lab._magic._transcript import split
from tests.support.redis_commands import PATTERNS, commands
from tests.support.twins import Difference, Twins

SCRIPTS = Path(__file__).with_name("scripts.txt").read_text(encoding="utf-8").splitlines()


@pytest.fixture
def real_session(shared_server):
    database = RealDatabase(shared_server("redis").url, private=True)
    if " 7.0." not in database.server_name:
        pytest.skip(f"the reference is Redis 7.0, and this is {database.server_name}")
    session = database.session()
    yield session
    for line in ["DISCARD", "CONFIG SET maxmemory 0 maxmemory-policy noeviction", "FUNCTION FLUSH"]:
        session.execute(line.encode().split())
    session.close()
    database.close()


@pytest.fixture
def same(real_session):
    twins = Twins(real_session)
    start_afresh(twins)
    return twins


def start_afresh(same):
    for line in [
        "FLUSHALL",
        " SET text v",
        " RPUSH list v",
        " ZADD z 0.1 a",
        " HSET h f 1",
        " SADD t m",
    ]:
        same(*line.split())


def assert_all_same(same, commands):
    differences = []
    for command in commands:
        try:
            same(*command)
        except Difference as difference:
            differences.append(str(difference))
    assert not differences, "\n".join(differences)


def lines(text):
    return [split(line.strip()) for line in text.strip().replace("\n", "; ").split("; ")]


@pytest.mark.parametrize("rounds", [3, pytest.param(15, marks=pytest.mark.thorough)])
@pytest.mark.parametrize("family", PATTERNS)
def test_replies_contents_and_what_watch_sees(same, family, rounds):
    replies = []
    for seed in range(rounds):
        start_afresh(same)
        for command in commands(random.Random(f"{family} {rounds} {seed}"), family, 60):
            replies.append(same.watched(*command))
        same.compare_contents()
    assert 0 < sum(isinstance(reply, Error) for reply in replies) < len(replies) / 2


def test_the_table_of_commands_is_redis_s(real_session):
    listed = [one for top in real_session.execute([b"COMMAND"]) for one in [top, *top[9]]]
    kept = {"write", "denyoom", "noscript", "no_multi"}
    expected = {one[0]: (one[1], {flag.text for flag in one[2]} & kept) for one in listed}
    assert {name: (one.arity, one.flags) for name, one in COMMANDS.items()} == expected


@pytest.mark.parametrize("maxmemory", [0, 1])
@pytest.mark.parametrize("how", ["EVAL", "EVAL_RO"])
def test_scripts(same, how, maxmemory):
    same("CONFIG", "SET", "maxmemory", maxmemory)
    sources = (line.replace(" ⏎", "\n") for line in SCRIPTS)
    assert_all_same(same, ([how, source, 1, "key", b"\xff\0"] for source in sources))


def any_value(dice, depth=0):
    simple = [dice.randint(-300, 300), dice.uniform(-1, 1) * 10 ** dice.randint(-9, 20), True]
    simple += [dice.choice([-1, 1]) * 2 ** dice.randrange(62), 'é/"\n' * dice.randrange(12), None]
    size = dice.choice([0, 1, 3, 17]) if depth < 2 else 0
    if size and dice.random() < 0.5:
        return [any_value(dice, depth + 1) for _ in range(size)]
    if size and dice.random() < 0.5:
        return {f"k{dice.randrange(99)}": any_value(dice, depth + 1) for _ in range(size)}
    return dice.choice(simple)


def library_calls(dice):
    text = json.dumps(any_value(dice))
    yield "return cjson.encode(cjson.decode(ARGV[1]))", text
    yield "return cmsgpack.pack(cjson.decode(ARGV[1]))", text
    yield "return cjson.encode({cmsgpack.unpack(cmsgpack.pack(cjson.decode(ARGV[1])))})", text
    at = dice.randrange(len(text))
    spoilt = text[:at] + dice.choice(["", *'"\\,:]}x-.e0']) + text[at + 1 :]
    if not re.search(r"-0[^.]", spoilt):  # A known difference: cjson writes -0 as 0.
        yield "return cjson.encode(cjson.decode(ARGV[1]))", spoilt
    a, b = (dice.choice([dice.randint(-40, 40), dice.uniform(-2, 2) * 2**32]) for _ in "ab")
    name = dice.choice(
        [
            "band",
            "bor",
            "bxor",
            "lshift",
            "rshift",
            "arshift",
            "rol",
            "ror",
            "bswap",
            "bnot",
            "tobit",
            "tohex",
        ]
    )
    yield "return bit[ARGV[1]](ARGV[2], ARGV[3])", name, a, b
    fields = dice.choices([*"bBhHiIlLfd", "i3", "I5"], k=2)
    layout = dice.choice(["<", ">", "!", ">!2"]) + "".join(fields)
    script = "local s = struct.pack(unpack(ARGV)) return {s, struct.unpack(ARGV[1], s)}"
    yield script, layout, a, b


def test_lua_s_libraries_on_seeded_values(same):
    dice = random.Random(1)
    calls = (call for _ in range(200) for call in library_calls(dice))
    assert_all_same(same, (["EVAL", script, 0, *args] for script, *args in calls))


LIBRARY = """#!lua name=shop
local function add(keys, args) return redis.call('INCRBY', keys[1], args[1]) end
redis.register_function('add', add)
redis.register_function{function_name='urgent', callback=add, flags={'allow-oom'}}
redis.register_function{function_name='look', flags={'no-writes'}, callback=function(keys)
  return {redis.call('GET', keys[1]), bit.bor(1, 2), cjson.encode(keys)} end}
redis.register_function('slip', function() return KEYS[1] end)"""
BAD_LIBRARIES = [
    "return 1",
    "#!lua\nreturn 1",
    "#!js name=a\nreturn 1",
    "#!lua name=a-b\nreturn 1",
    "#!lua name=a x=1\nreturn 1",
    *(
        f"#!lua name=a\n{body}"
        for body in [
            "return 1",
            "return +",
            "redis.call('PING')",
            "local n = math.pi",
            "function f() end",
            "redis.register_function('add', function() end)",
            "redis.register_function('f')",
            "redis.register_function('f', 1)",
            "redis.register_function('a b', function() end)",
            "redis.register_function{function_name='f'}",
            "redis.register_function{function_name='f', callback=function() end, flags={'x'}}",
            "for i = 1, 2 do redis.register_function('f', function() end) end",
        ]
    ),
]


def test_functions(same):
    calls = lines("""
        FCALL add 1 n 5; FCALL ADD 1 n x; FCALL_RO add 1 n 1; FCALL_RO look 1 n; FCALL slip 0
        FCALL nope 0; FCALL add x; FCALL add 2 n; FCALL add -1; FUNCTION STATS
        CONFIG SET maxmemory 1; FCALL add 1 n 1; FCALL urgent 1 n 1; FCALL look 1 n
        CONFIG SET maxmemory 0; FLUSHALL; FCALL look 1 n; FUNCTION DELETE nope
        FUNCTION DELETE shop; FCALL add 1 n 1; FUNCTION LIST
    """)
    loads = [["FUNCTION", "LOAD", code] for code in [LIBRARY, LIBRARY, *BAD_LIBRARIES]]
    assert_all_same(same, [*loads, ["FUNCTION", "LOAD", "REPLACE", LIBRARY], *calls])


def test_the_script_cache(same):
    sha = same("SCRIPT", "LOAD", "return ARGV[1]").decode()
    calls = f"""
        EVALSHA {sha} 0 a; EVALSHA_RO {sha.upper()} 0 b; EVALSHA {sha} 2 a; EVALSHA {sha} -1
        EVALSHA {sha} x; EVALSHA short 0; SCRIPT EXISTS {sha} no; SCRIPT LOAD "return +"
        SCRIPT FLUSH NOW; SCRIPT FLUSH; EVALSHA {sha} 0; SCRIPT KILL; SCRIPT NOPE; SCRIPT
        MULTI; EVAL "return redis.call('INCR', 'text')" 0; EVAL "return 1" 0; EXEC
    """
    assert_all_same(same, lines(calls))


def test_a_full_server(same):
    calls = """
        SET brief v EX 9000; CONFIG SET maxmemory 1kb; CONFIG GET maxmemory; SET k v; GET text
        ZADD z 1 a; ZREM z a; EXPIRE text 9000; PFCOUNT absent; MULTI; GET text; EXEC
        CONFIG SET maxmemory x; CONFIG SET maxmemory-policy x
        CONFIG SET maxmemory-policy volatile-lru; SET k v; KEYS *
        CONFIG SET maxmemory-policy allkeys-lru; SET k v; KEYS *; CONFIG SET maxmemory 0; SET k v
    """
    assert_all_same(same, lines(calls))


def test_collections_too_large_for_redis_s_compact_forms(same):
    for n in range(1, 351):
        same("XADD", "x", "MAXLEN", "~", 120, n, "f", n)
        same("ZINCRBY", "big", n / 7, n * n % 173)
    calls = """
        XLEN x; XTRIM x MINID ~ 320; XRANGE x - + COUNT 1; ZRANGE big 0 -1 WITHSCORES
        ZUNIONSTORE sum 3 big z big WEIGHTS 0.1 1 0.7; ZRANGE sum 0 -1 REV WITHSCORES
        SADD numbers 10 -1 2; EVAL "return redis.call('SMEMBERS', 'numbers')" 0
        INCRBYFLOAT f 1e30; INCRBYFLOAT f inf; HINCRBYFLOAT h f inf; INCRBYFLOAT g 1e99999
        HEXPIRE h 1 FIELDS 1 f; ZRANK z a WITHSCORE; WAIT 0 0; COPY x y; XLEN y
    """
    assert_all_same(same, lines(calls))


@pytest.mark.parametrize(
    "line",
    [
        "INFO",
        "OBJECT ENCODING k",
        "MEMORY USAGE k",
        "CONFIG SET maxmemory 3mb",
        "CONFIG SET appendonly yes",
        "SETBIT k 4000000000 1",
        "FUNCTION DUMP",
        """EVAL "return redis.pcall('INFO')" 0""",
    ],
)
def test_a_limit_is_named_as_the_stand_in_s(line):
    server = EmbeddedServer()
    assert "a limit of the embedded stand-in" in server.session().execute(split(line)).text
    assert server.limit_met


def test_a_watched_key_that_expires_has_changed():
    now = [0]
    session = EmbeddedServer(lambda: now[0]).session()
    for wait, reply in [(59, []), (60, None)]:
        for command in lines("SET k v EX 60; WATCH k; MULTI"):
            session.execute(command)
        now[0] += wait
        assert session.execute([b"EXEC"]) == reply


def test_an_interrupt_ends_a_script_that_catches_everything(monkeypatch):
    def interrupt():
        raise KeyboardInterrupt

    monkeypatch.setattr("helpers._backends.embedded._lua._runtime._let_signals_in", interrupt)
    r = EmbeddedServer().client()
    with pytest.raises(KeyboardInterrupt):
        r.eval("while true do pcall(function() while true do end end) end", 0)
    assert r.eval("return 1", 0) == 1
