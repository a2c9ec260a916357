"""Which counters of a sketch belong to an article. Stored sketches depend on this for ever."""

import hashlib
import struct
from collections.abc import Iterable

MAX_DEPTH = 8  # SHA-256 gives eight numbers of 32 bits
MAX_WIDTH = 250_000
MAX_COUNT = 2**32 - 1


def slots(article: str, width: int, depth: int) -> list[int]:
    """The article's counter in each row, where the rows are laid end to end."""
    # Each row has its own part of the hash, so a collision in one says nothing about the next.
    hashes = struct.unpack(">8I", hashlib.sha256(article.encode()).digest())
    return [row * width + hashes[row] % width for row in range(depth)]


def pack_slots(articles: Iterable[str], width: int, depth: int) -> str:
    """The slots of many articles as one argument, in BITFIELD's notation: ``#17 #12803 ...``."""
    return " ".join([f"#{slot}" for article in articles for slot in slots(article, width, depth)])
