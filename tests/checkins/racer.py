"""One of several processes that check the same users in. Spawned processes import this."""

import random
from datetime import UTC, datetime
from uuid import UUID

from helpers.checkins import CheckIns, DenseIds
from helpers.visitors import Visitors

NOON = datetime(2026, 3, 2, 12, tzinfo=UTC)
USERS = [UUID(int=n) for n in range(200)]


def check_everyone_in(address, start, seed):
    """Return the number that each user was given, and how many check-ins were the day's first."""
    with address.client() as r:
        dense, checkins = DenseIds(r, "game"), CheckIns(r, "game", keep_days=1)
        visitors = Visitors(r, "game")
        start.wait(timeout=120)
        numbers, firsts = {}, 0
        for user in random.Random(seed).sample(USERS, len(USERS)):
            numbers[user] = dense.assign(user)
            firsts += checkins.mark(numbers[user], NOON)
            visitors.add("/", f"{seed}-{user}", NOON)
        return numbers, firsts
