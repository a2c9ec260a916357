"""Rate limiters

Allowed hits a second, from one client on loopback, in interleaved rounds. Each contender cycles
through 100 identities under a limit that is never reached, and no sliding log is old enough to
need trimming. "Full decision" means that the caller learns what remains and when the limit is
back, as well as yes or no: `limits` needs a second call, `get_window_stats`, for that, so it is
shown both ways. "Atomic" means that the check, the count and the TTL are one step on the server.
The fixed window of `throttled-py` is not: it sends INCRBY, and then EXPIRE on a window's
first hit.

The floor is a script that does only what any limiter must: TIME, GET, and SET with a TTL.
"""

from itertools import cycle

import limits
import redis
import throttled

from helpers.ratelimit import FixedWindow, SlidingCounter, SlidingLog, TokenBucket
from tests.benchmarks.timing import interleaved

LIMIT, PER = 1_000_000, 60
IDENTITIES = [f"player{number}" for number in range(100)]
BASELINE = ("", "floor: TIME, GET and SET", "", "")
FLOOR = """
local now = redis.call('TIME')
redis.call('GET', KEYS[1])
redis.call('SET', KEYS[1], now[1], 'PX', 60000)
return 1
"""

# algorithm: ours, the strategy in limits, the name in throttled-py
ALGORITHMS = {
    "Fixed window": (FixedWindow, "fixed-window", "fixed_window"),
    "Sliding log": (SlidingLog, "moving-window", None),
    "Sliding counter": (SlidingCounter, "sliding-window-counter", "sliding_window"),
    "Token bucket": (TokenBucket, None, "token_bucket"),
}


def from_limits(url, strategy):
    limiter = limits.strategies.STRATEGIES[strategy](limits.storage.storage_from_string(url))
    # The strategies would otherwise share keys.
    item = limits.RateLimitItemPerSecond(LIMIT, PER, namespace=strategy)

    def yes_or_no(identity):
        return limiter.hit(item, identity)

    def full_decision(identity):
        return limiter.hit(item, identity), limiter.get_window_stats(item, identity)

    return yes_or_no, full_decision


def from_throttled(url, using):
    quota, store = throttled.per_min(LIMIT), throttled.RedisStore(server=url)
    return throttled.Throttled(using=using, quota=quota, store=store).limit


def contenders(url):
    """Yield (algorithm, library, full decision, atomic) and a function of an identity."""
    # Made as the peers make theirs, so that every contender pays for the same client settings.
    r = redis.Redis.from_url(url)
    sha = r.script_load(FLOOR)
    yield BASELINE, lambda identity: r.evalsha(sha, 1, identity)
    for algorithm, (ours, strategy, using) in ALGORITHMS.items():
        yield (algorithm, "helpers.ratelimit", "yes", "yes"), ours(r, "api", LIMIT, PER).hit
        if strategy:
            yes_or_no, full_decision = from_limits(url, strategy)
            yield (algorithm, "limits, hit alone", "no", "yes"), yes_or_no
            yield (algorithm, "limits, hit and stats", "yes", "the hit is"), full_decision
        if using:
            atomic = "no" if using == "fixed_window" else "yes"
            yield (algorithm, "throttled-py", "yes", atomic), from_throttled(url, using)
    yield ("Token bucket", "throttled-py, GCRA", "yes", "yes"), from_throttled(url, "gcra")


def in_turn(hit):
    identities = cycle(IDENTITIES)
    return lambda: hit(next(identities))


def measure(r, scale=1.0):
    address = r.get_connection_kwargs()
    url = f"redis://{address['host']}:{address['port']}/0"
    work = {label: in_turn(hit) for label, hit in contenders(url)}
    rates = interleaved(work, calls=max(2, round(200 * scale)), rounds=max(1, round(31 * scale)))
    return [
        {
            **dict(zip(("Algorithm", "Library", "Full decision", "Atomic"), label, strict=True)),
            "Hits a second": int(round(rate, -1)),
            "Share of the floor": round(rate / rates[BASELINE], 2),
        }
        for label, rate in rates.items()
    ]
