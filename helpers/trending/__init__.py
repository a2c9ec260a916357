"""The most-shared articles over rolling windows of time.

``Trending`` keeps exact running totals. ``BucketedTrending`` is the classic design that it
improves on: buckets of time, added up for each read. To read the technique alone, open
``plain.py``.
"""

from helpers._core.entry import Entry
from helpers._core.shares import Outcome, Share
from helpers.trending._buckets import BucketedTrending
from helpers.trending._totals import Trending, shard_of

__all__ = ["BucketedTrending", "Entry", "Outcome", "Share", "Trending", "shard_of"]
