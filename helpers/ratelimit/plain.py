"""The four rate limiters as lesson 5 builds them. Each allows 100 calls a minute.

Copy the one that you need. Each decides in one Lua script, so no other client can come between
the check and the count, and no crash can leave a key without its TTL. ``now`` is in Unix seconds.
The classes add costs, waits, the server's own clock, and a guard against a call that is sent twice.
"""

from uuid import uuid4

from redis import Redis

LIMIT = 100
PERIOD = 60  # seconds

COUNT_CALL = """
local count = redis.call('INCR', KEYS[1])
redis.call('EXPIRE', KEYS[1], ARGV[1], 'NX')
return count
"""


def fixed_window(r: Redis, player: str, now: float) -> bool:
    """One counter for each minute. Twice the limit can pass around the minute's end."""
    key = f"calls:{player}:{int(now // PERIOD)}"
    return r.register_script(COUNT_CALL)(keys=[key], args=[PERIOD]) <= LIMIT


LOG_CALL = """
local limit, period, now = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now - period)
if redis.call('ZCARD', KEYS[1]) >= limit then
    return 0
end
redis.call('ZADD', KEYS[1], now, ARGV[4])
redis.call('EXPIRE', KEYS[1], period)
return 1
"""


def sliding_log(r: Redis, player: str, now: float) -> bool:
    """A sorted set of the calls allowed in the last minute. Exact, and the largest."""
    call_id = uuid4().hex  # two calls at one instant must be two members
    log_call = r.register_script(LOG_CALL)
    return log_call(keys=[f"log:{player}"], args=[LIMIT, PERIOD, now, call_id]) == 1


WEIGH_CALL = """
local limit, period, elapsed = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
local previous = tonumber(redis.call('GET', KEYS[1])) or 0
local current = tonumber(redis.call('GET', KEYS[2])) or 0
if previous * (period - elapsed) / period + current + 1 > limit then
    return 0
end
redis.call('INCR', KEYS[2])
redis.call('EXPIRE', KEYS[2], 2 * period, 'NX')
return 1
"""


def sliding_counter(r: Redis, player: str, now: float) -> bool:
    """This minute's count, plus the share of the last one's that is under a minute old."""
    minute = int(now // PERIOD)
    keys = [f"counter:{player}:{minute - 1}", f"counter:{player}:{minute}"]
    return r.register_script(WEIGH_CALL)(keys=keys, args=[LIMIT, PERIOD, now % PERIOD]) == 1


TAKE_TOKEN = """
local limit, period, now = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
local saved = redis.call('HMGET', KEYS[1], 'tokens', 'at')
local tokens, at = tonumber(saved[1]) or limit, tonumber(saved[2]) or now
now = math.max(now, at)  -- two calls can arrive out of order
tokens = math.min(limit, tokens + (now - at) * limit / period)
if tokens < 1 then
    return 0
end
redis.call('HSET', KEYS[1], 'tokens', tokens - 1, 'at', now)
redis.call('EXPIRE', KEYS[1], period)
return 1
"""


def token_bucket(r: Redis, player: str, now: float) -> bool:
    """A bucket that starts full and refills evenly. It allows a burst, and then a steady rate."""
    take_token = r.register_script(TAKE_TOKEN)
    return take_token(keys=[f"bucket:{player}"], args=[LIMIT, PERIOD, now]) == 1
