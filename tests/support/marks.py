"""Marks for single cases of a parametrised test."""

import pytest


def slow(*values):
    """A case that runs only under --thorough or --require-servers."""
    return pytest.param(*values, marks=pytest.mark.thorough)
