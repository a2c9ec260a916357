"""The demo's web app: the cached endpoint, and a page that reads it."""

from pathlib import Path

from flask import Flask, Response, jsonify, render_template_string

from helpers.cli._demo.pipeline import Pipeline
from helpers.serving import BoardCache, create_app

PAGE = Path(__file__).with_name("page.html")
TITLES = {300: "Last five minutes", 3600: "Last hour", 86400: "Last day"}
# A share can wait a whole period, so to show it within five seconds, refresh sooner than that.
PERIODS = {300: 3, 3600: 10, 86400: 60}


def demo_app(pipeline: Pipeline) -> Flask:
    cache = BoardCache(pipeline.shares, PERIODS)
    app = create_app(cache)

    @app.get("/")
    def page() -> str:
        template = PAGE.read_text(encoding="utf-8")
        return render_template_string(template, pipeline=pipeline, cache=cache, titles=TITLES)

    @app.get("/figures")
    def figures() -> Response:
        response = jsonify(pipeline.figures())
        response.headers["Cache-Control"] = "no-store"
        return response

    return app
