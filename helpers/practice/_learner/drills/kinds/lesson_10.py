"""Questions on lesson 10: the Count-Min Sketch."""

from helpers.practice._authoring import Draw
from helpers.practice._learner.drills.question import DrillQuestion, Sandbox, Why


def estimate(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    counters = draw.sample(range(3, 60), 4, 4)
    for row, value in enumerate(counters, 1):
        sandbox.note(f"row {row}: {value}")
    return sandbox.ask(
        "These are one article's counters in a Count-Min Sketch. What is its estimate?",
        min(counters),
        "Every counter is the true count plus collisions, so the smallest is the most accurate.",
    )


def collisions(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    articles = ["eels", "gulls", "hats", "storms"]
    slots = {article: (draw.integer(0, 1), draw.integer(2, 4)) for article in articles}
    for article, (first, second) in slots.items():
        shares = draw.integer(1, 9)
        add = sandbox.r.bitfield("sketch").incrby("u32", f"#{first}", shares)
        add.incrby("u32", f"#{second}", shares).execute()
        sandbox.note(f"{article:<6} adds {shares} to slots {first} and {second}")
    article = draw.choice(articles)
    first, second = slots[article]
    counters = (
        sandbox.r.bitfield("sketch").get("u32", f"#{first}").get("u32", f"#{second}").execute()
    )
    return sandbox.ask(
        f"A sketch has two rows, and starts empty. What is its estimate for {article}?",
        min(counters),
        f"Slot {first} holds {counters[0]} and slot {second} holds {counters[1]}. "
        "Take the smaller.",
    )


def overflow(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    sandbox.run(f"BITFIELD sketch SET u8 #0 {draw.integer(250, 254)}")
    rule = draw.choice(["", "OVERFLOW SAT "])
    return sandbox.ask_reply(
        f"BITFIELD sketch {rule}INCRBY u8 #0 {draw.integer(7, 12)}",
        "Eight bits hold up to 255. Then a counter wraps around to 0. With SAT, it stays at 255.",
    )


def size(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    width, depth = draw.choice([100, 250, 500, 1000]), draw.integer(2, 4)
    sandbox.r.bitfield("sketch").set("u32", f"#{width * depth - 1}", 1).execute()
    return sandbox.ask(
        f"A sketch has {depth} rows of {width} u32 counters, and has seen "
        f"{draw.integer(2, 9)} million articles. How many bytes do its counters take?",
        sandbox.r.strlen("sketch"),
        "Four bytes for each counter. The number of articles makes no difference.",
    )


def overcount(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    width, each = draw.choice([100, 200, 500, 1000]), draw.choice([10, 20, 40, 50])
    return sandbox.ask(
        f"A row of {width:,} counters has taken {width * each:,} shares. On average, how many "
        "does it report for an article that was never shared?",
        each,
        "The shares are spread over the row, so a counter holds shares / width on average.",
    )


why_candidates = Why(
    "Why does a top-K need a small sorted set as well as a Count-Min Sketch?",
    "The sketch stores no names, so it cannot list the heavy hitters.",
    "A sketch answers only about an article that you name. The candidates supply the names.",
    {
        "The sketch's estimates can be too low.": "They are never too low.",
        "The set holds the exact counts.": "Its scores are the sketch's estimates.",
        "A string cannot be given a TTL.": "Any key can have one.",
    },
)
why_not_hll = Why(
    "Why can one HyperLogLog not find the most-shared article?",
    "It is built to ignore repeats.",
    "It estimates the number of different items, and not the frequency of any item.",
    {
        "Its error of 0.81% is too large.": "Even an exact count of articles would not help.",
        "It holds at most 16,384 articles.": "That is its number of registers, not a limit.",
        "It can hold only numbers.": "It takes any string.",
    },
)
