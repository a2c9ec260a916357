"""Questions on lesson 16: one rate limiter for many gateways."""

from helpers.practice._authoring import Draw
from helpers.practice._learner.drills.question import DrillQuestion, Sandbox, Why, tens


def separate_counts(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    gateways, limit = draw.choice([4, 10, 25, 50]), tens(draw, 20, 100)
    return sandbox.ask(
        f"Each of {gateways} gateways allows a caller {limit} calls a minute, and counts in its "
        "own memory. What is the most calls that one caller can make in one window?",
        gateways * limit,
        "The caller can use the whole limit at every gateway.",
    )


def gcra_wait(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    interval, burst, now = draw.choice([100, 200, 500]), draw.integer(2, 5), tens(draw, 10, 90)
    return sandbox.ask(
        f"GCRA has an interval of {interval} ms and a burst of {burst}. A new caller makes {burst} "
        f"calls at time 0, and another at {now} ms. How many ms is it told to wait?",
        interval - now,
        "The new TAT would be burst + 1 intervals after 0. It may be at most burst intervals "
        "after now, so the wait is one interval minus the time that has passed.",
    )


def lease_extra(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    gateways, size = draw.choice([5, 10, 20, 50]), draw.choice([5, 11, 21, 51])
    return sandbox.ask(
        f"Each of {gateways} gateways leases {size} tokens at a time, and spends the first one "
        "immediately. By how many calls can a later second go over the limit?",
        gateways * (size - 1),
        "Every gateway can still hold the rest of a lease from an earlier second.",
    )


def late_counts(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    count = tens(draw, 30, 60)
    for late in draw.sample([count - 20, count - 10, count], 3, 3):
        sandbox.run(f"ZADD calls GT {late} america")
    here = tens(draw, 10, 30)
    sandbox.run(f"ZINCRBY calls {here} europe")
    return sandbox.ask(
        "This is Europe's copy of a caller's counts. The limit for both regions together is 100. "
        "How many more calls will Europe allow, if no other message arrives?",
        100 - sum(score for _, score in sandbox.r.zrange("calls", 0, -1, withscores=True)),
        "GT keeps America's highest count, in whatever order the messages arrive.",
    )


why_jitter = Why(
    "Many clients are refused at the same moment. What stops them from returning together?",
    "A random part in each client's wait.",
    "This is jitter. It spreads the retries over time.",
    {
        "Doubling the wait each time.": "They all double it, so they stay together.",
        "The same Retry-After for all.": "That tells them all to return at one moment.",
        "Retrying immediately.": "That makes the most calls, and they are refused again.",
    },
)
why_server_time = Why(
    "Why does the limiter's script read TIME, and not take the time from the gateway?",
    "The gateways' clocks can disagree.",
    "With clock skew, a bot gets an extra burst, and an honest caller can be refused.",
    {
        "It makes the script atomic.": "A script is atomic with either clock.",
        "It saves a round trip.": "The gateway's time would go in the same request.",
        "A Redis server's clock is never wrong.": "It can be, but a key then has one clock.",
    },
)
why_fail_closed = Why(
    "Redis is down. Which limit has the best reason to fail closed?",
    "The limit on password attempts.",
    "Unlimited guessing can do more harm than a short time with no logins.",
    {
        "The limit on reading scores.": "Refusing every read makes the outage worse.",
        "The largest partner's limit.": "A local limit in each gateway keeps it working.",
        "Every limit.": "Then the whole API is down whenever Redis is.",
    },
)
