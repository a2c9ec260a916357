import subprocess
import sys

import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from helpers.lab import _connect, connect
from helpers.lab._magic import _console
from helpers.lab._magic._transcript import command_lines
from tests.support.programs import need_program


def run(cell):
    return _connect._current.console.run(cell)


COMMANDS = r"""PING
SET k OK
GET k
TYPE k
GET absent
INCR k
SET "a b" "tab\t quote\" slash\\ \x00\xff é \q\x4"
GET "a b"
ECHO 'it\'s \n "raw"'
ECHO pre"fix ed"
ECHO ""
ECHO "open
ECHO "a"b
ECHO 'a\'
nope a b
get
ZADD z 1 a 2 b 3 c 4.5 d 5 e 6 f
ZRANGE z 0 -1 REV WITHSCORES
ZRANGE z 9 9
ZMSCORE z a absent
LPUSH z x
BITFIELD bits SET u8 #1 200 GET u8 #1
MULTI
ZINCRBY z 2 a
INCR z
ZRANGE z 0 -1 WITHSCORES
SET t 1 EX 60
TTL t
EXEC
MULTI
GET
EXEC
EVAL "return {1,2,3,4,5,6,7,8,9,{'a',{},{false,{ok='fine'}}}}" 0
PFADD h a b
GET h
BLPOP nothing 0.01
DBSIZE
FLUSHDB"""


@pytest.fixture(scope="module")
def redis_cli_output(pytestconfig, shared_server):
    server = shared_server("redis")
    server.client().flushall()
    cli = [need_program(pytestconfig, "redis-cli"), "--no-raw", "-p", str(server.port)]
    done = subprocess.run(cli, input=COMMANDS, capture_output=True, encoding="utf-8", check=True)
    return done.stdout


def test_prints_what_redis_cli_prints(redis_cli_output, every_backend):
    connect()
    assert "".join(map(run, COMMANDS.split("\n"))) == redis_cli_output


def test_scores_and_order_are_the_same_everywhere(every_backend):
    connect()
    run("MSET b 1 c 1 a 1\nMULTI\nZINCRBY z 0.1 m\nKEYS ?")
    assert run("EXEC") == '1) "0.1"\n2) 1) "a"\n   2) "b"\n   3) "c"\n   4) "z"\n'


def test_output_can_be_pasted_back(use):
    connect()
    cell = "SET k 1\nTYPE k\nMULTI\nMGET k no\nnope\nDISCARD"
    printed = run(cell)
    assert printed.startswith("> SET k 1\nOK\n> TYPE k\nstring\n")
    assert run(printed) == printed


def test_transcript_gives_up_its_commands():
    transcript = """
        $ redis-cli
        # A comment
        127.0.0.1:6379> MULTI
        OK
        127.0.0.1:6379[2](TX)> type k
        set
        redis> get a>b
        "x"
        redis 127.0.0.1:6379> KEYS *
         1) "a"
            2) "b"
        // Another
        (TX)> exec
        (empty array)
        [::1]:6379>ping
        PONG
        >
        > # Nothing
        ECHO > mine
    """
    expected = ["MULTI", "type k", "get a>b", "KEYS *", "exec", "ping", "ECHO > mine"]
    assert command_lines(transcript) == expected


def test_remark_after_a_command(use):
    connect()
    assert run('ECHO "a # b"   # says it back') == '"a # b"\n'


def test_nothing_waits_for_ever(every_backend, monkeypatch):
    monkeypatch.setattr(_console, "LONGEST_WAIT", 0.01)
    connect()
    for line in ["BLPOP k 0", "BZMPOP 9999 1 k MIN", "XREAD BLOCK 0 STREAMS s $"]:
        assert "waits for 0.01 seconds at most" in run(line)
    for line in ["SUBSCRIBE news", "monitor", "HELLO 3", "CLIENT REPLY OFF"]:
        assert run(line).startswith("(error)")
    assert run("PING") == "PONG\n"


@pytest.fixture
def shell(tmp_path):
    config = Config({"HistoryManager": {"enabled": False}})
    main = sys.modules["__main__"]
    yield InteractiveShell.instance(config=config, ipython_dir=str(tmp_path))
    InteractiveShell.clear_instance()
    sys.modules["__main__"] = main


def test_in_ipython(use, shell, capsys):
    shell.run_cell("from helpers.lab import connect; r = connect(); tag = 'expanded'")
    shell.run_cell("%%redis\nMULTI")
    shell.run_cell("r = connect()")
    shell.run_cell("%redis SET {tag} $tag")
    shell.run_cell("%%redis\nredis> GET {tag}")
    assert capsys.readouterr().out == 'OK\nOK\n"$tag"\n'
    use("nonsense")
    shell.run_cell("connect()")
    (line,) = capsys.readouterr().out.splitlines()
    assert line.startswith("BackendError: COURSE_REDIS must be")
