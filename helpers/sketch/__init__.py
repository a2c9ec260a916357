"""The most-shared articles of a long window, approximately, in a fixed amount of memory.

``SketchedTrending`` keeps a Count-Min Sketch and a short list of candidates for each hour.
"""

from helpers.sketch._sketched import SketchedTrending
from helpers.trending import Entry, Outcome, Share

__all__ = ["Entry", "Outcome", "Share", "SketchedTrending"]
