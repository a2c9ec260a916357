"""Questions on lesson 5: rate limiting. The reference limiters make the decisions."""

from helpers.practice._authoring import Draw
from helpers.practice._learner.drills.question import DrillQuestion, Sandbox, Why, tens
from helpers.ratelimit import (
    Decision,
    FixedWindow,
    Limiter,
    SlidingCounter,
    SlidingLog,
    TokenBucket,
)

FIRST_REFUSED = "Which call is the first to be refused? Give its number, or 0 if none is."


def _calls(sandbox: Sandbox, limiter: Limiter, seconds: list[int]) -> list[Decision]:
    decisions = []
    for number, second in enumerate(seconds, 1):
        sandbox.go_to(second)
        decisions.append(limiter.hit("ada"))
        sandbox.note(f"call {number} at {second} s", "allowed" if decisions[-1] else "refused")
    return decisions


def _first_refused(decisions: list[Decision]) -> int:
    return next((number for number, allowed in enumerate(decisions, 1) if not allowed), 0)


def _around_a_minute(draw: Draw) -> list[int]:
    # No two of these are just 60 s apart, and none is on the minute, so no answer is ambiguous.
    return sorted(draw.sample([5, 15, 25, 45, 55, 62, 70, 80, 90, 100], 6, 6))


def _allowed_at_once(sandbox: Sandbox, limiter: Limiter, second: int, calls: int) -> int:
    sandbox.go_to(second)
    allowed = sum(limiter.hit("ada").allowed for _ in range(calls))
    sandbox.note(f"{calls} calls at {second} s", f"{allowed} allowed")
    return allowed


def fixed_window(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    limit = draw.integer(2, 3)
    limiter = FixedWindow(sandbox.r, "api", limit, 60, sandbox.clock)
    return sandbox.ask(
        f"A fixed window allows {limit} calls a minute, from 0 s. {FIRST_REFUSED}",
        _first_refused(_calls(sandbox, limiter, _around_a_minute(draw))),
        "The count starts again at 60 s, however recent the calls before that were.",
    )


def sliding_log(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    limit = draw.integer(3, 4)
    limiter = SlidingLog(sandbox.r, "api", limit, 60, sandbox.clock)
    return sandbox.ask(
        f"A sliding window log allows {limit} calls in any 60 s. {FIRST_REFUSED}",
        _first_refused(_calls(sandbox, limiter, _around_a_minute(draw))),
        f"Look back 60 s from each call. It is refused if {limit} calls were allowed in that time.",
    )


def retry_after(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    seconds = sorted(draw.sample(range(5, 60, 5), 3, 3))
    refused = _calls(sandbox, SlidingLog(sandbox.r, "api", 2, 60, sandbox.clock), seconds)[-1]
    return sandbox.ask(
        "A sliding window log allows 2 calls in any 60 s. How many seconds is call 3 told to wait?",
        refused.retry_after,
        f"A call is allowed again when the oldest one leaves the window, at {seconds[0]} + 60 s.",
    )


def boundary(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    limit = draw.integer(3, 8)
    limiter = FixedWindow(sandbox.r, "api", limit, 60, sandbox.clock)
    bursts = [(second, draw.integer(limit - 1, limit + 3)) for second in [59, 61]]
    return sandbox.ask(
        f"A fixed window allows {limit} calls a minute, from 0 s. How many are allowed in all?",
        sum(_allowed_at_once(sandbox, limiter, second, calls) for second, calls in bursts),
        f"The bursts fall in different windows, and each window allows up to {limit}.",
    )


def sliding_counter(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    limiter = SlidingCounter(sandbox.r, "api", 10, 60, sandbox.clock)
    before, into = draw.choice([4, 8]), draw.choice([15, 30, 45])
    _allowed_at_once(sandbox, limiter, tens(draw, 10, 50), before)
    return sandbox.ask(
        "A sliding window counter allows 10 calls a minute, from 0 s. "
        "How many calls of the second burst are allowed?",
        _allowed_at_once(sandbox, limiter, 60 + into, 10),
        f"The last 60 s cover {60 - into} s of the previous window, so its {before} calls count "
        f"as {before} × {60 - into}/60. The rest of the 10 is free.",
    )


def token_bucket(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    size = draw.integer(3, 6)
    limiter = TokenBucket(sandbox.r, "api", size, 10 * size, sandbox.clock)
    _allowed_at_once(sandbox, limiter, 0, draw.integer(size - 1, size + 1))
    return sandbox.ask(
        f"A bucket of {size} tokens starts full, and gains one every 10 s. "
        "How many calls of the second burst are allowed?",
        _allowed_at_once(sandbox, limiter, tens(draw, 10, 50) + 5, size + 2),
        f"Add the whole tokens gained to those left over, up to the bucket's size of {size}. "
        "A refused call takes no token.",
    )


def counter_ttl(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    sandbox.run("INCR calls")
    if draw.integer(0, 1):
        sandbox.run("EXPIRE calls 60")
    else:
        sandbox.note("# the client crashes before its EXPIRE calls 60")
    sandbox.wait(draw.choice([20, 45, 70, 90]))
    sandbox.run("INCR calls")
    return sandbox.ask_reply(
        "TTL calls",
        "INCR leaves a TTL running, but never sets one. A key that missed its EXPIRE, or that "
        "INCR has just created, has none, and TTL replies -1.",
    )


why_lua = Why(
    "Why put a limiter's INCR and EXPIRE in one Lua script?",
    "A crash cannot leave the count with no TTL.",
    "Redis runs a script to its end, even if the client that sent it crashes.",
    {
        "INCR alone can lose a count when two calls race.": "INCR is atomic already.",
        "It turns a fixed window into a sliding one.": "The algorithm stays the same.",
        "Redis undoes a script that fails half way.": "Its earlier writes stay.",
    },
)
why_unique_members = Why(
    "Why does each call in a sliding window log need a unique member?",
    "Two calls at the same instant would be stored as one.",
    "A sorted set holds a member once, so the second call would not be counted.",
    {
        "Two members cannot have the same score.": "Scores may repeat; members may not.",
        "A member cannot be a number.": "A member is any string, digits included.",
        "Each member needs a TTL of its own.": "A sorted set has only one TTL.",
    },
)
