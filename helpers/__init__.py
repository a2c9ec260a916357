"""Keeping Score: reference implementations of leaderboards and counters, and the course's tools."""
