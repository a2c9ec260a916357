"""The web app of ``project play``: the page, the game's latest state, and the buttons."""

import time
from contextlib import suppress
from typing import Any

from flask import Flask, Response, abort, render_template, request

from helpers._backends import LOOPBACK
from helpers.cli._pages import TEMPLATES
from helpers.project import STAGES, Checker

_STALE_SECONDS = 10


class PlayPage:
    def __init__(self, checker: Checker) -> None:
        self._checker, self._received_at = checker, 0.0
        self.state: dict[str, Any] = {}
        self.app = Flask(__name__, static_folder=None, template_folder=TEMPLATES)
        self.app.config["TRUSTED_HOSTS"] = [LOOPBACK, "localhost"]
        self.app.get("/")(self._page)
        self.app.get("/state")(self._state)
        self.app.post("/<any(kill, cut, burst):button>")(self._press)

    def update(self) -> None:
        with suppress(TimeoutError):
            self.state, self._received_at = self._checker.game_state(), time.monotonic()

    def _page(self) -> Response:
        page = render_template("play.html", stages={stage.number: stage for stage in STAGES})
        return Response(page, headers={"X-Frame-Options": "DENY"})

    def _state(self) -> dict[str, Any]:
        if time.monotonic() > self._received_at + _STALE_SECONDS:
            abort(503)
        return self.state

    def _press(self, button: str) -> dict[str, Any]:
        # A browser lets another site send neither JSON nor this origin.
        if not request.is_json or request.origin not in (None, f"http://{request.host}"):
            abort(403)
        self._checker.play(button)
        return {}
