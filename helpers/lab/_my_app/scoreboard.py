"""A live leaderboard with a rate limit. This file is yours to change.

With REDIS_URL set to your server's address, serve it from this folder:

    uvicorn scoreboard:create_app --factory --timeout-graceful-shutdown 1
"""

import json
import os
from contextlib import asynccontextmanager
from typing import Annotated

import redis.asyncio
from fastapi import FastAPI, HTTPException, Query
from fastapi.responses import HTMLResponse, JSONResponse, StreamingResponse
from pydantic import BaseModel, Field

from helpers.leaderboard import Leaderboard
from helpers.ratelimit import SlidingLog, http_headers

PAGE = """<!doctype html><title>Puffin Dash</title><h1>Top ten</h1><pre id="board"></pre>
<script>
function watch() {
  const source = new EventSource("live");
  source.onmessage = (event) => {
    const lines = JSON.parse(event.data).map((row) => `${row.rank}. ${row.member} ${row.score}`);
    document.getElementById("board").textContent = lines.join("\\n") || "Nobody yet.";
  };
  source.onerror = () => { source.close(); setTimeout(watch, 2000); };
}
watch();
</script>"""


class Award(BaseModel):
    id: str = Field(min_length=1, max_length=64)  # Chosen by the game, and the same on a resend.
    player: str = Field(min_length=1, max_length=32)
    points: int = Field(ge=1, le=1000)


async def read_top(board, n):
    return [entry._asdict() for entry in await board.top(n)]


async def live_boards(r, board, channel):
    """The top ten, once subscribed and after each message, as server-sent events."""
    try:
        async with r.pubsub() as listener:
            await listener.subscribe(channel)
            while True:
                await listener.get_message(timeout=30)  # A lost message costs 30 s at most.
                yield f"data: {json.dumps(await read_top(board, 10))}\n\n"
    except redis.RedisError:
        return  # The page connects again, and starts with a fresh board.


def make_client(url):
    pool = redis.asyncio.BlockingConnectionPool.from_url(
        url,
        decode_responses=True,
        max_connections=100,
        timeout=2,  # The wait for a free connection.
        socket_connect_timeout=2,
        socket_timeout=5,
    )
    return redis.asyncio.Redis.from_pool(pool)


def create_app(url=None, name="puffin", clock=None):
    url = url or os.environ["REDIS_URL"]
    r = make_client(url)
    screens = make_client(url)  # Each screen keeps a connection, and must not starve the awards.
    board = Leaderboard(r, name)
    limiter = SlidingLog(r, name, limit=5, per=60, clock=clock)
    channel = f"{name}:changed"

    @asynccontextmanager
    async def lifespan(app):
        yield
        await r.aclose()
        await screens.aclose()

    app = FastAPI(lifespan=lifespan)

    @app.exception_handler(redis.RedisError)
    async def redis_failed(request, error):
        advice = {"detail": f"{type(error).__name__}: send the same request again."}
        return JSONResponse(advice, 503, {"Retry-After": "1"})

    @app.post("/awards")
    async def give(award: Award):
        decision = await limiter.hit(award.player)
        if not decision.allowed:
            raise HTTPException(429, "Too many awards", http_headers(decision))
        total = await board.add(award.player, award.points, event_id=award.id)
        await r.publish(channel, "changed")
        return {"total": total}

    @app.get("/top")
    async def top(n: Annotated[int, Query(ge=1, le=100)] = 10):
        return await read_top(board, n)

    @app.get("/live")
    async def live():
        events = live_boards(screens, board, channel)
        return StreamingResponse(events, media_type="text/event-stream")

    @app.get("/", response_class=HTMLResponse)
    async def page():
        return PAGE

    return app
