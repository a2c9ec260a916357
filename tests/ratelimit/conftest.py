import pytest

from helpers.lab import Clock
from helpers.ratelimit import FixedWindow, SlidingCounter, SlidingLog, TokenBucket


@pytest.fixture(params=[FixedWindow, SlidingLog, SlidingCounter, TokenBucket])
def algorithm(request):
    return request.param


@pytest.fixture
def clock():
    """Starts at a midnight, which is the start of a window."""
    return Clock()
