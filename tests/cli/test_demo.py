import re
import socket
import time
from collections import Counter

import pytest
from click.testing import CliRunner

from helpers._backends import LOOPBACK, wait_until
from helpers.cli import main
from helpers.cli._demo.page import PERIODS, demo_app
from helpers.cli._demo.pipeline import Pipeline
from helpers.cli._demo.traffic import Traffic
from helpers.lab import web
from helpers.trending import Share
from tests.browser.driver import need_browser
from tests.support.demo import run_demo
from tests.support.programs import need_server


def test_it_runs_with_nothing_installed_and_stops_on_ctrl_c():
    assert "Queue: a Redis Stream\nRedis: embedded" in run_demo()


@pytest.mark.thorough
def test_on_the_mock_and_a_local_cluster(pytestconfig):
    need_server(pytestconfig)
    pytest.importorskip("confluent_kafka")
    said = run_demo("--kafka", "mock", "--cluster", "local", "--consumers", "1")
    assert "Queue: mock" in said
    assert "Redis: local" in said


@pytest.mark.parametrize("start", [1_772_409_600, 1_800_000_007])
def test_each_board_has_its_own_leader_while_it_runs(start):
    traffic, rate = Traffic(), 20
    shares = traffic.earlier(rate, start)
    for now in range(start + 5, start + 1801, 5):
        shares += traffic.now(5 * rate, now)
        if now - start in (10, 60, 300, 900, 1800):
            boards = [Counter(s.article for s in shares if s.at > now - w) for w in PERIODS]
            assert len({board.most_common(1)[0][0] for board in boards}) == 3


def test_a_port_in_use_is_a_short_error():
    with socket.create_server((LOOPBACK, 0)) as taken:
        port = str(taken.getsockname()[1])
        result = CliRunner().invoke(main, ["demo", "--no-browser", "--port", port])
    assert result.exit_code == 1
    assert f"cannot listen on port {port}" in result.output


@pytest.mark.thorough
def test_the_page_is_live_keeps_names_as_text_and_says_when_it_is_stale(pytestconfig, monkeypatch):
    chromium = need_browser(pytestconfig)
    from playwright.sync_api import expect, sync_playwright

    monkeypatch.setitem(PERIODS, 300, 0.5)
    name, statuses = "<b>bold</b> & {{ 7 * 7 }}", set()

    def noting_statuses(app):
        app.after_request(lambda response: statuses.add(response.status_code) or response)
        return app

    with (
        Pipeline(None, None, rate=5, consumers=1, shards=2) as pipeline,
        web.serve(noting_statuses(demo_app(pipeline))) as url,
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=chromium) as browser,
    ):
        page = browser.new_page()
        page.goto(url)
        expect(page.locator("[data-window='86400'] tbody tr")).to_have_count(10, timeout=30_000)
        pipeline.shares.record([Share(f"x{i}", name, time.time()) for i in range(500)])
        leader = page.locator("[data-window='300'] tbody tr").first.locator("td")
        expect(leader).to_have_text(["1", name, "500"], timeout=30_000)
        assert page.locator("tbody b").count() == 0
        wait_until(lambda: 304 in statuses, "the browser to send an ETag")

        alert, board = page.get_by_role("alert"), page.locator("[data-window='300']")
        hung = []
        page.route("**/*", lambda route: hung.append(route))
        expect(alert).to_contain_text("does not answer", timeout=30_000)
        expect(board.get_by_text("Stale")).to_be_visible()
        expect(board.locator(".age")).to_have_text(
            re.compile(r"last ([5-9]|\d\d+) s"), timeout=30_000
        )
        page.unroute_all(behavior="ignoreErrors")
        expect(board.get_by_text("Stale")).to_be_hidden(timeout=30_000)
        expect(alert).to_be_hidden()
