"""Questions on lesson 0: strings, counters and keys that expire."""

from helpers.practice._authoring import Draw
from helpers.practice._learner.drills.question import DrillQuestion, Sandbox, Why, names, tens


def counting(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    for _ in range(3):
        step = draw.integer(2, 9)
        sandbox.run(draw.choice(["INCR plays", f"INCRBY plays {step}", f"SET plays {step}"]))
    return sandbox.ask_reply(
        "INCR plays",
        "INCR replies with the new value, and a missing key counts as 0. SET overwrites.",
    )


def existing(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    players = names(draw, 5)
    for player in players[:3]:
        sandbox.run(f"SET {player} 1")
    sandbox.run(f"DEL {draw.choice(players)}")
    return sandbox.ask_reply(
        f"{draw.choice(['EXISTS', 'DEL'])} {' '.join(draw.sample(players, 3, 3))}",
        "EXISTS and DEL both reply with how many of the keys were there.",
    )


def expiry(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    sandbox.run("SET boost 2 EX 300")
    sandbox.wait(draw.choice([60, 120, 240, 320, 360]))
    return sandbox.ask_reply(
        "TTL boost", "TTL gives the seconds that are left, or -2 when there is no such key."
    )


def overwrite(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    sandbox.run("SET boost 2 EX 300")
    sandbox.wait(tens(draw, 50, 200))
    sandbox.run(draw.choice(["SET boost 3", "INCR boost", "SET boost 3 KEEPTTL", "SET boost 3"]))
    return sandbox.ask_reply(
        "TTL boost",
        "A plain SET replaces the whole key, TTL included, and -1 means that it never expires. "
        "INCR, and SET with KEEPTTL, leave the TTL running.",
    )


def lost_count(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    sandbox.run(f"SET plays {draw.integer(3, 9)}")
    seen: dict[str, int] = {}
    for client in draw.choice(["ABAB", "AABB", "ABBA", "BBAA"]):
        if client in seen:
            sandbox.r.set("plays", seen[client] + 1)
            sandbox.note(
                f"{client}: SET plays <what {client} read + 1>", f"stores {seen[client] + 1}"
            )
        else:
            seen[client] = int(sandbox.run("GET plays", by=client))
    return sandbox.ask_reply(
        "GET plays", "If both read before either writes, both write the same number: a lost update."
    )


why_text = Why(
    'After r.set("lives", 3), what does r.get("lives") give in this course?',
    "The text '3'.",
    "Redis stores the value as a string. Use int() to get a number back.",
    {
        "The number 3.": "Redis does not remember Python's types.",
        "The number 3.0.": "Only scores come back as floats.",
        "True, because the key exists.": "EXISTS tells you that. GET returns the value.",
    },
)
