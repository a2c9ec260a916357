#!lua flags=no-writes
-- Counts one day's users.
-- KEYS: the day's index, then a key that never exists (prelude.lua says why).
-- ARGV: the first and last id to count.  Reply: the count.
-- From prelude.lua: count_shards.
return count_shards(redis.call('SMEMBERS', KEYS[1]), function(shard)
  return KEYS[1] .. ':' .. shard
end)
