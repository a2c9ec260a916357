"""What every stream of events draws on: names, popularity and the rhythm of a day."""

import random
from datetime import datetime, timedelta
from itertools import accumulate, count, islice

from helpers._core import checks
from helpers._core.times import DAY
from helpers.lab._clock import STORY_START

_NAMES = (
    "ada ben cleo dev eli fay gus hana ivo jun kit lena milo nia omar pia quin rosa sam tess "
    "uma vic wren xia yuri zoe arlo bea cai dara emil finn gita hugo iris joss kofi luz mina noor"
)
# How busy each hour of the day is: quiet before dawn, a bump at lunch, a peak in the evening.
_HOURLY = (5, 3, 2, 1, 1, 2, 3, 5, 7, 7, 7, 8, 11, 10, 8, 8, 10, 13, 16, 19, 20, 17, 12, 8)
_HOURLY_RUNNING = list(accumulate(_HOURLY))


def players(n: int = 200) -> list[str]:
    """The first ``n`` player names: ada, ben, cleo, and later ada2, ben2, cleo2."""
    names = (f"{name}{lap if lap > 1 else ''}" for lap in count(1) for name in _NAMES.split())
    return list(islice(names, checks.whole("n", n)))


def popularity(n: int, skew: float = 1.0) -> list[float]:
    """Running weights for ``random.choices``: the k-th is picked in proportion to 1 / k**skew."""
    return list(accumulate(1 / k**skew for k in range(1, n + 1)))


def second_of_day(rng: random.Random) -> int:
    [hour] = rng.choices(range(24), cum_weights=_HOURLY_RUNNING)
    return hour * 3600 + rng.randrange(3600)


def moment(rng: random.Random, day: int) -> datetime:
    """Some time on the story's ``day``, counted from 0."""
    return STORY_START + timedelta(seconds=day * DAY + second_of_day(rng))
