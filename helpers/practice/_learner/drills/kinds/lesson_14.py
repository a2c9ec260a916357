"""Questions on lesson 14: running a server."""

from helpers.practice._authoring import Draw
from helpers.practice._learner.drills.question import DrillQuestion, Sandbox, Why, tens


def evictable(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    policy = draw.choice(["volatile-lru", "allkeys-lru", "noeviction", "volatile-lru"])
    keys = ["board", "checkins", "limit:ada", "cache"]
    for key in keys:
        sandbox.run(f"SET {key} 1{draw.choice(['', ' EX 600'])}")
    with_ttl = sum(sandbox.r.ttl(key) > 0 for key in keys)
    return sandbox.ask(
        f"The server is full, and its policy is {policy}. How many of these keys may it evict?",
        {"volatile-lru": with_ttl, "allkeys-lru": len(keys), "noeviction": 0}[policy],
        "An allkeys policy may evict any key, and a volatile policy any key with a TTL. "
        "With noeviction, writes fail instead.",
    )


def after_kill(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    saved, later = tens(draw, 100, 300), tens(draw, 10, 90)
    before, after, kept = draw.choice(
        [("no", "no", saved), ("yes", "yes", saved + later), ("no", "yes", 0)]
    )
    sandbox.note(f"# started with: appendonly {before}, appendfsync always")
    sandbox.note(f"ZINCRBY board {saved} ada")
    sandbox.note("SAVE")
    sandbox.note(f"ZINCRBY board {later} ada")
    sandbox.note(f"# killed, and started again with: appendonly {after}")
    return sandbox.ask(
        "How many points does Ada have now?",
        kept,
        "A snapshot has only the writes before it. With the AOF on, Redis "
        "ignores the snapshot, even if there is no AOF to load.",
    )


def failover(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    copied = tens(draw, 100, 300)
    confirmed = copied + draw.integer(2, 30)
    sandbox.note(f"the primary has confirmed {confirmed} awards")
    sandbox.note(f"the replica has received {copied}")
    sandbox.note(
        "the primary crashes, the replica takes over, and the old primary returns as a replica"
    )
    return sandbox.ask(
        "How many confirmed awards are lost?",
        confirmed - copied,
        "Replication is asynchronous. When the old primary returns, it replaces its data with a "
        "copy of the new primary's.",
    )


def wait_reply(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    replicas = draw.integer(2, 4)
    cut_off = draw.integer(1, replicas)
    sandbox.note(f"# replicas: {replicas}, cut off from the primary: {cut_off}")
    sandbox.note("ZINCRBY board 50 ada")
    sandbox.note(f"WAIT {replicas} 1000", str(replicas - cut_off))
    return sandbox.ask(
        "What number does WAIT reply?",
        replicas - cut_off,
        "After its timeout, WAIT returns how many replicas have the write. It raises no error and "
        "undoes nothing, so check the number.",
    )


def held_up(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    takes, later = 100 * draw.integer(3, 9), tens(draw, 50, 200)
    sandbox.note(f"at 0 ms, A sends KEYS *, which takes {takes} ms")
    sandbox.note(f"at {later} ms, B sends GET motto")
    return sandbox.ask(
        "About how many ms does B wait?",
        takes - later,
        "Redis runs one command at a time, so everyone waits for a slow one. Use SCAN.",
    )


why_unlink = Why(
    "Why remove a board of ten million members with UNLINK, and not DEL?",
    "Its memory is freed in the background.",
    "On Redis, by default, DEL frees every member before it replies, and all others wait.",
    {
        "The board can be restored.": "The key is deleted immediately and permanently.",
        "DEL works only on strings.": "It works on any key.",
        "The replicas keep their copies.": "They remove it too.",
    },
)
why_replica = Why(
    "The primary crashes. What does its replica do, with no Sentinel or Cluster?",
    "It keeps refusing writes, and waits for the primary.",
    "Something has to decide on a failover, and tell the clients. That is Sentinel's job.",
    {
        "It takes over after a timeout.": "A replica never promotes itself.",
        "It empties itself.": "It keeps its copy, and by default still serves reads.",
        "It stores writes to pass on later.": "By default a replica is read-only.",
    },
)
