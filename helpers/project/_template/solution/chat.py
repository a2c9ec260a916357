"""The limit on chat, as a sliding log. Stage 9.

chat:PLAYER   sorted set of the messages of the last minute, by their time
"""

from uuid import uuid4

from common import MINUTE, Json, field, now, r, text
from flask import Blueprint

routes = Blueprint("chat", __name__)
LIMIT = 5

# Returns the messages that remain, and the seconds to wait. Those are 0 if this one may go.
# Without the #!lua line, a full Redis would allow the ZADD, because it follows another write.
ADMIT = r.register_script("""#!lua
local log, message = KEYS[1], ARGV[4]
local now, limit, window = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
redis.call('ZREMRANGEBYSCORE', log, '-inf', now - window)
local used = redis.call('ZCARD', log)
if used >= limit then
  local oldest = redis.call('ZRANGE', log, 0, 0, 'WITHSCORES')[2]
  return {0, oldest + window - now}
end
redis.call('ZADD', log, now, message)
redis.call('EXPIRE', log, window)
return {limit - used - 1, 0}
""")


@routes.post("/chat")
def chat() -> Json | tuple[Json, int, Json]:
    log = f"chat:{text(field('player'))}"
    # Each message has a name of its own, or two in one second would be one member.
    remaining, wait = ADMIT([log], [now(), LIMIT, MINUTE, uuid4().hex])
    if wait:
        return {"error": "too many messages"}, 429, {"Retry-After": wait}
    return {"remaining": remaining}
