"""The demo's web app: the cached endpoint, and a page that reads it."""

from flask import Flask, Response, jsonify, render_template

from helpers.cli._demo.pipeline import Pipeline
from helpers.cli._pages import TEMPLATES
from helpers.serving import BoardCache, create_app

TITLES = {300: "Last five minutes", 3600: "Last hour", 86400: "Last day"}
# A share can wait a whole period, so to show it within five seconds, refresh sooner than that.
PERIODS = {300: 3, 3600: 10, 86400: 60}


def demo_app(pipeline: Pipeline) -> Flask:
    cache = BoardCache(pipeline.shares, PERIODS)
    app = create_app(cache)
    app.template_folder = TEMPLATES

    @app.get("/")
    def page() -> str:
        return render_template("demo.html", pipeline=pipeline, cache=cache, titles=TITLES)

    @app.get("/figures")
    def figures() -> Response:
        response = jsonify(pipeline.figures())
        response.headers["Cache-Control"] = "no-store"
        return response

    return app
