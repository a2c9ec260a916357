import random
import time
from collections import Counter

import pytest

from helpers._backends import wait_until
from helpers.trending import Share
from tests.support.consumers import ConsumerProcess


class Expected:
    """Makes shares, and knows what the boards must say once all of them are counted."""

    def __init__(self):
        self._rng = random.Random(5)
        self.counts = Counter()

    def more(self, n):
        first = self.counts.total()
        articles = [f"article-{self._rng.randrange(40)}" for _ in range(n)]
        self.counts.update(articles)
        return [Share(f"s{first + i}", a, time.time()) for i, a in enumerate(articles)]

    def check(self, shares):
        def board(window):
            return Counter({entry.member: entry.score for entry in shares.top(window, 100)})

        wait_until(lambda: board(3600).total() >= self.counts.total(), "every share", 90)
        assert [board(window) for window in shares.windows] == [self.counts] * 3


@pytest.fixture
def new_expected():
    return Expected


@pytest.fixture
def start_consumer():
    started = []

    def start(*arguments, **options):
        started.append(ConsumerProcess(*arguments, **options))
        return started[-1]

    yield start
    for consumer in started:
        consumer.kill()
