"""Lua 5.1 as Redis offers it to scripts and functions."""

from helpers._backends.embedded._lua._programs import Program, Programs, script_flags

__all__ = ["Program", "Programs", "script_flags"]
