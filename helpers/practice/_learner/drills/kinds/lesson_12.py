"""Questions on lesson 12: estimates, and the interviewer's follow-ups."""

from helpers.practice._authoring import Draw
from helpers.practice._learner.drills.question import DrillQuestion, Sandbox, Why, names, tens
from helpers.trending import Share, Trending


def peak(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    millions, factor = draw.choice([2, 5, 10, 20, 50]), draw.choice([3, 5, 10])
    return sandbox.ask(
        f"There are {millions} million shares a day, and the peak is {factor} times the average. "
        "Call a day 100,000 seconds. What is the peak write QPS?",
        millions * 10 * factor,
        "A million a day is about ten a second. Plan for the peak, not for the average.",
    )


def memory(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    millions, shares = draw.choice([1, 2, 5, 8]), draw.choice([10, 20, 50])
    return sandbox.ask(
        f"A day has {shares} million shares of {millions} million articles. At 100 bytes a member, "
        "how many MB is a sorted set of the day's totals?",
        millions * 100,
        "The totals have one member for each article, however often it is shared.",
    )


def unshare(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    windows, minutes = (300, 3600, 86400), draw.choice([2, 20, 45, 90, 300])
    board = Trending(sandbox.r, "shares", windows, clock=sandbox.clock)
    board.record([Share("1", "eels", sandbox.clock())])
    sandbox.clock.advance(60 * minutes)
    return sandbox.ask(
        f"Ada takes back a share that she made {minutes} minutes ago. Of the five-minute, hour "
        "and day boards, how many should subtract it?",
        sum(len(board.top(window, 1)) for window in windows),
        "Only the windows that still hold it. Anywhere else, you would take someone else's share.",
    )


def filter_marks(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    caught = 12 * draw.integer(1, 5)
    precision, recall = draw.sample([25, 40, 50, 60, 75, 80], 2, 2)
    sandbox.note(f"spam, refused:   {caught}")
    sandbox.note(f"spam, counted:   {caught * 100 // recall - caught}")
    sandbox.note(f"honest, refused: {caught * 100 // precision - caught}")
    name, answer = draw.choice([("precision", precision), ("recall", recall)])
    return sandbox.ask(
        f"What is this filter's {name}, in percent (%)?",
        answer,
        "Precision is how much of what it refused was spam. Recall is how much of the spam it "
        "refused.",
    )


def friends(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    people = names(draw, 4)
    for minute in sorted(draw.sample(range(5, 120, 10), 5, 5), reverse=True):
        friend = draw.choice(people)
        sandbox.r.zadd(friend, {"eels": -minute})
        sandbox.note(f"{friend} shared eels {minute} minutes ago")
    return sandbox.ask(
        "Each friend has a sorted set of articles, scored by the time of the latest share. "
        "How many votes does eels get for the last hour?",
        sum(sandbox.r.zcount(friend, -60, 0) for friend in people),
        "An article is in a friend's set only once, so each friend in the window gives one vote.",
    )


def error_bound(draw: Draw, sandbox: Sandbox) -> DrillQuestion:
    capacity, bound = draw.choice([100, 200, 500, 1000]), tens(draw, 20, 90)
    return sandbox.ask(
        f"A Space-Saving board with a capacity of {capacity:,} has {capacity * bound:,} shares. "
        "What is the most that its lowest score can be?",
        bound,
        "The scores add up to the shares, so the lowest is at most shares / capacity. "
        "No overcount is greater than that.",
    )


why_batch = Why(
    "One article is getting most of the shares. What should you try first?",
    "Add its shares up in the consumer, and send the sum.",
    "This is pre-aggregation. The hotter the key is, the more commands it saves.",
    {
        "Add more shards.": "One article is still on only one shard.",
        "Salt its key.": "That works, but every read must add up the parts. Try it later.",
        "Add a replica.": "A replica takes reads, and must apply every write too.",
    },
)
why_receipt_last = Why(
    "When a share is taken back, why is the per-user share record deleted last?",
    "After a crash half way, the retry can still find the share.",
    "Removing a share from the boards is idempotent, so it is safe to do it again.",
    {
        "It makes the two steps one transaction.": "They may be on different servers.",
        "It stops two users from doing it at once.": "Each user has a separate record.",
        "The board reads the record itself.": "The board does not store users.",
    },
)
