-- Reads the same bit of each key in turn, and returns the bits.
-- KEYS: one shard on each day.  ARGV: the bit, then 'all' or 'until-gap'.
local bits = {}
for i, key in ipairs(KEYS) do
  local marked = redis.call('GETBIT', key, ARGV[1])
  if marked == 0 and ARGV[2] == 'until-gap' then break end
  bits[i] = marked
end
return bits
