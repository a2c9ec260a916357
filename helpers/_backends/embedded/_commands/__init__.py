"""The commands that fakeredis lacks, or answers otherwise than Redis 7.0 does."""

from helpers._backends.embedded._commands import (
    bitmaps,
    containers,
    counters,
    deadlines,
    groups,
    scripts,
    settings,
    sorted_sets,
    streams,
)

# Importing each enters its commands in the table.
__all__ = [
    "bitmaps",
    "containers",
    "counters",
    "deadlines",
    "groups",
    "scripts",
    "settings",
    "sorted_sets",
    "streams",
]
