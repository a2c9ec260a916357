"""Points kept in SQL and ranked in Redis: an outbox, drift detection and a live rebuild."""

from helpers._core.optional import needs

with needs("SQLAlchemy", __name__):
    from helpers.ledger._drift import Drift
    from helpers.ledger._journal import Award
    from helpers.ledger._ledger import Ledger

__all__ = ["Award", "Drift", "Ledger"]
