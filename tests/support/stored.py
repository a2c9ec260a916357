"""Looking at everything that a database holds."""

from helpers._core.client import as_text


def stored_keys(r):
    """Every key, sorted, on one server or across a cluster."""
    return sorted(as_text(key) for key in r.scan_iter(count=1000))
