#!lua flags=allow-oom
-- Counts the users of any or all of some days. A full server may run it, as it keeps nothing.
-- KEYS: each day's index, then the prefix of scratch keys.
-- ARGV: the first and last id to count, then 'OR' or 'AND'.  Reply: the count.
-- From prelude.lua: combine, count_shards, without_leftovers.
local days = #KEYS - 1

return without_leftovers(function()
  return count_shards(redis.call('SUNION', unpack(KEYS, 1, days)), function(shard)
    return combine(ARGV[3], 1, days, shard, 'days')
  end)
end)
