"""Lua 5.1 as Redis offers it to scripts and functions."""

from helpers._backends.embedded._lua._runtime import Lua, Run

__all__ = ["Lua", "Run"]
