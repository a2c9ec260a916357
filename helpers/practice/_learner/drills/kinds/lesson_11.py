"""Questions on lesson 11: queues, shards and caches."""

from collections import Counter

from redis.crc import key_slot

from helpers.practice._authoring import Draw
from helpers.practice._learner.drills.question import DrillQuestion, Sandbox, Why, tens


def redelivery(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    first, second = tens(draw, 30, 90), tens(draw, 10, 50)
    steps, total = draw.choice(
        [
            (("counts", "commits"), first + 2 * second),
            (("commits", "counts"), first),
        ]
    )
    sandbox.note(f"A reads {first} shares, {steps[0]}, and {steps[1]}")
    sandbox.note(f"A reads {second} more, {steps[0]}, and crashes")
    sandbox.note("B takes over, and finishes whatever the queue gives it")
    return sandbox.ask(
        "Nothing remembers the shares' ids. How many shares does the board count?",
        total,
        "Counting first repeats a batch after a crash, and committing first loses it. "
        "Count first, and ignore an id that you have seen.",
    )


def pending(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    count = draw.integer(5, 8)
    for number in range(1, count + 1):
        sandbox.r.xadd("shares", {"article": "eels"}, id=f"{number}-0")
    sandbox.r.xgroup_create("shares", "counters", id="0")
    sandbox.note(f"# the stream holds entries 1-0 to {count}-0, and the group has read none")
    read = draw.integer(3, 5)
    sandbox.r.xreadgroup("counters", "ada", {"shares": ">"}, count=read)
    sandbox.note(f"XREADGROUP GROUP counters ada COUNT {read} STREAMS shares >")
    done = sorted(draw.sample(range(1, read + 1), 1, 2))
    sandbox.run(f"XACK shares counters {' '.join(f'{number}-0' for number in done)}")
    explanation = "An entry is pending after it is read, until XACK. XACK does not delete it."
    if draw.integer(0, 1):
        return sandbox.ask_reply("XLEN shares", explanation)
    waiting = sandbox.r.xpending("shares", "counters")["pending"]
    return sandbox.ask("How many entries are pending?", waiting, explanation)


def slots(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    tagged = ["{a}:top", "{a}:ids", "log:{a}", "{b}:top", "{b}:ids"]
    keys = draw.sample([*tagged, "a:top", "a:ids"], 4, 4)
    for key in keys:
        sandbox.note(key, f"slot {key_slot(key.encode())}")
    return sandbox.ask(
        "No two of these keys collide by chance. How many of a cluster's slots do they use?",
        len({key_slot(key.encode()) for key in keys}),
        "Only the part in braces is hashed, wherever it is. With no braces, the whole name is.",
    )


def merged(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    reported: Counter[str] = Counter()
    for shard in ("shard:0", "shard:1", "shard:2"):
        counts = draw.sample(range(1, 10), 3, 3)
        sandbox.zadd(shard, dict(zip(["eels", "gulls", "hats"], counts, strict=True)))
        reported.update(dict(sandbox.r.zrange(shard, 0, 1, desc=True, withscores=True)))
    article = draw.choice(sorted(reported))
    return sandbox.ask(
        f"Each shard reports its top 2, and those are added up. What count does {article} get?",
        reported[article],
        "A part of a count that is not in its shard's top 2 is not reported. With the article "
        "as the shard key, each count is in one shard.",
    )


def stampede(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    readers, guarded = tens(draw, 20, 90), bool(draw.integer(0, 1))
    line = "SET fresh 1 NX EX 5" if guarded else "EXISTS cache"
    replies = [sandbox.r.execute_command(*line.split()) for _ in range(readers)]
    rule = "refreshes if that succeeds" if guarded else "refreshes if that replies 0"
    sandbox.note(f"each reader sends {line}, and {rule}")
    return sandbox.ask(
        f"That key has just expired, and {readers} readers arrive before any refresh ends. "
        "How many refreshes start?",
        sum(bool(reply) == guarded for reply in replies),
        "With EXISTS, all refresh: a cache stampede. SET NX succeeds for only one reader.",
    )


why_partitions = Why(
    "A topic has four partitions. What does a fifth consumer in the group do?",
    "It gets no messages until another consumer leaves.",
    "Each partition has one owner in the group, so at most four consumers get messages.",
    {
        "It shares the busiest partition.": "A partition has only one owner in a group.",
        "It gets a copy of every message.": "That would take a group of its own.",
        "It makes Kafka add a partition.": "Only an administrator adds partitions.",
    },
)
why_one_tag = Why(
    "Why not prevent CROSSSLOT by giving every key the same hash tag?",
    "All the keys would be on one node.",
    "One tag is one slot. With a tag for each shard, shards can be on different nodes.",
    {
        "A slot holds at most 16,384 keys.": "That is the number of slots, not a limit.",
        "Keys with one tag overwrite each other.": "The whole name still tells them apart.",
        "A script cannot use tagged keys.": "Tags are what let a script use several keys.",
    },
)
