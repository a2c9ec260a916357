"""How far PFCOUNT is from the truth.

300 trials, each with visitors of its own. A trial fills one HyperLogLog and reads `PFCOUNT` as it
passes each size. The typical error is the root mean square of the relative errors. Redis hashes
with a fixed seed, so these figures do not depend on the hardware.
"""

import math
import statistics
from typing import Any

from helpers._core.client import Client

SIZES = (100, 1_000, 10_000, 30_000, 100_000, 200_000)
TRIALS = 300
BATCH = 10_000
ADVERTISED_PERCENT = 0.81


def measure(r: Client, scale: float = 1.0) -> list[dict[str, Any]]:
    trials = [_percent_errors(r, trial) for trial in range(max(1, round(TRIALS * scale)))]
    return [_summary(size, [errors[size] for errors in trials]) for size in SIZES]


def _percent_errors(r: Client, trial: int) -> dict[int, float]:
    errors, added = {}, 0
    for size in SIZES:
        for first in range(added, size, BATCH):
            numbers = range(first, min(size, first + BATCH))
            r.pfadd("sketch", *[b"%d:%d" % (trial, number) for number in numbers])
        errors[size], added = 100 * abs(r.pfcount("sketch") / size - 1), size
    r.delete("sketch")
    return errors


def _summary(size: int, errors: list[float]) -> dict[str, Any]:
    beyond = statistics.fmean(error > ADVERTISED_PERCENT for error in errors)
    return {
        "visitors": size,
        "trials": len(errors),
        "typical error (%)": round(math.sqrt(statistics.fmean(error**2 for error in errors)), 2),
        "trials beyond 0.81% (%)": round(100 * beyond),
        "worst error (%)": round(max(errors), 2),
    }
