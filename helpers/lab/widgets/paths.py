"""Buttons that send requests to a web app, beside the sorted sets that count them."""

from collections import Counter
from collections.abc import Mapping
from functools import partial
from itertools import count
from wsgiref.types import WSGIApplication

import ipywidgets

from helpers._core.client import Client
from helpers.lab.diagrams._drawing import clip
from helpers.lab.web import get, serve
from helpers.lab.widgets._html import note, side_by_side, table
from helpers.lab.widgets._panel import Panel, button

__all__ = ["send_requests"]

BURST = 20
SHOWN = 5
WIDEST = 24
# Each {n} becomes a number that no earlier request has used.
CALLERS = {
    "Ada's fans": "/players/ada",
    "An advert": "/shop?click={n}",
    "A scanner": "/old/{n}.php",
    "A crawler": "/players/new{n}",
}


def send_requests(r: Client, app: WSGIApplication, keys: Mapping[str, str]) -> Panel:
    """Call ``app`` over HTTP, and watch the sorted sets in ``keys``, a dict from title to key.

    The app does its own counting. It is served only while a button's requests are under way.
    """
    numbers = count(1)
    typed = ipywidgets.Text("/help", description="Or your own path", layout={"width": "24em"})
    last = f"Each button sends {BURST} requests."

    def send(pattern: str) -> None:
        nonlocal last
        pattern = "/" + pattern.removeprefix("/")
        paths = [pattern.replace("{n}", str(next(numbers))) for _ in range(BURST)]
        try:
            with serve(app) as url:
                statuses = Counter(get(url + path).status for path in paths)
        except (OSError, ValueError) as error:  # Jupyter would hide it in the log console
            last = f"{type(error).__name__}: {error}"
            return
        replies = ", ".join(f"{times} with status {status}" for status, times in statuses.items())
        last = f"Sent {BURST} requests, ending with {paths[-1]}. Replies: {replies}."

    def board(title: str, key: str) -> str:
        rows = r.zrange(key, 0, SHOWN - 1, desc=True, withscores=True)
        top = [(clip(path, WIDEST), hits) for path, hits in rows]
        return table(["Member", "Hits"], top, f"{title}: {r.zcard(key):,} kept")

    def draw() -> str:
        return note(last) + side_by_side(*(board(title, key) for title, key in keys.items()))

    controls = [button(caller, partial(send, pattern)) for caller, pattern in CALLERS.items()]
    controls += [typed, button("Send", lambda: send(typed.value))]
    return Panel("Send some traffic", controls, draw, uses_redis=True)
