"""A retention table of 7 cohorts by 8 days, for a million users

`CheckIns.cohorts` and bitmapist's `get_dates_data` read the same bits, and must give the same table
before they are timed, interleaved with a bare INCR. Every user signs up on one of seven days, and
on each of 14 days a random quarter of all users check in. Sign-ups come in two shapes: with ids
scattered over the whole range, the hardest case, and with ids given out in order of sign-up, as a
database sequence or `DenseIds` gives them.
"""

from datetime import UTC, datetime, timedelta
from functools import partial

import bitmapist
import numpy as np
from bitmapist.cohort import get_dates_data

from helpers.checkins import CheckIns
from helpers.checkins._bitmaps import SHARD_IDS, Layout
from tests.benchmarks.timing import interleaved

COHORTS, PERIODS = 7, 8
START = datetime(2026, 3, 2, tzinfo=UTC)


def load(r, name, offset, marked):
    """Store a day for both libraries as whole bitmaps: millions of SETBITs would take minutes."""
    when = START + timedelta(days=offset)

    def packed(bits):
        return np.packbits(bits).tobytes().rstrip(b"\0")

    r.set(bitmapist.DayEvents.from_date(name, when, system=r).redis_key, packed(marked))
    layout = Layout(name, "bench")
    for shard, first in enumerate(range(0, len(marked), SHARD_IDS)):
        if bitmap := packed(marked[first : first + SHARD_IDS]):
            r.set(layout.shard(when.date(), shard), bitmap)
            r.sadd(layout.index(when.date()), shard)


def peer_table(r, signups):
    return get_dates_data(
        signups,
        "active",
        system=r,
        as_percent=False,
        num_results=COHORTS,
        num_of_rows=PERIODS - 1,
        start_date=f"{START:%Y-%m-%d}",
    )


def measure(r, scale=1.0):
    users = max(1_000, int(1_000_000 * scale))
    random = np.random.default_rng(3)
    for offset in range(COHORTS + PERIODS - 1):
        load(r, "active", offset, random.random(users) < 0.25)
    scattered = random.integers(COHORTS, size=users)

    rows = []
    for shape, signup_day in {"scattered": scattered, "in order": np.sort(scattered)}.items():
        for offset in range(COHORTS):
            load(r, shape, offset, signup_day == offset)
        active, joined = CheckIns(r, "active", group="bench"), CheckIns(r, shape, group="bench")
        ours = partial(active.cohorts, START.date(), COHORTS, PERIODS, joined=joined)
        peer = partial(peer_table, r, shape)

        table = [[row.size, *row.retained] for row in ours()]
        if table != [[cell or 0 for cell in row[1:]] for row in peer()]:
            raise AssertionError(f"the two tables differ with ids {shape}")
        if sum(row[0] for row in table) != users:
            raise AssertionError(f"the cohorts do not add up to {users:,} users")

        rates = interleaved(
            {"ours": ours, "peer": peer, "incr": partial(r.incr, "counter")},
            calls=max(2, int(30 * scale)),
            rounds=7,
        )
        rows.append(
            {
                "Ids of a cohort": shape,
                "Users": users,
                "CheckIns (ms)": round(1000 / rates["ours"], 2),
                "bitmapist (ms)": round(1000 / rates["peer"], 2),
                "CheckIns, share of INCR's rate": round(rates["ours"] / rates["incr"], 4),
                "bitmapist, share of INCR's rate": round(rates["peer"] / rates["incr"], 4),
                "Times bitmapist's rate": round(rates["ours"] / rates["peer"], 1),
            }
        )
    return rows
