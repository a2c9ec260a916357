"""Histories of random requests and faults. A seed always gives the same history."""

from dataclasses import dataclass
from random import Random

from helpers.project._requests import (
    award,
    buy,
    check_in,
    get,
    near,
    post,
    score,
    share,
    streak,
    take_back,
    visit,
)
from helpers.project._steps import (
    DAY,
    HOUR,
    MINUTE,
    START,
    A,
    Action,
    B,
    Fault,
    FaultKind,
    Race,
    RedisEmptied,
    RedisFull,
    RedisOutage,
    Request,
    Wait,
)

# There are few names, so that requests meet at the same data and scores are often equal.
_NAMES = ["ada", "bo", "Zoë", "a:b", "7"]
_WAITS = [1, 1, 20, 59, MINUTE, 5 * MINUTE, HOUR, DAY - 1, DAY, 3 * DAY]
# How often each kind of step is chosen. A kill is rare, because the worker must then start again.
_WEIGHTS = {"requests": 30, "race": 12, "wait": 10, "lose": 5, "full": 3, "away": 2, "kill": 1}


@dataclass
class _Choices:
    """What the game might send next to one feature of the service."""

    writes: list[Request]
    reads: list[Request]


class Traffic:
    """Only the boards survive an empty Redis, so a history that empties it uses only them."""

    def __init__(self, seed: int, empties_redis: bool) -> None:
        self._rng, self._now = Random(seed), START
        self._weights, self._features = dict(_WEIGHTS), [self._boards]
        if empties_redis:
            self._weights |= {"empty": 5, "full": 0}  # A full Redis would refuse the rebuild.
        else:
            self._features += [self._check_ins, self._visits, self._chat, self._shares]
        #: The awards that have been sent, each with the time at which it was first sent.
        self._awards: list[tuple[Request, int]] = []
        #: The shares that were certainly counted, and have not been taken back.
        self._unshares: list[Request] = []

    def history(self, length: int) -> list[Action]:
        actions: list[Action] = []
        for kind in self._rng.choices([*self._weights], [*self._weights.values()], k=length):
            actions += self._step(kind)
        return actions

    def _step(self, kind: str) -> list[Action]:
        rng = self._rng
        if kind == "wait":
            seconds = rng.choice(_WAITS)
            self._now += seconds
            return [Wait(seconds)]
        if kind == "empty":
            return [RedisEmptied()]
        choices = rng.choice(self._features)()
        write, other = (each.to(rng.choice([A, B])) for each in rng.sample(choices.writes, 2))
        read, at = rng.choice(choices.reads).to(rng.choice([A, B])), rng.choice([1, 1, 2, 3])
        if kind == "requests":
            self._remember(write, is_certain=True)
            return [write, read]
        if kind == "race":
            first, second = rng.sample([write, other, read], 2)
            self._remember(first, is_certain=True)
            self._remember(second, is_certain=True)
            return [Race(first, second, at), read]
        self._remember(write, is_certain=False)
        if kind == "full":
            return [RedisFull(write), RedisFull(read)] if read.is_read else [RedisFull(write)]
        if kind == "away":
            return [RedisOutage(write), read]
        self._now += MINUTE
        kill = rng.choice([FaultKind.KILL_BEFORE, FaultKind.KILL_AFTER])
        return [Fault(write, kill if kind == "kill" else FaultKind.LOST_REPLY, at), read]

    def _remember(self, request: Request, is_certain: bool) -> None:
        if request.route == "POST /awards":
            if all(request.fields != earlier.fields for earlier, _ in self._awards):
                self._awards.append((request, self._now))
        elif request.route == "POST /unshares":
            self._unshares.remove(request.to(A))
        elif request.route == "POST /shares" and is_certain:
            self._unshares += [take_back(name, self._now) for name in request.fields["articles"]]

    def _boards(self) -> _Choices:
        rng, player = self._rng, self._rng.choice(_NAMES)
        writes = [award(player, points) for points in (10, 10, 20, 50)]
        writes += [buy(player, points) for points in (10, 30)]
        # A fault's minute may pass before the retry, which must still come within 24 hours.
        if recent := [each for each, at in self._awards if self._now + MINUTE < at + DAY]:
            writes.append(rng.choice(recent))
        reads = [score(player), near(player, reach=rng.randint(0, 2)), get("/top", n=2)]
        reads += [get("/top", period=period) for period in ("all", "week", "last-week")]
        return _Choices(writes, reads)

    def _check_ins(self) -> _Choices:
        accounts = self._rng.choices([0, 7, 8], k=2)
        reads = [get("/active", days=self._rng.randint(1, 7)), streak(accounts[0])]
        return _Choices([check_in(account) for account in accounts], reads)

    def _visits(self) -> _Choices:
        page = self._rng.choice(["/", "/a:b"])
        writes = [visit(page, *self._rng.choices(_NAMES, k=size)) for size in (1, 2)]
        return _Choices(writes, [get("/visitors", page=page, days=self._rng.randint(1, 7))])

    def _chat(self) -> _Choices:
        message = post("/chat", player="ada")  # Its answer is the only way to read the limit.
        return _Choices([message, message], [message])

    def _shares(self) -> _Choices:
        writes = [share(*self._rng.choices(_NAMES, k=size)) for size in (1, 3)]
        if self._unshares:
            writes.append(self._rng.choice(self._unshares))
        reads = [get("/trending", window=window, n=3) for window in ("5m", "1h", "24h")]
        return _Choices(writes, reads)
