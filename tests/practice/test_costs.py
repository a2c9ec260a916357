"""What the judge sees inside Redis, and how it serves SCAN. Each test runs on both backends."""

import pytest

from helpers.practice._judge import Server, cost_of

EVERYTHING = "return #redis.call('ZRANGE', 'board', 0, -1)"
LIBRARY = f"#!lua name=lib\nredis.register_function('count', function() {EVERYTHING} end)"


@pytest.fixture
def server(either):
    server = Server(either._port())
    server.reset()
    yield server
    server.close()


@pytest.fixture
def send(server):
    def send(*words):
        return server.execute("client", [w if type(w) is bytes else str(w).encode() for w in words])

    send("ZADD", "board", *[word for n in range(30) for word in (n, f"p{n}")])
    return send


def test_a_script_costs_what_it_calls_however_it_is_sent(server, send):
    sha = send("SCRIPT", "LOAD", EVERYTHING)
    send("FUNCTION", "LOAD", LIBRARY)
    for words in [
        ("EVAL", EVERYTHING),
        ("EVAL_RO", "#!lua flags=no-writes\n" + EVERYTHING + " -- a comment"),
        ("EVALSHA", sha),
        ("FCALL", "count"),
    ]:
        assert send(*words, 0) == 30
        assert cost_of(server.executed).values == 30
        send("MULTI")
        send(*words, 0)
        assert send("EXEC") == [30]
        assert cost_of(server.executed).values == 30


def test_what_a_script_passes_on_is_counted_once(server, send):
    send("EVAL", "redis.call('SET', 'a', 1) return redis.call('ZRANGE', 'board', 0, 4)", 0)
    cost = cost_of(server.executed)
    assert (cost.commands, cost.values) == (2, 6)


def test_an_offset_counts_as_rows_walked(server, send):
    words = ["ZRANGE", "board", "-inf", "+inf", "BYSCORE", "LIMIT", 25, 2]
    for prefix in [[], ["EVAL", "return redis.call(unpack(ARGV))", 0]]:
        assert send(*prefix, *words) == [b"p25", b"p26"]
        assert cost_of(server.executed).values == 27


@pytest.mark.parametrize("body", ["", "return false", "return {1, {2}, nil, 3}", "return 2.9"])
def test_a_scripts_reply_is_not_changed(server, send, body):
    assert send("EVAL", body, 0) == server._compiler.execute([b"EVAL", body.encode(), b"0"])


def pages(send, *command, options=()):
    cursor, found = b"0", []
    while not found or cursor != b"0":
        cursor, page = send(*command, cursor, *options)
        found.append(page)
    return found


@pytest.mark.parametrize("count", [1, 2, 10, 11, 25])
@pytest.mark.parametrize("prefix", [(), ("EVAL", "return redis.call(unpack(ARGV))", 0)])
def test_every_scan_has_an_empty_page_and_a_repeat(send, count, prefix):
    keys = {b"k%d" % n for n in range(count)}
    send("MSET", *[word for key in keys for word in (key, 1)])
    send("SADD", "set", *keys)
    for command in [("SCAN",), ("SSCAN", "set")]:
        found = pages(send, *prefix, *command, options=("MATCH", "k*", "COUNT", 1000))
        assert found[1] == []
        assert count < 3 or set().union(*found[1:]) != keys
        assert set().union(*found) == keys
        assert sum(map(len, found)) > count
        assert count == 1 or set().union(*found[:-1]) != keys


def test_a_scan_finds_every_key_while_they_are_deleted(send):
    send("MSET", *[word for n in range(35) for word in (n, 1)])

    def deleting(*words):
        cursor, page = send(*words)
        send("DEL", "absent", *page)
        return cursor, page

    pages(deleting, "SCAN", options=("TYPE", "string"))
    assert send("KEYS", "*") == [b"board"]


def test_a_scan_keeps_each_score_with_its_member_and_order_is_the_same_everywhere(send):
    flat = [word for page in pages(send, "ZSCAN", "board") for word in page]
    assert dict(zip(flat[::2], map(float, flat[1::2]), strict=True)) == {
        b"p%d" % n: n for n in range(30)
    }
    send("MSET", "ada", 1, "bo", 1, "cy", 1)
    assert send("KEYS", "*") == [b"bo", b"cy", b"ada", b"board"]
