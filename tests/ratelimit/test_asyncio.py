"""What only an event loop can show. The model and fault tests run on asyncio too."""

import asyncio

import pytest

from helpers.ratelimit import FixedWindow, RateLimited, TokenBucket, rate_limited, wait_for_slot
from tests.support.awaited import async_twin


def test_more_tasks_than_connections_get_each_slot_once(real, algorithm, clock):
    async def flood():
        async with async_twin(real) as r:
            limiter = algorithm(r, "api", 120, 60, clock, on_error="allow")
            return await asyncio.gather(*(limiter.hit(7) for _ in range(300)))

    assert sorted(each.remaining for each in asyncio.run(flood()) if each) == list(range(120))
    assert not algorithm(real, "api", 120, 60, clock).hit("7")


def test_a_forgotten_await_lets_nobody_in(real):
    with pytest.raises(TypeError, match="await"):
        bool(TokenBucket(async_twin(real), "api").hit("ada"))


def test_waiting_and_the_decorator(real, clock):
    async def sleep(seconds):
        clock.advance(seconds)

    async def who(player):
        return player

    async def use():
        async with async_twin(real) as r:
            limiter, start = TokenBucket(r, "api", 1, 5, clock), clock()
            send = rate_limited(limiter, who)(who)
            assert await asyncio.create_task(limiter.hit("ada"))
            with pytest.raises(RateLimited):
                await send("ada")
            assert await send("bo") == "bo"
            assert await wait_for_slot(limiter, "ada", sleep=sleep)
            assert clock() - start == 5
            with pytest.raises(TypeError, match="async def"):
                rate_limited(limiter, "everyone")(print)

    asyncio.run(use())


def test_an_async_callback_that_nothing_could_await_is_refused(embedded, clock):
    limiter = FixedWindow(embedded, "api", 1, 60, clock)
    limiter.hit("ada")
    with pytest.raises(TypeError, match="sleep must not be async"):
        wait_for_slot(limiter, "ada", sleep=asyncio.sleep)
    with pytest.raises(TypeError, match="async def"):
        rate_limited(limiter, asyncio.sleep)(print)
