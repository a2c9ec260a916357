#!lua flags=no-writes
-- Reads the same bit of each key in turn.
-- KEYS: one shard on each day.  ARGV: the bit, then 'all' or 'until-gap'.  Reply: the bits.
local bits = {}
for i, key in ipairs(KEYS) do
  local marked = redis.call('GETBIT', key, ARGV[1])
  if marked == 0 and ARGV[2] == 'until-gap' then break end
  bits[i] = marked
end
return bits
