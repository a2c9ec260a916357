"""Reads a learner's own events from the files that people have."""

from helpers.lab._events.load import load_events

__all__ = ["load_events"]
