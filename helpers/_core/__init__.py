"""What the reference implementations share: keys, checks, time, shares and the Lua runner."""
