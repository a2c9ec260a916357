"""The contract as plain Python: what a right service answers to each valid request."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from helpers.project._steps import DAY, HOUR, MINUTE, WEEK, Request

CHAT_LIMIT = 5
LONGEST_STREAK = 30
#: The width of a bucket, and how many make the window.
WINDOWS = {"5m": (MINUTE, 5), "1h": (MINUTE, 60), "24h": (HOUR, 24)}
_FIRST_MONDAY = 4 * DAY


class NotInContract(Exception):
    """The game would never send this, so no answer to it is wrong."""


class About(int):
    """An estimate may be 3% off."""


@dataclass(frozen=True)
class Answer:
    status: int
    #: As an expectation, this names only the fields that must be there.
    body: Any = None
    retry_after: str | None = None


@dataclass
class Game:
    scores: Counter[str] = field(default_factory=Counter)
    awards: dict[str, tuple[int, str, int]] = field(default_factory=dict)
    checkins: set[tuple[int, int]] = field(default_factory=set)
    visits: set[tuple[int, str, str]] = field(default_factory=set)
    messages: list[tuple[int, str]] = field(default_factory=list)
    shares: list[tuple[int, str]] = field(default_factory=list)

    def answer(self, request: Request, now: int) -> Answer:
        if not request.is_valid:
            return Answer(400)
        answer = ROUTES[request.route](self, now, **request.fields)
        return answer if isinstance(answer, Answer) else Answer(200, answer)

    def health(self, now: int) -> Any:
        return {"ok": True}

    def award(self, now: int, id: str, player: str, points: int) -> Any:
        if id not in self.awards:
            self.awards[id] = (_week(now), player, points)
            self.scores[player] += points
        return {"score": self.scores[player]}

    def purchase(self, now: int, player: str, points: int) -> Any:
        if self.scores[player] < points:
            return Answer(409)
        self.scores[player] -= points
        return {"score": self.scores[player]}

    def score(self, now: int, player: str) -> Any:
        return {"score": self.scores[player]} if player in self.scores else Answer(404)

    def top(self, now: int, n: int = 10, period: str = "all") -> Any:
        if period == "all":
            return {"players": _ranked(self.scores)[:n]}
        wanted = _week(now) - (period == "last-week")
        scores: Counter[str] = Counter()
        for week, player, points in self.awards.values():
            if week == wanted:
                scores[player] += points
        return {"players": _ranked(scores)[:n]}

    def around(self, now: int, player: str, reach: int = 2) -> Any:
        if player not in self.scores:
            return Answer(404)
        rows = _ranked(self.scores)
        at = [row["player"] for row in rows].index(player)
        return {"players": rows[max(at - reach, 0) : at + reach + 1]}

    def check_in(self, now: int, account: int) -> Any:
        is_first = (now // DAY, account) not in self.checkins
        self.checkins.add((now // DAY, account))
        return {"first": is_first}

    def active(self, now: int, days: int = 1) -> Any:
        return {"accounts": len({who for day, who in self.checkins if day > now // DAY - days})}

    def streak(self, now: int, account: int) -> Any:
        last, length = now // DAY - ((now // DAY, account) not in self.checkins), 0
        while (last - length, account) in self.checkins:
            length += 1
        return {"streak": min(length, LONGEST_STREAK)}

    def visit(self, now: int, page: str, visitors: list[str]) -> Any:
        self.visits.update((now // DAY, page, visitor) for visitor in visitors)
        return {}

    def visitors(self, now: int, page: str, days: int = 1) -> Any:
        seen = {who for day, where, who in self.visits if where == page and day > now // DAY - days}
        return {"visitors": About(len(seen))}

    def chat(self, now: int, player: str) -> Any:
        recent = [at for at, who in self.messages if who == player and at > now - MINUTE]
        if len(recent) >= CHAT_LIMIT:
            return Answer(429, retry_after=str(recent[0] + MINUTE - now))
        self.messages.append((now, player))
        return {"remaining": CHAT_LIMIT - len(recent) - 1}

    def share(self, now: int, articles: list[str]) -> Any:
        self.shares += [(now, article) for article in articles]
        return {}

    def unshare(self, now: int, article: str, shared_at: int) -> Any:
        if (shared_at, article) not in self.shares:
            raise NotInContract
        self.shares.remove((shared_at, article))
        return {}

    def trending(self, now: int, window: str, n: int = 10) -> Any:
        width, count = WINDOWS[window]
        shares = Counter(name for at, name in self.shares if at // width > now // width - count)
        return {"articles": [{"article": a, "shares": s} for a, s in _in_order(shares)[:n]]}


ROUTES: dict[str, Any] = {
    "GET /health": Game.health,
    "POST /awards": Game.award,
    "GET /players/{player}": Game.score,
    "GET /top": Game.top,
    "GET /players/{player}/around": Game.around,
    "POST /checkins": Game.check_in,
    "GET /active": Game.active,
    "GET /accounts/{account}/streak": Game.streak,
    "POST /visits": Game.visit,
    "GET /visitors": Game.visitors,
    "POST /chat": Game.chat,
    "POST /shares": Game.share,
    "GET /trending": Game.trending,
    "POST /unshares": Game.unshare,
    "POST /purchases": Game.purchase,
}


def _week(now: int) -> int:
    return (now - _FIRST_MONDAY) // WEEK


def _in_order(counts: Counter[str]) -> list[tuple[str, int]]:
    return sorted(counts.items(), key=lambda row: (row[1], row[0].encode()), reverse=True)


def _ranked(scores: Counter[str]) -> list[dict[str, Any]]:
    return [
        {"player": player, "score": score, "rank": 1 + sum(s > score for s in scores.values())}
        for player, score in _in_order(scores)
    ]
