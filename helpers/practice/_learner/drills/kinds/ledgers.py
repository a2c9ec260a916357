"""Questions on lesson 9: a SQL ledger, and a board that is a copy of it."""

from helpers.practice._authoring import Draw
from helpers.practice._learner.drills.question import Desk, Kind, Question, tens, why


def _awards(draw: Draw, count: int) -> list[int]:
    return draw.sample(range(10, 100, 10), count, count)


def dual_write(draw: Draw, desk: Desk) -> Question:
    crashes, dies_early = draw.integer(1, 3), bool(draw.integer(0, 1))
    for number, points in enumerate(_awards(draw, 3), 1):
        lost = number == crashes and dies_early
        total = "never added" if lost else f"{desk.r.zincrby('board', points, 'ada'):.0f}"
        desk.note(f"award {number}, {points} points", total)
        if number == crashes:
            moment = "between SQL and Redis" if dies_early else "just after Redis"
            desk.note(f"# its process dies {moment}, and it is sent again")
    return desk.ask(
        "Each award to ada goes into SQL and then, only if its id was new, into Redis. "
        "What is her score in Redis?",
        desk.r.zscore("board", "ada"),
        "A retry finds the row and skips Redis. If the first try never got there, nothing will.",
    )


def outbox(draw: Draw, desk: Desk) -> Question:
    awards, bookmark = _awards(draw, 4), 0
    desk.note(f"awards 1 to 4 are worth {', '.join(map(str, awards))}")
    for position in [1, *(draw.integer(1, 4) for _ in range(3)), draw.integer(2, 3)]:
        accepted = position == bookmark + 1
        bookmark += accepted
        desk.note(f"a relay offers award {position}", "added" if accepted else "refused")
    return desk.ask(
        "The bookmark starts at 0, and the script accepts only the very next award. "
        "How many points reach the board?",
        sum(awards[:bookmark]),
        f"A repeat and a gap are both refused, so the board is the sum of the first {bookmark}.",
    )


def stale_rebuild(draw: Draw, desk: Desk) -> Question:
    total, change = tens(draw, 100, 200), draw.choice([-30, 40, -50, 20])
    desk.zadd("board", {"ada": total})
    desk.note(f"# a rebuild reads {total} from SQL, and then an award arrives")
    desk.run(f"ZINCRBY board {change} ada")
    if draw.integer(0, 1):
        desk.run(f"ZADD board GT {total} ada")
    else:
        desk.zadd("draft", {"ada": total})
        desk.run("RENAME draft board")
    return desk.ask_reply(
        "ZSCORE board ada",
        "RENAME throws away whatever arrived meanwhile. GT keeps a gain, but undoes a penalty.",
    )


def snapshot(draw: Draw, desk: Desk) -> Question:
    saved = 100 * draw.integer(5, 15)
    killed = saved + tens(draw, 50, 400)
    desk.note(f"a snapshot is taken after award {saved}")
    desk.note(f"Redis confirms award {killed}, is killed, and starts again")
    return desk.ask(
        "There is no append-only file. How many confirmed awards has the board lost?",
        killed - saved,
        "A snapshot brings back the board as it was. It looks healthy, and is merely old.",
    )


def drift(draw: Draw, desk: Desk) -> Question:
    awards, bookmark = _awards(draw, 4), draw.integer(2, 3)
    extra = draw.choice([0, 20, 40, 0])
    desk.note(f"ada's awards 1 to 4 are worth {', '.join(map(str, awards))}")
    desk.note(f"the board gives her {sum(awards[:bookmark]) + extra}, at bookmark {bookmark}")
    return desk.ask(
        "By how many points has her score drifted?",
        extra,
        f"Compare with the ledger as it stood at the bookmark, which is {sum(awards[:bookmark])}. "
        "Later awards are only late.",
    )


KINDS: dict[str, Kind] = {
    "dual_write": dual_write,
    "outbox": outbox,
    "stale_rebuild": stale_rebuild,
    "snapshot": snapshot,
    "drift": drift,
    "why_bookmark": why(
        "Why keep the bookmark in Redis, and not a sent column in SQL?",
        "If Redis goes back in time, the bookmark goes back with the scores.",
        "The awards that were lost are then in the outbox again, and the next relay restores them.",
        {
            "Redis never loses a write.": "It can, which is the very reason.",
            "SQL cannot update a row atomically.": "It can, but not together with Redis.",
            "It stops two relays from running at once.": "Both may run. A repeat is refused.",
        },
    ),
    "why_rank": why(
        "With an index on points, which question is still slow in SQL?",
        "The rank of a player in the middle.",
        "An index does not know how many entries lie above, so SQL counts them. A skip list knows.",
        {
            "The top 100.": "It reads 100 entries from the high end, and stops.",
            "The highest score.": "That is the index's last entry.",
            "The lowest score.": "That is the index's first entry.",
        },
    ),
}
