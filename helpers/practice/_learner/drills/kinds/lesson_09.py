"""Questions on lesson 9: a SQL ledger, and a board that is a copy of it."""

from helpers.practice._authoring import Draw
from helpers.practice._learner.drills.question import DrillQuestion, Sandbox, Why, tens


def _awards(draw: Draw, count: int) -> list[int]:
    return draw.sample(range(10, 100, 10), count, count)


def dual_write(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    crashes, dies_early = draw.integer(1, 3), bool(draw.integer(0, 1))
    for number, points in enumerate(_awards(draw, 3), 1):
        lost = number == crashes and dies_early
        total = "never added" if lost else f"{sandbox.r.zincrby('board', points, 'ada'):.0f}"
        sandbox.note(f"award {number}, {points} points", total)
        if number == crashes:
            moment = "between SQL and Redis" if dies_early else "just after Redis"
            sandbox.note(f"# its process crashes {moment}, and the award is retried")
    return sandbox.ask(
        "Each award to ada goes into SQL and then, only if its id was new, into Redis. "
        "What is her score in Redis?",
        sandbox.r.zscore("board", "ada"),
        "A retry finds the row and skips Redis. "
        "So if the first try did not reach Redis, the points are never added.",
    )


def outbox(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    awards, checkpoint = _awards(draw, 4), 0
    sandbox.note(f"awards 1 to 4 are worth {', '.join(map(str, awards))}")
    for position in [1, *(draw.integer(1, 4) for _ in range(3)), draw.integer(2, 3)]:
        accepted = position == checkpoint + 1
        checkpoint += accepted
        sandbox.note(f"a relay sends award {position}", "added" if accepted else "ignored")
    return sandbox.ask(
        "The checkpoint starts at 0, and the script accepts only the next award. "
        "How many points reach the board?",
        sum(awards[:checkpoint]),
        f"The script ignores repeats and gaps, so it adds the first {checkpoint} awards.",
    )


def stale_rebuild(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    total, change = tens(draw, 100, 200), draw.choice([-30, 40, -50, 20])
    sandbox.zadd("board", {"ada": total})
    sandbox.note(f"# a rebuild reads {total} from SQL, and then an award arrives")
    sandbox.run(f"ZINCRBY board {change} ada")
    if draw.integer(0, 1):
        sandbox.run(f"ZADD board GT {total} ada")
    else:
        sandbox.zadd("temporary", {"ada": total})
        sandbox.run("RENAME temporary board")
    return sandbox.ask_reply(
        "ZSCORE board ada",
        "RENAME loses any award that came after the query. GT keeps a gain, but loses a penalty.",
    )


def snapshot(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    saved = 100 * draw.integer(5, 15)
    killed = saved + tens(draw, 50, 400)
    sandbox.note(f"a snapshot is taken after award {saved}")
    sandbox.note(f"Redis confirms award {killed}, is killed, and starts again")
    return sandbox.ask(
        "There is no append-only file. How many confirmed awards has the board lost?",
        killed - saved,
        "Redis restores the snapshot, so every later award is lost.",
    )


def drift(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    awards, checkpoint = _awards(draw, 4), draw.integer(2, 3)
    extra = draw.choice([0, 20, 40, 0])
    sandbox.note(f"ada's awards 1 to 4 are worth {', '.join(map(str, awards))}")
    sandbox.note(
        f"the board gives her {sum(awards[:checkpoint]) + extra}, at checkpoint {checkpoint}"
    )
    return sandbox.ask(
        "By how many points has her score drifted?",
        extra,
        f"The ledger up to the checkpoint gives {sum(awards[:checkpoint])}. "
        "Later awards are waiting in the outbox.",
    )


why_bookmark = Why(
    "Why keep the checkpoint in Redis, and not a sent column in SQL?",
    "If Redis restores older scores, it restores their checkpoint too.",
    "The awards that were lost are then in the outbox again, and the next relay restores them.",
    {
        "Redis never loses a write.": "It can, for example in a crash.",
        "SQL cannot update a row atomically.": "It can, but not together with Redis.",
        "It stops two relays from running at once.": "Both may run. A repeat is ignored.",
    },
)
why_rank = Why(
    "With an index on points, which question is still slow in SQL?",
    "The rank of a player in the middle.",
    "An index does not know how many entries are above a player, so SQL counts them.",
    {
        "The top 100.": "It reads 100 entries from the high end, and stops.",
        "The highest score.": "That is the index's last entry.",
        "The lowest score.": "That is the index's first entry.",
    },
)
