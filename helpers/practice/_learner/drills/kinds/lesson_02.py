"""Questions on lesson 2: adding points."""

from helpers.practice._authoring import Draw
from helpers.practice._learner.drills.question import DrillQuestion, Sandbox, Why, names, tens

STEPS = (10, 20, 30, 40, 50, -10, -20, -30)


def zincrby_reply(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    players = names(draw, 3)
    sandbox.zadd("board", {player: tens(draw, 10, 90) for player in players[:2]})
    sandbox.run(f"ZINCRBY board {draw.choice(STEPS)} {players[0]}")
    return sandbox.ask_reply(
        f"ZINCRBY board {draw.choice(STEPS)} {draw.choice([players[0], *players])}",
        "The reply is that member's new total. A new member starts from 0, "
        "and a negative amount subtracts.",
    )


def leader(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    players = names(draw, 3)
    for player in [*players, *draw.sample(players, 3, 3)]:
        sandbox.run(f"ZINCRBY board {draw.choice(STEPS)} {player}")
    totals = sandbox.r.zrange("board", 0, -1, desc=True, withscores=True)
    listed = ", ".join(f"{player} {total:.0f}" for player, total in totals)
    tied = ""
    if totals[0][1] == totals[1][1]:
        tied = " In a tie, the later name in the alphabet is on top."
    return sandbox.ask(
        "Who is at the top of ZRANGE board 0 -1 REV after this series?",
        sandbox.leader("board"),
        f"Add up the awards for each name, and sort once at the end: {listed}.{tied}",
    )


def trim(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    sandbox.zadd("board", draw.board(4, 6, ties=False))
    end = draw.choice([-3, -4, -2, -5, -7, 1, 2])
    sandbox.run(f"ZREMRANGEBYRANK board 0 {end}")
    rule = f"leaves at most {-end - 1}" if end < 0 else f"removes {end + 1}"
    return sandbox.ask(
        "How many members remain?",
        sandbox.r.zcard("board"),
        f"The range starts at the lowest score and includes its end, so 0 to {end} {rule}.",
    )


def after_trim(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    board = draw.board(4, 4, ties=False)
    sandbox.zadd("board", board)
    sandbox.run("ZREMRANGEBYRANK board 0 -3")
    return sandbox.ask_reply(
        f"ZINCRBY board {tens(draw, 10, 50)} {draw.choice(list(board))}",
        "The trim keeps the top two. Anyone else has been removed, and starts again from 0.",
    )


def conditional(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    players = names(draw, 3)
    sandbox.zadd("board", {player: tens(draw, 10, 90) for player in players[:2]})
    condition = draw.choice(["XX", "XX", "NX"])
    return sandbox.ask_reply(
        f"ZADD board {condition} INCR {tens(draw, 10, 50)} {draw.choice(players)}",
        "With INCR, ZADD replies with the new total. XX needs the member to exist and NX needs "
        "it not to. If the condition fails, the reply is (nil).",
    )


def pop(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    sandbox.zadd("board", draw.board(4, 4, ties=False))
    sandbox.run(f"{draw.choice(['ZPOPMAX', 'ZPOPMAX', 'ZPOPMIN'])} board")
    member, _score = sandbox.run("ZPOPMAX board")
    explanation = "ZPOPMAX takes the highest member off the board, and ZPOPMIN the lowest."
    return sandbox.ask("Whom does the last command remove?", member, explanation)


def lost_update(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    player = draw.player()
    sandbox.zadd("board", {player: tens(draw, 100, 200)})
    awards = dict(zip("AB", draw.sample(range(10, 60, 10), 2, 2), strict=True))
    seen: dict[str, int] = {}
    for client in draw.choice(["ABAB", "ABBA", "AABB", "BAAB", "BABA"]):
        if client not in seen:
            seen[client] = int(sandbox.run(f"ZSCORE board {player}", by=client))
        else:
            sandbox.r.zadd("board", {player: seen[client] + awards[client]})
            line = f"{client}: ZADD board <what {client} read + {awards[client]}> {player}"
            sandbox.note(line, f"stores {seen[client] + awards[client]}")
    return sandbox.ask(
        f"Clients A and B each award points. What is {player}'s score at the end?",
        int(sandbox.r.zscore("board", player)),
        "The last write is kept. It includes the other award only if its read came after the "
        "other write.",
    )


def packed(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    formula, sign = draw.choice([("points * 1000 + seconds", 1), ("points * 1000 - seconds", -1)])
    best = draw.integer(5, 9)
    times = draw.sample(range(20, 90), 3, 3)
    points = draw.sample([best, best, best - 1], 3, 3)
    for player, earned, seconds in zip(names(draw, 3), points, times, strict=True):
        score = earned * 1000 + sign * seconds
        sandbox.r.zadd("board", {player: score})
        sandbox.note(f"{player}: {earned} points in {seconds} seconds", str(score))
    return sandbox.ask(
        f"Each score is {formula}, and the highest wins. Who is top?",
        sandbox.leader("board"),
        "Points decide first. For equal points, adding the time favours the slower player, "
        "and subtracting it the faster.",
    )


why_zincrby = Why(
    "Why is ZINCRBY safer than ZSCORE and then ZADD?",
    "No other command can run between its read and its write.",
    "Redis runs one command at a time. Between two commands, the score can change.",
    {
        "It tries again if another client changes the score.": "It never needs to retry.",
        "It does no harm if it is sent twice.": "A repeat adds the points again.",
        "It locks the member until the client disconnects.": "It leaves no lock behind.",
    },
)
why_event_id = Why(
    "A ZINCRBY times out. Why is it risky to send it again?",
    "It may have run already, and only the reply was lost.",
    "ZINCRBY is not idempotent. Give each award an idempotency key, and count each key once.",
    {
        "It may have stored half of the points.": "A command runs whole or not at all.",
        "Redis refuses a command that it has just seen.": "Redis runs whatever arrives.",
        "The timeout resets the member to zero.": "A client's timeout changes no data.",
    },
)
