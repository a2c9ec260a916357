"""Leaderboard reads and writes

A board of 100,000 members with scores from 0 to 19,999, so most ranks are shared. Each read
returns 25 entries from the middle of the board, with competition ranks. The peer is the
`leaderboard` package's `CompetitionRankingLeaderboard`, reading the same sorted set; the run
stops unless both give the same rows. Its writes do not work with the current redis-py. The
minimal script fetches the page and one rank, and returns them unparsed. One client makes one
call at a time, and the contenders take turns.
"""

import random

from leaderboard.competition_ranking_leaderboard import CompetitionRankingLeaderboard

from helpers.leaderboard import Leaderboard
from tests.benchmarks.timing import interleaved

SIZE = 25
MINIMAL = """
local rows = redis.call('ZREVRANGE', KEYS[1], ARGV[1], ARGV[2], 'WITHSCORES')
return {redis.call('ZCOUNT', KEYS[1], '(' .. rows[2], '+inf'), rows}
"""


def measure(r, scale=1.0):
    rng = random.Random(1)
    members = max(200, int(100_000 * scale))
    scores = {f"player{i}": rng.randrange(members // 5) for i in range(members)}
    board, earliest = Leaderboard(r, "plain"), Leaderboard(r, "first", ties="earliest")
    board.set_many(scores)
    earliest.set_many(scores)
    peer = CompetitionRankingLeaderboard(board.key, redis_connection=r, page_size=SIZE)

    number = members // SIZE // 2
    first = (number - 1) * SIZE
    page = board.page(number, SIZE)
    me = page[0].member
    assert page == as_rows(peer.leaders(number))
    assert board.around(me, SIZE) == as_rows(peer.around_me(me))
    minimal = r.script_load(MINIMAL)

    rates = interleaved(
        {
            ("Baseline", "bare INCR"): lambda: r.incr("counter"),
            ("Page", "minimal script"): lambda: r.evalsha(minimal, 1, board.key, first, first + 24),
            ("Page", "leaderboard"): lambda: peer.leaders(number),
            ("Page", "ours"): lambda: board.page(number, SIZE),
            ("Page", "ours, earliest first"): lambda: earliest.page(number, SIZE),
            ("Around me", "leaderboard"): lambda: peer.around_me(me),
            ("Around me", "ours"): lambda: board.around(me, SIZE),
            ("Around me", "ours, earliest first"): lambda: earliest.around(me, SIZE),
            ("Add points", "ours"): lambda: board.add("newcomer", 1),
        },
        calls=max(5, int(200 * scale)),
        rounds=15,
    )
    return [
        {
            "Work": work,
            "Implementation": who,
            "Calls a second": round(rate),
            "Share of a bare INCR": round(rate / rates["Baseline", "bare INCR"], 2),
            "Times the peer": times(rate, rates.get((work, "leaderboard"))),
        }
        for (work, who), rate in rates.items()
    ]


def as_rows(peer_page):
    return [(row["member"], row["score"], row["rank"]) for row in peer_page]


def times(rate, peer_rate):
    return round(rate / peer_rate, 1) if peer_rate else ""
