"""What the simulated players send, and what the page reads."""

import random

from helpers.lab import story
from helpers.project._requests import award, check_in, get, share, visit
from helpers.project._stages import Stage
from helpers.project._steps import A, B, Case, Request, moment

#: A Sunday night, so that a new week starts soon.
START = moment("2026-03-08 23:35")
PLAYERS = story.players(24)
_ARTICLES = story.article_titles(30, random.Random("play"))
_AWARDS_PER_ROUND = 4

FIRST_AWARDS = [award(player, 100 + 7 * at) for at, player in enumerate(PLAYERS)]
WHOLE_BOARD = get("/top", n=100).to(A)
# All on one worker, so that a service that keeps its scores in memory can play, and lose points.
_CAN_PLAY = Case("Awards appear on the board", [*FIRST_AWARDS, WHOLE_BOARD], start=START)
OPENING = Stage(0, "opening", "Ready to play", [_CAN_PLAY])

READS = {
    "all": WHOLE_BOARD,
    "around": get("/players/{player}/around", player=PLAYERS[0], reach=2),
    "week": get("/top", period="week"),
    # Before stage 5 a service ignores the period. From then on, it refuses this one.
    "bad_period": get("/top", period="never"),
    "active": get("/active"),
    "visitors": get("/visitors", page="home"),
    "trending": get("/trending", window="1h"),
}


def new_awards(rng: random.Random, busy: set[str]) -> list[Request]:
    """For different players, so that only a burst makes two awards race."""
    players = [player for player in rng.sample(PLAYERS, _AWARDS_PER_ROUND) if player not in busy]
    return [award(player, rng.randint(5, 95)).to(rng.choice([A, B])) for player in players]


def other_writes(rng: random.Random, now: int) -> list[Request]:
    """Other articles are popular every 40 minutes."""
    ranking = random.Random(now // 2400).sample(_ARTICLES, len(_ARTICLES))
    articles = rng.choices(ranking, cum_weights=story.popularity(len(ranking)), k=8)
    visitors = [f"visitor-{rng.randrange(5000)}" for _ in range(5)]
    return [share(*articles), check_in(rng.randrange(2000)).to(B), visit("home", *visitors)]
