"""The traffic buttons of lesson 8."""

import re

import pytest
from flask import Flask, request

from helpers.lab.widgets.paths import send_requests


@pytest.fixture
def panel(embedded):
    app = Flask("site")
    app.add_url_rule("/shop", "shop", lambda: "hats")

    @app.before_request
    def count():
        embedded.zincrby("urls", 1, request.full_path)
        embedded.zincrby("paths", 1, request.path)

    return send_requests(embedded, app, {"URL": "urls", "<i>Path": "paths"})


def press(panel, label):
    next(control for control in panel.controls if control.description == label).click()
    return " ".join(re.sub(r"<[^>]*>", " ", panel.view.value).split())


def test_each_press_sends_new_addresses_through_the_app(panel):
    press(panel, "An advert")
    shown = press(panel, "An advert")
    assert "ending with /shop?click=40. Replies: 20 with status 200." in shown
    assert "URL: 40 kept" in shown
    assert shown.endswith("Path: 1 kept Member Hits /shop 40")


def test_a_typed_path_needs_no_slash_and_stays_text(panel, embedded):
    panel.controls[-2].value = "<script>"
    assert "20 with status 404" in press(panel, "Send")
    assert embedded.zscore("paths", "/<script>") == 20
    assert "/&lt;script&gt;" in panel.view.value
    assert "<script>" not in panel.view.value
    assert "<i>" not in panel.view.value
