"""The four limiters in plain Python: exact fractions, the whole history, and no formula for a wait.

Times are whole microseconds. A model says only how much is in use; waits are found by search.
"""

import math
from bisect import bisect_left
from fractions import Fraction

from helpers.ratelimit import FixedWindow, SlidingCounter, SlidingLog, TokenBucket


class Model:
    def __init__(self, limit, per):
        self.limit, self.per = limit, per
        self.hits = []  # (time, cost)

    def as_of(self, now):
        return max(now, self.hits[-1][0]) if self.hits else now

    def remaining(self, now):
        return max(0, math.floor(self.limit - self.used(self.as_of(now))))

    def wait(self, now, cost):
        if cost > self.limit:
            return None
        waits = range(self.as_of(now) - now + 2 * self.per + 1)
        return bisect_left(waits, True, key=lambda wait: self.remaining(now + wait) >= cost)

    def spend(self, now, cost):
        self.hits.append((self.as_of(now), cost))

    def in_window(self, number):
        return sum(cost for time, cost in self.hits if time // self.per == number)


class FixedModel(Model):
    def used(self, now):
        return self.in_window(now // self.per)


class LogModel(Model):
    def used(self, now):
        return sum(cost for time, cost in self.hits if time > now - self.per)


class CounterModel(Model):
    def used(self, now):
        window, elapsed = divmod(now, self.per)
        return self.in_window(window) + self.in_window(window - 1) * (
            1 - Fraction(elapsed, self.per)
        )


class BucketModel(Model):
    missing = 0

    def used(self, now):
        elapsed = now - self.hits[-1][0] if self.hits else 0
        return max(0, min(self.missing, self.limit) - Fraction(elapsed * self.limit, self.per))

    def spend(self, now, cost):
        self.missing = self.used(self.as_of(now)) + cost
        super().spend(now, cost)


MODELS = {
    FixedWindow: FixedModel,
    SlidingLog: LogModel,
    SlidingCounter: CounterModel,
    TokenBucket: BucketModel,
}


def decide(models, now, cost, spend):
    """The decision of several limits together (or of one), with its waits in seconds."""
    waits = [model.wait(now, cost) for model in models]
    retry = None if None in waits else max(waits)
    if retry == 0 and spend:
        for model in models:
            model.spend(now, cost)
    return (
        retry == 0,
        min(model.remaining(now) for model in models),
        None if retry is None else retry / 1e6,
        max(model.wait(now, model.limit) for model in models) / 1e6,
    )


def wait_for_more(models, now):
    """The seconds until every limit has more left than the tightest has now, or is whole."""
    least = min(model.remaining(now) for model in models)
    return max(model.wait(now, least + 1) or 0 for model in models) / 1e6
