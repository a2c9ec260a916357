"""What the reference implementations share: key names, argument checks, time and the Lua runner."""
