"""Questions on lesson 3: bitmaps."""

from helpers.practice._authoring import Draw
from helpers.practice._learner.drills.question import DrillQuestion, Sandbox, Why


def _mark(sandbox: Sandbox, key: str, ids: list[int]) -> None:
    for user in ids:
        sandbox.run(f"SETBIT {key} {user} 1")


def setbit_reply(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    ids = draw.sample(range(20), 3, 3)
    _mark(sandbox, "day", ids[:2])
    return sandbox.ask_reply(
        f"SETBIT day {draw.choice(ids)} {draw.choice([1, 1, 0])}",
        "SETBIT replies with the bit as it was before, so 0 means a first check-in.",
    )


def actives(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    ids = draw.sample(range(30), 4, 4)
    _mark(sandbox, "day", [draw.choice(ids) for _ in range(5)])
    return sandbox.ask_reply("BITCOUNT day", "A bit that is set twice is still one bit.")


def size(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    ids = [*draw.sample(range(8), 2, 2), draw.integer(8, 80)]
    _mark(sandbox, "day", draw.sample(ids, 3, 3))
    return sandbox.ask(
        "How many bytes long is the bitmap?",
        sandbox.r.strlen("day"),
        f"Only the highest id matters. Bit {max(ids)} is in byte {max(ids)} // 8, counting from 0.",
    )


def count_range(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    _mark(sandbox, "day", sorted(draw.sample(range(32), 5, 5)))
    start = draw.integer(0, 2)
    bounds = draw.choice([f"{start} {start + 1}", f"{5 * start} {5 * start + 12} BIT"])
    return sandbox.ask_reply(
        f"BITCOUNT day {bounds}",
        "The range includes its end, and is in bytes unless it says BIT. "
        "Byte 0 holds ids 0 to 7, byte 1 holds 8 to 15, and so on.",
    )


def combine(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    for day in ["mon", "tue"]:
        _mark(sandbox, day, sorted(draw.sample(range(6), 3, 3)))
    sandbox.run(f"BITOP {draw.choice(['AND', 'OR', 'XOR'])} result mon tue")
    return sandbox.ask_reply(
        "BITCOUNT result",
        "AND keeps those who came on both days, OR on either, and XOR on exactly one.",
    )


def inactive(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    sandbox.note("# the game has 100 users, with ids 0 to 99")
    _mark(sandbox, "day", sorted(draw.sample(range(24), 2, 3)))
    stored = sandbox.run("BITOP NOT away day")
    return sandbox.ask_reply(
        "BITCOUNT away",
        f"NOT flips only the stored bytes, which here hold {8 * stored} bits. "
        "Users with higher ids are not included.",
    )


why_huge_id = Why(
    "Why is one check-in by user 4,000,000,000 a danger?",
    "Redis allocates every bit up to that offset.",
    "A bitmap is a string as long as its highest id needs: here, 500 MB.",
    {
        "The id is too large, so the command fails.": "Offsets below 2^32 are accepted.",
        "The id wraps round onto another user's bit.": "Offsets never wrap.",
        "BITCOUNT becomes an estimate at that size.": "BITCOUNT is always exact.",
    },
)
why_or = Why(
    "Why not add up seven daily BITCOUNTs to get weekly active users?",
    "Anyone who came on several days is counted several times.",
    "BITOP OR merges the days first, so that each user is one bit again.",
    {
        "The seven bitmaps may differ in length.": "Missing bytes count as zeros.",
        "BITCOUNT counts bytes, not users.": "It counts the bits that are 1.",
        "Each count is only an estimate.": "Each day's count is exact.",
    },
)
