"""Questions on lesson 7: several metrics, written and read together."""

from helpers.practice._authoring import Draw
from helpers.practice._learner.drills.question import DrillQuestion, Sandbox, Why, names, tens


def resent(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    visitors, orders = names(draw, draw.integer(2, 4)), draw.integer(2, 9)
    for again in (False, True):
        if again:
            sandbox.note("# the reply is lost, so the batch is sent again")
        sandbox.run(f"INCRBY orders {orders}")
        sandbox.run(f"PFADD visitors {' '.join(visitors)}")
    return sandbox.ask_reply(
        draw.choice(["GET orders", "PFCOUNT visitors"]),
        "PFADD is idempotent, so a repeat changes nothing. INCRBY adds its amount every time.",
    )


def no_rollback(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    sandbox.run("SET motto hello")
    commands = [f"INCRBY orders {step}" for step in draw.sample(range(1, 9), 2, 2)]
    commands.insert(draw.integer(0, 2), "INCR motto")
    pipe = sandbox.r.pipeline()
    for command in commands:
        pipe.execute_command(*command.split())
    sandbox.note("MULTI")
    for command, reply in zip(commands, pipe.execute(raise_on_error=False), strict=True):
        sandbox.note(command, "an error" if isinstance(reply, Exception) else str(reply))
    sandbox.note("EXEC")
    return sandbox.ask_reply(
        "GET orders",
        "Redis has no rollback. The commands before and after the one that fails take effect.",
    )


def torn_read(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    points = tens(draw, 20, 90)
    reads, sale_at, seen = ["orders", "points"], draw.integer(0, 2), 0
    for position in range(3):
        if position == sale_at:
            sandbox.r.pipeline().incr("orders").incrby("points", points).execute()
            sandbox.note(f"game:   MULTI, INCR orders, INCRBY points {points}, EXEC")
        if position < len(reads):
            seen += int(sandbox.run(f"GET {reads[position]}", by="screen") or 0)
    return sandbox.ask(
        "Both keys start missing, which the screen shows as 0. What is the sum of its two numbers?",
        seen,
        "An atomic write can run between the two GET commands, which gives a torn read. To prevent "
        "that, the reader must use a transaction too.",
    )


def round_trips(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    delay, sizes = draw.choice([10, 20, 50]), [draw.integer(2, 9), *[1] * draw.integer(1, 4)]
    for size in draw.sample(sizes, len(sizes), len(sizes)):
        sandbox.note(f"a pipeline of {size} commands" if size > 1 else "one command", f"{delay} ms")
    return sandbox.ask(
        f"A round trip takes {delay} ms, and the commands take no time. How many ms do these take?",
        delay * len(sizes),
        "A pipeline takes one round trip, however many commands it has.",
    )


def folding(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    players = names(draw, 4)
    runs = [draw.choice(players) for _ in range(6)]
    for player in runs:
        sandbox.note(f"{player} scores {tens(draw, 10, 90)}")
    return sandbox.ask(
        "This batch is pre-aggregated in Python. How many ZINCRBY commands are sent?",
        len(set(runs)),
        "One for each different player, with that player's total.",
    )


why_multi = Why(
    "What does r.pipeline(transaction=False) give up?",
    "Other clients may be served between its commands.",
    "The pipeline saves round trips. MULTI and EXEC keep other clients' commands out.",
    {
        "The single round trip.": "The commands still travel together.",
        "The order of its commands.": "They still run in the order given.",
        "Undoing its writes if one fails.": "A transaction does not undo them either.",
    },
)
why_event_time = Why(
    "An order placed at 23:59:58 reaches you at 00:00:03. Which day's key should count it?",
    "The day on which it was placed.",
    "Take the date from the event, so that a delay or a retry cannot move it.",
    {
        "The day on which it arrived.": "Then the counts would depend on the network.",
        "Both days, to be safe.": "Then a week's total would count it twice.",
        "Whichever day the server's clock shows.": "That is the day on which it arrived.",
    },
)
