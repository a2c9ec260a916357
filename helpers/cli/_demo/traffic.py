"""Made-up readers, sharing the articles of the story's magazine."""

import random
from itertools import count

from helpers._core.times import DAY
from helpers.lab.story import article_titles, popularity
from helpers.trending import Share

SECONDS_OF_FAME = 45


class Traffic:
    """A few articles are always popular, and every 45 seconds another has a burst."""

    def __init__(self, articles: int = 120) -> None:
        self._rng = random.Random("demo")
        self._titles = article_titles(articles, self._rng)
        self._appeal = popularity(articles)
        self._numbers = count(1)

    def now(self, n: int, now: float) -> list[Share]:
        """``n`` new shares. One in a thousand comes from a phone that was off for two days."""
        famous = random.Random(int(now // SECONDS_OF_FAME)).choice(self._titles)
        articles = [famous if self._rng.random() < 0.3 else self._usual() for _ in range(n)]
        ages = self._rng.choices([0, 2 * DAY], weights=[999, 1], k=n)
        return [self._share(a, now - age) for a, age in zip(articles, ages, strict=True)]

    def earlier(self, n: int, now: float) -> list[Share]:
        """``n`` shares from the last day, so that the three boards differ from the start."""
        shares = []
        for _ in range(n):
            age = self._rng.uniform(300, self._rng.choice([3600, DAY - 3600]))
            famous = self._titles[-1 if age < 3600 else -2]
            article = famous if self._rng.random() < 0.3 else self._usual()
            shares.append(self._share(article, now - age))
        return shares

    def _usual(self) -> str:
        return self._rng.choices(self._titles, cum_weights=self._appeal)[0]

    def _share(self, article: str, at: float) -> Share:
        return Share(f"s{next(self._numbers)}", article, at)
