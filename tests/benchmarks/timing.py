"""Timing several things fairly on a machine whose speed drifts."""

import statistics
import time


def interleaved(contenders, calls=1000, rounds=9):
    """Median calls a second for each {label: function}. They take turns, a round at a time."""
    rates = {label: [] for label in contenders}
    for function in contenders.values():
        function()  # loads scripts and opens connections
    for _ in range(rounds):
        for label, function in contenders.items():
            started = time.perf_counter()
            for _ in range(calls):
                function()
            rates[label].append(calls / (time.perf_counter() - started))
    return {label: statistics.median(values) for label, values in rates.items()}
