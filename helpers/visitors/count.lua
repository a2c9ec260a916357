-- redis-py refuses PFCOUNT in a cluster pipeline, but lets a script through. This one has no flags:
-- Redis 7.0 refuses PFCOUNT under no-writes, and a replica refuses any other flag.
-- KEYS: a sketch.  ARGV: none.  Reply: its count.
return redis.call('PFCOUNT', KEYS[1])
