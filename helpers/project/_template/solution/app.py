"""The backend of Puffin Dash. A worker keeps nothing in its own memory."""

import os

import boards
import chat
import counting
import redis
import trending
from common import Json, r
from flask import Flask
from werkzeug.exceptions import HTTPException

app = Flask(__name__)
for part in (boards, counting, chat, trending):
    app.register_blueprint(part.routes)


@app.get("/health")
def health() -> Json:
    r.ping()
    return {"ok": True}


@app.errorhandler(redis.ConnectionError)
@app.errorhandler(redis.TimeoutError)
@app.errorhandler(redis.exceptions.NoScriptError)  # Redis restarted during a pipeline.
def redis_is_away(error: Exception) -> tuple[Json, int]:
    """The command may or may not have run. 503 tells the caller that we do not know."""
    return {"error": "Redis did not answer"}, 503


@app.errorhandler(redis.OutOfMemoryError)
def redis_is_full(error: Exception) -> tuple[Json, int]:
    """The request was valid, and may succeed later, when Redis has free memory again."""
    return {"error": "Redis is full"}, 503


@app.errorhandler(HTTPException)
def refuse(error: HTTPException) -> tuple[Json, int]:
    return {"error": error.description}, error.code or 500


if __name__ == "__main__":
    app.run("127.0.0.1", int(os.environ["PORT"]))
