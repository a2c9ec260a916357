"""The requests that the game sends, and the ways in which one can break the contract."""

from dataclasses import replace
from itertools import count
from typing import Any

from helpers.project._steps import START, A, Action, B, Request

_award_numbers = count(1)
_BAD_NAMES = ["", 7, None]
_BAD_LISTS = [[], "ada", ["ada", ""], ["ada", 7], ["ada"] * 1001]
#: For each field of a write, values that the contract does not allow.
_BAD_VALUES: dict[str, list[Any]] = {
    **dict.fromkeys(["id", "player", "page", "article"], _BAD_NAMES),
    **dict.fromkeys(["visitors", "articles"], _BAD_LISTS),
    "points": [0, -5, 1.5, "10", True, 1_000_001],
    "account": [-1, 100_000, 1.5, "7", True],
    "shared_at": [-1, 1.5, "yesterday"],
}


def get(path: str, **fields: Any) -> Request:
    """Reads go to worker B and writes to worker A, unless a test says otherwise."""
    return Request(f"GET {path}", fields, B)


def post(path: str, **fields: Any) -> Request:
    return Request(f"POST {path}", fields, A)


def award(player: Any, points: Any) -> Request:
    return post("/awards", id=f"run-{next(_award_numbers)}", player=player, points=points)


def board(**scores: int) -> list[Action]:
    return [award(*row).to(at % 2) for at, row in enumerate(scores.items())]


def score(player: str) -> Request:
    return get("/players/{player}", player=player)


def near(player: str, **fields: Any) -> Request:
    return get("/players/{player}/around", player=player, **fields)


def check_in(account: Any) -> Request:
    return post("/checkins", account=account)


def streak(account: int) -> Request:
    return get("/accounts/{account}/streak", account=account)


def visit(page: str, *visitors: str) -> Request:
    return post("/visits", page=page, visitors=list(visitors))


def say(player: str, times: int = 1) -> list[Request]:
    return [post("/chat", player=player).to(at % 2) for at in range(times)]


def share(*articles: str) -> Request:
    return post("/shares", articles=list(articles))


def take_back(article: str, shared_at: int = START) -> Request:
    return post("/unshares", article=article, shared_at=shared_at)


def buy(player: str, points: int) -> Request:
    return post("/purchases", player=player, points=points)


def refused(*requests: Request) -> list[Action]:
    return [request.invalid() for request in requests]


def spoiled(write: Request) -> list[Action]:
    """The write with each of its fields missing, and with each bad value of that field."""
    bodies = []
    for name in write.fields:
        others = {key: value for key, value in write.fields.items() if key != name}
        bodies += [others, *({**write.fields, name: bad} for bad in _BAD_VALUES[name])]
    return refused(*(replace(write, fields=body) for body in bodies))
