"""Readers sharing articles from The Burrow, the game's magazine."""

import random
from collections.abc import Iterator
from itertools import count, islice, product
from typing import NamedTuple

from helpers._core.times import DAY
from helpers.lab._clock import STORY_START
from helpers.lab.story._world import popularity, second_of_day

VIRAL, SPAM = "secret-level-found", "free-gold-click-here"
_SUBJECTS = "cliffs storm sprint eel gull burrow hat dive wind nest tide beak".split()  # noqa: SIM905
_ANGLES = "guide tips myths records secrets routes diary quiz art history".split()  # noqa: SIM905
_BURST_STARTS = 14 * 3600 + 10 * 60
_BOTS = 8

_Event = tuple[int, str, str]


class StoryShare(NamedTuple):
    id: str
    article: str
    at: int
    user: str


def shares(per_day: int = 6000, days: int = 1, articles: int = 120) -> list[StoryShare]:
    """Shares with ``id``, ``article``, ``at`` (Unix seconds) and ``user``.

    Popularity is skewed. On the first day at 14:10, ``secret-level-found`` goes viral and then
    fades. Every night from 03:00, users named ``bot-...`` push ``free-gold-click-here``.
    """
    rng = random.Random("shares")
    titles = article_titles(articles, rng)
    readers = [f"u{n}" for n in range(max(1, per_day // 3))]
    appeal, keenness = popularity(len(titles)), popularity(len(readers), skew=0.5)
    burst, spam = per_day * 6 // 100, per_day * 4 // 100
    events = [(_BURST_STARTS + _fading(rng), VIRAL, rng.choice(readers)) for _ in range(burst)]
    for day in range(days):
        ordinary = per_day - spam - (burst if day == 0 else 0)
        picks = rng.choices(titles, cum_weights=appeal, k=ordinary)
        users = rng.choices(readers, cum_weights=keenness, k=ordinary)
        events += [
            (day * DAY + second_of_day(rng), *pair) for pair in zip(picks, users, strict=True)
        ]
        events += _spam(rng, day, spam, titles)
    start = int(STORY_START.timestamp())
    return [
        StoryShare(f"s{number}", article, start + second, user)
        for number, (second, article, user) in enumerate(sorted(events), 1)
    ]


def article_titles(n: int, rng: random.Random) -> list[str]:
    """``n`` different titles, in the order that ``rng`` gives."""
    stems = ["-".join(pair) for pair in product(_SUBJECTS, _ANGLES)]
    rng.shuffle(stems)
    titles = (stem if part == 1 else f"{stem}-{part}" for part in count(1) for stem in stems)
    return list(islice(titles, n))


def _fading(rng: random.Random) -> int:
    return int(rng.triangular(0, 2400, 240))


def _spam(rng: random.Random, day: int, n: int, titles: list[str]) -> Iterator[_Event]:
    """Most bots hammer away for ten minutes. The last two drip all night, to escape notice."""
    for _ in range(n):
        careful = rng.random() < 0.1
        bot = _BOTS - rng.randrange(2) if careful else 1 + rng.randrange(_BOTS - 2)
        second = day * DAY + 3 * 3600 + rng.randrange(5 * 3600 if careful else 600)
        article = rng.choice(titles) if rng.random() < 0.1 else SPAM
        yield second, article, f"bot-{bot}"
