"""Questions on lesson 13: a client of your own."""

from redis.connection import parse_url

from helpers.practice._authoring import Draw
from helpers.practice._learner.drills.question import DrillQuestion, Sandbox, Why, tens


def url(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    port, database = draw.choice(["", ":6380", ":7000"]), draw.choice(["", "/1", "/3"])
    address = f"redis://game:secret@localhost{port}{database}"
    sandbox.note(address)
    parts = {"port": 6379, "db": 0, **parse_url(address)}
    name, part = draw.choice([("port", "port"), ("database number", "db")])
    return sandbox.ask(
        f"Which {name} does a client of this URL use?",
        parts[part],
        "The port follows the host, and is 6379 if left out. The database follows the slash, "
        "and is 0 if left out.",
    )


def retries(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    sandbox.zadd("board", {"ada": tens(draw, 100, 200)})
    command = f"ZINCRBY board {tens(draw, 10, 50)} ada"
    for _ in range(draw.integer(1, 2)):
        arrives = bool(draw.integer(0, 1))
        if arrives:
            sandbox.r.execute_command(*command.split())
        sandbox.note(f"{command}  # times out: the {'reply' if arrives else 'request'} was lost")
    return sandbox.ask_reply(
        command,
        "The client gets the same error either way. If only the reply was lost, the command ran.",
    )


def pool(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    limit, requests = draw.integer(2, 6), draw.integer(7, 12)
    queues = bool(draw.integer(0, 1))
    sandbox.note(
        f"{'Blocking' if queues else ''}ConnectionPool.from_url(url, max_connections={limit})"
    )
    return sandbox.ask(
        f"{requests} quick commands want a connection at the same moment. How many get a reply?",
        requests if queues else limit,
        "The default pool raises an error when it is full. A blocking pool makes commands wait.",
    )


def subscriber(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    heard = 0
    for listening in (False, True, False, True)[draw.integer(0, 1) :]:
        count = draw.integer(1, 5)
        heard += count if listening else 0
        state = "subscribed" if listening else "disconnected"
        sandbox.note(f"{count} published while the screen is {state}")
    return sandbox.ask(
        "How many messages does the screen get by Pub/Sub?",
        heard,
        "Pub/Sub stores no messages. A subscriber that reconnects must read the board again.",
    )


def blocked_loop(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    requests, delay = draw.integer(3, 9), tens(draw, 10, 50)
    awaited = bool(draw.integer(0, 1))
    sandbox.note("async def top():")
    call = 'r.zrange("board", 0, 9)'
    sandbox.note(f"    return await {call}  # redis.asyncio" if awaited else f"    return {call}")
    return sandbox.ask(
        f"{requests} requests reach one event loop together, and a round trip to Redis takes "
        f"{delay} ms. About how many ms until the last is answered?",
        delay if awaited else delay * requests,
        "With await, the requests wait at the same time. The ordinary client blocks the loop.",
    )


why_bytes = Why(
    'With a plain redis.Redis(), why is r.get("leader") == "ada" false, though ada leads?',
    "The reply is bytes.",
    "b'ada' is not 'ada'. Make the client with decode_responses=True.",
    {
        "The reply is a list.": "GET gives one value.",
        "The reply includes the quotation marks.": "Only redis-cli prints those.",
        "The reply has not arrived yet.": "The ordinary client waits for it.",
    },
)
why_subscribe_first = Why(
    "Why does a live screen subscribe first, and only then read the board?",
    "An award between the two steps is then not missed.",
    "In the other order, an award could come after the read and before the subscription.",
    {
        "Subscribing locks the board.": "A channel has nothing to do with any key.",
        "Redis then sends the messages that it has kept.": "It keeps none.",
        "A channel must exist before it is published to.": "PUBLISH just replies 0.",
    },
)
why_one_client = Why(
    "Why make one client for the whole app, and not one for each request?",
    "Its pool keeps connections open for the next request.",
    "Each new connection needs a handshake, which costs extra round trips.",
    {
        "Redis accepts only one client at a time.": "It accepts thousands.",
        "Each client sees its own copy of the data.": "They all see the same keys.",
        "It makes each request's commands atomic.": "That takes a transaction or a script.",
    },
)
