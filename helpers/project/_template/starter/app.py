"""The backend of Puffin Dash. So far it can only say that it is well: see stages/02-awards.md."""

import os
import time
from typing import Any

import redis
from flask import Flask, request

app = Flask(__name__)
r = redis.Redis.from_url(os.environ["REDIS_URL"], decode_responses=True)


def now() -> int:
    """The time of this request, in seconds since 1970. The checker sends it with each one."""
    return int(request.headers.get("X-Now", time.time()))


@app.get("/health")
def health() -> dict[str, Any]:
    r.ping()
    return {"ok": True}


# Your routes go here.


if __name__ == "__main__":
    app.run("127.0.0.1", int(os.environ["PORT"]))
