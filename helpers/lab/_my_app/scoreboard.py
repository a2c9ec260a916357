"""A live leaderboard with a rate limit. This file is yours to change.

It needs only redis-py, FastAPI and Uvicorn. Set REDIS_URL, and serve it from this folder:

    python -m uvicorn scoreboard:create_app --factory --timeout-graceful-shutdown 1
"""

import json
import os
import time
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Annotated

import redis.asyncio
from fastapi import FastAPI, HTTPException, Query
from fastapi.responses import FileResponse, JSONResponse, StreamingResponse
from pydantic import BaseModel, Field


class NewAward(BaseModel):
    id: str = Field(min_length=1, max_length=64)
    player: str = Field(min_length=1, max_length=32)
    points: int = Field(ge=1, le=1000)


async def add_award(r, name, award):
    script = r.register_script("""
        local board, id_key, player, points = KEYS[1], KEYS[2], ARGV[1], ARGV[2]
        local request = points .. ':' .. player
        local earlier = redis.call('GET', id_key)
        if not earlier then
            redis.call('ZINCRBY', board, points, player)
            redis.call('SET', id_key, request, 'EX', 24 * 60 * 60)
        elseif earlier ~= request then
            return nil
        end
        return redis.call('ZSCORE', board, player) or '0'
    """)
    keys = [f"{name}:board", f"{name}:award:{award.id}"]
    total = await script(keys=keys, args=[award.player, award.points])
    return None if total is None else int(total)


async def read_top(r, name, n):
    rows = await r.zrange(f"{name}:board", 0, n - 1, desc=True, withscores=True)
    scores = [score for _, score in rows]
    return [
        {"member": player, "score": int(score), "rank": scores.index(score) + 1}
        for player, score in rows
    ]


async def seconds_to_wait(r, name, award, now, limit=5, period=60):
    """A sliding window log for each player. Returns 0 if the award is allowed."""
    script = r.register_script("""
        local log, award_id = KEYS[1], ARGV[1]
        local now, limit, period = tonumber(ARGV[2]), tonumber(ARGV[3]), tonumber(ARGV[4])
        redis.call('ZREMRANGEBYSCORE', log, '-inf', now - period)
        if redis.call('ZSCORE', log, award_id) then
            return 0
        end
        if redis.call('ZCARD', log) >= limit then
            local oldest = redis.call('ZSCORE', log, redis.call('ZRANGE', log, 0, 0)[1])
            return math.max(1, math.ceil(tonumber(oldest) + period - now))
        end
        redis.call('ZADD', log, ARGV[2], award_id)
        redis.call('EXPIRE', log, ARGV[4])
        return 0
    """)
    return await script(keys=[f"{name}:limit:{award.player}"], args=[award.id, now, limit, period])


async def live_boards(r, screens, name):
    """The top ten, after subscribing and after each message, as server-sent events."""
    try:
        async with screens.pubsub() as subscriber:
            await subscriber.subscribe(f"{name}:changed")
            while True:
                await subscriber.get_message(timeout=30)
                yield f"data: {json.dumps(await read_top(r, name, 10))}\n\n"
    except redis.RedisError:
        return  # The page connects again, and reads the whole top ten.


def make_client(url):
    pool = redis.asyncio.BlockingConnectionPool.from_url(
        url,
        decode_responses=True,
        max_connections=100,
        timeout=2,  # How long to wait for a free connection.
        socket_connect_timeout=2,
        socket_timeout=5,
    )
    return redis.asyncio.Redis.from_pool(pool)


def create_app(url=None, name="puffin", clock=time.time):
    url = url or os.environ["REDIS_URL"]
    r = make_client(url)
    screens = make_client(url)

    @asynccontextmanager
    async def lifespan(app):
        async with r, screens:
            await r.ping()
            yield

    app = FastAPI(lifespan=lifespan)

    @app.exception_handler(redis.RedisError)
    async def redis_failed(request, error):
        advice = {"detail": f"{type(error).__name__}: send the same request again."}
        return JSONResponse(advice, 503, {"Retry-After": "1"})

    @app.post("/awards")
    async def give(award: NewAward):
        wait = await seconds_to_wait(r, name, award, clock())
        if wait > 0:
            raise HTTPException(429, "Too many awards", {"Retry-After": str(wait)})
        total = await add_award(r, name, award)
        if total is None:
            raise HTTPException(409, "That id was used for a different award")
        await r.publish(f"{name}:changed", "changed")
        return {"total": total}

    @app.get("/top")
    async def top(n: Annotated[int, Query(ge=1, le=100)] = 10):
        return await read_top(r, name, n)

    @app.get("/live")
    async def live():
        return StreamingResponse(live_boards(r, screens, name), media_type="text/event-stream")

    @app.get("/")
    async def page():
        return FileResponse(Path(__file__).with_name("page.html"))

    return app
