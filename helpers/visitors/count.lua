-- redis-py refuses PFCOUNT in a cluster pipeline, but lets a script through.
return redis.call('PFCOUNT', KEYS[1])
