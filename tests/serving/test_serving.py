import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import redis

from helpers._backends import embedded_client, wait_until
from helpers.lab import Clock, web
from helpers.serving import Board, BoardCache, ServerPerWindow, Unavailable, create_app
from helpers.trending import Entry, Share, Trending
from tests.support.nginx import CACHING, nginx_cache
from tests.support.programs import need_program


class Watched(Trending):
    """Real boards whose reads can be counted, held up or made to fail."""

    def __init__(self, r):
        self.clock = Clock()
        super().__init__(r, "news", clock=self.clock)
        self.reads, self.is_down, self.gate = [], False, threading.Event()
        self.gate.set()

    def top(self, window, n=10):
        self.reads.append(window)
        assert self.gate.wait(30)
        if self.is_down:
            raise redis.ConnectionError("down")
        return super().top(window, n)

    def share(self, id_, article="otters"):
        self.record([Share(id_, article, self.clock())])


@pytest.fixture
def shares(embedded):
    watched = Watched(embedded)
    watched.share("s1")
    return watched


@pytest.fixture
def cache(shares):
    return BoardCache(shares, clock=shares.clock)


def test_each_window_has_its_own_period(shares, cache):
    for _ in range(120):
        for window in shares.windows:
            cache.get(window)
        shares.clock.advance(1)
    assert [shares.reads.count(window) for window in shares.windows] == [24, 12, 2]


def test_a_copy_is_kept_for_exactly_its_period(shares, cache):
    cache.get(300).entries.clear()
    shares.share("s2")
    shares.clock.advance(4.75)
    assert cache.get(300) == Board([Entry("otters", 1, 1)], 4.75, 0.25)
    shares.clock.advance(0.25)
    assert cache.get(300) == Board([Entry("otters", 2, 1)], 0, 5)


def test_while_one_reader_refreshes_the_others_get_the_old_copy(shares, cache):
    cache.get(300)
    shares.share("s2")
    shares.clock.advance(5)
    shares.gate.clear()
    with ThreadPoolExecutor(20) as pool:
        readers = [pool.submit(cache.get, 300) for _ in range(20)]
        wait_until(lambda: sum(reader.done() for reader in readers) == 19, "19 readers", 10)
        shares.gate.set()
    assert sorted(reader.result().entries[0].score for reader in readers) == [1] * 19 + [2]
    assert shares.reads == [300, 300]


def test_with_no_copy_all_readers_share_one_read(shares, cache):
    shares.gate.clear()
    with ThreadPoolExecutor(20) as pool:
        readers = [pool.submit(cache.get, 300) for _ in range(20)]
        wait_until(lambda: all(reader.running() for reader in readers), "the readers", 10)
        shares.gate.set()
    assert [reader.result().entries[0].score for reader in readers] == [1] * 20
    assert shares.reads == [300]


def test_while_redis_is_down_the_last_copy_serves_and_redis_is_spared(shares, cache):
    cache.get(300)
    shares.share("s2")
    shares.is_down = True
    shares.clock.advance(30)
    assert [cache.get(300) for _ in range(5)] == [Board([Entry("otters", 1, 1)], 30, 0)] * 5
    assert len(shares.reads) == 2
    with pytest.raises(Unavailable):
        cache.get(3600)
    reply = create_app(cache).test_client().get("/trending/3600")
    assert (reply.status_code, reply.headers["cache-control"]) == (503, "no-store")
    shares.is_down = False
    shares.clock.advance(1)
    assert cache.get(300).entries[0].score == cache.get(3600).entries[0].score == 2


def test_cache_control_and_etag_over_http(shares, cache):
    with web.serve(create_app(cache)) as url:
        first = web.get(f"{url}/trending/300")
        top = [{"rank": 1, "article": "otters", "shares": 1}]
        assert first.json() == {"window": 300, "top": top}
        assert first.headers["cache-control"] == "public, max-age=5"
        assert web.get(f"{url}/trending/86400").headers["cache-control"] == "public, max-age=60"

        def again_after(seconds):
            shares.clock.advance(seconds)
            reply = web.get(f"{url}/trending/300", {"If-None-Match": first.headers["etag"]})
            return reply.status, reply.headers["cache-control"], bool(reply.text)

        assert again_after(3.5) == (304, "public, max-age=2", False)
        assert again_after(1.5) == (304, "public, max-age=5", False)  # refreshed, but the same
        shares.share("s2")
        assert again_after(5) == (200, "public, max-age=5", True)
        assert [web.get(f"{url}/trending/{w}").status for w in (0, 7, "day")] == [404] * 3


@pytest.mark.parametrize("periods", [{}, {60: 5}, {300: 0}, {300: "5"}, [5, 10, 60]])
def test_bad_periods_are_named(shares, periods):
    with pytest.raises((ValueError, TypeError), match="periods"):
        BoardCache(shares, periods)


@pytest.mark.parametrize(
    ("method", "path", "headers", "status"),
    [
        ("GET", "/trending/300", {"If-Match": '"another"'}, 412),
        ("GET", "/trending/soon", {}, 404),
        ("POST", "/trending/300", {}, 405),
    ],
)
def test_no_error_may_be_cached(cache, method, path, headers, status):
    response = create_app(cache).test_client().open(path, method=method, headers=headers)
    assert (response.status_code, response.headers["Cache-Control"]) == (status, "no-store")


def test_an_unusual_window_needs_a_period(embedded):
    with pytest.raises(ValueError, match="the window 60 has no default"):
        BoardCache(Trending(embedded, "news", windows=(60, 300)))


def test_nginx_answers_repeats_itself_and_refreshes_on_time(pytestconfig, shares):
    program = need_program(pytestconfig, "nginx")
    app, reached = create_app(BoardCache(shares, {300: 2, 86400: 600})), []
    app.before_request(lambda: reached.append(time.time()))
    with web.serve(app) as app_url, nginx_cache(program, app_url) as url:
        replies = [web.get(f"{url}/trending/86400?visit={i}") for i in range(50)]
        assert [reply.headers["x-cache"] for reply in replies] == ["MISS"] + ["HIT"] * 49
        unchanged = {"If-None-Match": replies[0].headers["etag"]}
        assert web.get(f"{url}/trending/86400", unchanged).status == 304
        assert len(reached) == 1

        web.get(f"{url}/trending/300")
        stored_by = time.time()
        shares.share("s2")
        while True:
            asked_at, reply = time.time(), web.get(f"{url}/trending/300")
            if reply.headers["x-cache"] != "HIT":
                break
            # nginx counts in whole seconds, so it may keep a copy for up to one more.
            assert asked_at < stored_by + 2 + 1
            time.sleep(0.05)
        assert reply.json()["top"][0]["shares"] == 2
        assert len(reached) == 3
        assert reached[2] - reached[1] >= 1.99


def test_the_docs_show_the_nginx_settings_that_are_tested():
    page = (Path(__file__).parents[2] / "docs" / "pipeline.md").read_text(encoding="utf-8")
    assert all(line in page for line in CACHING.splitlines())


def test_a_server_per_window_agrees_with_one_server_after_a_failed_write(embedded):
    clock = Clock()
    one = Trending(embedded, "news", clock=clock)
    servers = {window: embedded_client() for window in (86400, 300, 3600)}
    parts = [Trending(r, f"news-{w}", [w], clock) for w, r in servers.items()]
    split = ServerPerWindow(parts)
    ages = [0, 10, 400, 4000, 90_000, -900]
    batch = [Share(f"s{i}", f"a{i % 2}", clock() - age) for i, age in enumerate(ages)]

    parts[1].record(batch)  # As if the other servers had been down at the first try.
    assert split.record(iter(batch)) == one.record(batch)
    assert split.retract(batch[2]) == one.retract(batch[2]) == [3600, 86400]
    for window, r in servers.items():
        assert BoardCache(split).get(window).entries == one.top(window)
        assert split.count(window, "a1") == one.count(window, "a1")
        assert [key.split(":")[-2] for key in r.keys("*:totals")] == [str(window)]


@pytest.mark.parametrize("parts", [[], [("a", 300), ("b", 300)], [("a", 300), ("a", 3600)]])
def test_parts_that_would_miscount_are_refused(embedded, parts):
    with pytest.raises(ValueError, match="parts must"):
        ServerPerWindow(Trending(embedded, name, [window]) for name, window in parts)


def test_a_clock_that_steps_back_does_not_freeze_the_copy(shares):
    now = 5000
    cache = BoardCache(shares, clock=lambda: now)
    cache.get(300)
    shares.share("s2")
    now = 1000
    assert [cache.get(300), cache.get(300)] == [Board([Entry("otters", 2, 1)], 0, 5)] * 2
    assert shares.reads == [300, 300]


def test_the_wrong_kind_of_part_is_named(shares, embedded):
    for named, call in [
        ("shares", lambda: BoardCache(embedded)),
        ("cache", lambda: create_app(shares)),
        ("parts", lambda: ServerPerWindow(shares)),
        ("parts", lambda: ServerPerWindow({300: shares})),
    ]:
        with pytest.raises(TypeError, match=f"{named} must"):
            call()
