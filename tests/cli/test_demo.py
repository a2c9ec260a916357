import socket
import time

import pytest
from click.testing import CliRunner

from helpers._backends import LOOPBACK, wait_until
from helpers.cli import main
from helpers.cli._demo.page import PERIODS, demo_app
from helpers.cli._demo.pipeline import Pipeline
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


def test_a_port_in_use_is_a_short_error():
    with socket.create_server((LOOPBACK, 0)) as taken:
        port = str(taken.getsockname()[1])
        result = CliRunner().invoke(main, ["demo", "--no-browser", "--port", port])
    assert result.exit_code == 1
    assert f"cannot listen on port {port}" in result.output


@pytest.mark.thorough
def test_the_page_is_live_and_names_stay_text(pytestconfig, monkeypatch):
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
