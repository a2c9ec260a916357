"""Questions on lesson 15: a leaderboard for very many players."""

from helpers.practice._authoring import Draw
from helpers.practice._learner.drills.question import DrillQuestion, Sandbox, Why, names, tens


def board_memory(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    millions, runs = tens(draw, 20, 300), draw.choice([5, 20, 50])
    return sandbox.ask(
        f"A season has {millions} million players, who make {runs} runs each. At 100 bytes a "
        "member, how many GB is the sorted set of their best scores?",
        millions // 10,
        "There is one member for each player. Ten million members take about 1 GB.",
    )


def sharded_rank(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    players = names(draw, 6)
    scores = {player: tens(draw, 10, 60) for player in players}
    sandbox.zadd("shard:0", {player: scores[player] for player in players[:3]})
    sandbox.zadd("shard:1", {player: scores[player] for player in players[3:]})
    above = f"({scores[players[0]]}"
    return sandbox.ask(
        f"Tied players share a rank. What is the rank of {players[0]} on the whole board?",
        1 + sum(sandbox.r.zcount(key, above, "+inf") for key in ("shard:0", "shard:1")),
        "Count the higher scores on every shard, and then add 1.",
    )


def rows_gathered(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    shards, top = draw.choice([4, 8, 16, 20]), draw.choice([10, 50, 100])
    return sandbox.ask(
        f"A large board has {shards} shards, by a hash of the player. With one request to each "
        f"shard, how many rows must you read in all to be sure of the top {top}?",
        shards * top,
        f"Any one shard may hold all of the best players, so each must send {top} rows.",
    )


def percentile(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    low, middle = tens(draw, 10, 50), tens(draw, 10, 40)
    for scores, count in [("0-99", low), ("100-199", middle), ("200-299", 100 - low - middle)]:
        sandbox.note(f"scores {scores}: {count} players")
    return sandbox.ask(
        "Count half of a score's own bucket. What percent (%) of the players are below 150?",
        low + middle // 2,
        "Add the lower buckets and half of the score's own bucket, and divide by all the players.",
    )


def replay(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    for score in draw.sample(range(10, 100, 10), 3, 3):
        sandbox.run(f"ZADD board GT {score} ada")
    return sandbox.ask_reply(
        "ZSCORE board ada",
        "GT keeps the highest score in any order, so a replay can run beside new writes.",
    )


why_ranks = Why(
    "A board is sharded by hash, and exact ranks overload it. You double the shards. "
    "What happens to the number of ZCOUNT commands on each shard?",
    "It stays the same.",
    "Every exact rank asks every shard. A cached histogram removes those commands.",
    {
        "It halves.": "That is true of writes, because each goes to only one shard.",
        "It doubles.": "The total doubles, but there are twice as many shards.",
    },
)
why_signature = Why(
    "The game signs each score with a secret that is in its code. Does that stop forgery?",
    "No. A player can find the secret, and sign any score.",
    "The player controls the client. The server must calculate or check the score itself.",
    {
        "Yes, if the secret is long.": "The player reads the secret, and need not guess it.",
        "Yes, if the game uses HTTPS.": "HTTPS does not stop the sender from lying.",
    },
)
