"""Reads a learner's own events from CSV, TSV or JSON Lines."""

from helpers.lab._events.load import load_events

__all__ = ["load_events"]
