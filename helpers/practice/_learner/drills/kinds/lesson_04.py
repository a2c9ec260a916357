"""Questions on lesson 4: counting unique visitors."""

from helpers.practice._authoring import Draw
from helpers.practice._learner.drills.question import DrillQuestion, Sandbox, Why, names

_SMALL = "With so few visitors, the estimate here is exact."


def _two_days(draw: Draw, sandbox: Sandbox) -> None:
    visitors = names(draw, 6)
    for day in ["mon", "tue"]:
        sandbox.run(f"PFADD {day} {' '.join(draw.sample(visitors, 3, 4))}")


def sadd_reply(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    visitors = names(draw, 5)
    sandbox.run(f"SADD seen {' '.join(visitors[:3])}")
    return sandbox.ask_reply(
        f"SADD seen {' '.join(draw.sample(visitors, 3, 4))}",
        "A set holds each member once, and SADD counts those that were new.",
    )


def pfadd_reply(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    visitors = names(draw, 5)
    sandbox.run(f"PFADD seen {' '.join(visitors[:3])}")
    again = draw.sample(draw.choice([visitors[:3], visitors[2:]]), 2, 3)
    return sandbox.ask_reply(
        f"PFADD seen {' '.join(again)}",
        "PFADD replies 1 if the sketch changed and 0 if not. It does not count new visitors, "
        "and when the cardinality is high, most new visitors change nothing.",
    )


def repeats(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    visitors = names(draw, 6)
    for _ in range(3):
        sandbox.run(f"PFADD seen {' '.join(draw.sample(visitors, 2, 3))}")
    return sandbox.ask_reply("PFCOUNT seen", f"A repeat visitor changes nothing. {_SMALL}")


def union(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    _two_days(draw, sandbox)
    explanation = f"Given several keys, PFCOUNT counts their union, not their sum. {_SMALL}"
    return sandbox.ask_reply("PFCOUNT mon tue", explanation)


def merge(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    _two_days(draw, sandbox)
    for day in ["mon", "tue", draw.choice(["mon", "tue"])]:
        sandbox.run(f"PFMERGE week {day}")
    return sandbox.ask_reply(
        "PFCOUNT week",
        f"PFMERGE keeps what its target held, and merging a day again adds nobody. {_SMALL}",
    )


def overlap(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    _two_days(draw, sandbox)
    mon, tue, either = (sandbox.r.pfcount(*days) for days in [["mon"], ["tue"], ["mon", "tue"]])
    return sandbox.ask(
        "What is PFCOUNT mon, plus PFCOUNT tue, minus PFCOUNT mon tue?",
        mon + tue - either,
        f"{mon} + {tue} - {either} is the intersection, by inclusion–exclusion. On large "
        "sketches, the errors of the three counts can be larger than a small intersection.",
    )


why_error = Why(
    "A count is 1.5% off, though the error is quoted as 0.81%. Why?",
    "0.81% is the standard error, not a maximum.",
    "About a third of large counts are wrong by more than one standard error.",
    {
        "Some visitors were added more than once.": "A repeat never changes a sketch.",
        "The sketch is full.": "It counts billions with about the same relative error.",
        "Each merge adds another 0.81%.": "Merging adds no error.",
    },
)
why_not_billing = Why(
    "Why should you not bill customers from a HyperLogLog?",
    "The count is an estimate, and it cannot list who was counted.",
    "It keeps registers, not visitors, so a disputed bill can never be checked.",
    {
        "It always counts too few.": "The estimate can be too high or too low.",
        "The same sketch gives a different count each time you ask.": "It is repeatable.",
        "It loses visitors when two clients add at once.": "PFADD is atomic.",
    },
)
why_bloom = Why(
    "A Bloom filter says that it contains a visitor. Why can that be wrong?",
    "Other visitors may have set all of this visitor's bits.",
    "That is a false positive. When a Bloom filter says no, it is always right.",
    {
        "It forgets the oldest visitors when it is full.": "It never clears a bit.",
        "It stores only a sample of the visitors.": "Every visitor sets their bits.",
        "A visitor's hashes change from day to day.": "The same id has the same hashes.",
    },
)
why_small = Why(
    "Why does a HyperLogLog of ten visitors take far less than 12 KB?",
    "Redis stores runs of empty registers in short form.",
    "That is the sparse encoding. Redis changes to the dense encoding as the registers fill.",
    {
        "It keeps the names until there are too many.": "It never stores a name.",
        "It starts with fewer registers, and adds more later.": "There are always 16,384.",
        "It keeps only a sample of the visitors.": "Every visitor is hashed to a register.",
    },
)
