"""Questions on lesson 1: reading and writing a sorted set."""

from helpers.practice._authoring import Draw
from helpers.practice._learner.drills.question import DrillQuestion, Sandbox, Why, names, tens


def zadd_reply(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    players = names(draw, 5)
    sandbox.zadd("board", {player: tens(draw, 10, 90) for player in players[:3]})
    again = draw.sample(players, 2, 4)
    added = sandbox.zadd("board", {player: tens(draw, 100, 190) for player in again})
    explanation = "ZADD counts only new members. A member whose score changed is not counted."
    return sandbox.ask("What does the last command reply?", added, explanation)


def personal_best(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    player = draw.player()
    for score in draw.sample(range(10, 100, 10), 4, 4):
        sandbox.run(
            f"ZADD board {draw.choice(['GT', '', 'GT'])} {score} {player}".replace("  ", " ")
        )
    return sandbox.ask_reply(
        f"ZSCORE board {player}",
        "Plain ZADD always overwrites. With GT, a score is replaced only by a greater one.",
    )


def by_position(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    sandbox.zadd("board", draw.board(4, 4, ties=False))
    start = draw.integer(0, 2)
    members = sandbox.run(f"ZRANGE board {start} {start + 1}{draw.choice([' REV', ''])}")
    return sandbox.ask(
        "Which names does the last command give, in order?",
        members,
        "Positions start at 0, from the lowest score or, with REV, from the highest. "
        "The range includes its end.",
    )


def rank(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    board = draw.board(4, 5, ties=False)
    sandbox.zadd("board", board)
    return sandbox.ask_reply(
        f"{draw.choice(['ZREVRANK', 'ZRANK'])} board {draw.choice(list(board))}",
        "ZRANK is how many members are below this one, and ZREVRANK how many are above. "
        "Both start at 0.",
    )


def by_score(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    board = draw.board(5, 5, ties=False)
    sandbox.zadd("board", board)
    low, high = sorted(draw.sample(board.values(), 2, 2))
    return sandbox.ask_reply(
        f"ZCOUNT board {draw.choice(['(', ''])}{low} {draw.choice(['', '('])}{high}",
        "Both bounds are included, except one that has a ( in front of it.",
    )


def tie(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    score = tens(draw, 10, 90)
    for player in names(draw, 3):
        sandbox.zadd("board", {player: score})
    return sandbox.ask(
        "Which name does the last command give?",
        sandbox.run(f"ZRANGE board 0 0{draw.choice([' REV', ''])}"),
        "Ties are in lexicographic order, from a to z. REV reverses that, so z comes before a.",
    )


def shared_rank(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    board = {player: tens(draw, 50, 70) for player in names(draw, 5)}
    sandbox.zadd("board", board)
    player = draw.choice(list(board))
    above = sandbox.r.zcount("board", f"({board[player]}", "+inf")
    return sandbox.ask(
        f"Highest wins, and ties share a rank as in 1, 2, 2, 4. What is {player}'s rank?",
        above + 1,
        f"It is one more than the number of players with a higher score, "
        f"and ZCOUNT board ({board[player]} +inf replies {above}.",
    )


why_around = Why(
    "Why does ZRANGE from position - 2 to position + 2 fail for the leader of a big board?",
    "A negative start counts from the other end of the board.",
    "The range from -2 to 2 starts after its end, so it is empty. Keep the start at 0 or more.",
    {
        "Redis refuses a negative position.": "It gives no error, only an empty reply.",
        "The leader has no position.": "The leader's position is 0.",
        "The end of a range is left out.": "A Redis range includes its end.",
    },
)
why_cursor = Why(
    "A new leader appears between pages 1 and 2. What does offset pagination show?",
    "The last player of page 1 appears again on page 2.",
    "Everyone has moved down one position. Cursor pagination continues from the last row.",
    {
        "One player is missing from both pages.": "That happens when a player is removed.",
        "The new leader appears on page 2.": "The new leader is at position 0, on page 1.",
        "Page 2 is the same as it would have been.": "The offset now points to another row.",
    },
)
why_log_n = Why(
    "Why does an update take longer on a bigger board?",
    "Redis has to search for the new score's place.",
    "The search uses a skip list, so its time complexity is O(log N).",
    {
        "Redis sorts the whole set again.": "The set stays sorted; just one member moves.",
        "Redis scans the set for the member's name.": "A hash table finds it in one step.",
        "Redis rewrites the rank of everyone below.": "No member has a stored rank.",
    },
)
