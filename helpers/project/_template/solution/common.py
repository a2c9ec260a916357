"""What every route needs: Redis, the time, and input that has been checked."""

import os
import time
from typing import Any

import redis
from flask import abort, request
from redis.backoff import NoBackoff
from redis.retry import Retry

MINUTE, HOUR, DAY, WEEK = 60, 3600, 86_400, 604_800
ALL_TIME = "board:all"
Json = dict[str, Any]

# No retries: a command whose reply was lost may have run, and must not run twice.
r = redis.Redis.from_url(
    os.environ["REDIS_URL"], decode_responses=True, retry=Retry(NoBackoff(), 0), socket_timeout=10
)


def now() -> int:
    return int(request.headers.get("X-Now", time.time()))


def week_of(moment: int) -> int:
    """When its week began. Weeks run on from the first Monday of 1970, and ignore New Year."""
    return moment - (moment - 4 * DAY) % WEEK


def weekly(moment: int) -> str:
    return f"board:week:{week_of(moment)}"


def field(name: str) -> Any:
    body = request.get_json(silent=True)
    return body.get(name) if isinstance(body, dict) else None


def text(value: Any) -> str:
    if not isinstance(value, str) or not value:
        abort(400, f"expected some text, and got {value!r}")
    try:
        value.encode()
    except UnicodeEncodeError:  # JSON can hold half of a surrogate pair, and UTF-8 cannot.
        abort(400, f"expected valid Unicode, and got {value!r}")
    return value


def texts(values: Any) -> list[str]:
    if not isinstance(values, list) or not 1 <= len(values) <= 1000:
        abort(400, "expected a list of 1 to 1,000 names")
    return [text(value) for value in values]


def whole(value: Any, low: int, high: int) -> int:
    # Not isinstance, to which True is an int.
    if type(value) is not int or not low <= value <= high:
        abort(400, f"expected a whole number from {low} to {high}, and got {value!r}")
    return value


def query_number(name: str, default: int, low: int, high: int) -> int:
    return whole(request.args.get(name, type=int) if name in request.args else default, low, high)
