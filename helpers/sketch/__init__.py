"""The most-shared articles of a long window, approximately, in a fixed amount of memory.

``SketchedTrending`` keeps a Count-Min Sketch and a short list of candidates for each hour.
"""

from helpers._core.entry import Entry
from helpers._core.shares import Outcome, Share
from helpers.sketch._sketched import MAX_DEPTH, SketchedTrending, slots

__all__ = ["MAX_DEPTH", "Entry", "Outcome", "Share", "SketchedTrending", "slots"]
