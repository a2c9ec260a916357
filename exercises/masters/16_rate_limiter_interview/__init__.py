"""Exercises 16. Design a rate limiter

These six exercises are parts of a rate limiter that many gateways share. The easiest come first.

A gateway is a server that receives calls to an API, and allows or refuses each one. To run Lua,
call `r.eval(script, number_of_keys, *keys, *args)`. A name can be any text.
"""

from redis import RedisError, WatchError


def run_while_watching(r, decide, *keys):
    """Run decide(pipe) and the writes that it queues. Start again if one of the keys changes."""
    while True:
        with r.pipeline() as pipe:
            pipe.watch(*keys)
            result = decide(pipe)
            try:
                pipe.execute()
                return result
            except WatchError as error:
                if isinstance(error.__context__, RedisError):
                    raise  # The connection was lost, and EXEC may have run.
