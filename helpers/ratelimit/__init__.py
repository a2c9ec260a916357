"""Four rate limiters with one interface. A decision is one atomic script and one round trip.

Start reading at ``_limiters.py``, then the ``.lua`` file of the algorithm that interests you.
"""

from helpers.ratelimit._all_of import AllOf
from helpers.ratelimit._decision import Decision
from helpers.ratelimit._headers import http_headers
from helpers.ratelimit._interface import Limiter
from helpers.ratelimit._limiters import FixedWindow, SlidingCounter, SlidingLog, TokenBucket
from helpers.ratelimit._waiting import RateLimited, rate_limited, wait_for_slot

__all__ = [
    "AllOf",
    "Decision",
    "FixedWindow",
    "Limiter",
    "RateLimited",
    "SlidingCounter",
    "SlidingLog",
    "TokenBucket",
    "http_headers",
    "rate_limited",
    "wait_for_slot",
]
