#!lua flags=allow-oom
-- Clears one bit, which takes no memory.
-- KEYS: the day's index, the shard.  ARGV: the shard's number, the bit.  Reply: what the bit was.

-- Look first: SETBIT grows a bitmap even to write a zero.
if redis.call('GETBIT', KEYS[2], ARGV[2]) == 0 then
  return 0
end
redis.call('SETBIT', KEYS[2], ARGV[2], 0)
if redis.call('BITCOUNT', KEYS[2]) == 0 then
  redis.call('DEL', KEYS[2])
  redis.call('SREM', KEYS[1], ARGV[1])
end
return 1
