"""The most-requested paths of a Flask app, and a rate limit in front of it.

``Hits`` is the Flask side. ``PathCounts`` is the sorted set behind it, and needs no web app.
"""

from helpers._core.optional import needs

with needs("Flask", __name__):
    from helpers.hits._counts import PathCounts, Ranking
    from helpers.hits._flask import UNKNOWN, Hits

__all__ = ["UNKNOWN", "Hits", "PathCounts", "Ranking"]
