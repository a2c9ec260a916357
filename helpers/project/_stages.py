"""The stages and their tests. What a learner reads about each is in ``_template/texts/stages``."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from hashlib import sha256
from itertools import pairwise
from typing import Any

from helpers.project._model import ROUTES
from helpers.project._requests import (
    award,
    board,
    buy,
    check_in,
    get,
    near,
    post,
    refused,
    say,
    score,
    share,
    spoiled,
    streak,
    take_back,
    visit,
)
from helpers.project._steps import (
    DAY,
    HOUR,
    MINUTE,
    WEEK,
    A,
    Action,
    B,
    Case,
    Contention,
    Fault,
    FaultKind,
    Race,
    RedisEmptied,
    RedisFull,
    RedisOutage,
    Request,
    Rush,
    Stored,
    Wait,
    moment,
)
from helpers.project._traffic import Traffic


@dataclass(frozen=True)
class Stage:
    number: int
    name: str
    title: str
    cases: list[Case]

    @property
    def text(self) -> str:
        """Its path in a project's folder."""
        return f"stages/{self.number:02}-{self.name}.md"


STAGES: list[Stage] = []


def stage(title: str) -> Callable[[Callable[[], Iterator[Case]]], None]:
    def add(cases: Callable[[], Iterator[Case]]) -> None:
        STAGES.append(Stage(len(STAGES) + 1, cases.__name__, title, list(cases())))

    return add


def steps(*actions: Action) -> list[Action]:
    return list(actions)


def each(actions: Callable[[int], list[Any]], times: int) -> list[Action]:
    return [action for at in range(times) for action in actions(at)]


#: A key that is first written at this time must last longest.
MIDNIGHT = moment("2026-03-04 00:00")
NEW_YEARS_EVE = moment("2026-12-31 23:59:59")
#: The largest batch, of the longest names. They differ only at the end.
LONG_NAMES = [f"{at:080}" for at in range(1000)]
ODD_NAMES = ["Zoë", "007", "7", "a:b", "Ada", "ada", "ada ", "100% {fish}", "a+b", "a b", "%37"]
ODD_NAMES += ["?#&", *LONG_NAMES[:2]]
ODD_BOARD = [award(name, points) for points, name in enumerate(ODD_NAMES, 1)]
#: A 32-bit float cannot tell these two totals apart.
RICH = each(lambda _: board(ada=999_999, bo=999_999), 17) + board(ada=2, bo=1)
CROWD = board(**{f"p{at:02}": 10 + at * 37 % 45 for at in range(60)})
BUSY_DAY = each(lambda at: [award(f"p{at % 7}", 1)], 260)
TIED = board(ada=90, bo=70, cy=70, di=70, ed=40, flo=40, gus=10)
WEEKS = [get("/top", period=period) for period in ("week", "last-week", "all")]
TRENDS = [get("/trending", window=window) for window in ("5m", "1h", "24h")]
TOP_100 = [get("/trending", window=window, n=100) for window in ("5m", "24h")]
EVERY_READ = [score("ada"), get("/top"), near("ada"), get("/active"), streak(7), TRENDS[0]]
EVERY_READ += [get("/visitors", page="/"), get("/health")]
BAD_INPUT = "Check the whole request before you send Redis anything."
UTC_ONLY = "Take the time from X-Now, and read it as UTC. The workers' own time zone is not UTC."
EXPIRE = "Nobody will come back to delete these keys. Give each a TTL when you write it."
AS_IT_CAME = "A name is text. Store it exactly as it came."
LARGE_BODY = "A batch can have 1,000 names of 80 characters, which is a body of 85 KB."
NEW_YEAR = "Count days, hours and minutes from 1970. The calendar's numbers start again."
EXACT = "A score in Redis is a 64-bit float. Do not round it or shorten it on its way out."
JOIN_DAYS = "Daily counts cannot be added up. Keep each day for 7 days, join them, and then count."
ONE_STEP = "Another worker can act between any two of your commands. Make them one step."
SCRATCH = "Both workers can use a scratch key at once. Fill, read and delete it in one transaction."
ONE_MOMENT = (
    "A read must show one moment. Read with one command, one transaction or one script, and make "
    "each write one step too."
)
ALL_OR_NOTHING = "A write must take effect whole or not at all. Use one transaction or one script."
LOST_REPLY = "The command may have run. Without an id it is not safe to retry, so answer 503."
#: How many times in a row the other worker gets in first.
INTERFERENCES = 12
#: An instructor may assign stage 13 or 15 without the stages that add these routes.
OPTIONAL_ROUTES = frozenset(ROUTES) - {
    "POST /awards",
    "POST /purchases",
    "GET /players/{player}",
    "GET /top",
}


@dataclass(frozen=True)
class Write:
    """A row of the table from which every write gets its races and faults."""

    name: str
    before: list[Action]
    request: Request
    #: Writes to the same data, for the other worker.
    rivals: list[Request]
    #: The reads that show its effect.
    reads: list[Request]

    def case(self, title: str, action: Action, advice: str) -> Case:
        actions = [*self.before, action, *self.reads]
        return Case(title, actions, advice, optional_routes=OPTIONAL_ROUTES)


def writes(with_retry: bool = True) -> list[Write]:
    """The award and the purchase each move Ada past other players."""
    times, players = range(INTERFERENCES), board(bo=120, cy=110, ada=100, di=60, ed=50)
    awards = [award("ada", 1) for _ in times]
    boards = [score("ada"), get("/top"), WEEKS[0], near("ada", reach=1)]
    days = steps(check_in(7), Wait(DAY), check_in(8))
    check_ins = [check_in(10 + at) for at in times]
    active = [get("/active"), get("/active", days=7), streak(7)]
    visits = [visit("/", f"v{at}") for at in times]
    visitors = [get("/visitors", page="/", days=days) for days in (1, 7)]
    shared, shares = steps(share("cod", "cod", "eels")), [share("cod") for _ in times]
    # In this order, every part of the batch has some of the 100 names that /trending shows.
    most = [f"n{at * 37 % 1000:03}" for at in range(1000)]
    run = award("ada", 50)
    rows = [
        Write("an award", players, run, awards, boards),
        Write("a purchase", players, buy("ada", 70), awards, boards),
        Write("a refused purchase", players, buy("ada", 500), awards, boards[:1]),
        Write("a check-in", days, check_in(7), check_ins, active),
        Write("a visit", [visit("/", "ada")], visit("/", "bo", "cy"), visits, visitors),
        Write("1,000 visits", [], visit("/", *most), visits, visitors[:1]),
        Write("a chat message", [*say("bo")], say("ada")[0], say("ada", 4), say("ada")),
        Write("a fifth chat message", [*say("ada", 4)], say("ada")[0], say("ada"), say("ada")),
        Write("a batch of shares", shared, share("eels", "hats", "eels"), shares, TRENDS),
        Write("1,000 different shares", [], share(*most), shares, TOP_100),
        Write("an unshare", shared, take_back("cod"), shares, TRENDS),
    ]
    if with_retry:
        rows.append(Write("a retried award", [*players, run], run, awards, boards))
    return rows


@stage("Start")
def start() -> Iterator[Case]:
    yield Case("Both workers are healthy", [get("/health").to(A), get("/health")])


@stage("Award points")
def awards() -> Iterator[Case]:
    yield Case("One worker sees what the other awarded", [award("ada", 50), score("ada")])
    yield Case(
        "Points add up",
        [award("ada", 50), award("bo", 5), award("ada", 20).to(B), award("ada", 20), score("ada")],
        "An award adds to the score, and the answer is the new total.",
    )
    yield Case("A stranger is not found", [award("ada", 1), score("bo")])
    yield Case(
        "Any name will do",
        [*ODD_BOARD, *map(score, ODD_NAMES)],
        f"{AS_IT_CAME} Decode a path's percent signs once.",
    )
    yield Case("A large score is exact", [award("ada", 1_000_000), *RICH, score("ada")], EXACT)
    yield Case("A bad award changes nothing", [*spoiled(award("ada", 5)), score("ada")], BAD_INPUT)


@stage("The top N, with shared ranks")
def top() -> Iterator[Case]:
    yield Case(
        "The best come first",
        [get("/top"), *board(ada=9, bo=100, cy=20), get("/top"), get("/top", n=2)],
        "A range in Redis includes both of its ends.",
    )
    yield Case(
        "Equal scores share a rank",
        [*TIED, get("/top"), get("/top", n=3), award("gus", 80), get("/top", n=100)],
        "A rank is one more than the number of players with a higher score.",
    )
    yield Case("Large scores are exact", [*RICH, get("/top")], EXACT)
    ties = [award(name, 5) for name in ODD_NAMES]
    yield Case(
        "Odd names in a tie", [*ties, get("/top", n=100)], "Keep the order that Redis gives."
    )
    yield Case(
        "A bad n is refused",
        refused(*(get("/top", n=n) for n in (0, -1, 101, "x"))),
        "The default is for an n that is left out, and not for one that cannot be read.",
    )
    yield Case(
        "Three rows do not cost the whole board",
        [*CROWD, get("/top"), get("/top", n=3).within(10, 40)],
        "Redis keeps the board in order. Ask it only for the rows that you need.",
    )


@stage("Around me")
def around() -> Iterator[Case]:
    five = board(ada=50, bo=40, cy=30, di=20, ed=10)
    yield Case("Rivals on both sides", [*five, near("cy", reach=1), near("cy"), near("zed")])
    yield Case(
        "The ends of the board",
        [*five, near("ada"), near("bo"), near("ed"), near("cy", reach=0), near("cy", reach=10)],
        "To Redis, a negative position counts from the far end.",
    )
    yield Case(
        "A strip that starts inside a tie",
        [*TIED, *(near(player, reach=1) for player in ("di", "cy", "bo", "flo", "gus"))],
        "The first row may share its rank with players who are above the strip.",
    )
    yield Case("Large scores are exact", [*RICH, near("bo", reach=0), near("ada")], EXACT)
    yield Case("Any name will do", [*ODD_BOARD, *(near(name, reach=0) for name in ODD_NAMES)])
    yield Case(
        "A bad reach is refused", [*five, *refused(*(near("cy", reach=r) for r in (-1, 11, "x")))]
    )
    yield Case(
        "A strip does not cost the whole board",
        [*CROWD, near("p00", reach=1).within(12, 40), near("p30", reach=1).within(12, 40)],
        "Ask Redis for the player's position, and then for the rows beside it.",
    )


@stage("A new board every week")
def weeks() -> Iterator[Case]:
    yield Case(
        "The week turns at midnight on Monday, UTC",
        [award("ada", 50), *WEEKS, Wait(1), *WEEKS, award("bo", 5), award("ada", 1), *WEEKS],
        UTC_ONLY,
        moment("2026-03-08 23:59:59"),
    )
    yield Case(
        "Points add up within a week",
        [award("ada", 50), award("ada", 20), *WEEKS],
        "An award adds to the week's score too. ZADD replaces a score, and ZINCRBY adds to it.",
    )
    yield Case(
        "Last week's board lasts all this week",
        [award("ada", 50), Wait(2 * WEEK - 1), *WEEKS],
        "A board that is last written on a Monday is still wanted nearly 14 days later.",
        moment("2026-03-02 00:00"),
    )
    yield Case(
        "Last week means the week before this one",
        [award("ada", 50), Wait(WEEK), award("bo", 5), *each(lambda _: [Wait(WEEK), *WEEKS], 2)],
        "If nobody played in it, its board is empty.",
        moment("2026-03-02 00:00"),
    )
    yield Case(
        "New Year does not split a week",
        [award("ada", 50), Wait(DAY), award("bo", 5), *WEEKS, Wait(3 * DAY), *WEEKS],
        "The calendar's year can change in the middle of a week.",
        moment("2026-12-31 12:00"),
    )
    yield Case("A bad period is refused", refused(get("/top", period="fortnight")))
    season = each(lambda _: [*board(ada=1, bo=2, cy=3), Wait(WEEK)], 12)
    yield Case("Old weeks go away", [*season, Wait(4 * WEEK), *WEEKS, Stored(45)], EXPIRE)


@stage("Daily check-ins")
def checkins() -> Iterator[Case]:
    today, week = get("/active"), get("/active", days=7)
    yield Case(
        "One fish a day",
        [check_in(7), check_in(7).to(B), check_in(0), today, Wait(1), today, check_in(7), today],
        UTC_ONLY,
        moment("2026-03-04 23:59:59"),
    )
    yield Case(
        "Someone who comes twice counts once",
        [
            *steps(check_in(7), check_in(99_999), Wait(DAY), check_in(7), check_in(8), week),
            *steps(get("/active", days=2), Wait(6 * DAY - 1), week, Wait(1), week, Wait(DAY), week),
        ],
        JOIN_DAYS,
        MIDNIGHT,
    )
    actions = steps(check_in(7), Wait(1), check_in(8), today, week)
    yield Case("The days run on at New Year", actions, NEW_YEAR, NEW_YEARS_EVE)
    yield Case("Two taps at once earn one fish", [Race(check_in(7), check_in(7)), today], ONE_STEP)
    two_days = steps(check_in(7), Wait(DAY), check_in(8))
    yield Case("Two counts at once", [*two_days, Race(week, today), Race(week, week)], SCRATCH)
    wrong = spoiled(check_in(7)) + refused(*(get("/active", days=days) for days in (0, 8, "x")))
    yield Case("A bad request changes nothing", [*wrong, today], BAD_INPUT)
    days = each(lambda _: [Wait(DAY), *map(check_in, range(20))], 7)
    yield Case(
        "140 check-ins fit in 100 items",
        [*days, Stored(100), week],
        "A check-in is a yes or a no, and needs no more than a bit.",
    )


@stage("Streaks")
def streaks() -> Iterator[Case]:
    three = each(lambda _: [Wait(DAY), check_in(7), check_in(7), streak(7)], 3)
    yield Case("Days in a row", [streak(7), *three, streak(8)])
    yield Case(
        "A streak lives until a whole day is missed",
        [*three, Wait(DAY), streak(7), Wait(DAY), streak(7), check_in(7), streak(7)],
        "Someone who came yesterday still has all of today to come back.",
    )
    actions = steps(check_in(7), Wait(1), streak(7), check_in(7), streak(7))
    yield Case("A streak runs on at New Year", actions, NEW_YEAR, NEW_YEARS_EVE)
    month = each(lambda _: [Wait(DAY), check_in(7)], 30)
    yield Case(
        "A long streak",
        [*month, streak(7), Wait(2 * DAY - 1), streak(7), check_in(7), streak(7)],
        "A streak counts up to 30 days, and may end yesterday. Do your keys live that long?",
        MIDNIGHT,
    )
    yield Case("A long streak in 40 commands", [*month, streak(7).within(40)])


@stage("Unique visitors")
def visitors() -> Iterator[Case]:
    home, week = get("/visitors", page="/"), get("/visitors", page="/", days=7)
    yield Case(
        "Each page counts each visitor once",
        [
            *steps(home, visit("/", "ada", "bo", "ada"), visit("/", "bo", "cy").to(B)),
            *steps(visit("/shop?hat=1", "ada"), home, get("/visitors", page="/shop?hat=1")),
        ],
    )
    yield Case(
        "Someone who comes back is not new",
        [
            *steps(visit("/", "ada", "bo"), Wait(DAY), home, visit("/", "bo", "cy"), home, week),
            *steps(Wait(6 * DAY - 1), week, Wait(1), week),
        ],
        JOIN_DAYS,
        MIDNIGHT,
    )
    actions = steps(visit("/", "ada"), Wait(1), visit("/", "bo"), home, week)
    yield Case("The days run on at New Year", actions, NEW_YEAR, NEW_YEARS_EVE)
    pages = [*ODD_NAMES, "/shop", "/shop/", "/shop?hat=1"]
    actions = steps(*(visit(page, page) for page in pages), visit("/", *ODD_NAMES), home)
    actions += [get("/visitors", page=page) for page in pages]
    yield Case("Any name will do", actions, AS_IT_CAME)
    yield Case("The largest batch", [visit("/", *LONG_NAMES), home], LARGE_BODY)
    wrong = spoiled(visit("/", "ada")) + refused(get("/visitors"), get("/visitors", page=""))
    wrong += refused(*(get("/visitors", page="/", days=days) for days in (0, 8, "x")))
    yield Case("A bad request changes nothing", [*wrong, home], BAD_INPUT)
    ids = [sha256(b"%d" % number).hexdigest()[:32] for number in range(3000)]
    rush = each(lambda at: [Wait(DAY), visit("/", *ids[at * 700 :][:1000])], 4)
    yield Case(
        "3,000 visitors fit in 80 items",
        [*rush, home, week, Stored(80)],
        "You are asked how many came, and never who. An estimate will do.",
    )


@stage("A limit on chat")
def limits() -> Iterator[Case]:
    yield Case(
        "Five messages, whichever worker takes them",
        [*say("ada", 6), *say("bo"), Wait(MINUTE), *say("ada", 6)],
        "Messages that arrive in the same second are still separate messages.",
    )
    yield Case(
        "The window slides",
        [*say("ada"), Wait(50), *say("ada", 4), Wait(10), *say("ada", 2)],
        "The limit holds for any 60 seconds, wherever they start.",
    )
    yield Case(
        "Retry-After is true",
        [
            *steps(*say("ada", 2), Wait(13), *say("ada", 3), Wait(7), *say("ada", 3)),
            *steps(Wait(39), *say("ada"), Wait(1), *say("ada", 3)),
        ],
        "Room is made when the oldest message turns 60 seconds old. A refusal is not a message.",
    )
    yield Case(
        "A player who never stops is still counted",
        each(lambda _: [*say("ada"), Wait(55)], 70),
        "Each message must count for 60 seconds. Does every message renew the key's TTL?",
    )
    last = Race(say("ada")[0], say("ada")[0])
    yield Case("Two messages at the same moment", [*say("ada", 4), last, *say("ada")], ONE_STEP)
    yield Case("Any name will do", [say(name)[0] for name in ODD_NAMES], AS_IT_CAME)
    yield Case("A message needs a player", spoiled(*say("ada")), BAD_INPUT)
    many = each(lambda at: say(f"p{at}"), 12)
    yield Case("Quiet players cost nothing", [*many, Wait(HOUR), *say("ada"), Stored(10)], EXPIRE)


@stage("Trending")
def trending() -> Iterator[Case]:
    yield Case(
        "The most shared come first",
        [
            *steps(
                *TRENDS, share("eels", "hats", "eels"), share("Zoë: a life", "cod").to(B), *TRENDS
            ),
            get("/trending", window="5m", n=2),
        ],
    )
    looks = each(lambda at: [Wait((269, 1, 3299, 1, 23 * HOUR - 1, 1)[at]), *TRENDS], 6)
    yield Case(
        "A share leaves each window on time",
        [Wait(30), share("eels"), *looks],
        "A window is the current bucket and those before it: 5 or 60 minutes, or 24 hours.",
    )
    steady = each(lambda at: [share(f"fad {at}", f"fad {at}", "cod"), Wait(MINUTE)], 4)
    yield Case(
        "A steady article beats a brief one",
        [*steady, get("/trending", window="5m", n=1), Wait(2 * HOUR), share("fad 0"), *TRENDS],
        "The top of a window need not be at the top of any of its buckets.",
    )
    actions = steps(share("cod"), Wait(1), share("eels"), *TRENDS)
    yield Case("The windows run on at New Year", actions, NEW_YEAR, NEW_YEARS_EVE)
    yield Case("Any name will do", [share(*ODD_NAMES), TOP_100[0]], AS_IT_CAME)
    yield Case("The largest batch", [share(*LONG_NAMES), TOP_100[0]], LARGE_BODY)
    five, hour, _ = TRENDS
    old_and_new = steps(share("cod"), Wait(10 * MINUTE), share("eels"))
    yield Case("Two readers at once", [*old_and_new, Race(five, hour), Race(five, five)], SCRATCH)
    wrong = spoiled(share("cod")) + refused(get("/trending"), get("/trending", window="1y"))
    wrong += refused(*(get("/trending", window="5m", n=n) for n in (0, 101, "x")))
    yield Case("A bad request changes nothing", [*wrong, TRENDS[0]], BAD_INPUT)
    news = share(*(f"story {at}" for at in range(30)))
    yield Case(
        "Old shares go away",
        [news, *TRENDS, Wait(3 * DAY), share("cod"), *TRENDS, Stored(25)],
        EXPIRE,
    )


@stage("Taking a share back")
def unshares() -> Iterator[Case]:
    twice = share("eels", "eels", "cod")
    yield Case("A share is taken back", [twice, take_back("eels").to(B), *TRENDS])
    yield Case(
        "An article with no shares is not listed",
        [twice, take_back("cod"), *TRENDS],
        "ZINCRBY leaves a member in its set, even with a score of 0.",
    )
    yield Case(
        "It comes out of the minute that it went into",
        [
            *steps(twice, Wait(10 * MINUTE), twice, take_back("eels"), *TRENDS),
            *steps(Wait(55 * MINUTE), *TRENDS, take_back("cod"), *TRENDS),
        ],
        "Find the buckets from shared_at, and not from the time of the request.",
    )
    yield Case(
        "A share arrives as the last one is taken back",
        [twice, Race(take_back("cod"), share("cod")), *TRENDS],
        "The score may no longer be 0 when you remove the article. Remove by score, not by name.",
    )
    for delay in (0, 5 * MINUTE - 1, HOUR - 1, DAY - 1):
        ends = [at for end in (5 * MINUTE, HOUR, DAY) for at in (end - 1, end) if at > delay]
        looks = [step for a, b in pairwise([delay, *ends]) for step in steps(Wait(b - a), *TRENDS)]
        yield Case(
            "It leaves at once, and the other shares leave on time",
            [twice, Wait(delay), take_back("eels"), *TRENDS, *looks],
            "A share can be taken back until its last second in a window. That must not shorten "
            "the life of its bucket.",
        )
    actions = steps(share(*ODD_NAMES), *map(take_back, ODD_NAMES), *TRENDS)
    yield Case("Any name will do", actions, AS_IT_CAME)
    wrong = spoiled(take_back("cod"))
    yield Case("A bad request changes nothing", [twice, *wrong, TRENDS[0]], BAD_INPUT)
    old = [f"story {at}" for at in range(12)]
    yield Case(
        "A share that has expired leaves nothing behind",
        [
            *steps(share(*old), Wait(3 * DAY), *map(take_back, old), Wait(3 * DAY)),
            *steps(share(old[0]), *TRENDS, Stored(20)),
        ],
        "Subtracting from a key that has expired makes a new key, with no TTL.",
    )


@stage("A hot article")
def hot() -> Iterator[Case]:
    flood = share(*["puffin cam"] * 499, "cod", *["puffin cam"] * 499, "eels")
    yield Case(
        "1,000 shares in 25 commands",
        [flood.within(25), flood.to(B).within(25), *TRENDS],
        "Count the batch in your own process first. A pipeline still sends every command.",
    )
    yield Case(
        "1,000 shares in 50 items",
        [flood, Stored(50)],
        "Store how many shares there were, and not each share.",
    )
    tail = share(*(f"story {at}" for at in range(100)))
    yield Case(
        "Reading the board does not fetch the long tail",
        [tail, flood, *(get("/trending", window=w, n=3).within(10, 40) for w in ("1h", "24h"))],
        "Let Redis add the buckets up, and fetch only the top of the sum.",
    )


@stage("Two at once")
def races() -> Iterator[Case]:
    ada = award("ada", 100)
    yield Case(
        "A hat costs points",
        [
            *steps(buy("ada", 1), score("ada"), ada, buy("ada", 101), buy("ada", 60).to(B)),
            *steps(score("ada"), *WEEKS),
        ],
        "A purchase comes out of the all-time score only, and a refused one changes nothing.",
    )
    wrong = spoiled(buy("ada", 5))
    yield Case("A bad purchase changes nothing", [ada, *wrong, score("ada")], BAD_INPUT)
    yield Case(
        "The last point can be spent",
        [ada, buy("ada", 100), score("ada"), *WEEKS],
        "A score of 0 is still a score: the player is no stranger, and stays on the board.",
    )
    for title, first, second in [
        ("Two awards at once both count", award("ada", 5), award("ada", 20)),
        ("Points cannot be spent twice", buy("ada", 80), buy("ada", 70)),
        ("A purchase does not wipe out an award", buy("ada", 80), award("ada", 5)),
        ("A refused purchase is never seen", buy("ada", 500), score("ada")),
    ]:
        yield Case(title, [ada, Race(first, second), score("ada"), WEEKS[0]], ONE_STEP)
    yield Case("A large score is exact", [*RICH, buy("ada", 1), buy("bo", 1), *WEEKS], EXACT)
    for write in writes(with_retry=False):
        name, request = write.name, write.request
        yield write.case(f"Another write overlaps {name}", Race(request, write.rivals[0]), ONE_STEP)
        for read in (read for read in write.reads if read.is_read):
            for race in (Race(read, request), Race(request, read)):
                yield write.case(f"{read} overlaps {name}", race, ONE_MOMENT)
        yield write.case(f"Many writes overlap {name}", Contention(request, write.rivals), ONE_STEP)


@stage("A retry counts once")
def resends() -> Iterator[Case]:
    run = award("ada", 50)
    yield Case(
        "The same id twice",
        [run, run.to(B), award("ada", 50), run, score("ada"), *WEEKS],
        "Only the id tells a retry from a second run with the same points.",
    )
    yield Case(
        "A retry that comes a day late",
        [run, Wait(DAY - 1), run.to(B), *WEEKS],
        "Remember an id for 24 hours, even if the day or the week turns.",
        moment("2026-03-08 12:00"),
    )
    yield Case(
        "A retry that comes after many other awards",
        [run, *BUSY_DAY, run.to(B), score("ada")],
        "Remember an id for 24 hours, however many others arrive.",
    )
    odd = [post("/awards", id=id, player=name, points=5) for id, name in pairwise(ODD_NAMES)]
    yield Case("Any id will do, even a player's name", [*odd, *odd], AS_IT_CAME)
    yield Case("Both copies arrive at once", [Race(run, run), score("ada"), *WEEKS], ONE_STEP)
    days = each(lambda _: [*(award("ada", 1) for _ in range(5)), Wait(DAY)], 10)
    yield Case(
        "Old ids are forgotten",
        [*days, award("ada", 1), Stored(40)],
        "One set of all ids never expires while the game is played. Let each id go in its turn.",
    )


@stage("A killed worker and a lost reply")
def crashes() -> Iterator[Case]:
    for write in writes():
        killed, lost = ALL_OR_NOTHING, LOST_REPLY
        if "id" in write.request.fields:
            killed = lost = "The id and the points must be stored together, or not at all."
        kill = Fault(write.request, FaultKind.KILL_AFTER)
        yield write.case(f"A worker dies during {write.name}", kill, killed)
        lose = Fault(write.request, FaultKind.LOST_REPLY)
        yield write.case(f"The reply to {write.name} is lost", lose, lost)


@stage("Redis goes away")
def outage() -> Iterator[Case]:
    run, advice = award("ada", 50), "Answer 503 at once. Do not wait, and do not make up an answer."
    requests = [write.request for write in writes()] + EVERY_READ
    yield Case("Every route answers 503", [*map(RedisOutage, requests)], advice)
    for write in writes():
        away = map(RedisOutage, [write.request, *write.reads])
        actions = [*write.before, *write.reads, *away, *write.reads]
        yield Case(f"Redis is away during {write.name}", actions, advice)
    yield Case(
        "It carries on when Redis is back",
        [award("ada", 5), *say("ada"), RedisOutage(run), score("ada"), run, *say("ada", 2), *WEEKS],
        "A request that got 503 during the outage must not be queued, or reach a ledger.",
    )


@stage("Redis is full")
def full() -> Iterator[Case]:
    advice = "A write that a full Redis refuses must get 503, and change nothing, now or later."
    for write in writes():
        reads = [RedisFull(read) for read in write.reads]
        actions = [*write.before, RedisFull(write.request), *reads, *write.reads]
        actions += [write.rivals[0], *write.reads]
        yield Case(
            f"Redis is full during {write.name}", actions, advice, optional_routes=OPTIONAL_ROUTES
        )
    actions = [RedisFull(get("/health")), RedisFull(award("zed", 5)), score("zed")]
    yield Case("A full Redis is healthy, but takes no new player", actions, advice)


@stage("Redis comes back empty")
def ledger() -> Iterator[Case]:
    empty, ada, boards = RedisEmptied(), score("ada"), [score("ada"), *WEEKS]
    notice = "Each request to the boards must notice that Redis is behind the ledger, and catch up."
    for read in [ada, get("/top"), near("ada")]:
        actions = [*board(ada=50, bo=70), empty, read, empty, read.to(A)]
        yield Case(f"{read} after a restart", actions, notice, optional_routes=OPTIONAL_ROUTES)
    run = award("ada", 50)
    for change in [award("ada", 5), buy("ada", 20)]:
        yield Case(f"{change.route} after a restart", [run, empty, change, *boards], notice)
    yield Case(
        "Purchases and old weeks come back too",
        [
            *steps(run, award("bo", 30), Wait(2 * WEEK), award("ada", 5), award("cy", 9)),
            *steps(Wait(WEEK), award("bo", 1), buy("cy", 9), buy("ada", 99), empty, *boards),
        ],
        "The ledger needs each award with its time, and each purchase that was allowed.",
    )
    for before, after in [(0, 2 * WEEK - 1), (WEEK - 1, WEEK), (2 * WEEK - 1, 0)]:
        yield Case(
            "A rebuilt week lasts from its first second to the end of the next week",
            [run, Wait(before), empty, *boards, Wait(after), *boards, Wait(1), *boards],
            "Find an award's week, and when that board expires, from the time of the award.",
            moment("2026-03-02 00:00"),
        )
    yield Case(
        "A retry after a restart counts once",
        [run, run.to(B), empty, run, *boards, Wait(DAY - 1), empty, run, *boards],
        "The ids in Redis have gone too. The ledger must know which awards it has.",
    )
    cuts = each(lambda at: [empty, Fault(ada, FaultKind.LOST_REPLY, 2 + at), get("/top")], 3)
    yield Case(
        "A long ledger comes back whole",
        [*RICH, *BUSY_DAY, *cuts, RICH[0], *boards],
        "If you rebuild in batches, save the checkpoint with each one, and go on to the last row.",
    )
    yield Case(
        "The board is rebuilt once, and in Redis",
        [*CROWD, empty, ada, Stored(400, at_least=60), get("/top", n=3).within(10, 40)],
        "Rebuild only when Redis is behind the ledger. After that, a read needs only Redis.",
    )
    two = board(ada=100, bo=120)
    once = "Two workers can rebuild at once, or one can stop halfway. Apply each row exactly once."
    for first, second in [(ada, get("/top")), (ada, run), (run, ada), (buy("ada", 70), run)]:
        title = f"{first.route} and {second.route} overlap after a restart"
        yield Case(title, [*two, empty, Race(first, second), *boards], once)
    for kind in (FaultKind.LOST_REPLY, FaultKind.KILL_AFTER):
        yield Case("A rebuild is interrupted", [*two, empty, Fault(ada, kind), *boards], once)
    agree = "The ledger and Redis disagree. Write to the ledger first, and copy from it to Redis."
    for write in writes()[:2]:
        overlap = Race(write.request, buy("ada", 80))
        for fault in steps(overlap, *(Fault(write.request, kind) for kind in FaultKind)):
            title = f"The ledger and Redis agree after a race or a fault in {write.name}"
            yield Case(title, [*two, fault, *boards, empty, *boards], agree)
    rushes = each(lambda _: [Rush(award("ada", 100), ada), Rush(buy("ada", 20), ada)], 10)
    yield Case(
        "Many copies of a write arrive at once",
        [*rushes, *boards, empty, *boards],
        "Lock the ledger before you read an id or a balance, and keep the lock until the new row "
        "is written. A request that finds the ledger locked must wait.",
    )
    season = each(lambda _: [*board(ada=1, bo=2, cy=3), Wait(WEEK)], 12)
    actions = [*season, empty, *boards, Wait(4 * WEEK), *boards, Stored(45)]
    yield Case("Old weeks go away after a rebuild too", actions, EXPIRE)


@stage("Launch day")
def launch() -> Iterator[Case]:
    advice = "Find the first answer that surprises you, and read the stage that covers it again."
    for seed in range(1, 9):
        history = Traffic(seed, empties_redis=seed > 5).history(60)
        yield Case(f"Random traffic and faults, with seed {seed}", history, advice)
