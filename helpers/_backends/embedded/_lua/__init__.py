"""Lua 5.1 as Redis offers it to scripts and functions."""

from helpers._backends.embedded._lua._programs import LuaProgram, Programs, script_flags

__all__ = ["LuaProgram", "Programs", "script_flags"]
