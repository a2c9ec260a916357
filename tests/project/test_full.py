"""The checker's full Redis refuses what a real Redis 7.0 refuses at its memory limit."""

import pytest

from helpers._backends import Error, LocalServer, RealDatabase, start_local
from helpers.practice._judge import Server
from helpers.project._checker.full import FullSession
from tests.support.programs import need_server

SET, DELETE = "redis.call('SET', 'a', 1)", "redis.call('DEL', 'b')"
SCRIPTS = [
    SET,
    DELETE,
    f"{DELETE} {SET}",
    f"redis.call('PFCOUNT', 'b') {SET}",
    f"redis.pcall('SET', 'a', 1) {SET}",
    "#!lua\nreturn 1",
    f"#!lua\n{DELETE}",
    "#!lua flags=no-writes\nreturn 1",
    f"#!lua flags=allow-oom\n{SET}",
]
LINES = (
    "PING; GET a; SET a 1; zincrby z 1 m; ZREM z m; DEL a; EXPIRE a 1; BITOP OR a b; PFCOUNT a; "
    "PFMERGE a b; ZUNION 1 z; ZUNIONSTORE y 1 z; WATCH a; MULTI; GET a; EXEC; GET a; "
    "MULTI; SET a 1; DISCARD; MULTI; EXEC"
)
COMMANDS = [line.encode().split() for line in LINES.split("; ")]
COMMANDS += [[b"EVAL", script.encode(), b"0"] for script in SCRIPTS]


def errors(session):
    replies = map(session.execute, COMMANDS)
    return [reply.text.split()[0] if isinstance(reply, Error) else None for reply in replies]


def test_it_refuses_what_a_real_server_refuses(pytestconfig):
    need_server(pytestconfig)
    server = Server(None)
    imitated = errors(server.session(FullSession(server.plain_session(), lambda: True)))
    with start_local(LocalServer, "COURSE_REDIS") as real, real.client() as r:
        if not r.info()["redis_version"].startswith("7.0."):
            pytest.skip("newer servers allow reads inside MULTI")
        session = RealDatabase(f"redis://127.0.0.1:{real.port}/0", private=True).session()
        r.config_set("maxmemory", 1)
        assert imitated == errors(session)
        session.close()
    assert {"OOM", "EXECABORT", None} == set(imitated)
