"""Generated shares, and the server's own account of what they cost."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from helpers._core.client import Client

CATALOGUE = 1_000_000


def skewed_articles(seed: int) -> Iterator[str]:
    """Endless picks from a million articles, the k-th in proportion to 1 / k."""
    rng = np.random.default_rng(seed)
    running = np.cumsum(1 / np.arange(1, CATALOGUE + 1))
    # Numbered at random, so that the order of names says nothing about popularity.
    numbers = rng.permutation(CATALOGUE)
    while True:
        picks = np.searchsorted(running, rng.random(10_000) * running[-1])
        yield from (f"article{number:06}" for number in numbers[picks].tolist())


def share_ids() -> Iterator[str]:
    return (f"{number:016x}" for number in count())


def server_cpu_seconds(r: Client) -> float:
    info = r.info("cpu")
    return float(info["used_cpu_user"] + info["used_cpu_sys"])


def stored_bytes(r: Client, pattern: str) -> int:
    return sum(r.memory_usage(key, samples=0) for key in r.keys(pattern))
