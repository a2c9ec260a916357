import pytest

from helpers.lab._clock import Clock


@pytest.fixture
def clock():
    return Clock()
