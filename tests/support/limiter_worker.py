"""What each process does in the limiters' race. Here so that a spawned process can import it."""

from helpers.ratelimit import AllOf, FixedWindow, SlidingCounter, SlidingLog, TokenBucket

ALGORITHMS = (FixedWindow, SlidingLog, SlidingCounter, TokenBucket)
LIMIT, CALLS = 300, 100


def contested_limiters(r):
    def frozen():
        return 1_000

    limiters = [algorithm(r, "alone", LIMIT, 60, frozen) for algorithm in ALGORITHMS]
    together = [algorithm(r, "together", LIMIT, 60, frozen) for algorithm in ALGORITHMS]
    return [*limiters, AllOf(*together), SlidingLog(r, "server time", LIMIT, 3600)]


def race(address, barrier, results):
    """Report, for each limiter, what remained after each allowed hit."""
    report = []
    for limiter in contested_limiters(address.client()):
        barrier.wait(120)
        decisions = [limiter.hit("ada") for _ in range(CALLS)]
        report.append([decision.remaining for decision in decisions if decision.allowed])
    results.put(report)
